// A tile map as a ground for agents.

import { EVERYWHERE, groundUnder, type Rectangle } from '../../kernels/spatial/rectangle.js'
import { isInUnread } from '../../kernels/tiles/obstacles.js'
import { boundsOfNodes, createLattice, type Ways } from '../../kernels/walking/lattice.js'
import { outlineOf } from '../../kernels/walking/outline.js'
import { addToSet, createIdSet, inSet, popFromSet, removeFromSet } from '../../util/id-set.js'
import { requestOfEntity } from '../objects/state.js'
import { boxOfObject, kindOf, requestOf } from '../objects/table.js'
import type { LiveMap } from '../tile-maps/state.js'
import { boundsOf, followLayers, frameOf, gridOf, moveCacheFor, movesOf } from '../tile-maps/ways.js'
import { doubtWays } from './groups.js'
import type { Crowd, Ground } from './state.js'

const box = new Float64Array(6)

function waysOn(live: LiveMap, halfX: number, halfY: number, fineness: number): Ways | undefined {
  const grid = gridOf(live)
  if (!grid || grid.stagger) return undefined
  const { lattice } = moveCacheFor(live, grid, halfX, halfY, fineness)
  return {
    lattice,
    bounds: boundsOfNodes(lattice, boundsOf(live, grid)),
    // Only the map's own caches hear of changes, and it keeps those of a few sizes.
    movesOf: (column, row) => movesOf(live, grid, moveCacheFor(live, grid, halfX, halfY, fineness), column, row),
  }
}

function finiteCellsOf(live: LiveMap): Ground['bounded'] {
  const grid = gridOf(live)
  const bounds = grid && !grid.stagger ? boundsOf(live, grid) : undefined
  return grid && bounds && { lattice: createLattice(frameOf(grid), 0, 0, 1), bounds }
}

export function groundOfMap({ members }: Crowd, live: LiveMap): Ground {
  const { table, requests, entities, parts } = live.streaming
  /** The blockers that were about to move. */
  const moved = createIdSet()
  const isBlocker = (index: number): boolean =>
    live.blockers.has(kindOf(table, index).name) && !inSet(members, requests.eids[requestOf(table, index)])
  function doubtObject(index: number): void {
    boxOfObject(table, index, box)
    doubtWays(ground, groundUnder(box, 1))
  }
  function onChanged(index: number): void {
    if (!isBlocker(index)) return
    doubtObject(index)
    addToSet(moved, index)
  }
  function onDropped(index: number): void {
    if (isBlocker(index)) doubtObject(index)
    removeFromSet(moved, index)
  }
  function onBlocking(area: Rectangle): void {
    if (area === EVERYWHERE) ground.bounded = finiteCellsOf(live)
    doubtWays(ground, area)
  }
  const ground: Ground = {
    eid: live.eid,
    across: 'y',
    obstacles: live.obstacles,
    groups: new Set(),
    changes: 0,
    update() {
      live.mover = members
      followLayers(live)
      while (moved.count > 0) doubtObject(popFromSet(moved))
    },
    waysFor: (halfX, halfY, fineness) => waysOn(live, halfX, halfY, fineness),
    outlineOf(eid, padding) {
      const index = requests.indices[requestOfEntity(entities, eid)]
      if (!index || !isBlocker(index)) return undefined
      boxOfObject(table, index, box)
      const middle = { x: (box[0] + box[3]) / 2, y: (box[1] + box[4]) / 2 }
      const halves = [
        { x: box[3] - middle.x, y: 0 },
        { x: 0, y: box[4] - middle.y },
      ]
      return outlineOf(middle, halves, padding)
    },
    bounded: finiteCellsOf(live),
    routes: undefined,
    isReady: (body) => !isInUnread(live.cells, body),
    stand: undefined,
    end() {
      parts.onChanged.splice(parts.onChanged.indexOf(onChanged), 1)
      parts.onDropped.splice(parts.onDropped.indexOf(onDropped), 1)
    },
  }
  parts.onChanged.push(onChanged)
  parts.onDropped.push(onDropped)
  live.onBlocking.add(onBlocking)
  return ground
}
