// The triangle under a point: of the full data, or of the morphed mesh. Points are in samples from the patch's origin.
import { blendBeyond, type Lens, morph, nodeBlend } from './blend.js'
import type { TerrainData } from './terrain-data.js'

/** In: the point's column and row. Out: the height there, and its slopes along both, in height for each sample. */
export interface Probe {
  column: number
  row: number
  height: number
  slopeU: number
  slopeV: number
}

/** One node's 3×3 heights, row by row. */
const grid = new Float64Array(9)
/** For each side: the cells of `grid` at its two ends and its midpoint. */
const SIDES = [0, 2, 1, 6, 8, 7, 0, 6, 3, 2, 8, 5]

/** Reads the fan in `grid`. A missing midpoint is the mean of its ends, which gives the same plane. */
function readFan(probe: Probe, centreColumn: number, centreRow: number, half: number): void {
  const u = (probe.column - centreColumn) / half
  const v = (probe.row - centreRow) / half
  const stepU = u < 0 ? -1 : 1
  const stepV = v < 0 ? -1 : 1
  const alongU = Math.abs(u) >= Math.abs(v)
  const middle = grid[alongU ? 4 + stepU : 4 + stepV * 3]
  const corner = grid[4 + stepU + stepV * 3]
  const riseU = stepU * (alongU ? middle - grid[4] : corner - middle)
  const riseV = stepV * (alongU ? corner - middle : middle - grid[4])
  probe.height = grid[4] + riseU * u + riseV * v
  probe.slopeU = riseU / half
  probe.slopeV = riseV / half
}

export function probeFull({ heights, samples }: TerrainData, probe: Probe): void {
  const column = Math.min(Math.floor(probe.column) | 1, samples - 2)
  const row = Math.min(Math.floor(probe.row) | 1, samples - 2)
  for (let v = 0; v < 3; v++)
    for (let u = 0; u < 3; u++) grid[v * 3 + u] = heights[(row + v - 1) * samples + column + u - 1]
  readFan(probe, column, row, 1)
}

/** Repeats the mesher's steps down to the point, rounding to float32 as it does. It holds where the mesh was culled too. */
export function probeMorphed(data: TerrainData, lens: Lens, probe: Probe): void {
  const { heights, samples, levels } = data
  grid[0] = Math.fround(heights[0])
  grid[2] = Math.fround(heights[samples - 1])
  grid[6] = Math.fround(heights[samples * (samples - 1)])
  grid[8] = Math.fround(heights[samples * samples - 1])
  for (let level = 0, i = 0, j = 0, blend = 1; ; level++) {
    const half = 1 << (levels - level - 1)
    const column = (i * 2 + 1) * half
    const row = (j * 2 + 1) * half
    const centre = row * samples + column
    const diagonal = (i ^ j) & 1 ? 2 : 0
    grid[4] = Math.fround(morph(grid[diagonal], grid[8 - diagonal], heights[centre], blend))
    for (let side = 0; side < 4; side++) {
      const height = heights[centre + (side & 1 ? half : -half) * (side < 2 ? samples : 1)]
      const edgeBlend = Math.max(Math.min(blendBeyond(data, lens, level, i, j, side), blend), 0)
      grid[SIDES[side * 3 + 2]] = Math.fround(
        morph(grid[SIDES[side * 3]], grid[SIDES[side * 3 + 1]], height, edgeBlend),
      )
    }
    const right = +(probe.column >= column)
    const far = +(probe.row >= row)
    i = i * 2 + right
    j = j * 2 + far
    blend = level + 1 < levels ? nodeBlend(data, lens, level + 1, i, j) : 0
    if (blend <= 0) {
      readFan(probe, column, row, half)
      return
    }
    const first = far * 3 + right
    const b = grid[first + 1]
    const c = grid[first + 3]
    const d = grid[first + 4]
    grid[0] = grid[first]
    grid[2] = b
    grid[6] = c
    grid[8] = d
  }
}

/** A normal for each sample, by central differences; at a border without a rim, by one-sided ones. */
export function sampleNormals({ heights, rim, samples, spacing, up }: TerrainData): Float32Array {
  const normals = new Float32Array(samples * samples * 3)
  const last = samples - 1
  const beside = (at: number, step: number, outside: boolean, rimAt: number): number =>
    !outside ? heights[at + step] : rim ? rim[rimAt] : 2 * heights[at] - heights[at - step]
  for (let row = 0, at = 0; row < samples; row++) {
    for (let column = 0; column < samples; column++, at++) {
      const u = beside(at, -1, column === 0, samples * 2 + row) - beside(at, 1, column === last, samples * 3 + row)
      const v = beside(at, -samples, row === 0, column) - beside(at, samples, row === last, samples + column)
      const length = Math.sqrt(u * u + v * v + 4 * spacing * spacing)
      normals[at * 3] = u / length
      normals[at * 3 + (up === 'z' ? 1 : 2)] = v / length
      normals[at * 3 + (up === 'z' ? 2 : 1)] = (2 * spacing) / length
    }
  }
  return normals
}
