// Objects that are saved whole: those that are persistent, and those that have moved. Their keys lie in pages by their
// places. A move only notes the key, so a crowd costs nothing until someone reads the records.

import { report } from '../../../core/context.js'
import type { Key, ObjectInput } from '../../../core/objects.js'
import type { Pages } from '../../../core/pages.js'
import { createPages, putInPage, replacePages, squareAt, takeFromPage } from '../../../core/pages.js'
import type { Batch, Source } from '../../../core/records.js'
import { claimSource, readBatch, sourceOf } from '../../../core/records.js'
import { acrossAxis } from '../../../kernels/spatial/axes.js'
import { NOWHERE, type Rectangle, unite } from '../../../kernels/spatial/rectangle.js'
import { jsonToBytes } from '../../../util/bytes.js'
import { show } from '../../../util/checks.js'
import { toJson } from '../../../util/json.js'
import { checkKinds, placeObjects } from '../add.js'
import { expel } from '../despawn.js'
import { dropObject, indexOfKey } from '../drop.js'
import { isSameData } from '../fresh-data.js'
import { findKey } from '../keys.js'
import { moveWithEntity } from '../movers.js'
import { shelveObject } from '../shelf.js'
import type { Streaming } from '../state.js'
import { CELL, describeObject, floatOf, hasBit, keyOf, kindOf, MOVED, PERSISTENT, RESTORED } from '../table.js'
import type { Destroyed } from './destroyed.js'
import { freeKey, groundOfObject, groundOnShelf, putBack } from './destroyed.js'
import { readObjectRecord } from './object-records.js'
import { useStandIns } from './stand-ins.js'

/** All such objects, for a store; or those of the `shared` kinds, for clients. */
export interface Kept {
  readonly destroyed: Destroyed
  readonly source: Source
  readonly pages: Pages<Key>
  /** The keys whose pages may be out of date. */
  readonly noted: Set<Key>
}

/** A shared object that moves sends its whole page again, so pages are small. */
const OBJECTS_IN_A_PAGE = { objects: 32, shared: 8 }

/** A key's object, if it belongs in these pages. A client need not know which kinds its server shares. */
function indexIn({ destroyed: { streaming, keepsPages, isPredicting }, source, pages }: Kept, key: Key): number {
  const index = findKey(streaming.keys, key)
  if (!streaming.differences.kept.has(index)) return 0
  const belongs =
    source.type === 'objects' ||
    kindOf(streaming.table, index).definition?.shared ||
    isPredicting ||
    (keepsPages && pages.byId.has(key))
  return belongs ? index : 0
}

export function noteKey(kept: Kept, key: Key): void {
  if (kept.pages.byId.has(key) || indexIn(kept, key)) kept.noted.add(key)
  else kept.noted.delete(key)
}

function collect(kept: Kept): void {
  const { destroyed, source, pages, noted } = kept
  const { table } = destroyed.streaming
  if (noted.size === 0) return
  for (const key of noted) {
    const index = indexIn(kept, key)
    const page = pages.byId.get(key)
    if (!index) takeFromPage(pages, key)
    else if (page && destroyed.keepsPages) source.dirty.add(page.cell)
    else putInPage(pages, key, squareAt(floatOf(table, index, 0), floatOf(table, index, acrossAxis(table.settings.up))))
  }
  noted.clear()
}

/** An object as plain JSON. One whose data is no JSON is reported and left out. */
export function copyOfObject({ context, table }: Streaming, index: number): ObjectInput[] {
  const object = describeObject(table, index)
  try {
    return [JSON.parse(toJson(`the data of object ${show(object.key)}, which this save leaves out,`, object))]
  } catch (error) {
    report(context, error, object)
    return []
  }
}

function indicesIn({ destroyed: { streaming }, pages }: Kept, cell: string): number[] {
  return (pages.byCell.get(cell)?.ids ?? []).map((key) => findKey(streaming.keys, key)).filter(Boolean)
}

/** Where a page's objects are, and where the game added them: a client there must learn that they have left. */
function areaOfPage(kept: Kept, cell: string): Rectangle {
  const { streaming } = kept.destroyed
  let area = NOWHERE
  for (const index of indicesIn(kept, cell)) {
    area = unite(area, groundOfObject(streaming.table, index))
    area = unite(area, groundOnShelf(streaming, keyOf(streaming.table, index) as Key) ?? NOWHERE)
  }
  return area
}

const shapeOf = ({ kind, size = 0, persistent = false, layer, standsFor }: ObjectInput): string =>
  JSON.stringify([kind, size, persistent, layer, standsFor])

/** Has the object with a key be this one. Returns false if the caller must add it, since it could not simply be moved. */
function updateInPlace(streaming: Streaming, object: ObjectInput, index: number): boolean {
  const { table } = streaming
  const own = describeObject(table, index)
  // What has only moved takes its data and its layer from the map, if the game has added that already.
  const takesFreshData = !object.persistent && !hasBit(table, index, RESTORED)
  if (takesFreshData) Object.assign(object, { data: own.data, layer: own.layer })
  const { x, y, z = 0 } = object
  if (shapeOf(own) !== shapeOf(object) || !isSameData(own.data, object.data)) return false
  if (x !== own.x || y !== own.y || z !== own.z || !streaming.differences.kept.has(index))
    moveWithEntity(streaming, index, Float64Array.of(x, y, z))
  return true
}

/** Puts objects from a save, a store or a server in the place of whatever has their keys. They are the callee's to change. */
export function takeObjects(destroyed: Destroyed, objects: readonly ObjectInput[]): void {
  const { streaming } = destroyed
  const { table, differences } = streaming
  const fresh: ObjectInput[] = []
  const bits: number[] = []
  checkKinds(table.kinds, objects)
  for (const object of objects) {
    const key = object.key as Key
    const index = streaming.keys.count > 0 ? indexOfKey(streaming, key) : 0
    if (differences.destroyed.has(key)) freeKey(destroyed, key)
    if (index && !hasBit(table, index, CELL) && updateInPlace(streaming, object, index)) continue
    const wasAdded = index !== 0 && !hasBit(table, index, RESTORED)
    if (index && !differences.kept.has(index) && !hasBit(table, index, CELL)) shelveObject(streaming, index)
    if (index) expel(streaming, index)
    fresh.push(object)
    bits.push((object.persistent ? PERSISTENT : MOVED) | (wasAdded ? 0 : RESTORED))
  }
  // A hook of one that went may have added a key again.
  for (const { key } of streaming.entities.hasSpawned ? fresh : []) {
    const index = indexOfKey(streaming, key as Key)
    if (index) dropObject(streaming, index)
  }
  placeObjects(streaming, fresh, (i) => bits[i])
  useStandIns(streaming)
}

function takePages(kept: Kept, batch: Batch): void {
  const { destroyed, source, pages, noted } = kept
  const { streaming } = destroyed
  const contents = readBatch(source, batch, readObjectRecord)
  const lost = replacePages(pages, contents)
  // Of a key that stands in two pages, the last counts.
  const objects = contents.flatMap(({ cell, objects }) =>
    objects.filter(({ key }) => pages.byId.get(key as Key)?.cell === cell),
  )
  takeObjects(destroyed, objects)
  for (const { key } of objects) noted.delete(key as Key)
  for (const key of lost) {
    const index = indexOfKey(streaming, key)
    if (!streaming.differences.kept.has(index)) continue
    expel(streaming, index)
    putBack(streaming, key)
  }
}

export function createKept(destroyed: Destroyed, type: 'objects' | 'shared'): Kept {
  const { streaming } = destroyed
  const source = sourceOf(streaming.context, type, '')
  const kept: Kept = { destroyed, source, pages: createPages(OBJECTS_IN_A_PAGE[type], source.dirty), noted: new Set() }
  claimSource(source, {
    collect: () => collect(kept),
    give(cell) {
      const objects = indicesIn(kept, cell).flatMap((index) => copyOfObject(streaming, index))
      return objects.length > 0 ? jsonToBytes(objects) : undefined
    },
    take: (batch) => takePages(kept, batch),
    areaOf: (cell) => areaOfPage(kept, cell),
  })
  return kept
}
