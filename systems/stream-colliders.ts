import type { World } from 'bitecs'
import { use } from '../src/core/features.js'
import { systemContextOf } from '../src/core/hooks.js'
import { runSystem } from '../src/core/systems.js'
import type { Colliders } from '../src/features/colliders/colliders.js'
import { colliding, updateColliders } from '../src/features/colliders/colliders.js'

/** Has the physics engine's colliders follow the ground, plants and props that have loaded or changed, and has bodies without ground wait. */
export function streamColliders<W extends World>(world: W): W {
  const context = systemContextOf(world)
  runSystem(context, 'streamColliders', updateAll, use(context, colliding))
  return world
}

function updateAll(colliders: Colliders): void {
  for (let i = 0; i < colliders.list.length; i++) {
    const attachment = colliders.list[i]
    updateColliders(colliders, attachment)
    attachment.physics.followBodies(attachment.hasLost)
    attachment.hasLost = false
  }
}
