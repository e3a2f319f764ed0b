import type { World } from 'bitecs'
import { use } from '../src/core/features.js'
import { systemContextOf } from '../src/core/hooks.js'
import { runSystem } from '../src/core/systems.js'
import type { Colliders } from '../src/features/colliders/colliders.js'
import { colliding, updateColliders } from '../src/features/colliders/colliders.js'

/** Has the physics engine's colliders follow the ground and the plants that have loaded or changed. */
export function streamColliders<W extends World>(world: W): W {
  const context = systemContextOf(world)
  runSystem(context, 'streamColliders', updateAll, use(context, colliding))
  return world
}

function updateAll(colliders: Colliders): void {
  for (let i = 0; i < colliders.list.length; i++) updateColliders(colliders, colliders.list[i])
}
