// `StreamFlag` and the tag `OutOfBounds`. All else in a refresh follows change, so the two passes over every flag take
// four at a time: bitECS keeps ids dense, and nearly every word of four holds only the flag that is expected.

import { addComponent, removeComponent } from 'bitecs'
import { StreamState } from '../../../components/stream-flag.js'
import { OutOfBounds } from '../../../components/tags.js'
import { timeOf } from '../../core/context.js'
import { resized } from '../../util/arrays.js'
import { IdList, push } from '../../util/id-list.js'
import { enterCache } from './cache.js'
import { makeDormant } from './drop.js'
import { markDirty } from './reach.js'
import { CACHED, EVICTED, isMarked, isOutOfReach, moveTo, OWES_DESPAWN, SPAWNED } from './requests.js'
import type { Entities, Streaming } from './state.js'
import { requestOfEntity } from './state.js'
import { isOff } from './table.js'

const { Old, New } = StreamState
/** Times a word with a 1 in some bytes, it gives the bits of the flags in those bytes. */
const STATE_BITS = 3
const leaving = new IdList()

/** Notes that an entity has a flag (1), or no longer has (0). A new one is in reach until a refresh finds otherwise. */
export function setFlagPresent(entities: Entities, eid: number, has: number): void {
  const { state } = entities.StreamFlag
  if (entities.present.length !== state.length) {
    entities.requests = resized(entities.requests, state.length)
    entities.present = resized(entities.present, state.length)
    entities.reached = resized(entities.reached, state.length)
    entities.stateWords = new Int32Array(state.buffer)
    entities.presentWords = new Int32Array(entities.present.buffer)
    entities.reachedWords = new Int32Array(entities.reached.buffer)
  }
  entities.present[eid] = has
  entities.reached[eid] = has
  entities.firstWord = Math.min(entities.firstWord, eid >> 2)
  entities.lastWord = Math.max(entities.lastWord, eid >> 2)
}

/** Takes an entity that is back in reach out of the cache, or from among the evicted. */
export function takeBack(streaming: Streaming, eid: number, state: number): void {
  const { requests, entities, parts } = streaming
  const request = requestOfEntity(entities, eid)
  if (!isOutOfReach(requests, request)) return
  moveTo(requests, request, SPAWNED)
  entities.StreamFlag.state[eid] = state
  push(entities.tagsToSync, eid)
  parts.regions?.stopClosing(request)
  // It holds again what it held before.
  if (parts.holds) markDirty(streaming, requests.indices[request], true)
}

/** Every entity in reach becomes `New`. One that was `Old` gains weight, and one that was out of bounds is taken back. */
export function raiseFlags(streaming: Streaming): void {
  const { stateWords, reachedWords, reached, firstWord, lastWord, StreamFlag } = streaming.entities
  const { state, weight } = StreamFlag
  for (let word = firstWord; word <= lastWord; word = (word + 1) | 0) {
    const mask = reachedWords[word]
    if (mask === 0) continue
    const first = word << 2
    const areAllOld = (stateWords[word] & Math.imul(mask, STATE_BITS)) === 0
    if (areAllOld) {
      stateWords[word] |= mask
      weight[first] += reached[first]
      weight[first | 1] += reached[first | 1]
      weight[first | 2] += reached[first | 2]
      weight[first | 3] += reached[first | 3]
      continue
    }
    for (let eid = first; eid < first + 4; eid++) {
      if (!reached[eid] || state[eid] === New) continue
      if (state[eid] === Old) {
        state[eid] = New
        weight[eid]++
      } else takeBack(streaming, eid, New)
    }
  }
  streaming.entities.firstState = New
}

/** `New` becomes `Old`, and `Old` becomes `OutOfBounds`. Returns the latter. */
export function sweepFlags(entities: Entities): IdList {
  const { stateWords, presentWords, present, firstWord, lastWord } = entities
  const { state } = entities.StreamFlag
  leaving.count = 0
  for (let word = firstWord; word <= lastWord; word = (word + 1) | 0) {
    const mask = presentWords[word]
    const areAllNew = (stateWords[word] & Math.imul(mask, STATE_BITS)) === mask
    if (areAllNew) {
      stateWords[word] &= ~mask
      continue
    }
    for (let eid = word << 2; eid < (word + 1) << 2; eid++) {
      if (!present[eid]) continue
      if (state[eid] === New) state[eid] = Old
      else if (state[eid] === Old) {
        state[eid] = StreamState.OutOfBounds
        push(leaving, eid)
      }
    }
  }
  entities.firstState = Old
  return leaving
}

/** Caches the spawned among the entities that are leaving, and gives up the loads of the others. No code of the game's runs. */
export function sendOut(streaming: Streaming, { ids, count }: IdList): void {
  const { requests, table, context, entities } = streaming
  if (count === 0) return
  const now = timeOf(context)
  const hasCache = context.limits.cache.max > 0
  for (let i = 0; i < count; i++) {
    const eid = ids[i] | 0
    const request = requestOfEntity(entities, eid)
    const index = requests.indices[request]
    const hasSpawned = isMarked(requests, request, OWES_DESPAWN)
    if (!index) {
      if (hasSpawned || !request) push(entities.tagsToSync, eid)
    } else if (hasSpawned) {
      const isKept = hasCache && !isOff(table, index)
      enterCache(streaming, request, now, isKept ? CACHED : EVICTED)
      push(isKept ? entities.tagsToSync : entities.uncached, eid)
    } else {
      makeDormant(streaming, index)
      push(streaming.queue.aborted, request)
    }
  }
}

type Tags = Pick<Streaming, 'context' | 'entities'>

/** Makes the tags follow the flags, as far as `budget.tags` allows. Observers of the tag may do anything. */
export function syncTags({ entities, context }: Tags): void {
  const { tagsToSync, tagged, StreamFlag } = entities
  if (tagged.frame !== context.frame.number) tagged.count = 0
  tagged.frame = context.frame.number
  const end = Math.min(tagsToSync.count, Math.max(context.limits.budget.tags - tagged.count, 0))
  for (let i = 0; i < end; i++) {
    const eid = tagsToSync.ids[i] | 0
    if (!entities.present[eid]) continue
    if (StreamFlag.state[eid] === StreamState.OutOfBounds) addComponent(context.world, eid, OutOfBounds)
    else removeComponent(context.world, eid, OutOfBounds)
  }
  if (end < tagsToSync.count) tagsToSync.ids.copyWithin(0, end, tagsToSync.count)
  tagsToSync.count -= end
  tagged.count += end
}

/** Tags those that were to despawn at once, but for which the budget did not last. */
export function tagUncached(streaming: Tags): void {
  const { uncached, tagsToSync, present, StreamFlag } = streaming.entities
  for (let i = 0; i < uncached.count; i++) {
    const eid = uncached.ids[i] | 0
    if (present[eid] && StreamFlag.state[eid] === StreamState.OutOfBounds) push(tagsToSync, eid)
  }
  uncached.count = 0
  syncTags(streaming)
}
