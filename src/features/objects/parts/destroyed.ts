// Destroyed keys. Each lies in a page where its object stood, and its object on the shelf, from where it can come back.

import { noteChanged } from '../../../core/changes.js'
import { defineFeature, use } from '../../../core/features.js'
import type { Key } from '../../../core/objects.js'
import type { Page, Pages } from '../../../core/pages.js'
import { createPages, NO_SQUARE, putInPage, replacePages, squareAt, takeFromPage } from '../../../core/pages.js'
import type { Source } from '../../../core/records.js'
import { type Batch, claimSource, readBatch, sourceOf } from '../../../core/records.js'
import { acrossAxis } from '../../../kernels/spatial/axes.js'
import { contains, groundUnder, type Rectangle, unite } from '../../../kernels/spatial/rectangle.js'
import { placeObject } from '../add.js'
import { expel, keepSaved } from '../despawn.js'
import { indexOfKey } from '../drop.js'
import { streamingFeature } from '../feature.js'
import { findKey } from '../keys.js'
import { shelveObject, takeOffShelf } from '../shelf.js'
import type { Streaming } from '../state.js'
import type { Table } from '../table.js'
import { boxOfObject, CELL, hasBit, MOVED, PERSISTENT } from '../table.js'
import { readDestroyedRecord, writeDestroyedRecord } from './object-records.js'

export interface Destroyed {
  readonly streaming: Streaming
  readonly source: Source
  readonly pages: Pages<Key>
  /** The ground that a page's objects stood on. A page of keys without a known place has none. */
  readonly areas: WeakMap<Page<Key>, Rectangle>
  /** On a client, a key stays in the page that the server has put it in. */
  keepsPages: boolean
  /** A client's `step` is running, so what it adds is the server's to confirm. */
  isPredicting: boolean
}

const KEYS_IN_A_PAGE = 128
const box = new Float64Array(6)

export const groundOfObject = (table: Table, index: number): Rectangle =>
  groundUnder(boxOfObject(table, index, box), acrossAxis(table.settings.up))

/** Where an object stood as the game added it, if it lies on the shelf. */
export function groundOnShelf({ differences: { shelf } }: Streaming, key: Key): Rectangle | undefined {
  const row = shelf.count > 0 ? findKey(shelf, key) : 0
  return row ? groundOfObject(shelf.table, row) : undefined
}

/** Files a key as destroyed, or at another place than before. */
export function placeKey({ pages, areas, keepsPages }: Destroyed, key: Key, area: Rectangle | undefined): void {
  const known = pages.byId.get(key)
  const covered = known && areas.get(known)
  const isInPlace =
    !area || (covered && contains(covered, area.left, area.near) && contains(covered, area.right, area.far))
  if (known && (isInPlace || keepsPages)) return
  const square = area ? squareAt((area.left + area.right) / 2, (area.near + area.far) / 2) : NO_SQUARE
  const page = putInPage(pages, key, square)
  if (area) areas.set(page, unite(areas.get(page) ?? area, area))
}

/** Despawns the object of a key that is destroyed now, and puts it on the shelf. Returns whether there was one. */
function switchOff(destroyed: Destroyed, key: Key): boolean {
  const { streaming } = destroyed
  const { table, context } = streaming
  const index = indexOfKey(streaming, key)
  keepSaved(streaming, key, undefined)
  if (!index) return false
  // One that has moved lies there already, as it was added. A grid makes its cells again by itself.
  if (hasBit(table, index, CELL)) placeKey(destroyed, key, groundOfObject(table, index))
  else if (hasBit(table, index, PERSISTENT) || !hasBit(table, index, MOVED)) shelveObject(streaming, index)
  if (!streaming.differences.kept.has(index)) noteChanged(context, 'objects', 0, groundOfObject(table, index), key)
  expel(streaming, index)
  return true
}

/** Returns whether the world held its object. Call it where hooks may run. */
export function destroyKey(destroyed: Destroyed, key: Key, savedArea?: Rectangle): boolean {
  const { streaming } = destroyed
  const index = indexOfKey(streaming, key)
  const area = groundOnShelf(streaming, key) ?? (index ? groundOfObject(streaming.table, index) : savedArea)
  placeKey(destroyed, key, area)
  return switchOff(destroyed, key)
}

/** Lets a key exist again, and leaves its object on the shelf. */
export function freeKey({ streaming, pages }: Destroyed, key: Key): void {
  takeFromPage(pages, key)
  streaming.parts.grids?.noteFreed(key)
}

/** Adds a key's object again as the game added it, if that lies on the shelf and nothing else has the key. */
export function putBack(streaming: Streaming, key: Key): void {
  if (indexOfKey(streaming, key) || streaming.differences.destroyed.has(key)) return
  const area = groundOnShelf(streaming, key)
  const shelved = takeOffShelf(streaming, key)
  if (!shelved || !area) return
  const { object, parent } = shelved
  if (parent) streaming.parts.regions?.putBack(parent, object)
  else placeObject(streaming, object, object.persistent ? PERSISTENT : 0, 0)
  if (!object.persistent) noteChanged(streaming.context, 'objects', 0, area, key)
}

function takeDestroyed(destroyed: Destroyed, batch: Batch): void {
  const { streaming, source, pages, areas } = destroyed
  const contents = readBatch(source, batch, readDestroyedRecord)
  const freed = replacePages(pages, contents)
  for (const { cell, area } of contents) {
    const page = pages.byCell.get(cell)
    if (page && area) areas.set(page, area)
  }
  // A world that opens before the game has added anything has nothing to switch off.
  if (streaming.keys.count + streaming.differences.saved.size > 0)
    for (const { ids } of contents) for (const key of ids) if (pages.byId.has(key)) switchOff(destroyed, key)
  for (const key of freed) {
    streaming.parts.grids?.noteFreed(key)
    putBack(streaming, key)
  }
}

export const destroying = /* @__PURE__ */ defineFeature((context): Destroyed => {
  const streaming = use(context, streamingFeature)
  const source = sourceOf(context, 'destroyed', '')
  const pages = createPages<Key>(KEYS_IN_A_PAGE, source.dirty)
  const destroyed: Destroyed = {
    streaming,
    source,
    pages,
    areas: new WeakMap(),
    keepsPages: false,
    isPredicting: false,
  }
  streaming.differences.destroyed = pages.byId
  const areaOf = (cell: string): Rectangle | undefined => destroyed.areas.get(pages.byCell.get(cell) as Page<Key>)
  claimSource(source, {
    give(cell) {
      const page = pages.byCell.get(cell)
      return page && writeDestroyedRecord(page.ids, areaOf(cell))
    },
    take: (batch) => takeDestroyed(destroyed, batch),
    areaOf,
  })
  return destroyed
})
