// What a change of shape does to a tree of boxes, and the neighbour list that spares most changes the walk.
//
// The list is that of molecular dynamics (Verlet, 1967). It holds what lay within a skin of the border when the tree
// was last asked, and serves until the shape has left that skin. Each entry has a due distance: its gap to the border,
// plus the path that the shape had walked by then. Until the path passes that, one comparison skips the entry.

import { withRoom } from '../../util/arrays.js'
import { type IdList, push } from '../../util/id-list.js'
import { copyBox, nearestSquared } from '../spatial/box.js'
import { tighten } from '../spatial/tree-edit.js'
import { CHILD_COUNT, COUNT, NODE_STRIDE, pageOf, ROOT, START, type TreeStore } from '../spatial/tree-store.js'
import {
  copyShape,
  covers,
  createShape,
  EXTENT,
  FORM,
  gapToBorder,
  HALF,
  IN_SHAPE,
  MARGIN,
  reachOf,
  type Shape,
  SPHERE,
  UNREACHED,
} from './shape.js'

// A crossing is one number: an id, and the levels at which it was and is reached.
export const idOfCrossing = (crossing: number): number => crossing >>> 4
export const levelBefore = (crossing: number): number => (crossing >> 2) & 3
export const levelAfter = (crossing: number): number => crossing & 3

export interface Neighbours {
  /** The shape's centre when the tree was last asked. */
  readonly anchor: Float64Array
  /** NaN while there is no list. */
  skin: number
  path: number
  count: number
  dues: Float64Array
  /** The last crossing of each entry. */
  crossings: Uint32Array
  boxes: Float64Array
}

const NO_FLOATS = new Float64Array(0)
const NO_IDS = new Uint32Array(0)

export const createNeighbours = (): Neighbours => ({
  anchor: new Float64Array(3),
  skin: NaN,
  path: NaN,
  count: 0,
  dues: NO_FLOATS,
  crossings: NO_IDS,
  boxes: NO_FLOATS,
})

/** Scratch: the new shape, grown and shrunk by the skin. */
const outer = createShape()
const inner = createShape()

/** Scratch: the gap to the border that `measureReach` found. */
const measured = new Float64Array(1)

/** `reachOf` and `gapToBorder` in one, since for a sphere both come of the same distance. */
function measureReach(shape: Shape, boxes: Float64Array, at: number): number {
  if (shape[FORM] !== SPHERE) {
    measured[0] = gapToBorder(shape, boxes, at)
    return reachOf(shape, boxes, at)
  }
  const squared = nearestSquared(boxes, at, shape)
  const grown = shape[EXTENT] + shape[MARGIN]
  const outside = Math.sqrt(squared) - shape[EXTENT]
  const toShape = Math.abs(outside)
  const toMargin = Math.abs(outside - shape[MARGIN])
  measured[0] = Math.min(toShape, toMargin)
  return +(squared <= grown * grown) + +(squared <= shape[EXTENT] * shape[EXTENT])
}

function reserveEntries(list: Neighbours, more: number): void {
  list.dues = withRoom(list.dues, list.count + more)
  list.crossings = withRoom(list.crossings, list.count + more)
  list.boxes = withRoom(list.boxes, (list.count + more) * 6)
}

function crossNode(tree: TreeStore, node: number, from: Shape, to: Shape, found: IdList, list?: Neighbours): void {
  const { nodes, nodeBoxes, children, fanout } = tree
  const wasNear = reachOf(from, nodeBoxes, node * 6) !== UNREACHED
  const isNear = reachOf(outer, nodeBoxes, node * 6) !== UNREACHED
  if (!wasNear && !isNear) return
  const wasInside = wasNear && covers(from, nodeBoxes, node * 6)
  const isInside = isNear && covers(inner, nodeBoxes, node * 6)
  if (wasInside && isInside) return
  const { boxes, ids } = pageOf(tree, node)
  const start = nodes[node * NODE_STRIDE + START]
  const end = start + nodes[node * NODE_STRIDE + COUNT]
  const listed = isNear && !isInside ? list : undefined
  if (listed) reserveEntries(listed, end - start)
  for (let slot = start; slot < end; slot++) {
    const before = wasInside ? IN_SHAPE : wasNear ? reachOf(from, boxes, slot * 6) : UNREACHED
    let after = isInside ? IN_SHAPE : UNREACHED
    if (listed) after = measureReach(to, boxes, slot * 6)
    else if (isNear && !isInside) after = reachOf(to, boxes, slot * 6)
    const crossing = (ids[slot] << 4) | (before << 2) | after
    if (before !== after) push(found, crossing)
    if (!listed || measured[0] > listed.skin) continue
    listed.dues[listed.count] = measured[0]
    listed.crossings[listed.count] = crossing
    copyBox(listed.boxes, listed.count++ * 6, boxes, slot * 6)
  }
  if (!nodes[node * NODE_STRIDE + CHILD_COUNT]) return
  for (let c = node * fanout; c < (node + 1) * fanout; c++)
    if (children[c]) crossNode(tree, children[c], from, to, found, list)
}

/**
 * Appends a crossing for each box that two shapes reach at different levels. It walks only along their borders. Given a
 * list with a skin, it fills that too.
 */
export function crossTree(tree: TreeStore, from: Shape, to: Shape, found: IdList, list?: Neighbours): void {
  copyShape(outer, to)
  copyShape(inner, to)
  if (list) {
    outer[MARGIN] += list.skin
    inner[EXTENT] -= list.skin
    for (let axis = 0; axis < 3; axis++) {
      inner[HALF + axis] -= list.skin
      list.anchor[axis] = to[axis]
    }
    list.count = list.path = 0
  }
  tighten(tree, ROOT)
  crossNode(tree, ROOT, from, to, found, list)
}

/** The same from the list alone, for a shape that is still within its skin. `list.path` includes its last step. */
export function crossNeighbours(list: Neighbours, to: Shape, found: IdList): void {
  const { dues, crossings, boxes, count, path } = list
  for (let i = 0; i < count; i++) {
    if (dues[i] > path) continue
    const before = levelAfter(crossings[i])
    const after = measureReach(to, boxes, i * 6)
    dues[i] = path + measured[0]
    if (before === after) continue
    crossings[i] = (crossings[i] & ~15) | (before << 2) | after
    push(found, crossings[i])
  }
}
