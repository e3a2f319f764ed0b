import type { World } from 'bitecs'
import { timeOf } from '../src/core/context.js'
import { use } from '../src/core/features.js'
import { systemContextOf } from '../src/core/hooks.js'
import { runSystem } from '../src/core/systems.js'
import { crowding } from '../src/features/agents/crowd.js'
import { followGoal, search } from '../src/features/agents/groups.js'
import type { Crowd } from '../src/features/agents/state.js'
import { moveAgent, prepareAgent } from '../src/features/agents/walk.js'
import { sortThrong } from '../src/kernels/walking/separation.js'

/** After a pause, such as a hidden tab's, agents go on from where they were. */
const LONGEST_STEP_MS = 250

/** Finds the agents' ways within the budget, and moves each by the game time since the last call. Run it before `updateNearlands`. */
export function moveAgents<W extends World>(world: W): W {
  const context = systemContextOf(world)
  runSystem(context, 'moveAgents', moveAll, use(context, crowding))
  return world
}

function moveAll(crowd: Crowd): void {
  const { context, members, list, groups, active, throng } = crowd
  const now = timeOf(context)
  crowd.seconds = (Math.min(now - crowd.time, LONGEST_STEP_MS) || 0) / 1000
  crowd.time = now
  for (let i = 0; i < list.length; i++) list[i].update()
  for (let i = 0; i < groups.length; i++) {
    const { stopped } = groups[i]
    followGoal(crowd, groups[i])
    stopped[0] = stopped[2]
    stopped[1] = stopped[3]
    stopped[2] = 0
    stopped[3] = Infinity
  }
  active.count = 0
  for (let i = 0; i < members.count; i++) prepareAgent(crowd, members.ids[i] | 0)
  search(crowd)
  throng.count = active.count
  sortThrong(throng)
  for (let place = 0; place < active.count; place++) moveAgent(crowd, place)
}
