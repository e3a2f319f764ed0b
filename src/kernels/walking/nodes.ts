// The tables of a search. It takes a page of them for each block that it enters, and a node is a page's number and a cell of it.

import { withRoom } from '../../util/arrays.js'
import { BLOCK, BLOCK_BITS, BLOCK_CELLS, cellInBlock, keyOfBlock } from './blocks.js'
import { STEP_ACROSS, STEP_DOWN, type Ways } from './lattice.js'

export interface Nodes {
  ways: Ways
  readonly pagesByKey: Map<number, number>
  /** For each page: its first column and row, and the first nodes of the nine pages around it, or -1. */
  pages: Int32Array
  /** By node. A new page's states and marks are 0. */
  moves: Uint8Array
  lengths: Float64Array
  states: Int32Array
  marks: Uint8Array
  /** Some page had shapes. */
  hasShapes: boolean
}

const PAGE = 11
const PAGE_BITS = BLOCK_BITS * 2
const LAST = BLOCK - 1
/** For a node whose ground has not loaded. */
export const NO_NODE = -1

export const createNodes = (ways: Ways): Nodes => ({
  ways,
  pagesByKey: new Map(),
  pages: new Int32Array(0),
  moves: new Uint8Array(0),
  lengths: new Float64Array(0),
  states: new Int32Array(0),
  marks: new Uint8Array(0),
  hasShapes: false,
})

export function clearNodes(nodes: Nodes, ways: Ways): Nodes {
  nodes.ways = ways
  nodes.pagesByKey.clear()
  nodes.hasShapes = false
  return nodes
}

export const columnOf = ({ pages }: Nodes, node: number): number => pages[(node >> PAGE_BITS) * PAGE] + (node & LAST)
export const rowOf = ({ pages }: Nodes, node: number): number =>
  pages[(node >> PAGE_BITS) * PAGE + 1] + ((node >> BLOCK_BITS) & LAST)

const bounded = new Uint8Array(BLOCK_CELLS)
const inColumns = new Uint8Array(BLOCK)
const inRows = new Uint8Array(BLOCK)

/** A bit for each step that goes from `least` to `most` along an axis. */
function stepsWithin(steps: Int8Array, least: number, most: number): number {
  if (least < 0 && most > 0) return 255
  let bits = 0
  for (let step = 0; step < 8; step++) if (steps[step] >= least && steps[step] <= most) bits |= 1 << step
  return bits
}

/** A block's moves without those that lead out of bounds. The result is reused. */
function readMoves(nodes: Nodes, column: number, row: number): Uint8Array | undefined {
  const [left, top, right, bottom] = nodes.ways.bounds
  const [firstColumn, firstRow] = [column << BLOCK_BITS, row << BLOCK_BITS]
  const isOutside =
    firstColumn > right + 1 || firstRow > bottom + 1 || firstColumn + BLOCK < left || firstRow + BLOCK < top
  if (isOutside) return bounded.fill(0)
  const block = nodes.ways.movesOf(column, row)
  nodes.hasShapes ||= block?.hasShapes === true
  if (!block || (firstColumn > left && firstRow > top && firstColumn + LAST < right && firstRow + LAST < bottom))
    return block?.moves
  for (let i = 0; i < BLOCK; i++) {
    inColumns[i] = stepsWithin(STEP_ACROSS, left - firstColumn - i, right - firstColumn - i)
    inRows[i] = stepsWithin(STEP_DOWN, top - firstRow - i, bottom - firstRow - i)
  }
  for (let node = 0; node < BLOCK_CELLS; node++)
    bounded[node] = block.moves[node] & inColumns[node & LAST] & inRows[node >> BLOCK_BITS]
  return bounded
}

/** Returns the first node of a block's page. */
function pageAt(nodes: Nodes, column: number, row: number): number {
  const key = keyOfBlock(column, row)
  const known = nodes.pagesByKey.get(key)
  if (known !== undefined) return known << PAGE_BITS
  const moves = readMoves(nodes, column, row)
  if (!moves) return NO_NODE
  const page = nodes.pagesByKey.size
  const first = page << PAGE_BITS
  const end = first + BLOCK_CELLS
  nodes.pagesByKey.set(key, page)
  nodes.moves = withRoom(nodes.moves, end)
  nodes.moves.set(moves, first)
  nodes.lengths = withRoom(nodes.lengths, end)
  nodes.states = withRoom(nodes.states, end).fill(0, first, end)
  nodes.marks = withRoom(nodes.marks, end).fill(0, first, end)
  nodes.pages = withRoom(nodes.pages, (page + 1) * PAGE).fill(NO_NODE, page * PAGE, (page + 1) * PAGE)
  nodes.pages[page * PAGE] = column << BLOCK_BITS
  nodes.pages[page * PAGE + 1] = row << BLOCK_BITS
  return first
}

/** It may replace the tables' arrays, as `neighbourOf` may. */
export function nodeAt(nodes: Nodes, column: number, row: number): number {
  const first = pageAt(nodes, column >> BLOCK_BITS, row >> BLOCK_BITS)
  return first === NO_NODE ? NO_NODE : first + cellInBlock(column, row)
}

function crossPage(nodes: Nodes, node: number, across: number, down: number): number {
  const at = (node >> PAGE_BITS) * PAGE
  const link = at + 6 + (across >> BLOCK_BITS) + (down >> BLOCK_BITS) * 3
  if (nodes.pages[link] === NO_NODE) {
    const first = pageAt(nodes, (nodes.pages[at] + across) >> BLOCK_BITS, (nodes.pages[at + 1] + down) >> BLOCK_BITS)
    nodes.pages[link] = first
  }
  return nodes.pages[link] === NO_NODE ? NO_NODE : nodes.pages[link] + cellInBlock(across, down)
}

export function neighbourOf(nodes: Nodes, node: number, step: number): number {
  const across = (node & LAST) + STEP_ACROSS[step]
  const down = ((node >> BLOCK_BITS) & LAST) + STEP_DOWN[step]
  if (((across | down) & ~LAST) !== 0) return crossPage(nodes, node, across, down)
  return (node & -BLOCK_CELLS) | (down << BLOCK_BITS) | across
}

/** Adds to a set the pages of the blocks in a range: first column and row, then last. */
export function addPagesIn({ pages, pagesByKey }: Nodes, range: readonly number[], found: Set<number>): void {
  const [left, top, right, bottom] = range
  for (let page = 0; page < pagesByKey.size; page++) {
    const column = pages[page * PAGE] >> BLOCK_BITS
    const row = pages[page * PAGE + 1] >> BLOCK_BITS
    if (column >= left && row >= top && column <= right && row <= bottom) found.add(page)
  }
}

/** Reads a page's moves again. Returns whether they differ, or undefined if its ground has not loaded. */
export function refreshPage(nodes: Nodes, page: number): boolean | undefined {
  const first = page << PAGE_BITS
  const moves = readMoves(nodes, columnOf(nodes, first) >> BLOCK_BITS, rowOf(nodes, first) >> BLOCK_BITS)
  if (!moves) return undefined
  const differs = moves.some((bits, node) => bits !== nodes.moves[first + node])
  nodes.moves.set(moves, first)
  return differs
}
