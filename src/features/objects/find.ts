// Looking objects up by their place, dormant or not.

import type { StreamObject } from '../../core/objects.js'
import { crossTree, idOfCrossing } from '../../kernels/interest/crossings.js'
import { findNearBox } from '../../kernels/interest/mover-grid.js'
import { BOX, createShape, FORM, HALF, NO_SHAPE } from '../../kernels/interest/shape.js'
import { boxesTouch, nearestSquared } from '../../kernels/spatial/box.js'
import { tighten } from '../../kernels/spatial/tree-edit.js'
import { COUNT, NODE_STRIDE, pageOf, ROOT, START } from '../../kernels/spatial/tree-store.js'
import { addToHeap, createHeap, takeFromHeap } from '../../util/heap.js'
import { IdList, push } from '../../util/id-list.js'
import type { Streaming } from './state.js'
import { boxOfObject, describeObject, isPresent, kindIndexOf } from './table.js'

type Places = Pick<Streaming, 'table' | 'requests' | 'detectors' | 'movers'>

const near = new IdList()
const around = createShape()
const own = new Float64Array(6)

/** The objects whose boxes touch one. A grid's cells are not among them. */
export function findObjectsInBox(
  { detectors, table, requests, movers }: Places,
  box: Float64Array,
  found: IdList,
  withMovers: boolean,
): IdList {
  const { tree } = detectors.interest
  around[FORM] = BOX
  for (let axis = 0; axis < 3; axis++) {
    const middle = (box[axis] + box[axis + 3]) / 2
    around[axis] = Number.isFinite(middle) ? middle : 0
    // A little more, for rounding. The exact test follows.
    around[HALF + axis] = (box[axis + 3] - box[axis]) * 0.501 + Math.abs(around[axis]) * 1e-12
  }
  found.count = 0
  crossTree(tree, NO_SHAPE, around, found)
  const { ids, count } = found
  found.count = 0
  for (let i = 0; i < count; i++)
    if (boxesTouch(boxOfObject(table, idOfCrossing(ids[i]), own), 0, box)) push(found, idOfCrossing(ids[i]))
  if (!withMovers) return found
  findNearBox(movers.grid, box, false, near)
  for (let i = 0; i < near.count; i++) {
    const index = requests.indices[near.ids[i]]
    if (boxesTouch(boxOfObject(table, index, own), 0, box)) push(found, index)
  }
  return found
}

// The nearest objects, dormant or not: best first, over one heap of nodes and objects.

/** Squared distances, each with an object's index or a node's complement. */
const heap = /* @__PURE__ */ createHeap()

function add(distance: number, entry: number): void {
  heap.keys[heap.count] = distance
  addToHeap(heap, entry)
}

/** `sphere` is x, y, z and the radius squared. `wanted` has a 1 for each kind that counts. */
export function findNearest(
  streaming: Places,
  sphere: Float64Array,
  wanted: Uint8Array | undefined,
  limit: number,
): StreamObject[] {
  const { table, requests } = streaming
  const { tree } = streaming.detectors.interest
  const movers = streaming.movers.grid.members
  const { nodes, nodeBoxes, children, fanout } = tree
  const found: StreamObject[] = []
  tighten(tree, ROOT)
  heap.count = 0
  if (tree.size > 0) add(0, ~ROOT)
  for (let i = 0; i < movers.count; i++) {
    const index = requests.indices[movers.ids[i]]
    const distance = nearestSquared(boxOfObject(table, index, own), 0, sphere)
    if (distance <= sphere[3] && (!wanted || wanted[kindIndexOf(table, index)])) add(distance, index)
  }
  while (heap.count > 0 && found.length < limit) {
    const entry = takeFromHeap(heap)
    if (entry > 0) {
      if (isPresent(table, entry)) found.push(describeObject(table, entry))
      continue
    }
    const node = ~entry
    const { boxes, ids } = pageOf(tree, node)
    const start = nodes[node * NODE_STRIDE + START]
    for (let slot = start, end = start + nodes[node * NODE_STRIDE + COUNT]; slot < end; slot++) {
      if (wanted && !wanted[kindIndexOf(table, ids[slot] | 0)]) continue
      const distance = nearestSquared(boxes, slot * 6, sphere)
      if (distance <= sphere[3]) add(distance, ids[slot])
    }
    for (let c = node * fanout; c < (node + 1) * fanout; c++) {
      const distance = children[c] ? nearestSquared(nodeBoxes, children[c] * 6, sphere) : NaN
      if (distance <= sphere[3]) add(distance, ~children[c])
    }
  }
  return found
}
