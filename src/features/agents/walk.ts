// One update of the agents: each looks at its way if that is due, and then takes a step among the others.

import { AgentState } from '../../../components/agent.js'
import { reportOnce } from '../../core/context.js'
import { createEdges, Spot } from '../../kernels/walking/edges.js'
import { bringInside } from '../../kernels/walking/lattice.js'
import { AWAY, BODY, GROUND, pushOn, RADIUS, STOPPED_IN } from '../../kernels/walking/separation.js'
import { canReach, gapTo, hasNews } from '../../kernels/walking/steering.js'
import { createBody, HALF, MOVE, SLACK, setSlack, slide } from '../../kernels/walking/sweep.js'
import { withRoom } from '../../util/arrays.js'
import { push } from '../../util/id-list.js'
import { inSet } from '../../util/id-set.js'
import { groundOf, leaveGroups } from './crowd.js'
import { isOutside, joinGroup } from './groups.js'
import type { Crowd, Ground, Group, Walker } from './state.js'
import { steer } from './steer.js'

const { Planning, Walking, Arrived, Blocked } = AgentState

/** An agent looks at its way this often, in milliseconds, and whenever it has come to its aim. */
const STEER_MS = 200
/** Others push it by this share of its own step at most. So one who walks always gets on, and no door jams. */
const MOST_PUSH = 0.9
/** Of a push from ahead, this share turns it aside, so that two who meet pass each other. */
const SIDESTEP = 0.4
/** It has come to an entity at this many times their radii. */
const REACH = 1.2
/** A clearing reaches this many radii from its middle. */
const CLEARING = 4

const edges = createEdges()
const body = createBody()
const point = createBody()
/** How far the agent at hand is from its goal, and from its aim. A fraction that a function returns would be boxed. */
const gaps = new Float64Array(2)
const pushed = new Float64Array(2)
const normal = new Spot()
const next = new Spot()

function readBody({ context, Agent }: Crowd, eid: number, { across }: Ground): void {
  const { position } = context.settings
  body[0] = position.x[eid]
  body[1] = (across === 'z' && position.z ? position.z : position.y)[eid]
  body[HALF] = Agent.width[eid] / 2
  body[HALF + 1] = Agent.depth[eid] / 2
  body[MOVE] = body[MOVE + 1] = 0
  setSlack(body, position.x instanceof Float32Array)
}

function measureGaps({ aim }: Walker, { place }: Group): void {
  gaps[0] = Math.sqrt((place.x - body[0]) * (place.x - body[0]) + (place.y - body[1]) * (place.y - body[1]))
  gaps[1] = Math.sqrt((aim.x - body[0]) * (aim.x - body[0]) + (aim.y - body[1]) * (aim.y - body[1]))
}

function isSound(crowd: Crowd, eid: number): boolean {
  const { width, depth, speed } = crowd.Agent
  const isSized = width[eid] > 0 && depth[eid] > 0 && width[eid] + depth[eid] < 2 ** 14
  if (isSized && speed[eid] >= 0 && speed[eid] < Infinity && Math.abs(body[0]) + Math.abs(body[1]) < 2 ** 31)
    return true
  const problem = `agent ${eid} at ${body[0]}, ${body[1]} has a size of ${width[eid]} × ${depth[eid]} and a speed of ${speed[eid]}`
  const fix = 'Set its position, a size above 0, and a finite speed of 0 or more'
  reportOnce(crowd.context, 'misuse', `${problem}, so it stands still. ${fix}`, `agent ${eid}`)
  return false
}

function followGroup(crowd: Crowd, walker: Walker, ground: Ground): void {
  const { group, goal } = walker
  if (group?.ground === ground && group.halfX === body[HALF] && group.halfY === body[HALF + 1]) return
  if (goal === undefined) return
  leaveGroups(crowd, walker)
  walker.group = joinGroup(crowd, ground, body[HALF], body[HALF + 1], goal)
}

/** Most steps are taken far from any wall, and need no sweep. */
function findClearing(walker: Walker, ground: Ground): void {
  const reach = Math.max(body[HALF], body[HALF + 1]) * (CLEARING + 1)
  let isInside = true
  for (let corner = 0; corner < 4; corner++) {
    edges.box[corner] = body[corner & 1] + (corner < 2 ? -reach : reach)
    next.x = body[0] + (corner & 1 ? reach : -reach)
    next.y = body[1] + (corner & 2 ? reach : -reach)
    isInside &&= !isOutside(ground, next)
  }
  edges.length = 0
  ground.obstacles(edges)
  walker.clearing.x = body[0]
  walker.clearing.y = body[1]
  walker.clearedAt = isInside && edges.length === 0 ? ground.changes : -1
}

function staysInClearing({ clearing, clearedAt, group }: Walker, ground: Ground): boolean {
  const alongX = Math.abs(body[0] - clearing.x) + Math.abs(body[MOVE])
  const alongY = Math.abs(body[1] - clearing.y) + Math.abs(body[MOVE + 1])
  const reach = Math.max(body[HALF], body[HALF + 1]) * CLEARING
  return group !== undefined && clearedAt === ground.changes && alongX < reach && alongY < reach
}

/** Adds an agent to this update's throng, and steers it if that is due. */
export function prepareAgent(crowd: Crowd, eid: number): void {
  const { Agent, throng, active } = crowd
  const walker = crowd.walkers[eid] as Walker
  const ground = groundOf(crowd, Agent.on[eid])
  Agent.velocityX[eid] = Agent.velocityY[eid] = 0
  if (!ground) return
  readBody(crowd, eid, ground)
  if (!isSound(crowd, eid)) return
  followGroup(crowd, walker, ground)
  if (!ground.isReady(body)) return
  const { group, aim, course } = walker
  if (group) measureGaps(walker, group)
  const isAtAim = course === 'way' && !aim.isEnd && gaps[1] <= body[SLACK] * 4
  if (group && (crowd.time >= walker.steerAt || isAtAim)) {
    steer(crowd, walker, group, body)
    findClearing(walker, ground)
    // Each has a beat of its own, so that a crowd does not all look in one update.
    walker.steerAt = (Math.floor(crowd.time / STEER_MS - (eid & 15) / 16) + 1 + (eid & 15) / 16) * STEER_MS
  }
  const at = active.count * BODY
  const hasStopped = Agent.state[eid] === Arrived || (Agent.state[eid] === Blocked && walker.isAtRest)
  if (at + BODY > throng.bodies.length) throng.bodies = withRoom(throng.bodies, at + BODY)
  throng.bodies[at] = body[0]
  throng.bodies[at + 1] = body[1]
  throng.bodies[at + RADIUS] = Math.max(body[HALF], body[HALF + 1])
  throng.bodies[at + GROUND] = ground.eid
  throng.bodies[at + STOPPED_IN] = group && hasStopped ? group.number : 0
  throng.bodies[at + AWAY] = group ? gaps[0] : 0
  push(active, eid)
}

/** Whether an agent is at its goal itself. One that others have pushed a little way off stays so. */
function isAtGoal({ Agent, members, seconds }: Crowd, eid: number, group: Group): boolean {
  const { followed, place, ground } = group
  const radius = Math.max(body[HALF], body[HALF + 1])
  const other = inSet(members, followed) ? Math.max(Agent.width[followed], Agent.depth[followed]) / 2 : radius
  const isLoose = followed > 0 || Agent.state[eid] === Arrived
  if (!(gaps[0] <= (isLoose ? (radius + other) * REACH : Agent.speed[eid] * seconds))) return false
  // What it follows may be smaller, and stand nearer to a wall than it can.
  for (let i = 0; i < point.length; i++) point[i] = body[i]
  if (followed > 0) point[HALF] = point[HALF + 1] = body[SLACK] * 2
  return canReach(ground.obstacles, point, place)
}

/** Those who have stopped fill a disc, or half of one at a wall. Further out, an agent presses on. */
function isInCrowd({ stopped }: Group): boolean {
  const size = Math.max(body[HALF], body[HALF + 1]) * 2
  return gaps[0] < stopped[1] + size * (1 + Math.sqrt(stopped[0]) * 0.9)
}

/** Sets an agent's state, and writes its own step into `body`. */
function decide(crowd: Crowd, eid: number, walker: Walker, group: Group, isBehind: boolean): void {
  const { Agent } = crowd
  const { course, aim } = walker
  const step = Agent.speed[eid] * crowd.seconds
  measureGaps(walker, group)
  const isThere = isAtGoal(crowd, eid, group)
  const isShut = !isThere && (course === 'no way' || course === 'lost')
  const endsShort = course === 'no way' || (course === 'way' && aim.field?.solid !== undefined)
  const isAtEnd = endsShort && aim.isEnd && gaps[1] <= (walker.isAtRest ? step + body[HALF] : step)
  const isLanding = !walker.isAtRest && (isThere ? group.followed === 0 : isAtEnd)
  walker.isAtRest = isThere || isAtEnd || (isBehind && course !== 'waiting' && isInCrowd(group))
  if (isShut) Agent.state[eid] = Blocked
  else if (walker.isAtRest) Agent.state[eid] = Arrived
  else Agent.state[eid] = course === 'waiting' ? Planning : Walking
  if (walker.isAtRest) {
    group.stopped[2]++
    group.stopped[3] = Math.min(group.stopped[3], gaps[0])
  }
  if ((walker.isAtRest || course === 'waiting') && !isLanding) return
  const isDirect = isThere || course === 'straight' || course === 'lost'
  next.x = isDirect ? group.place.x : aim.x
  next.y = isDirect ? group.place.y : aim.y
  const gap = gaps[isDirect ? 0 : 1]
  if (!(gap > 0)) return
  body[MOVE] = (next.x - body[0]) * Math.min(step / gap, 1)
  body[MOVE + 1] = (next.y - body[1]) * Math.min(step / gap, 1)
}

/** Adds the others' push to the step in `body`, within the agent's speed. */
function addPush({ Agent, seconds }: Crowd, eid: number): void {
  const step = Agent.speed[eid] * seconds
  const isAgainst = pushed[0] * body[MOVE] + pushed[1] * body[MOVE + 1] < 0
  const pushX = pushed[0] - (isAgainst ? pushed[1] * SIDESTEP : 0)
  const pushY = pushed[1] + (isAgainst ? pushed[0] * SIDESTEP : 0)
  const share = Math.min((step * MOST_PUSH) / Math.sqrt(pushX * pushX + pushY * pushY), 1)
  const moveX = body[MOVE] + pushX * share
  const moveY = body[MOVE + 1] + pushY * share
  const length = Math.sqrt(moveX * moveX + moveY * moveY)
  body[MOVE] = length > step ? (moveX * step) / length : moveX
  body[MOVE + 1] = length > step ? (moveY * step) / length : moveY
}

/** No step leaves a finite map, and an agent that is outside walks in. */
function keepInside({ Agent, seconds }: Crowd, eid: number, { bounded }: Ground): void {
  next.x = body[0] + body[MOVE]
  next.y = body[1] + body[MOVE + 1]
  if (!bounded || !bringInside(bounded, next)) return
  const gap = gapTo(body, next)
  const share = gap > 0 ? Math.min((Agent.speed[eid] * seconds) / gap, 1) : 0
  body[MOVE] = (next.x - body[0]) * share
  body[MOVE + 1] = (next.y - body[1]) * share
}

/** Moves the agent in a place of the throng. */
export function moveAgent(crowd: Crowd, place: number): void {
  const { Agent, context, seconds } = crowd
  const eid = crowd.active.ids[place] | 0
  const walker = crowd.walkers[eid]
  const ground = crowd.grounds[Agent.on[eid]]
  // `onError` or a prop's `pose` may have removed either.
  if (!walker || !ground) return
  const { group } = walker
  readBody(crowd, eid, ground)
  if (group && (walker.course === 'waiting' || hasNews(walker.aim))) steer(crowd, walker, group, body)
  const isBehind = pushOn(crowd.throng, place, group ? group.number : -1, pushed)
  if (group) decide(crowd, eid, walker, group, isBehind)
  if (pushed[0] !== 0 || pushed[1] !== 0) addPush(crowd, eid)
  if (body[MOVE] !== 0 || body[MOVE + 1] !== 0) {
    const { position } = context.settings
    const across = ground.across === 'z' && position.z ? position.z : position.y
    if (staysInClearing(walker, ground)) {
      body[0] += body[MOVE]
      body[1] += body[MOVE + 1]
    } else {
      keepInside(crowd, eid, ground)
      slide(ground.obstacles, body, normal)
    }
    Agent.velocityX[eid] = (body[0] - position.x[eid]) / seconds
    Agent.velocityY[eid] = (body[1] - across[eid]) / seconds
    position.x[eid] = body[0]
    across[eid] = body[1]
  }
  ground.stand?.(eid)
}
