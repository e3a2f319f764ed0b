// A road that finds its own way over the hills.
import type { World } from 'bitecs'
import { addStamp } from 'nearlands'
import { CatmullRomCurve3, Vector3 } from 'three'
import { heightOf } from './relief.js'

const STRIDE = 50
const placeAt = (x: number, z: number): Vector3 => new Vector3(x, Math.max(heightOf(x, z, 24), 4), z)

/** Each stride takes the gentlest of a few ways on, and keeps out of the lakes. */
function survey(from: Vector3, goal: number): Vector3[] {
  const points = [from]
  for (let heading = goal; points.length < 200; ) {
    const last = points[points.length - 1]
    const ahead = (way: number, far: number): Vector3 =>
      placeAt(last.x - Math.sin(way) * far, last.z - Math.cos(way) * far)
    const cost = (way: number): number => {
      const { y } = ahead(way, STRIDE * 2)
      return Math.max(Math.abs(y - last.y), 5) + Math.max(14 - y, 0) * 3 + (way - goal) ** 2 * 5
    }
    heading = [0, -0.2, 0.2, -0.4, 0.4].map((turn) => heading + turn).sort((a, b) => cost(a) - cost(b))[0]
    points.push(ahead(heading, STRIDE))
  }
  return points
}

const start = placeAt(1700, 0)
export const points = new CatmullRomCurve3([
  ...survey(start, Math.PI).slice(1).reverse(),
  ...survey(start, 0),
]).getPoints(1600)

/** A sunny stretch, a little before the road goes into the woods. */
export const START = points[820]

// #region road
export function addRoad(world: World, land: number): void {
  addStamp(world, land, { points, width: 9, falloff: 14, clear: ['pine'] })
  addStamp(world, land, { points, width: 4, falloff: 2, heights: 'keep', clear: true, paint: { soil: [255, 0, 0, 0] } })
}
// #endregion
