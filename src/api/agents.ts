import { addComponent, type World } from 'bitecs'
import { agentComponent } from '../core/components.js'
import { contextOf } from '../core/context.js'
import { checkEntity, refuseEntity } from '../core/entities.js'
import { peek, use } from '../core/features.js'
import { writeFields } from '../core/tracking.js'
import { crowding, findGround, giveGoal } from '../features/agents/crowd.js'
import { tileMapping } from '../features/tile-maps/tile-maps.js'
import { checkWalkable } from '../features/tile-maps/ways.js'
import { checkFinite, checkOptions, refuse } from '../util/checks.js'
import { inSet } from '../util/id-set.js'

export interface AgentOptions {
  /** A tile map or a walk grid. */
  on: number
  /** The side of its box on the ground, or its width and depth. */
  size: number | readonly number[]
  /** In units a second of game time. */
  speed: number
}

/** An entity to follow, or a point with the two coordinates of the ground. */
export type Goal = number | { x: number; y?: number; z?: number }

const LARGEST = 4096
const FURTHEST = 2 ** 30

function checkCoordinate(name: string, value: unknown): number {
  if (typeof value === 'number' && Math.abs(value) < FURTHEST) return value
  return refuse(name, value, `a coordinate of the ground, within ±${FURTHEST}`)
}

/** Makes an entity an agent, or changes one. It stands until it has a goal. */
export function addAgent(world: World, eid: number, options: AgentOptions): number {
  const context = contextOf(world)
  checkEntity(context, 'eid', eid)
  checkOptions('addAgent', options, ['on', 'size', 'speed'])
  const { on, size, speed } = options
  const crowd = use(context, crowding)
  const sides = typeof size === 'number' ? [size, size] : Array.from(size ?? [])
  if (sides.length !== 2 || !sides.every((side) => typeof side === 'number' && side > 0 && side <= LARGEST))
    refuse('size', size, `a number above 0 and up to ${LARGEST}, or an array of two`)
  checkFinite('speed', speed, 0)
  const live = peek(context, tileMapping)?.byEntity.get(on)
  if (live) checkWalkable(live, 'addAgent')
  if (!findGround(crowd, on)) refuseEntity('ground', on, 'addTileMap or addWalkGrid')
  const { component } = use(context, agentComponent)
  addComponent(world, eid, component)
  writeFields(component, eid, { on, width: sides[0], depth: sides[1], speed })
  return eid
}

/** Sends an agent after an entity or to a point. Without a goal, it stops. */
export function setGoal(world: World, eid: number, goal: Goal | undefined): void {
  const context = contextOf(world)
  const crowd = use(context, crowding)
  if (!inSet(crowd.members, eid)) refuseEntity('agent', eid, 'addAgent')
  if (goal === eid) refuse('goal', goal, 'another entity than the agent itself')
  if (typeof goal === 'number') checkEntity(context, 'goal', goal)
  if (typeof goal === 'number' || goal === undefined) {
    giveGoal(crowd, eid, goal)
    return
  }
  const across = findGround(crowd, crowd.Agent.on[eid])?.across ?? 'y'
  if (typeof goal !== 'object' || goal === null) refuse('goal', goal, `an entity, or a point with x and ${across}`)
  const x = checkCoordinate('goal.x', goal.x)
  const y = checkCoordinate(`goal.${across}`, goal[across])
  giveGoal(crowd, eid, { x, y })
}
