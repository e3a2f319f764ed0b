import type { World } from 'bitecs'
import { timeOf } from '../src/core/context.js'
import { use } from '../src/core/features.js'
import { systemContextOf } from '../src/core/hooks.js'
import { deadlineOf, isPast, runSystem } from '../src/core/systems.js'
import { type Events, sendEvents, sendingEvents } from '../src/features/detectors/events.js'
import { dropUnwantedLoads, retryNext, setWaiting, takeResults } from '../src/features/loading/loads.js'
import { evict, evictForRoom } from '../src/features/objects/cache.js'
import { COUNTED, despawnNext, IDLE } from '../src/features/objects/despawn.js'
import { countPending, countQueued, streamingFeature } from '../src/features/objects/feature.js'
import { tagUncached } from '../src/features/objects/flags.js'
import { loadNext } from '../src/features/objects/load.js'
import { MOST_RERANKS, requeueAll } from '../src/features/objects/ranking.js'
import { applyDetector } from '../src/features/objects/reach.js'
import { BLOCKED, countIn, PAUSED, READY } from '../src/features/objects/requests.js'
import { respawnOutdated, spawnNext } from '../src/features/objects/spawn.js'
import type { Streaming } from '../src/features/objects/state.js'

/** Evicts, despawns, starts loads and spawns, within the budget. Then it tells the detectors what entered and left. */
export function spawnDespawn<W extends World>(world: W): W {
  const context = systemContextOf(world)
  runSystem(context, 'spawnDespawn', serve, use(context, streamingFeature))
  return world
}

function serve(streaming: Streaming): void {
  const { loads, requests, parts, context } = streaming
  evict(streaming)
  parts.after?.endWaits()
  parts.tileMaps?.dropDormant()
  evictForRoom(streaming)
  const waiting = countIn(requests, READY) + loads.slots.size + loads.waiting
  // An idle frame does not read the real clock.
  if (waiting + countQueued(streaming) + countPending(streaming) > 0) work(streaming)
  setWaiting(loads, loads.quotas[0], countIn(requests, BLOCKED) > 0)
  respawnOutdated(streaming)
  if (streaming.entities.uncached.count > 0) tagUncached(streaming)
  parts.standIns?.swap()
  parts.records?.tellChanges()
  if (streaming.detectors.listens && !context.detach) tellListeners(streaming, use(context, sendingEvents))
}

function work(streaming: Streaming): void {
  const { loads, requests, queue, parts, context } = streaming
  const { budget } = context.limits
  const deadline = deadlineOf(context, 1)
  queue.reranks = budget.ms < Infinity ? MOST_RERANKS : Infinity
  takeResults(loads)
  const now = loads.waiting > 0 ? timeOf(context) : -Infinity
  // A load that throws at once and waits 0 ms must not be tried for ever in one update.
  const { serial } = loads
  let spawns = 0
  let despawns = 0
  let readied = 0
  // One step of each in turn, so that a flood of one sort cannot use up the time of the others.
  for (let worked = true; worked && !context.detach; ) {
    const despawned = despawnNext(streaming, despawns < budget.spawns)
    if (despawned) dropUnwantedLoads(loads, true)
    if (despawned === COUNTED) despawns++
    const sliced = parts.regions?.advance() ?? false
    const evicted = evictForRoom(streaming)
    worked = despawned !== IDLE || sliced || evicted
    if (queue.mayResume) requeueAll(streaming, PAUSED)
    queue.mayResume = false
    // Assets that need no wait are fetched no faster than they can spawn.
    if (readied < budget.spawns && !context.detach) {
      const ready = countIn(requests, READY)
      const loaded = (loads.waiting > 0 && retryNext(loads, now, serial)) || loadNext(streaming)
      worked ||= loaded
      readied += Math.max(countIn(requests, READY) - ready, 0)
    }
    const spawned = spawns < budget.spawns && !context.detach ? spawnNext(streaming) : IDLE
    if (spawned === COUNTED) spawns++
    worked ||= spawned !== IDLE
    if (isPast(deadline)) break
  }
}

/** Events do not wait for a refresh, so a listener that has moved since the last one is followed now. */
function tellListeners(streaming: Streaming, events: Events): void {
  const { changed } = events
  for (let i = 0; i < changed.length; i++) if (changed[i].volume.changed) applyDetector(streaming, changed[i].volume)
  sendEvents(events)
}
