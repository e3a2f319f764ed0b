// The boxes of the entities with SpatialBounds.

import type { SpatialBounds } from '../../../components/spatial-bounds.js'
import { boundsComponent } from '../../core/components.js'
import { type Context, complain } from '../../core/context.js'
import { defineFeature, use } from '../../core/features.js'
import type { Tracked } from '../../core/tracking.js'
import type { MoverGrid } from '../../kernels/interest/mover-grid.js'
import { createMoverGrid, setMember } from '../../kernels/interest/mover-grid.js'
import { acrossAxis } from '../../kernels/spatial/axes.js'
import { copyBox, isValidBox } from '../../kernels/spatial/box.js'
import { withRoom } from '../../util/arrays.js'
import { IdList, push } from '../../util/id-list.js'
import { addToSet, createIdSet, type IdSet, inSet, removeFromSet } from '../../util/id-set.js'

// How an entity came by its box.
const NO_BOX = 0
export const STILL = 1
/** It is exactly the box of its streamed object. */
export const AS_OBJECT = 2
/** It may move, and has. Such boxes lie in `Bounds.movers`, and in no tree. */
export const MOVING = 3

export interface Bounds {
  readonly context: Context
  readonly SpatialBounds: SpatialBounds
  readonly members: IdSet
  /** Streamed entities are its only members until the game gets hold of the component, and only then is it observed. */
  readonly tracked: Tracked<SpatialBounds>
  /** By entity: its last good box, and how it came by that. */
  boxes: Float64Array
  placements: Uint8Array
  /** Rises with every change of a box. */
  version: number
  /** Those whose positions are read every frame, and those of them that are MOVING. */
  readonly watched: IdSet
  readonly movers: MoverGrid
  /** Those with a box that is not finite, which has been reported. */
  readonly faulty: IdSet
  /** Once the world has a tree of bounds, or events: these hear that an entity has another box, unless it goes on MOVING. */
  updateTree: ((eid: number) => void) | undefined
  updateEvents: ((eid: number) => void) | undefined
  /** Once it has events: runs `onLeave` for an entity that is about to go. */
  sendLeaves: ((eid: number) => void) | undefined
}

/** Scratch: the box that `measure` wrote. */
const box = new Float64Array(6)

export const hasBox = ({ placements }: Bounds, eid: number): boolean => eid < placements.length && placements[eid] > 0

export function readPosition({ settings }: Context, eid: number, out: Float64Array): Float64Array {
  const { x, y, z } = settings.position
  out[0] = x[eid]
  out[1] = y[eid]
  out[2] = z ? z[eid] : 0
  return out
}

function measure(SpatialBounds: SpatialBounds, eid: number, flat: boolean, position: Float64Array): void {
  const x = position[0] + SpatialBounds.offsetX[eid]
  const y = position[1] + SpatialBounds.offsetY[eid]
  const z = position[2] + SpatialBounds.offsetZ[eid]
  const halfX = SpatialBounds.sizeX[eid] / 2
  const halfY = SpatialBounds.sizeY[eid] / 2
  const halfZ = SpatialBounds.sizeZ[eid] / 2
  box[0] = x - halfX
  box[1] = y - halfY
  box[2] = flat ? 0 : z - halfZ
  box[3] = x + halfX
  box[4] = y + halfY
  box[5] = flat ? 0 : z + halfZ
}

function setPlacement(bounds: Bounds, eid: number, placement: number): void {
  bounds.placements[eid] = placement
  bounds.version++
  setMember(bounds.movers, eid, placement === MOVING)
  bounds.updateTree?.(eid)
  bounds.updateEvents?.(eid)
}

function commit(bounds: Bounds, eid: number, placement: number): void {
  const { context, faulty } = bounds
  if (placement === AS_OBJECT || isValidBox(box, 0)) {
    if (faulty.count > 0) removeFromSet(faulty, eid)
    copyBox(bounds.boxes, eid * 6, box, 0)
    setPlacement(bounds, eid, placement)
  } else if (!inSet(faulty, eid)) {
    addToSet(faulty, eid)
    const problem = `entity ${eid} has the box [${box.join(', ')}], so queries keep its last good one`
    complain(context, 'misuse', `${problem}. Give it a finite position and size`, context.objectOf?.(eid))
  }
}

/** Begins an entity's record, without a box. */
export function startBounds(bounds: Bounds, eid: number): void {
  if (eid >= bounds.placements.length) {
    bounds.placements = withRoom(bounds.placements, eid + 1)
    bounds.boxes = withRoom(bounds.boxes, bounds.placements.length * 6)
    bounds.movers.boxes = bounds.boxes
  }
  bounds.boxes[eid * 6] = NaN
}

/** Takes up a member's fields now, at a position. */
export function placeBounds(bounds: Bounds, eid: number, position: Float64Array, placement = STILL): void {
  const { SpatialBounds, watched } = bounds
  const moves = SpatialBounds.moves[eid]
  if (moves) addToSet(watched, eid)
  else if (watched.count > 0) removeFromSet(watched, eid)
  measure(SpatialBounds, eid, bounds.context.settings.flat, position)
  // One that moves may get its position later in this frame.
  if (!moves || isValidBox(box, 0)) commit(bounds, eid, placement)
}

const position = new Float64Array(3)
const others = new IdList()

/** Writes the boxes of those that go on moving, and returns how many they are. Any other change goes to `others`. */
function readWatched({ SpatialBounds, context, watched: { ids, count }, boxes, placements, faulty }: Bounds): number {
  const { x, y, z } = context.settings.position
  const { offsetX, offsetY, offsetZ, sizeX, sizeY, sizeZ, moves } = SpatialBounds
  let moved = 0
  others.count = 0
  // It calls nothing for most, so all of it stays in registers.
  for (let i = 0; i < count; i++) {
    const eid = ids[i] | 0
    const at = Math.imul(eid, 6)
    const u = x[eid] + offsetX[eid]
    const v = y[eid] + offsetY[eid]
    const w = z ? z[eid] + offsetZ[eid] : 0
    const halfU = sizeX[eid] / 2
    const halfV = sizeY[eid] / 2
    const halfW = z ? sizeZ[eid] / 2 : 0
    const low = u - halfU === boxes[at] && v - halfV === boxes[(at + 1) | 0] && w - halfW === boxes[(at + 2) | 0]
    const high = low && u + halfU === boxes[(at + 3) | 0] && v + halfV === boxes[(at + 4) | 0]
    if (high && w + halfW === boxes[(at + 5) | 0] && moves[eid]) continue
    const valid = halfU >= 0 && halfV >= 0 && halfW >= 0 && Math.abs(u + v + w + halfU + halfV + halfW) < 1e300
    if (!valid || !moves[eid] || placements[eid] !== MOVING || faulty.count > 0) push(others, eid)
    else {
      boxes[at] = u - halfU
      boxes[(at + 1) | 0] = v - halfV
      boxes[(at + 2) | 0] = w - halfW
      boxes[(at + 3) | 0] = u + halfU
      boxes[(at + 4) | 0] = v + halfV
      boxes[(at + 5) | 0] = w + halfW
      moved++
    }
  }
  return moved
}

/** Reads the positions of all that may move. */
export function followMovingBounds(bounds: Bounds): void {
  const { context, watched, SpatialBounds } = bounds
  if (watched.count === 0) return
  if (readWatched(bounds) > 0) {
    bounds.version++
    bounds.movers.version++
  }
  for (let i = 0; i < others.count; i++) {
    const eid = others.ids[i] | 0
    const moves = SpatialBounds.moves[eid]
    // `onError` may have removed it.
    if (!inSet(watched, eid)) continue
    if (!moves) removeFromSet(watched, eid)
    measure(SpatialBounds, eid, context.settings.flat, readPosition(context, eid, position))
    commit(bounds, eid, moves && bounds.placements[eid] ? MOVING : STILL)
  }
}

/** For an entity that the library gave its bounds, whose removal bitECS need not tell of. */
export function dropBounds(bounds: Bounds, eid: number): void {
  if (!inSet(bounds.members, eid)) return
  removeFromSet(bounds.members, eid)
  forget(bounds, eid)
}

function forget(bounds: Bounds, eid: number): void {
  if (bounds.watched.count > 0) removeFromSet(bounds.watched, eid)
  if (bounds.faulty.count > 0) removeFromSet(bounds.faulty, eid)
  setPlacement(bounds, eid, NO_BOX)
  bounds.sendLeaves?.(eid)
}

export const bounding = defineFeature((context): Bounds => {
  const tracked = use(context, boundsComponent)
  const bounds: Bounds = {
    context,
    SpatialBounds: tracked.component,
    members: tracked.members,
    tracked,
    boxes: new Float64Array(0),
    placements: new Uint8Array(0),
    version: 0,
    watched: createIdSet(),
    movers: createMoverGrid(acrossAxis(context.settings.up)),
    faulty: createIdSet(),
    updateTree: undefined,
    updateEvents: undefined,
    sendLeaves: undefined,
  }
  // Even one that does not move is read once, in the next frame, when its fields and its position are there.
  tracked.written = (eid) => addToSet(bounds.watched, eid)
  tracked.added = (eid) => {
    startBounds(bounds, eid)
    addToSet(bounds.watched, eid)
  }
  tracked.removed = (eid) => forget(bounds, eid)
  return bounds
})
