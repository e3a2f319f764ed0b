// How plants follow ground that changes. A cell notes what has happened under it. It follows an edit or a stamp at once, and
// a finer tile only when the difference would show, or a detector or a query needs the truth.

import { noteChanged } from '../../core/changes.js'
import type { Context } from '../../core/context.js'
import { type CellRange, countCells, forEachCell, rectangleOfCell } from '../../kernels/interest/cells.js'
import type { Rectangle } from '../../kernels/spatial/rectangle.js'
import { contains, grow, intersect, isEmpty, NOWHERE, rectangle, unite } from '../../kernels/spatial/rectangle.js'
import { HELD, type Pyramid, type Tile } from '../../kernels/terrain/pyramid/pyramid.js'
import { showsIn } from '../../kernels/terrain/pyramid/refine.js'
import { keyOfCell } from '../detectors/cell-holds.js'
import { gridOfTiles } from '../landscape/holds.js'
import type { GroundCause } from '../landscape/land.js'
import { groundOfCell, plantCell } from './cells.js'
import { around } from './felled.js'
import { aroundCandidates, growAgain } from './growing.js'
import { seat, TOLERANCE } from './seating.js'
import type { Cell, Planting, Plantings, Work } from './state.js'
import { tellOfPlants } from './state.js'

const LEAST_PIXELS = 0.5

/** The cells whose squares touch an area, and those whose plants the game has moved. */
export function cellsTouching({ cells, reach, rearranged }: Planting, area: Rectangle): Cell[] {
  const { originU, originV, size } = reach.limit.grid
  const range: CellRange = [
    Math.floor((area.left - originU) / size),
    Math.floor((area.near - originV) / size),
    Math.floor((area.right - originU) / size),
    Math.floor((area.far - originV) / size),
  ]
  const isInRange = ({ column, row }: Cell): boolean => contains(rectangle(...range), column, row)
  const found = [...rearranged].filter((cell) => !isInRange(cell))
  if (countCells(range) >= cells.size) return [...found, ...[...cells.values()].filter(isInRange)]
  forEachCell(range, (column, row) => {
    const cell = cells.get(keyOfCell(column, row))
    if (cell) found.push(cell)
  })
  return found
}

export function markCell(planting: Planting, cell: Cell, area: Rectangle, cause: GroundCause): void {
  // One that has not grown yet will see the ground as it is then. So will one that is empty, unless stamps have it grow.
  if (!cell.job || !(cell.plants || cell.work || cause === 'stamp')) return
  if (cause === 'edit') cell.edited = unite(cell.edited, area)
  else if (cause === 'stamp') cell.restamped = unite(cell.restamped, area)
  else cell.tiles.add(cause)
  planting.marked.add(cell)
  planting.markedAsOf = -1
}

export function noteGround(context: Context, planting: Planting, changed: Rectangle, cause: GroundCause): void {
  const isEdit = typeof cause === 'string'
  // A plant on the very edge of an edit must not be lost to rounding. One on the edge of a tile has the same height in both.
  const area = grow(changed, planting.land.pyramid.spacing * (isEdit ? TOLERANCE : -TOLERANCE))
  for (const cell of cellsTouching(planting, area)) markCell(planting, cell, area, cause)
  if (isEdit) noteChanged(context, 'plants', planting.eid, around(planting, changed))
}

export const areaOfTile = (pyramid: Pyramid, { level, column, row }: Tile): Rectangle =>
  rectangleOfCell(gridOfTiles(pyramid, level), column, row)

export const isFinestAndHeld = ({ flags, parents }: Pyramid, { level, slot }: Tile): boolean =>
  level === 0 && (parents[slot] === 0 || (flags[parents[slot]] & HELD) !== 0)

export const isEdited = ({ edited, restamped }: Cell): boolean => !isEmpty(edited) || !isEmpty(restamped)

/** Whether plants must follow a tile now. It forgets one that has been freed, since they stand on its parent already. */
export function isDue({ lands }: Plantings, { land: { pyramid } }: Planting, cell: Cell, tile: Tile): boolean {
  if (pyramid.tiles[tile.slot] === tile)
    return isFinestAndHeld(pyramid, tile) || showsIn(pyramid, tile.slot, lands.views.list, LEAST_PIXELS)
  cell.tiles.delete(tile)
  return false
}

/** The work for a cell's edits and stamps, and for some of its finer tiles. */
export function* followGround(plantings: Plantings, planting: Planting, cell: Cell, tiles: readonly Tile[]): Work {
  const { plants, edited, restamped } = cell
  const own = groundOfCell(planting, cell)
  cell.edited = cell.restamped = NOWHERE
  if (!plants) {
    cell.tiles.clear()
    if (!isEmpty(restamped)) yield* plantCell(plantings, planting, cell)
    return
  }
  function* seatIn(area: Rectangle, asksAll: boolean): Work {
    if (plants && !isEmpty(intersect(area, own))) yield* seat(planting, cell, plants, intersect(area, own), asksAll)
    tellOfPlants(plantings, planting, intersect(area, own))
  }
  if (!isEmpty(restamped)) {
    yield* growAgain(planting, cell, plants, restamped)
    yield* seatIn(aroundCandidates(planting, restamped), true)
  }
  if (!isEmpty(edited)) yield* seatIn(edited, false)
  for (const tile of tiles) {
    yield* seatIn(areaOfTile(planting.land.pyramid, tile), false)
    cell.tiles.delete(tile)
    yield
  }
}
