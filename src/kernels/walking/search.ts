// One search for a path, and its floods. A flood from the goal ends soon if that is walled in, however large the map is.

import { addToHeap, createHeap, type Heap, takeFromHeap } from '../../util/heap.js'
import { IdList, push } from '../../util/id-list.js'
import { BLOCK_CELLS } from './blocks.js'
import { type Place, Spot } from './edges.js'
import { placeOf, type Ways } from './lattice.js'
import { columnOf, createNodes, type Nodes, neighbourOf, rowOf } from './nodes.js'

export interface Search {
  readonly nodes: Nodes
  readonly heap: Heap
  /** What a step to a node costs for each unit of its length: 1 or more. Infinity blocks it. */
  cost: ((column: number, row: number) => number) | undefined
  readonly costs: Map<number, number>
  /** It gives up after so many nodes. */
  limit: number
  looked: number
  /** The nodes from which the goal can be reached, and how many of those the flood has spread from. */
  readonly flooded: IdList
  spread: number
}

// A node's marks.
export const SEEN = 1
export const CLOSED = 2
const FLOODED = 4
const REACHED = 8
const TRIED = 16
/** A search by jumps passes over more nodes than it stops at, so its pages may hold twice its limit, and this many more. */
const SPARE_PAGES = 36

export const createSearch = (ways: Ways): Search => ({
  nodes: createNodes(ways),
  heap: createHeap(),
  cost: undefined,
  costs: new Map(),
  limit: 0,
  looked: 0,
  flooded: new IdList(),
  spread: 0,
})

export const hasGivenUp = ({ looked, limit, nodes }: Search): boolean =>
  looked > limit || (nodes.pagesByKey.size - SPARE_PAGES) * BLOCK_CELLS > limit * 2

export function costOf({ nodes, cost, costs }: Search, node: number): number {
  if (!cost) return 1
  const value = costs.get(node) ?? cost(columnOf(nodes, node), rowOf(nodes, node))
  costs.set(node, value)
  return value
}

/** What the cost blocks is a wall too, whose corner is not cut. */
export function canStep(search: Search, node: number, step: number): boolean {
  const { nodes } = search
  if (!((nodes.moves[node] >> step) & 1)) return false
  if (!search.cost) return true
  const isOpen = (way: number): boolean => costOf(search, neighbourOf(nodes, node, way & 7)) < Infinity
  return isOpen(step) && (step % 2 === 0 || (isOpen(step - 1) && isOpen(step + 1)))
}

export function beginFlood(search: Search, goal: number): void {
  search.flooded.count = search.spread = 0
  search.nodes.marks[goal] |= FLOODED
  push(search.flooded, goal)
}

/** Floods on from some nodes. 'met' if it has come to one with a mark, and 'shut' if there is none left. */
export function floodOn(search: Search, most: number, mark: number): 'met' | 'shut' | 'going' {
  const { nodes, flooded } = search
  for (let left = most; search.spread < flooded.count; left--) {
    if (left === 0) return 'going'
    const node = flooded.ids[search.spread++] | 0
    if (nodes.marks[node] & mark) return 'met'
    // A diagonal step needs the straight ones round it.
    for (let step = 0; step < 8; step += 2) {
      const before = neighbourOf(nodes, node, step)
      if (nodes.marks[before] & FLOODED || !canStep(search, before, (step + 4) & 7)) continue
      nodes.marks[before] |= FLOODED
      push(flooded, before)
    }
  }
  return 'shut'
}

const place = new Spot()

function addByDistance(nodes: Nodes, heap: Heap, node: number, point: Place, mark: number): void {
  if (nodes.marks[node] & mark) return
  nodes.marks[node] |= mark
  placeOf(nodes.ways.lattice, columnOf(nodes, node), rowOf(nodes, node), place)
  heap.keys[heap.count] = Math.hypot(place.x - point.x, place.y - point.y)
  addToHeap(heap, node)
}

/**
 * Of the nodes that can be reached from `start`, the nearest to a point; or if it gives up, the nearest that it has found.
 * The nodes around the point are tried in turn, each by a flood, while another flood comes from the start.
 */
export function nearestReached(search: Search, start: number, first: number, point: Place): number {
  const { nodes } = search
  const [front, candidates] = [createHeap(), createHeap()]
  let [best, least] = [start, Infinity]
  function reachOn(most: number): void {
    for (let left = most; left > 0 && front.count > 0; left--, search.looked++) {
      if (front.keys[0] < least) [best, least] = [front.items[0], front.keys[0]]
      const node = takeFromHeap(front)
      for (let step = 0; step < 8; step += 2)
        if (canStep(search, node, step)) addByDistance(nodes, front, neighbourOf(nodes, node, step), point, REACHED)
    }
  }
  addByDistance(nodes, front, start, point, REACHED)
  addByDistance(nodes, candidates, first, point, TRIED)
  while (front.count > 0 && !hasGivenUp(search)) {
    const node = takeFromHeap(candidates)
    if (nodes.marks[node] & REACHED) return node
    for (let step = 0; step < 8; step += 2)
      addByDistance(nodes, candidates, neighbourOf(nodes, node, step), point, TRIED)
    reachOn(1)
    if (nodes.marks[node] & FLOODED) continue
    beginFlood(search, node)
    let flood = floodOn(search, 64, REACHED)
    for (; flood === 'going' && front.count > 0 && !hasGivenUp(search); flood = floodOn(search, 64, REACHED))
      reachOn(64)
    if (flood === 'met' || nodes.marks[node] & REACHED) return node
  }
  return best
}
