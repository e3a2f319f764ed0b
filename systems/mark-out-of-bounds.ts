import type { World } from 'bitecs'
import { use } from '../src/core/features.js'
import { systemContextOf } from '../src/core/hooks.js'
import { runSystem } from '../src/core/systems.js'
import { inRefresh, markDetectors } from '../src/features/detectors/feature.js'
import type { Detectors } from '../src/features/detectors/state.js'
import { requestRefresh } from '../src/features/detectors/state.js'
import { endAbortedLoads } from '../src/features/objects/despawn.js'
import { streamingFeature } from '../src/features/objects/feature.js'
import { sendOut, sweepFlags, syncTags } from '../src/features/objects/flags.js'
import type { Streaming } from '../src/features/objects/state.js'

/** In a refresh: `New` becomes `Old`, and what stayed `Old` is out of bounds. It ends the refresh. */
export function markOutOfBounds<W extends World>(world: W): W {
  const context = systemContextOf(world)
  runSystem(context, 'markOutOfBounds', mark, use(context, streamingFeature))
  return world
}

function mark(streaming: Streaming): void {
  const { refresh, detectors, entities } = streaming
  // A refresh that was asked for after treeTrigger waits a frame: sweeping now would find nothing reached.
  const sweeps = !refresh.skipped && inRefresh(detectors)
  refresh.skipped = false
  if (sweeps) {
    endRefresh(detectors)
    sendOut(streaming, sweepFlags(entities))
  }
  if (entities.tagsToSync.count > 0) syncTags(streaming)
  if (sweeps) endAbortedLoads(streaming)
}

function endRefresh(detectors: Detectors): void {
  detectors.schedule.refreshing = false
  markDetectors(detectors, 0)
  // A detector that was added after treeTrigger still needs its first refresh.
  if (detectors.interest.areas.changed.length > 0) requestRefresh(detectors, true)
}
