// A built set and the edits since: the tree's slots, some of them dead, then an unsorted tail.
import { withRoom } from '../util/arrays.js'
import { IdList, push } from '../util/id-list.js'
import { ClusterTree } from './cluster-tree.js'
import { gather, type InstanceData, type InstanceSource } from './instance-build.js'
import { type InstanceLayout, measureInstance } from './instance-layout.js'

export interface InstanceStore {
  readonly layout: InstanceLayout
  readonly tree: ClusterTree
  readonly scaleRanges: Float32Array
  transforms: Float32Array
  custom: Float32Array
  order: Uint32Array
  slots: Int32Array
  /** The tail's boxes; its slot `s` is at `s - tree.order.length`. */
  tailBoxes: Float64Array
  slotCount: number
  /** The tree's slots whose instances have gone. */
  readonly dead: IdList
  deadSorted: boolean
}

export function createInstanceStore({ layout, tree, transforms, custom, scaleRanges }: InstanceData): InstanceStore {
  return {
    layout,
    tree: new ClusterTree(undefined, undefined, tree),
    scaleRanges,
    transforms,
    custom,
    // `order` is shared with the tree until a tail makes it grow; `slots` is edited in place.
    order: tree.order,
    slots: tree.slots.slice(),
    tailBoxes: new Float64Array(0),
    slotCount: tree.order.length,
    dead: new IdList(),
    deadSorted: true,
  }
}

export const isAlive = (store: InstanceStore, slot: number): boolean => store.slots[store.order[slot]] === slot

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
  store.transforms = withRoom(store.transforms, store.slotCount * stride)
  store.custom = withRoom(store.custom, store.slotCount * customStride)
  store.order = withRoom(store.order, store.slotCount)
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

/** A copy of the living instances in handle order, so that a rebuild does not depend on the order of the edits. */
export function snapshotOf(store: InstanceStore, handleCount: number): InstanceSource {
  const { layout } = store
  const handles = new Uint32Array(store.slotCount - store.dead.count)
  for (let handle = 0, i = 0; handle < handleCount; handle++) if (store.slots[handle] >= 0) handles[i++] = handle
  const slots = handles.map((handle) => store.slots[handle])
  const transforms = gather(store.transforms, layout.stride, slots)
  return { layout, transforms, custom: gather(store.custom, layout.customStride, slots), handles, handleCount }
}
