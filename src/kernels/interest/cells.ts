// The same differences for an endless grid of columns, whose cells are worked out and never stored.

import { boxesTouch } from '../spatial/box.js'
import type { Rectangle } from '../spatial/rectangle.js'
import { rectangle } from '../spatial/rectangle.js'
import { boundsOf, covers, FORM, IN_SHAPE, NO_FORM, reachOf, type Shape, UNREACHED, VIEW } from './shape.js'

/** The first column and row, then the last. */
export type CellRange = readonly [number, number, number, number]

export const NO_CELLS: CellRange = [0, 0, -1, -1]
export const ALL_CELLS: CellRange = [-Infinity, -Infinity, Infinity, Infinity]

export interface CellGrid {
  /** The ground's second axis. */
  readonly across: number
  /** The least corner of cell 0, 0. */
  readonly originU: number
  readonly originV: number
  readonly size: number
  /** A column reaches this far up and down. */
  readonly height: number
  /** The cells that there are. */
  readonly limits: CellRange
  /** The greatest column or row that it serves, either way. */
  readonly mostOut: number
}

export interface CellVisitor {
  cross(column: number, row: number, before: number, after: number): void
  /** May take over a range that was not reached before, which is then not visited. */
  putOff?(range: CellRange): boolean
}

const box = new Float64Array(6)
const bounds = new Float64Array(6)

export const countCells = (range: CellRange): number =>
  Math.max(range[2] - range[0] + 1, 0) * Math.max(range[3] - range[1] + 1, 0)

/** The box of a cell, or of a range. The next call overwrites it. */
export function boxOfCells(grid: CellGrid, column: number, row: number, lastColumn = column, lastRow = row) {
  const { across, size } = grid
  box[0] = grid.originU + column * size
  box[3] = grid.originU + (lastColumn + 1) * size
  box[across] = grid.originV + row * size
  box[across + 3] = grid.originV + (lastRow + 1) * size
  box[3 - across] = -grid.height
  box[6 - across] = grid.height
  return box
}

export function rectangleOfCell(
  grid: Pick<CellGrid, 'originU' | 'originV' | 'size'>,
  column: number,
  row: number,
): Rectangle {
  const { originU, originV, size } = grid
  return rectangle(
    originU + column * size,
    originV + row * size,
    originU + (column + 1) * size,
    originV + (row + 1) * size,
  )
}

export const intersectCells = (a: CellRange, b: CellRange): CellRange => [
  Math.max(a[0], b[0]),
  Math.max(a[1], b[1]),
  Math.min(a[2], b[2]),
  Math.min(a[3], b[3]),
]

/** The cells that touch a box, or undefined if they are more than `most` or too far out. */
export function cellsIn(grid: CellGrid, area: Float64Array, most: number): CellRange | undefined {
  const { across, originU, originV, size, limits } = grid
  // A cell that only touches the area's low side is reached too.
  const range: CellRange = [
    Math.max(Math.ceil((area[0] - originU) / size) - 1, limits[0]),
    Math.max(Math.ceil((area[across] - originV) / size) - 1, limits[1]),
    Math.min(Math.floor((area[3] - originU) / size), limits[2]),
    Math.min(Math.floor((area[across + 3] - originV) / size), limits[3]),
  ]
  const count = countCells(range)
  if (count === 0) return NO_CELLS
  return count <= most && Math.max(-range[0], -range[1], range[2], range[3]) <= grid.mostOut ? range : undefined
}

export const cellsAround = (grid: CellGrid, shape: Shape, most: number): CellRange | undefined =>
  shape[FORM] === NO_FORM ? NO_CELLS : cellsIn(grid, boundsOf(shape, bounds), most)

export function forEachCell(range: CellRange, visit: (column: number, row: number) => void): void {
  for (let column = range[0]; column <= range[2]; column++)
    for (let row = range[1]; row <= range[3]; row++) visit(column, row)
}

/** Like `reachOf`. A view's planes pass tall boxes far beside it, so the box around it must touch them too. */
export const reachOfColumn = (shape: Shape, column: Float64Array): number =>
  shape[FORM] === VIEW && !boxesTouch(column, 0, boundsOf(shape, bounds)) ? UNREACHED : reachOf(shape, column, 0)

/** Whether a shape reaches all the columns in `box`. A sphere or a box need only cover them at its own height. */
function coversColumn({ across, height }: CellGrid, shape: Shape): boolean {
  bounds.set(box)
  if (shape[FORM] !== VIEW && height > 0) bounds[3 - across] = bounds[6 - across] = shape[3 - across]
  return covers(shape, bounds, 0)
}

/** Visits each cell that two shapes reach at different levels. Both must have a finite range of cells. */
export function crossCells(grid: CellGrid, from: Shape, to: Shape, visitor: CellVisitor): void {
  // Halves a range, as the walk of a tree would, down to the cells on the border.
  const descend = (c0: number, r0: number, c1: number, r1: number): void => {
    const before = reachOfColumn(from, boxOfCells(grid, c0, r0, c1, r1))
    const after = reachOfColumn(to, box)
    if (
      before + after === UNREACHED ||
      (before + after === IN_SHAPE * 2 && coversColumn(grid, to) && coversColumn(grid, from))
    )
      return
    if (before === UNREACHED && visitor.putOff?.([c0, r0, c1, r1])) return
    if (c0 === c1 && r0 === r1) {
      if (before !== after) visitor.cross(c0, r0, before, after)
    } else if (c1 - c0 > r1 - r0) {
      const middle = Math.floor((c0 + c1) / 2)
      descend(c0, r0, middle, r1)
      descend(middle + 1, r0, c1, r1)
    } else {
      const middle = Math.floor((r0 + r1) / 2)
      descend(c0, r0, c1, middle)
      descend(c0, middle + 1, c1, r1)
    }
  }
  const old = cellsAround(grid, from, Infinity) as CellRange
  const fresh = cellsAround(grid, to, Infinity) as CellRange
  const [a, b] = [old === NO_CELLS ? fresh : old, fresh === NO_CELLS ? old : fresh]
  if (a !== NO_CELLS) descend(Math.min(a[0], b[0]), Math.min(a[1], b[1]), Math.max(a[2], b[2]), Math.max(a[3], b[3]))
}
