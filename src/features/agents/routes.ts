// A long way over land is a route on coarse ground, which an agent walks in legs on fine ground.

import { Spot } from '../../kernels/walking/edges.js'
import { hasGivenUp } from '../../kernels/walking/fields.js'
import { anchorOf, courseFrom, gapTo, isEnd, placeOfNode, stepFrom } from '../../kernels/walking/steering.js'
import { createBody } from '../../kernels/walking/sweep.js'
import { fieldOf, joinGroup, leaveGroup, noObstacles } from './groups.js'
import { CELLS, type Crowd, type Group, ROUTE, type Walker } from './state.js'

// In coarse cells: a leg's length; how near its end the next begins; how near a goal needs no route, and how far it may get again.
const LEG = 6
const TURN = 2
const NEAR = 8
const FAR = 32
/** A leg whose end cannot be reached is passed over, so many times in a row. */
export const MOST_SKIPS = 3

const start = createBody()
const end = new Spot()

export function setLeg(crowd: Crowd, walker: Walker, leg: Group | undefined, lastLeg: Group | undefined): void {
  if (leg) leg.users++
  if (lastLeg) lastLeg.users++
  leaveGroup(crowd, walker.leg)
  leaveGroup(crowd, walker.lastLeg)
  walker.leg = leg
  walker.lastLeg = lastLeg
}

/** Takes the leg that follows a place, once the route is known there. */
function takeLegFrom(crowd: Crowd, walker: Walker, group: Group, from: Float64Array): boolean {
  const route = fieldOf(crowd, group, ROUTE)
  if (!route) return false
  let node = anchorOf(route, noObstacles, from)
  const course = courseFrom(route, node)
  if (course === 'waiting') return false
  for (let i = 0; i < LEG && course !== 'lost'; i++) node = stepFrom(route, node)
  const isLast = course === 'lost' || isEnd(route, node)
  const { ground, halfX, halfY } = group
  const leg = isLast ? group : joinGroup(crowd, ground, halfX, halfY, placeOfNode(route, node, end))
  if (leg !== walker.leg) setLeg(crowd, walker, leg, walker.leg)
  if (!isLast) leaveGroup(crowd, leg)
  return true
}

export function takeNextLeg(crowd: Crowd, walker: Walker, group: Group, skips: number): void {
  const { place } = walker.leg as Group
  start[0] = place.x
  start[1] = place.y
  if (takeLegFrom(crowd, walker, group, start)) walker.skips = skips
}

/** The group whose goal an agent walks to now: its own, or a leg's. Undefined while the route is not known. */
export function legOf(crowd: Crowd, walker: Walker, group: Group, body: Float64Array): Group | undefined {
  const { routes } = group.ground
  const { leg, course } = walker
  if (!routes) return group
  const side = routes.lattice.across.x
  if (leg && leg !== group) {
    if (!walker.lastLeg && gapTo(body, leg.place) <= TURN * side) takeNextLeg(crowd, walker, group, 0)
    return walker.leg
  }
  const field = group.fields[CELLS]
  const isNear = gapTo(body, group.place) < (leg ? FAR : NEAR) * side
  if (!isNear || (field && hasGivenUp(field) && course === 'lost')) takeLegFrom(crowd, walker, group, body)
  else if (!leg) setLeg(crowd, walker, group, undefined)
  return walker.leg
}
