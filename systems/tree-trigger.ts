import type { World } from 'bitecs'
import { StreamState } from '../components/stream-flag.js'
import { use } from '../src/core/features.js'
import { systemContextOf } from '../src/core/hooks.js'
import { deadlineOf, runSystem } from '../src/core/systems.js'
import { inRefresh } from '../src/features/detectors/feature.js'
import { requestRefresh } from '../src/features/detectors/state.js'
import { findReturning } from '../src/features/objects/cache.js'
import { streamingFeature } from '../src/features/objects/feature.js'
import { raiseFlags, syncTags, takeBack } from '../src/features/objects/flags.js'
import { applyDetectors } from '../src/features/objects/reach.js'
import { dropUnreached, updateRequests } from '../src/features/objects/refresh.js'
import type { Streaming } from '../src/features/objects/state.js'

/** In a refresh: raises the flag of every entity that a detector reaches, and queues the objects that have none yet. */
export function treeTrigger<W extends World>(world: W): W {
  const context = systemContextOf(world)
  runSystem(context, 'treeTrigger', trigger, use(context, streamingFeature))
  return world
}

function trigger(streaming: Streaming): void {
  const { refresh, detectors, cache } = streaming
  refresh.skipped = !inRefresh(detectors)
  if (!refresh.skipped) runRefresh(streaming)
  else if (cache.checked !== detectors.travel.version) watchCache(streaming)
}

function runRefresh(streaming: Streaming): void {
  const { context, detectors, refresh, parts } = streaming
  // Taking in a large area may use half of the budget, and goes on in the next update.
  refresh.deadline = deadlineOf(context, 1 / 2)
  refresh.updating = true
  applyDetectors(streaming)
  parts.grids?.followDetectors()
  parts.tileMaps?.followDetectors()
  parts.layers?.followSwitches()
  parts.pins?.openCells()
  const isUnfinished = updateRequests(streaming)
  refresh.updating = false
  dropUnreached(streaming)
  if (isUnfinished) {
    requestRefresh(detectors, true)
    findReturning(streaming)
  }
  streaming.cache.checked = detectors.travel.version
  parts.nodes?.followTree()
  raiseFlags(streaming)
  syncTags(streaming)
}

/** Between refreshes, what a detector comes back to leaves the cache at once. */
function watchCache(streaming: Streaming): void {
  const { ids, count } = findReturning(streaming)
  for (let i = 0; i < count; i++) takeBack(streaming, ids[i] | 0, StreamState.Old)
  syncTags(streaming)
}
