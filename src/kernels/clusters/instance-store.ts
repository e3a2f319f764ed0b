// A built set and the edits since: the tree's slots, some of them dead, then an unsorted tail.

import { resized, withRoom } from '../../util/arrays.js'
import { IdList, push } from '../../util/id-list.js'
import { emptyBox, widenBox } from '../spatial/box.js'
import { ClusterTree } from './cluster-tree.js'
import { type InstanceData, roomFor } from './instance-build.js'
import { type InstanceLayout, measureInstance } from './instance-layout.js'

export interface InstanceStore {
  readonly layout: InstanceLayout
  readonly tree: ClusterTree
  readonly scaleRanges: Float32Array
  transforms: Float32Array
  custom: Float32Array
  /** Its start is the tree's. */
  order: Uint32Array
  slots: Int32Array
  /** The tail's boxes; its slot `s` is at `s - tree.order.length`. */
  tailBoxes: Float64Array
  slotCount: number
  /** The tree's slots whose instances have gone, and by slot 1 for each, once there is one. */
  readonly dead: IdList
  deadFlags: Uint8Array
  deadSorted: boolean
  /** The boxes of the tree's slots take more room than all else, so only an exact cull keeps them, a block at a time. */
  boxes: Float64Array
  measured: Uint8Array
}

const BLOCK_BITS = 4

export function createInstanceStore(data: InstanceData, slots: Int32Array): InstanceStore {
  const { layout, nodes, order, transforms, custom, scaleRanges } = data
  const slotCount = nodes.slotEnd[0] ?? 0
  const store: InstanceStore = {
    layout,
    tree: new ClusterTree(undefined, undefined, {
      order: order.length > slotCount ? order.subarray(0, slotCount) : order,
      total: slots.length,
      nodes,
      boxes: () => boxesFor(store, 0, slotCount),
    }),
    scaleRanges,
    transforms,
    custom,
    order,
    slots,
    tailBoxes: new Float64Array(0),
    slotCount,
    dead: new IdList(),
    deadFlags: new Uint8Array(0),
    deadSorted: true,
    boxes: new Float64Array(0),
    measured: new Uint8Array(0),
  }
  return store
}

/** The boxes in slot order, of which those from `start` to `end` are sure to be there. */
export function boxesFor(store: InstanceStore, start: number, end: number): Float64Array {
  const { layout, transforms } = store
  const built = store.tree.order.length
  if (store.boxes.length === 0) {
    store.boxes = new Float64Array(built * 6)
    store.measured = new Uint8Array((built >> BLOCK_BITS) + 1)
  }
  for (let block = start >> BLOCK_BITS; block << BLOCK_BITS < end; block++) {
    if (store.measured[block]) continue
    store.measured[block] = 1
    for (let slot = block << BLOCK_BITS; slot < Math.min((block + 1) << BLOCK_BITS, built); slot++)
      measureInstance(layout, transforms, slot * layout.stride, slot, store.boxes, slot * 6)
  }
  return store.boxes
}

export const isAlive = ({ deadFlags }: InstanceStore, slot: number): boolean =>
  slot >= deadFlags.length || deadFlags[slot] === 0

export function reserveHandles(store: InstanceStore, count: number): void {
  const { length } = store.slots
  if (count > length) store.slots = withRoom(store.slots, count).fill(-1, length)
}

/** Puts an instance at the end of the tail. Its floats are at index `index` of `transforms` and `custom`. */
export function appendInstance(
  store: InstanceStore,
  handle: number,
  transforms: Float32Array,
  custom: Float32Array,
  index: number,
): void {
  const { stride, customStride } = store.layout
  const slot = store.slotCount++
  const inTail = slot - store.tree.order.length
  if (slot === store.order.length) {
    const room = roomFor(slot)
    store.transforms = resized(store.transforms, room * stride)
    store.custom = resized(store.custom, room * customStride)
    store.order = resized(store.order, room)
  }
  store.tailBoxes = withRoom(store.tailBoxes, inTail * 6 + 6)
  for (let i = 0; i < stride; i++) store.transforms[slot * stride + i] = transforms[index * stride + i]
  for (let i = 0; i < customStride; i++) store.custom[slot * customStride + i] = custom[index * customStride + i]
  measureInstance(store.layout, store.transforms, slot * stride, handle, store.tailBoxes, inTail * 6)
  store.order[slot] = handle
  store.slots[handle] = slot
}

/** A slot of the tree dies where it is; one of the tail is filled with the tail's last. */
export function vacate(store: InstanceStore, handle: number): void {
  const { stride, customStride } = store.layout
  const slot = store.slots[handle]
  const tailStart = store.tree.order.length
  if (slot < 0) return
  if (slot < tailStart) {
    push(store.dead, slot)
    store.deadFlags = withRoom(store.deadFlags, tailStart)
    store.deadFlags[slot] = 1
    store.deadSorted = false
  } else {
    const last = --store.slotCount
    store.transforms.copyWithin(slot * stride, last * stride, (last + 1) * stride)
    store.custom.copyWithin(slot * customStride, last * customStride, (last + 1) * customStride)
    store.tailBoxes.copyWithin((slot - tailStart) * 6, (last - tailStart) * 6, (last - tailStart + 1) * 6)
    store.order[slot] = store.order[last]
    store.slots[store.order[slot]] = slot
  }
  store.slots[handle] = -1
}

export function sortedDead(store: InstanceStore): IdList {
  if (!store.deadSorted) store.dead.ids.subarray(0, store.dead.count).sort()
  store.deadSorted = true
  return store.dead
}

/** Writes the box around all that a set holds, which is inverted if that is nothing. */
export function boundsOfStore({ tree, tailBoxes, slotCount }: InstanceStore, out: Float64Array, at: number): void {
  emptyBox(out, at)
  widenBox(out, at, tree.nodes.boxes, 0, Math.min(tree.order.length, 1))
  widenBox(out, at, tailBoxes, 0, slotCount - tree.order.length)
}
