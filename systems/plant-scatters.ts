import type { World } from 'bitecs'
import { tellChanges } from '../src/core/changes.js'
import { use } from '../src/core/features.js'
import { systemContextOf } from '../src/core/hooks.js'
import { deadlineOf, runSystem } from '../src/core/systems.js'
import { serveLoads, serveTasks } from '../src/features/loading/task-queues.js'
import { noteEdits, prepareCells } from '../src/features/scatter/cells.js'
import { readPlanting, scattering } from '../src/features/scatter/plantings.js'
import { followReach } from '../src/features/scatter/reach.js'
import { seatChanged } from '../src/features/scatter/seating.js'
import type { Plantings } from '../src/features/scatter/state.js'

/** Loads the cells of each scatter that viewers and detectors want, sets their plants on the ground, and makes them `Cluster` entities. */
export function plantScatters<W extends World>(world: W): W {
  const context = systemContextOf(world)
  runSystem(context, 'plantScatters', plantAll, use(context, scattering))
  return world
}

function plantAll(plantings: Plantings): void {
  const { context, members, lands } = plantings
  serveLoads(lands.loads)
  for (let i = 0; i < members.count && !context.detach; i++) {
    const planting = readPlanting(plantings, members.ids[i] | 0)
    if (!planting) continue
    if (planting.changed.size > 0) noteEdits(plantings, planting)
    followReach(plantings, planting)
    if (planting.unseated.size > 0) seatChanged(planting, deadlineOf(context, 1))
    if (planting.arrived.size === 0) serveTasks(planting.queue)
    if (planting.arrived.size > 0) prepareCells(plantings, planting, deadlineOf(context, 1))
  }
  tellChanges(context, 'plants')
}
