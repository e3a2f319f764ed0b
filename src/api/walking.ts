import type { World } from 'bitecs'
import { checkEntity } from '../core/entities.js'
import type { LiveMap } from '../features/tile-maps/state.js'
import { type MoveCache, PATH_SLACK } from '../kernels/tiles/moves.js'
import { searchPath } from '../kernels/tiles/paths.js'
import { cellsNear, MOST_OUT, type Plane } from '../kernels/tiles/planes.js'
import { createBody, HALF, MOVE, SLACK, slide } from '../kernels/tiles/sweep.js'
import { checkFunction, checkLimit, checkOptions, refuse, show } from '../util/checks.js'
import { misuse } from '../util/error.js'
import { liveMapOf } from './tile-maps.js'

export interface SlideOptions {
  /** The box's side, or its width and height, in pixels. Default 0, a point. */
  size?: number | readonly number[]
}

export interface PathOptions extends SlideOptions {
  /** It gives up after looking at this many cells. Default 250,000. */
  limit?: number
  /** What it costs to step into a cell, for each pixel of the step: 1 or more. Infinity blocks it. */
  cost?: (column: number, row: number) => number
}

const SLIDE_OPTIONS = ['size']
const NO_OPTIONS = {}
/** In pixels. */
const LONGEST_MOVE = 2 ** 20
const LARGEST_BOX = 2 ** 12
const FURTHEST = 2 ** 31
/** Each size of box has its own steps. */
const MOST_SIZES = 8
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
  // A store of 32-bit floats rounds a body into the wall that it rests on.
  body[SLACK] = Math.max(far * (x instanceof Float32Array ? 2 ** -22 : 2 ** -48), PATH_SLACK)
  readSize(options.size)
  live.mover = eid
  const hit = slide(live, body, normal)
  x[eid] = body[0]
  y[eid] = body[1]
  return hit ? normal : undefined
}

/** Paths run through the cells of the first layer of walls, or else of the first tile layer. */
function gridOf({ cells }: LiveMap): Plane | undefined {
  const layers = [...cells.layers.values()].filter(({ rest }) => rest)
  return (layers.find(({ rest }) => rest?.isWall) ?? layers[0])?.rest
}

function cacheFor(live: LiveMap, grid: Plane, halfX: number, halfY: number): MoveCache {
  const depthsOff = [...live.cells.depthsOff].join()
  if (depthsOff !== live.depthsOff) live.moveCaches = []
  live.depthsOff = depthsOff
  const known = live.moveCaches.find((cache) => cache.halfX === halfX && cache.halfY === halfY)
  const cache = known ?? { grid, halfX, halfY, blocks: new Map() }
  live.moveCaches = [cache, ...live.moveCaches.filter((other) => other !== cache)].slice(0, MOST_SIZES)
  return cache
}

/** The cells in which the map has anything: a path does not leave a finite map to go round a wall. */
function boundsOf({ cells, component, eid }: LiveMap, grid: Plane): number[] {
  const { x, y, width, height } = component.map[eid]
  const cellsIn = (box: readonly number[]): number[] => [...cellsNear(grid, box, -PATH_SLACK, new Float64Array(4))]
  const own = cells.origin ? cellsIn([x, y, x + width, y + height]) : grid.declared
  if (!own || (cells.generate.size > 0 && !cells.extent)) return [-MOST_OUT, -MOST_OUT, MOST_OUT, MOST_OUT]
  const generated = cells.generate.size > 0 && cells.extent ? cellsIn(cells.extent) : own
  return own.map((end, i) => (i < 2 ? Math.min : Math.max)(end, generated[i]))
}

/** The shortest way for a box through the centres of cells, as points to walk through; or undefined if there is none. */
export function findPath(
  world: World,
  map: number,
  from: { x: number; y: number },
  to: { x: number; y: number },
  options: PathOptions = {},
): { x: number; y: number }[] | undefined {
  const live = liveMapOf(world, map)
  checkOptions('findPath', options, ['size', 'limit', 'cost'])
  for (const [name, point] of Object.entries({ from, to }))
    if (!(Math.abs(point?.x) < FURTHEST && Math.abs(point.y) < FURTHEST && typeof (point.x + point.y) === 'number'))
      refuse(name, [point?.x, point?.y], `an x and a y within ±${FURTHEST}`)
  const limit = checkLimit('limit', options.limit ?? 250_000, 1)
  const cost = options.cost === undefined ? undefined : checkFunction('cost', options.cost)
  body[SLACK] = PATH_SLACK
  readSize(options.size)
  const grid = gridOf(live)
  if (grid?.stagger || (!grid && live.cells.unread.length === 0))
    misuse(`findPath needs an orthogonal or isometric tile layer, and ${show(live.name)} has none. Use moveAndSlide`)
  if (!grid) return undefined
  live.mover = 0
  const cache = cacheFor(live, grid, body[HALF], body[HALF + 1])
  return searchPath({ obstacles: live, cache, bounds: boundsOf(live, grid), limit, cost }, from, to)
}
