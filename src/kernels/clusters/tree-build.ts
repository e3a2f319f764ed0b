import { checkInteger, refuse } from '../../util/checks.js'
import { emptyBox, widenBox } from '../spatial/box.js'
import { middleOf, splitAtMedians } from './median-split.js'

export interface ClusterTreeOptions {
  /** The most instances in a leaf. Default 16. */
  leafSize?: number
  /** The most children of a node. Default 16. */
  branching?: number
  /** The share of instances to keep, from 0 to 1. Raising it only adds instances. Default 1. */
  density?: number
  /** Decides which instances a density keeps. Default 0. */
  seed?: number
}

export type TreeSettings = Required<ClusterTreeOptions>

/** The nodes, level by level from the root. A node's children are one run of nodes, and its instances one run of slots. */
export interface ClusterNodes {
  /** Six numbers for each node. */
  readonly boxes: Float64Array
  /** Half-open runs; a leaf's run of children is empty. */
  readonly childStart: Int32Array
  readonly childEnd: Int32Array
  readonly slotStart: Int32Array
  readonly slotEnd: Int32Array
  /** Level `i` is the nodes from `levelStarts[i]` up to `levelStarts[i + 1]`. */
  readonly levelStarts: Int32Array
  /** The level whose nodes are put to an occlusion test, or -1. */
  readonly occlusionLevel: number
}

export interface TreeData {
  readonly order: Uint32Array
  /** How many instances there are, with those that were thinned out. */
  readonly total: number
  /** In slot order. */
  boxes(): Float64Array
  readonly nodes: ClusterNodes
}

export const TREE_OPTIONS = ['leafSize', 'branching', 'density', 'seed']
const LEAST_FOR_OCCLUSION = 1536
const MOST_OCCLUSION_NODES = 16
const FLOAT32_LIMIT = 1e38

const withinFloat32 = (value: number): number =>
  Math.abs(value) < FLOAT32_LIMIT ? value : Math.sign(value) * FLOAT32_LIMIT

export function readTreeSettings({
  leafSize = 16,
  branching = 16,
  density = 1,
  seed = 0,
}: ClusterTreeOptions): TreeSettings {
  if (!(typeof density === 'number' && density >= 0 && density <= 1)) refuse('density', density, 'from 0 to 1')
  if (!Number.isSafeInteger(seed)) refuse('seed', seed, 'a whole number')
  return {
    leafSize: checkInteger('leafSize', leafSize, 1),
    branching: checkInteger('branching', branching, 2),
    density,
    seed,
  }
}

export function isKept(handle: number, { density, seed }: TreeSettings): boolean {
  if (density === 1) return true
  let hash = Math.imul(handle, 0x9e3779b1) ^ Math.imul((seed | 0) + 1, 0x7feb352d)
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b)
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35)
  return ((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32 < density
}

function leafSizeFor(count: number, { leafSize, branching }: TreeSettings): number {
  const size = Math.ceil(count / leafSize) < branching ? Math.max(1, Math.floor(count / branching)) : leafSize
  // An occlusion layer needs at least eight leaves to be made of.
  return count >= LEAST_FOR_OCCLUSION ? Math.min(size, Math.ceil(count / 8)) : size
}

/** How many halvings lie between each level and the next. A level of 8 or 16 nodes comes first, for occlusion. */
function planLevels(count: number, leafSize: number, branching: number): number[] {
  let left = 0
  for (let length = count; length > leafSize; length = Math.ceil(length / 2)) left++
  const most = Math.floor(Math.log2(branching))
  const steps: number[] = []
  const top = Math.min(most, 4)
  for (let depth = top; depth <= 4 && left >= top; depth += top, left -= top) steps.push(top)
  for (let levels = Math.ceil(left / most); levels > 0; levels--) {
    steps.push(Math.floor(left / levels))
    left -= steps[steps.length - 1]
  }
  return steps
}

/** The nodes over some slots, without their boxes. */
export function layOutNodes(count: number, settings: TreeSettings): ClusterNodes {
  const leafSize = leafSizeFor(count, settings)
  const starts = count > 0 ? [0] : []
  const ends = count > 0 ? [count] : []
  const firstChildren: number[] = []
  const levelStarts = count > 0 ? [0, 1] : [0]
  const addRuns = (start: number, end: number, halvings: number): void => {
    if (halvings === 0 || end - start <= leafSize) {
      starts.push(start)
      ends.push(end)
    } else {
      addRuns(start, middleOf(start, end), halvings - 1)
      addRuns(middleOf(start, end), end, halvings - 1)
    }
  }
  let occlusionLevel = -1
  planLevels(count, leafSize, settings.branching).forEach((halvings, level) => {
    for (let node = levelStarts[level]; node < levelStarts[level + 1]; node++) {
      firstChildren.push(starts.length)
      addRuns(starts[node], ends[node], halvings)
    }
    levelStarts.push(starts.length)
    const width = starts.length - levelStarts[level + 1]
    if (count >= LEAST_FOR_OCCLUSION && width <= MOST_OCCLUSION_NODES) occlusionLevel = level + 1
  })

  const childStart = new Int32Array(starts.length)
  const childEnd = new Int32Array(starts.length)
  for (let node = 0; node < firstChildren.length; node++) {
    childStart[node] = firstChildren[node]
    childEnd[node] = firstChildren[node + 1] ?? starts.length
  }
  return {
    boxes: new Float64Array(starts.length * 6),
    childStart,
    childEnd,
    slotStart: new Int32Array(starts),
    slotEnd: new Int32Array(ends),
    levelStarts: new Int32Array(levelStarts),
    occlusionLevel,
  }
}

/** Works the boxes out from the leaves up. `fitLeaf` widens a leaf's box, which is empty then. */
export function fitNodes({ boxes, childStart, childEnd }: ClusterNodes, fitLeaf: (leaf: number) => void): void {
  for (let node = childEnd.length - 1; node >= 0; node--) {
    emptyBox(boxes, node * 6)
    if (childEnd[node] === 0) fitLeaf(node)
    else widenBox(boxes, node * 6, boxes, childStart[node] * 6, childEnd[node] - childStart[node])
  }
}

/** All x, then all y, then all z. They are measured from the first box, so that float32 tells them apart far out. */
function centresOf(source: ArrayLike<number>, kept: Uint32Array | undefined): Float32Array {
  const count = kept?.length ?? source.length / 6
  const centres = new Float32Array(count * 3)
  const [x, y, z] = [source[0], source[1], source[2]]
  for (let i = 0; i < count; i++) {
    const at = (kept ? kept[i] : i) * 6
    centres[i] = withinFloat32(source[at] * 0.5 + source[at + 3] * 0.5 - x)
    centres[count + i] = withinFloat32(source[at + 1] * 0.5 + source[at + 4] * 0.5 - y)
    centres[count * 2 + i] = withinFloat32(source[at + 2] * 0.5 + source[at + 5] * 0.5 - z)
  }
  return centres
}

/** Written out: an inner loop would keep the CPU from fetching several boxes at once. */
function gatherBoxes(source: ArrayLike<number>, order: Uint32Array, boxes: Float64Array): void {
  for (let slot = 0, to = 0; slot < order.length; slot++, to += 6) {
    const at = order[slot] * 6
    boxes[to] = source[at]
    boxes[to + 1] = source[at + 1]
    boxes[to + 2] = source[at + 2]
    boxes[to + 3] = source[at + 3]
    boxes[to + 4] = source[at + 4]
    boxes[to + 5] = source[at + 5]
  }
}

/** `source` holds boxes that are already checked. */
export function buildTree(source: ArrayLike<number>, settings: TreeSettings): TreeData {
  const total = source.length / 6
  const kept =
    settings.density < 1 ? new Uint32Array(total).map((_, i) => i).filter((i) => isKept(i, settings)) : undefined
  const count = kept?.length ?? total
  const leafSize = leafSizeFor(count, settings)
  const boxes = new Float64Array(count * 6)
  const split = splitAtMedians(centresOf(source, kept), leafSize, boxes.buffer)
  const order = kept ? split.map((i) => kept[i]) : split
  gatherBoxes(source, order, boxes)
  const nodes = layOutNodes(count, settings)
  const { slotStart, slotEnd } = nodes
  fitNodes(nodes, (leaf) =>
    widenBox(nodes.boxes, leaf * 6, boxes, slotStart[leaf] * 6, slotEnd[leaf] - slotStart[leaf]),
  )
  return { order, total, boxes: () => boxes, nodes }
}

/** Writes each instance's slot into a table by instance. */
export function invertOrder(order: Uint32Array, count: number, slots: Int32Array): Int32Array {
  for (let slot = 0; slot < count; slot++) slots[order[slot]] = slot
  return slots
}
