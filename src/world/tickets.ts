// An object that is not dormant holds a ticket. Each ticket stands in one lane, which is its phase; ticket 0 is none.
import { resized, withRoom } from '../spatial/arrays.js'
import type { Live } from './lives.js'
import type { Key } from './types.js'

/** Queued; its kind has a `load`. */
export const TO_LOAD = 0
/** Queued, and known to need a load slot. */
export const BLOCKED = 1
/** Queued; its kind has no `load`. */
export const TO_SPAWN = 2
export const FAILED = 3
/** The game removed its entity. */
export const REMOVED = 4
// From here on, a ticket has an entity.
export const LOADING = 5
/** Has its asset, and waits for the spawn budget. */
export const READY = 6
export const SPAWNED = 7
export const CACHED = 8
/** Out of the cache, and waits for the despawn budget. */
export const EVICTED = 9

/** A binary heap that is put in order only when someone asks for its first, so that a flood of arrivals costs no sort. */
export interface Lane {
  items: Int32Array
  count: number
  ordered: boolean
}

export interface Tickets {
  rows: Int32Array
  eids: Int32Array
  phases: Uint8Array
  /** Its index in its lane. Free tickets are linked through it. */
  places: Int32Array
  /** The refresh that last reached it, while it has no entity. */
  stamps: Int32Array
  /** The detector that wants it most. */
  detectors: Int32Array
  /** Lanes put the highest priority first, then the lowest rank: a squared distance, or in the cache an arrival. */
  priorities: Float64Array
  ranks: Float64Array
  cachedAt: Float64Array
  /** The row of each entity that a ticket holds, or 0, which is no row. */
  rowsByEntity: Int32Array
  readonly lives: (Live | undefined)[]
  readonly errors: unknown[]
  /** The asset that a BLOCKED ticket waits for. */
  readonly assetKeys: (Key | undefined)[]
  readonly lanes: Lane[]
  end: number
  free: number
}

export const createTickets = (): Tickets => ({
  rows: new Int32Array(1),
  eids: new Int32Array(1),
  phases: new Uint8Array(1),
  places: new Int32Array(1),
  stamps: new Int32Array(1),
  detectors: new Int32Array(1),
  priorities: new Float64Array(1),
  ranks: new Float64Array(1),
  cachedAt: new Float64Array(1),
  rowsByEntity: new Int32Array(1),
  lives: [undefined],
  errors: [undefined],
  assetKeys: [undefined],
  lanes: Array.from({ length: EVICTED + 1 }, () => ({ items: new Int32Array(16), count: 0, ordered: false })),
  end: 1,
  free: 0,
})

export function goesBefore({ priorities, ranks }: Tickets, a: number, b: number): boolean {
  return priorities[a] === priorities[b] ? ranks[a] < ranks[b] : priorities[a] > priorities[b]
}

function put(tickets: Tickets, lane: Lane, index: number, ticket: number): void {
  lane.items[index] = ticket
  tickets.places[ticket] = index
}

function sink(tickets: Tickets, lane: Lane, from: number, ticket: number): void {
  const { items, count } = lane
  let index = from
  for (let child = index * 2 + 1; child < count; child = index * 2 + 1) {
    if (child + 1 < count && goesBefore(tickets, items[child + 1], items[child])) child++
    if (!goesBefore(tickets, items[child], ticket)) break
    put(tickets, lane, index, items[child])
    index = child
  }
  put(tickets, lane, index, ticket)
}

function settle(tickets: Tickets, lane: Lane, from: number, ticket: number): void {
  if (!lane.ordered) {
    put(tickets, lane, from, ticket)
    return
  }
  let index = from
  while (index > 0 && goesBefore(tickets, ticket, lane.items[(index - 1) >> 1])) {
    put(tickets, lane, index, lane.items[(index - 1) >> 1])
    index = (index - 1) >> 1
  }
  sink(tickets, lane, index, ticket)
}

function joinLane(tickets: Tickets, ticket: number, phase: number): void {
  const lane = tickets.lanes[phase]
  tickets.phases[ticket] = phase
  if (lane.count === lane.items.length) lane.items = withRoom(lane.items, lane.count + 1)
  settle(tickets, lane, lane.count++, ticket)
}

function leaveLane(tickets: Tickets, ticket: number): void {
  const lane = tickets.lanes[tickets.phases[ticket]]
  const last = lane.items[--lane.count]
  if (last !== ticket) settle(tickets, lane, tickets.places[ticket], last)
  if (lane.count === 0) lane.ordered = false
}

export function moveTo(tickets: Tickets, ticket: number, phase: number): void {
  leaveLane(tickets, ticket)
  joinLane(tickets, ticket, phase)
}

/** The first ticket of a lane, or 0. */
export function firstIn(tickets: Tickets, phase: number): number {
  const lane = tickets.lanes[phase]
  if (lane.count === 0) return 0
  if (!lane.ordered) for (let i = (lane.count >> 1) - 1; i >= 0; i--) sink(tickets, lane, i, lane.items[i])
  lane.ordered = true
  return lane.items[0]
}

export function firstOfBoth(tickets: Tickets, phase: number, otherPhase: number): number {
  const a = firstIn(tickets, phase)
  const b = firstIn(tickets, otherPhase)
  return a && b ? (goesBefore(tickets, b, a) ? b : a) : a || b
}

/** A lane that may be re-ranked, or emptied from its end in a backward loop. */
export function loosened(tickets: Tickets, phase: number): Lane {
  tickets.lanes[phase].ordered = false
  return tickets.lanes[phase]
}

export function ticketsIn({ lanes }: Tickets, ...phases: number[]): number[] {
  return phases.flatMap((phase) => Array.from(lanes[phase].items.subarray(0, lanes[phase].count)))
}

function growTickets(tickets: Tickets): void {
  const length = tickets.end * 2
  tickets.rows = resized(tickets.rows, length)
  tickets.eids = resized(tickets.eids, length)
  tickets.phases = resized(tickets.phases, length)
  tickets.places = resized(tickets.places, length)
  tickets.stamps = resized(tickets.stamps, length)
  tickets.detectors = resized(tickets.detectors, length)
  tickets.priorities = resized(tickets.priorities, length)
  tickets.ranks = resized(tickets.ranks, length)
  tickets.cachedAt = resized(tickets.cachedAt, length)
}

/** The lane must be loosened, since the ticket has no rank yet. */
export function createTicket(tickets: Tickets, row: number, phase: number): number {
  let ticket = tickets.free
  if (ticket) tickets.free = tickets.places[ticket]
  else {
    if (tickets.end === tickets.rows.length) growTickets(tickets)
    ticket = tickets.end++
    tickets.lives.push(undefined)
    tickets.errors.push(undefined)
    tickets.assetKeys.push(undefined)
  }
  tickets.rows[ticket] = row
  tickets.stamps[ticket] = 0
  joinLane(tickets, ticket, phase)
  return ticket
}

/** Parts a ticket from its entity. */
export function clearLive(tickets: Tickets, ticket: number): void {
  const live = tickets.lives[ticket]
  if (live) live.ticket = 0
  tickets.lives[ticket] = undefined
  tickets.eids[ticket] = tickets.rowsByEntity[tickets.eids[ticket]] = 0
}

export function freeTicket(tickets: Tickets, ticket: number): void {
  clearLive(tickets, ticket)
  leaveLane(tickets, ticket)
  tickets.errors[ticket] = tickets.assetKeys[ticket] = undefined
  tickets.places[ticket] = tickets.free
  tickets.free = ticket
}
