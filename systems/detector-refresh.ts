import type { World } from 'bitecs'
import { followMovingBounds } from '../src/world/bounds.js'
import { withHooks } from '../src/world/calls.js'
import { anyDetectorMarked } from '../src/world/detectors.js'
import { followMover } from '../src/world/movers.js'
import { systemStateOf, type WorldState } from '../src/world/state.js'
import { distance, measureVelocity, readZone } from '../src/world/zone-update.js'

/** Reads this frame's positions, moves in the trees what can move, and marks the detectors when a refresh is due. */
export function detectorRefresh<W extends World>(world: W): W {
  withHooks(systemStateOf(world), readPositions, true)
  return world
}

function readPositions(state: WorldState): void {
  const { refresh, zones, movers } = state
  followMovingBounds(state)
  for (let i = 0; i < movers.count; i++) {
    const live = state.lives[movers.eids[i]]
    if (live) followMover(state, live)
  }
  for (let i = 0; i < zones.length; i++) {
    const zone = zones[i]
    readZone(state, zone)
    measureVelocity(state, zone)
    if (refresh.dirty && distance(zone.centre, zone.refreshedAt) > zone.extent) refresh.urgent = true
  }
  if (anyDetectorMarked(state)) refresh.urgent = true
  if (refresh.urgent || refresh.dirty) markIfDue(state)
}

function markIfDue({ refresh, zones, settings, limits, components }: WorldState): void {
  const now = settings.now()
  // A clock that was set back must not hold refreshes up until it has caught up.
  if (!refresh.urgent && now >= refresh.lastAt && now - refresh.lastAt < limits.refreshMs) return
  refresh.dirty = refresh.urgent = false
  refresh.running = true
  refresh.lastAt = now
  for (let i = 0; i < zones.length; i++) {
    components.Detector.needsRefresh[zones[i].eid] = 1
    zones[i].refreshedAt.set(zones[i].centre)
  }
}
