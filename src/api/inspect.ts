import type { World } from 'bitecs'
import { peek } from '../core/features.js'
import type { Key } from '../core/objects.js'
import type { Progress } from '../core/progress.js'
import { readVolumes, volumeOf } from '../features/detectors/feature.js'
import { takesKind } from '../features/detectors/state.js'
import { readVolume } from '../features/detectors/volumes.js'
import { isFull, lacksRoom } from '../features/loading/loads.js'
import { taskQueuesOf } from '../features/loading/task-queues.js'
import { indexOfKey } from '../features/objects/drop.js'
import { countPending, countQueued } from '../features/objects/feature.js'
import { obstacleOf, waitingForGround } from '../features/objects/parts/after.js'
import { forEachCellReached, gridding, parseCellKey } from '../features/objects/parts/grids.js'
import { opening } from '../features/objects/parts/regions.js'
import { isFilling, isReplaced, standingIn } from '../features/objects/parts/stand-ins.js'
import { rerank } from '../features/objects/ranking.js'
import {
  BLOCKED,
  CACHED,
  EVICTED,
  FAILED,
  goesBefore,
  isOutOfReach,
  LOADING,
  NO_ROOM,
  PAUSED,
  READY,
  REMOVED,
  requestsIn,
  SPAWNED,
  TO_LOAD,
  TO_SPAWN,
  WAITING,
} from '../features/objects/requests.js'
import type { Streaming } from '../features/objects/state.js'
import {
  boxOfObject,
  describeObject,
  hasBit,
  IN_WHOLE,
  isLayerOff,
  isOff,
  kindOf,
  NEEDED,
  PINNED,
  requestOf,
} from '../features/objects/table.js'
import { boxOfCells } from '../kernels/interest/cells.js'
import { crossTree, idOfCrossing, levelAfter } from '../kernels/interest/crossings.js'
import { findReachedMovers, idOfReached, levelOfReached } from '../kernels/interest/mover-search.js'
import { IN_MARGIN, IN_SHAPE, NO_SHAPE, reachOf } from '../kernels/interest/shape.js'
import { messageOf, show } from '../util/checks.js'
import { IdList } from '../util/id-list.js'
import { membersOf } from '../util/id-set.js'
import { streamingOf } from './streaming.js'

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
  /** Other work that is due: a refresh, despawns, results to take up, slices of regions, landscapes. 0 in a world at rest. */
  pending: number
  /** Of the assets and the landscape tiles that are held. */
  bytes: number
  /** Objects and tiles that wait because `bytes` is over `cache.bytes`. */
  waitingForRoom: number
  /** Of all landscapes, and of all scatters. The fields above count objects alone. */
  tiles: { queued: number; loading: number; loaded: number; failed: number }
  plantCells: StreamStats['tiles']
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

const found = new IdList()

/** Whether an object is wanted at this reach: what is dormant or cached needs the shape itself, the rest only its margin. */
function wantedAt({ table, requests }: Streaming, index: number, reach: number): boolean {
  if (isOff(table, index)) return false
  const request = requestOf(table, index)
  return reach === IN_SHAPE || (reach === IN_MARGIN && request !== 0 && !isOutOfReach(requests, request))
}

/**
 * How far the world around a detector has come, where that detector stands now; or how far a landscape, a scatter or a
 * ground texture has. Without an entity, it is all that viewers and detectors want, and on a client the server's changes too.
 */
export function progressOf(world: World, entity?: number): Progress {
  const streaming = streamingOf(world)
  if (entity !== undefined) return progressOfEntity(streaming, entity)
  const awaited = streaming.context.countAwaited?.() ?? 0
  const sum = { wanted: awaited, spawned: 0, failed: 0, done: awaited === 0 }
  for (const eid of [streaming.detectors, ...streaming.context.reporters].flatMap(({ members }) =>
    membersOf(members),
  )) {
    const { wanted, spawned, failed, done } = progressOfEntity(streaming, eid)
    sum.wanted += wanted
    sum.spawned += spawned
    sum.failed += failed
    sum.done &&= done
  }
  return sum
}

function progressOfEntity(streaming: Streaming, detector: number): Progress {
  const progress = { wanted: 0, spawned: 0, failed: 0, done: false }
  const { table, requests, context, detectors } = streaming
  const regions = peek(context, opening)
  const known = detectors.volumes[detector]
  if (known) readVolume(detectors, known)
  if (streaming.context.reporters.some((reporter) => reporter.progress(detector, progress))) return progress
  const volume = volumeOf(detectors, detector)
  let filling = false
  const count = (index: number, reach: number): void => {
    const request = requestOf(table, index)
    const phase = request ? requests.phases[request] : TO_LOAD
    if (phase === REMOVED || !wantedAt(streaming, index, reach)) return
    progress.wanted++
    if (phase >= SPAWNED) progress.spawned++
    if (phase === FAILED) progress.failed++
    const region = regions?.opened[request]
    if (region && (region.contents.length > 0 || (region.whole && isFilling(regions, region)))) filling = true
  }
  const countIfTaken = (index: number, reach: number): void => {
    if (takesKind(volume.kinds, kindOf(table, index).name)) count(index, reach)
  }
  found.count = 0
  if (detectors.interest.tree.size > 0) crossTree(detectors.interest.tree, NO_SHAPE, volume.shape, found)
  for (let i = 0; i < found.count; i++) countIfTaken(idOfCrossing(found.ids[i]), levelAfter(found.ids[i]))
  findReachedMovers(streaming.movers.grid, volume.shape, found)
  for (let i = 0; i < found.count; i++)
    countIfTaken(requests.indices[idOfReached(found.ids[i])], levelOfReached(found.ids[i]))
  const overruns = forEachCellReached(peek(context, gridding) ?? [], volume, count)
  progress.wanted += overruns
  progress.failed += overruns
  progress.done =
    !Number.isNaN(volume.refreshedAt[0]) && !filling && progress.spawned + progress.failed === progress.wanted
  return progress
}

export function streamStats(world: World): StreamStats {
  const streaming = streamingOf(world)
  const { table, requests, loads, detectors } = streaming
  const { tree } = detectors.interest
  const count = (phase: number): number => requests.queues[phase].count
  const countsOf = (sort: string): StreamStats['tiles'] => {
    const sum = { queued: 0, loading: 0, loaded: 0, failed: 0 }
    for (const queue of taskQueuesOf(loads))
      for (const status of queue.sort === sort ? (Object.keys(sum) as (keyof StreamStats['tiles'])[]) : [])
        sum[status] += queue.counts[status]
    return sum
  }
  const tiles = countsOf('tiles')
  return {
    tiles,
    plantCells: countsOf('plantCells'),
    objects: table.count,
    queued: countQueued(streaming),
    loading: count(LOADING) + count(READY),
    spawned: count(SPAWNED) + count(CACHED) + count(EVICTED),
    cached: count(CACHED),
    failed: count(FAILED),
    inFlight: loads.inFlight,
    nodes: tree.size > 0 ? tree.nodeCount : 0,
    pending: streaming.context.reporters.reduce(
      (sum, reporter) => sum + reporter.pending(),
      countPending(streaming) + +detectors.schedule.dirty,
    ),
    bytes: loads.bytes,
    waitingForRoom: isFull(loads) ? count(NO_ROOM) + loads.roomless.length + tiles.queued : 0,
  }
}

/** By phase. */
const STATES: readonly ObjectState[] = [
  'queued',
  'queued',
  'queued',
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
  retrying: 'Its load failed or stalled, and will be tried again.',
  spawned: 'It is in reach, and spawned.',
  cached: 'It is out of reach, and stays spawned in the cache.',
  evicted: 'It has left the cache, and waits for the budget to despawn.',
  failed: 'It failed, and is not tried again until it has left reach and come back, or its missing kind is defined.',
  removed: 'The game removed its entity. It stays away until it has left reach and come back.',
}

/** How many queued objects go before one, by where the detectors are now. */
function queuePositionOf(streaming: Streaming, request: number): number {
  const { requests } = streaming
  const queued = requestsIn(requests, TO_LOAD, BLOCKED, TO_SPAWN, NO_ROOM)
  for (const other of queued)
    if (requests.rankedFor[other] !== streaming.detectors.travel.version) rerank(streaming, other)
  return queued.filter((other) => goesBefore(requests, other, request)).length
}

/** Where the state alone does not tell why. */
function specialReason(streaming: Streaming, index: number, state: ObjectState, reached: boolean): string | undefined {
  const { table, requests, loads, context } = streaming
  const request = requestOf(table, index)
  const phase = request ? requests.phases[request] : -1
  const object = describeObject(table, index)
  const { layer, standsFor } = object
  const [waits, standIns] = [peek(context, waitingForGround), peek(context, standingIn)]
  if (isOff(table, index) && !isLayerOff(table, index))
    return 'It is a prop whose kind has no definition, so it is only drawn.'
  if (isOff(table, index))
    return `Its layer ${show(layer)} is off${requests.eids[request] ? ', and it waits to despawn' : ''}.`
  if (phase === PAUSED) return 'It is in reach, and waits while a region closes.'
  if (phase === WAITING)
    return `It comes after what lies under it, and waits for ${(waits && obstacleOf(waits, index)?.name) ?? 'the next update'}.`
  if ((state === 'queued' || state === 'retrying') && lacksRoom(loads, kindOf(table, index)))
    return `It waits for room: ${loads.bytes} bytes are held, and cache.bytes is ${context.limits.cache.bytes}.`
  if (phase === NO_ROOM) return 'It waits, to leave room under cache.bytes for a nearer object.'
  if (standIns?.hidden.has(request))
    return isReplaced(standIns, object)
      ? `It is spawned and Hidden, since all of ${show(standsFor)}, which it stands for, has spawned.`
      : 'It is spawned and Hidden, since a stand-in shows until all of its region has spawned.'
  if (reached || isOutOfReach(requests, request) || state === 'failed' || state === 'removed') return undefined
  if (hasBit(table, index, PINNED)) return `It is pinned, and ${state}.`
  if (hasBit(table, index, NEEDED)) return `It is ${state}, and wanted by an object that comes after it or lies in it.`
  return hasBit(table, index, IN_WHOLE) ? `It is ${state}, and wanted as part of a whole region.` : undefined
}

/** Says in plain data why an object is or is not there. */
export function explainObject(world: World, key: Key): Explanation {
  const streaming = streamingOf(world)
  const { requests, table, detectors } = streaming
  readVolumes(detectors)
  const index = indexOfKey(streaming, key)
  const destroyed = streaming.differences.destroyed.has(key)
  const [grid, column = 0, row = 0] = parseCellKey(peek(streaming.context, gridding) ?? [], key) ?? []
  const [kind, box] = index
    ? [kindOf(table, index).name, boxOfObject(table, index, new Float64Array(6))]
    : (!destroyed && grid && ([grid.kind, boxOfCells(grid.coverage.grid, column, row)] as const)) || []
  const reaching = membersOf(detectors.members).filter((eid) => {
    const volume = volumeOf(detectors, eid)
    return box && takesKind(volume.kinds, kind as string) && wantedAt(streaming, index, reachOf(volume.shape, box, 0))
  })

  const request = requestOf(table, index)
  const load = requests.loads[request]
  const error = requests.errors.get(request) ?? (load?.status === 'loaded' ? undefined : load?.error)
  const held = request !== 0 && [PAUSED, WAITING].includes(requests.phases[request])
  let state: ObjectState = request
    ? STATES[requests.phases[request]]
    : box
      ? 'dormant'
      : destroyed
        ? 'destroyed'
        : 'unknown'
  if (load?.status === 'waiting') state = 'retrying'
  let reason = REASONS[state]
  if (state === 'dormant' && reaching.length > 0) reason = 'It is in reach, and waits for the next refresh.'
  return {
    state,
    reason: (index && specialReason(streaming, index, state, reaching.length > 0)) || reason,
    entity: requests.eids[request] || undefined,
    detectors: reaching,
    queuePosition: state === 'queued' && !held ? queuePositionOf(streaming, request) : undefined,
    error: error === undefined ? undefined : messageOf(error),
  }
}
