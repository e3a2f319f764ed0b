// Parting an object from its request, and taking it out of the world.

import { isKey, KEY_RULE, type Key } from '../../core/objects.js'
import { removeStill } from '../../kernels/interest/interest.js'
import { setMember } from '../../kernels/interest/mover-grid.js'
import { IN_SHAPE, UNREACHED } from '../../kernels/interest/shape.js'
import { refuse } from '../../util/checks.js'
import { emit } from '../../util/listeners.js'
import { findKey, unindexKey } from './keys.js'
import type { Reach } from './reach.js'
import { levelOf, markDirty } from './reach.js'
import {
  createRequest,
  DESPAWN_BEGUN,
  FAILED,
  freeRequest,
  hasHadEntity,
  isMarked,
  joinQueue,
  moveTo,
  OVER,
  type Requests,
  TO_DESPAWN,
} from './requests.js'
import type { Streaming } from './state.js'
import { CELL, freeRow, hasBit, isPresent, MOVED, PERSISTENT, REQUEST, requestOf, setInt } from './table.js'

type Dropping = Pick<Streaming, keyof Reach | 'requests' | 'keys' | 'movers' | 'differences' | 'parts'>

/** A request that has had an entity stays until its hooks have run. */
function retire(requests: Requests, request: number): void {
  if (!hasHadEntity(requests, request)) freeRequest(requests, request)
  else {
    requests.indices[request] = 0
    moveTo(requests, request, isMarked(requests, request, DESPAWN_BEGUN) ? OVER : TO_DESPAWN)
  }
}

/** Moves a request's object to a phase without an entity. Returns its request there. */
export function setAside(streaming: Dropping, request: number, phase: number): number {
  const { requests, table } = streaming
  const index = requests.indices[request]
  if (!hasHadEntity(requests, request)) {
    moveTo(requests, request, phase)
    return request
  }
  // The new request has no flag to sweep, so the next refresh must look at it.
  if (levelOf(table, index) === UNREACHED) markDirty(streaming, index)
  const next = createRequest(requests, index)
  setInt(table, index, REQUEST, next)
  requests.priorities[next] = requests.priorities[request]
  requests.ranks[next] = requests.ranks[request]
  requests.rankedFor[next] = NaN
  joinQueue(requests, next, phase)
  retire(requests, request)
  return next
}

export function failRequest(streaming: Dropping, request: number, error: unknown): void {
  streaming.requests.errors.set(setAside(streaming, request, FAILED), error)
}

function endRequest({ table, requests, movers, parts }: Dropping, index: number): void {
  const request = requestOf(table, index)
  if (!request) return
  setInt(table, index, REQUEST, 0)
  setMember(movers.grid, request, false)
  retire(requests, request)
  parts.after?.noteDormant(index)
  parts.holds?.letGo(index)
}

export function makeDormant(streaming: Dropping, index: number): void {
  if (hasBit(streaming.table, index, CELL)) dropObject(streaming, index)
  else {
    endRequest(streaming, index)
    // A detector may have come back since the last refresh.
    if (levelOf(streaming.table, index) === IN_SHAPE) markDirty(streaming, index)
  }
}

/** Takes an object out of the world. If it has an entity, that is left TO_DESPAWN. */
export function dropObject(streaming: Dropping, index: number): void {
  const { table, parts } = streaming
  endRequest(streaming, index)
  parts.regions?.noteDropped(index)
  parts.standIns?.unlist(index)
  parts.holds?.noteDropped(index)
  parts.pins?.noteDropped(index)
  parts.grids?.noteDropped(index)
  emit(parts.onDropped, index)
  removeStill(streaming.detectors.interest, index)
  if (hasBit(table, index, MOVED | PERSISTENT)) {
    streaming.differences.kept.delete(index)
    parts.records?.noteKept(index, true)
  }
  unindexKey(streaming.keys, index)
  freeRow(table, index)
}

/** The object with a key, or 0. What a closed region has yet to drop does not count, and goes now. */
export function indexOfKey(streaming: Dropping, key: Key): number {
  if (!isKey(key)) refuse('key', key, KEY_RULE)
  const index = findKey(streaming.keys, key)
  if (!index || isPresent(streaming.table, index)) return index
  dropObject(streaming, index)
  return 0
}
