// A set's instances near a point, and along a ray.

import { type IdList, push } from '../../util/id-list.js'
import { nearestSquared } from '../spatial/box.js'
import { RAY_END, type Ray, rayToBox } from '../spatial/ray.js'
import { measureInstance, rayInModel } from './instance-layout.js'
import { type InstanceStore, isAlive } from './instance-store.js'

const box = new Float64Array(6)
const inModel = new Float64Array(7)

const boxOf = ({ layout, transforms }: InstanceStore, slot: number): Float64Array => {
  measureInstance(layout, transforms, slot * layout.stride, slot, box, 0)
  return box
}

function collectNear(store: InstanceStore, node: number, sphere: Float64Array, hits: IdList): void {
  const { nodes } = store.tree
  if (nearestSquared(nodes.boxes, node * 6, sphere) > sphere[3]) return
  for (let child = nodes.childStart[node]; child < nodes.childEnd[node]; child++)
    collectNear(store, child, sphere, hits)
  for (let slot = nodes.slotStart[node]; nodes.childEnd[node] === 0 && slot < nodes.slotEnd[node]; slot++) {
    if (isAlive(store, slot) && nearestSquared(boxOf(store, slot), 0, sphere) <= sphere[3])
      push(hits, store.order[slot])
  }
}

/** `sphere` is x, y, z and the radius squared. */
export function listNear(store: InstanceStore, sphere: Float64Array, hits: IdList): IdList {
  const tailStart = store.tree.order.length
  hits.count = 0
  if (tailStart > 0) collectNear(store, 0, sphere, hits)
  for (let slot = tailStart; slot < store.slotCount; slot++) {
    if (nearestSquared(store.tailBoxes, (slot - tailStart) * 6, sphere) <= sphere[3]) push(hits, store.order[slot])
  }
  return hits
}

/** The handle of the first instance whose own, turned box a ray enters from outside, or -1. The ray then ends there. */
export function firstOnRay(store: InstanceStore, ray: Ray, modelBox = store.layout.box): number {
  const { layout, transforms } = store
  const { boxes, childStart, childEnd, slotStart, slotEnd } = store.tree.nodes
  const tailStart = store.tree.order.length
  // How far the box that is tested reaches out of the model's, at scale 1.
  const excess = Math.hypot(
    ...[0, 1, 2].map((i) => Math.max(layout.box[i] - modelBox[i], modelBox[i + 3] - layout.box[i + 3], 0)),
  )
  let found = -1
  const trySlots = (start: number, end: number): void => {
    for (let slot = start; slot < end; slot++) {
      if (!isAlive(store, slot)) continue
      rayInModel(layout, transforms, slot * layout.stride, ray, inModel)
      const distance = rayToBox(inModel, modelBox, 0)
      if (distance === 0 || distance === Infinity) continue
      ray[RAY_END] = distance
      found = store.order[slot]
    }
  }
  const tryNode = (node: number): void => {
    const margin = excess && excess * store.scaleRanges[node * 2 + 1] * Math.sqrt(3)
    for (let i = 0; i < 6; i++) box[i] = boxes[node * 6 + i] + (i < 3 ? -margin : margin)
    if (rayToBox(ray, box, 0) === Infinity) return
    if (childEnd[node] === 0) trySlots(slotStart[node], slotEnd[node])
    for (let child = childStart[node]; child < childEnd[node]; child++) tryNode(child)
  }
  if (tailStart > 0) tryNode(0)
  trySlots(tailStart, store.slotCount)
  return found
}
