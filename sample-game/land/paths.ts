// Footpaths that join the start, the hamlets and the beacons.
import type { Point, Vector } from 'nearlands'
import { mix } from '../maths.js'
import type { Land } from './land.js'

/** In metres. */
const LONGEST_STRETCH = 22

const apart = (a: Point, b: Point): number => Math.hypot(a.x - b.x, a.y - b.y)

const DRY = 0.8

function wetShareOf(land: Land, from: Point, to: Point): number {
  const shares = [0.25, 0.5, 0.75, 1]
  return shares.filter((share) => land.height(mix(from.x, to.x, share), mix(from.y, to.y, share)) < DRY).length / 4
}

/** The points after `from`. Each stretch is bent where that keeps it level, dry and out of the thick of the woods. */
function bend(land: Land, from: Point, to: Point): Point[] {
  const length = apart(from, to)
  if (length < LONGEST_STRETCH) return [to]
  const level = (land.height(from.x, from.y) + land.height(to.x, to.y)) / 2
  const ways = [0, -0.07, 0.07, -0.14, 0.14, -0.22, 0.22, -0.35, 0.35, -0.5, 0.5].map((aside) => {
    const [x, y] = [(from.x + to.x) / 2 + (to.y - from.y) * aside, (from.y + to.y) / 2 - (to.x - from.x) * aside]
    const z = land.height(x, y)
    const wet = wetShareOf(land, from, { x, y }) + wetShareOf(land, { x, y }, to)
    const cost = (Math.abs(z - level) / length) * 9 + wet * 8 + land.woods(x, y, z) * 0.3 + Math.abs(aside) * 1.5
    return { x, y, cost }
  })
  const { x, y } = ways.reduce((best, way) => (way.cost < best.cost ? way : best))
  return [...bend(land, from, { x, y }), ...bend(land, { x, y }, to)]
}

/** Where there is no way round the water, a path ends at one shore and begins again at the other. */
function dryPartsOf(land: Land, from: Point, to: Point): Vector[][] {
  const parts: Vector[][] = [[]]
  for (const { x, y } of [from, ...bend(land, from, to)]) {
    const point = { x, y, z: land.height(x, y) }
    const part = parts[parts.length - 1]
    const last = part.at(-1)
    if (point.z >= DRY && (!last || wetShareOf(land, last, point) === 0)) part.push(point)
    else parts.push(point.z >= DRY ? [point] : [])
  }
  return parts.filter((part) => part.length > 1)
}

/** The one of some places that is nearest to any of some others is taken out, and returned with that. */
function takeNearest(left: Point[], joined: Point[]): Point[] {
  const pairs = joined.flatMap((from) => left.map((to) => [from, to]))
  const [from, to] = pairs.reduce((best, pair) => (apart(pair[0], pair[1]) < apart(best[0], best[1]) ? pair : best))
  left.splice(left.indexOf(to), 1)
  return [from, to]
}

/** From each beacon a path leads to the nearest one left, as the compass does. Each hamlet joins the nearest place. */
export function layPaths(land: Land, start: Point, beacons: Point[], hamlets: Point[]): Vector[][] {
  const joined = [start]
  const paths: Vector[][] = []
  for (const places of [beacons, hamlets]) {
    const left = [...places]
    while (left.length > 0) {
      const [from, to] = takeNearest(left, places === beacons ? joined.slice(-1) : joined)
      joined.push(to)
      paths.push(...dryPartsOf(land, from, to))
    }
  }
  return paths
}
