// Objects that are out of bounds but still spawned.
import { addComponent, removeComponent } from 'bitecs'
import { OutOfBounds } from '../../components/tags.js'
import type { WorldState } from './state.js'
import { CACHED, EVICTED, firstIn, goesBefore, loosened, moveTo, SPAWNED, ticketsIn } from './tickets.js'

export function enterCache(state: WorldState, ticket: number, now: number): void {
  const { tickets, cache } = state
  if (tickets.lanes[CACHED].count === 0 || now < cache.oldestAt) cache.oldestAt = now
  tickets.priorities[ticket] = -state.components.StreamFlag.weight[tickets.eids[ticket]]
  tickets.ranks[ticket] = cache.arrivals++
  tickets.cachedAt[ticket] = now
  moveTo(tickets, ticket, CACHED)
}

/** Takes back an entity that is in reach again, whether it is cached or evicted. */
export function leaveCache(state: WorldState, eid: number): void {
  const live = state.lives[eid]
  if (live?.ticket) moveTo(state.tickets, live.ticket, SPAWNED)
  if (live?.region?.closing) {
    // Its contents were held back while it closed.
    live.region.closing = false
    state.refresh.urgent = true
  }
  removeComponent(state.world, eid, OutOfBounds)
}

function evictExpired(state: WorldState, min: number, now: number): void {
  const { tickets, cache } = state
  const expired: number[] = []
  const { items, count } = tickets.lanes[CACHED]
  for (let i = 0; i < count; i++) if (now - tickets.cachedAt[items[i]] > state.limits.cache.ms) expired.push(items[i])
  if (count - expired.length < min) expired.sort((a, b) => (goesBefore(tickets, a, b) ? -1 : 1)).length = count - min
  for (const ticket of expired) moveTo(tickets, ticket, EVICTED)
  cache.oldestAt = Infinity
  for (let i = 0; i < count - expired.length; i++) cache.oldestAt = Math.min(cache.oldestAt, tickets.cachedAt[items[i]])
}

export function evict(state: WorldState): void {
  const { tickets, limits, cache } = state
  const lane = tickets.lanes[CACHED]
  const min = Math.min(limits.cache.min, limits.cache.max)
  if (lane.count > limits.cache.max) {
    // When all go, their order can wait for the despawns.
    if (min === 0) loosened(tickets, CACHED)
    while (lane.count > min) moveTo(tickets, min === 0 ? lane.items[lane.count - 1] : firstIn(tickets, CACHED), EVICTED)
  }
  if (lane.count > min && limits.cache.ms < Infinity) {
    const now = state.settings.now()
    if (now - cache.oldestAt > limits.cache.ms) evictExpired(state, min, now)
  }
  if (!cache.untagged) return
  cache.untagged = false
  if (lane.count === 0) return
  for (const ticket of ticketsIn(tickets, CACHED)) {
    if (tickets.eids[ticket]) addComponent(state.world, tickets.eids[ticket], OutOfBounds)
  }
}
