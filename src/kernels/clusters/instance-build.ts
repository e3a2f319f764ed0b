import { resized } from '../../util/arrays.js'
import {
  type InstanceLayout,
  type InstanceSetOptions,
  measureInstance,
  readLayout,
  scaleOf,
} from './instance-layout.js'
import { buildTree, type ClusterNodes, invertOrder } from './tree-build.js'

/** Instances in any order, as a build takes them. */
export interface InstanceSource {
  readonly layout: InstanceLayout
  readonly transforms: Float32Array
  readonly custom: Float32Array
  /** For a rebuild, whose instances have passed the density already. */
  readonly edits?: {
    readonly handles: Uint32Array
    /** The indices to leave out. */
    readonly dead: Uint32Array
    /** The length of the table of slots to make. */
    readonly handleCount: number
    /** Leaves room for a tail, so that the next edit need not copy the set. */
    readonly grows: boolean
  }
}

/** A built set as plain arrays, which a worker can hand over. */
export interface InstanceData {
  readonly layout: InstanceLayout
  readonly nodes: ClusterNodes
  readonly order: Uint32Array
  readonly slots: Int32Array | undefined
  readonly transforms: Float32Array
  readonly custom: Float32Array
  readonly scaleRanges: Float32Array
}

/** A rebuild is due when edits pass a sixteenth of a set, so twice that is room enough. */
export const roomFor = (count: number): number => count + (count >> 3) + 16

const asFloats = (values: ArrayLike<number>): Float32Array =>
  values instanceof Float32Array ? values : Float32Array.from(values)

export function sourceOf(options: InstanceSetOptions): InstanceSource {
  return {
    layout: readLayout(options),
    transforms: asFloats(options.transforms),
    custom: asFloats(options.custom ?? []),
  }
}

function gather(values: Float32Array, stride: number, order: Uint32Array, room: number): Float32Array {
  const gathered = new Float32Array(room * stride)
  for (let slot = 0; slot < order.length; slot++) {
    for (let i = 0; i < stride; i++) gathered[slot * stride + i] = values[order[slot] * stride + i]
  }
  return gathered
}

export function measureScales(layout: InstanceLayout, transforms: Float32Array, nodes: ClusterNodes): Float32Array {
  const ranges = new Float32Array(nodes.slotEnd.length * 2)
  for (let node = nodes.slotEnd.length - 1; node >= 0; node--) {
    let least = Infinity
    let most = 0
    for (let child = nodes.childStart[node]; child < nodes.childEnd[node]; child++) {
      least = Math.min(least, ranges[child * 2])
      most = Math.max(most, ranges[child * 2 + 1])
    }
    for (let slot = nodes.slotStart[node]; nodes.childEnd[node] === 0 && slot < nodes.slotEnd[node]; slot++) {
      const scale = scaleOf(layout, transforms, slot * layout.stride)
      least = Math.min(least, scale)
      most = Math.max(most, scale)
    }
    ranges[node * 2] = least
    ranges[node * 2 + 1] = most
  }
  return ranges
}

/** The living indices in the order of their handles, so that a rebuild does not depend on the order of the edits. */
function livingOf({ handles, dead }: NonNullable<InstanceSource['edits']>): Uint32Array {
  const pairs = new Uint32Array(handles.length * 2)
  for (let i = 0; i < handles.length; i++) {
    pairs[i * 2] = i
    pairs[i * 2 + 1] = handles[i]
  }
  for (const index of dead) pairs[index * 2 + 1] = 0xffffffff
  new BigUint64Array(pairs.buffer).sort()
  return new Uint32Array(handles.length - dead.length).map((_, i) => pairs[i * 2])
}

export function buildInstances(source: InstanceSource): InstanceData {
  const { layout, edits } = source
  const living = edits && livingOf(edits)
  const count = living?.length ?? source.transforms.length / layout.stride
  const boxes = new Float64Array(count * 6)
  for (let i = 0; i < count; i++)
    measureInstance(layout, source.transforms, (living ? living[i] : i) * layout.stride, i, boxes, i * 6)
  const { nodes, order: sorted } = buildTree(boxes, edits ? { ...layout, density: 1 } : layout)
  const indices = living ? sorted.map((i) => living[i]) : sorted
  const room = edits?.grows ? roomFor(count) : sorted.length
  const transforms = gather(source.transforms, layout.stride, indices, room)
  const order = edits
    ? resized(
        indices.map((index) => edits.handles[index]),
        room,
      )
    : sorted
  const handleCount = edits?.handleCount ?? count
  return {
    layout,
    nodes,
    order,
    slots: handleCount > 0 ? invertOrder(order, sorted.length, new Int32Array(handleCount).fill(-1)) : undefined,
    transforms,
    custom: gather(source.custom, layout.customStride, indices, room),
    scaleRanges: measureScales(layout, transforms, nodes),
  }
}
