import type { World } from 'bitecs'
import { use } from '../src/core/features.js'
import { systemContextOf } from '../src/core/hooks.js'
import { runSystem } from '../src/core/systems.js'
import type { Colliders } from '../src/features/colliders/colliders.js'
import { colliding, reportNames, updateColliders } from '../src/features/colliders/colliders.js'

/** It looks for misspelt names once in so many frames. */
const NAMES_EVERY = 256

/** Has the physics engine's colliders follow the ground, plants and props that have loaded or changed, and has bodies without ground wait. */
export function streamColliders<W extends World>(world: W): W {
  const context = systemContextOf(world)
  runSystem(context, 'streamColliders', updateAll, use(context, colliding))
  return world
}

function updateAll(colliders: Colliders): void {
  for (let i = 0; i < colliders.list.length; i++) {
    const attachment = colliders.list[i]
    if (colliders.plantings.context.frame.number % NAMES_EVERY === 1) reportNames(colliders, attachment)
    updateColliders(colliders, attachment)
    attachment.physics.followBodies(attachment.hasLost)
    attachment.hasLost = false
  }
}
