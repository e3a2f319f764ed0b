import type { World } from 'bitecs'
import { StreamState } from '../components/stream-flag.js'
import { nearestSquared } from '../src/spatial/box.js'
import { allBits, BATCH, IdList, lowestBit, push } from '../src/spatial/id-list.js'
import { COUNT, NODE_STRIDE, START } from '../src/spatial/tree-store.js'
import { leaveCache } from '../src/world/cache.js'
import { withHooks } from '../src/world/calls.js'
import { inRefresh } from '../src/world/detectors.js'
import { inSet } from '../src/world/entity-set.js'
import { boxOfCell, type CellVisitor, cellIsFree, createCell, forEachCell, rowOfCell } from '../src/world/grids.js'
import { kindOfRow, queueFor } from '../src/world/kinds.js'
import { noteNode, syncNodeEntities } from '../src/world/node-entities.js'
import { systemStateOf, type WorldState } from '../src/world/state.js'
import { createTicket, LOADING, loosened, READY, TO_LOAD } from '../src/world/tickets.js'
import { findNodes, IN_SHAPE, reachedBits, reachOf, takesKind, type Zone } from '../src/world/zone.js'

const { Old, New } = StreamState
const nodes = new IdList()

/** In a refresh: flags or queues every object that a detector reaches, and keeps the `SpatialNode` entities in step. */
export function treeTrigger<W extends World>(world: W): W {
  const state = systemStateOf(world)
  state.refresh.skipped = !inRefresh(state)
  if (!state.refresh.skipped) withHooks(state, trigger, true)
  return world
}

function trigger(state: WorldState): void {
  const { zones, pending, refresh, flagged } = state
  for (let phase = TO_LOAD; phase < LOADING; phase++) loosened(state.tickets, phase)
  // Sparse enough that few slots in reach share a hint.
  if (refresh.hints.length < flagged.count * 8) refresh.hints = new Int32Array(8 << (32 - Math.clz32(flagged.count)))
  pending.count = 0
  for (let z = 0; z < zones.length; z++) {
    const zone = zones[z]
    findNodes(state.tree, zone, nodes)
    for (let i = 0; i < nodes.count; i++) {
      noteNode(state, nodes.ids[i] >> 1)
      flagNode(state, zone, nodes.ids[i] >> 1, (nodes.ids[i] & 1) === 1)
    }
    forEachCell(state, zone, flagCell)
    zone.refreshed = true
  }
  // The walk has ranked all that is queued.
  if (state.tickets.lanes[READY].count === 0) refresh.ranksStale = false
  // Entities and tags change only after the walk, since the game's observers may edit the tree when they do.
  for (let i = 0; i < pending.count; i++) if (inSet(flagged, pending.ids[i])) leaveCache(state, pending.ids[i])
  syncNodeEntities(state)
}

function flagNode(state: WorldState, zone: Zone, node: number, covered: boolean): void {
  const { nodes, ids, boxes } = state.tree
  const { hints } = state.refresh
  const start = nodes[node * NODE_STRIDE + START]
  const end = start + nodes[node * NODE_STRIDE + COUNT]
  for (let first = start; first < end; first += BATCH) {
    const length = Math.min(end - first, BATCH)
    let reached = covered ? allBits(length) : reachedBits(zone, boxes, first, length)
    for (let i = 0; zone.kinds && i < length; i++)
      reached &= ~(+!takesKind(zone, state.rows.kinds[ids[first + i]]) << i)
    for (let rest = flagOld(state, first, reached); rest !== 0; rest &= rest - 1) {
      const slot = first + lowestBit(rest)
      hints[slot & (hints.length - 1)] = state.tickets.eids[state.rows.tickets[ids[slot]]]
      flagRow(state, zone, ids[slot], covered ? IN_SHAPE : reachOf(zone, boxes, slot * 6), boxes, slot * 6)
    }
  }
}

/**
 * Nearly all in reach were there at the last refresh too. They get a loop of their own, with no call in it, so that the
 * arrays stay in registers. It takes a bit for each slot from `first` on, and returns those that it has not dealt with.
 */
function flagOld(state: WorldState, first: number, reached: number): number {
  const { ids } = state.tree
  const { hints } = state.refresh
  const { rowsByEntity } = state.tickets
  const { state: flags, weight } = state.components.StreamFlag
  const lastHint = hints.length - 1
  let left = 0
  for (let rest = reached; rest !== 0; rest &= rest - 1) {
    const slot = (first + lowestBit(rest)) | 0
    const eid = hints[slot & lastHint]
    const known = rowsByEntity[eid] === (ids[slot] | 0)
    if (known && flags[eid] === Old) {
      flags[eid] = New
      weight[eid] = (weight[eid] + 1) | 0
    } else if (!known || flags[eid] !== New) left |= rest & -rest
  }
  return left
}

const flagCell: CellVisitor = (state, zone, grid, column, row, reach) => {
  let known = rowOfCell(grid, column, row)
  if (!known && reach === IN_SHAPE && cellIsFree(state, grid, column, row)) known = createCell(state, grid, column, row)
  if (known) flagRow(state, zone, known, reach, boxOfCell(state, grid, column, row), 0)
}

function flagRow(state: WorldState, zone: Zone, row: number, reach: number, boxes: Float64Array, at: number): void {
  const { tickets, rows, refresh } = state
  const { StreamFlag } = state.components
  let ticket = rows.tickets[row]
  const eid = tickets.eids[ticket]
  if (eid !== 0) {
    if (StreamFlag.state[eid] === Old) StreamFlag.weight[eid]++
    else if (StreamFlag.state[eid] === New || reach !== IN_SHAPE) return
    else push(state.pending, eid)
    StreamFlag.state[eid] = New
    return
  }
  if (!ticket) {
    if (reach !== IN_SHAPE) return
    ticket = rows.tickets[row] = createTicket(tickets, row, queueFor(kindOfRow(state, row)))
  }
  // Of all detectors that want it, the one with the highest priority counts, and then the nearest.
  const rank = nearestSquared(boxes, at, zone.centre)
  const lead = zone.priority - tickets.priorities[ticket]
  if (tickets.stamps[ticket] === refresh.stamp && (lead < 0 || (lead === 0 && rank >= tickets.ranks[ticket]))) return
  tickets.stamps[ticket] = refresh.stamp
  tickets.detectors[ticket] = zone.eid
  tickets.priorities[ticket] = zone.priority
  tickets.ranks[ticket] = rank
}
