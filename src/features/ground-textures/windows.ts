// Which tiles of a ground texture are wanted: a window of each level that can be seen, and what detectors hold.

import { complain } from '../../core/context.js'
import { peek } from '../../core/features.js'
import { forEachCell, intersectCells, NO_CELLS } from '../../kernels/interest/cells.js'
import { IN_SHAPE, UNREACHED } from '../../kernels/interest/shape.js'
import { acrossAxis, upAxis } from '../../kernels/spatial/axes.js'
import { MOST_SAMPLES_OUT } from '../../kernels/terrain/pyramid/pyramid.js'
import { probePyramid } from '../../kernels/terrain/pyramid/surface.js'
import { probe } from '../../kernels/terrain/surface.js'
import { TILE_TEXELS } from '../../kernels/terrain/texels.js'
import { show } from '../../util/checks.js'
import { countCrossing, countDetectors } from '../detectors/cell-holds.js'
import type { Coverage } from '../detectors/coverage.js'
import { type CellLimit, createCoverage, refusalOf } from '../detectors/coverage.js'
import { detecting } from '../detectors/feature.js'
import type { Lands } from '../landscape/land.js'
import { type Clipmap, WINDOW_SLACK } from './state.js'
import { followHolds, gridOfLevel } from './tiles.js'

/** About 70 MB. */
const MOST_HELD = 4096
/** A level is wanted while the next one's texels are larger than a pixel, and kept down to this share of that. */
const KEEP = 0.7
/** Scratch: the point that the windows follow, and the width of a pixel on the ground there. */
const focus = new Float64Array(4)

/** Writes `focus`. An orthographic view has no eye, so the middle of its picture stands in for one. */
function findFocus({ views, viewers }: Lands, { land }: Clipmap): void {
  const { eye, orthographic, frustum } = views.list[0]
  const up = upAxis(land.pyramid.up)
  for (let axis = 0; axis < 3; axis++) focus[axis] = eye[axis]
  // The near plane's normal is the way that it looks.
  const fall = orthographic ? frustum.planes[16 + up] : 0
  let height = 0
  for (let round = 0; round < (fall ? 3 : 1); round++) {
    if (probePyramid(land.pyramid, focus, false, true)) height = probe.height
    for (let axis = 0; fall && axis < 3; axis++)
      focus[axis] = eye[axis] + (frustum.planes[16 + axis] * (height - eye[up])) / fall
  }
  focus[3] = (orthographic ? 1 : Math.abs(eye[up] - height)) / viewers.list[0].lod.pixelScale
}

function moveWindow(clipmap: Clipmap, level: number, wanted: boolean): void {
  const window = clipmap.windows[level]
  const { limits } = gridOfLevel(clipmap.frame, level)
  const last = clipmap.texture.size / TILE_TEXELS - 1
  const range = intersectCells([window.column, window.row, window.column + last, window.row + last], limits)
  forEachCell(window.held, (column, row) => countCrossing(window.holds, column, row, IN_SHAPE, UNREACHED))
  window.held = wanted ? range : NO_CELLS
  forEachCell(window.held, (column, row) => countCrossing(window.holds, column, row, UNREACHED, IN_SHAPE))
  followHolds(clipmap, level)
  clipmap.version++
}

/** It makes no garbage until a window moves. */
export function followView(lands: Lands, clipmap: Clipmap): void {
  const { frame, windows, centre } = clipmap
  const seen = lands.views.list.length > 0
  const half = clipmap.texture.size / TILE_TEXELS / 2
  clipmap.viewsVersion = lands.views.version
  if (seen) findFocus(lands, clipmap)
  for (let k = 0; seen && k < 2; k++) {
    const origin = k ? frame.originV : frame.originU
    const most = (frame.width < Infinity ? (k ? frame.depth : frame.width) : MOST_SAMPLES_OUT) * frame.spacing
    const least = frame.width < Infinity ? 0 : -most
    centre[k] = origin + Math.min(Math.max(focus[k && acrossAxis(frame.up)] - origin, least), most)
  }
  for (let level = frame.top; level >= 0; level--) {
    const window = windows[level]
    const texel = frame.spacing * (1 << level)
    const shown = window.held !== NO_CELLS
    const wanted = seen && (level === frame.top || texel * 2 > focus[3] * (shown ? KEEP : 1))
    const column = (centre[0] - frame.originU) / (texel * TILE_TEXELS) - half
    const row = (centre[1] - frame.originV) / (texel * TILE_TEXELS) - half
    const staysU = Math.abs(column - window.column) <= WINDOW_SLACK
    const staysV = Math.abs(row - window.row) <= WINDOW_SLACK
    if (wanted ? shown && staysU && staysV : !shown) continue
    if (!staysU) window.column = Math.round(column) + 0
    if (!staysV) window.row = Math.round(row) + 0
    moveWindow(clipmap, level, wanted)
  }
}

export const limitOf = ({ frame, texture }: Clipmap): CellLimit => ({
  grid: gridOfLevel(frame, 0),
  most: MOST_HELD,
  takes: ({ kindNames }) => kindNames?.includes(texture.name) === true,
})

export function holdForDetectors(lands: Lands, clipmap: Clipmap): void {
  const detectors = peek(lands.context, detecting)
  if (detectors && !clipmap.coverage) {
    const { grid, most, takes } = limitOf(clipmap)
    clipmap.coverage = createCoverage(detectors, grid, most, takes)
  }
  if (clipmap.coverage?.changed.size) holdCrossed(lands, clipmap, clipmap.coverage)
}

function holdCrossed({ context }: Lands, clipmap: Clipmap, coverage: Coverage): void {
  const refused = countDetectors(clipmap.windows[0].holds, coverage)
  followHolds(clipmap, 0)
  const tooMany = `more than ${MOST_HELD} tiles of ${show(clipmap.texture.name)}`
  for (const volume of refused) complain(context, 'limit', refusalOf(volume, tooMany, 'Make it smaller'))
}
