// The stamps of a world's landscapes. They belong to a landscape's entity, so they outlast its being loaded afresh.

import { resetFields } from '../../../components/store.js'
import { noteChanged } from '../../core/changes.js'
import { stampComponent } from '../../core/components.js'
import { discard } from '../../core/entities.js'
import { defineFeature, use } from '../../core/features.js'
import type { Key } from '../../core/objects.js'
import { type Holder, keeping, type Parts, type SavedStamp, takeFrom } from '../../core/saved-parts.js'
import { addOwnEntity } from '../../core/tracking.js'
import { grow } from '../../kernels/spatial/rectangle.js'
import { stampTile } from '../../kernels/terrain/pyramid/stamping.js'
import {
  createStampTree,
  insertStamp,
  type Piece,
  removeStamp,
  type StampRule,
  type StampTree,
} from '../../kernels/terrain/stamps.js'
import { emit } from '../../util/listeners.js'
import type { Land, Lands } from '../landscape/land.js'
import { landscaping } from '../landscape/lands.js'

/** Persistent stamps lie over the rest, so a game may add its own before or after it loads a save. */
const PERSISTENT_FROM = 2 ** 40

export type StampFields = Omit<SavedStamp, 'landscape'>

interface Stamped {
  readonly tree: StampTree
  /** By entity, and the entities by key. */
  readonly stamps: Map<number, { readonly rule: StampRule; readonly fields: StampFields; readonly version: number }>
  readonly byKey: Map<Key, number>
  /** Rises when a persistent one comes or goes. */
  version: number
  /** By a piece's key: the rule that came with it. */
  readonly received: Map<string, { readonly eid: number; readonly rule: StampRule }>
  /** The landscape's kind, as of its last land. */
  kind: string
}

interface Stamps {
  readonly lands: Lands
  readonly byLandscape: Map<number, Stamped>
  serial: number
}

const isPersistent = ({ order }: StampRule): boolean => order >= PERSISTENT_FROM

function stampedOf({ byLandscape }: Stamps, land: Land): Stamped {
  const stamped = byLandscape.get(land.eid) ?? {
    tree: createStampTree(),
    stamps: new Map(),
    byKey: new Map(),
    version: 0,
    received: new Map(),
    kind: '',
  }
  byLandscape.set(land.eid, stamped)
  stamped.kind = land.kind
  land.stamps = stamped.tree
  land.pyramid.stamp ??= (tile) => stampTile(stamped.tree, land.pyramid, tile)
  return stamped
}

function announce({ lands }: Stamps, { pyramid, eid, restamped }: Land, pieces: readonly Piece[]): void {
  for (const piece of pieces) {
    emit(lands.listeners.stamped, eid, piece)
    if (piece.rule.heights === 'keep') continue
    restamped.push(piece.area)
    // The cells beside a sample that has moved tilt too.
    noteChanged(lands.context, 'heights', eid, grow(piece.area, pyramid.spacing))
  }
}

/** One with the same key goes. If both are persistent, the new one takes its place among the rest. */
export function placeStamp(
  stamps: Stamps,
  land: Land,
  fields: StampFields,
  persistent: boolean,
  place?: number,
): number {
  const { context } = stamps.lands
  const stamped = stampedOf(stamps, land)
  const { key } = fields
  const old = stamped.byKey.get(key as Key)
  const before = stamped.stamps.get(old as number)?.rule
  const kept = persistent && before && isPersistent(before) ? before.order : undefined
  if (old !== undefined) discard(context, old)
  const order = place ?? kept ?? ++stamps.serial + (persistent ? PERSISTENT_FROM : 0)
  const rule = { ...fields, points: Float64Array.from(fields.points), order }
  const eid = addOwnEntity(use(context, stampComponent), { landscape: land.eid, key, persistent: +persistent })
  stamped.version += +persistent
  stamped.stamps.set(eid, { rule, fields, version: stamped.version })
  if (key !== undefined) stamped.byKey.set(key, eid)
  announce(stamps, land, insertStamp(stamped.tree, rule))
  return eid
}

function liftStamp(stamps: Stamps, landscape: number, eid: number): void {
  const stamped = stamps.byLandscape.get(landscape)
  const stamp = stamped?.stamps.get(eid)
  if (!stamped || !stamp) return
  stamped.stamps.delete(eid)
  stamped.version += +isPersistent(stamp.rule)
  stamped.byKey.delete(stamp.fields.key as Key)
  const [pieces, land] = [removeStamp(stamped.tree, stamp.rule), stamps.lands.byEntity[landscape]]
  if (land) announce(stamps, land, pieces)
}

const persistentOf = ({ stamps }: Stamped) =>
  [...stamps].filter(([, { rule }]) => isPersistent(rule)).sort(([, a], [, b]) => a.rule.order - b.rule.order)

function writeStamps(parts: Parts, stamped: Stamped): void {
  for (const [, { fields }] of persistentOf(stamped))
    parts.stamps.push({ landscape: stamped.kind, ...structuredClone(fields) })
}

/** A stamp that is there already goes first, so that loading a save twice does not double it. */
function takeStamps(stamps: Stamps, parts: Parts, land: Land): void {
  const saved = takeFrom(parts.stamps, ({ landscape }) => landscape === land.kind)
  if (saved.length === 0) return
  const all = saved.map(({ landscape, ...fields }) => fields)
  const texts = new Set(all.map((fields) => JSON.stringify(fields)))
  for (const [eid, { fields }] of persistentOf(stampedOf(stamps, land)))
    if (texts.has(JSON.stringify(fields))) discard(stamps.lands.context, eid)
  for (const fields of all) placeStamp(stamps, land, fields, true, ++stamps.serial + PERSISTENT_FROM)
}

/** A piece is one stamp, named by its place among the others and by when it came. */
function holderOfStamps(stamps: Stamps, land: Land): Holder {
  const stamped = stampedOf(stamps, land)
  return {
    type: 'stamps',
    name: land.kind,
    eid: land.eid,
    state: stamped.version,
    pieces: () =>
      persistentOf(stamped).map(([, { rule, fields, version }]) => ({
        at: ['', rule.order - PERSISTENT_FROM, version],
        write: (parts) => void parts.stamps.push({ landscape: land.kind, ...fields }),
      })),
    replace(at, parts) {
      const old = stamped.received.get(`${at}`)
      stamped.received.delete(`${at}`)
      if (old && stamped.stamps.get(old.eid)?.rule === old.rule) discard(stamps.lands.context, old.eid)
      for (const { landscape, ...fields } of parts.stamps.slice(0, 1)) {
        const eid = placeStamp(stamps, land, fields, true, PERSISTENT_FROM + Math.abs(at[1]))
        stamped.received.set(`${at}`, { eid, rule: stamped.stamps.get(eid)?.rule as StampRule })
      }
    },
  }
}

export const stamping = /* @__PURE__ */ defineFeature((context): Stamps => {
  const [lands, tracked, kept] = [use(context, landscaping), use(context, stampComponent), use(context, keeping)]
  const stamps: Stamps = { lands, byLandscape: new Map(), serial: 0 }
  const { byLandscape } = stamps
  // It is observed from the first stamp on.
  tracked.removed = (eid) => {
    liftStamp(stamps, tracked.component.landscape[eid], eid)
    resetFields(tracked.component, eid)
  }
  lands.applyStamps = (land) => {
    if (byLandscape.has(land.eid)) stampedOf(stamps, land)
    takeStamps(stamps, kept.parts, land)
  }
  lands.listeners.removed.push((landscape) => {
    const stamped = byLandscape.get(landscape)
    if (!stamped) return
    writeStamps(kept.parts, stamped)
    byLandscape.delete(landscape)
    for (const eid of stamped.stamps.keys()) discard(context, eid)
  })
  kept.keepers.push({
    write(parts) {
      for (const stamped of byLandscape.values()) writeStamps(parts, stamped)
    },
    take(parts) {
      for (const land of [...lands.list]) takeStamps(stamps, parts, land)
    },
    holders: () => lands.list.map((land) => holderOfStamps(stamps, land)),
  })
  for (const land of [...lands.list]) takeStamps(stamps, kept.parts, land)
  return stamps
})
