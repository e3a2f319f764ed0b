import type { World } from 'bitecs'
import { systemContextOf } from '../src/core/hooks.js'

let lastUpdate = 0

/** Runs the systems of the features that this world uses, in order. Call it once a frame, after things have moved. */
export function updateNearlands<W extends World>(world: W): W {
  const context = systemContextOf(world)
  const { stages } = context
  context.update = ++lastUpdate
  try {
    // A hook may detach the world, or install a later stage.
    for (let stage = 0; stage < stages.length && !context.detached; stage++) stages[stage]?.(world)
  } finally {
    context.update = 0
  }
  return world
}
