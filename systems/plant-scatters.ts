import type { World } from 'bitecs'
import { tellChanges } from '../src/core/changes.js'
import { use } from '../src/core/features.js'
import { systemContextOf } from '../src/core/hooks.js'
import { deadlineOf, runSystem } from '../src/core/systems.js'
import { isInFirstView } from '../src/features/landscape/first-view.js'
import { serveLoads, serveTasks } from '../src/features/loading/task-queues.js'
import { noteEdits } from '../src/features/scatter/game-edits.js'
import { readPlanting, scattering } from '../src/features/scatter/plantings.js'
import { hasCellsToCome } from '../src/features/scatter/progress.js'
import { followReach } from '../src/features/scatter/reach.js'
import type { Planting, Plantings } from '../src/features/scatter/state.js'
import { beginFollowing, loadWaiting, workInTurns } from '../src/features/scatter/work.js'

/** The rest of the budget is for the systems that follow: the culls and the land. */
const SHARE_OF_BUDGET = 0.6
/** A scatter asks for more heights only while fewer cells than this wait to grow. */
const MOST_GROWING = 32

/** Loads the cells of each scatter that viewers and detectors want, sets their plants on the ground, and makes them `Cluster` entities. */
export function plantScatters<W extends World>(world: W): W {
  const context = systemContextOf(world)
  runSystem(context, 'plantScatters', plantAll, use(context, scattering))
  return world
}

function plantAll(plantings: Plantings): void {
  const { context, members, lands } = plantings
  let hasWork = false
  let isFirstView = false
  serveLoads(lands.loads)
  for (let i = 0; i < members.count && !context.detach; i++) {
    const planting = readPlanting(plantings, members.ids[i] | 0)
    if (!planting) continue
    const isFirst = isInFirstView(lands, planting.land, planting.wholeAtCut)
    findWork(plantings, planting, isFirst)
    hasWork ||= planting.seating.size + planting.growing.size > 0
    isFirstView ||= isFirst
  }
  if (hasWork) {
    const deadline = deadlineOf(context, SHARE_OF_BUDGET, isFirstView)
    workInTurns(plantings, 'seating', deadline)
    workInTurns(plantings, 'growing', deadline)
  }
  tellChanges(context, 'plants')
}

function findWork(plantings: Plantings, planting: Planting, isFirstView: boolean): void {
  if (planting.changed.size > 0) noteEdits(plantings, planting)
  // A cell waits for at least one frame, in which `lodMorph` asks for the ground under it.
  if (planting.waiting.size > 0) loadWaiting(plantings, planting)
  followReach(plantings, planting)
  if (planting.growing.size < MOST_GROWING) serveTasks(planting.queue, isFirstView)
  if (planting.marked.size > 0) beginFollowing(plantings, planting)
  if (!hasCellsToCome(planting)) planting.wholeAtCut = planting.land.wholeAtCut
}
