// The second tree: entities with SpatialBounds, by entity id.
import { addComponent, type World } from 'bitecs'
import { growStore, resetFields } from '../../components/store.js'
import { withRoom } from '../spatial/arrays.js'
import { copyBox, isValidBox, type Point } from '../spatial/box.js'
import { checkFinite, checkOptions } from '../spatial/checks.js'
import { IdList } from '../spatial/id-list.js'

import { insertBox, moveBox, removeBox } from '../spatial/tree-edit.js'
import { holds, type TreeStore } from '../spatial/tree-store.js'
import { checkEntity, watch } from './entities.js'
import { addToSet, createEntitySet, type EntitySet, inSet, removeFromSet } from './entity-set.js'
import type { Live } from './lives.js'
import { sizeOfRow, spreadSize } from './rows.js'
import { report, stateOf, type WorldState } from './state.js'
import type { Size } from './types.js'

export interface Bounds {
  readonly tree: TreeStore
  /** Rises with every change to the tree. */
  version: number
  readonly all: EntitySet
  /** Those whose positions are read every frame. */
  readonly moving: EntitySet
  /** By moving entity: its box in the tree, where a scan finds it without a cache miss. */
  lastBoxes: Float64Array
  /** Those with a box that is not finite, which has been reported. */
  readonly faulty: EntitySet
  /** Those that frustumCull has tagged and that still have their bounds. */
  readonly tagged: EntitySet
  /** What the primary viewer saw at the last frustumCull, and that list's serial. */
  readonly shown: IdList
  shownSerial: number
  readonly shownBefore: IdList
  /** By entity: the serial of the last list that held it. */
  seenIn: Float64Array
}

export interface SpatialBoundsOptions {
  /** Default 0, a point. */
  size?: Size
  /** From the position to the box's centre, as for a model that stands on its feet. */
  offset?: Partial<Point>
  /** False spares a look at its position each frame; call `addSpatialBounds` again to move it. Default true. */
  moves?: boolean
}

const box = new Float64Array(6)
const triple = new Float64Array(3)

export const createBounds = (tree: TreeStore): Bounds => ({
  tree,
  version: 0,
  all: createEntitySet(),
  moving: createEntitySet(),
  lastBoxes: new Float64Array(0),
  faulty: createEntitySet(),
  tagged: createEntitySet(),
  shown: new IdList(),
  shownSerial: 0,
  shownBefore: new IdList(),
  seenIn: new Float64Array(0),
})

function readPosition({ settings: { position } }: WorldState, eid: number): void {
  triple[0] = position.x[eid]
  triple[1] = position.y[eid]
  triple[2] = position.z ? position.z[eid] : 0
}

/** Writes to `box` the entity's bounds around the position in `triple`. */
function measure({ components: { SpatialBounds }, settings }: WorldState, eid: number): void {
  const x = triple[0] + SpatialBounds.offsetX[eid]
  const y = triple[1] + SpatialBounds.offsetY[eid]
  const z = triple[2] + SpatialBounds.offsetZ[eid]
  box[0] = x - SpatialBounds.sizeX[eid] / 2
  box[1] = y - SpatialBounds.sizeY[eid] / 2
  box[2] = settings.flat ? 0 : z - SpatialBounds.sizeZ[eid] / 2
  box[3] = x + SpatialBounds.sizeX[eid] / 2
  box[4] = y + SpatialBounds.sizeY[eid] / 2
  box[5] = settings.flat ? 0 : z + SpatialBounds.sizeZ[eid] / 2
}

function commit(state: WorldState, eid: number): void {
  const { bounds } = state
  if (!isValidBox(box, 0)) {
    if (inSet(bounds.faulty, eid)) return
    addToSet(bounds.faulty, eid)
    const problem = `entity ${eid} has the box [${box.join(', ')}], so queries keep its last good one`
    report(state, new Error(`nearlands: ${problem}. Give it a finite position and size.`), state.lives[eid]?.object)
    return
  }
  removeFromSet(bounds.faulty, eid)
  if (inSet(bounds.moving, eid)) copyBox(bounds.lastBoxes, eid * 6, box, 0)
  if (holds(bounds.tree, eid)) moveBox(bounds.tree, eid, box)
  else insertBox(bounds.tree, eid, box)
  bounds.version++
}

function startMoving({ bounds }: WorldState, eid: number): void {
  addToSet(bounds.moving, eid)
  bounds.lastBoxes = withRoom(bounds.lastBoxes, eid * 6 + 6)
  bounds.lastBoxes[eid * 6] = NaN
}

export function followMovingBounds(state: WorldState): void {
  const { bounds } = state
  for (let i = 0; i < bounds.moving.count; i++) {
    const eid = bounds.moving.eids[i]
    const last = bounds.lastBoxes
    const at = eid * 6
    readPosition(state, eid)
    measure(state, eid)
    const low = box[0] === last[at] && box[1] === last[at + 1] && box[2] === last[at + 2]
    if (!(low && box[3] === last[at + 3] && box[4] === last[at + 4] && box[5] === last[at + 5])) commit(state, eid)
  }
}

/** Makes an entity of the game's own known to queries and culling. Calling it again replaces its bounds. */
export function addSpatialBounds(world: World, eid: number, options: SpatialBoundsOptions = {}): void {
  const state = stateOf(world)
  const { SpatialBounds } = state.components
  checkEntity(state, 'eid', eid)
  checkOptions('addSpatialBounds', options, ['size', 'offset', 'moves'])
  const { offset = {}, moves = true } = options
  checkOptions('offset', offset, ['x', 'y', 'z'])
  const size = spreadSize(state, options.size ?? 0, 0)
  const shift = (['x', 'y', 'z'] as const).map((axis) => checkFinite(`offset.${axis}`, offset[axis] ?? 0))
  addComponent(world, eid, SpatialBounds)
  if (!inSet(state.bounds.all, eid)) return
  SpatialBounds.sizeX[eid] = size[0]
  SpatialBounds.sizeY[eid] = size[1]
  SpatialBounds.sizeZ[eid] = size[2]
  SpatialBounds.offsetX[eid] = shift[0]
  SpatialBounds.offsetY[eid] = shift[1]
  SpatialBounds.offsetZ[eid] = shift[2]
  if (moves) startMoving(state, eid)
  else removeFromSet(state.bounds.moving, eid)
  readPosition(state, eid)
  measure(state, eid)
  // One that moves may get its position later in this frame.
  if (!moves || isValidBox(box, 0)) commit(state, eid)
}

/** Gives a spawned object the bounds of its box, unless its `spawn` hook gave it others. */
export function boundSpawned(state: WorldState, live: Live): void {
  const { SpatialBounds } = state.components
  const { eid, object } = live
  if (inSet(state.bounds.all, eid)) return
  if (eid >= SpatialBounds.sizeX.length) growStore(SpatialBounds, eid)
  sizeOfRow(state, state.tickets.rows[live.ticket], triple)
  SpatialBounds.sizeX[eid] = triple[0]
  SpatialBounds.sizeY[eid] = triple[1]
  SpatialBounds.sizeZ[eid] = triple[2]
  SpatialBounds.offsetX[eid] = SpatialBounds.offsetY[eid] = SpatialBounds.offsetZ[eid] = 0
  // The hook may have moved it, say onto the ground. If not, a float32 store must not cost it its exact place.
  readPosition(state, eid)
  if (triple[0] === Math.fround(object.x)) triple[0] = object.x
  if (triple[1] === Math.fround(object.y)) triple[1] = object.y
  if (triple[2] === Math.fround(object.z)) triple[2] = object.z
  addToSet(state.bounds.all, eid)
  if (live.kind.moves) startMoving(state, eid)
  measure(state, eid)
  commit(state, eid)
  addComponent(state.world, eid, SpatialBounds)
}

export function observeBounds(state: WorldState): void {
  const { bounds } = state
  const added = (eid: number): void => {
    if (inSet(bounds.all, eid)) return
    resetFields(state.components.SpatialBounds, eid)
    addToSet(bounds.all, eid)
    startMoving(state, eid)
  }
  watch(state, state.components.SpatialBounds, added, (eid) => {
    removeFromSet(bounds.all, eid)
    removeFromSet(bounds.moving, eid)
    removeFromSet(bounds.faulty, eid)
    removeFromSet(bounds.tagged, eid)
    if (holds(bounds.tree, eid)) removeBox(bounds.tree, eid)
    bounds.version++
  })
}
