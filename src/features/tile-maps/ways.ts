// A map as the walking kernel sees it: its obstacles, and the moves of each size of box.

import { EVERYWHERE, type Rectangle } from '../../kernels/spatial/rectangle.js'
import { hasWall, takeShapes, takeUnread, takeWalls } from '../../kernels/tiles/obstacles.js'
import { cellsNear, centreOf, isOn, type Plane } from '../../kernels/tiles/planes.js'
import { keyOfBlock } from '../../kernels/walking/blocks.js'
import { type Edges, takeEdges } from '../../kernels/walking/edges.js'
import type { BlockMoves, CellFrame } from '../../kernels/walking/lattice.js'
import { createLattice, movesAmongShapes, movesAmongWalls, OPEN } from '../../kernels/walking/lattice.js'
import { createMoveCache, forgetMoves, keepMoves, type MoveCache } from '../../kernels/walking/move-cache.js'
import { LEAST_SLACK } from '../../kernels/walking/sweep.js'
import { show } from '../../util/checks.js'
import { misuse } from '../../util/error.js'
import { takeBlockers } from './blockers.js'
import type { LiveMap } from './state.js'

/** Each size of box has its own steps. */
const MOST_SIZES = 8

function takeEnds(edges: Edges, { cells, fence }: LiveMap): void {
  takeUnread(edges, cells)
  edges.at[0] = edges.at[1] = 0
  if (fence) takeEdges(edges, fence)
}

export function takeObstacles(edges: Edges, live: LiveMap): void {
  const { blocking } = live.cells
  for (let i = 0; i < blocking.length; i++) {
    takeWalls(edges, blocking[i])
    takeShapes(edges, blocking[i])
  }
  takeEnds(edges, live)
  if (live.blockers.size > 0) takeBlockers(edges, live)
}

/** Paths run through the cells of the first layer of walls, or else of the first tile layer. */
export function gridOf({ cells }: LiveMap): Plane | undefined {
  const layers = [...cells.layers.values()].filter(({ rest }) => rest)
  return (layers.find(({ rest }) => rest?.isWall) ?? layers[0])?.rest
}

/** Throws for a map whose cells are no lattice. One whose regions are unread may yet have some. */
export function checkWalkable(live: LiveMap, call: string): void {
  const grid = gridOf(live)
  if (grid ? grid.stagger : live.cells.unread.length === 0)
    misuse(`${call} needs an orthogonal or isometric tile layer, and ${show(live.name)} has none. Use moveAndSlide`)
}

export function frameOf(grid: Plane): CellFrame {
  const [origin, right, below] = [
    [0, 0],
    [1, 0],
    [0, 1],
  ].map(([column, row]) => centreOf(grid, column, row, { x: 0, y: 0 }))
  return {
    origin,
    across: { x: right.x - origin.x, y: right.y - origin.y },
    down: { x: below.x - origin.x, y: below.y - origin.y },
  }
}

/** The first and last cells in which a finite map has anything: a path does not leave it to go round a wall. */
export function boundsOf({ cells, component, eid }: LiveMap, grid: Plane): readonly number[] | undefined {
  const { x, y, width, height } = component.map[eid]
  const cellsIn = (box: readonly number[]): number[] => [...cellsNear(grid, box, -LEAST_SLACK, new Float64Array(4))]
  const own = cells.origin ? cellsIn([x, y, x + width, y + height]) : grid.declared
  if (!own || (cells.generate.size > 0 && !cells.extent)) return undefined
  const generated = cells.generate.size > 0 && cells.extent ? cellsIn(cells.extent) : own
  return own.map((end, i) => (i < 2 ? Math.min : Math.max)(end, generated[i]))
}

/** What blocks in an area has changed. */
export function forgetWays(live: LiveMap, area: Rectangle): void {
  if (area === EVERYWHERE) live.moveCaches = []
  for (const cache of live.moveCaches) forgetMoves(cache, area)
  for (const listener of live.onBlocking) listener(area)
}

/** A map's levels may lie in streaming layers. */
export function followLayers(live: LiveMap): void {
  if (live.layerSwitches === live.streaming.table.layerSwitches) return
  live.layerSwitches = live.streaming.table.layerSwitches
  forgetWays(live, EVERYWHERE)
}

export function moveCacheFor(live: LiveMap, grid: Plane, halfX: number, halfY: number, fineness: number): MoveCache {
  const known = live.moveCaches.find(
    ({ lattice }) => lattice.halfX === halfX && lattice.halfY === halfY && lattice.fineness === fineness,
  )
  const cache = known ?? createMoveCache(createLattice(frameOf(grid), halfX, halfY, fineness))
  live.moveCaches = [cache, ...live.moveCaches.filter((other) => other !== cache)].slice(0, MOST_SIZES)
  return cache
}

/** Walls in the grid's own square cells need no sweep. */
const isInStep = (grid: Plane, plane: Plane): boolean =>
  plane.orientation === 'orthogonal' &&
  (['orientation', 'tileWidth', 'tileHeight', 'x', 'y'] as const).every((field) => plane[field] === grid[field])

function movesAmongTiles(live: LiveMap, grid: Plane, { lattice }: MoveCache, column: number, row: number): BlockMoves {
  const { blocking } = live.cells
  const walls = blocking.filter((plane) => plane.isWall && isOn(plane) && isInStep(grid, plane))
  function isWall(x: number, y: number): boolean {
    for (let i = 0; i < walls.length; i++) if (hasWall(walls[i], x, y)) return true
    return false
  }
  function takeOthers(edges: Edges): void {
    for (const plane of blocking) {
      if (!walls.includes(plane)) takeWalls(edges, plane)
      takeShapes(edges, plane)
    }
    takeEnds(edges, live)
  }
  const amongWalls = walls.length > 0 ? movesAmongWalls(lattice, isWall, column, row) : OPEN
  return movesAmongShapes(lattice, takeOthers, column, row, amongWalls)
}

/** Objects come and go, so they are not in the cache. */
export function movesOf(live: LiveMap, grid: Plane, cache: MoveCache, column: number, row: number): BlockMoves {
  const key = keyOfBlock(column, row)
  const known = cache.blocks.get(key) ?? keepMoves(cache, key, movesAmongTiles(live, grid, cache, column, row))
  if (live.blockers.size === 0) return known
  return movesAmongShapes(cache.lattice, (edges) => takeBlockers(edges, live), column, row, known)
}
