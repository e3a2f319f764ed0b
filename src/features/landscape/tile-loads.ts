// Asking the queue for a landscape's tiles, and freeing them.

import { complain } from '../../core/context.js'
import { discard } from '../../core/entities.js'
import { peek } from '../../core/features.js'
import { addOwnEntity } from '../../core/tracking.js'
import { boxOfCells, rectangleOfCell } from '../../kernels/interest/cells.js'
import { nearestSquared } from '../../kernels/spatial/box.js'
import {
  columnOf,
  freeTile,
  HELD,
  isLeafTile,
  rowOf,
  TILE_SAMPLES,
  type Tile,
  tileAt,
  tileOf,
} from '../../kernels/terrain/pyramid/pyramid.js'
import { isNearView } from '../../kernels/terrain/pyramid/refine.js'
import { readAnswer, requestFor } from '../../kernels/terrain/pyramid/source.js'
import { addTile } from '../../kernels/terrain/pyramid/tiles.js'
import { show } from '../../util/checks.js'
import { addToSet, createIdSet, inSet, membersOf, removeFromSet } from '../../util/id-set.js'
import { detecting } from '../detectors/feature.js'
import { rankBox } from '../detectors/rank.js'
import { whenReady } from '../loading/loads.js'
import { addTaskQueue, cancel, enqueue, removeTaskQueue, retryTasks } from '../loading/task-queues.js'
import { gridOfTiles, markHeld, TILE_LIMIT } from './holds.js'
import type { Land, Lands, TilePlace, Tiles, TileTask } from './land.js'

/** Its heights. Edits are the game's state, and do not count. */
const TILE_BYTES = TILE_SAMPLES ** 2 * 4

/** Asks the source for a tile, and checks its answer, at once if that is no promise. */
export function askSource({ source, pyramid }: Land, level: number, column: number, row: number, signal: AbortSignal) {
  const answer = source(requestFor(pyramid, level, column, row), signal)
  return whenReady(answer, (heights) => readAnswer(pyramid, level, column, row, heights))
}

/** Roots and what is held come first, by the detectors' ranks. Then what is in view: the coarsest, and the nearest. */
function rankTile({ views, context }: Lands, { pyramid, kind }: Land, task: TileTask): void {
  const { node, level } = task
  task.priority = -Infinity
  task.distance = 0
  if (!node || pyramid.flags[node] & HELD) {
    const detectors = peek(context, detecting)
    const column = boxOfCells(gridOfTiles(pyramid, level), task.column, task.row)
    if (!detectors || !rankBox(detectors, kind, column, task)) task.priority = task.distance = 0
    return
  }
  for (let v = 0; v < views.list.length; v++) {
    const { eye } = views.list[v]
    const nearness = 1 / (2 + Math.sqrt(nearestSquared(pyramid.boxes, node * 6, eye)))
    task.distance = Math.min(task.distance, -(nearness + level + (isNearView(pyramid, node, views.list[v]) ? 100 : 0)))
  }
}

function admits({ context }: Lands, { pyramid, tiles, kind }: Land): boolean {
  if (pyramid.byPlace.size + tiles.queue.counts.loading < TILE_LIMIT) return true
  const fix = 'Raise pixelError, or make smaller the detectors whose kinds list it'
  const reported = tiles.overrun
  tiles.overrun = true
  if (!reported)
    complain(context, 'limit', `${show(kind)} needs more than ${TILE_LIMIT} tiles, so some stay coarse. ${fix}`)
  return false
}

function arrive(lands: Lands, land: Land, task: TileTask, heights: Float32Array | undefined): void {
  const { pyramid, tiles } = land
  const { level, column, row } = task
  const [tile, mismatch] = addTile(pyramid, task, task.node, heights)
  removeFromSet(tiles.awaited, task.node)
  markHeld(land, tile)
  tiles.unrefined.push(tile)
  land.dirty = true
  lands.loads.bytes += TILE_BYTES
  tiles.entities[tile.slot] = addOwnEntity(lands.tileEntities, { landscape: land.eid, level, column, row })
  const area = rectangleOfCell(gridOfTiles(pyramid, level), column, row)
  for (const listener of land.onGround) listener(area, tile)
  if (mismatch === 0 || tiles.disagreed) return
  tiles.disagreed = true
  const problem = `two tiles of ${show(land.kind)} at level ${level} differ by ${mismatch} on a row that they share`
  complain(lands.context, 'misuse', `${problem}, so the first stands. Work heights out from world coordinates`)
}

export function createTiles(lands: Lands, landOf: () => Land): Tiles {
  const queue = addTaskQueue<TileTask>(lands.loads, 'tiles', {
    rank: (task) => rankTile(lands, landOf(), task),
    admits: () => admits(lands, landOf()),
    // Where the source had nothing, it has nothing finer either.
    start: ({ node, level, column, row }, signal) =>
      node && tileOf(landOf().pyramid, node).inferred ? undefined : askSource(landOf(), level, column, row, signal),
    loaded: (task, heights) => arrive(lands, landOf(), task, heights as Float32Array | undefined),
  })
  return {
    queue,
    tasks: [],
    awaited: createIdSet(),
    roots: new Map(),
    unrefined: [],
    entities: [],
    disagreed: false,
    overrun: false,
  }
}

function askFor({ queue }: Tiles, { level, column, row }: TilePlace, node: number): TileTask {
  const task: TileTask = {
    status: 'idle',
    load: undefined,
    priority: -Infinity,
    distance: NaN,
    level,
    column,
    row,
    node,
  }
  enqueue(queue, task)
  return task
}

function giveUp({ queue, tasks, awaited }: Tiles, node: number): void {
  const task = tasks[node]
  if (task) cancel(queue, task)
  tasks[node] = undefined
  removeFromSet(awaited, node)
}

function dropTile(lands: Lands, land: Land, tile: Tile): void {
  const { pyramid, tiles } = land
  const { component, members } = lands.tileEntities
  const eid = tiles.entities[tile.slot]
  for (let node = tile.slot * 4; node < tile.slot * 4 + 4; node++) giveUp(tiles, node)
  giveUp(tiles, pyramid.parents[tile.slot])
  freeTile(pyramid, tile)
  lands.loads.bytes -= TILE_BYTES
  // Its parent may be spare in turn.
  land.dirty = true
  // The game may have removed the entity, whose id may be another tile's by now.
  const same =
    component.level[eid] === tile.level && component.column[eid] === tile.column && component.row[eid] === tile.row
  if (inSet(members, eid) && component.landscape[eid] === land.eid && same) discard(lands.context, eid)
}

/** A root that nothing holds goes once all below it has. */
function followRoots(lands: Lands, land: Land): void {
  const { pyramid, tiles, holds } = land
  for (const [key, place] of holds.changedRoots) {
    const task = tiles.roots.get(key)
    const tile = tileAt(pyramid, place.level, place.column, place.row)
    if (holds.counts.has(key)) tiles.roots.set(key, task ?? askFor(tiles, place, 0))
    else if (tile && !isLeafTile(pyramid, tile.slot)) continue
    else if (task) {
      cancel(tiles.queue, task)
      tiles.roots.delete(key)
      if (tile) dropTile(lands, land, tile)
    }
    holds.changedRoots.delete(key)
  }
}

/** After a pass of `refine`: gives up what is no longer wanted, frees what is spare, and asks for what is missing. */
export function followRefinement(lands: Lands, land: Land): void {
  const { pyramid, tiles } = land
  const { awaited } = tiles
  const { missing, spare } = land.found
  for (let i = awaited.count - 1; i >= 0; i--)
    if (pyramid.wantedIn[awaited.ids[i]] !== pyramid.pass) giveUp(tiles, awaited.ids[i] | 0)
  for (let i = 0; i < missing.count; i++) {
    const node = missing.ids[i] | 0
    if (inSet(awaited, node)) continue
    const tile = tileOf(pyramid, node)
    addToSet(awaited, node)
    tiles.tasks[node] = askFor(
      tiles,
      { level: tile.level - 1, column: columnOf(tile, node), row: rowOf(tile, node) },
      node,
    )
  }
  // Observers of the tiles' entities may end the land, which frees all of them.
  for (let i = 0; i < spare.count && pyramid.tiles[spare.ids[i]]; i++)
    dropTile(lands, land, pyramid.tiles[spare.ids[i]] as Tile)
  if (land.holds.changedRoots.size > 0) followRoots(lands, land)
  if (tiles.overrun && pyramid.byPlace.size < TILE_LIMIT * 0.9 && tiles.queue.counts.loading === 0) {
    tiles.overrun = false
    retryTasks(tiles.queue)
  }
}

export function dropAllTiles(lands: Lands, land: Land): void {
  const { pyramid, tiles, holds } = land
  holds.changedRoots.clear()
  for (const task of tiles.roots.values()) cancel(tiles.queue, task)
  for (const level of pyramid.byLevel)
    for (const slot of membersOf(level)) dropTile(lands, land, pyramid.tiles[slot] as Tile)
  removeTaskQueue(tiles.queue)
}
