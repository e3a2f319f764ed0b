// Nearest first, without ranking the whole queue again whenever a detector moves. A rank is the distance plus how far
// the detectors had travelled by then. Nothing can have come nearer than they have moved since, so an old rank is never too
// high, and only the head of a queue needs to be brought up to date (the key modifier of Koenig and Likhachev's D* Lite).

import { createRank, type Rank, rankBox } from '../detectors/rank.js'
import type { KindRecord } from './kinds.js'
import type { Requests } from './requests.js'
import {
  countIn,
  FAILED,
  firstIn,
  goesBefore,
  lastIn,
  moveTo,
  requestsIn,
  resettle,
  TO_LOAD,
  TO_SPAWN,
} from './requests.js'
import type { Streaming } from './state.js'
import { boxOfObject, hasBit, kindOf, PINNED } from './table.js'

type Ranking = Pick<Streaming, 'context' | 'table' | 'requests' | 'detectors' | 'queue' | 'parts'>

/** In one update with a limit in time. Past it, the order is a little out until later updates have caught up. */
export const MOST_RERANKS = 1024
const box = new Float64Array(6)
const rank = createRank()

/** Writes an object's rank into `out`. Returns the best level at which a detector reaches it, where that is now. */
export function rankObject({ table, detectors, parts }: Ranking, index: number, out: Rank): number {
  const level = rankBox(detectors, kindOf(table, index).name, boxOfObject(table, index, box), out)
  parts.holds?.raiseRank(index, out)
  if (parts.pins && hasBit(table, index, PINNED)) {
    out.priority = Number.MAX_VALUE
    out.distance = 0
  }
  return level
}

export function rankRequest(streaming: Ranking, request: number): void {
  const { requests, detectors } = streaming
  rankObject(streaming, requests.indices[request], rank)
  requests.priorities[request] = rank.priority
  requests.ranks[request] = rank.distance + detectors.travel.distance
  requests.rankedFor[request] = detectors.travel.version
}

/** Without a budget, all that needs no load spawns in the update that finds it, so its order is not worked out. */
export function hasNoBudget({ context, parts }: Ranking): boolean {
  const { spawns, ms } = context.limits.budget
  return spawns === Infinity && ms === Infinity && !parts.holds
}

/** It comes to the head of its queue, where it is ranked if the budget should be tuned meanwhile. */
export function leaveUnranked(requests: Requests, request: number): void {
  requests.priorities[request] = Infinity
  requests.ranks[request] = 0
  requests.rankedFor[request] = NaN
}

export function rerank(streaming: Ranking, request: number): void {
  rankRequest(streaming, request)
  resettle(streaming.requests, request)
}

/** The first request of a queue, by where the detectors are now, or 0. */
export function nearestIn(streaming: Ranking, phase: number): number {
  const { requests, detectors, queue } = streaming
  for (;;) {
    const request = firstIn(requests, phase)
    if (!request || requests.rankedFor[request] === detectors.travel.version || queue.reranks <= 0) return request
    queue.reranks--
    rerank(streaming, request)
  }
}

/** The nearer of a request, which may be 0, and the first of a queue. */
export function nearerOf(streaming: Ranking, a: number, phase: number): number {
  const b = countIn(streaming.requests, phase) && nearestIn(streaming, phase)
  return a && b ? (goesBefore(streaming.requests, b, a) ? b : a) : a || b
}

export const queueFor = (kind: KindRecord): number => (kind.definition?.load ? TO_LOAD : TO_SPAWN)

/** Sends a request back to the queue of its kind. */
export function requeue({ requests, table }: Ranking, request: number): void {
  moveTo(requests, request, queueFor(kindOf(table, requests.indices[request])))
}

export function requeueAll(streaming: Ranking, phase: number): void {
  const { requests } = streaming
  for (let request = lastIn(requests, phase); request; request = lastIn(requests, phase)) requeue(streaming, request)
}

/** Queues again the objects that failed for want of a kind, which is there now. */
export function requeueMissing(streaming: Ranking, { missing }: KindRecord): void {
  const { requests } = streaming
  if (!missing) return
  for (const request of requestsIn(requests, FAILED)) {
    if (requests.errors.get(request) !== missing) continue
    requests.errors.delete(request)
    requeue(streaming, request)
  }
}
