// The picture in the minimap.
import type { Point } from 'nearlands'
import { clamp, mix, smoothstep } from '../maths.js'
import { palette, type Rgb, rgbOf } from '../palette.js'
import { type Land, SNOW_LINE, TREE_LINE } from './land.js'

export const CHART_PIXELS = 288
/** The metres that a chart spans. */
export const CHART_SIZE = 6400

const [deep, shallows, sand, meadow, pine, stone, snow] = (
  ['deep', 'shallows', 'sand', 'meadow', 'pine', 'stone', 'snow'] as const
).map((name) => rgbOf(palette[name]))

const blend = (from: Rgb, to: Rgb, share: number): Rgb => from.map((start, i) => mix(start, to[i], share)) as Rgb

function colourOf(height: number, woods: number): Rgb {
  if (height < 0) return blend(shallows, deep, smoothstep(4, -22, height))
  const green = blend(blend(sand, meadow, smoothstep(1, 4, height)), pine, woods * 0.75)
  const high = blend(stone, snow, smoothstep(SNOW_LINE - 15, SNOW_LINE + 15, height))
  return blend(green, high, smoothstep(TREE_LINE - 20, TREE_LINE + 30, height))
}

/** RGBA, north row first. */
export function drawChart(land: Land, centre: Point): Uint8ClampedArray<ArrayBuffer> {
  const pixels = new Uint8ClampedArray(CHART_PIXELS ** 2 * 4).fill(255)
  const step = CHART_SIZE / CHART_PIXELS
  for (let row = 0; row < CHART_PIXELS; row++) {
    const y = centre.y + CHART_SIZE / 2 - (row + 0.5) * step
    for (let column = 0, west = 0; column < CHART_PIXELS; column++) {
      const x = centre.x - CHART_SIZE / 2 + (column + 0.5) * step
      const height = land.height(x, y)
      const light = height < 0 ? 1 : 1 + clamp((height - west) / step, -0.6, 0.3) * 0.5
      const colour = colourOf(height, land.woods(x, y, height))
      for (let i = 0; i < 3; i++) pixels[(row * CHART_PIXELS + column) * 4 + i] = colour[i] * light
      west = height
    }
  }
  return pixels
}
