import type { World } from 'bitecs'
import { evict } from '../src/world/cache.js'
import { withHooks } from '../src/world/calls.js'
import { dropUnwantedLoads, retryNext, takeSettledLoads } from '../src/world/loads.js'
import { loadNext, rankQueue, unblock } from '../src/world/queue.js'
import { despawnNext, endAbandoned, spawnNext } from '../src/world/spawning.js'
import { systemStateOf, type WorldState } from '../src/world/state.js'
import { BLOCKED, CACHED, EVICTED, READY, TO_LOAD, TO_SPAWN } from '../src/world/tickets.js'

/** Evicts, despawns, starts loads and spawns, within the budget. */
export function spawnDespawn<W extends World>(world: W): W {
  withHooks(systemStateOf(world), serve)
  return world
}

function hasWork({ tickets: { lanes }, loads, abandoned }: WorldState): boolean {
  const queued = lanes[TO_LOAD].count + lanes[BLOCKED].count + lanes[TO_SPAWN].count + lanes[READY].count
  return queued + lanes[EVICTED].count + loads.settled.length + loads.waiting.length + abandoned.length > 0
}

function serve(state: WorldState): void {
  const { budget, cache } = state.limits
  // An idle frame does not read the real clock.
  if (state.tickets.lanes[CACHED].count <= cache.max && !hasWork(state)) {
    evict(state)
    if (!hasWork(state)) return
  }
  const deadline = performance.now() + budget.ms
  evict(state)
  const { loads, tickets } = state
  // Ranking comes first: a result that is taken now is ranked as it becomes ready.
  if (state.refresh.ranksStale) rankQueue(state)
  takeSettledLoads(state)
  if (loads.mayUnblock) unblock(state)

  const now = loads.waiting.length > 0 ? state.settings.now() : 0
  // A load that throws at once and waits 0 ms must not be tried for ever in one update.
  let retries = loads.waiting.length
  let spawns = 0
  let despawns = 0
  let readied = 0
  // One step of each in turn, so that a flood of one sort cannot use up the time of the others.
  for (let worked = true; worked && !state.detach; ) {
    worked = false
    if (despawns < budget.spawns && despawnNext(state)) {
      dropUnwantedLoads(state, true)
      despawns++
      worked = true
    }
    // Assets that need no wait are fetched no faster than they can spawn.
    if (readied < budget.spawns && !state.detach) {
      const ready = tickets.lanes[READY].count
      retries = retries > 0 && retryNext(state, now) ? retries - 1 : -1
      if (retries >= 0 || loadNext(state)) worked = true
      readied += Math.max(tickets.lanes[READY].count - ready, 0)
    }
    if (spawns < budget.spawns && !state.detach && spawnNext(state)) {
      spawns++
      worked = true
    }
    // Those that can share a load begun just now join it before it can fail. This scans the lane, so it comes last.
    if (!worked && loads.mayUnblock) {
      unblock(state)
      worked = true
    }
    if (budget.ms < Infinity && performance.now() >= deadline) break
  }
  if (state.abandoned.length > 0) endAbandoned(state)
}
