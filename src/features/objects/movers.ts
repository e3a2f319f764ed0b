// Objects follow their entities. One whose entity has moved lies in a grid, and not in the tree, until it despawns.

import { hasComponent } from 'bitecs'
import type { SpatialBounds } from '../../../components/spatial-bounds.js'
import type { Context } from '../../core/context.js'
import type { StreamObject } from '../../core/objects.js'
import { isCoordinate } from '../../core/objects.js'
import type { PositionStore } from '../../core/options.js'
import { removeStill } from '../../kernels/interest/interest.js'
import { createMoverGrid, setMember } from '../../kernels/interest/mover-grid.js'
import { acrossAxis } from '../../kernels/spatial/axes.js'
import type { Vector } from '../../kernels/spatial/box.js'
import { copyBox } from '../../kernels/spatial/box.js'
import { resized, withRoom } from '../../util/arrays.js'
import { addToSet, inSet } from '../../util/id-set.js'
import { emit } from '../../util/listeners.js'
import { placeBounds, readPosition } from '../visibility/bounds.js'
import { markDirty, placeInTree, setHeld } from './reach.js'
import { isMarked, OWES_DESPAWN, SPAWNING } from './requests.js'
import { shelveObject } from './shelf.js'
import type { Movers, Streaming } from './state.js'
import { requestOfEntity } from './state.js'
import type { Table } from './table.js'
import {
  boxOfObject,
  CELL,
  floatOf,
  hasBit,
  IN_WHOLE,
  isOnLand,
  keyOf,
  kindOf,
  MOVED,
  PERSISTENT,
  requestOf,
  setBit,
  setFloat,
} from './table.js'

const box = new Float64Array(6)
const position = new Float64Array(3)
const place = new Float64Array(3)

export const createMovers = ({ settings }: Context): Movers => ({
  followed: new Uint8Array(0),
  seenX: new Float64Array(0),
  seenY: new Float64Array(0),
  seenZ: new Float64Array(0),
  seenBounds: new Float64Array(0),
  offsets: new Float64Array(0),
  grid: createMoverGrid(acrossAxis(settings.up)),
})

function notePosition({ context, movers }: Pick<Streaming, 'context' | 'movers'>, eid: number): void {
  const { x, y, z } = context.settings.position
  movers.seenX[eid] = x[eid]
  movers.seenY[eid] = y[eid]
  movers.seenZ[eid] = z ? z[eid] : 0
}

/** What `spawn` added to a coordinate. A float32 store's rounding is no offset. */
const offsetOf = (seen: number, placed: number): number => (seen === Math.fround(placed) ? 0 : seen - placed || 0)

export function startFollowing(streaming: Streaming, request: number, object: StreamObject): void {
  const { movers, requests, table, entities } = streaming
  const eid = requests.eids[request]
  if (hasBit(table, requests.indices[request], CELL)) return
  if (eid >= movers.followed.length) {
    const { length } = entities.present
    movers.followed = resized(movers.followed, length)
    for (const name of ['seenX', 'seenY', 'seenZ', 'seenBounds'] as const) movers[name] = resized(movers[name], length)
    movers.offsets = resized(movers.offsets, length * 3)
  }
  movers.followed[eid] = 1
  notePosition(streaming, eid)
  movers.offsets[eid * 3] = offsetOf(movers.seenX[eid], object.x)
  movers.offsets[eid * 3 + 1] = offsetOf(movers.seenY[eid], object.y)
  movers.offsets[eid * 3 + 2] = table.settings.flat ? 0 : offsetOf(movers.seenZ[eid], object.z)
}

/** For an entity that is being removed. An observer of the game's may have cleared its position, which is no move. */
export function ignoreIfCleared({ context, movers }: Pick<Streaming, 'context' | 'movers'>, eid: number): void {
  readPosition(context, eid, position)
  if (position[0] === 0 && position[1] === 0 && position[2] === 0) movers.followed[eid] = 0
}

/** Gives the detectors the box by which they reach a spawned object from now on. */
function placeMover(streaming: Streaming, request: number, reachBox: Float64Array): void {
  const { table, requests, detectors } = streaming
  const { grid } = streaming.movers
  const index = requests.indices[request]
  // Ground is looked up in the tree by all that comes after it.
  if (kindOf(table, index).isGround) {
    setMember(grid, request, false)
    placeInTree(streaming, index, reachBox)
  } else {
    removeStill(detectors.interest, index)
    grid.boxes = withRoom(grid.boxes, request * 6 + 6)
    copyBox(grid.boxes, request * 6, reachBox, 0)
    setMember(grid, request, true)
  }
  markDirty(streaming, index)
}

/** Writes an object's new place. A keyed one is from then on saved whole, and no longer goes with its region. */
function relocate(streaming: Streaming, index: number, to: Float64Array): void {
  const { table, requests, parts } = streaming
  const object: Vector | undefined = requests.objects[requestOf(table, index)]
  const isKept = hasBit(table, index, MOVED | PERSISTENT)
  const hasKey = isKept || keyOf(table, index) !== undefined
  if (hasKey && !isKept) shelveObject(streaming, index)
  emit(parts.onChanged, index)
  for (let axis = 0; axis < 3; axis++) setFloat(table, index, axis, to[axis])
  if (object) {
    object.x = to[0]
    object.y = to[1]
    object.z = to[2]
  }
  parts.after?.noteMoved(index)
  if (!hasKey) return
  streaming.differences.kept.add(index)
  parts.records?.noteKept(index, false)
  if (hasBit(table, index, MOVED)) return
  setBit(table, index, MOVED, true)
  parts.regions?.takeOut(index)
  parts.standIns?.noteTakenOut(index)
  setHeld(streaming, index, IN_WHOLE, false)
}

/** An object's box, stretched as far as its entity is from its place. */
function stretchedBoxOf(table: Table, index: number, to: Float64Array): Float64Array {
  boxOfObject(table, index, box)
  for (let axis = 0; axis < 3; axis++) {
    const away = to[axis] - floatOf(table, index, axis)
    box[away > 0 ? axis + 3 : axis] += away
  }
  return box
}

/** For an entity that is not where it was last seen. */
function followEntity(streaming: Streaming, eid: number): void {
  const { context, requests, table, bounds, movers } = streaming
  const request = requestOfEntity(streaming.entities, eid)
  const index = requests.indices[request]
  readPosition(context, eid, position)
  const seenAcross = context.settings.up === 'z' ? movers.seenY : movers.seenZ
  const movedOnGround = position[0] !== movers.seenX[eid] || position[movers.grid.across] !== seenAcross[eid]
  if (!index) return
  if (!isCoordinate(position[0]) || !isCoordinate(position[1]) || !isCoordinate(position[2])) return
  // A game may clear the position that it takes from an entity. That is no move.
  if (!hasComponent(context.world, eid, context.settings.position)) return
  if (isOnLand(table, index)) {
    streaming.parts.props?.followEntity(index, eid)
    readPosition(context, eid, position)
  }
  notePosition(streaming, eid)
  if (inSet(bounds.members, eid)) {
    bounds.SpatialBounds.moves[eid] = 1
    addToSet(bounds.watched, eid)
  }
  if (context.settings.flat) position[2] = floatOf(table, index, 2)
  // What is only set on the ground, or bobs, has not left its place, and must not fill the save.
  if (movedOnGround || requests.kinds[request]?.moves || hasBit(table, index, MOVED)) {
    // The next `spawn` adds its offset again.
    for (let axis = 0; axis < 3; axis++) place[axis] = position[axis] - movers.offsets[eid * 3 + axis]
    relocate(streaming, index, place)
  }
  placeMover(streaming, request, stretchedBoxOf(table, index, position))
}

/** Moves one request's object to where its entity is. */
export function followMover(streaming: Streaming, request: number): void {
  const { movers, context } = streaming
  const eid = streaming.requests.eids[request]
  if (eid === 0 || eid >= movers.followed.length) return
  if (nextMoved(movers, context.settings.position, eid, eid + 1) === eid) followEntity(streaming, eid)
}

/** The weights are irrational, so that no two plain changes cancel. */
function checksumOf({ sizeX, sizeY, sizeZ, offsetX, offsetY, offsetZ, moves }: SpatialBounds, eid: number): number {
  const size = sizeX[eid] + sizeY[eid] * Math.SQRT2 + sizeZ[eid] * Math.PI
  return size + offsetX[eid] * Math.E + offsetY[eid] * Math.LN2 + offsetZ[eid] * Math.LN10 + moves[eid] * Math.LOG10E
}

export function noteBounds({ bounds, movers }: Pick<Streaming, 'bounds' | 'movers'>, eid: number): void {
  if (eid < movers.seenBounds.length) movers.seenBounds[eid] = checksumOf(bounds.SpatialBounds, eid)
}

// These two loops run over every spawned entity in every frame. They call nothing, so all that they read stays in registers.

/** The first followed entity from `first` on that is not where it was last seen, or `end`. */
function nextMoved(
  { followed, seenX, seenY, seenZ }: Movers,
  { x, y, z }: PositionStore,
  first: number,
  end: number,
): number {
  for (let eid = first | 0; eid < end; eid = (eid + 1) | 0) {
    // This comes first, since a plain array has holes at the ids of other entities, and those are slow to read.
    if (followed[eid] === 0) continue
    if (x[eid] !== seenX[eid] || y[eid] !== seenY[eid] || (z !== undefined && z[eid] !== seenZ[eid])) return eid
  }
  return end
}

/** The same for the fields of its bounds. */
function nextResized({ followed, seenBounds }: Movers, fields: SpatialBounds, first: number, end: number): number {
  for (let eid = first | 0; eid < end; eid = (eid + 1) | 0)
    if (followed[eid] !== 0 && checksumOf(fields, eid) !== seenBounds[eid]) return eid
  return end
}

/** Has each object follow its entity, and has the bounds of one at rest read again if the game has written them. */
export function followMovers(streaming: Streaming): void {
  const { context, entities, bounds, movers } = streaming
  const store = context.settings.position
  const first = entities.firstWord << 2
  const end = Math.min((entities.lastWord + 1) << 2, movers.followed.length, store.x.length)
  for (let eid = nextMoved(movers, store, first, end); eid < end; eid = nextMoved(movers, store, eid + 1, end))
    followEntity(streaming, eid)
  if (!bounds.tracked.observed) return
  const fields = bounds.SpatialBounds
  const last = Math.min(end, fields.moves.length)
  for (
    let eid = nextResized(movers, fields, first, last);
    eid < last;
    eid = nextResized(movers, fields, eid + 1, last)
  ) {
    noteBounds(streaming, eid)
    if (inSet(bounds.members, eid)) addToSet(bounds.watched, eid)
  }
}

/** Leaves an object in the tree, where its entity was last. */
export function stopFollowing(streaming: Streaming, request: number): void {
  const { requests, movers } = streaming
  followMover(streaming, request)
  movers.followed[requests.eids[request]] = 0
  if (!inSet(movers.grid.members, request)) return
  const index = requests.indices[request]
  setMember(movers.grid, request, false)
  placeInTree(streaming, index)
  markDirty(streaming, index)
}

/** Moves any object, and its entity if that has been placed. */
export function moveWithEntity(streaming: Streaming, index: number, to: Float64Array): void {
  const { context, bounds, table, requests, movers } = streaming
  const store = context.settings.position
  const request = requestOf(table, index)
  const eid = requests.eids[request]
  relocate(streaming, index, to)
  if (hasBit(table, index, MOVED)) streaming.parts.records?.noteKept(index, true)
  setMember(movers.grid, request, false)
  placeInTree(streaming, index)
  markDirty(streaming, index, true)
  if (!eid || !isMarked(requests, request, OWES_DESPAWN | SPAWNING)) return
  store.x[eid] = to[0]
  store.y[eid] = to[1]
  if (store.z) store.z[eid] = to[2]
  if (movers.followed[eid]) notePosition(streaming, eid)
  movers.offsets.fill(0, eid * 3, eid * 3 + 3)
  streaming.parts.props?.liftEntity(index, eid)
  if (inSet(bounds.members, eid)) placeBounds(bounds, eid, readPosition(context, eid, position))
}
