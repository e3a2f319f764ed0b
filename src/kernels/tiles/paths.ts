// A* over the centres of cells. A search takes a page of its tables for each block that it enters.
import { withRoom } from '../../util/arrays.js'
import { refuse } from '../../util/checks.js'
import { addToHeap, createHeap, takeFromHeap } from '../../util/heap.js'
import type { Place } from './grid.js'
import { type MoveCache, movesOf, PATH_SLACK, STEP_ACROSS, STEP_DOWN } from './moves.js'
import { BLOCK, BLOCK_BITS, BLOCK_CELLS, cellInBlock, centreOf, keyOfBlock } from './planes.js'
import { advance, createBody, isInUnread, type Obstacles } from './sweep.js'

export interface Search {
  readonly obstacles: Obstacles
  readonly cache: MoveCache
  /** The first column and row that a path may use, then the last. It is ignored if an end lies outside. */
  readonly bounds: readonly number[]
  readonly limit: number
  readonly cost: ((column: number, row: number) => number) | undefined
}

// A node's state: the step that led to it, and these.
const SEEN = 8
const CLOSED = 16
const START = 32
/** Of equally good nodes, the one that is nearer the goal comes first. */
const EAGERNESS = 1 + 1e-9

// By node, which is a page's number and a cell of it.
let lengths = new Float64Array(BLOCK_CELLS)
let states = new Uint8Array(BLOCK_CELLS)
let moves = new Uint8Array(BLOCK_CELLS)
/** For each page: its first column and row, and the nine pages around it, or -1. */
let pages = new Int32Array(0)
const PAGE = 11
const pagesByKey = new Map<number, number>()
const heap = /* @__PURE__ */ createHeap()
const body = createBody()

function pageAt({ cache, obstacles }: Search, column: number, row: number): number {
  const key = keyOfBlock(column, row)
  const known = pagesByKey.get(key)
  if (known !== undefined) return known
  const page = pagesByKey.size
  pagesByKey.set(key, page)
  const end = (page + 1) * BLOCK_CELLS
  lengths = withRoom(lengths, end)
  states = withRoom(states, end).fill(0, end - BLOCK_CELLS, end)
  moves = withRoom(moves, end)
  moves.set(movesOf(cache, obstacles, column, row), end - BLOCK_CELLS)
  pages = withRoom(pages, (page + 1) * PAGE).fill(-1, page * PAGE, (page + 1) * PAGE)
  pages[page * PAGE] = column * BLOCK
  pages[page * PAGE + 1] = row * BLOCK
  return page
}

const nodeAt = (search: Search, column: number, row: number): number =>
  pageAt(search, column >> BLOCK_BITS, row >> BLOCK_BITS) * BLOCK_CELLS + cellInBlock(column, row)

function isFree({ obstacles, cache }: Search, from: Place, to: Place): boolean {
  body.set([from.x, from.y, cache.halfX, cache.halfY, to.x - from.x, to.y - from.y, PATH_SLACK])
  return !advance(obstacles, body)
}

/** The cell of a point, as x and y, or else the nearest around it that `fits`. */
function cellFor({ cache: { grid } }: Search, point: Place, fits: (centre: Place) => boolean): Place | undefined {
  const [x, y] = [(point.x - grid.x) / grid.tileWidth, (point.y - grid.y) / grid.tileHeight]
  const [column, row] = (grid.orientation === 'isometric' ? [y + x, y - x] : [x, y]).map(Math.floor)
  const centre = ({ x, y }: Place): Place => centreOf(grid, x, y, { x: 0, y: 0 })
  if (fits(centre({ x: column, y: row }))) return { x: column, y: row }
  const gap = (cell: Place): number => Math.hypot(centre(cell).x - point.x, centre(cell).y - point.y)
  return STEP_ACROSS.map((across, step) => ({ x: column + across, y: row + STEP_DOWN[step] }))
    .sort((a, b) => gap(a) - gap(b))
    .find((cell) => fits(centre(cell)))
}

function canEnter(search: Search, { x, y }: Place): boolean {
  return STEP_ACROSS.some((across, step) => {
    const node = nodeAt(search, x - across, y - STEP_DOWN[step])
    return (moves[node] >> step) & 1
  })
}

function costOf(cost: NonNullable<Search['cost']>, column: number, row: number): number {
  const value = cost(column, row)
  return value >= 1 ? value : refuse(`the cost of cell ${column}, ${row}`, value, '1 or more (Infinity blocks it)')
}

function explore(search: Search, start: Place, goal: Place): boolean {
  const { cost, limit, cache } = search
  const origin = centreOf(cache.grid, 0, 0, { x: 0, y: 0 })
  const spans = Float64Array.from(STEP_ACROSS, (across, step) => {
    const { x, y } = centreOf(cache.grid, across, STEP_DOWN[step], { x: 0, y: 0 })
    return Math.hypot(x - origin.x, y - origin.y)
  })
  const holds = ({ x, y }: Place): boolean =>
    x >= search.bounds[0] && y >= search.bounds[1] && x <= search.bounds[2] && y <= search.bounds[3]
  const [left, top, right, bottom] = (holds(start) && holds(goal) ? search.bounds : [-1e9, -1e9, 1e9, 1e9]).map(
    (end) => end | 0,
  )
  const [goalColumn, goalRow] = [goal.x | 0, goal.y | 0]
  const [first, last] = [nodeAt(search, start.x, start.y), nodeAt(search, goalColumn, goalRow)]
  lengths[first] = heap.keys[0] = heap.count = 0
  states[first] = SEEN | START
  addToHeap(heap, first)
  // The next cell of a corridor is taken at once: a corridor is one long step, and needs no place in the heap.
  for (let looked = 0, corridor = -1; corridor >= 0 || heap.count > 0; ) {
    const node = corridor >= 0 ? corridor : takeFromHeap(heap)
    if (node === last) return true
    if (states[node] & CLOSED) continue
    if (corridor < 0) states[node] |= CLOSED
    corridor = -1
    if (++looked > limit) return false
    const page = (node >> (BLOCK_BITS * 2)) * PAGE
    const firstColumn = pages[page]
    const firstRow = pages[page + 1]
    const sofar = lengths[node]
    // Never straight back.
    for (
      let bits = moves[node] & (node === first ? 255 : ~(1 << ((states[node] + 4) & 7)));
      bits !== 0;
      bits &= bits - 1
    ) {
      const step = 31 - Math.clz32(bits & -bits)
      const across = (node & (BLOCK - 1)) + STEP_ACROSS[step]
      const down = ((node >> BLOCK_BITS) & (BLOCK - 1)) + STEP_DOWN[step]
      const column = firstColumn + across
      const row = firstRow + down
      if (column < left || row < top || column > right || row > bottom) continue
      const link = page + 6 + (across >> BLOCK_BITS) + (down >> BLOCK_BITS) * 3
      if (pages[link] < 0) {
        const other = pageAt(search, column >> BLOCK_BITS, row >> BLOCK_BITS)
        pages[link] = other
      }
      const next = pages[link] * BLOCK_CELLS + cellInBlock(column, row)
      const state = states[next]
      if (state & CLOSED) continue
      const length = sofar + spans[step] * (cost ? costOf(cost, column, row) : 1)
      if (length === Infinity || (state !== 0 && length >= lengths[next] - 1e-9)) continue
      lengths[next] = length
      states[next] = SEEN | step
      const onward = moves[next] & ~(1 << ((step + 4) & 7))
      if (corridor < 0 && next !== last && (onward & (onward - 1)) === 0) {
        corridor = next
        continue
      }
      const columns = Math.abs(goalColumn - column)
      const rows = Math.abs(goalRow - row)
      const slanted = Math.min(columns, rows)
      const slant = spans[goalColumn > column === goalRow > row ? 1 : 3]
      heap.keys[heap.count] =
        length + (slanted * slant + (columns - slanted) * spans[0] + (rows - slanted) * spans[2]) * EAGERNESS
      addToHeap(heap, next)
    }
  }
  return false
}

/** The centres of the cells in which the path begins, turns and ends. */
function turnsTo(search: Search, goal: Place): Place[] {
  const turns: Place[] = []
  for (let { x, y } = goal, last = -1, page = 0; ; ) {
    if ((x - pages[page * PAGE]) >>> BLOCK_BITS || (y - pages[page * PAGE + 1]) >>> BLOCK_BITS)
      page = pageAt(search, x >> BLOCK_BITS, y >> BLOCK_BITS)
    const state = states[page * BLOCK_CELLS + cellInBlock(x, y)]
    const step = state & START ? -2 : state & 7
    if (step !== last) turns.push(centreOf(search.cache.grid, x, y, { x: 0, y: 0 }))
    if (step < 0) return turns.reverse()
    x -= STEP_ACROSS[step]
    y -= STEP_DOWN[step]
    last = step
  }
}

/** The turns of the way that goes diagonally and then straight. None is shorter, so if it is free there is no search. */
function directTurns({ cache, obstacles, cost, limit }: Search, start: Place, goal: Place): Place[] | undefined {
  const length = Math.max(Math.abs(goal.x - start.x), Math.abs(goal.y - start.y))
  if (length > (cost ? 0 : limit)) return undefined
  const turns: Place[] = []
  let [x, y, key, step] = [start.x, start.y, NaN, -1]
  for (let steps: Uint8Array = moves; x !== goal.x || y !== goal.y; x += STEP_ACROSS[step], y += STEP_DOWN[step]) {
    const [across, down] = [Math.sign(goal.x - x), Math.sign(goal.y - y)]
    if (across !== STEP_ACROSS[step] || down !== STEP_DOWN[step]) {
      step = STEP_ACROSS.findIndex((one, i) => one === across && STEP_DOWN[i] === down)
      turns.push(centreOf(cache.grid, x, y, { x: 0, y: 0 }))
    }
    const block = keyOfBlock(x >> BLOCK_BITS, y >> BLOCK_BITS)
    if (block !== key) steps = movesOf(cache, obstacles, x >> BLOCK_BITS, y >> BLOCK_BITS)
    key = block
    if (!((steps[cellInBlock(x, y)] >> step) & 1)) return undefined
  }
  return [...turns, centreOf(cache.grid, x, y, { x: 0, y: 0 })]
}

export function searchPath(search: Search, from: Place, to: Place): Place[] | undefined {
  if ([from, to].some(({ x, y }) => isInUnread(search.obstacles.cells, Float64Array.of(x, y)))) return undefined
  pagesByKey.clear()
  const start = cellFor(search, from, (centre) => isFree(search, from, centre))
  const goal = cellFor(search, to, (centre) => isFree(search, centre, to) && isFree(search, to, centre))
  if (!start || !goal) return undefined
  const direct = directTurns(search, start, goal)
  if (!direct && !(canEnter(search, goal) && explore(search, start, goal))) return undefined
  const turns = direct ?? turnsTo(search, goal)
  const points = [{ x: from.x, y: from.y }, ...turns, { x: to.x, y: to.y }]
  // Nobody wants to step back to the centre of the cell that they stand in.
  if (isFree(search, points[0], points[2])) points.splice(1, 1)
  if (points.length > 2 && isFree(search, points[points.length - 3], to)) points.splice(-2, 1)
  return points
}
