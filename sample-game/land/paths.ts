// Footpaths that join the start, the hamlets and the beacons.
import type { Point, Vector } from 'nearlands'
import type { Land } from './land.js'

/** In metres. */
const LONGEST_STRETCH = 22

const apart = (a: Point, b: Point): number => Math.hypot(a.x - b.x, a.y - b.y)

/** The points after `from`. Each stretch is bent where that keeps it level, dry and out of the thick of the woods. */
function bend(land: Land, from: Point, to: Point): Point[] {
  const length = apart(from, to)
  if (length < LONGEST_STRETCH) return [to]
  const level = (land.height(from.x, from.y) + land.height(to.x, to.y)) / 2
  const ways = [0, -0.07, 0.07, -0.14, 0.14, -0.22, 0.22].map((aside) => {
    const [x, y] = [(from.x + to.x) / 2 + (to.y - from.y) * aside, (from.y + to.y) / 2 - (to.x - from.x) * aside]
    const z = land.height(x, y)
    const cost =
      (Math.abs(z - level) / length) * 9 + (z < 1 ? 3 - z / 9 : 0) + land.woods(x, y, z) * 0.3 + Math.abs(aside)
    return { x, y, cost }
  })
  const { x, y } = ways.reduce((best, way) => (way.cost < best.cost ? way : best))
  return [...bend(land, from, { x, y }), ...bend(land, { x, y }, to)]
}

/** Prim's method: the place that is nearest to those already joined is joined next. */
export function layPaths(land: Land, [first, ...left]: Point[]): Vector[][] {
  const [joined, paths] = [[first], [] as Vector[][]]
  while (left.length > 0) {
    const pairs = joined.flatMap((from) => left.map((to) => [from, to]))
    const [from, to] = pairs.reduce((best, pair) => (apart(pair[0], pair[1]) < apart(best[0], best[1]) ? pair : best))
    joined.push(...left.splice(left.indexOf(to), 1))
    paths.push([from, ...bend(land, from, to)].map(({ x, y }) => ({ x, y, z: land.height(x, y) })))
  }
  return paths
}
