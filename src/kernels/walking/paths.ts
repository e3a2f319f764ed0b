// A path between two points: from the one onto a lattice, along that, and off it again.

import type { Place } from './edges.js'
import { searchNodes } from './jumps.js'
import { locate, placeOf, STEP_ACROSS, STEP_DOWN, type Ways } from './lattice.js'
import { clearNodes, columnOf, NO_NODE, type Nodes, neighbourOf, nodeAt, rowOf } from './nodes.js'
import { costOf, createSearch, hasGivenUp, nearestReached, type Search } from './search.js'
import { isClear, type Obstacles } from './sweep.js'

export interface PathRequest {
  readonly ways: Ways
  readonly obstacles: Obstacles
  readonly limit: number
  readonly cost: Search['cost']
  /** Without a way to the goal, it gives that to the nearest place that can be reached. */
  readonly nearest: boolean
}

export interface PathResult {
  readonly points: Place[] | undefined
  /** It has not reached the goal, and a finer lattice might. */
  readonly isDoubtful: boolean
}

/** A game's `cost` may search too, so each search that is running has its own tables. */
const idle: Search[] = []
const noMoves = (): undefined => undefined

/** The columns and rows, as x and y, of the nodes around a point, nearest first. */
function* nodesNear({ lattice, bounds }: Ways, point: Place): Generator<Place> {
  const { x, y } = locate(lattice, point, { x: 0, y: 0 })
  const gapOf = (node: Place): number => {
    const place = placeOf(lattice, node.x, node.y, { x: 0, y: 0 })
    return Math.hypot(place.x - point.x, place.y - point.y)
  }
  const middle = { x: Math.round(x), y: Math.round(y) }
  const isInside = (node: Place): boolean =>
    node.x >= bounds[0] && node.y >= bounds[1] && node.x <= bounds[2] && node.y <= bounds[3]
  if (isInside(middle)) yield middle
  const around = Array.from(STEP_ACROSS, (across, step) => ({ x: middle.x + across, y: middle.y + STEP_DOWN[step] }))
  yield* around.sort((a, b) => gapOf(a) - gapOf(b)).filter(isInside)
}

export const stepBetween = (columns: number, rows: number): number =>
  STEP_ACROSS.findIndex((across, step) => across === Math.sign(columns) && STEP_DOWN[step] === Math.sign(rows))

/** No way is shorter than the one that goes diagonally and then straight, so if that is free there is no search. */
function isDirect({ nodes, cost, limit }: Search, start: number, goal: number): boolean {
  let columns = columnOf(nodes, goal) - columnOf(nodes, start)
  let rows = rowOf(nodes, goal) - rowOf(nodes, start)
  if (cost || Math.max(Math.abs(columns), Math.abs(rows)) > limit) return false
  for (let node = start, step = stepBetween(columns, rows); node !== goal; node = neighbourOf(nodes, node, step)) {
    if (step & 1 && (columns === 0 || rows === 0)) step = stepBetween(columns, rows)
    if (!((nodes.moves[node] >> step) & 1)) return false
    columns -= STEP_ACROSS[step]
    rows -= STEP_DOWN[step]
  }
  return true
}

/** The places at which a way begins, turns and ends. */
function turnsOf(nodes: Nodes, stops: readonly number[]): Place[] {
  const turns: Place[] = []
  let [column, row, last] = [columnOf(nodes, stops[0]), rowOf(nodes, stops[0]), -1]
  for (const stop of stops) {
    const [toColumn, toRow] = [columnOf(nodes, stop), rowOf(nodes, stop)]
    while (column !== toColumn || row !== toRow) {
      const [across, down] = [Math.abs(toColumn - column), Math.abs(toRow - row)]
      const step = stepBetween(toColumn - column, toRow - row)
      const count = Math.min(across, down) || across + down
      if (step !== last) turns.push(placeOf(nodes.ways.lattice, column, row, { x: 0, y: 0 }))
      column += STEP_ACROSS[step] * count
      row += STEP_DOWN[step] * count
      last = step
    }
  }
  return [...turns, placeOf(nodes.ways.lattice, column, row, { x: 0, y: 0 })]
}

function findPoints(search: Search, request: PathRequest, from: Place, to: Place): PathResult {
  const { nodes } = search
  const { ways, obstacles } = request
  const isFree = (a: Place, b: Place): boolean => isClear(obstacles, ways.lattice, a, b)
  const nodeFor = (point: Place, fits: (place: Place) => boolean): number => {
    for (const { x, y } of nodesNear(ways, point)) {
      const node = nodeAt(nodes, x, y)
      if (fits(placeOf(ways.lattice, x, y, { x: 0, y: 0 }))) return node
    }
    return NO_NODE
  }
  const start = nodeFor(from, (place) => isFree(from, place))
  const goal = nodeFor(to, (place) => isFree(place, to) && isFree(to, place))
  const wayTo = (end: number): number[] | undefined =>
    isDirect(search, start, end) ? [start, end] : searchNodes(search, start, end)
  let stops = start !== NO_NODE && goal !== NO_NODE && costOf(search, goal) < Infinity ? wayTo(goal) : undefined
  const isDoubtful = !stops && nodes.hasShapes && !hasGivenUp(search)
  const ends = stops ? [{ x: to.x, y: to.y }] : []
  if (!stops && request.nearest && start !== NO_NODE) {
    const { x, y } = locate(ways.lattice, to, { x: 0, y: 0 })
    const afresh = (): void => {
      nodes.marks.fill(0)
      search.looked = 0
    }
    afresh()
    // The first search may have taken all the pages that it was allowed.
    search.limit += nodes.pagesByKey.size * 128
    const nearest = nearestReached(search, start, nodeAt(nodes, Math.round(x), Math.round(y)), to)
    afresh()
    search.limit = Infinity
    stops = wayTo(nearest)
  }
  if (!stops) return { points: undefined, isDoubtful }
  const points = [{ x: from.x, y: from.y }, ...turnsOf(nodes, stops), ...ends]
  // Nobody wants to step back to the node that they stand on. A cost may forbid any other shortcut.
  const isNeedless = (before: Place, place: Place, after: Place): boolean =>
    (place.x === before.x && place.y === before.y) ||
    (place.x === after.x && place.y === after.y) ||
    (!search.cost && isFree(before, after))
  if (points.length > 2 && isNeedless(points[0], points[1], points[2])) points.splice(1, 1)
  const last = points.length - 1
  if (ends.length > 0 && last > 1 && isNeedless(points[last - 2], points[last - 1], points[last])) points.splice(-2, 1)
  return { points, isDoubtful }
}

export function searchPath(request: PathRequest, from: Place, to: Place): PathResult {
  const search = idle.pop() ?? createSearch(request.ways)
  clearNodes(search.nodes, request.ways)
  search.costs.clear()
  Object.assign(search, { cost: request.cost, limit: request.limit, looked: 0 })
  const result = findPoints(search, request, from, to)
  // Its tables must not keep the map alive.
  clearNodes(search.nodes, { ...request.ways, movesOf: noMoves })
  search.cost = undefined
  idle.push(search)
  return result
}
