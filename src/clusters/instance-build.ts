import {
  type InstanceLayout,
  type InstanceSetOptions,
  measureInstance,
  readLayout,
  scaleOf,
} from './instance-layout.js'
import { buildTree, type ClusterNodes, type TreeData } from './tree-build.js'

/** Instances in any order, as a build takes them. */
export interface InstanceSource {
  readonly layout: InstanceLayout
  readonly transforms: Float32Array
  readonly custom: Float32Array
  /** For a rebuild: each one's handle, and how many handles there are. These instances have passed the density already. */
  readonly handles?: Uint32Array
  readonly handleCount?: number
}

/** A built set as plain arrays, which a worker can hand over. */
export interface InstanceData {
  readonly layout: InstanceLayout
  readonly tree: TreeData
  readonly transforms: Float32Array
  readonly custom: Float32Array
  readonly scaleRanges: Float32Array
}

const asFloats = (values: ArrayLike<number>): Float32Array =>
  values instanceof Float32Array ? values : Float32Array.from(values)

export function sourceOf(options: InstanceSetOptions): InstanceSource {
  return {
    layout: readLayout(options),
    transforms: asFloats(options.transforms),
    custom: asFloats(options.custom ?? []),
  }
}

export function gather(values: Float32Array, stride: number, order: Uint32Array): Float32Array {
  const gathered = new Float32Array(order.length * stride)
  for (let slot = 0; slot < order.length; slot++) {
    for (let i = 0; i < stride; i++) gathered[slot * stride + i] = values[order[slot] * stride + i]
  }
  return gathered
}

function measureScales(layout: InstanceLayout, transforms: Float32Array, nodes: ClusterNodes): Float32Array {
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

export function buildInstances(source: InstanceSource): InstanceData {
  const { layout, handles } = source
  const count = source.transforms.length / layout.stride
  const boxes = new Float64Array(count * 6)
  for (let i = 0; i < count; i++) measureInstance(layout, source.transforms, i * layout.stride, i, boxes, i * 6)
  let tree = buildTree(boxes, handles ? { ...layout, density: 1 } : layout)
  const transforms = gather(source.transforms, layout.stride, tree.order)
  const custom = gather(source.custom, layout.customStride, tree.order)
  if (handles) {
    tree = {
      ...tree,
      order: tree.order.map((index) => handles[index]),
      slots: new Int32Array(source.handleCount ?? 0).fill(-1),
    }
    for (let slot = 0; slot < count; slot++) tree.slots[tree.order[slot]] = slot
  }
  return { layout, tree, transforms, custom, scaleRanges: measureScales(layout, transforms, tree.nodes) }
}
