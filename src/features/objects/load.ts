// The step that begins a queued object's load.

import { addComponent } from 'bitecs'
import { Loading } from '../../../components/tags.js'
import { report } from '../../core/context.js'
import { callHook } from '../../core/hooks.js'
import { isKey, KEY_RULE, type Key, type Kind, type StreamObject } from '../../core/objects.js'
import { checkFinite, refuse, show } from '../../util/checks.js'
import { canLoadNow, createLoad, hasSlot, isFull, type Job, type Load, lacksRoom, tryLoad } from '../loading/loads.js'
import { despawn } from './despawn.js'
import { failRequest } from './drop.js'
import type { KindRecord } from './kinds.js'
import { nearerOf, nearestIn, requeueAll } from './ranking.js'
import {
  BLOCKED,
  countIn,
  firstIn,
  goesBefore,
  LOADING,
  moveTo,
  NO_ROOM,
  READY,
  type Requests,
  TO_LOAD,
  TO_SPAWN,
  WAITING,
} from './requests.js'
import { addEntityFor, MOST_SET_ASIDE, missingKindOf, waitingPhaseOf } from './spawn.js'
import type { Streaming } from './state.js'
import { describeObject, hasBit, kindOf, NEEDED, requestOf } from './table.js'

/** Deals with the nearest queued object that has a `load`. Returns whether there was one. */
export function loadNext(streaming: Streaming): boolean {
  const { loads, requests } = streaming
  if (countIn(requests, TO_LOAD) + countBlocked(requests) === 0) return false
  for (let skipped = 0; skipped < MOST_SET_ASIDE; skipped++) {
    // While there is no slot, only those that may need none are looked at, and their order hardly matters.
    const slot = hasSlot(loads, loads.quotas[0])
    let request = slot ? nearerOf(streaming, nearestIn(streaming, TO_LOAD), BLOCKED) : firstIn(requests, TO_LOAD)
    const roomless = slot && !isFull(loads) && nearestIn(streaming, NO_ROOM)
    if (roomless && !mustLeaveRoom(streaming, roomless)) request = nearerOf(streaming, request, NO_ROOM)
    if (!request) return skipped > 0
    if (beginLoad(streaming, request)) break
  }
  return true
}

/** Returns false if it only set the request aside. */
function beginLoad(streaming: Streaming, request: number): boolean {
  const { requests, loads, table, context } = streaming
  const index = requests.indices[request]
  const record = kindOf(table, index)
  const kind = record.definition
  if (!kind?.load || missingKindOf(streaming, record)) {
    moveTo(requests, request, TO_SPAWN)
    return false
  }
  const delay = waitingPhaseOf(streaming, index)
  if (delay || mustLeaveRoom(streaming, request)) {
    moveTo(requests, request, delay || NO_ROOM)
    return false
  }
  if (!kind.assetKey && !canLoadNow(loads, record)) return block(streaming, request, record, undefined)
  const object = describeObject(table, index)
  let key: Key | undefined
  try {
    key = kind.assetKey?.(object)
    if (key !== undefined && !isKey(key)) refuse('the result of assetKey', key, KEY_RULE)
  } catch (error) {
    if (requestOf(table, index) === request) failRequest(streaming, request, error)
    report(context, error, object)
    return true
  }
  if (requestOf(table, index) !== request) return true
  const known = key === undefined ? undefined : (loads.shared.get(key) as Load<number> | undefined)
  if (!known && !canLoadNow(loads, record)) return block(streaming, request, record, key)

  addEntityFor(streaming, request, object, kind, LOADING)
  if (requests.eids[request]) addComponent(context.world, requests.eids[request], Loading)
  if (!requests.indices[request]) return true
  const load = known ?? createLoad(loads, key, jobFor(streaming, record, kind, object))
  requests.loads[request] = load
  load.users.add(request)
  if (load.status === 'loaded') moveTo(requests, request, READY)
  if (!known && key !== undefined) unblock(streaming, key)
  if (!known) tryLoad(loads, load)
  return true
}

function jobFor(streaming: Streaming, source: KindRecord, kind: Kind, object: StreamObject): Job<number> {
  const { requests } = streaming
  let mayFreeOthers = source.returns === 'nothing yet'
  return {
    source,
    object,
    start: (signal) => kind.load?.(object, signal),
    bytes: (asset) =>
      kind.bytes ? checkFinite(`the result of bytes of ${show(object.kind)}`, kind.bytes(asset), 0) : 0,
    loaded(request) {
      if (requests.indices[request]) moveTo(requests, request, READY)
      // Its kind turns out to need no slot.
      if (mayFreeOthers && source.returns === 'values') requeueAll(streaming, BLOCKED)
      mayFreeOthers = false
    },
    failed: (request, error) => despawn(streaming, request, { error }),
    release: (asset) => callHook(streaming.context, object, kind.release, kind, asset, object),
  }
}

/** Once half of `cache.bytes` is used, the rest is kept for a nearer object that still waits for its ground. */
function mustLeaveRoom(streaming: Streaming, request: number): boolean {
  const { requests, table, loads, context } = streaming
  if (countIn(requests, WAITING) === 0 || loads.bytes * 2 <= context.limits.cache.bytes) return false
  const waiting = nearestIn(streaming, WAITING)
  const index = requests.indices[request]
  const bothWeigh = kindOf(table, requests.indices[waiting]).weighs && kindOf(table, index).weighs
  return bothWeigh && goesBefore(requests, waiting, request) && !hasBit(table, index, NEEDED)
}

const countBlocked = (requests: Requests): number => countIn(requests, BLOCKED) + countIn(requests, NO_ROOM)

function block(
  { requests, queue: { blocked }, loads }: Pick<Streaming, 'requests' | 'queue' | 'loads'>,
  request: number,
  record: KindRecord,
  key?: Key,
): false {
  if (countBlocked(requests) === 0) blocked.clear()
  moveTo(requests, request, lacksRoom(loads, record) ? NO_ROOM : BLOCKED)
  if (key === undefined) return false
  const others = blocked.get(key)
  if (others) others.push(request)
  else blocked.set(key, [request])
  return false
}

/** Those that waited for a slot, or for room, to load this asset can now share its load. */
function unblock(streaming: Streaming, key: Key): void {
  const { requests } = streaming
  const { blocked } = streaming.queue
  for (const request of blocked.get(key) ?? []) {
    const phase = requests.phases[request]
    if (requests.indices[request] && (phase === BLOCKED || phase === NO_ROOM)) moveTo(requests, request, TO_LOAD)
  }
  blocked.delete(key)
  // Under a backlog that never clears, the keys of what has left reach would pile up.
  if (blocked.size <= countBlocked(requests) * 2 + 1024) return
  requeueAll(streaming, BLOCKED)
  requeueAll(streaming, NO_ROOM)
}
