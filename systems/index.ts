import type { World } from 'bitecs'
import { stateOf } from '../src/world/state.js'
import { clusterCull } from './cluster-cull.js'
import { detectorRefresh } from './detector-refresh.js'
import { frustumCull } from './frustum-cull.js'
import { lodMorph } from './lod-morph.js'
import { markOutOfBounds } from './mark-out-of-bounds.js'
import { spawnDespawn } from './spawn-despawn.js'
import { treeTrigger } from './tree-trigger.js'

export { clusterCull, detectorRefresh, frustumCull, lodMorph, markOutOfBounds, spawnDespawn, treeTrigger }

/** Runs all seven systems in order. Call it once a frame, after things have moved and before they are drawn. */
export function updateNearlands<W extends World>(world: W): W {
  const state = stateOf(world)
  detectorRefresh(world)
  // A hook may have detached the world.
  if (!state.detached) treeTrigger(world)
  if (!state.detached) markOutOfBounds(world)
  if (!state.detached) spawnDespawn(world)
  if (!state.detached) frustumCull(world)
  if (!state.detached) clusterCull(world)
  if (!state.detached) lodMorph(world)
  return world
}
