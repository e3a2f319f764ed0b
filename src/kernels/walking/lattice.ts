// The places between which a box of one size steps, and the steps that it can take from each: a bit for each of eight
// directions. The places are nodes, in blocks of 16 × 16.

import { withRoom } from '../../util/arrays.js'
import type { Rectangle } from '../spatial/rectangle.js'
import { BLOCK, BLOCK_BITS, BLOCK_CELLS } from './blocks.js'
import { createEdges, EDGE, type Edges, type Place, Spot } from './edges.js'
import { createBody, HALF, LEAST_SLACK, MOVE, type Obstacles, SLACK, sweepEdge } from './sweep.js'

/** The straight steps have the even numbers. */
export const STEP_ACROSS = Int8Array.of(1, 1, 0, -1, -1, -1, 0, 1)
export const STEP_DOWN = Int8Array.of(0, 1, 1, 1, 0, -1, -1, -1)
/** A block, with the nodes around it. */
const SIDE = BLOCK + 2
/** Among shapes, a gap may lie anywhere. Where the cells' own lattice has no way, one with this many nodes to a cell is tried. */
export const FINE = 4

/** Cells: the middle of the first, and the steps to those of the next column and row. */
export interface CellFrame {
  readonly origin: Place
  readonly across: Place
  readonly down: Place
}

/** The same for nodes, and for one box. */
export interface Lattice extends CellFrame {
  readonly halfX: number
  readonly halfY: number
  /** Nodes to a cell; and where node 0, 0 lies, in cells from the middle of cell 0, 0. */
  readonly fineness: number
  readonly shift: Place
  /** Each step's length. */
  readonly spans: Float64Array
}

/** A box that needs an even number of cells steps on their corners, so it fits each door that is wide enough. */
export function createLattice(cells: CellFrame, halfX: number, halfY: number, fineness: number): Lattice {
  const isSquare = cells.across.y === 0 && cells.down.x === 0
  const shiftFor = (half: number, side: number): number =>
    isSquare && fineness === 1 && Math.ceil((2 * (half - LEAST_SLACK)) / side) % 2 === 0 ? 0.5 : 0
  const shift = { x: shiftFor(halfX, cells.across.x), y: shiftFor(halfY, cells.down.y) }
  const across = { x: cells.across.x / fineness, y: cells.across.y / fineness }
  const down = { x: cells.down.x / fineness, y: cells.down.y / fineness }
  const spans = Float64Array.from(STEP_ACROSS, (columns, step) =>
    Math.hypot(columns * across.x + STEP_DOWN[step] * down.x, columns * across.y + STEP_DOWN[step] * down.y),
  )
  return {
    origin: placeOf(cells, shift.x, shift.y, { x: 0, y: 0 }),
    across,
    down,
    halfX,
    halfY,
    fineness,
    shift,
    spans,
  }
}

export function placeOf({ origin, across, down }: CellFrame, column: number, row: number, out: Place): Place {
  out.x = origin.x + column * across.x + row * down.x
  out.y = origin.y + column * across.y + row * down.y
  return out
}

/** Writes a point's column and row as x and y, with their fractions. `out` may be the point. */
export function locate({ origin, across, down }: CellFrame, point: Place, out: Place): Place {
  const x = point.x - origin.x
  const y = point.y - origin.y
  const area = across.x * down.y - across.y * down.x
  out.x = (x * down.y - y * down.x) / area
  out.y = (y * across.x - x * across.y) / area
  return out
}

/** The length of the shortest way over so many columns and rows, where nothing blocks. */
export function leastLength({ spans }: Lattice, columns: number, rows: number): number {
  const across = Math.abs(columns)
  const down = Math.abs(rows)
  const slanted = Math.min(across, down)
  return slanted * spans[columns > 0 === rows > 0 ? 1 : 3] + (across - slanted) * spans[0] + (down - slanted) * spans[2]
}

const corner = new Spot()

/** Writes the nodes whose steps could meet something in a box. Both are least x and y, then greatest, and may be one array. */
function nodesAround(lattice: Lattice, box: Float64Array, out: Float64Array): Float64Array {
  const [left, top, right, bottom] = box
  out.fill(Infinity, 0, 2).fill(-Infinity, 2)
  for (let k = 0; k < 4; k++) {
    corner.x = k & 1 ? right + lattice.halfX : left - lattice.halfX
    corner.y = k & 2 ? bottom + lattice.halfY : top - lattice.halfY
    const { x, y } = locate(lattice, corner, corner)
    out[0] = Math.min(out[0], Math.ceil(x) - 1)
    out[1] = Math.min(out[1], Math.ceil(y) - 1)
    out[2] = Math.max(out[2], Math.floor(x) + 1)
    out[3] = Math.max(out[3], Math.floor(y) + 1)
  }
  return out
}

/** The first column and row, then the last, of the blocks whose moves a change in an area may alter. */
export function blocksAround(lattice: Lattice, { left, near, right, far }: Rectangle): number[] {
  const box = Float64Array.of(left, near, right, far)
  return Array.from(nodesAround(lattice, box, box), (node, i) => Math.floor((node + (i < 2 ? -1 : 1)) / BLOCK))
}

/** Writes the box in which anything can alter a block's moves. */
export function boxAroundBlock(lattice: Lattice, column: number, row: number, out: Float64Array): Float64Array {
  out.fill(Infinity, 0, 2).fill(-Infinity, 2)
  for (let k = 0; k < 4; k++) {
    const { x, y } = placeOf(
      lattice,
      (column << BLOCK_BITS) + (k & 1 ? SIDE - 1 : -2),
      (row << BLOCK_BITS) + (k & 2 ? SIDE - 1 : -2),
      corner,
    )
    out[0] = Math.min(out[0], x - lattice.halfX)
    out[1] = Math.min(out[1], y - lattice.halfY)
    out[2] = Math.max(out[2], x + lattice.halfX)
    out[3] = Math.max(out[3], y + lattice.halfY)
  }
  return out
}

export interface BlockMoves {
  /** For the block and the nodes around it: the steps that meet nothing. */
  readonly free: Uint8Array
  /** For the block's own: those that cut no corner either. */
  readonly moves: Uint8Array
  /** Something other than whole cells blocks here, so a finer lattice may find more ways. */
  readonly hasShapes: boolean
}

export const OPEN: BlockMoves = {
  free: new Uint8Array(SIDE * SIDE).fill(255),
  moves: new Uint8Array(BLOCK_CELLS).fill(255),
  hasShapes: false,
}

/** Whether a whole cell blocks. The lattice's cells must be square to the axes. */
export type Walls = (column: number, row: number) => boolean

/** The first and the last cell that the box covers at each of a row of nodes. */
function cellsUnder(first: number, fineness: number, shift: number, halfInCells: number): number[][] {
  const middles = Array.from({ length: SIDE + 2 }, (_, i) => (first + i) / fineness + shift + 0.5)
  return [middles.map((at) => Math.floor(at - halfInCells)), middles.map((at) => Math.floor(at + halfInCells))]
}

let sums: Int32Array = new Int32Array(0)

/** Whole cells need no sweep: a table of sums tells whether there is one under the box, however large that is. */
function blockByWalls(lattice: Lattice, walls: Walls, left: number, top: number, free: Uint8Array): void {
  const { fineness, shift, halfX, halfY, across, down } = lattice
  const [lefts, rights] = cellsUnder(left - 1, fineness, shift.x, (halfX - LEAST_SLACK) / (across.x * fineness))
  const [tops, bottoms] = cellsUnder(top - 1, fineness, shift.y, (halfY - LEAST_SLACK) / (down.y * fineness))
  const width = rights[SIDE + 1] - lefts[0] + 2
  const height = bottoms[SIDE + 1] - tops[0] + 2
  sums = withRoom(sums, width * height).fill(0, 0, width * height)
  for (let j = 1; j < height; j++) {
    for (let i = 1, inRow = 0; i < width; i++) {
      if (walls(lefts[0] + i - 1, tops[0] + j - 1)) inRow++
      sums[j * width + i] = sums[(j - 1) * width + i] + inRow
    }
  }
  if (sums[width * height - 1] === 0) return
  for (let j = 0; j < SIDE + 2; j++) {
    const [above, below] = [(tops[j] - tops[0]) * width, (bottoms[j] - tops[0] + 1) * width]
    for (let i = 0; i < SIDE + 2; i++) {
      const [before, after] = [lefts[i] - lefts[0], rights[i] - lefts[0] + 1]
      if (sums[below + after] - sums[below + before] === sums[above + after] - sums[above + before]) continue
      for (let step = 0; step < 8; step++) {
        const column = i - 1 - STEP_ACROSS[step]
        const row = j - 1 - STEP_DOWN[step]
        if (column >= 0 && row >= 0 && column < SIDE && row < SIDE) free[row * SIDE + column] &= ~(1 << step)
      }
    }
  }
}

const edges = createEdges()
const body = createBody()
const range = new Float64Array(4)

function blockByEdge(lattice: Lattice, among: Edges, at: number, left: number, top: number, free: Uint8Array): void {
  const { across, down } = lattice
  for (let axis = 0; axis < 2; axis++) {
    range[axis] = Math.min(among.numbers[at + axis], among.numbers[at + axis + 2])
    range[axis + 2] = Math.max(among.numbers[at + axis], among.numbers[at + axis + 2])
  }
  nodesAround(lattice, range, range)
  for (let row = Math.max(range[1], top); row <= Math.min(range[3], top + SIDE - 1); row++) {
    for (let column = Math.max(range[0], left); column <= Math.min(range[2], left + SIDE - 1); column++) {
      const node = (row - top) * SIDE + column - left
      placeOf(lattice, column, row, corner)
      body[0] = corner.x
      body[1] = corner.y
      for (let step = 0; step < 8; step++) {
        if (!((free[node] >> step) & 1)) continue
        body[MOVE] = STEP_ACROSS[step] * across.x + STEP_DOWN[step] * down.x
        body[MOVE + 1] = STEP_ACROSS[step] * across.y + STEP_DOWN[step] * down.y
        if (sweepEdge(body, among, at)) free[node] &= ~(1 << step)
      }
    }
  }
}

/** A diagonal step needs both ways round it to be free too. */
function withoutCutCorners(free: Uint8Array): Uint8Array {
  const moves = new Uint8Array(BLOCK_CELLS)
  for (let node = 0; node < BLOCK_CELLS; node++) {
    const at = ((node >> BLOCK_BITS) + 1) * SIDE + (node & (BLOCK - 1)) + 1
    let bits = free[at]
    for (let step = 1; step < 8; step += 2) {
      const one = step - 1
      const other = (step + 1) & 7
      const byOne = (free[at] >> one) & (free[at + STEP_ACROSS[one] + STEP_DOWN[one] * SIDE] >> other)
      const byOther = (free[at] >> other) & (free[at + STEP_ACROSS[other] + STEP_DOWN[other] * SIDE] >> one)
      if (!(byOne & byOther & 1)) bits &= ~(1 << step)
    }
    moves[node] = bits
  }
  return moves
}

export function movesAmongWalls(lattice: Lattice, walls: Walls, column: number, row: number): BlockMoves {
  const free = OPEN.free.slice()
  blockByWalls(lattice, walls, (column << BLOCK_BITS) - 1, (row << BLOCK_BITS) - 1, free)
  return free.every((bits) => bits === 255) ? OPEN : { free, moves: withoutCutCorners(free), hasShapes: false }
}

/** Those of a block's moves that meet none of some more obstacles. */
export function movesAmongShapes(
  lattice: Lattice,
  shapes: Obstacles,
  column: number,
  row: number,
  before: BlockMoves,
): BlockMoves {
  boxAroundBlock(lattice, column, row, edges.box)
  edges.length = 0
  shapes(edges)
  if (edges.length === 0) return before
  const free = before.free.slice()
  body[HALF] = lattice.halfX
  body[HALF + 1] = lattice.halfY
  body[SLACK] = LEAST_SLACK
  for (let at = 0; at < edges.length; at += EDGE)
    blockByEdge(lattice, edges, at, (column << BLOCK_BITS) - 1, (row << BLOCK_BITS) - 1, free)
  return { free, moves: withoutCutCorners(free), hasShapes: true }
}

/** What a search walks on. */
export interface Ways {
  readonly lattice: Lattice
  /** The first column and row of the nodes that may be used, then the last. */
  readonly bounds: readonly number[]
  /** Undefined while the ground there has not loaded. */
  movesOf(column: number, row: number): BlockMoves | undefined
}

export const ENDLESS: readonly number[] = [-(2 ** 30), -(2 ** 30), 2 ** 30, 2 ** 30]

/** From the first and last cells to the nodes that lie in them. */
export function boundsOfNodes({ fineness, shift }: Lattice, cells: readonly number[] | undefined): readonly number[] {
  const margin = fineness > 1 ? 1 : 0
  return (
    cells?.map((end, i) => {
      const node = (end - (i & 1 ? shift.y : shift.x)) * fineness
      return i < 2 ? Math.ceil(node) - margin : Math.floor(node) + margin
    }) ?? ENDLESS
  )
}

/** Moves a place into the bounds. Returns whether it lay outside. */
export function bringInside({ lattice, bounds }: Pick<Ways, 'lattice' | 'bounds'>, place: Place): boolean {
  const { x, y } = locate(lattice, place, corner)
  const column = Math.min(Math.max(x, bounds[0] - 0.5), bounds[2] + 0.5)
  const row = Math.min(Math.max(y, bounds[1] - 0.5), bounds[3] + 0.5)
  if (Math.abs(column - x) + Math.abs(row - y) < 1e-6) return false
  placeOf(lattice, column, row, place)
  return true
}
