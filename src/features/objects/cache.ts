// Objects that are out of bounds but still spawned.

import { timeOf } from '../../core/context.js'
import { IN_SHAPE } from '../../kernels/interest/shape.js'
import { IdList, push } from '../../util/id-list.js'
import { createRank } from '../detectors/rank.js'
import { dropUnwantedLoads, isFull } from '../loading/loads.js'
import { rankObject } from './ranking.js'
import { markDirty } from './reach.js'
import { CACHED, countIn, EVICTED, firstIn, goesBefore, lastIn, moveTo, requestsIn, TO_DESPAWN } from './requests.js'
import type { Streaming } from './state.js'
import { isOff } from './table.js'

/** Between refreshes, this many cached and this many evicted objects are watched for a detector's return. */
const MOST_WATCHED = 4096
const rank = createRank()
const returning = new IdList()

/** The lightest goes first, and then the longest out. `phase` is EVICTED for one that the cache would not keep. */
export function enterCache(
  { requests, cache, entities }: Pick<Streaming, 'requests' | 'cache' | 'entities'>,
  request: number,
  now: number,
  phase: number,
): void {
  if (countIn(requests, CACHED) === 0) cache.oldestAt = now
  requests.priorities[request] = -entities.StreamFlag.weight[requests.eids[request]]
  requests.ranks[request] = cache.arrivals++
  requests.cachedAt[request] = now
  moveTo(requests, request, phase)
}

/** The entities that a detector has come back to. They are in reach from now on, and do not wait for the next refresh. */
export function findReturning(streaming: Streaming): IdList {
  const { requests, table, cache, detectors, entities } = streaming
  returning.count = 0
  if (cache.checked === detectors.travel.version) return returning
  cache.checked = detectors.travel.version
  for (let phase = CACHED; phase <= EVICTED; phase++) {
    const { items, count } = requests.queues[phase]
    for (let i = Math.max(count - MOST_WATCHED, 0); i < count; i++) {
      const index = requests.indices[items[i]]
      if (rankObject(streaming, index, rank) !== IN_SHAPE || isOff(table, index)) continue
      entities.reached[requests.eids[items[i]]] = 1
      push(returning, requests.eids[items[i]])
      // The detector may have turned away again by the next refresh, which would then see no change here.
      markDirty(streaming, index)
    }
  }
  return returning
}

type Cache = Pick<Streaming, 'context' | 'requests' | 'cache'>

function evictExpired({ requests, cache, context }: Cache, min: number, now: number): void {
  const { cachedAt } = requests
  const spare = countIn(requests, CACHED) - min
  const expired = requestsIn(requests, CACHED).filter((request) => now - cachedAt[request] > context.limits.cache.ms)
  if (expired.length > spare) expired.sort((a, b) => (goesBefore(requests, a, b) ? -1 : 1))
  for (const request of expired.slice(0, spare)) moveTo(requests, request, EVICTED)
  cache.oldestAt = requestsIn(requests, CACHED).reduce((oldest, one) => Math.min(oldest, cachedAt[one]), Infinity)
}

export function evict(streaming: Cache): void {
  const { requests, context, cache } = streaming
  const limits = context.limits.cache
  const min = Math.min(limits.min, limits.max)
  if (countIn(requests, CACHED) > limits.max) {
    // When all go, their order can wait for the despawns.
    while (countIn(requests, CACHED) > min) moveTo(requests, (min === 0 ? lastIn : firstIn)(requests, CACHED), EVICTED)
  }
  if (countIn(requests, CACHED) > min && limits.ms < Infinity) {
    const now = timeOf(context)
    if (now - cache.oldestAt > limits.ms) evictExpired(streaming, min, now)
  }
}

/** Over `cache.bytes`, sends the next cached object out, once the one before has gone. Returns whether it did. */
export function evictForRoom({ requests, loads }: Pick<Streaming, 'requests' | 'loads'>): boolean {
  if (!isFull(loads) || countIn(requests, EVICTED) + countIn(requests, TO_DESPAWN) > 0) return false
  dropUnwantedLoads(loads, false)
  const request = isFull(loads) ? firstIn(requests, CACHED) : 0
  if (request) moveTo(requests, request, EVICTED)
  return request !== 0
}
