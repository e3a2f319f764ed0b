// A scatter's candidates are a lattice, so its plants need no sorting. Grown along a Hilbert curve, any run of them lies
// close together, and so is a node of their tree. A leaf's box is that of its feet, widened once by its largest model.

import { upAxis } from '../spatial/axes.js'
import { boxesTouch, emptyBox, widenBox } from '../spatial/box.js'
import type { InstanceData } from './instance-build.js'
import { measureScales } from './instance-build.js'
import { type InstanceLayout, measureInstance } from './instance-layout.js'
import { type InstanceStore, isAlive } from './instance-store.js'
import { placeIn } from './leaning.js'
import { fitNodes, layOutNodes } from './tree-build.js'

/** By candidates along a side, of which a cell has fewer than a hundred. */
const orders = new Map<number, Uint16Array>()

/** The numbers of a square's candidates, along the curve. */
export function curveOver(across: number): Uint16Array {
  const known = orders.get(across)
  if (known) return known
  const order: number[] = []
  // A square from a corner, whose two sides are given as steps. The curve runs from that corner to the end of the first side.
  function visit(column: number, row: number, side: number, du: number, dv: number, eu: number, ev: number): void {
    if (side === 1) {
      if (column < across && row < across) order.push(row * across + column)
      return
    }
    const half = side / 2
    visit(column, row, half, eu, ev, du, dv)
    visit(column + eu * half, row + ev * half, half, du, dv, eu, ev)
    visit(column + (du + eu) * half, row + (dv + ev) * half, half, du, dv, eu, ev)
    visit(column + du * (side - 1) + eu * (half - 1), row + dv * (side - 1) + ev * (half - 1), half, -eu, -ev, -du, -dv)
  }
  visit(0, 0, 2 ** Math.ceil(Math.log2(across)), 1, 0, 0, 1)
  orders.set(across, Uint16Array.from(order))
  return curveOver(across)
}

/** The box around a model of scale 1 with its foot at 0, however it is turned; and in the 'matrix' layout, however it leans. */
function reachOfModel({ box, layout, up }: InstanceLayout): Float64Array {
  const upward = upAxis(up)
  const spans = [0, 1, 2].map((axis) => Math.max(-box[axis], box[axis + 3]))
  const radius = Math.hypot(...spans.filter((_, axis) => layout === 'matrix' || axis !== upward))
  const reach = Float64Array.of(-radius, -radius, -radius, radius, radius, radius)
  if (layout === 'point') {
    reach[upward] = Math.min(box[upward], 0)
    reach[upward + 3] = Math.max(box[upward + 3], 0)
  }
  return reach
}

/** Scales are float32, and sines are rounded. */
const MARGIN = 1.00001

/** Writes the box of a leaf from its plants' feet. `reach` is from `reachOfModel`. */
function fitLeaf(
  { layout, transforms, nodes, scaleRanges }: Pick<InstanceData, 'layout' | 'transforms' | 'nodes' | 'scaleRanges'>,
  reach: Float64Array,
  node: number,
): void {
  const { stride, origin } = layout
  const scale = scaleRanges[node * 2 + 1] * MARGIN
  const end = nodes.slotEnd[node] * stride
  for (let axis = 0; axis < 3; axis++) {
    let least = Infinity
    let most = -Infinity
    for (let at = nodes.slotStart[node] * stride + placeIn(stride) + axis; at < end; at += stride) {
      least = Math.min(least, transforms[at])
      most = Math.max(most, transforms[at])
    }
    nodes.boxes[node * 6 + axis] = origin[axis] + least + reach[axis] * scale
    nodes.boxes[node * 6 + axis + 3] = origin[axis] + most + reach[axis + 3] * scale
  }
}

/** A set of plants that lie along the curve already. Each one's handle is its slot. */
export function buildInOrder(layout: InstanceLayout, transforms: Float32Array): InstanceData {
  const count = transforms.length / layout.stride
  const nodes = layOutNodes(count, layout)
  const order = new Uint32Array(count)
  for (let slot = 0; slot < count; slot++) order[slot] = slot
  const scaleRanges = measureScales(layout, transforms, nodes)
  const data = {
    layout,
    nodes,
    order,
    slots: new Int32Array(order),
    transforms,
    custom: new Float32Array(0),
    scaleRanges,
  }
  const reach = reachOfModel(layout)
  fitNodes(nodes, (leaf) => fitLeaf(data, reach, leaf))
  return data
}

/**
 * Visits the live slots of a set whose boxes may touch `area`. `visit` may move a plant a little, and then returns true, so
 * that the boxes follow. Slots stay as they are, and so does each level's sample. Returns whether any has moved.
 */
export function forEachPlantIn(store: InstanceStore, area: Float64Array, visit: (slot: number) => boolean): boolean {
  const { layout, transforms, scaleRanges, order } = store
  const { nodes } = store.tree
  const { boxes, childStart, childEnd, slotStart, slotEnd } = nodes
  const data = { layout, transforms, nodes, scaleRanges }
  const reach = reachOfModel(layout)
  function visitLeaf(leaf: number): boolean {
    let hasMoved = false
    for (let slot = slotStart[leaf]; slot < slotEnd[leaf]; slot++) {
      if (!isAlive(store, slot) || !visit(slot)) continue
      hasMoved = true
      if (store.boxes.length > 0) measureInstance(layout, transforms, slot * layout.stride, slot, store.boxes, slot * 6)
    }
    if (hasMoved) fitLeaf(data, reach, leaf)
    return hasMoved
  }
  function visitNode(node: number): boolean {
    if (!boxesTouch(boxes, node * 6, area)) return false
    if (childEnd[node] === 0) return visitLeaf(node)
    let hasMoved = false
    for (let child = childStart[node]; child < childEnd[node]; child++) if (visitNode(child)) hasMoved = true
    if (!hasMoved) return false
    emptyBox(boxes, node * 6)
    widenBox(boxes, node * 6, boxes, childStart[node] * 6, childEnd[node] - childStart[node])
    return true
  }
  const tailStart = store.tree.order.length
  let hasMoved = tailStart > 0 && visitNode(0)
  for (let slot = tailStart; slot < store.slotCount; slot++) {
    if (!visit(slot)) continue
    hasMoved = true
    measureInstance(layout, transforms, slot * layout.stride, order[slot], store.tailBoxes, (slot - tailStart) * 6)
  }
  return hasMoved
}
