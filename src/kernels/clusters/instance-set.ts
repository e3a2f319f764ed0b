import { withRoom } from '../../util/arrays.js'
import { refuse, show } from '../../util/checks.js'
import { misuse } from '../../util/error.js'
import { checkList, IdList } from '../../util/id-list.js'
import { type Point, readSphere, type Vector } from '../spatial/box.js'
import { checkViewpoint, type Viewpoint } from '../spatial/viewpoint.js'
import type { ClusterTree } from './cluster-tree.js'
import { buildInstances, type InstanceData, type InstanceSource, sourceOf } from './instance-build.js'
import { type InstanceSetOptions, measureInstance } from './instance-layout.js'
import { listRanges, listSlots } from './instance-lists.js'
import { listNear } from './instance-search.js'
import { sendSnapshot, viewOfStore } from './instance-snapshot.js'
import { appendInstance, createInstanceStore, type InstanceStore, reserveHandles, vacate } from './instance-store.js'
import { type Levels, levelsOf } from './levels.js'
import { invertOrder, isKept } from './tree-build.js'
import { createWalk, readSight, type Walk, walkTree } from './tree-walk.js'

export const REAL_BUILDER: unique symbol = /* @__PURE__ */ Symbol('nearlands builder')

/** A `Builder` from `nearlands/worker`. */
export interface Rebuilder {
  /** Only `createBuilder` can make this, so nothing else passes for a builder. */
  readonly [REAL_BUILDER]: true
  /** @internal */
  rebuildInstances(source: InstanceSource): Promise<InstanceData>
  terminate(): void
}

const LEAST_EDITS = 64
const EDIT_SHARE = 1 / 16
const scratch = new Float64Array(6)
const sharedWalk = /* @__PURE__ */ createWalk()

/** Many copies of one model, in slot order and ready to upload. A handle is at first an instance's index, and never changes. */
export class InstanceSet {
  /** Floats for each instance in `transforms`, and in `custom`. */
  readonly stride: number
  readonly customStride: number
  readonly lodDistances: readonly number[]
  readonly origin: Readonly<Vector>
  /** Rises with each edit and rebuild. */
  version = 1
  /** @internal */
  store: InstanceStore
  /** @internal They hear of each new version, with the handle that is being edited, or else -1. */
  readonly listeners: ((handle: number, removed: boolean) => void)[] = []
  private handleCount: number
  /** By handle, for those that the density leaves out: the others' slots tell. */
  private removed: Uint8Array = new Uint8Array(0)
  private readonly freeHandles: number[] = []
  /** The rebuild under way, and the handles edited since it began. */
  private building: { done: Promise<void>; edited: Set<number> } | undefined
  private levels: Levels | undefined
  private readonly newTransform: Float32Array
  private readonly newCustom: Float32Array

  constructor(options: InstanceSetOptions)
  /** @internal */
  constructor(options: undefined, built: InstanceData)
  constructor(options: InstanceSetOptions | undefined, built?: InstanceData) {
    const data = built ?? buildInstances(sourceOf(options as InstanceSetOptions))
    this.store = createInstanceStore(data, data.slots ?? new Int32Array(0))
    const { stride, customStride, lodDistances, origin } = this.store.layout
    this.stride = stride
    this.customStride = customStride
    this.lodDistances = lodDistances
    this.origin = { x: origin[0], y: origin[1], z: origin[2] }
    this.handleCount = this.store.slots.length
    this.newTransform = new Float32Array(stride)
    this.newCustom = new Float32Array(customStride)
  }

  /** The tree as last built; its instances are handles. */
  get tree(): ClusterTree {
    return this.store.tree
  }
  /** The least and the greatest scale in each of the tree's nodes. */
  get scaleRanges(): Float32Array {
    return this.store.scaleRanges
  }
  /** In slot order. An edit may replace the array; only the first `slotCount` instances mean anything. */
  get transforms(): Float32Array {
    return this.store.transforms
  }
  get custom(): Float32Array {
    return this.store.custom
  }
  /** Slot → handle. */
  get order(): Uint32Array {
    return this.store.order
  }
  /** Handle → slot, or -1 if it was thinned out or removed. */
  get slots(): Int32Array {
    return this.store.slots
  }
  /** The slots to upload. Until the next rebuild some are dead; no list names those. */
  get slotCount(): number {
    return this.store.slotCount
  }
  /** The instances that can be drawn. */
  get count(): number {
    return this.store.slotCount - this.store.dead.count
  }
  /** Whether edits have piled up and no rebuild is under way. `clusterCull` acts on it. */
  get needsRebuild(): boolean {
    const { tree, slotCount, dead } = this.store
    const built = tree.order.length
    return !this.building && slotCount - built + dead.count > Math.max(LEAST_EDITS, built * EDIT_SHARE)
  }

  /** Whether a handle was given out and not removed, even if the density leaves it out. */
  has(handle: number): boolean {
    if (handle >>> 0 !== handle || handle >= this.handleCount) return false
    return isKept(handle, this.store.layout) ? this.store.slots[handle] >= 0 : !this.removed[handle]
  }

  /** Returns the new instance's handle, which may be one that was removed. The density applies to it as to any other. */
  add(transform: ArrayLike<number>, custom?: ArrayLike<number>): number {
    const handle = this.freeHandles.at(-1) ?? this.handleCount
    this.newCustom.fill(0)
    this.readInstance(handle, transform, custom)
    if (this.freeHandles.pop() === undefined) this.handleCount++
    else if (handle < this.removed.length) this.removed[handle] = 0
    reserveHandles(this.store, this.handleCount)
    if (isKept(handle, this.store.layout)) this.replace(handle)
    return handle
  }

  /** Without `custom`, the instance keeps its own. */
  move(handle: number, transform: ArrayLike<number>, custom?: ArrayLike<number>): void {
    if (!this.has(handle)) misuse(`${show(handle)} is no instance of this set, or it was removed. Check with has`)
    const slot = this.store.slots[handle]
    for (let i = 0; slot >= 0 && i < this.customStride; i++)
      this.newCustom[i] = this.store.custom[slot * this.customStride + i]
    this.readInstance(handle, transform, custom)
    if (slot >= 0) this.replace(handle)
  }

  /** Returns whether the handle was there. */
  remove(handle: number): boolean {
    if (!this.has(handle)) return false
    if (this.store.slots[handle] < 0) {
      this.removed = withRoom(this.removed, handle + 1)
      this.removed[handle] = 1
    }
    this.freeHandles.push(handle)
    this.edit(handle, true)
    return true
  }

  /**
   * Folds the edits into a new tree: at once, or in a builder's worker while the old tree keeps serving. Edits made
   * meanwhile are replayed on the result.
   */
  rebuild(builder?: Rebuilder): Promise<void> {
    if (builder && this.building) return this.building.done
    const edited = new Set<number>()
    if (!builder) {
      this.building = undefined
      this.adopt(buildInstances(viewOfStore(this.store)), edited)
      return Promise.resolve()
    }
    const done = sendSnapshot(this.store, this.handleCount, (source) => builder.rebuildInstances(source))
      .then((data) => {
        if (this.building?.edited === edited) this.adopt(data, edited)
      })
      .finally(() => {
        if (this.building?.edited === edited) this.building = undefined
      })
    this.building = { done, edited }
    return done
  }

  /** Fills `lists` with exactly the slots in view, one list for each detail level as `primary` sees it. */
  cull(viewpoint: Viewpoint, lists: IdList[], primary: Viewpoint = viewpoint): IdList[] {
    return listSlots(this.store, this.walk(viewpoint, primary), lists)
  }

  /** The same as runs of slots, which may hold a few more, and at a finer level. */
  cullRanges(viewpoint: Viewpoint, lists: IdList[], primary: Viewpoint = viewpoint): IdList[] {
    return listRanges(this.store, this.walk(viewpoint, primary), lists)
  }

  /** The handles of the instances whose boxes touch a sphere in world coordinates. */
  queryNear(point: Point, radius: number, hits: IdList = new IdList()): IdList {
    return listNear(this.store, readSphere(point, radius, scratch), checkList(hits))
  }

  private readInstance(handle: number, transform: ArrayLike<number>, custom: ArrayLike<number> | undefined): void {
    if (transform?.length !== this.stride)
      refuse(`the transform of instance ${handle}`, transform, `${this.stride} floats`)
    if (custom && custom.length !== this.customStride)
      refuse(`custom of instance ${handle}`, custom, `${this.customStride} floats`)
    this.newTransform.set(transform)
    if (custom) this.newCustom.set(custom)
    measureInstance(this.store.layout, this.newTransform, 0, handle, scratch, 0)
  }

  private walk(viewpoint: Viewpoint, primary: Viewpoint): Walk {
    this.levels ??= levelsOf(this.store.layout)
    sharedWalk.levels = this.levels
    sharedWalk.scaleRanges = this.scaleRanges
    readSight(sharedWalk.sight, checkViewpoint(viewpoint), checkViewpoint(primary))
    walkTree(this.tree.nodes, sharedWalk)
    return sharedWalk
  }

  /** @internal */
  get rebuilding(): boolean {
    return this.building !== undefined
  }

  /** @internal */
  changed(handle = -1, removed = false): void {
    this.version++
    for (let i = 0; i < this.listeners.length; i++) this.listeners[i](handle, removed)
  }

  private edit(handle: number, removed: boolean): void {
    this.changed(handle, removed)
    vacate(this.store, handle)
    this.building?.edited.add(handle)
  }

  private replace(handle: number): void {
    this.edit(handle, false)
    appendInstance(this.store, handle, this.newTransform, this.newCustom, 0)
  }

  private adopt(data: InstanceData, edited: Set<number>): void {
    const old = this.store
    // The old table may be about to become the new one.
    const replays = Array.from(edited, (handle) => old.slots[handle])
    if (!data.slots) for (const handle of edited) old.slots[handle] = -1
    this.store = createInstanceStore(data, data.slots ?? invertOrder(data.order, data.nodes.slotEnd[0] ?? 0, old.slots))
    reserveHandles(this.store, this.handleCount)
    let next = 0
    for (const handle of edited) {
      const slot = replays[next++]
      vacate(this.store, handle)
      if (slot >= 0) appendInstance(this.store, handle, old.transforms, old.custom, slot)
    }
    this.changed()
  }
}
