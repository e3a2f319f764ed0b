// Which client needs which record. The records lie in a tree by their places. A client asks the tree only when it has
// moved some way, and in between hears of each record that changes near it.

import type { Context } from '../core/context.js'
import { use } from '../core/features.js'
import { type Ledger, recording, type Source, settleSource } from '../core/records.js'
import type { Volume } from '../features/detectors/state.js'
import { boundsOf, EXTENT, FORM, NO_FORM } from '../kernels/interest/shape.js'
import { acrossAxis } from '../kernels/spatial/axes.js'
import {
  boxOver,
  EVERYWHERE,
  groundUnder,
  grow,
  intersect,
  isEmpty,
  NOWHERE,
  type Rectangle,
  touches,
} from '../kernels/spatial/rectangle.js'
import { SpatialTree } from '../kernels/spatial/spatial-tree.js'
import { IdList } from '../util/id-list.js'
import { SENT_TYPES } from './sent-types.js'

/** One cell of one source. */
export interface Entry {
  readonly source: Source
  readonly cell: string
  /** Its id in the tree. */
  readonly id: number
  /** Undefined for one that concerns every place, and NOWHERE once it holds nothing. */
  area: Rectangle | undefined
  /** Those that hold a record of it. */
  readonly views: Set<View>
}

/** What one client has of the records. */
export interface View {
  readonly volumes: readonly Volume[]
  /** By detector: the ground for which it gets records, which is a little more than that reaches. */
  readonly areas: Rectangle[]
  readonly held: Set<Entry>
  /** Those that it must be sent or must forget, the most urgent first. */
  due: Set<Entry>
}

export interface Places {
  readonly ledger: Ledger
  readonly across: number
  readonly tree: SpatialTree
  readonly entries: Map<Source, Map<string, Entry>>
  readonly byId: (Entry | undefined)[]
  readonly freeIds: number[]
  readonly everywhere: Set<Entry>
  /** The cells whose records have changed since the last tick. */
  readonly changed: Map<Source, Set<string>>
  readonly views: Set<View>
}

/** A detector may move this share of its extent before its client asks the tree again. */
const SLACK = 0.15
/** A client forgets what lies this many times its area's half width beyond that area. */
const KEPT_BEYOND = 0.5
const bounds = new Float64Array(6)
const hits = /* @__PURE__ */ new IdList()

export function createPlaces(context: Context): Places {
  const ledger = use(context, recording)
  const changed = new Map<Source, Set<string>>()
  const noteRecord = (source: Source, cell: string): void => {
    if (SENT_TYPES.has(source.type)) changed.set(source, (changed.get(source) ?? new Set<string>()).add(cell))
  }
  ledger.isServed = true
  ledger.readers.add({ noteRecord, noteArea: noteRecord })
  for (const source of ledger.sources.values()) for (const cell of source.records.keys()) noteRecord(source, cell)
  return {
    ledger,
    across: acrossAxis(context.settings.up),
    tree: new SpatialTree(),
    entries: new Map(),
    byId: [],
    freeIds: [],
    everywhere: new Set(),
    changed,
    views: new Set(),
  }
}

const boxInTree = (area: Rectangle): number[] => boxOver(intersect(area, EVERYWHERE), 1, 0)

function isWanted({ areas }: View, { area }: Entry): boolean {
  return !area || areas.some((own) => touches(own, area))
}

function isKept({ areas }: View, { area }: Entry): boolean {
  const reachOf = (own: Rectangle): number => (Math.max(own.right - own.left, own.far - own.near) / 2) * KEPT_BEYOND
  return !area || areas.some((own) => !isEmpty(own) && touches(grow(own, reachOf(own)), area))
}

/** What a client should hold of an entry now. */
export function recordFor(view: View, entry: Entry): Uint8Array | undefined {
  const isHeld = view.held.has(entry) ? isKept(view, entry) : isWanted(view, entry)
  return isHeld ? entry.source.records.get(entry.cell) : undefined
}

function dropIfUnused({ entries, byId, freeIds }: Places, entry: Entry): void {
  if (entry.area !== NOWHERE || entry.views.size > 0 || byId[entry.id] !== entry) return
  entries.get(entry.source)?.delete(entry.cell)
  byId[entry.id] = undefined
  freeIds.push(entry.id)
}

function entryOf({ entries, byId, freeIds }: Places, source: Source, cell: string): Entry {
  const own = entries.get(source) ?? new Map<string, Entry>()
  const entry = own.get(cell) ?? { source, cell, id: freeIds.pop() ?? byId.length, area: NOWHERE, views: new Set() }
  entries.set(source, own.set(cell, entry))
  byId[entry.id] = entry
  return entry
}

/** Only an owner knows where its cells lie, so the records of a feature that the server has not added are not sent. */
function areaOf({ owner, records }: Source, cell: string): Rectangle | undefined {
  if (!owner || !records.has(cell)) return NOWHERE
  try {
    const area = owner.areaOf?.(cell)
    return area && isEmpty(intersect(area, EVERYWHERE)) ? NOWHERE : area
  } catch {
    // Its owner has reported it as damaged.
    return NOWHERE
  }
}

function placeEntry(places: Places, entry: Entry): void {
  const { tree, everywhere, views } = places
  entry.area = areaOf(entry.source, entry.cell)
  tree.remove(entry.id)
  everywhere.delete(entry)
  if (!entry.area) everywhere.add(entry)
  else if (entry.area !== NOWHERE) tree.insert(entry.id, boxInTree(entry.area))
  for (const view of entry.views) view.due.add(entry)
  for (const view of views) {
    if (isWanted(view, entry)) view.due.add(entry)
    else if (!view.held.has(entry)) view.due.delete(entry)
  }
  dropIfUnused(places, entry)
}

/** Takes up the records that have changed since the last tick. */
export function followRecords(places: Places): void {
  const { ledger, changed } = places
  for (const source of ledger.sources.values()) if (SENT_TYPES.has(source.type)) settleSource(source)
  if (changed.size === 0) return
  for (const [source, cells] of changed) for (const cell of cells) placeEntry(places, entryOf(places, source, cell))
  changed.clear()
}

export function addView(places: Places, volumes: readonly Volume[]): View {
  const view = { volumes, areas: volumes.map(() => NOWHERE), held: new Set<Entry>(), due: new Set(places.everywhere) }
  places.views.add(view)
  return view
}

export function setHeld(places: Places, view: View, entry: Entry, isHeld: boolean): void {
  if (isHeld) {
    view.held.add(entry)
    entry.views.add(view)
  } else {
    view.held.delete(entry)
    entry.views.delete(view)
    dropIfUnused(places, entry)
  }
}

export function removeView(places: Places, view: View): void {
  places.views.delete(view)
  for (const entry of view.held) setHeld(places, view, entry, false)
}

/** Returns whether a detector has left the area that it had, which is then laid around it again. */
function followVolume({ across }: Places, { volumes, areas }: View, i: number): boolean {
  const { shape } = volumes[i]
  const area = areas[i]
  if (shape[FORM] === NO_FORM) areas[i] = NOWHERE
  else {
    boundsOf(shape, bounds)
    const isInside =
      bounds[0] >= area.left && bounds[across] >= area.near && bounds[3] <= area.right && bounds[across + 3] <= area.far
    if (!isInside) areas[i] = grow(groundUnder(bounds, across), shape[EXTENT] * SLACK)
  }
  return areas[i] !== area
}

function distanceTo({ across }: Places, { volumes }: View, { area }: Entry): number {
  if (!area) return Number.MAX_VALUE
  const distances = volumes.map(({ shape }) => {
    const u = Math.max(area.left - shape[0], 0, shape[0] - area.right)
    const v = Math.max(area.near - shape[across], 0, shape[across] - area.far)
    return Math.hypot(u, v)
  })
  return Math.min(...distances, Number.MAX_VALUE)
}

/** For a client that has moved some way: lists what it has come to, nearest first, and what it has left far behind. */
export function followView(places: Places, view: View): void {
  let hasMoved = false
  for (let i = 0; i < view.volumes.length; i++) hasMoved = followVolume(places, view, i) || hasMoved
  if (!hasMoved || places.tree.size + view.held.size === 0) return
  const due = new Set([...view.due].filter((entry) => view.held.has(entry) || isWanted(view, entry)))
  for (const area of view.areas) {
    if (isEmpty(intersect(area, EVERYWHERE))) continue
    const { ids, count } = places.tree.queryBox(boxInTree(area), hits)
    for (let i = 0; i < count; i++) {
      const entry = places.byId[ids[i]] as Entry
      if (!view.held.has(entry)) due.add(entry)
    }
  }
  for (const entry of view.held) if (!isKept(view, entry)) due.add(entry)
  const ranked = Array.from(due, (entry) => ({ entry, distance: distanceTo(places, view, entry) }))
  view.due = new Set(ranked.sort((a, b) => a.distance - b.distance).map(({ entry }) => entry))
}
