// The land as functions of a place, in metres: x runs east, y north, and the sea lies at height 0.
import type { Heightmap } from 'nearlands/formats'
import { createNoise2D } from 'simplex-noise'
import { type Field, randomFrom, smoothstep } from '../maths.js'
import { heightsFromMap } from './from-heightmap.js'

export const REGION_SIZE = 512
/** Between the terrain's samples. */
export const SPACING = 4
/** The sea's bed lies this much less deep in the landscape, so that one walks, and clicks, on the water. */
export const SEA_SCALE = 0.002
/** Steeper ground is a cliff. */
export const STEEPEST_DEGREES = 42
export const TREE_LINE = 180
export const SNOW_LINE = 230

/** Where a hamlet's houses stand, from its middle. Its picture from afar shows the same. */
export const HOUSES = Array.from({ length: 6 }, (_, i) => ({
  x: Math.cos(i * 1.05 + 0.3) * (16 + (i % 2) * 5),
  y: Math.sin(i * 1.05 + 0.3) * 14,
}))

/** All that the worker needs to make the same land again. */
export interface LandSource {
  seed: number
  map?: Heightmap
}

export interface Land {
  seed: number
  /** How far from the origin a game may begin. */
  heart: number
  height: Field
  /** From 0 in the open to 1 in deep forest. */
  woods(x: number, y: number, height: number): number
  /** Smooth, from -1 to 1, with features about a unit wide. */
  noise: Field
}

function generatedHeights(noise: Field): Field {
  const peaks = (x: number, y: number): number => {
    let sum = 0
    // Each ridge roughens only the high parts of the one before, which leaves the valleys smooth.
    for (let width = 1700, weight = 0.56; width > 24; width /= 2.15) {
      const ridge = (1 - Math.hypot(noise(x / width + width, y / width), 0.06)) ** 2
      sum += ridge * weight
      weight *= 0.33 + ridge * 0.22
    }
    return sum
  }
  return (x, y) => {
    const inland =
      0.3 + noise(x / 4300, y / 4300) * 0.62 + noise(x / 1300, y / 1300 + 9) * 0.3 + noise(x / 380, y / 380) * 0.07
    const hills = noise(x / 420 + 5, y / 420) * 17 + noise(x / 150, y / 150 + 5) * 4.5 + noise(x / 45, y / 45) * 0.7
    const low = inland * 52 + hills * (0.3 + smoothstep(0, 0.5, inland))
    const range = smoothstep(0.36, 1.05, inland)
    return range > 0 ? low + range * peaks(x, y) * 520 : low
  }
}

export function createLand({ seed, map }: LandSource): Land {
  const noise = createNoise2D(randomFrom(seed))
  return {
    seed,
    noise,
    heart: map ? 2200 : 6000,
    height: map ? heightsFromMap(map, noise) : generatedHeights(noise),
    woods(x, y, height) {
      const damp =
        noise(x / 620 + 40, y / 620) * 0.55 + noise(x / 170, y / 170 + 40) * 0.33 + noise(x / 55, y / 55) * 0.24
      const slopes = smoothstep(30, 110, height) * 0.25
      const growing = smoothstep(1.8, 4.5, height) * smoothstep(TREE_LINE + 25, TREE_LINE - 45, height + damp * 20)
      return smoothstep(0.02, 0.3, damp + slopes) * growing
    },
  }
}
