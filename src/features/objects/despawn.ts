// How an object's time as an entity ends.

import { hasComponent, removeEntity } from 'bitecs'
import { report, wasReset } from '../../core/context.js'
import { discard } from '../../core/entities.js'
import { callHook, whileRemoving } from '../../core/hooks.js'
import type { Key, Kind, StreamObject } from '../../core/objects.js'
import { show } from '../../util/checks.js'
import { toJson } from '../../util/json.js'
import { requestRefresh } from '../detectors/state.js'
import { leaveLoad } from '../loading/loads.js'
import { dropBounds } from '../visibility/bounds.js'
import { dropObject, failRequest, makeDormant, setAside } from './drop.js'
import { setFlagPresent } from './flags.js'
import { followMover, ignoreIfCleared, stopFollowing } from './movers.js'
import { hasNoBudget } from './ranking.js'
import {
  DESPAWN_BEGUN,
  ENTITY_REMOVED,
  EVICTED,
  FORGOTTEN,
  firstIn,
  freeRequest,
  isMarked,
  isOutOfReach,
  lastIn,
  moveTo,
  OVER,
  OWES_DESPAWN,
  PAUSED,
  REMOVED,
  requestsIn,
  SAVING,
  SPAWNING,
  TO_DESPAWN,
} from './requests.js'
import { isBudgeted, requestOfEntity, type Streaming } from './state.js'
import { requestOf } from './table.js'

/** What a step of `spawnDespawn` came to. Only a spawn or a despawn counts against `budget.spawns`. */
export const IDLE = 0
export const WORKED = 1
export const COUNTED = 2

/** Despawn hooks may destroy other objects this deep. Further despawns follow as the outermost call ends. */
const HOOK_DEPTH_LIMIT = 32
/** With a limit in time, this many loads that are out of reach end at once, and the rest within the budget. */
const MOST_ENDED = 256

/** Without a budget all of them go in this update, so their order is not worked out. */
const nextEvicted = (streaming: Streaming): number =>
  hasNoBudget(streaming) ? lastIn(streaming.requests, EVICTED) : firstIn(streaming.requests, EVICTED)

/** Ends one entity: first one whose object has gone, and else the first that is evicted. */
export function despawnNext(streaming: Streaming, mayDespawn: boolean): number {
  const { requests, parts } = streaming
  let request = lastIn(requests, TO_DESPAWN) || (mayDespawn ? nextEvicted(streaming) : 0)
  if (!request) return IDLE
  if (parts.regions) request = parts.regions.innermostOf(request)
  const counts = isMarked(requests, request, OWES_DESPAWN) && requests.eids[request] !== 0
  if (counts && !mayDespawn) return IDLE
  despawn(streaming, request)
  return counts ? COUNTED : WORKED
}

/**
 * Closes the object's region, runs its last hooks, lets go of the asset and removes the entity. The object is then
 * dormant, or waits if it is still in reach. While its `spawn` hook runs this does nothing: the spawner calls it again.
 */
export function despawn(streaming: Streaming, request: number, failure?: { error: unknown }): void {
  const { context, requests } = streaming
  if (isMarked(requests, request, DESPAWN_BEGUN | SPAWNING)) return
  requests.marks[request] |= DESPAWN_BEGUN
  streaming.parts.regions?.close(request)
  runLastHooks(streaming, request)

  const index = requests.indices[request]
  const wasRemoved = isMarked(requests, request, ENTITY_REMOVED)
  if (!index) moveTo(requests, request, OVER)
  else if (failure) failRequest(streaming, request, failure.error)
  else if (isOutOfReach(requests, request)) makeDormant(streaming, index)
  else setAside(streaming, request, wasRemoved ? REMOVED : PAUSED)
  leaveLoad(streaming.loads, requests.loads[request], request)
  if (requests.eids[request] && !wasRemoved) discard(context, requests.eids[request])
}

/** `onLeave`, `save` and `despawn`. Each runs at most once, even if one of them removes the entity and so calls this again. */
function runLastHooks(streaming: Streaming, request: number): void {
  const { context, requests, bounds, parts } = streaming
  const kind = requests.kinds[request] as Kind
  const object = requests.objects[request] as StreamObject
  if (requests.eids[request]) bounds.sendLeaves?.(requests.eids[request])
  if (kind.save) runSave(streaming, request)
  stopFollowing(streaming, request)
  if (parts.records) noteData(streaming, request)
  parts.regions?.leave(request)
  parts.standIns?.noteDespawned(request)
  const isOwed = isMarked(requests, request, OWES_DESPAWN) && requests.eids[request] !== 0
  // Cleared first, so that a saveState inside the hook does not save what is half torn down.
  requests.marks[request] &= ~OWES_DESPAWN
  if (isOwed && kind.despawn) callHook(context, object, kind.despawn, kind, requests.eids[request], object)
}

type Saving = Pick<Streaming, 'context' | 'requests' | 'differences' | 'parts'>

/** Keeps JSON text as what an object's `spawn` gets, or with undefined nothing. */
export function keepSaved({ differences: { saved }, parts }: Saving, key: Key, text: string | undefined): void {
  if (saved.get(key) === text) return
  if (text === undefined) saved.delete(key)
  else saved.set(key, text)
  parts.records?.noteSaved(key)
}

export function runSave(streaming: Saving, request: number): void {
  const { context, requests } = streaming
  const kind = requests.kinds[request]
  const object = requests.objects[request] as StreamObject
  const eid = requests.eids[request]
  if (!kind?.save || object.key === undefined || !eid) return
  if (!isMarked(requests, request, OWES_DESPAWN) || isMarked(requests, request, SAVING | FORGOTTEN)) return
  requests.marks[request] |= SAVING
  try {
    const value = kind.save(eid, object)
    if (value === undefined) keepSaved(streaming, object.key, undefined)
    else if (!isMarked(requests, request, FORGOTTEN))
      keepSaved(streaming, object.key, toJson(`what save returned for ${show(object.key)}`, value))
  } catch (error) {
    report(context, error, object)
  }
  requests.marks[request] &= ~SAVING
}

/** The game may have changed the data of a spawned object that is saved whole. */
function noteData({ requests, differences, parts }: Saving, request: number): void {
  const index = requests.indices[request]
  if (typeof requests.objects[request]?.data === 'object' && differences.kept.has(index))
    parts.records?.noteKept(index, false)
}

/** Brings what a save holds of each spawned object up to date. */
export function saveSpawned(streaming: Streaming): void {
  for (const request of listWithEntities(streaming)) {
    followMover(streaming, request)
    runSave(streaming, request)
    noteData(streaming, request)
  }
}

/** Removes the entities whose loads this refresh has given up. */
export function endAbortedLoads(streaming: Streaming): void {
  const { aborted } = streaming.queue
  const end = isBudgeted(streaming) ? Math.min(aborted.count, MOST_ENDED) : aborted.count
  for (let i = 0; i < end; i++) despawn(streaming, aborted.ids[i] | 0)
  aborted.count = 0
}

/** Despawns an object at once, without saving it, and drops it. */
export function expel(streaming: Streaming, index: number): void {
  const { requests } = streaming
  const request = requestOf(streaming.table, index)
  const hasEntity = requests.eids[request] !== 0
  dropObject(streaming, index)
  requestRefresh(streaming.detectors)
  if (!hasEntity) return
  requests.marks[request] |= FORGOTTEN
  if (streaming.context.depth > HOOK_DEPTH_LIMIT) streaming.queue.overdue.push(request)
  else despawn(streaming, request)
}

function forgetEntity(streaming: Streaming, eid: number, request: number): void {
  const { requests, entities, bounds } = streaming
  streaming.movers.followed[eid] = 0
  if (!bounds.tracked.observed) dropBounds(bounds, eid)
  entities.requests[eid] = 0
  requests.eids[request] = 0
}

/** The id is about to be reused, so the hooks cannot wait, not even for one of them that is running. */
function despawnRemoved(streaming: Streaming, request: number): void {
  const { requests } = streaming
  const isInHook = isMarked(requests, request, DESPAWN_BEGUN | SPAWNING)
  if (!isMarked(requests, request, DESPAWN_BEGUN)) requests.marks[request] |= ENTITY_REMOVED
  ignoreIfCleared(streaming, requests.eids[request])
  if (isInHook) runLastHooks(streaming, request)
  else despawn(streaming, request)
}

/** An entity with `StreamFlag` is going. If it is the game that removes it, it is saved and despawned now. */
export function entityGone(streaming: Streaming, eid: number): void {
  const { context, requests, entities } = streaming
  const request = requestOfEntity(entities, eid)
  setFlagPresent(entities, eid, 0)
  if (!request) return
  const isOver = requests.phases[request] === OVER && !isMarked(requests, request, OWES_DESPAWN)
  const isGoing = !isOver && hasComponent(context.world, eid, entities.StreamFlag)
  if (!isOver) whileRemoving(context, eid, entities.StreamFlag, despawnRemoved, streaming, request)
  forgetEntity(streaming, eid, request)
  // bitECS has swept some queries before the hooks ran, and a hook that changed a component may have put the entity back in them.
  if (isGoing) removeEntity(context.world, eid)
}

/** As the outermost call ends, no code holds a request that is over. */
export function finishEndings(streaming: Streaming): void {
  const { requests, queue, entities } = streaming
  while (queue.overdue.length > 0) despawn(streaming, queue.overdue.pop() as number)
  for (let request = lastIn(requests, OVER); request; request = lastIn(requests, OVER)) {
    if (requests.eids[request]) entities.requests[requests.eids[request]] = 0
    freeRequest(requests, request)
  }
}

/** The requests that have an entity, in the order of those. */
export const listWithEntities = ({ entities }: Pick<Streaming, 'entities'>): number[] =>
  Array.from(entities.requests.filter(Boolean))

export function despawnAll(streaming: Streaming): void {
  const { requests, bounds } = streaming
  const all = [...listWithEntities(streaming), ...requestsIn(requests, TO_DESPAWN)]
  // `resetWorld` has removed every entity, and the ids may be a new game's, so no hook may see them.
  if (wasReset(streaming.context)) {
    bounds.sendLeaves = undefined
    for (const request of all) if (requests.eids[request]) forgetEntity(streaming, requests.eids[request], request)
  }
  for (const request of all) despawn(streaming, request)
}
