// Endless mountains, as a function.
import { createNoise2D } from 'simplex-noise'
import { MathUtils } from 'three'

const { seededRandom, smoothstep } = MathUtils
seededRandom(7)
const noise = createNoise2D(() => seededRandom())

/** Ridges upon ridges. A level leaves out those that are too narrow for its spacing. */
export function heightOf(x: number, z: number, spacing: number): number {
  const [u, v] = [x + 450 * noise(x / 7000, z / 7000 + 40), z + 450 * noise(x / 7000 + 80, z / 7000)]
  const range = smoothstep(noise(u / 19_000 + 3, v / 19_000), -0.7, 0.6)
  let ridges = 0
  for (let width = 9000, weight = 1, rise = 1; width > spacing * 3 && width > 8; width /= 2.13, rise *= 0.42) {
    const ridge = (1 - Math.abs(noise(u / width + rise * 31, v / width))) ** 2
    ridges += (ridge - (rise < 1 ? 0.4 : 0)) * rise * weight
    weight = Math.min(1, weight * (0.45 + ridge))
  }
  return -50 + 130 * range + ridges * (260 + 1500 * range * range)
}
