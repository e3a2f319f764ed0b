// The steps that a box of one size can take from the centre of each cell: a bit for each of eight directions.

import type { Rectangle } from '../spatial/rectangle.js'
import { tileIn } from './blocks.js'
import { forEachBlockIn } from './chunks.js'
import { createEdges, EDGE, takePlane, takeUnread } from './edges.js'
import { cellsInBox, type Place } from './grid.js'
import { BLOCK, BLOCK_CELLS, centreOf, inRange, isOn, keyOfBlock, type Plane } from './planes.js'
import { createBody, HALF, MOVE, type Obstacles, SLACK, sweepEdge } from './sweep.js'

/** The straight steps have the even numbers. */
export const STEP_ACROSS = [1, 1, 0, -1, -1, -1, 0, 1]
export const STEP_DOWN = [0, 1, 1, 1, 0, -1, -1, -1]
/** A block, with the cells around it. */
const SIDE = BLOCK + 2
/** A search of the default limit stays within this many blocks. */
const MOST_BLOCKS = 4096
export const PATH_SLACK = 1e-6

interface BlockMoves {
  /** For SIDE² cells: the steps that meet no tile. */
  readonly free: Uint8Array
  /** For the block's own: those that cut no corner either. */
  readonly moves: Uint8Array
}

/** For one grid and size. Objects come and go unseen, so they are not in it. */
export interface MoveCache {
  readonly grid: Plane
  readonly halfX: number
  readonly halfY: number
  readonly blocks: Map<number, BlockMoves>
}

const OPEN: BlockMoves = { free: new Uint8Array(SIDE * SIDE).fill(255), moves: new Uint8Array(BLOCK_CELLS).fill(255) }
const edges = createEdges()
const body = createBody()
const range = new Float64Array(4)
const place: Place = { x: 0, y: 0 }

/** The cells from which a step could meet something in a box of least x and y, then greatest. */
function cellsAround({ grid, halfX, halfY }: MoveCache, box: ArrayLike<number>): Float64Array {
  range[0] = box[0] - grid.x - halfX
  range[1] = box[1] - grid.y - halfY
  range[2] = box[2] - grid.x + halfX
  range[3] = box[3] - grid.y + halfY
  cellsInBox(grid, range, range)
  for (let i = 0; i < 4; i++) range[i] += i < 2 ? -1 : 1
  return range
}

export function forgetMoves(cache: MoveCache, { left, near, right, far }: Rectangle): void {
  const [firstColumn, firstRow, lastColumn, lastRow] = cellsAround(cache, [left, near, right, far])
  const withNeighbours = [firstColumn - 1, firstRow - 1, lastColumn + 1, lastRow + 1]
  forEachBlockIn(withNeighbours, (column, row) => cache.blocks.delete(keyOfBlock(column, row)))
}

function lookAround({ grid, halfX, halfY }: MoveCache, left: number, top: number): void {
  const { box } = edges
  box.fill(Infinity, 0, 2).fill(-Infinity, 2)
  for (let corner = 0; corner < 4; corner++) {
    const { x, y } = centreOf(grid, left + (corner & 1 ? SIDE : -1), top + (corner & 2 ? SIDE : -1), place)
    box[0] = Math.min(box[0], x - halfX)
    box[1] = Math.min(box[1], y - halfY)
    box[2] = Math.max(box[2], x + halfX)
    box[3] = Math.max(box[3], y + halfY)
  }
  edges.length = 0
}

function blockByEdges(cache: MoveCache, left: number, top: number, free: Uint8Array): void {
  const { numbers, length } = edges
  const origin = centreOf(cache.grid, 0, 0, { x: 0, y: 0 })
  const steps = STEP_ACROSS.map((across, step) => centreOf(cache.grid, across, STEP_DOWN[step], { x: 0, y: 0 }))
  body[HALF] = cache.halfX
  body[HALF + 1] = cache.halfY
  body[SLACK] = PATH_SLACK
  for (let at = 0; at < length; at += EDGE) {
    for (let axis = 0; axis < 2; axis++) {
      range[axis] = Math.min(numbers[at + axis], numbers[at + axis + 2])
      range[axis + 2] = Math.max(numbers[at + axis], numbers[at + axis + 2])
    }
    cellsAround(cache, range)
    for (let row = Math.max(range[1], top); row <= Math.min(range[3], top + SIDE - 1); row++) {
      for (let column = Math.max(range[0], left); column <= Math.min(range[2], left + SIDE - 1); column++) {
        const cell = (row - top) * SIDE + column - left
        centreOf(cache.grid, column, row, place)
        body[0] = place.x
        body[1] = place.y
        for (let step = 0; step < 8; step++) {
          if (!((free[cell] >> step) & 1)) continue
          body[MOVE] = steps[step].x - origin.x
          body[MOVE + 1] = steps[step].y - origin.y
          if (sweepEdge(body, numbers, at)) free[cell] &= ~(1 << step)
        }
      }
    }
  }
}

/** Walls in the grid's own cells need no sweep, for a box that fits in a cell. */
function isInStep({ grid, halfX, halfY }: MoveCache, plane: Plane): boolean {
  const share = [halfX / grid.tileWidth, halfY / grid.tileHeight]
  return (
    (['orientation', 'tileWidth', 'tileHeight', 'x', 'y'] as const).every((field) => plane[field] === grid[field]) &&
    (grid.orientation === 'orthogonal' ? Math.max(share[0], share[1]) : share[0] + share[1]) <= 0.5
  )
}

function blockByWalls(plane: Plane, left: number, top: number, free: Uint8Array): void {
  const { range } = plane
  if (range[0] >= left + SIDE || range[1] >= top + SIDE || range[2] < left || range[3] < top) return
  for (let row = 0; row < SIDE; row++) {
    for (let column = 0; column < SIDE; column++) {
      if (!inRange(plane, left + column, top + row) || !tileIn(plane, left + column, top + row)) continue
      for (let step = 0; step < 8; step++) {
        const across = column - STEP_ACROSS[step]
        const down = row - STEP_DOWN[step]
        if (across >= 0 && down >= 0 && across < SIDE && down < SIDE) free[down * SIDE + across] &= ~(1 << step)
      }
    }
  }
}

/** A diagonal step needs both ways round it to be free too. */
function withoutCutCorners(free: Uint8Array): Uint8Array {
  const moves = new Uint8Array(BLOCK_CELLS)
  for (let cell = 0; cell < BLOCK_CELLS; cell++) {
    const at = (Math.floor(cell / BLOCK) + 1) * SIDE + (cell % BLOCK) + 1
    let bits = free[at]
    for (let step = 1; step < 8; step += 2) {
      const [one, other] = [step - 1, (step + 1) & 7]
      const byOne = (free[at] >> one) & (free[at + STEP_ACROSS[one] + STEP_DOWN[one] * SIDE] >> other)
      const byOther = (free[at] >> other) & (free[at + STEP_ACROSS[other] + STEP_DOWN[other] * SIDE] >> one)
      if (!(byOne & byOther & 1)) bits &= ~(1 << step)
    }
    moves[cell] = bits
  }
  return moves
}

function movesAmongTiles(cache: MoveCache, { cells }: Obstacles, left: number, top: number): BlockMoves {
  const free = OPEN.free.slice()
  for (const plane of cells.blocking)
    if (plane.isWall && isOn(plane) && isInStep(cache, plane)) blockByWalls(plane, left, top, free)
  lookAround(cache, left, top)
  for (const plane of cells.blocking) takePlane(edges, plane, !isInStep(cache, plane))
  takeUnread(edges, cells)
  if (edges.length > 0) blockByEdges(cache, left, top, free)
  return free.every((bits) => bits === 255) ? OPEN : { free, moves: withoutCutCorners(free) }
}

/** By a block's own column and row. */
export function movesOf(cache: MoveCache, obstacles: Obstacles, column: number, row: number): Uint8Array {
  const [key, left, top] = [keyOfBlock(column, row), column * BLOCK - 1, row * BLOCK - 1]
  let known = cache.blocks.get(key)
  if (!known) {
    if (cache.blocks.size >= MOST_BLOCKS) cache.blocks.clear()
    known = movesAmongTiles(cache, obstacles, left, top)
    cache.blocks.set(key, known)
  }
  if (!obstacles.blockers) return known.moves
  lookAround(cache, left, top)
  obstacles.blockers(edges)
  if (edges.length === 0) return known.moves
  const free = known.free.slice()
  blockByEdges(cache, left, top, free)
  return withoutCutCorners(free)
}
