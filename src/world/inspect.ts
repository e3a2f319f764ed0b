import type { World } from 'bitecs'
import { messageOf } from '../spatial/checks.js'
import { IdList } from '../spatial/id-list.js'
import { COUNT, NODE_STRIDE, START } from '../spatial/tree-store.js'
import { zoneOf } from './detectors.js'
import { boxOfCell, cellIsFree, forEachCell, parseCellKey, rowOfCell } from './grids.js'
import { rowOfKey } from './objects.js'
import { rankQueue } from './queue.js'
import { boxOfRow } from './rows.js'
import { stateOf, type WorldState } from './state.js'
import {
  BLOCKED,
  CACHED,
  EVICTED,
  FAILED,
  goesBefore,
  LOADING,
  READY,
  REMOVED,
  SPAWNED,
  TO_LOAD,
  TO_SPAWN,
  ticketsIn,
} from './tickets.js'
import type { Key } from './types.js'
import { findNodes, IN_MARGIN, IN_SHAPE, reachOf, takesKind } from './zone.js'
import { readZone } from './zone-update.js'

export interface Progress {
  wanted: number
  spawned: number
  failed: number
  /** It has refreshed, and all in its reach, regions' contents included, is spawned or failed. */
  done: boolean
}

export interface StreamStats {
  /** All objects, dormant ones included. */
  objects: number
  queued: number
  /** Includes those that wait to be tried again, or for the spawn budget. */
  loading: number
  /** Includes the cached. */
  spawned: number
  cached: number
  failed: number
  /** Promises that have not settled. */
  inFlight: number
  /** Nodes in the tree of objects. */
  nodes: number
}

export type ObjectState =
  | 'unknown'
  | 'destroyed'
  | 'dormant'
  | 'queued'
  | 'loading'
  | 'retrying'
  | 'spawned'
  | 'cached'
  | 'evicted'
  | 'failed'
  | 'removed'

export interface Explanation {
  state: ObjectState
  /** The state, in a sentence. */
  reason: string
  entity: number | undefined
  /** The detectors that want it now. */
  detectors: number[]
  /** How many queued objects go before it. */
  queuePosition: number | undefined
  /** The message of its last error. */
  error: string | undefined
}

const nodes = new IdList()

/** Whether a row is wanted at this reach: what is dormant or cached needs the shape itself, the rest only its margin. */
function wantedAt({ rows, tickets }: WorldState, row: number, reach: number): boolean {
  const ticket = rows.tickets[row]
  return reach === IN_SHAPE || (reach === IN_MARGIN && ticket !== 0 && tickets.phases[ticket] < CACHED)
}

/** How far the world around a detector has come, where that detector stands now. */
export function progressOf(world: World, detector: number): Progress {
  const state = stateOf(world)
  const { rows, tickets } = state
  const store = state.tree
  const zone = zoneOf(state, detector)
  const progress = { wanted: 0, spawned: 0, failed: 0, done: false }
  const count = (row: number, reach: number): void => {
    const phase = rows.tickets[row] ? tickets.phases[rows.tickets[row]] : TO_LOAD
    if (phase === REMOVED || !wantedAt(state, row, reach)) return
    progress.wanted++
    if (phase >= SPAWNED) progress.spawned++
    if (phase === FAILED) progress.failed++
  }
  readZone(state, zone)
  findNodes(store, zone, nodes)
  for (let i = 0; i < nodes.count; i++) {
    const at = (nodes.ids[i] >> 1) * NODE_STRIDE
    const start = store.nodes[at + START]
    for (let slot = start; slot < start + store.nodes[at + COUNT]; slot++) {
      if (takesKind(zone, rows.kinds[store.ids[slot]])) count(store.ids[slot], reachOf(zone, store.boxes, slot * 6))
    }
  }
  forEachCell(state, zone, (_state, _zone, grid, column, row, reach) => {
    const known = rowOfCell(grid, column, row)
    if (known || cellIsFree(state, grid, column, row)) count(known, reach)
  })
  progress.done = zone.refreshed && progress.spawned + progress.failed === progress.wanted
  return progress
}

export function streamStats(world: World): StreamStats {
  const { rows, tickets, loads, tree } = stateOf(world)
  const count = (phase: number): number => tickets.lanes[phase].count
  return {
    objects: rows.count,
    queued: count(TO_LOAD) + count(BLOCKED) + count(TO_SPAWN),
    loading: count(LOADING) + count(READY),
    spawned: count(SPAWNED) + count(CACHED) + count(EVICTED),
    cached: count(CACHED),
    failed: count(FAILED),
    inFlight: loads.inFlight,
    nodes: tree.size > 0 ? tree.nodeCount : 0,
  }
}

/** By phase. */
const STATES: readonly ObjectState[] = [
  'queued',
  'queued',
  'queued',
  'failed',
  'removed',
  'loading',
  'loading',
  'spawned',
  'cached',
  'evicted',
]

const REASONS: Record<ObjectState, string> = {
  unknown: 'No object has this key. It was never added, it was removed, or its region is not loaded.',
  destroyed: 'It was destroyed, so adding its key is skipped.',
  dormant: 'No detector that takes its kind reaches it.',
  queued: 'It is in reach, and waits for the budget or for a load slot.',
  loading: 'Its load has begun, and it has not spawned yet.',
  retrying: 'Its load failed, and will be tried again.',
  spawned: 'It is in reach, and spawned.',
  cached: 'It is out of reach, and stays spawned in the cache.',
  evicted: 'It has left the cache, and waits for the budget to despawn.',
  failed: 'It failed, and is not tried again until it has left reach and come back, or its missing kind is defined.',
  removed: 'The game removed its entity. It stays away until it has left reach and come back.',
}

/** Says in plain data why an object is or is not there. */
export function explainObject(world: World, key: Key): Explanation {
  const state = stateOf(world)
  const { tickets, rows } = state
  for (const zone of state.zones) readZone(state, zone)
  const row = rowOfKey(state, key)
  const destroyed = state.destroyed.has(key)
  const cell = !row && !destroyed && typeof key === 'string' ? parseCellKey(state, key) : undefined
  const box = row ? boxOfRow(state, row, new Float64Array(6)) : cell && boxOfCell(state, ...cell)
  const kind = cell ? cell[0].kind : rows.kinds[row]
  const wanting = box
    ? state.zones.filter((zone) => takesKind(zone, kind) && wantedAt(state, row, reachOf(zone, box, 0)))
    : []

  const ticket = rows.tickets[row]
  const load = tickets.lives[ticket]?.load
  const error = tickets.errors[ticket] ?? load?.error
  let name: ObjectState = ticket
    ? STATES[tickets.phases[ticket]]
    : box
      ? 'dormant'
      : destroyed
        ? 'destroyed'
        : 'unknown'
  if (load?.status === 'waiting') name = 'retrying'
  if (name === 'queued' && state.refresh.ranksStale) rankQueue(state)
  const queue = name === 'queued' ? ticketsIn(tickets, TO_LOAD, BLOCKED, TO_SPAWN) : undefined
  return {
    state: name,
    reason:
      name === 'dormant' && wanting.length > 0 ? 'It is in reach, and waits for the next refresh.' : REASONS[name],
    entity: tickets.eids[ticket] || undefined,
    detectors: wanting.map((zone) => zone.eid),
    queuePosition: queue?.filter((other) => goesBefore(tickets, other, ticket)).length,
    error: error === undefined ? undefined : messageOf(error),
  }
}
