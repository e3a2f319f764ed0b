// An agent goes round every cliff, even one that a path climbs. So a click further along the hero's own path follows that path.
import type { Point } from 'nearlands'
import { nearestOnSegment } from '../maths.js'

/** In metres: how near to a path the hero must be, and the place that was clicked. */
const ON_PATH = 2
const BESIDE_PATH = 8

/** Where a path comes nearest to a place. `along` counts in the path's points. */
interface Foot extends Point {
  along: number
  gap: number
}

function footOn(path: readonly Point[], place: Point): Foot {
  let foot: Foot = { x: 0, y: 0, along: 0, gap: Infinity }
  for (let i = 1; i < path.length; i++) {
    const { x, y, share, gap } = nearestOnSegment(path[i - 1], path[i], place)
    if (gap < foot.gap) foot = { x, y, along: i - 1 + share, gap }
  }
  return foot
}

/** The points to walk through, the next one last. Undefined unless one path passes both places. */
export function wayAlongPath(paths: readonly Point[][], hero: Point, goal: Point): Point[] | undefined {
  let way: Point[] | undefined
  let leastGap = BESIDE_PATH
  for (const path of paths) {
    const start = footOn(path, hero)
    const end = footOn(path, goal)
    if (start.gap > ON_PATH || end.gap >= leastGap) continue
    leastGap = end.gap
    const first = Math.floor(Math.min(start.along, end.along)) + 1
    way = path.slice(first, Math.ceil(Math.max(start.along, end.along)))
    if (start.along < end.along) way.reverse()
    // A goal within the same stretch is walked to straight.
    if (way.length > 0) way.unshift(end)
  }
  return way
}
