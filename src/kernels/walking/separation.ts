// Keeping bodies apart. They are sorted into a hashed grid in each update, so neighbours lie side by side in memory.

import { withRoom } from '../../util/arrays.js'

/** A body is its x and y, its radius, its ground, its group if it has stopped or else 0, and its distance from its goal. */
export const BODY = 6
export const RADIUS = 2
export const GROUND = 3
export const STOPPED_IN = 4
export const AWAY = 5

export interface Throng {
  bodies: Float64Array
  count: number
  /** The bodies again, by bucket; each one's place among those; and where each bucket starts. */
  sorted: Float64Array
  places: Int32Array
  starts: Int32Array
  mask: number
  /** Cells to a unit. */
  scale: number
}

/** Bodies this many times their radii apart still touch. */
const TOUCH = 1.1
/** In a crush, a body heeds this many of each row of cells. */
const MOST_IN_ROW = 16
/** Rows lie this many buckets apart. It is odd, and far from any power of two. */
const ROW = 1619

export const createThrong = (): Throng => ({
  bodies: new Float64Array(0),
  count: 0,
  sorted: new Float64Array(0),
  places: new Int32Array(0),
  starts: new Int32Array(0),
  mask: 0,
  scale: 0.5,
})

const bucketOf = ({ bodies, scale, mask }: Throng, at: number, rows: number): number =>
  ((Math.floor(bodies[at] * scale) | 0) + Math.imul((Math.floor(bodies[at + 1] * scale) | 0) + rows, ROW)) & mask

export function sortThrong(throng: Throng): void {
  const { bodies, count } = throng
  let largest = 0
  for (let i = 0; i < count; i++) largest = Math.max(largest, bodies[i * BODY + RADIUS])
  throng.scale = 1 / (largest * 2 * TOUCH)
  throng.mask = (8 << (32 - Math.clz32(count))) - 1
  const buckets = throng.mask + 1
  const starts = withRoom(throng.starts, buckets + 1).fill(0, 0, buckets + 1)
  const places = withRoom(throng.places, count)
  const sorted = withRoom(throng.sorted, count * BODY)
  for (let i = 0; i < count; i++) {
    places[i] = bucketOf(throng, i * BODY, 0)
    starts[places[i]]++
  }
  for (let bucket = 1; bucket <= buckets; bucket++) starts[bucket] += starts[bucket - 1]
  for (let i = 0; i < count; i++) {
    places[i] = --starts[places[i]]
    for (let k = 0; k < BODY; k++) sorted[places[i] * BODY + k] = bodies[i * BODY + k]
  }
  throng.starts = starts
  throng.places = places
  throng.sorted = sorted
}

/** Writes the move that would take a body half out of its neighbours. Returns whether it touches one of its group that has stopped nearer to the goal. */
export function pushOn(throng: Throng, body: number, group: number, push: Float64Array): boolean {
  const { sorted, starts, mask } = throng
  const own = throng.places[body]
  const x = sorted[own * BODY]
  const y = sorted[own * BODY + 1]
  const radius = sorted[own * BODY + RADIUS]
  let isBehind = false
  push[0] = push[1] = 0
  for (let rows = -1; rows <= 1; rows++) {
    const bucket = bucketOf(throng, body * BODY, rows)
    const first = starts[Math.max(bucket - 1, 0)]
    const end = starts[Math.min(bucket + 1, mask) + 1]
    const stride = 1 + (((end - first) / MOST_IN_ROW) | 0)
    for (let other = first + (own % stride); other < end; other += stride) {
      const at = other * BODY
      const awayX = x - sorted[at]
      const awayY = y - sorted[at + 1]
      const room = radius + sorted[at + RADIUS]
      const squared = awayX * awayX + awayY * awayY
      if (squared >= room * room * TOUCH * TOUCH || other === own) continue
      if (sorted[at + GROUND] !== sorted[own * BODY + GROUND]) continue
      if (sorted[at + STOPPED_IN] === group && sorted[at + AWAY] < sorted[own * BODY + AWAY]) isBehind = true
      const gap = Math.sqrt(squared)
      const depth = Math.max(room - gap, 0) / 2
      // Those on one spot part in directions of their own.
      push[0] += depth * (gap > 0 ? awayX / gap : Math.cos(body * 2.4))
      push[1] += depth * (gap > 0 ? awayY / gap : Math.sin(body * 2.4))
    }
  }
  return isBehind
}
