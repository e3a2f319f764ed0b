// Level 0 on demand, for edits, physics and scatter.

import { acrossAxis } from '../../kernels/spatial/axes.js'
import { differenceAt, type Edits, readDifferences } from '../../kernels/terrain/pyramid/edits.js'
import { type Frame, MOST_SAMPLES_OUT, TILE_CELLS, tileAt, upsample } from '../../kernels/terrain/pyramid/pyramid.js'
import { EDGE_TOLERANCE } from '../../kernels/terrain/surface.js'
import { show } from '../../util/checks.js'
import { NearlandsError } from '../../util/error.js'
import { whenReady } from '../loading/loads.js'
import type { Land } from './land.js'
import { askSource } from './tile-loads.js'

/** 2,049² samples: 17 MB, and 4,096 tiles. */
const MOST_SAMPLES = 2049 ** 2

/** Samples of one level: the first column and row, then the last. */
export type SampleRange = [number, number, number, number]

export const countSamples = (range: SampleRange): number =>
  Math.max(range[2] - range[0] + 1, 0) * Math.max(range[3] - range[1] + 1, 0)

/** The samples of level 0 in a box or, with `around`, just enough of them to cover it. The extent limits both. */
export function rangeOf(
  { up, spacing, originU, originV, width, depth }: Frame,
  box: Float64Array,
  around: boolean,
): SampleRange {
  const across = acrossAxis(up)
  const range = [box[0] - originU, box[across] - originV, box[3] - originU, box[across + 3] - originV].map(
    (offset, i) => {
      const sample = offset / spacing
      const whole = i < 2 === around ? Math.floor(sample + EDGE_TOLERANCE) : Math.ceil(sample - EDGE_TOLERANCE)
      if (width === Infinity) return whole
      return i < 2 ? Math.max(whole, 0) : Math.min(whole, Math.ceil((i & 1 ? depth : width) - EDGE_TOLERANCE))
    },
  ) as SampleRange
  if (range.some((sample) => Math.abs(sample) > MOST_SAMPLES_OUT) && range[0] <= range[2] && range[1] <= range[3]) {
    const problem = `the box ${show(box)} is more than ${MOST_SAMPLES_OUT} samples from the land's origin`
    throw new NearlandsError('limit', `${problem}. Check its position`)
  }
  const count = countSamples(range)
  if (count <= MOST_SAMPLES) return range
  throw new NearlandsError(
    'limit',
    `the box holds ${count} samples, more than the ${MOST_SAMPLES} of one call. Cut it into parts`,
  )
}

/** The source's heights of a tile; where it has none, the surface of the finest level that it has. */
export function baseOf(
  land: Land,
  level: number,
  column: number,
  row: number,
  signal: AbortSignal,
): Float32Array | undefined | Promise<Float32Array | undefined> {
  const { pyramid } = land
  const loaded = tileAt(pyramid, level, column, row)
  if (loaded && !loaded.inferred) return loaded.base
  return whenReady(loaded || level < 0 ? undefined : askSource(land, level, column, row, signal), (heights) => {
    if (heights || level >= pyramid.top) return heights
    const [left, near] = [Math.floor(column / 2), Math.floor(row / 2)]
    return whenReady(
      baseOf(land, level + 1, left, near, signal),
      (coarser) =>
        coarser && upsample(coarser, (row - near * 2) * 2 + column - left * 2, new Float32Array(coarser.length)),
    )
  })
}

/** The edits' differences in a range of level 0, by column and row within it. NaN is a hole. */
export function differencesIn(edits: Edits, range: SampleRange): (i: number, j: number) => number {
  const side = Math.max(range[2] - range[0], range[3] - range[1], 0) + 1
  const blocks = new Map<number, Float32Array | undefined>()
  return (i, j) => {
    const [u, v] = [Math.floor(i / TILE_CELLS), Math.floor(j / TILE_CELLS)]
    if (!blocks.has(v * side + u))
      blocks.set(
        v * side + u,
        readDifferences(edits, 0, range[0] + u * TILE_CELLS, range[1] + v * TILE_CELLS, TILE_CELLS),
      )
    return blocks.get(v * side + u)?.[(j - v * TILE_CELLS) * TILE_CELLS + i - u * TILE_CELLS] ?? 0
  }
}

/** The differences in a range, row by row. A hole takes those of the ground at its two ends in that row. */
export function bridgeHoles(land: Land, range: SampleRange, onHole: (at: number) => void): Float32Array {
  const columns = range[2] - range[0] + 1
  const out = new Float32Array(columns * (range[3] - range[1] + 1))
  const inRange = differencesIn(land.pyramid.edits, range)
  for (let j = 0; j <= range[3] - range[1]; j++) {
    const at = (i: number): number =>
      i >= 0 && i < columns ? inRange(i, j) : differenceAt(land.pyramid.edits, range[0] + i, range[1] + j)
    for (let i = 0, left = -1, right = -1; i < columns; i++) {
      out[j * columns + i] = at(i)
      if (!Number.isNaN(out[j * columns + i])) continue
      if (right < i) {
        for (left = i; Number.isNaN(at(left)); ) left--
        for (right = i; Number.isNaN(at(right)); ) right++
      }
      out[j * columns + i] = at(left) + ((at(right) - at(left)) * (i - left)) / (right - left)
      onHole(j * columns + i)
    }
  }
  return out
}
