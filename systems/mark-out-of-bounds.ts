import { addComponent, type World } from 'bitecs'
import { StreamState } from '../components/stream-flag.js'
import { OutOfBounds } from '../components/tags.js'
import { push } from '../src/spatial/id-list.js'
import { enterCache } from '../src/world/cache.js'
import { withHooks } from '../src/world/calls.js'
import { inRefresh } from '../src/world/detectors.js'
import { inSet } from '../src/world/entity-set.js'
import { endLive } from '../src/world/lives.js'
import { makeDormant } from '../src/world/object-table.js'
import { systemStateOf, type WorldState } from '../src/world/state.js'
import { CACHED, LOADING, loosened, TO_LOAD } from '../src/world/tickets.js'

const { Old, New } = StreamState

/** In a refresh: `New` becomes `Old`, and what stayed `Old` is out of bounds. It ends the refresh. */
export function markOutOfBounds<W extends World>(world: W): W {
  const state = systemStateOf(world)
  // A refresh that was asked for after treeTrigger waits a frame: sweeping now would find nothing reached.
  const { skipped } = state.refresh
  state.refresh.skipped = false
  if (!skipped && inRefresh(state)) withHooks(state, sweep, true)
  return world
}

function sweep(state: WorldState): void {
  const { refresh, zones } = state
  dropUnreached(state)
  sweepFlags(state)
  refresh.running = false
  refresh.stamp++
  for (let i = 0; i < zones.length; i++) {
    state.components.Detector.needsRefresh[zones[i].eid] = 0
    // One that was added after treeTrigger still needs its first refresh.
    if (!zones[i].refreshed) refresh.urgent = true
  }
  if (state.pending.count > 0) sendOut(state)
}

/** Those without an entity have no flag: a stamp says whether they were reached. */
function dropUnreached(state: WorldState): void {
  const { tickets, refresh } = state
  for (let phase = TO_LOAD; phase < LOADING; phase++) {
    const { items, count } = loosened(tickets, phase)
    for (let i = count - 1; i >= 0; i--) if (tickets.stamps[items[i]] !== refresh.stamp) makeDormant(state, items[i])
  }
}

function sweepFlags({ flagged: { eids, count }, components, pending }: WorldState): void {
  const flags = components.StreamFlag.state
  pending.count = 0
  for (let i = 0; i < count; i++) {
    const eid = eids[i]
    if (flags[eid] === New) flags[eid] = Old
    else if (flags[eid] === Old) {
      flags[eid] = StreamState.OutOfBounds
      push(pending, eid)
    }
  }
}

function sendOut(state: WorldState): void {
  const { pending, tickets, lives } = state
  const now = state.settings.now()
  for (let i = 0; i < pending.count; i++) {
    const live = lives[pending.ids[i]]
    if (live?.spawned) enterCache(state, live.ticket, now)
  }
  // After a teleport most of these are evicted at once, so only those that stay are tagged, after the cut.
  const overfull = tickets.lanes[CACHED].count > state.limits.cache.max
  state.cache.untagged ||= overfull
  for (let i = 0; i < pending.count; i++) {
    const eid = pending.ids[i]
    const live = lives[eid]
    if (live && !live.spawned) endLive(state, live)
    else if (live ? !overfull : inSet(state.flagged, eid)) addComponent(state.world, eid, OutOfBounds)
  }
}
