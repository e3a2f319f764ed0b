// All that blocks the way is a list of edges. An edge stops only what comes from its outer side, so whatever is inside a
// wall can leave it.
import { withRoom } from '../../util/arrays.js'

export interface Place {
  x: number
  y: number
}

/** A place that is written often. A plain `{ x, y }` shares its shape with games' stores of arrays, so each write would box its number. */
export class Spot implements Place {
  x = 0.5
  y = 0.5
}

/** An edge is x and y of its start, of its end and of its outward normal; and 1 if a solid lies behind it, or 0 for a line. */
export const EDGE = 7
export const IS_SOLID = 6

export interface Edges {
  numbers: Float64Array
  /** Of the numbers in use. */
  length: number
  /** Only edges that touch this box are taken: least x and y, then greatest. */
  readonly box: Float64Array
  /** Where the edges that are taken next count from. */
  readonly at: Float64Array
}

export const createEdges = (): Edges => ({
  numbers: new Float64Array(EDGE * 64),
  length: 0,
  box: new Float64Array(4),
  at: new Float64Array(2),
})

/** A line has an edge on each side, and a point has none. */
export function edgesOfShapes(shapes: readonly { shape: string; points: readonly Place[] }[]): Float64Array {
  const numbers: number[] = []
  for (const { shape, points } of shapes) {
    const ring = shape === 'polyline' ? [...points, ...points.toReversed()] : points
    const next = (i: number): Place => ring[(i + 1) % ring.length]
    const area = ring.reduce((sum, { x, y }, i) => sum + x * next(i).y - next(i).x * y, 0)
    ring.forEach(({ x, y }, i) => {
      const to = next(i)
      const length = Math.hypot(to.x - x, to.y - y) * (area < 0 ? -1 : 1)
      if (Math.abs(length) > 1e-9)
        numbers.push(x, y, to.x, to.y, (to.y - y) / length, (x - to.x) / length, +(shape !== 'polyline'))
    })
  }
  return Float64Array.from(numbers)
}

/** `skipped` has a bit for each of the first edges that is to be left out. */
export function takeEdges(edges: Edges, from: Float64Array, skipped = 0): void {
  const { box, at } = edges
  edges.numbers = withRoom(edges.numbers, edges.length + from.length)
  const { numbers } = edges
  for (let i = 0, bits = skipped; i < from.length; i += EDGE, bits >>= 1) {
    if (bits & 1) continue
    const to = edges.length
    for (let k = 0; k < 4; k++) numbers[to + k] = from[i + k] + at[k & 1]
    if (Math.max(numbers[to], numbers[to + 2]) < box[0] || Math.min(numbers[to], numbers[to + 2]) > box[2]) continue
    if (Math.max(numbers[to + 1], numbers[to + 3]) < box[1] || Math.min(numbers[to + 1], numbers[to + 3]) > box[3])
      continue
    for (let k = 4; k < EDGE; k++) numbers[to + k] = from[i + k]
    edges.length += EDGE
  }
}

const rectangle = Float64Array.of(0, 0, 0, 0, 0, -1, 1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, -1, 0, 1)

/** The four edges of a box of least x and y, then greatest: that at the least y first, and then that at the greatest x. */
export function takeBox(edges: Edges, box: Float64Array, skipped = 0): void {
  for (let side = 0; side < 4; side++) {
    rectangle[side * EDGE] = rectangle[((side + 3) & 3) * EDGE + 2] = box[side === 1 || side === 2 ? 2 : 0]
    rectangle[side * EDGE + 1] = rectangle[((side + 3) & 3) * EDGE + 3] = box[side > 1 ? 3 : 1]
  }
  edges.at[0] = edges.at[1] = 0
  takeEdges(edges, rectangle, skipped)
}

/** The edges round a polygon that keep a body inside it. */
export function edgesOfFence(points: readonly Place[]): Float64Array {
  const numbers = edgesOfShapes([{ shape: 'polygon', points }])
  for (let at = 0; at < numbers.length; at += EDGE) numbers.set([-numbers[at + 4], -numbers[at + 5], 0], at + 4)
  return numbers
}

const TOLERANCE = 1e-6

/** Whether another solid's edge lies against all of this one, so that nothing can ever touch it. */
export function isBuried({ numbers, length }: Edges, at: number): boolean {
  if (!numbers[at + IS_SOLID]) return false
  const normalX = numbers[at + 4]
  const normalY = numbers[at + 5]
  for (let other = 0; other < length; other += EDGE) {
    if (!numbers[other + IS_SOLID] || numbers[other + 4] * normalX + numbers[other + 5] * normalY > 1e-9 - 1) continue
    const gap = (numbers[other] - numbers[at]) * normalX + (numbers[other + 1] - numbers[at + 1]) * normalY
    const axis = Math.abs(normalX) > Math.abs(normalY) ? 1 : 0
    const low = Math.min(numbers[other + axis], numbers[other + axis + 2]) - TOLERANCE
    const high = Math.max(numbers[other + axis], numbers[other + axis + 2]) + TOLERANCE
    const isCovered =
      Math.min(numbers[at + axis], numbers[at + axis + 2]) >= low &&
      Math.max(numbers[at + axis], numbers[at + axis + 2]) <= high
    if (isCovered && Math.abs(gap) < TOLERANCE) return true
  }
  return false
}
