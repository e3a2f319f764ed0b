import type { World } from 'bitecs'
import { contextOf } from '../src/core/context.js'
import { use } from '../src/core/features.js'
import { runSystem } from '../src/core/systems.js'
import { followMovingBounds } from '../src/features/visibility/bounds.js'
import type { Viewers } from '../src/features/visibility/viewers.js'
import { tagVisible, viewing } from '../src/features/visibility/viewers.js'

/** Gives `Visible` to the entities with `SpatialBounds` that the primary viewer sees, and takes it from the rest. */
export function frustumCull<W extends World>(world: W): W {
  const context = contextOf(world)
  runSystem(context, 'frustumCull', cull, use(context, viewing))
  return world
}

function cull(viewers: Viewers): void {
  followMovingBounds(viewers.bounds)
  tagVisible(viewers)
}
