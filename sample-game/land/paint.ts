import type { Point } from 'nearlands'
import { clamp, mix, smoothstep } from '../maths.js'
import type { Land } from './land.js'

// One texture for all the land in sight, fine at its centre and coarse at the horizon: hills' shadows, woods and light.

/** Towards the sun, which stands in the west-south-west. */
export const SUN = { x: -0.72, y: -0.38, z: 0.58 }
export const PAINT_SIZE = 512
/** Half of the texels along each axis lie within this many metres of the centre. */
export const PAINT_CORE = 3500

const texelAt = (metres: number): number => ((metres / (Math.abs(metres) + PAINT_CORE) + 1) * PAINT_SIZE - 1) / 2

export function paintLand(land: Land, centre: Point): Uint8Array {
  const offsets = Array.from({ length: PAINT_SIZE }, (_, i) => {
    const share = (i * 2 + 1) / PAINT_SIZE - 1
    return (share * PAINT_CORE) / (1 - Math.abs(share))
  })
  const heights = new Float32Array(PAINT_SIZE ** 2).map((_, at) =>
    Math.max(land.height(centre.x + offsets[at % PAINT_SIZE], centre.y + offsets[Math.floor(at / PAINT_SIZE)]), 0),
  )
  const heightNear = (x: number, y: number): number => {
    const u = clamp(texelAt(x), 0, PAINT_SIZE - 1.01)
    const v = clamp(texelAt(y), 0, PAINT_SIZE - 1.01)
    const at = (v | 0) * PAINT_SIZE + (u | 0)
    const [east, north] = [u - (u | 0), v - (v | 0)]
    return mix(
      mix(heights[at], heights[at + 1], east),
      mix(heights[at + PAINT_SIZE], heights[at + PAINT_SIZE + 1], east),
      north,
    )
  }
  const pixels = new Uint8Array(heights.length * 4)
  heights.forEach((height, at) => {
    const [x, y] = [offsets[at % PAINT_SIZE], offsets[Math.floor(at / PAINT_SIZE)]]
    const fallOver = (distance: number): number =>
      (height - heightNear(x + SUN.x * distance, y + SUN.y * distance)) / distance
    let clearance = 1
    for (let distance = 24; distance < 700; distance *= 1.9) clearance = Math.min(clearance, fallOver(distance))
    // The shadows' sun is lower than the slopes' one, to draw them out.
    const sun = mix(0.12, 1, smoothstep(-0.09, 0.09, clearance + SUN.z * 0.6))
    pixels[at * 4] = sun * 255
    pixels[at * 4 + 1] = land.woods(centre.x + x, centre.y + y, height) * 255
    pixels[at * 4 + 2] = clamp((SUN.z + fallOver(12)) * 1.45 - 0.06, 0, 1) * sun * 255
  })
  return pixels
}
