// Plants on a grid of heights. The candidates are a jittered lattice that depends on the seed and the place alone, so
// grids that share an edge meet without a seam.

import { checkChoice, checkFunction, checkInteger, checkOptions, checkPositive, refuse } from '../../util/checks.js'
import { NearlandsError } from '../../util/error.js'
import { acrossAxis, coordinateOf, fromGround, UP_AXES, type UpAxis, upAxis } from '../spatial/axes.js'
import { checkPoint, type Point, type Vector } from '../spatial/box.js'
import type { Foot } from '../spatial/foot.js'
import type { Rectangle } from '../spatial/rectangle.js'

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
  /** Default 0. For a landscape's scatter, it follows from the batch's name. */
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

/** The same, checked and for one grid. */
export interface ScatterJob extends Required<Omit<ScatterOptions, 'mask'>> {
  readonly grid: Required<ScatterGrid>
  /** By sample: what the mask gave. `askMask` fills it. */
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
  const shares = options.mask && new Float32Array(heights.length)
  return { ...settings, grid: { heights, origin, spacing, samples, up }, shares, ends }
}

/** Asks a mask about one row of the grid's samples. */
export function askMask({ grid, shares }: ScatterJob, mask: ScatterOptions['mask'], row: number): void {
  const { heights, origin, spacing, samples, up } = grid
  const v = coordinateOf(origin, acrossAxis(up)) + row * spacing
  const base = coordinateOf(origin, upAxis(up))
  for (let i = 0, at = row * samples; mask && shares && i < samples; i++, at++) {
    const point = fromGround(up, origin.x + i * spacing, v, base + heights[at])
    shares[at] = mask(point)
    if (Number.isNaN(shares[at]))
      refuse(`the result of mask at (${point.x}, ${point.y}, ${point.z})`, mask(point), 'a number')
  }
}

function mix(value: number): number {
  const once = Math.imul(value ^ (value >>> 16), 0x21f0aaad)
  const twice = Math.imul(once ^ (once >>> 15), 0x735a2d97)
  return twice ^ (twice >>> 15)
}

const shareOf = (hash: number, draw: number): number => (mix((hash + Math.imul(draw, 0x9e3779b9)) | 0) >>> 8) / 2 ** 24

const hashOf = (seed: number, column: number, row: number): number =>
  mix((mix((mix((seed + 1) | 0) + column) | 0) + row) | 0)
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

/** FNV-1a. Saves depend on it, so it never changes. */
export function seedOfName(name: string): number {
  let hash = 0x811c9dc5
  for (let i = 0; i < name.length; i++) hash = Math.imul(hash ^ name.charCodeAt(i), 0x01000193)
  return hash >>> 8
}

/** The part of the lattice over a grid. A candidate's number is its place in that, row by row. */
export function latticeOf({ grid, density }: ScatterJob) {
  const pitch = density ** -0.5
  return {
    pitch,
    across: candidatesAcross((grid.samples - 1) * grid.spacing, pitch),
    firstColumn: Math.floor(grid.origin.x / pitch),
    firstRow: Math.floor(coordinateOf(grid.origin, acrossAxis(grid.up)) / pitch),
  }
}

/** The numbers of the candidates that may lie in an area. Some lie up to a pitch outside it. */
export function numbersIn(job: ScatterJob, { left, near, right, far }: Rectangle): number[] {
  const { pitch, across, firstColumn, firstRow } = latticeOf(job)
  const lastColumn = Math.min(Math.floor(right / pitch) - firstColumn, across - 1)
  const lastRow = Math.min(Math.floor(far / pitch) - firstRow, across - 1)
  const numbers: number[] = []
  for (let row = Math.max(Math.floor(near / pitch) - firstRow, 0); row <= lastRow; row++)
    for (let column = Math.max(Math.floor(left / pitch) - firstColumn, 0); column <= lastColumn; column++)
      numbers.push(row * across + column)
  return numbers
}

/** Plants in the 'point' layout, relative to the grid's origin. Only the first `count` mean anything. */
export interface Grown {
  count: number
  readonly points: Float32Array
  /** Two for each. */
  readonly slopes: Float32Array
  readonly numbers: Uint32Array
}

export const createGrown = (room: number): Grown => ({
  count: 0,
  points: new Float32Array(room * 5),
  slopes: new Float32Array(room * 2),
  numbers: new Uint32Array(room),
})

const foot: Foot = { u: 0.5, v: 0.5, height: 0.5, slopeU: 0.5, slopeV: 0.5 }

/**
 * Fills `out` with those of some candidates that grow, in their order. `reshape` may change the ground under a foot before
 * the rules see it, and returns false where nothing may grow.
 */
export function growCandidates(
  job: ScatterJob,
  candidates: ArrayLike<number>,
  out: Grown,
  reshape?: (foot: Foot) => boolean,
): Grown {
  const { heights, origin, spacing, samples, up } = job.grid
  const { shares, seed, ends } = job
  const { points, slopes, numbers } = out
  const { pitch, across, firstColumn, firstRow } = latticeOf(job)
  const upward = upAxis(up)
  const [firstU, firstV, base] = [origin.x, coordinateOf(origin, 3 - upward), coordinateOf(origin, upward)]
  const endU = Math.min(firstU + (samples - 1) * spacing, ends[0])
  const endV = Math.min(firstV + (samples - 1) * spacing, ends[1])
  const [flattest, steepest] = job.slope.map(
    (degrees) => Math.tan((Math.min(Math.max(degrees, 0), 90) * Math.PI) / 180) * spacing,
  )
  const [lowest, highest] = job.height
  const [smallest, largest] = job.scale
  let count = 0
  for (let k = 0; k < candidates.length; k++) {
    const number = candidates[k]
    const rowInGrid = (number / across) | 0
    const column = firstColumn + (number - rowInGrid * across)
    const row = firstRow + rowInGrid
    const hash = hashOf(seed, column, row)
    const u = jittered(column, hash, 1) * pitch
    const v = jittered(row, hash, 2) * pitch
    if (u < firstU || u >= endU || v < firstV || v >= endV) continue
    const inCellsU = (u - firstU) / spacing
    const inCellsV = (v - firstV) / spacing
    const i = Math.min(inCellsU | 0, samples - 2)
    const j = Math.min(inCellsV | 0, samples - 2)
    const x = inCellsU - i
    const y = inCellsV - j
    const at = j * samples + i
    if (shares) {
      const near = shares[at] * (1 - x) + shares[at + 1] * x
      const far = shares[at + samples] * (1 - x) + shares[at + samples + 1] * x
      if (shareOf(hash, 3) >= near * (1 - y) + far * y) continue
    }
    // The cell is cut as a landscape's is.
    const second = +(x + y > 1)
    let riseU = heights[at + second * samples + 1] - heights[at + second * samples]
    let riseV = heights[at + samples + second] - heights[at + second]
    let ground = heights[at + second * (samples + 1)] + riseU * (x - second) + riseV * (y - second)
    if (reshape) {
      foot.u = u
      foot.v = v
      foot.height = ground
      foot.slopeU = riseU / spacing
      foot.slopeV = riseV / spacing
      if (!reshape(foot)) continue
      if (foot.slopeU !== riseU / spacing) riseU = foot.slopeU * spacing
      if (foot.slopeV !== riseV / spacing) riseV = foot.slopeV * spacing
      ground = foot.height
    }
    const rise = Math.sqrt(riseU * riseU + riseV * riseV)
    if (!(rise >= flattest && rise <= steepest && ground + base >= lowest && ground + base <= highest)) continue
    points[count * 5] = u - firstU
    points[count * 5 + 3 - upward] = v - firstV
    points[count * 5 + upward] = ground
    points[count * 5 + 3] = smallest + (largest - smallest) * shareOf(hash, 4)
    points[count * 5 + 4] = shareOf(hash, 5) * Math.PI * 2
    slopes[count * 2] = riseU / spacing
    slopes[count * 2 + 1] = riseV / spacing
    numbers[count++] = number
  }
  out.count = count
  return out
}

/** Transforms in the 'point' layout, relative to the grid's origin. Nothing stands on a height of NaN. */
export function scatter(grid: ScatterGrid, options: ScatterOptions): Float32Array {
  checkOptions('scatter', options, SCATTER_OPTIONS)
  const job = scatterJobOf(grid ?? refuse('grid', grid, 'a grid of heights'), options)
  for (let row = 0; row < grid.samples; row++) askMask(job, options.mask, row)
  const all = new Uint32Array(latticeOf(job).across ** 2).map((_, number) => number)
  const { points, count } = growCandidates(job, all, createGrown(all.length))
  return points.slice(0, count * 5)
}
