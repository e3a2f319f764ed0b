// Generates each cell off the main thread: its terrain, its colours and its trees.
import { type GridCell, InstanceSet, Terrain } from 'nearlands'
import { serveJobs } from 'nearlands/worker'
import { createNoise2D } from 'simplex-noise'
import { Color, MathUtils, Matrix4, Vector3 } from 'three'
import { CELL, riverAt } from './valley.js'

export interface Cell {
  terrain: Terrain
  /** Linear RGBA for each sample, with the light baked in, so that every level of detail looks alike. */
  colours: Uint8ClampedArray
  trees: InstanceSet
}

const { seededRandom, smoothstep } = MathUtils
const SAMPLES = 65
const SPACING = CELL / (SAMPLES - 1)
const SUN = new Vector3(-0.75, 0.52, 0.4).normalize()
const [SAND, GRASS, MOSS, ROCK, SNOW] = ['#d6c79b', '#93b052', '#47683a', '#8f867f', '#ffffff'].map((c) => new Color(c))
const [SHADE, SUNLIGHT] = [new Color(0.2, 0.27, 0.42), new Color(1.25, 1.15, 0.95)]
seededRandom(7)
const noise = createNoise2D(() => seededRandom())

function heightOf(x: number, z: number): number {
  const fromRiver = Math.abs(x - riverAt(z))
  let ridges = 0
  for (let octave = 0, weight = 1; octave < 6; octave++) {
    const width = 900 / 2.1 ** octave
    const ridge = (1 - Math.abs(noise(x / width + octave * 9, z / width))) ** 2
    ridges += (ridge * weight) / 2 ** octave
    weight = Math.min(1, ridge * 1.6)
  }
  return -24 + 32 * smoothstep(fromRiver, 5, 95) + ridges * (9 + 215 * smoothstep(fromRiver, 60, 750))
}

/** From 0 in the open to 1 in deep forest. */
function woodsAt(x: number, y: number, z: number): number {
  const clumps = smoothstep(noise(x / 190, z / 190) + 0.4 * noise(x / 45, z / 45), -0.35, 0.15)
  return clumps * smoothstep(y, 4, 10) * (1 - smoothstep(y, 110, 180))
}

/** From 0 behind a mountain to 1 in the sun. */
function sunAt(x: number, y: number, z: number): number {
  let sun = 1
  for (let far = 16; far < 600; far *= 1.5)
    sun = Math.min(sun, smoothstep((y + SUN.y * far - heightOf(x + SUN.x * far, z + SUN.z * far)) / far, -0.06, 0.1))
  return sun
}

function paint(terrain: Terrain): Uint8ClampedArray {
  const normals = terrain.normals()
  const colours = new Uint8ClampedArray(SAMPLES * SAMPLES * 4)
  const [colour, light, normal] = [new Color(), new Color(), new Vector3()]
  for (const [i, y] of terrain.heights.entries()) {
    const [x, z] = [terrain.origin.x + (i % SAMPLES) * SPACING, terrain.origin.z + Math.floor(i / SAMPLES) * SPACING]
    normal.fromArray(normals, i * 3)
    colour.lerpColors(SAND, GRASS, smoothstep(y, 1, 5)).lerp(MOSS, woodsAt(x, y, z))
    colour.lerp(ROCK, Math.max(1 - smoothstep(normal.y, 0.68, 0.82), smoothstep(y, 150, 220)))
    colour.lerp(SNOW, smoothstep(y + 130 * normal.y, 325, 350))
    colour.multiply(light.lerpColors(SHADE, SUNLIGHT, Math.max(0, normal.dot(SUN)) * sunAt(x, y, z)))
    colours.set([colour.r * 255, colour.g * 255, colour.b * 255, 255], i * 4)
  }
  return colours
}

function plant(terrain: Terrain): InstanceSet {
  const transforms: number[] = []
  const custom: number[] = []
  const [matrix, colour, light] = [new Matrix4(), new Color(), new Color()]
  // Seeded by the cell, so that it has the same trees on every visit.
  seededRandom(terrain.origin.x * 7919 + terrain.origin.z * 104_729)
  for (let i = 0; i < 900; i++) {
    const [x, z] = [terrain.origin.x + seededRandom() * CELL, terrain.origin.z + seededRandom() * CELL]
    const y = terrain.heightAt({ x, y: 0, z })
    if (seededRandom() >= woodsAt(x, y, z)) continue
    const scale = 0.6 + seededRandom() * 0.7
    transforms.push(...matrix.makeScale(scale, scale, scale).setPosition(x, y - 1, z).elements)
    colour.setHSL(seededRandom() < 0.07 ? 0.09 : 0.24 + seededRandom() * 0.1, 0.65, 0.09 + seededRandom() * 0.08)
    custom.push(...colour.multiply(light.lerpColors(SHADE, SUNLIGHT, sunAt(x, y + 8, z))))
  }
  const box = [-4, 0, -4, 4, 17, 4]
  return new InstanceSet({ transforms, custom, customStride: 3, box, lodDistances: [260, 700, 1700] })
}

function cell({ column, row }: GridCell): Cell {
  const origin = { x: column * CELL, y: 0, z: row * CELL }
  const sample = (u: number, v: number): number => heightOf(origin.x + u * SPACING, origin.z + v * SPACING)
  const line = Array.from({ length: SAMPLES }, (_, i) => i)
  const heights = Float32Array.from(line.flatMap((v) => line.map((u) => sample(u, v))))
  // The samples just outside, so that the light matches across seams.
  const rim = Float32Array.from([
    ...[-1, SAMPLES].flatMap((v) => line.map((u) => sample(u, v))),
    ...[-1, SAMPLES].flatMap((u) => line.map((v) => sample(u, v))),
  ])
  const terrain = new Terrain({ heights, rim, spacing: SPACING, origin, up: 'y', minResolution: 8 })
  return { terrain, colours: paint(terrain), trees: plant(terrain) }
}

export type Jobs = { cell: typeof cell }
serveJobs({ cell })
