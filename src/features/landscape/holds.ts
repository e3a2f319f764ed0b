// Game logic must not depend on a camera. A detector whose kinds list a landscape holds its finest tiles in reach, and an
// object that comes after it holds those under it. A tile that is held holds the one above it, and a viewer holds roots.

import { type Context, complain } from '../../core/context.js'
import { peek } from '../../core/features.js'
import type { Footprint, Obstacle } from '../../core/footprints.js'
import type { Progress } from '../../core/progress.js'
import {
  ALL_CELLS,
  type CellGrid,
  type CellRange,
  cellsAround,
  forEachCell,
  NO_CELLS,
} from '../../kernels/interest/cells.js'
import { IN_SHAPE } from '../../kernels/interest/shape.js'
import { acrossAxis, UNBOUNDED } from '../../kernels/spatial/axes.js'
import {
  columnOf,
  EMPTY,
  type Frame,
  HELD,
  MOST_SAMPLES_OUT,
  OUTSIDE_EXTENT,
  rowOf,
  TILE_CELLS,
  type Tile,
  tileAt,
} from '../../kernels/terrain/pyramid/pyramid.js'
import { show } from '../../util/checks.js'
import { countDetectors, settleHolds } from '../detectors/cell-holds.js'
import { type Coverage, createCoverage, forEachCellOf, refusalOf } from '../detectors/coverage.js'
import { detecting } from '../detectors/feature.js'
import type { Volume } from '../detectors/state.js'
import type { Task } from '../loading/task-queues.js'
import { keyOfTile, type Land, type Lands, type TilePlace } from './land.js'

/** About 100 MB of heights. */
export const TILE_LIMIT = 16_384
/** An object that covers more tiles than this makes do with a coarser level. */
const MOST_UNDERFOOT = 1024
/** About 2,000 samples across. */
const MOST_UNDER_PLANTS = 4096
const area = new Float64Array(4)

/** The tiles of one level, which may be below 0, as a grid of columns. */
export function gridOfTiles({ up, originU, originV, spacing, width, depth }: Frame, level: number): CellGrid {
  const cells = TILE_CELLS * 2 ** level
  const limits: CellRange =
    width < Infinity ? [0, 0, Math.ceil(width / cells) - 1, Math.ceil(depth / cells) - 1] : ALL_CELLS
  return {
    across: acrossAxis(up),
    originU,
    originV,
    size: cells * spacing,
    height: UNBOUNDED / 2,
    limits,
    mostOut: MOST_SAMPLES_OUT / cells,
  }
}

/** The node whose children a tile holds, if that has loaded, or 0. */
function nodeAbove({ pyramid }: Land, level: number, column: number, row: number): number {
  const [left, near] = [Math.floor(column / 2), Math.floor(row / 2)]
  const parent = tileAt(pyramid, level + 1, left, near)
  return parent ? parent.slot * 4 + (column - left * 2) + (row - near * 2) * 2 : 0
}

/** Adds a hold to a tile, or with -1 takes one away. */
export function hold(land: Land, level: number, column: number, row: number, more: number): void {
  const { pyramid, holds } = land
  const key = keyOfTile(level, column, row)
  const wasHeld = holds.counts.has(key)
  const count = (holds.counts.get(key) ?? 0) + more
  if (count > 0) holds.counts.set(key, count)
  else holds.counts.delete(key)
  if (holds.counts.has(key) === wasHeld) return
  land.dirty = true
  if (level === pyramid.top) holds.changedRoots.set(key, { level, column, row })
  else {
    const node = nodeAbove(land, level, column, row)
    if (node) pyramid.flags[node] = count > 0 ? pyramid.flags[node] | HELD : pyramid.flags[node] & ~HELD
    hold(land, level + 1, Math.floor(column / 2), Math.floor(row / 2), more)
  }
}

/** Marks the nodes of a new tile whose children are held. */
export function markHeld({ pyramid, holds }: Land, tile: Tile): void {
  for (let node = tile.slot * 4; node < tile.slot * 4 + 4; node++)
    if (holds.counts.has(keyOfTile(tile.level - 1, columnOf(tile, node), rowOf(tile, node))))
      pyramid.flags[node] |= HELD
}

/** Follows the detectors that have changed. */
export function holdForDetectors({ context }: Lands, land: Land): void {
  const { holds } = land
  const detectors = peek(context, detecting)
  if (!detectors) return
  holds.coverage ??= createCoverage(detectors, gridOfTiles(land.pyramid, 0), TILE_LIMIT, isHeldBy(land))
  if (holds.coverage.changed.size > 0) holdCrossed(context, land, holds.coverage)
}

function holdCrossed(context: Context, land: Land, coverage: Coverage): void {
  const { holds, kind } = land
  const refused = countDetectors(holds.reached, coverage)
  const { held, released } = settleHolds(holds.reached)
  for (const { column, row } of held) hold(land, 0, column, row, 1)
  for (const { column, row } of released) hold(land, 0, column, row, -1)
  for (const volume of refused)
    complain(context, 'limit', refusalOf(volume, `more than ${TILE_LIMIT} tiles of ${show(kind)}`, 'Make it smaller'))
}

/** A detector holds a land if it names that, or, unless it is very large, one of the land's scatters. */
const isHeldBy =
  ({ kind, batches, pyramid }: Land) =>
  ({ kindNames = [], shape }: Volume): boolean =>
    kindNames.includes(kind) ||
    (kindNames.some((name) => batches.has(name)) &&
      cellsAround(gridOfTiles(pyramid, 0), shape, MOST_UNDER_PLANTS) !== undefined)

/** Writes into `area` the tiles of a level that lie under a box, counted as their samples are. Returns how many they are. */
function measureTiles(
  { up, originU, originV, spacing, width, depth }: Frame,
  level: number,
  box: Float64Array,
): number {
  const cells = TILE_CELLS * 2 ** level
  for (let i = 0; i < 4; i++) {
    const at =
      i & 1 ? (box[acrossAxis(up) + (i & 2) * 1.5] - originV) / spacing : (box[(i & 2) * 1.5] - originU) / spacing
    const length = i & 1 ? depth : width
    if (length < Infinity && (i < 2 ? at > length : at < 0)) return 0
    area[i] =
      length < Infinity
        ? Math.min(Math.floor(Math.max(at, 0) / cells), Math.ceil(length / cells) - 1)
        : Math.floor(at / cells)
    if (!(Math.abs(area[i] * cells) < MOST_SAMPLES_OUT)) return Infinity
  }
  return (area[2] - area[0] + 1) * (area[3] - area[1] + 1)
}

const around = new Float64Array(6)

/** Holds the roots within `reach` of each view. It makes no garbage until a view comes to other roots. */
export function holdForViews({ views, context }: Lands, land: Land): void {
  const { pyramid } = land
  const { viewRoots } = land.holds
  for (let v = 0; v < Math.max(views.list.length, viewRoots.length); v++) {
    const old = v < viewRoots.length ? viewRoots[v] : NO_CELLS
    for (let i = 0; i < 6 && v < views.list.length; i++)
      around[i] = views.list[v].eye[i % 3] + (i < 3 ? -land.reach : land.reach)
    const count = v < views.list.length ? measureTiles(pyramid, pyramid.top, around) : 0
    const same =
      count === Infinity
        ? !old
        : count === 0
          ? old === NO_CELLS
          : old?.[0] === area[0] && old[1] === area[1] && old[2] === area[2] && old[3] === area[3]
    if (same && v < viewRoots.length) continue
    const range =
      count === Infinity ? undefined : count === 0 ? NO_CELLS : ([area[0], area[1], area[2], area[3]] as const)
    viewRoots[v] = range
    forEachCell(range ?? NO_CELLS, (column, row) => hold(land, pyramid.top, column, row, 1))
    forEachCell(old ?? NO_CELLS, (column, row) => hold(land, pyramid.top, column, row, -1))
    const problem = `a viewer is more than ${MOST_SAMPLES_OUT} samples from the origin of ${show(land.kind)}, so it gets no ground`
    if (!range) complain(context, 'limit', `${problem}. Check its position`)
  }
}

function tilesUnder({ pyramid, kind }: Land, { kinds, box }: Footprint): TilePlace[] {
  const tiles: TilePlace[] = []
  for (let level = 0; level <= pyramid.top && kinds.includes(kind); level++) {
    const count = measureTiles(pyramid, level, box)
    if (count > MOST_UNDERFOOT) continue
    if (count > 0)
      forEachCell([area[0], area[1], area[2], area[3]], (column, row) => tiles.push({ level, column, row }))
    break
  }
  return tiles
}

export function holdForFootprint(land: Land, footprint: Footprint, more: number): void {
  for (const { level, column, row } of tilesUnder(land, footprint)) hold(land, level, column, row, more)
}

/** 'loaded' too where there is nothing to load, and 'failed' too where a tile above it has. */
export function statusOf(land: Land, level: number, column: number, row: number): Task['status'] {
  const { pyramid, tiles } = land
  if (tileAt(pyramid, level, column, row)) return 'loaded'
  if (level === pyramid.top) return tiles.roots.get(keyOfTile(level, column, row))?.status ?? 'idle'
  const node = nodeAbove(land, level, column, row)
  if (node) return pyramid.flags[node] & (OUTSIDE_EXTENT | EMPTY) ? 'loaded' : (tiles.tasks[node]?.status ?? 'idle')
  return statusOf(land, level + 1, Math.floor(column / 2), Math.floor(row / 2))
}

export function missingUnder(land: Land, footprint: Footprint): Obstacle | undefined {
  const isThere = ({ level, column, row }: TilePlace): boolean =>
    land.ending.signal.aborted || ['loaded', 'failed'].includes(statusOf(land, level, column, row))
  const tile = tilesUnder(land, footprint).find((other) => !isThere(other))
  const id = tile && `${land.eid}:${keyOfTile(tile.level, tile.column, tile.row)}`
  return tile && { id: id as string, name: `the landscape ${show(land.kind)}`, isCleared: () => isThere(tile) }
}

/** Adds the tiles that a detector holds, of every level, to its progress. One that is refused counts one as failed. */
export function addHeldProgress(land: Land, volume: Volume, progress: Progress): void {
  const counted = new Set<string>()
  const count = (level: number, column: number, row: number): void => {
    const key = keyOfTile(level, column, row)
    if (counted.has(key)) return
    counted.add(key)
    const status = statusOf(land, level, column, row)
    progress.wanted++
    progress.spawned += +(status === 'loaded')
    progress.failed += +(status === 'failed')
    if (level < land.pyramid.top) count(level + 1, Math.floor(column / 2), Math.floor(row / 2))
  }
  const limit = { grid: gridOfTiles(land.pyramid, 0), most: TILE_LIMIT, takes: isHeldBy(land) }
  const served = forEachCellOf(limit, volume, (column, row, level) => level === IN_SHAPE && count(0, column, row))
  progress.wanted += +!served
  progress.failed += +!served
}
