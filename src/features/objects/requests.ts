// An object that is not dormant has a request: a row here, which stands in one queue, its phase. Request 0 is none.
//
// A request has at most one entity in its life. Where an object outlives its entity, it gets a new request; the old one
// is freed only as the outermost call ends. So a request stays safe to read across a hook, whatever that did.

import type { Kind, StreamObject } from '../../core/objects.js'
import { resized, withRoom } from '../../util/arrays.js'
import type { Load } from '../loading/loads.js'

/** Queued; its kind has a `load`. */
export const TO_LOAD = 0
/** Queued, and known to need a load slot. */
export const BLOCKED = 1
/** Queued; its kind has no `load`. */
export const TO_SPAWN = 2
/** Queued, and waits for room under `cache.bytes`. */
export const NO_ROOM = 3
/** Kept from spawning for now: a region around it is closing, its layer is off, or it was despawned while in reach. */
export const PAUSED = 4
/** In reach, and waits for what lies under it. */
export const WAITING = 5
export const FAILED = 6
/** The game removed its entity. */
export const REMOVED = 7
// From here on, a request has an entity.
export const LOADING = 8
/** Has its asset, and waits for the spawn budget. */
export const READY = 9
export const SPAWNED = 10
export const CACHED = 11
/** Out of the cache, and waits for the despawn budget. */
export const EVICTED = 12
// From here on, it has no object.
/** Its object has gone, and its despawn has yet to begin. */
export const TO_DESPAWN = 13
/** Despawned. Its row is freed as the outermost call ends. */
export const OVER = 14

// A request's marks.
/** The game has removed its entity. */
export const ENTITY_REMOVED = 1
export const SPAWNING = 2
/** `spawn` has returned, so one `despawn` is owed. */
export const OWES_DESPAWN = 4
export const SAVING = 8
/** Removed or destroyed: nothing is saved for it. */
export const FORGOTTEN = 16
/** Its despawn has begun. */
export const DESPAWN_BEGUN = 32

/** A binary heap that is put in order only when someone asks for its first, so that a flood of arrivals costs no sort. */
export interface Queue {
  items: Int32Array
  count: number
  sorted: boolean
}

export interface Requests {
  /** Its object. */
  indices: Int32Array
  eids: Int32Array
  phases: Uint8Array
  marks: Uint8Array
  /** Its index in its queue. Free requests are linked through it. */
  places: Int32Array
  /** Queues put the highest priority first, then the lowest rank: see `ranking.ts`, or in the cache an arrival. */
  priorities: Float64Array
  ranks: Float64Array
  /** The version of the detectors that it was ranked by, and the time at which it came into the cache. */
  rankedFor: Float64Array
  cachedAt: Float64Array
  /** Once it has an entity: what its hooks get, whose hooks those are, and its load. */
  readonly objects: (StreamObject | undefined)[]
  readonly kinds: (Kind | undefined)[]
  readonly loads: (Load<number> | undefined)[]
  readonly errors: Map<number, unknown>
  readonly queues: Queue[]
  end: number
  free: number
}

const COLUMNS = [
  'indices',
  'eids',
  'phases',
  'marks',
  'places',
  'priorities',
  'ranks',
  'rankedFor',
  'cachedAt',
] as const

export const createRequests = (): Requests => ({
  indices: new Int32Array(1),
  eids: new Int32Array(1),
  phases: new Uint8Array(1),
  marks: new Uint8Array(1),
  places: new Int32Array(1),
  priorities: new Float64Array(1),
  ranks: new Float64Array(1),
  rankedFor: new Float64Array(1),
  cachedAt: new Float64Array(1),
  objects: [undefined],
  kinds: [undefined],
  loads: [undefined],
  errors: new Map(),
  queues: Array.from({ length: OVER + 1 }, () => ({ items: new Int32Array(16), count: 0, sorted: false })),
  end: 1,
  free: 0,
})

export const isMarked = ({ marks }: Requests, request: number, mark: number): boolean => (marks[request] & mark) !== 0

export const hasHadEntity = ({ phases }: Requests, request: number): boolean => phases[request] >= LOADING

/** Whether it is cached or evicted: still spawned, though it left reach and has not been taken back. */
export const isOutOfReach = ({ phases }: Requests, request: number): boolean =>
  phases[request] === CACHED || phases[request] === EVICTED

/** False once a hook or an observer has taken away its entity or its object. */
export const isIntact = ({ eids, indices }: Requests, request: number): boolean =>
  eids[request] !== 0 && indices[request] !== 0

export const countIn = ({ queues }: Requests, phase: number): number => queues[phase].count

export function goesBefore({ priorities, ranks }: Requests, a: number, b: number): boolean {
  return priorities[a] === priorities[b] ? ranks[a] < ranks[b] : priorities[a] > priorities[b]
}

/**
 * Settles a request into the heap under `top`, whose place is free. The gap goes down to a leaf first and the request
 * then rises, which halves the comparisons and needs no branch to choose a child (Floyd, 1964).
 */
function sink(requests: Requests, { items, count }: Queue, top: number, request: number, highest: number): void {
  const { priorities, ranks, places } = requests
  let index = top
  for (let child = index * 2 + 1; child < count; child = index * 2 + 1) {
    const left = items[child]
    const right = items[child + +(child + 1 < count)]
    child +=
      priorities[left] === priorities[right] ? +(ranks[right] < ranks[left]) : +(priorities[right] > priorities[left])
    items[index] = items[child]
    places[items[child]] = index
    index = child
  }
  while (index > highest) {
    const parent = items[(index - 1) >> 1]
    // Among equals it stays as near to `top` as it can.
    if (index > top ? goesBefore(requests, parent, request) : !goesBefore(requests, request, parent)) break
    items[index] = parent
    places[parent] = index
    index = (index - 1) >> 1
  }
  items[index] = request
  places[request] = index
}

function settle(requests: Requests, queue: Queue, index: number, request: number): void {
  if (queue.sorted) sink(requests, queue, index, request, 0)
  else {
    queue.items[index] = request
    requests.places[request] = index
  }
}

/** The request has its rank already. */
export function joinQueue(requests: Requests, request: number, phase: number): void {
  const queue = requests.queues[phase]
  const index = queue.count++
  requests.phases[request] = phase
  // The spawned are only counted. They are most requests, and nothing asks for their list.
  if (phase === SPAWNED) return
  if (index === queue.items.length) queue.items = withRoom(queue.items, index + 1)
  settle(requests, queue, index, request)
}

function leaveQueue(requests: Requests, request: number): void {
  const phase = requests.phases[request]
  const queue = requests.queues[phase]
  const count = --queue.count
  if (count === 0) queue.sorted = false
  else if (phase !== SPAWNED && queue.items[count] !== request)
    settle(requests, queue, requests.places[request], queue.items[count])
}

/** Puts a request whose rank has changed in its new place. */
export function resettle(requests: Requests, request: number): void {
  settle(requests, requests.queues[requests.phases[request]], requests.places[request], request)
}

export function moveTo(requests: Requests, request: number, phase: number): void {
  leaveQueue(requests, request)
  joinQueue(requests, request, phase)
}

/** The first request of a queue, or 0. */
export function firstIn(requests: Requests, phase: number): number {
  const queue = requests.queues[phase]
  if (queue.count === 0) return 0
  if (!queue.sorted) for (let i = (queue.count >> 1) - 1; i >= 0; i--) sink(requests, queue, i, queue.items[i], i)
  queue.sorted = true
  return queue.items[0]
}

/** The one that is cheapest to take out of a queue, or 0. */
export const lastIn = ({ queues }: Requests, phase: number): number =>
  queues[phase].count > 0 ? queues[phase].items[queues[phase].count - 1] : 0

export function requestsIn({ queues }: Requests, ...phases: number[]): number[] {
  return phases.flatMap((phase) => Array.from(queues[phase].items.subarray(0, queues[phase].count)))
}

/** Room that is made ahead of a flood costs little, since there is little to copy yet. */
export function reserveRequests(requests: Requests, length: number): void {
  if (length <= requests.indices.length) return
  const room = Math.max(length, requests.indices.length * 2)
  for (const name of COLUMNS) Object.assign(requests, { [name]: resized(requests[name], room) })
  requests.objects.length = requests.kinds.length = requests.loads.length = room
}

/** A request in no queue yet: rank it, and then let it join one. */
export function createRequest(requests: Requests, index: number): number {
  let request = requests.free
  if (request) requests.free = requests.places[request]
  else request = requests.end++
  if (request === requests.indices.length) reserveRequests(requests, request + 1)
  requests.indices[request] = index
  return request
}

export function freeRequest(requests: Requests, request: number): void {
  leaveQueue(requests, request)
  if (requests.errors.size > 0) requests.errors.delete(request)
  requests.indices[request] = requests.eids[request] = requests.marks[request] = 0
  requests.objects[request] = requests.kinds[request] = requests.loads[request] = undefined
  requests.places[request] = requests.free
  requests.free = request
}
