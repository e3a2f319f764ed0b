import type { World } from 'bitecs'
import { detectorRefresh } from '../../systems/detector-refresh.js'
import { markOutOfBounds } from '../../systems/mark-out-of-bounds.js'
import { spawnDespawn } from '../../systems/spawn-despawn.js'
import { treeTrigger } from '../../systems/tree-trigger.js'
import { contextOf } from '../core/context.js'
import { use } from '../core/features.js'
import { streamingFeature } from '../features/objects/feature.js'
import type { Streaming } from '../features/objects/state.js'

/** A world's streaming. It installs the four systems. */
export function streamingOf(world: World): Streaming {
  const context = contextOf(world)
  const { systems } = context
  systems.detectorRefresh = detectorRefresh
  systems.treeTrigger = treeTrigger
  systems.markOutOfBounds = markOutOfBounds
  systems.spawnDespawn = spawnDespawn
  return use(context, streamingFeature)
}
