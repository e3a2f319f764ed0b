import type { World } from 'bitecs'
import { timeOf } from '../src/core/context.js'
import { use } from '../src/core/features.js'
import { systemContextOf } from '../src/core/hooks.js'
import { runSystem } from '../src/core/systems.js'
import { detecting, markDetectors, readVolumes } from '../src/features/detectors/feature.js'
import type { Detectors } from '../src/features/detectors/state.js'
import { requestRefresh } from '../src/features/detectors/state.js'
import { bounding, followMovingBounds } from '../src/features/visibility/bounds.js'

/** Reads this frame's positions, of all that moves and of the detectors, and marks the detectors when a refresh is due. */
export function detectorRefresh<W extends World>(world: W): W {
  const context = systemContextOf(world)
  runSystem(context, 'detectorRefresh', readPositions, use(context, detecting))
  return world
}

function readPositions(detectors: Detectors): void {
  const { context, travel, schedule } = detectors
  context.followObjects?.()
  followMovingBounds(use(context, bounding))
  travel.frameStart = travel.distance
  if (readVolumes(detectors)) requestRefresh(detectors, true)
  if (schedule.dirty) markIfDue(detectors)
}

function markIfDue(detectors: Detectors): void {
  const { context, schedule } = detectors
  const now = timeOf(context)
  if (!schedule.urgent && now - schedule.lastAt < context.limits.refreshMs) return
  schedule.dirty = schedule.urgent = false
  schedule.refreshing = true
  schedule.lastAt = now
  markDetectors(detectors, 1)
}
