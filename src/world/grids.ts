// Endless grids of regions. A cell is worked out from its column and row, and has a row only while it is in reach.

import type { World } from 'bitecs'
import { acrossAxis } from '../spatial/box.js'
import { checkOptions, checkPositive, show } from '../spatial/checks.js'
import { findRow } from './key-index.js'
import { kindIndex } from './kinds.js'
import { CELL, createRow, UNBOUNDED } from './rows.js'
import { report, stateOf, type WorldState } from './state.js'
import { reachOf, takesKind, UNREACHED, type Zone } from './zone.js'
import { boundsOfZone } from './zone-update.js'

/** The `data` of a grid's cell. Columns run along x, and rows along the other ground axis. */
export interface GridCell {
  column: number
  row: number
}

export interface Grid {
  readonly name: string
  readonly kind: number
  readonly cellSize: number
  /** Object rows by column and row. Two numbers are looked up without the garbage of a key. */
  readonly cells: Map<number, Map<number, number>>
}

/** The most cells that one detector may span in one grid. */
const CELL_LIMIT = 2 ** 18
const area = new Float64Array(6)
const box = new Float64Array(6)

/** Adds one region for each ground cell, with the key `kind:column,row`. Cell 0, 0 spans 0 to `cellSize`. */
export function addGrid(world: World, options: { kind: string; cellSize: number }): void {
  const state = stateOf(world)
  checkOptions('addGrid', options, ['kind', 'cellSize'])
  const cellSize = checkPositive('cellSize', options.cellSize)
  const kind = kindIndex(state, options.kind)
  if (state.grids.some((grid) => grid.kind === kind)) {
    throw new Error(`nearlands: kind ${show(options.kind)} has a grid already. Give each grid its own kind.`)
  }
  state.grids.push({ name: options.kind, kind, cellSize, cells: new Map() })
  state.refresh.dirty = true
}

const cellKey = (grid: Grid, column: number, row: number): string => `${grid.name}:${column},${row}`

export const rowOfCell = (grid: Grid, column: number, row: number): number => grid.cells.get(column)?.get(row) ?? 0

/** False where the cell was destroyed, or where an ordinary object has its key and so stands in for it. */
export function cellIsFree(state: WorldState, grid: Grid, column: number, row: number): boolean {
  const key = cellKey(grid, column, row)
  return !state.destroyed.has(key) && !findRow(state.rows.keys, key)
}

export function createCell(state: WorldState, grid: Grid, column: number, row: number): number {
  const { cellSize } = grid
  const centre = [(column + 0.5) * cellSize, 0, 0]
  centre[acrossAxis(state.settings.up)] = (row + 0.5) * cellSize
  const [x, y, z] = centre
  const cell = {
    key: cellKey(grid, column, row),
    kind: grid.name,
    x,
    y,
    z,
    size: [cellSize, cellSize],
    data: { column, row },
  }
  const created = createRow(state.rows, cell, grid.kind, CELL, 0)
  grid.cells.set(column, (grid.cells.get(column) ?? new Map<number, number>()).set(row, created))
  return created
}

export function forgetCell(state: WorldState, objectRow: number): void {
  const { places, kinds } = state.rows
  for (const { kind, cells, cellSize } of state.grids) {
    if (kind !== kinds[objectRow]) continue
    const column = Math.floor(places[objectRow * 4] / cellSize)
    cells.get(column)?.delete(Math.floor(places[objectRow * 4 + acrossAxis(state.settings.up)] / cellSize))
    if (cells.get(column)?.size === 0) cells.delete(column)
  }
}

export function boxOfCell(state: WorldState, grid: Grid, column: number, row: number): Float64Array {
  const across = acrossAxis(state.settings.up)
  box[0] = column * grid.cellSize
  box[3] = (column + 1) * grid.cellSize
  box[across] = row * grid.cellSize
  box[across + 3] = (row + 1) * grid.cellSize
  box[6 - across] = state.settings.flat ? 0 : UNBOUNDED / 2
  box[3 - across] = -box[6 - across]
  return box
}

/** The grid, column and row that a key names, if it names a cell. */
export function parseCellKey(state: WorldState, key: string): [Grid, number, number] | undefined {
  const [, name, column, row] = /^(.*):(-?\d+),(-?\d+)$/s.exec(key) ?? []
  const grid = state.grids.find((candidate) => candidate.name === name)
  return grid && cellKey(grid, +column, +row) === key ? [grid, +column, +row] : undefined
}

export type CellVisitor = (
  state: WorldState,
  zone: Zone,
  grid: Grid,
  column: number,
  row: number,
  reach: number,
) => void

function spansFewCells(across: number, cellSize: number): boolean {
  const far = Math.max(-area[0], area[3], -area[across], area[across + 3]) / cellSize
  return (
    ((area[3] - area[0]) / cellSize + 1) * ((area[across + 3] - area[across]) / cellSize + 1) <= CELL_LIMIT &&
    far < 2 ** 50
  )
}

/** Visits each cell that a zone reaches, in the grids whose kind it takes. */
export function forEachCell(state: WorldState, zone: Zone, visit: CellVisitor): void {
  const across = acrossAxis(state.settings.up)
  for (let g = 0; g < state.grids.length; g++) {
    const grid = state.grids[g]
    const { cellSize } = grid
    if (!takesKind(zone, grid.kind)) continue
    boundsOfZone(zone, area)
    for (let axis = 0; axis < 3; axis++) area[zone.sweep[axis] < 0 ? axis : axis + 3] += zone.sweep[axis]
    // A look-ahead that spans too many cells is given up before the shape itself is.
    if (!spansFewCells(across, cellSize)) boundsOfZone(zone, area)
    if (!spansFewCells(across, cellSize)) {
      reportTooManyCells(state, zone, grid)
      continue
    }
    // A cell that only touches the area's low side is reached too.
    const firstRow = Math.ceil(area[across] / cellSize) - 1
    const lastRow = Math.floor(area[across + 3] / cellSize)
    const lastColumn = Math.floor(area[3] / cellSize)
    for (let column = Math.ceil(area[0] / cellSize) - 1; column <= lastColumn; column++) {
      for (let row = firstRow; row <= lastRow; row++) {
        const reach = reachOf(zone, boxOfCell(state, grid, column, row), 0)
        if (reach !== UNREACHED) visit(state, zone, grid, column, row, reach)
      }
    }
  }
}

function reportTooManyCells(state: WorldState, zone: Zone, grid: Grid): void {
  if (zone.tooManyCells) return
  zone.tooManyCells = true
  const problem = `detector ${zone.eid} spans more than ${CELL_LIMIT} cells of the grid ${show(grid.name)}, so it opens none`
  report(state, new Error(`nearlands: ${problem}. Use larger cells, a smaller shape or a finite far plane.`))
}
