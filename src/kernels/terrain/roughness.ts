// Roughness and its propagation, after Röttger, Heidrich, Slusallek and Seidel, "Real-Time Generation of Continuous
// Levels of Detail for Height Fields" (1998). The README in this folder gives the formulation
// and the reason for each rule.
import type { NumberArray } from '../../util/arrays.js'

interface Shape {
  heights: NumberArray
  samples: number
  spacing: number
  minResolution: number
  levels: number
}

// The fields of a node, or of a border's segment.
export const ROUGHNESS = 0
/** The height range, widened by the finer nodes that touch it from outside. */
export const LOW = 1
export const HIGH = 2
/** Nodes only: the lowest height under the node itself. */
export const FLOOR = 3
const STRIDE = 4

/** Levels lie one after the other, each row by row. */
export const nodeAt = (level: number, i: number, j: number): number =>
  (((0x55555555 & ((1 << (level * 2)) - 1)) + (j << level) + i) * STRIDE) | 0

/** Sides: 0 is the first row, 1 the last row, 2 the first column, 3 the last column. */
export const segmentAt = (levels: number, side: number, level: number, i: number): number =>
  ((side << levels) + (1 << level) + i) * STRIDE

export const borderStart = (samples: number, side: number): number =>
  side === 1 ? samples * (samples - 1) : side === 3 ? samples - 1 : 0
export const borderStep = (samples: number, side: number): number => (side < 2 ? 1 : samples)

/** The least factor that keeps neighbours within one level of each other. */
const factorOf = ({ minResolution }: Shape): number => minResolution / (2 * (minResolution - 1))

function createFields(count: number): Float32Array {
  const fields = new Float32Array(count * STRIDE)
  for (let at = 0; at < fields.length; at += STRIDE) {
    fields[at + LOW] = fields[at + FLOOR] = Infinity
    fields[at + HIGH] = -Infinity
  }
  return fields
}

function raise(fields: Float32Array, to: number, from: number, factor: number): void {
  fields[to + ROUGHNESS] = Math.max(fields[to + ROUGHNESS], fields[from + ROUGHNESS] * factor)
  fields[to + LOW] = Math.min(fields[to + LOW], fields[from + LOW])
  fields[to + HIGH] = Math.max(fields[to + HIGH], fields[from + HIGH])
}

function measureRow(shape: Shape, nodes: Float32Array, level: number, j: number): void {
  const { heights, samples, levels } = shape
  const half = 1 << (levels - level - 1)
  const down = half * samples
  const perWidth = 0.5 / (half * 2 * shape.spacing)
  let at = nodeAt(level, 0, j)
  for (let i = 0, centre = (j * 2 + 1) * down + half; i < 1 << level; i++, centre += half * 2, at += STRIDE) {
    const a = heights[centre - down - half]
    const ab = heights[centre - down]
    const b = heights[centre - down + half]
    const ac = heights[centre - half]
    const middle = heights[centre]
    const bd = heights[centre + half]
    const c = heights[centre + down - half]
    const cd = heights[centre + down]
    const d = heights[centre + down + half]
    const edges = Math.max(
      Math.abs(a + b - 2 * ab),
      Math.abs(c + d - 2 * cd),
      Math.abs(a + c - 2 * ac),
      Math.abs(b + d - 2 * bd),
    )
    const deviation = Math.max(edges, Math.abs(a + d - 2 * middle), Math.abs(b + c - 2 * middle))
    nodes[at + ROUGHNESS] = Math.max(nodes[at + ROUGHNESS], deviation * perWidth)
    if (half > 1) continue
    nodes[at + LOW] = nodes[at + FLOOR] = Math.min(a, ab, b, ac, middle, bd, c, cd, d)
    nodes[at + HIGH] = Math.max(a, ab, b, ac, middle, bd, c, cd, d)
  }
}

/** Raises each node's parent, and the two nodes of the parent's size that it touches along an edge. */
function propagateRow(nodes: Float32Array, level: number, j: number, factor: number): void {
  const last = (1 << level) - 1
  const parents = nodeAt(level - 1, 0, j >> 1)
  // At the patch's border the neighbour is clamped to the parent, which changes nothing.
  const beside = nodeAt(level - 1, 0, Math.min(Math.max(j + (j & 1 ? 1 : -1), 0), last) >> 1)
  for (let i = 0, at = nodeAt(level, 0, j); i <= last; i++, at += STRIDE) {
    const parent = parents + (i >> 1) * STRIDE
    raise(nodes, parent, at, factor)
    raise(nodes, beside + (i >> 1) * STRIDE, at, factor)
    if (i > 0 && i < last) raise(nodes, parent + (i & 1 ? STRIDE : -STRIDE), at, factor)
    nodes[parent + FLOOR] = Math.min(nodes[parent + FLOOR], nodes[at + FLOOR])
  }
}

export function measureNodes(shape: Shape): Float32Array {
  const nodes = createFields(nodeAt(shape.levels, 0, 0) / STRIDE)
  for (let level = shape.levels - 1; level >= 0; level--) {
    for (let j = 0; j < 1 << level; j++) {
      measureRow(shape, nodes, level, j)
      if (level > 0) propagateRow(nodes, level, j, factorOf(shape))
    }
  }
  return nodes
}

/** The same in one dimension, from each border's samples alone, so that both patches at a seam get the same numbers. */
export function measureBorders(shape: Shape): Float32Array {
  const { heights, samples, levels } = shape
  const segments = createFields(4 << levels)
  for (let side = 0; side < 4; side++) {
    for (let level = levels - 1; level >= 0; level--) {
      const half = 1 << (levels - level - 1)
      const step = half * borderStep(samples, side)
      const perWidth = 0.5 / (half * 2 * shape.spacing)
      for (let i = 0; i < 1 << level; i++) {
        const at = segmentAt(levels, side, level, i)
        const first = borderStart(samples, side) + i * 2 * step
        const a = heights[first]
        const middle = heights[first + step]
        const b = heights[first + step * 2]
        segments[at + ROUGHNESS] = Math.max(segments[at + ROUGHNESS], Math.abs(a + b - 2 * middle) * perWidth)
        segments[at + LOW] = Math.min(segments[at + LOW], a, middle, b)
        segments[at + HIGH] = Math.max(segments[at + HIGH], a, middle, b)
        if (level === 0) continue
        const beside = Math.min(Math.max(i + (i & 1 ? 1 : -1), 0), (1 << level) - 1)
        raise(segments, segmentAt(levels, side, level - 1, i >> 1), at, factorOf(shape))
        raise(segments, segmentAt(levels, side, level - 1, beside >> 1), at, factorOf(shape))
      }
    }
  }
  return segments
}
