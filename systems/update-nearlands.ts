import type { World } from 'bitecs'
import type { SystemName } from '../src/core/frame.js'
import { systemContextOf } from '../src/core/hooks.js'
import { beginFrame } from '../src/core/systems.js'

/** Each has a file of its name in this folder. They are named and not imported, so a game bundles only those that it uses. */
const ORDER: readonly SystemName[] = [
  'detectorRefresh', // installed by every call that streams objects, and by addSpatialBounds
  'treeTrigger', // by every call that streams objects, such as defineKind, addObjects and addDetector
  'markOutOfBounds', // by the same
  'spawnDespawn', // by the same
  'frustumCull', // by addViewer
  'plantScatters', // by addScatter
  'placeProps', // by addProps
  'clusterCull', // by addCluster, addScatter and addProps
  'lodMorph', // by addLandscape and addTerrainPatch
  'streamGroundTextures', // by addGroundTexture
  'streamColliders', // by attachRapier
]

/** Runs the systems that this world's `add` calls have installed, in order. Call it once a frame, after things have moved. */
export function updateNearlands<W extends World>(world: W): W {
  const context = systemContextOf(world)
  beginFrame(context)
  // A hook may detach the world, or install a later system.
  for (let i = 0; i < ORDER.length && !context.detached; i++) context.systems[ORDER[i]]?.(world)
  return world
}
