// The triangle under a point: of the full data, or of the morphed mesh.

import { checkFinite, refuse } from '../../util/checks.js'
import { acrossAxis, fromGround, type UpAxis, upAxis } from '../spatial/axes.js'
import type { GroundPoint, Vector } from '../spatial/box.js'
import { blendBeyond, type LodView, morph, nodeBlend } from './blend.js'
import type { TerrainData } from './terrain-data.js'

/** In samples. A point on a seam belongs to both patches, whichever way their edges round. */
export const EDGE_TOLERANCE = 1e-6

/**
 * What `probeAt` last found: the point in samples from the patch's origin, the height there, and its slopes along both,
 * in height for each sample. They are left here because a float that a call returns would be boxed as garbage,
 * and they start as fractions so that the engine stores them as floats from the first.
 */
export const probe = { column: 0.5, row: 0.5, height: 0.5, slopeU: 0.5, slopeV: 0.5 }

const place = new Float64Array(3)
/** One node's 3×3 heights, row by row. */
const grid = new Float64Array(9)
/** The same while they morph, which rounds them as the mesh does. */
const morphed = new Float32Array(9)
/** For each side: the cells of `grid` at its two ends and its midpoint. */
const SIDES = [0, 2, 1, 6, 8, 7, 0, 6, 3, 2, 8, 5]

/** Reads the fan in `grid`. A missing midpoint is the mean of its ends, which gives the same plane. */
function readFan(centreColumn: number, centreRow: number, half: number): void {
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

function probeFull({ heights, samples }: TerrainData): void {
  const column = Math.min(Math.floor(probe.column) | 1, samples - 2)
  const row = Math.min(Math.floor(probe.row) | 1, samples - 2)
  for (let v = 0; v < 3; v++)
    for (let u = 0; u < 3; u++) grid[v * 3 + u] = heights[(row + v - 1) * samples + column + u - 1]
  readFan(column, row, 1)
}

/** Repeats the mesher's steps down to the point. It holds where the mesh was culled too. */
function probeMorphed(data: TerrainData, lod: LodView): void {
  const { heights, samples, levels } = data
  morphed[0] = heights[0]
  morphed[2] = heights[samples - 1]
  morphed[6] = heights[samples * (samples - 1)]
  morphed[8] = heights[samples * samples - 1]
  lod.blend = 1
  for (let level = 0, i = 0, j = 0; ; level++) {
    const { blend } = lod
    const half = 1 << (levels - level - 1)
    const column = (i * 2 + 1) * half
    const row = (j * 2 + 1) * half
    const centre = row * samples + column
    const diagonal = (i ^ j) & 1 ? 2 : 0
    morph(data, lod, centre, morphed, 4, diagonal, 8 - diagonal)
    for (let side = 0; side < 4; side++) {
      const sample = centre + (side & 1 ? half : -half) * (side < 2 ? samples : 1)
      blendBeyond(data, lod, level, i, j, side)
      lod.blend = Math.max(Math.min(lod.blend, blend), 0)
      morph(data, lod, sample, morphed, SIDES[side * 3 + 2], SIDES[side * 3], SIDES[side * 3 + 1])
    }
    const right = +(probe.column >= column)
    const far = +(probe.row >= row)
    i = i * 2 + right
    j = j * 2 + far
    if (level + 1 < levels) nodeBlend(data, lod, level + 1, i, j)
    if (level + 1 === levels || lod.blend <= 0) {
      for (let cell = 0; cell < 9; cell++) grid[cell] = morphed[cell]
      readFan(column, row, half)
      return
    }
    const first = far * 3 + right
    const b = morphed[first + 1]
    const c = morphed[first + 3]
    const d = morphed[first + 4]
    morphed[0] = morphed[first]
    morphed[2] = b
    morphed[6] = c
    morphed[8] = d
  }
}

/** Checks a caller's point and copies it, so that the code behind sees one type only. Its height does not count. */
export function readPlace(point: GroundPoint, up: UpAxis): Float64Array {
  if (typeof point !== 'object' || point === null) refuse('point', point, 'a point, { x, y, z? }')
  const across = acrossAxis(up)
  const v = across === 1 ? point.y : (point.z ?? 0)
  if (!Number.isFinite(point.x)) checkFinite('point.x', point.x)
  if (!Number.isFinite(v)) checkFinite(across === 1 ? 'point.y' : 'point.z', v)
  place[0] = point.x
  place[across] = v as number
  place[3 - across] = 0
  return place
}

/** Fills `probe` for x, y, z in the world, and says whether that is over the patch. With a LOD view, it reads the morphed mesh. */
export function probeAt(data: TerrainData, point: Float64Array, lod?: LodView): boolean {
  const last = data.samples - 1
  const column = (point[0] - data.originU) / data.spacing
  const row = (point[acrossAxis(data.up)] - data.originV) / data.spacing
  if (Math.min(column, row) < -EDGE_TOLERANCE || Math.max(column, row) > last + EDGE_TOLERANCE) return false
  probe.column = Math.min(Math.max(column, 0), last)
  probe.row = Math.min(Math.max(row, 0), last)
  if (lod) probeMorphed(data, lod)
  else probeFull(data)
  probe.height += data.originH
  return true
}

/** The unit normal of the triangle that `probeAt` last found. */
export function probedNormal(
  { spacing, up }: Pick<TerrainData, 'spacing' | 'up'>,
  out: Vector = { x: 0, y: 0, z: 0 },
): Vector {
  const length = Math.sqrt(probe.slopeU ** 2 + probe.slopeV ** 2 + spacing ** 2)
  return fromGround(up, -probe.slopeU / length, -probe.slopeV / length, spacing / length, out)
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
      normals[at * 3 + acrossAxis(up)] = v / length
      normals[at * 3 + upAxis(up)] = (2 * spacing) / length
    }
  }
  return normals
}

/** The height at x, y from 0 to 1 in the cell after the sample `at`, which is cut from its second corner to its third. */
export function heightInCell(heights: ArrayLike<number>, at: number, samples: number, x: number, y: number): number {
  const second = +(x + y > 1)
  const riseU = heights[at + second * samples + 1] - heights[at + second * samples]
  const riseV = heights[at + samples + second] - heights[at + second]
  return heights[at + second * (samples + 1)] + riseU * (x - second) + riseV * (y - second)
}
