// The stamps of a world's landscapes. They belong to a landscape's entity, so they outlast its being loaded afresh.

import { resetFields } from '../../../components/store.js'
import { noteChanged } from '../../core/changes.js'
import { stampComponent } from '../../core/components.js'
import { discard } from '../../core/entities.js'
import { defineFeature, use } from '../../core/features.js'
import type { Key } from '../../core/objects.js'
import {
  type Batch,
  claimSource,
  noteArea,
  readBatch,
  releaseSource,
  type Source,
  sourceOf,
} from '../../core/records.js'
import { addOwnEntity } from '../../core/tracking.js'
import { grow, NOWHERE, unite } from '../../kernels/spatial/rectangle.js'
import type { StampFields } from '../../kernels/terrain/records.js'
import { readStampRecord } from '../../kernels/terrain/records.js'
import {
  areaOfStamp,
  createStampTree,
  insertStamp,
  type Piece,
  removeStamp,
  type StampRule,
  type StampTree,
} from '../../kernels/terrain/stamps.js'
import { jsonToBytes } from '../../util/bytes.js'
import { emit } from '../../util/listeners.js'
import type { Land, Lands } from '../landscape/land.js'
import { landscaping } from '../landscape/lands.js'

/** Persistent stamps lie over the rest, so a game may add its own before or after it loads a save. */
const PERSISTENT_FROM = 2 ** 40

interface Stamped {
  readonly landscape: number
  readonly tree: StampTree
  /** By entity, the entities by key, and the persistent ones by their place among each other. */
  readonly stamps: Map<number, { readonly rule: StampRule; readonly fields: StampFields }>
  readonly byKey: Map<Key, number>
  readonly byOrder: Map<number, number>
  lastOrder: number
  /** By key: a stamp of the game's that a persistent one stands over. It is there again when that one goes. */
  readonly covered: Map<Key, { readonly fields: StampFields; readonly order: number }>
  /** Of the persistent ones, by the kind of the landscape's last land. */
  source: Source
}

interface Stamps {
  readonly lands: Lands
  readonly byLandscape: Map<number, Stamped>
  serial: number
}

const ruleOf = (fields: StampFields, order: number): StampRule => ({
  ...fields,
  points: Float64Array.from(fields.points),
  order,
})

const isPersistent = ({ order }: StampRule): boolean => order >= PERSISTENT_FROM

function announce({ lands }: Stamps, { landscape, tree }: Stamped, pieces: readonly Piece[]): void {
  const land = lands.byEntity[landscape]
  if (!land) return
  const { pyramid, eid, restamped } = land
  pyramid.stamps = tree
  for (const piece of pieces) {
    emit(lands.listeners.stamped, eid, piece)
    if (piece.rule.heights === 'keep') continue
    restamped.push(piece.area)
    // The cells beside a sample that has moved tilt too.
    noteChanged(lands.context, 'heights', eid, grow(piece.area, pyramid.spacing))
  }
}

function insert(stamps: Stamps, stamped: Stamped, fields: StampFields, order: number): number {
  const { key } = fields
  const rule = ruleOf(fields, order)
  const persistent = isPersistent(rule)
  const eid = addOwnEntity(use(stamps.lands.context, stampComponent), {
    landscape: stamped.landscape,
    key,
    persistent: +persistent,
  })
  stamped.stamps.set(eid, { rule, fields })
  if (key !== undefined) stamped.byKey.set(key, eid)
  if (persistent) {
    stamped.byOrder.set(order - PERSISTENT_FROM, eid)
    stamped.lastOrder = Math.max(stamped.lastOrder, order - PERSISTENT_FROM)
  }
  announce(stamps, stamped, insertStamp(stamped.tree, rule))
  return eid
}

/** Takes a stamp off the land, and leaves its entity. */
function lift(stamps: Stamps, stamped: Stamped, eid: number): void {
  const stamp = stamped.stamps.get(eid)
  if (!stamp) return
  stamped.stamps.delete(eid)
  stamped.byKey.delete(stamp.fields.key as Key)
  if (isPersistent(stamp.rule)) {
    stamped.byOrder.delete(stamp.rule.order - PERSISTENT_FROM)
    stamped.source.dirty.add(`${stamp.rule.order - PERSISTENT_FROM}`)
  }
  announce(stamps, stamped, removeStamp(stamped.tree, stamp.rule))
}

/** Inserts a stamp in the place of the one with its key. */
function replace(stamps: Stamps, stamped: Stamped, fields: StampFields, order: number): number {
  const old = stamped.byKey.get(fields.key as Key) ?? 0
  const before = stamped.stamps.get(old)
  if (before) {
    if (order >= PERSISTENT_FROM && !isPersistent(before.rule))
      stamped.covered.set(fields.key as Key, { fields: before.fields, order: before.rule.order })
    lift(stamps, stamped, old)
    discard(stamps.lands.context, old)
  }
  return insert(stamps, stamped, fields, order)
}

/** Returns its entity or, if a persistent one with its key stands over it, that one's. */
export function placeStamp(stamps: Stamps, land: Land, fields: StampFields, persistent: boolean): number {
  const stamped = stampedOf(stamps, land)
  const standing = stamped.byKey.get(fields.key as Key) ?? 0
  const rule = stamped.stamps.get(standing)?.rule
  const savedOrder = rule && isPersistent(rule) ? rule.order - PERSISTENT_FROM : 0
  if (persistent) {
    const order = savedOrder || stamped.lastOrder + 1
    stamped.source.dirty.add(`${order}`)
    return replace(stamps, stamped, fields, PERSISTENT_FROM + order)
  }
  if (!savedOrder) return replace(stamps, stamped, fields, ++stamps.serial)
  stamped.covered.set(fields.key as Key, { fields, order: ++stamps.serial })
  noteArea(stamped.source, `${savedOrder}`)
  return standing
}

function removeStampOf(stamps: Stamps, stamped: Stamped, eid: number): void {
  const key = stamped.stamps.get(eid)?.fields.key as Key
  const covered = stamped.covered.get(key)
  lift(stamps, stamped, eid)
  stamped.covered.delete(key)
  if (covered && !stamps.lands.context.detach) insert(stamps, stamped, covered.fields, covered.order)
}

function takeStamps(stamps: Stamps, stamped: Stamped, batch: Batch): void {
  for (const { order, fields } of readBatch(stamped.source, batch, readStampRecord)) {
    const old = stamped.byOrder.get(order)
    if (old) discard(stamps.lands.context, old)
    if (fields) replace(stamps, stamped, fields, PERSISTENT_FROM + order)
    stamped.source.dirty.delete(`${order}`)
  }
}

function claimStamps(stamps: Stamps, stamped: Stamped): void {
  const stampIn = (cell: string) => stamped.stamps.get(stamped.byOrder.get(+cell) ?? 0)
  claimSource(stamped.source, {
    give(cell) {
      const stamp = stampIn(cell)
      return stamp && jsonToBytes(stamp.fields)
    },
    take: (batch) => takeStamps(stamps, stamped, batch),
    // A client near the stamp that it stands over must learn that that one has gone.
    areaOf(cell) {
      const stamp = stampIn(cell)
      if (!stamp) return NOWHERE
      const covered = stamped.covered.get(stamp.fields.key as Key)
      return unite(areaOfStamp(stamp.rule), covered ? areaOfStamp(ruleOf(covered.fields, covered.order)) : NOWHERE)
    },
  })
}

/** A landscape that gets another kind keeps its stamps, which are saved under that from then on. */
function moveToSource(stamps: Stamps, stamped: Stamped, source: Source): void {
  const own = [...stamped.byOrder]
    .sort(([a], [b]) => a - b)
    .map(([, eid]) => stamped.stamps.get(eid)?.fields as StampFields)
  for (const eid of [...stamped.byOrder.values()]) discard(stamps.lands.context, eid)
  releaseSource(stamped.source)
  stamped.source = source
  claimStamps(stamps, stamped)
  for (const fields of own) placeStamp(stamps, stamps.lands.byEntity[stamped.landscape] as Land, fields, true)
}

/** It lays them over a land that was made, for the first time or afresh. */
function stampedOf(stamps: Stamps, land: Land): Stamped {
  const known = stamps.byLandscape.get(land.eid)
  const source = sourceOf(stamps.lands.context, 'stamps', land.kind)
  const stamped: Stamped = known ?? {
    landscape: land.eid,
    tree: createStampTree(),
    stamps: new Map(),
    byKey: new Map(),
    byOrder: new Map(),
    lastOrder: 0,
    covered: new Map(),
    source,
  }
  stamps.byLandscape.set(land.eid, stamped)
  if (stamped.stamps.size > 0) land.pyramid.stamps = stamped.tree
  if (!known) claimStamps(stamps, stamped)
  else if (known.source !== source) moveToSource(stamps, stamped, source)
  return stamped
}

export const stamping = /* @__PURE__ */ defineFeature((context): Stamps => {
  const lands = use(context, landscaping)
  const tracked = use(context, stampComponent)
  const stamps: Stamps = { lands, byLandscape: new Map(), serial: 0 }
  const { byLandscape } = stamps
  // It is observed from the first stamp on.
  tracked.removed = (eid) => {
    const stamped = byLandscape.get(tracked.component.landscape[eid])
    if (stamped) removeStampOf(stamps, stamped, eid)
    resetFields(tracked.component, eid)
  }
  const end = (stamped: Stamped): void => {
    releaseSource(stamped.source)
    byLandscape.delete(stamped.landscape)
    for (const eid of stamped.stamps.keys()) discard(context, eid)
  }
  lands.applyStamps = (land) => stampedOf(stamps, land)
  lands.listeners.removed.push((landscape) => {
    const stamped = byLandscape.get(landscape)
    if (stamped) end(stamped)
  })
  // Before their entities go, which would count as the game removing them.
  context.teardown.push(() => {
    for (const stamped of byLandscape.values()) end(stamped)
  })
  for (const land of [...lands.list]) stampedOf(stamps, land)
  return stamps
})
