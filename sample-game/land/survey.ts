// Where a game on this land begins, and where its beacons and hamlets stand.
import type { ObjectInput, Vector } from 'nearlands'
import { randomFrom } from '../maths.js'
import { HOUSES, type Land } from './land.js'
import { layPaths } from './paths.js'

export const BEACON_COUNT = 5

export interface Survey {
  start: Vector
  beacons: Vector[]
  /** The houses of each hamlet. */
  hamlets: Vector[][]
  paths: Vector[][]
  /** A few things to find in the first seconds. */
  welcome: ObjectInput[]
}

const HAMLET_TRIES = 36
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
  Math.max(...[-4, 4].map((step) => Math.hypot(land.height(x + step, y) - z, land.height(x, y + step) - z))) / 4

/** A level meadow at the edge of a wood, with water near and mountains in the north, where the camera looks. */
function charmOf(land: Land, place: Vector): number {
  const { x, y, z } = place
  if (z < 1.9) return z - 100
  const around = (radius: number, value: (x: number, y: number) => number): number[] =>
    Array.from({ length: 8 }, (_, i) => value(x + Math.cos(i * 0.785) * radius, y + Math.sin(i * 0.785) * radius))
  const woodsAt = (u: number, v: number): number => land.woods(u, v, land.height(u, v))
  const water = +(Math.min(...around(24, land.height).slice(0, 5)) < 0) + +(Math.min(...around(300, land.height)) < -3)
  const peak = Math.max(...[-400, 0, 400].map((side) => land.height(x + side, y + 1100)))
  const woods = Math.max(...around(26, woodsAt)) - woodsAt(x, y) * 2 - woodsAt(x, y - 25)
  return water + Math.min(peak / 130, 2.6) + woods - tiltAt(land, place) * 5 - z / 100
}

function welcomeAt(land: Land, start: Vector): ObjectInput[] {
  const [sheep, wisp] = ['sheep', 'wisp'].map((species) => ['animal', species])
  return [['chest'], sheep, sheep, ['animal', 'fox'], ['glowcap'], wisp, wisp].map(([kind, data], i) => {
    const [x, y] = [start.x + Math.cos(i * 0.7 + 0.9) * 12, start.y + Math.sin(i * 0.7 + 0.9) * 9]
    const dry = bestPlace(
      land,
      x,
      y,
      16,
      30,
      (place) => Math.min(place.z, 0.9) * 40 - Math.hypot(place.x - x, place.y - y),
    )
    return { key: `welcome:${i}`, kind, ...dry, size: 4, data, layer: data === 'wisp' ? 'night' : undefined }
  })
}

/** On level, open ground, along a spiral whose first turn is a short walk from the start. */
function foundHamlets(land: Land, start: Vector, beacons: Vector[]): Vector[][] {
  const housesAt = ({ x, y }: Vector): Vector[] =>
    HOUSES.map((house) => ({ x: x + house.x, y: y + house.y, z: land.height(x + house.x, y + house.y) }))
  const taken = [start, ...beacons]
  const fitness = (place: Vector): number => {
    if (taken.some(({ x, y }) => Math.hypot(x - place.x, y - place.y) < 90)) return -99
    const flaws = housesAt(place).map(({ x, y, z }) =>
      z < 2.2 || z > 150 ? 99 : Math.abs(z - place.z) / 3 + land.woods(x, y, z) * 4,
    )
    return -Math.max(...flaws)
  }
  return Array.from({ length: HAMLET_TRIES }, (_, i) => i).flatMap((i) => {
    const [distance, angle] = [200 + i * 170, Math.PI / 2 + i * GOLDEN_ANGLE]
    const [x, y] = [start.x + Math.cos(angle) * distance, start.y + Math.sin(angle) * distance]
    const place = bestPlace(land, x, y, 150 + i * 8, 150, fitness)
    if (fitness(place) < -1) return []
    taken.push(place)
    return [housesAt(place)]
  })
}

export function surveyLand(land: Land): Survey {
  const charm = (place: Vector): number => charmOf(land, place)
  const central = bestPlace(land, 0, 0, land.heart, 6000, charm)
  const roughly = central.z > 0 ? central : bestPlace(land, 0, 0, land.heart * 4, 20_000, charm)
  const start = bestPlace(land, roughly.x, roughly.y, 500, 4000, charm)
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
    const hill = bestPlace(land, aim.x, aim.y, distance + 200, 2500, score)
    beacons.push(bestPlace(land, hill.x, hill.y, 70, 900, score))
  }
  const hamlets = foundHamlets(land, start, beacons)
  // Two houses that face each other have the green between them.
  const greens = hamlets.map(([a, , , b]) => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 }))
  return {
    start,
    beacons,
    hamlets,
    paths: layPaths(land, start, beacons, greens),
    welcome: welcomeAt(land, start),
  }
}
