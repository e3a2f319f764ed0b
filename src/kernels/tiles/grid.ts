// Where the cells of a map lie, in each of Tiled's orientations.
import type { Place } from '../walking/edges.js'
import type { TiledChunkData } from './types.js'

export type Grid = Pick<TiledChunkData, 'orientation' | 'tileWidth' | 'tileHeight' | 'stagger'>
export type { Place }

const corner: Place = { x: 0, y: 0 }

/** Tiled cuts a whole number of pixels off each end of a staggered cell, so it may be one smaller than its tile. */
const evenedOut = (length: number, stagger: NonNullable<Grid['stagger']>, axis: 'x' | 'y'): number =>
  length - ((length - (stagger.axis === axis ? stagger.side : 0)) & 1)

/** Writes the top left corner of the box around a cell. An isometric map counts from the top corner of cell 0, 0. */
export function placeCell(
  { orientation, tileWidth, tileHeight, stagger }: Grid,
  column: number,
  row: number,
  out: Place,
): Place {
  if (stagger) {
    const width = evenedOut(tileWidth, stagger, 'x')
    const height = evenedOut(tileHeight, stagger, 'y')
    const across = stagger.axis === 'x'
    const shifted = ((across ? column : row) & 1) ^ +stagger.even
    const step = (((across ? width : height) - stagger.side) >> 1) + stagger.side
    out.x = across ? column * step : (column + shifted / 2) * width
    out.y = across ? (row + shifted / 2) * height : row * step
  } else if (orientation === 'isometric') {
    out.x = ((column - row - 1) * tileWidth) / 2
    out.y = ((column + row) * tileHeight) / 2
  } else {
    out.x = column * tileWidth
    out.y = row * tileHeight
  }
  return out
}

/** Corners of the boxes of some cells, which span the same box as a whole block of them. */
export function cornersOfCells(grid: Grid, column: number, row: number, width: number, height: number): Place[] {
  const ends = (first: number, count: number): number[] =>
    [0, 1, count - 2, count - 1].filter((step) => step >= 0 && step < count).map((step) => first + step)
  return ends(column, width).flatMap((across) =>
    ends(row, height).flatMap((down) => {
      const { x, y } = placeCell(grid, across, down, { x: 0, y: 0 })
      return [
        { x, y },
        { x: x + grid.tileWidth, y: y + grid.tileHeight },
      ]
    }),
  )
}

/** A cell's rectangle, diamond or hexagon, given the top left corner of its box. */
export function outlineOfCell({ orientation, tileWidth, tileHeight, stagger }: Grid, x: number, y: number): Place[] {
  const [width, height] = stagger
    ? [evenedOut(tileWidth, stagger, 'x'), evenedOut(tileHeight, stagger, 'y')]
    : [tileWidth, tileHeight]
  const cutOf = (length: number, axis: string): number =>
    orientation === 'orthogonal' ? 0 : stagger?.axis === axis ? (length - stagger.side) >> 1 : length / 2
  const [cutX, cutY] = [cutOf(width, 'x'), cutOf(height, 'y')]
  const across = [cutX, width - cutX, width, width, width - cutX, cutX, 0, 0]
  const down = [0, 0, cutY, height - cutY, height, height, height - cutY, cutY]
  return across.map((dx, i) => ({ x: x + dx, y: y + down[i] }))
}

/**
 * Writes the first column and row, then the last, of the cells whose boxes may reach into a box. Both are least x and
 * y, then greatest, and the box counts from the grid's own corner. `out` may be the box itself.
 */
export function cellsInBox(grid: Grid, box: Float64Array, out: Float64Array): Float64Array {
  const { tileWidth, tileHeight, stagger } = grid
  let left = box[0] / tileWidth
  let top = box[1] / tileHeight
  let right = box[2] / tileWidth
  let bottom = box[3] / tileHeight
  if (stagger) {
    const across = placeCell(grid, 2, 0, corner).x - placeCell(grid, 0, 0, corner).x
    const down = placeCell(grid, 0, 2, corner).y - placeCell(grid, 0, 0, corner).y
    left = (box[0] * 2) / across - 2
    top = (box[1] * 2) / down - 2
    right = (box[2] * 2) / across
    bottom = (box[3] * 2) / down
  } else if (grid.orientation === 'isometric') {
    // The corners of a cell's box lie half a cell outside its diamond.
    const firstRow = top - right - 0.5
    const lastRow = bottom - left + 0.5
    left += top - 0.5
    right += bottom + 0.5
    top = firstRow
    bottom = lastRow
  }
  out[0] = Math.floor(left)
  out[1] = Math.floor(top)
  out[2] = Math.floor(right)
  out[3] = Math.floor(bottom)
  return out
}

/** Writes the cell that is some steps from another, as x and y. A staggered map's steps are those of an isometric one. */
export function stepFrom(
  { stagger }: Grid,
  column: number,
  row: number,
  across: number,
  down: number,
  out: Place,
): Place {
  out.x = column + across
  out.y = row + down
  if (!stagger) return out
  const shiftOf = (line: number): number => (line & 1) ^ +stagger.even
  if (stagger.axis === 'y') {
    out.y = row + across + down
    out.x = column + (shiftOf(row) + across - down - shiftOf(out.y)) / 2
  } else {
    out.x = column + across - down
    out.y = row + (shiftOf(column) + across + down - shiftOf(out.x)) / 2
  }
  return out
}

/** The reverse of `stepFrom`: writes the steps across and down from one cell to another. */
export function stepsBetween({ stagger }: Grid, column: number, row: number, to: Place, out: Place): Place {
  const [columns, rows] = [to.x - column, to.y - row]
  const shiftOf = (line: number): number => (line & 1) ^ +(stagger?.even ?? 0)
  const difference = stagger?.axis === 'y' ? columns * 2 + shiftOf(to.y) - shiftOf(row) : columns
  const sum = stagger?.axis === 'x' ? rows * 2 + shiftOf(to.x) - shiftOf(column) : rows
  out.x = stagger ? (sum + difference) / 2 : columns
  out.y = stagger ? (sum - difference) / 2 : rows
  return out
}
