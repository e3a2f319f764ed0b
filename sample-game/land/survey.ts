// Where a game on this land begins, and where its beacons stand.
import type { Vector } from 'nearlands'
import { randomFrom } from '../maths.js'
import type { Land } from './land.js'

export const BEACON_COUNT = 5

export interface Survey {
  start: Vector
  beacons: Vector[]
}

const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5))

/** The best of some places that are spread evenly over a disc. */
function bestPlace(
  land: Land,
  x: number,
  y: number,
  radius: number,
  tries: number,
  score: (place: Vector) => number,
): Vector {
  let best = { x, y, z: land.height(x, y) }
  let bestScore = -Infinity
  for (let i = 0; i < tries; i++) {
    const distance = radius * Math.sqrt(i / tries)
    // On a sample of the terrain, where its height is the land's own.
    const place = {
      x: snap(x + Math.cos(i * GOLDEN_ANGLE) * distance),
      y: snap(y + Math.sin(i * GOLDEN_ANGLE) * distance),
      z: 0,
    }
    place.z = land.height(place.x, place.y)
    const value = score(place)
    if (value > bestScore) [best, bestScore] = [place, value]
  }
  return best
}

const snap = (metres: number): number => Math.round(metres / 4) * 4

const tiltAt = (land: Land, { x, y, z }: Vector): number =>
  Math.hypot(land.height(x + 8, y) - z, land.height(x, y + 8) - z) / 8

/** A level meadow at the edge of a wood, with water near and mountains in the north, where the camera looks. */
function charmOf(land: Land, place: Vector): number {
  const { x, y, z } = place
  if (z < 3.5) return z - 100
  const around = (radius: number, value: (x: number, y: number) => number): number[] =>
    Array.from({ length: 8 }, (_, i) => value(x + Math.cos(i * 0.785) * radius, y + Math.sin(i * 0.785) * radius))
  const woodsAt = (u: number, v: number): number => land.woods(u, v, land.height(u, v))
  const water = +(Math.min(...around(50, land.height)) < 0) + +(Math.min(...around(300, land.height)) < -3)
  const peak = Math.max(...[-400, 0, 400].map((side) => land.height(x + side, y + 1100)))
  const woods = Math.max(...around(36, woodsAt)) - woodsAt(x, y) * 2 - woodsAt(x, y - 25)
  return water * 0.7 + Math.min(peak / 130, 2.6) + woods - tiltAt(land, place) * 5 - z / 100
}

export function surveyLand(land: Land): Survey {
  const start = bestPlace(land, 0, 0, 6000, 14_000, (place) => charmOf(land, place))
  const turn = randomFrom(land.seed, 4)()
  const beacons: Vector[] = []
  for (let i = 0; i < BEACON_COUNT; i++) {
    const angle = (turn + i / BEACON_COUNT) * 2 * Math.PI
    const distance = 380 + i * 300
    const aim = { x: start.x + Math.cos(angle) * distance, y: start.y + Math.sin(angle) * distance }
    // A bare hilltop near the aim, or failing that the nearest dry land that is apart from the others.
    const score = (place: Vector): number => {
      const apart = Math.min(...[start, ...beacons].map(({ x, y }) => Math.hypot(x - place.x, y - place.y)))
      const astray = Math.hypot(aim.x - place.x, aim.y - place.y)
      const clutter = land.woods(place.x, place.y, place.z) * 70 + tiltAt(land, place) * 60
      return (place.z < 3 ? -1e4 : place.z) - clutter - astray ** 2 / 1500 - Math.max(350 - apart, 0) * 9
    }
    beacons.push(bestPlace(land, aim.x, aim.y, distance + 200, 2500, score))
  }
  return { start, beacons }
}
