// Which cells of one block of a walk grid are blocked: by the ground, by trunks and by props.

import type { Rectangle } from '../../kernels/spatial/rectangle.js'
import { contains, grow } from '../../kernels/spatial/rectangle.js'
import { type Pyramid, sampleAt, TILE_CELLS, type Tile, tileAt } from '../../kernels/terrain/pyramid/pyramid.js'
import { BLOCK, BLOCK_CELLS } from '../../kernels/walking/blocks.js'
import type { Place } from '../../kernels/walking/edges.js'
import { gapToOutline, type Outline, outlineOf } from '../../kernels/walking/outline.js'
import type { Prop } from '../props/list.js'

/** The ground that can be walked on: the least and greatest slope, as rises in one unit, and then height. */
export interface Limits {
  readonly slope: readonly number[]
  readonly height: readonly number[]
}

const TOLERANCE = 1e-6

/** Reads the samples of one level. NaN is a hole, or no ground. */
function samplesOf(pyramid: Pyramid, level: number): (u: number, v: number) => number {
  let last: Tile | undefined
  return (u, v) => {
    const isIn = ({ column, row }: Tile): boolean =>
      Math.max(Math.abs(u - (column + 0.5) * TILE_CELLS), Math.abs(v - (row + 0.5) * TILE_CELLS)) <= TILE_CELLS / 2
    // A sample on an edge lies in several tiles, of which a finite land may lack some.
    for (let k = 0; k < 4 && !(last && isIn(last)); k++)
      last = tileAt(pyramid, level, Math.floor((u - (k & 1)) / TILE_CELLS), Math.floor((v - (k >> 1)) / TILE_CELLS))
    if (!last || !isIn(last)) return NaN
    const at = sampleAt(u - last.column * TILE_CELLS, v - last.row * TILE_CELLS)
    return level === 0 && last.holes?.[at] ? NaN : last.heights[at]
  }
}

const isWithin = (value: number, [least, most]: readonly number[]): boolean => value >= least && value <= most

/** Visits each cell's square, and returns the cells for which that was true. */
function markCells(area: Rectangle, walls: Uint8Array, blocks: (left: number, near: number) => boolean): Uint8Array {
  const side = (area.right - area.left) / BLOCK
  for (let cell = 0; cell < BLOCK_CELLS; cell++)
    if (!walls[cell] && blocks(area.left + (cell % BLOCK) * side, area.near + Math.floor(cell / BLOCK) * side))
      walls[cell] = 1
  return walls
}

/** A cell is blocked if any triangle of the finest ground under it is. */
export function wallsOfGround(pyramid: Pyramid, { slope, height }: Limits, area: Rectangle): Uint8Array {
  const { originU, originV, spacing, width, depth } = pyramid
  const sample = samplesOf(pyramid, 0)
  const span = (area.right - area.left) / BLOCK / spacing
  function isFree(u: number, v: number): boolean {
    if (width < Infinity && (u < 0 || v < 0 || u + 1 > width + TOLERANCE || v + 1 > depth + TOLERANCE)) return false
    const [a, b, c, d] = [sample(u, v), sample(u + 1, v), sample(u, v + 1), sample(u + 1, v + 1)]
    const isLevel =
      isWithin(Math.hypot(b - a, c - a) / spacing, slope) && isWithin(Math.hypot(d - c, d - b) / spacing, slope)
    return isLevel && isWithin(Math.min(a, b, c, d), height) && isWithin(Math.max(a, b, c, d), height)
  }
  return markCells(area, new Uint8Array(BLOCK_CELLS), (left, near) => {
    const [firstU, firstV] = [(left - originU) / spacing, (near - originV) / spacing]
    for (let v = Math.floor(firstV + TOLERANCE); v < firstV + span - TOLERANCE; v++)
      for (let u = Math.floor(firstU + TOLERANCE); u < firstU + span - TOLERANCE; u++) if (!isFree(u, v)) return true
    return false
  })
}

/** For routes, a cell is judged by the sample of a coarse level that is nearest to its middle. */
export function wallsOfCoarseGround(pyramid: Pyramid, level: number, limits: Limits, area: Rectangle): Uint8Array {
  const spacing = pyramid.spacing * 2 ** level
  const sample = samplesOf(pyramid, level)
  const half = (area.right - area.left) / BLOCK / 2
  return markCells(area, new Uint8Array(BLOCK_CELLS), (left, near) => {
    const u = Math.round((left + half - pyramid.originU) / spacing - TOLERANCE)
    const v = Math.round((near + half - pyramid.originV) / spacing - TOLERANCE)
    const rise = Math.hypot(sample(u + 1, v) - sample(u - 1, v), sample(u, v + 1) - sample(u, v - 1)) / (spacing * 2)
    return rise > limits.slope[1] || !isWithin(sample(u, v), limits.height)
  })
}

export function addTrunk(walls: Uint8Array, area: Rectangle, u: number, v: number, radius: number): void {
  const side = (area.right - area.left) / BLOCK
  const gapTo = (from: number, at: number): number => Math.max(from - at, at - from - side, 0)
  markCells(area, walls, (left, near) => gapTo(left, u) ** 2 + gapTo(near, v) ** 2 < radius ** 2)
}

/** The half axes of a prop's box on the ground, and last the way to its middle. */
function axesOf({ quaternion: { x, y, z, w }, scales }: Prop, box: Float64Array, across: number): Place[] {
  const columns = [
    [1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)],
    [2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)],
    [2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)],
  ].map((column, axis) => column.map((part) => part * [scales.x, scales.y, scales.z][axis]))
  const middle = { x: 0, y: 0 }
  const halves = columns.map((column, axis) => {
    middle.x += (column[0] * (box[axis] + box[axis + 3])) / 2
    middle.y += (column[across] * (box[axis] + box[axis + 3])) / 2
    return { x: (column[0] * (box[axis + 3] - box[axis])) / 2, y: (column[across] * (box[axis + 3] - box[axis])) / 2 }
  })
  return [...halves, middle]
}

export function outlineOfProp(prop: Prop, box: Float64Array, across: number, padding: number): Outline {
  const halves = axesOf(prop, box, across)
  const { x, y } = halves.pop() as Place
  return outlineOf({ x: prop.x + x, y: (across === 1 ? prop.y : prop.z) + y }, halves, padding)
}

/** Blocks the cells under a prop's turned box. */
export function addProp(walls: Uint8Array, area: Rectangle, prop: Prop, box: Float64Array, across: number): void {
  const half = (area.right - area.left) / BLOCK / 2
  const outline = outlineOfProp(prop, box, across, half)
  const { middle, strips } = outline
  if (!contains(grow(area, Math.max(strips[0].half, strips[1].half)), middle.x, middle.y)) return
  markCells(area, walls, (left, near) => gapToOutline(outline, { x: left + half, y: near + half }) < -half * TOLERANCE)
}
