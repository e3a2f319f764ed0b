// How far a scatter has come, for `progressOf` and `streamStats`. Once it is done it stays so, until something moves or changes.

import type { Progress } from '../../core/progress.js'
import { boxOfCells, reachOfColumn } from '../../kernels/interest/cells.js'
import { IN_SHAPE } from '../../kernels/interest/shape.js'
import type { Tile } from '../../kernels/terrain/pyramid/pyramid.js'
import { keyOfCell } from '../detectors/cell-holds.js'
import { forEachCellOf } from '../detectors/coverage.js'
import type { Volume } from '../detectors/state.js'
import { gridOfTiles } from '../landscape/holds.js'
import { isAtRest } from '../landscape/lands.js'
import { isBusy } from '../loading/task-queues.js'
import { isDue, isEdited, isFinestAndHeld } from './following.js'
import { hasReachChanged } from './reach.js'
import type { Cell, Planting, Plantings } from './state.js'

export const hasCellsToCome = ({ waiting, queue, growing }: Planting): boolean =>
  waiting.size + growing.size > 0 || isBusy(queue)

export function hasWork(plantings: Plantings, planting: Planting): boolean {
  const mustFollow = (cell: Cell): boolean =>
    isEdited(cell) || [...cell.tiles].some((tile) => isDue(plantings, planting, cell, tile))
  return hasCellsToCome(planting) || planting.seating.size > 0 || [...planting.marked].some(mustFollow)
}

/** Finer ground that comes for a view, elsewhere in a cell, is nothing to a detector. */
function isReadyFor({ land: { pyramid }, growing }: Planting, cell: Cell, { shape }: Volume): boolean {
  const grid = gridOfTiles(pyramid, 0)
  const isNeeded = (tile: Tile): boolean =>
    pyramid.tiles[tile.slot] === tile &&
    isFinestAndHeld(pyramid, tile) &&
    reachOfColumn(shape, boxOfCells(grid, tile.column, tile.row)) === IN_SHAPE
  return cell.status === 'loaded' && !growing.has(cell) && !isEdited(cell) && ![...cell.tiles].some(isNeeded)
}

export function addReachedCells(planting: Planting, volume: Volume, progress: Progress): void {
  const isServed = forEachCellOf(planting.reach.limit, volume, (column, row, level) => {
    const cell = planting.cells.get(keyOfCell(column, row))
    if (level !== IN_SHAPE) return
    progress.wanted++
    if (cell && isReadyFor(planting, cell, volume)) progress.spawned++
    if (cell?.status === 'failed') progress.failed++
  })
  if (isServed) return
  progress.wanted++
  progress.failed++
}

export function fillProgress(plantings: Plantings, planting: Planting, progress: Progress): void {
  const { queue, reach, growing, cells, land } = planting
  const refused = (reach.coverage?.refused.size ?? 0) + reach.views.filter((view) => view.refused).length
  // Until its land is at rest, finer ground may come that plants must follow.
  const isGroundComing = cells.size > 0 && land.viewsVersion >= 0 && !isAtRest(land)
  const isBehind = isGroundComing || hasWork(plantings, planting) || hasReachChanged(plantings, planting)
  progress.spawned = queue.counts.loaded - growing.size
  progress.failed = queue.counts.failed + refused
  progress.wanted = Math.max(cells.size + refused, progress.spawned + progress.failed + (isBehind ? 1 : 0))
  progress.done = !isBehind
}
