// How a queued object gets its entity, and spawns.

import { addComponent, addEntity, removeComponent } from 'bitecs'
import { growStore } from '../../../components/store.js'
import { Loading, Spawned } from '../../../components/tags.js'
import type { Context } from '../../core/context.js'
import { report } from '../../core/context.js'
import { reportRejection } from '../../core/hooks.js'
import type { Key, Kind, StreamObject } from '../../core/objects.js'
import { show } from '../../util/checks.js'
import { NearlandsError } from '../../util/error.js'
import { addToSet, inSet, removeFromSet } from '../../util/id-set.js'
import { AS_OBJECT, placeBounds, readPosition, STILL, startBounds } from '../visibility/bounds.js'
import { COUNTED, despawn, IDLE, runSave, WORKED } from './despawn.js'
import { failRequest } from './drop.js'
import { setFlagPresent } from './flags.js'
import { findKey } from './keys.js'
import type { KindRecord } from './kinds.js'
import { followMover, noteBounds, startFollowing } from './movers.js'
import { hasNoBudget, nearerOf } from './ranking.js'
import {
  DESPAWN_BEGUN,
  FORGOTTEN,
  isIntact,
  isMarked,
  lastIn,
  moveTo,
  OWES_DESPAWN,
  PAUSED,
  READY,
  SPAWNED,
  SPAWNING,
  TO_LOAD,
  TO_SPAWN,
  WAITING,
} from './requests.js'
import type { Streaming } from './state.js'
import { CELL, describeObject, extentOf, hasBit, isOff, isOnLand, kindOf, requestOf } from './table.js'

/** Setting an object aside is too small a step to count as one, but too many of them must not overrun the budget. */
export const MOST_SET_ASIDE = 64
const vector = new Float64Array(3)

/** PAUSED or WAITING for an object that may not load or spawn yet, and else 0. */
export function waitingPhaseOf({ table, parts }: Pick<Streaming, 'table' | 'parts'>, index: number): number {
  if (isOff(table, index) || parts.regions?.isPaused(index)) return PAUSED
  return parts.after?.mustWait(index) ? WAITING : 0
}

/** The kind that must be defined before objects of this one can spawn: itself, or one that it comes after. */
export function missingKindOf({ parts }: Pick<Streaming, 'parts'>, kind: KindRecord): KindRecord | undefined {
  return kind.definition ? parts.after?.unknownGroundOf(kind) : kind
}

function nextToSpawn(streaming: Streaming): number {
  const unranked = hasNoBudget(streaming) ? lastIn(streaming.requests, TO_SPAWN) : 0
  return unranked || nearerOf(streaming, nearerOf(streaming, 0, READY), TO_SPAWN)
}

/** Spawns the nearest object that has its asset, or needs none. */
export function spawnNext(streaming: Streaming): number {
  const { requests, table } = streaming
  for (let skipped = 0; skipped < MOST_SET_ASIDE; skipped++) {
    const request = nextToSpawn(streaming)
    if (!request) return skipped > 0 ? WORKED : IDLE
    const index = requests.indices[request]
    const record = kindOf(table, index)
    const loaded = requests.phases[request] === READY
    const delay = waitingPhaseOf(streaming, index)
    const missing = missingKindOf(streaming, record)
    if (delay) {
      if (loaded) despawn(streaming, request)
      const rest = requestOf(table, index)
      if (!loaded || requests.phases[rest] === PAUSED) moveTo(requests, rest, delay)
    } else if (loaded) {
      moveTo(requests, request, SPAWNED)
      return spawn(streaming, request)
    } else if (missing) failUndefined(streaming, request, missing)
    else if (record.definition?.load) moveTo(requests, request, TO_LOAD)
    else {
      addEntityFor(streaming, request, describeObject(table, index), record.definition as Kind, SPAWNED)
      return spawn(streaming, request)
    }
  }
  return WORKED
}

function failUndefined(streaming: Streaming, request: number, record: KindRecord): void {
  const reported = record.missing
  const object = describeObject(streaming.table, streaming.requests.indices[request])
  const name = show(record.name)
  const problem = record.isGround
    ? `kind ${name} stands in an after, but has no definition and is no landscape. Correct the name, or add that kind`
    : `kind ${name} has no definition. Call defineKind for it, or for '*'`
  record.missing ??= new NearlandsError('misuse', problem)
  failRequest(streaming, request, record.missing)
  if (!reported) report(streaming.context, record.missing, object)
}

/** Gives a request its entity, with `StreamFlag`. */
export function addEntityFor(streaming: Streaming, request: number, object: StreamObject, kind: Kind, phase: number) {
  const { context, requests, entities } = streaming
  const { StreamFlag } = entities
  const eid = addEntity(context.world)
  requests.eids[request] = eid
  requests.objects[request] = object
  requests.kinds[request] = kind
  moveTo(requests, request, phase)
  if (eid >= StreamFlag.state.length) growStore(StreamFlag, eid)
  StreamFlag.state[eid] = entities.firstState
  StreamFlag.weight[eid] = 0
  addToSet(entities.members, eid)
  setFlagPresent(entities, eid, 1)
  entities.requests[eid] = request
  streaming.parts.regions?.join(request)
  addComponent(context.world, eid, StreamFlag)
}

function givePosition({ world, settings }: Context, eid: number, object: StreamObject): void {
  const store = settings.position
  // The component comes first: the game may grow its store when it sees it added.
  addComponent(world, eid, store)
  if (eid >= store.x.length && ArrayBuffer.isView(store.x)) {
    const problem = `entity ${eid} is past the end of the position store, whose length is ${store.x.length}`
    throw new NearlandsError('limit', `${problem}. Make the store longer, or the detectors or the cache smaller`)
  }
  store.x[eid] = object.x
  store.y[eid] = object.y
  if (store.z) store.z[eid] = object.z
}

function runSpawnHook({ context, requests, differences }: Streaming, request: number, object: StreamObject): void {
  const { saved } = differences
  const eid = requests.eids[request]
  const text = object.key !== undefined && saved.size > 0 ? saved.get(object.key) : undefined
  const asset = requests.loads[request]?.asset
  const result = requests.kinds[request]?.spawn(eid, object, asset, text === undefined ? text : JSON.parse(text))
  if (result !== undefined) reportRejection(context, result, object)
  requests.marks[request] |= OWES_DESPAWN
}

/** The bounds of its box, unless its `spawn` hook gave it others. */
function giveBounds({ bounds, context, table, requests }: Streaming, request: number, object: StreamObject): void {
  const eid = requests.eids[request]
  const { SpatialBounds } = bounds
  const index = requests.indices[request]
  const moves = requests.kinds[request]?.moves
  if (inSet(bounds.members, eid)) return
  if (eid >= SpatialBounds.sizeX.length) growStore(SpatialBounds, eid)
  extentOf(table, index, vector)
  SpatialBounds.sizeX[eid] = vector[0]
  SpatialBounds.sizeY[eid] = vector[1]
  SpatialBounds.sizeZ[eid] = vector[2]
  SpatialBounds.offsetX[eid] = SpatialBounds.offsetY[eid] = SpatialBounds.offsetZ[eid] = 0
  SpatialBounds.moves[eid] = moves ? 1 : 0
  // The hook may have moved it, say onto the ground. If not, a float32 store must not cost it its exact place.
  readPosition(context, eid, vector)
  if (vector[0] === Math.fround(object.x)) vector[0] = object.x
  if (vector[1] === Math.fround(object.y)) vector[1] = object.y
  if (vector[2] === Math.fround(object.z) || context.settings.flat) vector[2] = object.z
  const stays = vector[0] === object.x && vector[1] === object.y && vector[2] === object.z
  addToSet(bounds.members, eid)
  startBounds(bounds, eid)
  placeBounds(
    bounds,
    eid,
    vector,
    stays && !moves && !hasBit(table, index, CELL) && !isOnLand(table, index) ? AS_OBJECT : STILL,
  )
  if (requests.eids[request]) addComponent(context.world, eid, SpatialBounds)
  else removeFromSet(bounds.members, eid)
}

/** The game's code can run in each step, as a hook or as an observer of a component, and may end the request. */
function buildEntity(streaming: Streaming, request: number, object: StreamObject): void {
  const { context, requests, parts } = streaming
  const { moves } = requests.kinds[request] as Kind
  const eid = requests.eids[request]
  if (!isIntact(requests, request)) return
  if (requests.loads[request]) removeComponent(context.world, eid, Loading)
  if (!isIntact(requests, request)) return
  givePosition(context, eid, object)
  if (!isIntact(requests, request)) return
  parts.props?.liftEntity(requests.indices[request], eid)
  // Where the hook puts it counts as a move only for a kind that says that it moves.
  if (moves) startFollowing(streaming, request, object)
  runSpawnHook(streaming, request, object)
  if (!isIntact(requests, request)) return
  if (moves) followMover(streaming, request)
  else if (moves === undefined) startFollowing(streaming, request, object)
  parts.regions?.open(request)
  if (!isIntact(requests, request)) return
  parts.holds?.noteSpawned(request)
  parts.standIns?.noteSpawned(request)
  if (!isIntact(requests, request)) return
  giveBounds(streaming, request, object)
  if (!isIntact(requests, request)) return
  noteBounds(streaming, eid)
  addComponent(context.world, eid, Spawned)
}

function spawn(streaming: Streaming, request: number): number {
  const { requests } = streaming
  const object = requests.objects[request] as StreamObject
  let failure: { error: unknown } | undefined
  streaming.entities.hasSpawned = true
  requests.marks[request] |= SPAWNING
  try {
    buildEntity(streaming, request, object)
  } catch (error) {
    failure = { error }
  }
  requests.marks[request] &= ~SPAWNING
  if (failure || !isIntact(requests, request)) despawn(streaming, request, failure)
  if (failure) report(streaming.context, failure.error, object)
  return COUNTED
}

/** Spawns an object again at once, without saving it, and with the asset that it has. Over missing ground it waits. */
export function respawn(streaming: Streaming, old: number): void {
  const { table, requests } = streaming
  if (isMarked(requests, old, DESPAWN_BEGUN)) return
  const index = requests.indices[old]
  const load = requests.loads[old]
  requests.marks[old] |= FORGOTTEN
  despawn(streaming, old)
  streaming.queue.mayResume = true
  const request = requestOf(table, index)
  if (!request || requests.phases[request] !== PAUSED) return
  const delay = waitingPhaseOf(streaming, index)
  if (delay) {
    moveTo(requests, request, delay)
    return
  }
  addEntityFor(streaming, request, describeObject(table, index), requests.kinds[old] as Kind, SPAWNED)
  requests.loads[request] = load
  load?.users.add(request)
  spawn(streaming, request)
}

/** Saves and respawns those that spawned with data which the map has corrected since. */
export function respawnOutdated(streaming: Streaming): void {
  const { table, requests, keys, queue } = streaming
  while (queue.outdated.length > 0) {
    const request = requestOf(table, findKey(keys, queue.outdated.shift() as Key))
    if (!isMarked(requests, request, OWES_DESPAWN)) continue
    runSave(streaming, request)
    if (isIntact(requests, request)) respawn(streaming, request)
  }
}
