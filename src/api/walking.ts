import type { World } from 'bitecs'
import { checkEntity } from '../core/entities.js'
import { castBody, isBodyBlocked, type TileRayHit } from '../features/tile-maps/queries.js'
import type { LiveMap } from '../features/tile-maps/state.js'
import {
  boundsOf,
  checkWalkable,
  followLayers,
  frameOf,
  gridOf,
  moveCacheFor,
  movesOf,
} from '../features/tile-maps/ways.js'
import { isInUnread } from '../kernels/tiles/obstacles.js'
import type { Plane } from '../kernels/tiles/planes.js'
import type { Place } from '../kernels/walking/edges.js'
import { boundsOfNodes, FINE, type Lattice, locate } from '../kernels/walking/lattice.js'
import { type PathRequest, searchPath } from '../kernels/walking/paths.js'
import { createBody, HALF, LEAST_SLACK, MOVE, SLACK, setSlack, slide } from '../kernels/walking/sweep.js'
import { checkFunction, checkLimit, checkOptions, refuse } from '../util/checks.js'
import { liveMapOf } from './tile-maps.js'

export type { TileRayHit }

export interface SlideOptions {
  /** The box's side, or its width and height, in pixels. Default 0, a point. */
  size?: number | readonly number[]
}

export interface PathOptions extends SlideOptions {
  /** It gives up after looking at this many cells. Default 250,000. */
  limit?: number
  /** What it costs to step into a cell, for each pixel of the step: 1 or more. Infinity blocks it. */
  cost?: (column: number, row: number) => number
  /** Without a way to the goal, it gives that to the nearest place that can be reached. Default false. */
  nearest?: boolean
}

export interface TileRayOptions extends SlideOptions {
  /** In pixels. Default 4,096. */
  maxDistance?: number
}

const SLIDE_OPTIONS = ['size']
const NO_OPTIONS = {}
/** In pixels. */
const LONGEST_MOVE = 2 ** 20
const LARGEST_BOX = 2 ** 12
const FURTHEST = 2 ** 31
const body = createBody()
const normal = { x: 0.5, y: 0.5 }

/** Writes half of a box into `body`. It is never thinner than the slack, or it could pass through an edge. */
function readSize(size: SlideOptions['size']): void {
  for (let axis = 0; axis < 2; axis++) {
    const side = typeof size === 'number' ? size : size === undefined ? 0 : size?.length === 2 ? size[axis] : NaN
    if (!(typeof side === 'number' && side >= 0 && side <= LARGEST_BOX))
      refuse('size', size, `a number from 0 to ${LARGEST_BOX}, or an array of two`)
    body[HALF + axis] = Math.max(side / 2, body[SLACK] * 2)
  }
}

/** A region that has not been read holds a body where it is. */
function standStill({ x, y }: Place): Place | undefined {
  if (x === 0 && y === 0) return undefined
  normal.x = -x / Math.sqrt(x * x + y * y) + 0
  normal.y = -y / Math.sqrt(x * x + y * y) + 0
  return normal
}

/**
 * Moves an entity by some pixels, sliding along what blocks it. Returns the normal of the first thing that it hit, in
 * an object that the next call overwrites.
 */
export function moveAndSlide(
  world: World,
  map: number,
  eid: number,
  move: { x: number; y: number },
  options: SlideOptions = NO_OPTIONS,
): { x: number; y: number } | undefined {
  const live = liveMapOf(world, map)
  const { context } = live.streaming
  const { x, y } = context.settings.position
  checkEntity(context, 'eid', eid)
  checkOptions('moveAndSlide', options, SLIDE_OPTIONS)
  if (
    !(typeof move?.x === 'number' && typeof move.y === 'number' && Math.abs(move.x) + Math.abs(move.y) <= LONGEST_MOVE)
  )
    refuse('the move', [move?.x, move?.y], `an x and a y of ${LONGEST_MOVE} pixels at most`)
  body[0] = x[eid]
  body[1] = y[eid]
  body[MOVE] = move.x
  body[MOVE + 1] = move.y
  const far = Math.max(Math.abs(body[0]) + Math.abs(move.x), Math.abs(body[1]) + Math.abs(move.y))
  if (!(far < FURTHEST)) refuse(`the position of entity ${eid}`, [x[eid], y[eid]], `set, and within ±${FURTHEST}`)
  setSlack(body, x instanceof Float32Array)
  readSize(options.size)
  live.mover = eid
  if (isInUnread(live.cells, body)) return standStill(move)
  const hit = slide(live.obstacles, body, normal)
  x[eid] = body[0]
  y[eid] = body[1]
  return hit ? normal : undefined
}

function checkPlace(name: string, point: Place): void {
  if (!(Math.abs(point?.x) < FURTHEST && Math.abs(point.y) < FURTHEST && typeof (point.x + point.y) === 'number'))
    refuse(name, [point?.x, point?.y], `an x and a y within ±${FURTHEST}`)
}

/** Writes a box at a point into `body`. */
function placeBody(live: LiveMap, name: string, point: Place, size: SlideOptions['size']): void {
  checkPlace(name, point)
  body[0] = point.x
  body[1] = point.y
  body[SLACK] = LEAST_SLACK
  readSize(size)
  live.mover = 0
}

/** Whether a box at a point lies in anything that blocks. One that only touches it does not. */
export function isBlocked(
  world: World,
  map: number,
  point: { x: number; y: number },
  options: SlideOptions = NO_OPTIONS,
): boolean {
  const live = liveMapOf(world, map)
  checkOptions('isBlocked', options, SLIDE_OPTIONS)
  placeBody(live, 'point', point, options.size)
  return isBodyBlocked(live, body)
}

/** The first thing that blocks a ray, or a box that is swept along it. It passes out of what it starts in. */
export function raycastTiles(
  world: World,
  map: number,
  from: { x: number; y: number },
  direction: { x: number; y: number },
  options: TileRayOptions = NO_OPTIONS,
): TileRayHit | undefined {
  const live = liveMapOf(world, map)
  checkOptions('raycastTiles', options, ['maxDistance', 'size'])
  const { maxDistance = 4096 } = options
  const length = Math.hypot(direction?.x, direction?.y)
  if (!(length > 0 && length < Infinity))
    refuse('direction', [direction?.x, direction?.y], 'a finite x and y that are not both 0')
  if (checkLimit('maxDistance', maxDistance) > LONGEST_MOVE)
    refuse('maxDistance', maxDistance, `at most ${LONGEST_MOVE}`)
  placeBody(live, 'from', from, options.size)
  body[MOVE] = (direction.x / length) * maxDistance
  body[MOVE + 1] = (direction.y / length) * maxDistance
  return maxDistance > 0 ? castBody(live, body) : undefined
}

/** A node costs what its own cell does, and is blocked if the box there covers any cell that is. */
function costOfNodes({ fineness, shift, halfX, halfY }: Lattice, grid: Plane, cost: NonNullable<PathOptions['cost']>) {
  const isSquare = grid.orientation === 'orthogonal'
  const reachX = isSquare ? (halfX - LEAST_SLACK) / grid.tileWidth : 0
  const reachY = isSquare ? (halfY - LEAST_SLACK) / grid.tileHeight : 0
  const costOfCell = (column: number, row: number): number => {
    const value = cost(column, row)
    return value >= 1 ? value : refuse(`the cost of cell ${column}, ${row}`, value, '1 or more (Infinity blocks it)')
  }
  return (nodeColumn: number, nodeRow: number, bounds: readonly number[] | undefined): number => {
    const [x, y] = [nodeColumn / fineness + shift.x + 0.5, nodeRow / fineness + shift.y + 0.5]
    let own = 1
    for (let row = Math.floor(y - reachY); row <= y + reachY; row++) {
      for (let column = Math.floor(x - reachX); column <= x + reachX; column++) {
        const value = holds(bounds, column, row) ? costOfCell(column, row) : 1
        if (value === Infinity) return value
        if (column === Math.floor(x) && row === Math.floor(y)) own = value
      }
    }
    return own
  }
}

const holds = (bounds: readonly number[] | undefined, column: number, row: number): boolean =>
  !bounds || (column >= bounds[0] && row >= bounds[1] && column <= bounds[2] && row <= bounds[3])

/** The shortest way for a box from cell to cell, as points to walk through; or undefined if there is none. */
export function findPath(
  world: World,
  map: number,
  from: { x: number; y: number },
  to: { x: number; y: number },
  options: PathOptions = {},
): { x: number; y: number }[] | undefined {
  const live = liveMapOf(world, map)
  checkOptions('findPath', options, ['size', 'limit', 'cost', 'nearest'])
  placeBody(live, 'from', from, options.size)
  checkPlace('to', to)
  const { nearest = false } = options
  const [halfX, halfY] = [body[HALF], body[HALF + 1]]
  const limit = checkLimit('limit', options.limit ?? 250_000, 1)
  const cost = options.cost === undefined ? undefined : checkFunction('cost', options.cost)
  if (typeof nearest !== 'boolean') refuse('nearest', nearest, 'true or false')
  checkWalkable(live, 'findPath')
  const grid = gridOf(live)
  if (!grid || isInUnread(live.cells, body) || (!nearest && isInUnread(live.cells, [to.x, to.y]))) return undefined
  followLayers(live)
  const own = boundsOf(live, grid)
  const ends = [from, to].map((end) => locate(frameOf(grid), end, { x: 0, y: 0 }))
  const bounds = ends.every(({ x, y }) => holds(own, Math.round(x), Math.round(y))) ? own : undefined
  const requestFor = (fineness: number, mayFallShort: boolean): PathRequest => {
    const cache = moveCacheFor(live, grid, halfX, halfY, fineness)
    const { lattice } = cache
    const costOfNode = cost && costOfNodes(lattice, grid, cost)
    return {
      ways: {
        lattice,
        bounds: boundsOfNodes(lattice, bounds),
        movesOf: (column, row) => movesOf(live, grid, cache, column, row),
      },
      obstacles: live.obstacles,
      limit,
      cost: costOfNode && ((column, row) => costOfNode(column, row, bounds)),
      nearest: mayFallShort,
    }
  }
  const { points, isDoubtful } = searchPath(requestFor(1, nearest), from, to)
  return (isDoubtful && searchPath(requestFor(FINE, false), from, to).points) || points
}
