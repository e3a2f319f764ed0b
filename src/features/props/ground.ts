// Props on a landscape. An object's height counts from the ground, and its entity's position from 0.

import { reportOnce } from '../../core/context.js'
import type { Column } from '../../core/options.js'
import { placeIn } from '../../kernels/clusters/leaning.js'
import { forEachPlantIn } from '../../kernels/clusters/planting.js'
import { acrossAxis, upAxis } from '../../kernels/spatial/axes.js'
import { boxOver, contains, EVERYWHERE, NOWHERE } from '../../kernels/spatial/rectangle.js'
import { probePyramid } from '../../kernels/terrain/pyramid/surface.js'
import { probe } from '../../kernels/terrain/surface.js'
import { withRoom } from '../../util/arrays.js'
import { show } from '../../util/checks.js'
import { inSet } from '../../util/id-set.js'
import { isMarked, OWES_DESPAWN } from '../objects/requests.js'
import { floatOf, keyOf, requestOf } from '../objects/table.js'
import { placeBounds, readPosition } from '../visibility/bounds.js'
import { groundU, groundV, setWaiting } from './cells.js'
import type { Placing, PropCell, PropKind } from './state.js'

/** A prop that has moved by less than this share of the finest spacing is not drawn afresh. */
const TOLERANCE = 1e-3
const point = new Float64Array(3)
const ALL = /* @__PURE__ */ Float64Array.from(/* @__PURE__ */ boxOver(EVERYWHERE, 1, Infinity))

/** The finest ground that is loaded, or NaN. Without a landscape it is 0. A hole does not count. */
function groundAt({ land }: PropKind, u: number, v: number): number {
  if (!land) return 0
  point[0] = u
  point[acrossAxis(land.pyramid.up)] = v
  return probePyramid(land.pyramid, point, false, true) ? probe.height : NaN
}

export const groundOfProp = (placing: Placing, kind: PropKind, index: number): number =>
  groundAt(kind, groundU(placing, index), groundV(placing, index))

export const ownHeightOf = ({ streaming, context }: Placing, index: number): number =>
  floatOf(streaming.table, index, upAxis(context.settings.up))

/** For a prop without ground: reports it if none will ever come. */
export function checkInsideLand(placing: Placing, { land, record }: PropKind, index: number): void {
  if (!land || land.pyramid.width === Infinity) return
  const { originU, originV, width, depth, spacing } = land.pyramid
  const [u, v] = [groundU(placing, index), groundV(placing, index)]
  if (u >= originU && v >= originV && u <= originU + width * spacing && v <= originV + depth * spacing) return
  const name = show(keyOf(placing.streaming.table, index) ?? record.name)
  const problem = `the prop ${name} stands at ${u}, ${v}, outside the extent of ${show(land.kind)}, so it is not drawn`
  reportOnce(placing.context, 'misuse', `${problem}. Move it, and any others of its kind`, record)
}

function heightsOf({ context, streaming: { movers } }: Placing): { store: Column; seen: Float64Array; up: number } {
  const { position, up } = context.settings
  return up === 'z'
    ? { store: position.z as Column, seen: movers.seenZ, up: 2 }
    : { store: position.y, seen: movers.seenY, up: 1 }
}

/** Notes other ground under an entity. With `carries`, it rises or sinks with that, which is no move of the game's. */
function setLift(placing: Placing, eid: number, ground: number, carries: boolean): void {
  const { movers, bounds } = placing.streaming
  const { store, seen, up } = heightsOf(placing)
  const rise = ground - placing.lifts[eid]
  if (!rise) return
  const isFollowed = eid < movers.followed.length && movers.followed[eid] === 1
  const wasSeen = isFollowed && seen[eid] === store[eid]
  placing.lifts[eid] = ground
  if (isFollowed) movers.offsets[eid * 3 + up] += rise
  if (!carries) return
  store[eid] += rise
  if (wasSeen) seen[eid] = store[eid]
  if (inSet(bounds.members, eid)) placeBounds(bounds, eid, readPosition(placing.context, eid, point))
}

/** For an entity that was just put at its object's own place. */
export function liftEntity(placing: Placing, kind: PropKind, index: number, eid: number): void {
  placing.lifts = withRoom(placing.lifts, eid + 1)
  placing.lifts[eid] = 0
  if (kind.land) setLift(placing, eid, groundOfProp(placing, kind, index), true)
}

/** For an entity that the game has moved. If that has left its height alone, it stays as far above the ground. */
export function followEntity(placing: Placing, kind: PropKind, eid: number): void {
  if (!kind.land) return
  const { store, seen, up } = heightsOf(placing)
  const { 0: u, [3 - up]: v } = readPosition(placing.context, eid, point)
  setLift(placing, eid, groundAt(kind, u, v), store[eid] === seen[eid])
}

export function carryEntity(placing: Placing, index: number, ground: number): void {
  const { table, requests } = placing.streaming
  const request = requestOf(table, index)
  if (request && isMarked(requests, request, OWES_DESPAWN)) setLift(placing, requests.eids[request], ground, true)
}

/** Has a cell's props follow the ground that has changed under it. It runs no code of the game's. */
export function setDown(placing: Placing, cell: PropCell): void {
  const { kind, instances, indices, moved, unshown } = cell
  const up = upAxis(placing.context.settings.up)
  const tolerance = (kind.land?.pyramid.spacing ?? 0) * TOLERANCE
  const isOnIt = (index: number): boolean => contains(moved, groundU(placing, index), groundV(placing, index))
  cell.moved = NOWHERE
  for (const index of unshown) {
    if (!isOnIt(index)) continue
    unshown.delete(index)
    setWaiting(placing, cell, index, false)
  }
  if (!instances) return
  const { transforms, order, stride } = instances
  const hasMoved = forEachPlantIn(instances.store, ALL, (slot) => {
    const index = indices[order[slot]]
    const ground = isOnIt(index) ? groundOfProp(placing, kind, index) : NaN
    if (Number.isNaN(ground)) return false
    const at = slot * stride + placeIn(stride) + up
    const height = ground + ownHeightOf(placing, index)
    carryEntity(placing, index, ground)
    if (Math.abs(Math.fround(height) - transforms[at]) <= tolerance) return false
    transforms[at] = height
    return true
  })
  if (hasMoved) instances.changed()
}
