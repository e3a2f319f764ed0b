// A world's agents, their goals and their grounds, from when they are added until they are removed.

import { addComponent, observe, onRemove } from 'bitecs'
import { AgentState } from '../../../components/agent.js'
import { agentComponent } from '../../core/components.js'
import { reportOnce } from '../../core/context.js'
import { discard } from '../../core/entities.js'
import { defineFeature, peek, use } from '../../core/features.js'
import { watch } from '../../core/tracking.js'
import { Spot } from '../../kernels/walking/edges.js'
import { createThrong } from '../../kernels/walking/separation.js'
import { IdList } from '../../util/id-list.js'
import { membersOf } from '../../util/id-set.js'
import { tileMapping } from '../tile-maps/tile-maps.js'
import { leaveGroup } from './groups.js'
import { groundOfMap } from './map-ground.js'
import { setLeg } from './routes.js'
import type { Crowd, Ground, Walker } from './state.js'

export function leaveGroups(crowd: Crowd, walker: Walker): void {
  setLeg(crowd, walker, undefined, undefined)
  leaveGroup(crowd, walker.group)
  walker.group = walker.aim.field = undefined
  walker.course = 'waiting'
  walker.steerAt = -Infinity
  walker.skips = 0
  walker.clearedAt = -1
  walker.isAtRest = false
}

export function giveGoal(crowd: Crowd, eid: number, goal: Walker['goal']): void {
  const walker = crowd.walkers[eid] as Walker
  const old = walker.goal
  const isSamePoint = typeof goal === 'object' && typeof old === 'object' && goal.x === old.x && goal.y === old.y
  if (goal === old || isSamePoint) return
  leaveGroups(crowd, walker)
  walker.goal = goal
  crowd.Agent.state[eid] = goal === undefined ? AgentState.Idle : AgentState.Planning
  if (typeof goal === 'number') addComponent(crowd.context.world, goal, crowd.Watched)
}

export function addGround(crowd: Crowd, ground: Ground): Ground {
  crowd.grounds[ground.eid] = ground
  crowd.list.push(ground)
  addComponent(crowd.context.world, ground.eid, crowd.Watched)
  return ground
}

/** A tile map becomes a ground when it is first walked on. */
export function findGround(crowd: Crowd, eid: number): Ground | undefined {
  const known = crowd.grounds[eid]
  const live = known ? undefined : peek(crowd.context, tileMapping)?.byEntity.get(eid)
  return live ? addGround(crowd, groundOfMap(crowd, live)) : known
}

export function groundOf(crowd: Crowd, eid: number): Ground | undefined {
  const ground = findGround(crowd, eid)
  if (ground || eid === 0) return ground
  const fix = 'Set Agent.on to an entity from addTileMap or addWalkGrid'
  reportOnce(crowd.context, 'misuse', `an agent is on entity ${eid}, which is no ground. ${fix}`)
  return undefined
}

/** Stops the agents that followed an entity, or walked on it. */
function forget(crowd: Crowd, gone: number): void {
  const { Agent, members, walkers, grounds, list } = crowd
  const ground = grounds[gone]
  for (const eid of membersOf(members)) {
    if (walkers[eid]?.goal === gone || Agent.on[eid] === gone) giveGoal(crowd, eid, undefined)
    if (Agent.on[eid] === gone) Agent.on[eid] = 0
  }
  if (!ground) return
  grounds[gone] = undefined
  list.splice(list.indexOf(ground), 1)
  ground.end()
}

const createWalker = (): Walker => ({
  goal: undefined,
  group: undefined,
  leg: undefined,
  lastLeg: undefined,
  skips: 0,
  aim: { x: 0.5, y: 0.5, length: 0.5, field: undefined, generation: 0, awaited: -1, isEnd: false },
  course: 'waiting',
  isAtRest: false,
  clearing: new Spot(),
  clearedAt: -1,
  steerAt: -Infinity,
})

export const crowding = /* @__PURE__ */ defineFeature((context): Crowd => {
  const tracked = use(context, agentComponent)
  const crowd: Crowd = {
    context,
    Agent: tracked.component,
    members: tracked.members,
    walkers: [],
    grounds: [],
    list: [],
    groupsByKey: new Map(),
    groups: [],
    groupCount: 0,
    Watched: {},
    turn: 0,
    throng: createThrong(),
    active: new IdList(),
    time: NaN,
    seconds: 0.5,
  }
  const { walkers } = crowd
  watch(
    tracked,
    (eid) => {
      while (walkers.length < eid) walkers.push(undefined)
      walkers[eid] = createWalker()
    },
    (eid) => {
      if (walkers[eid]) leaveGroups(crowd, walkers[eid])
      walkers[eid] = undefined
    },
  )
  const stop = observe(context.world, onRemove(crowd.Watched), (eid: number) => forget(crowd, eid))
  context.teardown.push(() => {
    stop()
    for (const ground of crowd.list.splice(0)) {
      ground.end()
      if (ground.stand) discard(context, ground.eid)
    }
  })
  return crowd
})
