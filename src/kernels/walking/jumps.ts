// A* from node to node. Where all cost the same it goes by jump points: of equally short ways it takes only the one that
// is diagonal first, so it stops only where something forces a turn.

import { addToHeap, takeFromHeap } from '../../util/heap.js'
import { BLOCK } from './blocks.js'
import { leastLength, STEP_ACROSS, STEP_DOWN } from './lattice.js'
import { columnOf, type Nodes, neighbourOf, rowOf } from './nodes.js'
import { beginFlood, CLOSED, canStep, costOf, floodOn, hasGivenUp, SEEN, type Search } from './search.js'

/** A map may be endless, so a jump stops after this many nodes. */
const LONGEST_JUMP = 64
/** Of equally good nodes, the one that is nearer the goal comes first. */
const EAGERNESS = 1 + 1e-9
/** Once a search has taken so many pages, a flood spreads from the goal, by so many nodes for each further one. */
const PAGES_BEFORE_FLOOD = 25
const FLOOD_FOR_PAGE = 24
/** A node's state is the node before it, and the step by which it was entered. */
const STEP_BITS = 3

/** The running search. Lengths lie in an array, since a fraction that is passed to a function is boxed. */
interface Run {
  readonly search: Search
  readonly goal: number
  readonly length: Float64Array
}

/** Notes a way to a node, of the length in `run`. */
function reach({ search: { nodes, heap }, goal, length }: Run, node: number, from: number, step: number): void {
  const marks = nodes.marks[node]
  if (marks & CLOSED || (marks & SEEN && length[0] >= nodes.lengths[node] - 1e-9)) return
  const columns = columnOf(nodes, goal) - columnOf(nodes, node)
  const rows = rowOf(nodes, goal) - rowOf(nodes, node)
  nodes.marks[node] |= SEEN
  nodes.lengths[node] = length[0]
  nodes.states[node] = (from << STEP_BITS) | step
  heap.keys[heap.count] = length[0] + leastLength(nodes.ways.lattice, columns, rows) * EAGERNESS
  addToHeap(heap, node)
}

/** A bit for each side to which a node can step, where the one before it could not go diagonally. */
function forcedTurns(before: number, moves: number, step: number): number {
  const left = (moves >> ((step + 6) & 7)) & ~(before >> ((step + 7) & 7)) & 1
  const right = (moves >> ((step + 2) & 7)) & ~(before >> ((step + 1) & 7)) & 1
  return left | (right << 1)
}

/** Jumps from `node`, which lies `slanted` diagonal steps from `origin`. */
function jumpStraight(run: Run, origin: number, slant: number, slanted: number, from: number, step: number): void {
  const { goal } = run
  const { nodes } = run.search
  const stride = STEP_ACROSS[step] + STEP_DOWN[step] * BLOCK
  // The bits of a node that count along the step, and what they are at the edge of its page.
  const along = (BLOCK - 1) * Math.abs(stride)
  const edge = stride > 0 ? along : 0
  let table = nodes.moves
  let node = from
  let moves = table[node]
  for (let count = 1; (moves >> step) & 1; count++) {
    const before = moves
    if ((node & along) === edge) {
      node = neighbourOf(nodes, node, step)
      table = nodes.moves
    } else node += stride
    moves = table[node]
    if (node !== goal && count < LONGEST_JUMP && (before === 255 || forcedTurns(before, moves, step) === 0)) continue
    const { spans } = nodes.ways.lattice
    run.length[0] = nodes.lengths[origin] + slanted * spans[slant] + count * spans[step]
    reach(run, node, origin, step)
    return
  }
}

function jumpDiagonally(run: Run, origin: number, step: number): void {
  const { nodes } = run.search
  let node = origin
  for (let count = 1; (nodes.moves[node] >> step) & 1; count++) {
    node = neighbourOf(nodes, node, step)
    run.length[0] = nodes.lengths[origin] + count * nodes.ways.lattice.spans[step]
    if (node === run.goal || count === LONGEST_JUMP) {
      reach(run, node, origin, step)
      return
    }
    jumpStraight(run, origin, step, count, node, step - 1)
    jumpStraight(run, origin, step, count, node, (step + 1) & 7)
  }
}

const turned = (bits: number, step: number): number => ((bits << step) | (bits >> (8 - step))) & 255

/** A bit for each step that is worth taking from a node. */
function onwardSteps(nodes: Nodes, node: number): number {
  const step = nodes.states[node] & 7
  if (step & 1) return turned(0b10000011, step)
  const before = neighbourOf(nodes, node, (step + 4) & 7)
  const turns = forcedTurns(nodes.moves[before], nodes.moves[node], step)
  return turned(1 | (turns & 1 ? 0b11000000 : 0) | (turns & 2 ? 0b110 : 0), step)
}

function expand(run: Run, node: number, isStart: boolean): void {
  const { search } = run
  const { nodes } = search
  const steps = (isStart || search.cost ? 255 : onwardSteps(nodes, node)) & nodes.moves[node]
  for (let step = 0; step < 8; step++) {
    if (!((steps >> step) & 1)) continue
    if (search.cost) {
      if (!canStep(search, node, step)) continue
      const next = neighbourOf(nodes, node, step)
      const cost = costOf(search, next)
      run.length[0] = nodes.lengths[node] + nodes.ways.lattice.spans[step] * cost
      reach(run, next, node, step)
    } else if (step & 1) jumpDiagonally(run, node, step)
    else jumpStraight(run, node, 0, 0, node, step)
  }
}

/** The nodes at which the shortest way stops, from the start to the goal. Between two it goes diagonally, and then straight. */
export function searchNodes(search: Search, start: number, goal: number): number[] | undefined {
  const { nodes, heap } = search
  const run: Run = { search, goal, length: new Float64Array(1) }
  heap.count = 0
  reach(run, start, start, 0)
  beginFlood(search, goal)
  let flood = floodOn(search, 1, SEEN)
  while (heap.count > 0 && flood !== 'shut' && !hasGivenUp(search)) {
    const node = takeFromHeap(heap)
    if (nodes.marks[node] & CLOSED) continue
    if (node === goal) {
      const stops = [goal]
      for (let at = goal; at !== start; at = stops[stops.length - 1]) stops.push(nodes.states[at] >> STEP_BITS)
      return stops.reverse()
    }
    nodes.marks[node] |= CLOSED
    search.looked++
    expand(run, node, node === start)
    const due = (nodes.pagesByKey.size - PAGES_BEFORE_FLOOD) * FLOOD_FOR_PAGE - search.spread
    if (flood === 'going' && due > 0) flood = floodOn(search, due, SEEN)
  }
  return undefined
}
