// Plants on a grid of heights. The candidates are a jittered lattice that depends on the seed and the place alone, so
// grids that share an edge meet without a seam.

import { checkChoice, checkFunction, checkInteger, checkOptions, checkPositive, refuse } from '../../util/checks.js'
import { NearlandsError } from '../../util/error.js'
import { acrossAxis, coordinateOf, fromGround, UP_AXES, type UpAxis, upAxis } from '../spatial/axes.js'
import { checkPoint, type Point, type Vector } from '../spatial/box.js'
import { buildInstances, type InstanceData, sourceOf } from './instance-build.js'
import type { InstanceSetOptions } from './instance-layout.js'
import { leanAll } from './leaning.js'

/** A square of heights, laid out as a `Terrain`'s, which is one. */
export interface ScatterGrid {
  readonly heights: ArrayLike<number>
  readonly origin: Point
  readonly spacing: number
  readonly samples: number
  readonly up?: UpAxis
}

export interface ScatterOptions {
  /** Instances for each square unit, where nothing else limits them. */
  density: number
  /** Default 0. Give each species its own, or they stand in the same places. */
  seed?: number
  /** The least and the greatest slope, in degrees. Default any. */
  slope?: readonly [number, number]
  /** The least and the greatest height. Default any. */
  height?: readonly [number, number]
  /** The least and the greatest scale. Default 1. */
  scale?: readonly [number, number]
  /** The share of the density at a point of the ground, from 0 to 1. It is asked at the grid's samples. */
  mask?: (point: Vector) => number
}

/** The same as plain data, which can go to a worker. */
export interface ScatterJob extends Required<Omit<ScatterOptions, 'mask'>> {
  readonly grid: Required<ScatterGrid>
  readonly shares: Float32Array | undefined
  /** Where the ground ends along each of its axes, in the world. */
  readonly ends: readonly number[]
}

export const SCATTER_OPTIONS = ['density', 'seed', 'slope', 'height', 'scale', 'mask']
const MOST_CANDIDATES = 2 ** 24
/** Keeps neighbours this share of the lattice's pitch apart. */
const GAP = 0.15

function readRange(name: string, range: readonly [number, number]): [number, number] {
  const valid = range?.length === 2 && range.every((end) => typeof end === 'number') && range[0] <= range[1]
  return valid ? [range[0], range[1]] : refuse(name, range, 'two numbers, the least and the greatest')
}

export function readScatterOptions(options: ScatterOptions): Required<Omit<ScatterOptions, 'mask'>> {
  const { density, seed = 0, slope = [0, 90], height = [-Infinity, Infinity], scale = [1, 1], mask } = options
  if (!Number.isSafeInteger(seed)) refuse('seed', seed, 'a whole number')
  if (mask !== undefined) checkFunction('mask', mask)
  for (const end of readRange('scale', scale)) checkPositive('scale', end)
  return {
    density: checkPositive('density', density),
    seed,
    slope: readRange('slope', slope),
    height: readRange('height', height),
    scale: readRange('scale', scale),
  }
}

export function scatterJobOf(grid: ScatterGrid, options: ScatterOptions, ends = [Infinity, Infinity]): ScatterJob {
  const { heights, origin, spacing, samples, up = 'z' } = grid
  const settings = readScatterOptions(options)
  checkPoint("the grid's origin", origin)
  checkChoice("the grid's up", up, UP_AXES)
  const side = (checkInteger("the grid's samples", samples, 2) - 1) * checkPositive("the grid's spacing", spacing)
  if (heights?.length !== samples * samples) refuse("the grid's heights", heights, `${samples}² numbers`)
  if (side * side * settings.density > MOST_CANDIDATES)
    throw new NearlandsError(
      'limit',
      `a density of ${settings.density} puts more than ${MOST_CANDIDATES} instances on a grid ${side} wide. Cut it into parts`,
    )
  const { mask } = options
  const shares = mask && new Float32Array(heights.length)
  const [firstV, base] = [coordinateOf(origin, acrossAxis(up)), coordinateOf(origin, upAxis(up))]
  for (let at = 0; mask && shares && at < heights.length; at++) {
    const point = fromGround(
      up,
      origin.x + (at % samples) * spacing,
      firstV + Math.floor(at / samples) * spacing,
      base + heights[at],
    )
    shares[at] = mask(point)
    if (Number.isNaN(shares[at]))
      refuse(`the result of mask at (${point.x}, ${point.y}, ${point.z})`, mask(point), 'a number')
  }
  return { ...settings, grid: { heights, origin, spacing, samples, up }, shares, ends }
}

function mix(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x21f0aaad)
  const twice = Math.imul(once ^ (once >>> 15), 0x735a2d97)
  return twice ^ (twice >>> 15)
}

const shareOf = (hash: number, draw: number): number => (mix(hash + Math.imul(draw, 0x9e3779b9)) >>> 8) / 2 ** 24

const hashOf = (seed: number, column: number, row: number): number => mix(mix(mix(seed + 1) + column) + row)
const jittered = (index: number, hash: number, draw: number): number =>
  index + GAP / 2 + shareOf(hash, draw) * (1 - GAP)
const candidatesAcross = (side: number, pitch: number): number => Math.ceil(side / pitch) + 2

/** Square cells over the lattice. */
interface Cells {
  readonly density: number
  readonly seed: number
  readonly side: number
  readonly origin: readonly number[]
}

/** A candidate: its column and row in the lattice, and its place on the ground. */
interface Candidate {
  readonly column: number
  readonly row: number
  readonly u: number
  readonly v: number
}

export function candidateAt({ density, seed }: Cells, column: number, row: number): Candidate {
  const [pitch, hash] = [density ** -0.5, hashOf(seed, column, row)]
  return { column, row, u: jittered(column, hash, 1) * pitch, v: jittered(row, hash, 2) * pitch }
}

export function placeOfNumber(cells: Cells, left: number, near: number, number: number): Candidate {
  const { density, side, origin } = cells
  const pitch = density ** -0.5
  const across = candidatesAcross(side, pitch)
  const column = Math.floor((origin[0] + left * side) / pitch) + (number % across)
  return candidateAt(cells, column, Math.floor((origin[1] + near * side) / pitch) + Math.floor(number / across))
}

/** The column and row of the cell that a candidate grows in, and its number there. */
export function cellAndNumberOf({ density, side, origin }: Cells, { column, row, u, v }: Candidate): number[] {
  const pitch = density ** -0.5
  const [left, near] = [u, v].map((along, i) => Math.floor((along - origin[i]) / side))
  const first = [left, near].map((cell, i) => Math.floor((origin[i] + cell * side) / pitch))
  return [left, near, ((row - first[1]) * candidatesAcross(side, pitch) + column - first[0]) >>> 0]
}

/** `numbers` names each instance by its candidate, whatever the limits leave of the others. `slopes` gets two for each. */
function runScatter(job: ScatterJob, slopes?: number[]): { transforms: Float32Array; numbers: Uint32Array } {
  const { heights, origin, spacing, samples, up } = job.grid
  const { shares, scale, height, ends } = job
  const [pitch, side, upward] = [job.density ** -0.5, (samples - 1) * spacing, upAxis(up)]
  const [firstU, firstV, base] = [origin.x, coordinateOf(origin, 3 - upward), coordinateOf(origin, upward)]
  const [endU, endV] = [Math.min(firstU + side, ends[0]), Math.min(firstV + side, ends[1])]
  const [firstColumn, firstRow] = [Math.floor(firstU / pitch), Math.floor(firstV / pitch)]
  const across = candidatesAcross(side, pitch)
  const [flattest, steepest] = job.slope.map(
    (degrees) => Math.tan((Math.min(Math.max(degrees, 0), 90) * Math.PI) / 180) * spacing,
  )
  const [transforms, numbers] = [new Float32Array(across * across * 5), new Uint32Array(across * across)]
  let count = 0
  for (let number = 0; number < numbers.length; number++) {
    const column = firstColumn + (number % across)
    const row = firstRow + Math.floor(number / across)
    const hash = hashOf(job.seed, column, row)
    const u = jittered(column, hash, 1) * pitch
    const v = jittered(row, hash, 2) * pitch
    if (u < firstU || u >= endU || v < firstV || v >= endV) continue
    const i = Math.min(Math.floor((u - firstU) / spacing), samples - 2)
    const j = Math.min(Math.floor((v - firstV) / spacing), samples - 2)
    const [x, y, at] = [(u - firstU) / spacing - i, (v - firstV) / spacing - j, j * samples + i]
    // The cell is cut as a landscape's is.
    const second = +(x + y > 1)
    const riseU = heights[at + second * samples + 1] - heights[at + second * samples]
    const riseV = heights[at + samples + second] - heights[at + second]
    const ground = heights[at + second * (samples + 1)] + riseU * (x - second) + riseV * (y - second)
    const rise = Math.sqrt(riseU * riseU + riseV * riseV)
    if (!(rise >= flattest && rise <= steepest && ground + base >= height[0] && ground + base <= height[1])) continue
    const share = shares
      ? (shares[at] * (1 - x) + shares[at + 1] * x) * (1 - y) +
        (shares[at + samples] * (1 - x) + shares[at + samples + 1] * x) * y
      : 1
    if (shareOf(hash, 3) >= share) continue
    transforms[count * 5] = u - firstU
    transforms[count * 5 + 3 - upward] = v - firstV
    transforms[count * 5 + upward] = ground
    transforms[count * 5 + 3] = scale[0] + (scale[1] - scale[0]) * shareOf(hash, 4)
    transforms[count * 5 + 4] = shareOf(hash, 5) * Math.PI * 2
    slopes?.push(riseU / spacing, riseV / spacing)
    numbers[count++] = number
  }
  return { transforms: transforms.slice(0, count * 5), numbers: numbers.slice(0, count) }
}

/** Transforms in the 'point' layout, relative to the grid's origin. Nothing stands on a height of NaN. */
export function scatter(grid: ScatterGrid, options: ScatterOptions): Float32Array {
  checkOptions('scatter', options, SCATTER_OPTIONS)
  return runScatter(scatterJobOf(grid ?? refuse('grid', grid, 'a grid of heights'), options)).transforms
}

export interface PlantingJob {
  readonly scatter: ScatterJob
  readonly set: Omit<InstanceSetOptions, 'transforms'>
  readonly lean: number
}

export interface Planted {
  readonly data: InstanceData
  /** By handle. */
  readonly numbers: Uint32Array | Uint16Array
}

/** One cell of a scatter over a landscape, from its heights to its tree. */
export function plant(job: PlantingJob): Planted {
  const slopes = job.lean > 0 ? [] : undefined
  const { transforms: points, numbers } = runScatter(job.scatter, slopes)
  const { origin, up } = job.scatter.grid
  const transforms = slopes ? leanAll(points, slopes, upAxis(up), job.lean) : points
  const data = buildInstances(sourceOf({ ...job.set, transforms, origin, up }))
  return { data, numbers: (numbers.at(-1) ?? 0) < 2 ** 16 ? Uint16Array.from(numbers) : numbers }
}
