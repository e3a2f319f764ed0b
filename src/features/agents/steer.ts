// Where one agent walks to next.

import { Spot } from '../../kernels/walking/edges.js'
import { isExhausted } from '../../kernels/walking/fields.js'
import type { Course } from '../../kernels/walking/steering.js'
import { aimFrom, anchorOf, canReach, courseFrom, gapTo, hasWay, LOOK_AHEAD } from '../../kernels/walking/steering.js'
import { fieldOf, isOutside, waysOf } from './groups.js'
import { legOf, MOST_SKIPS, setLeg, takeNextLeg } from './routes.js'
import { CELLS, type Crowd, GAPS, type Group, type Walker } from './state.js'

/** Where the cells have no way, there may be a gap among shapes. */
function courseByGaps(crowd: Crowd, walker: Walker, group: Group, body: Float64Array): Course {
  const { obstacles } = group.ground
  const field = fieldOf(crowd, group, GAPS)
  if (!field) return 'waiting'
  const anchor = anchorOf(field, obstacles, body)
  const course = courseFrom(field, anchor)
  if (isExhausted(field) && !hasWay(field, anchor)) return 'no way'
  if (course === 'way') aimFrom(field, obstacles, body, anchor, walker.aim)
  return course
}

function courseTo(crowd: Crowd, walker: Walker, group: Group, body: Float64Array): Course {
  const { obstacles } = group.ground
  const field = fieldOf(crowd, group, CELLS)
  if (!field) return 'waiting'
  const anchor = anchorOf(field, obstacles, body)
  const course = courseFrom(field, anchor)
  if ((course === 'no way' || course === 'lost') && field.nodes.hasShapes) {
    const byGaps = courseByGaps(crowd, walker, group, body)
    if (byGaps === 'way' || (byGaps === 'waiting' && walker.course !== course)) return byGaps
  }
  if (course === 'way' || course === 'no way') aimFrom(field, obstacles, body, anchor, walker.aim)
  return course
}

const place = new Spot()

function courseByLegs(crowd: Crowd, walker: Walker, group: Group, body: Float64Array): Course {
  const leg = legOf(crowd, walker, group, body)
  const course = leg ? courseTo(crowd, walker, leg, body) : 'waiting'
  const { lastLeg } = walker
  if (course === 'waiting') return lastLeg && courseTo(crowd, walker, lastLeg, body) === 'way' ? 'way' : course
  if (lastLeg) setLeg(crowd, walker, leg, undefined)
  if (leg === group || course === 'way' || walker.skips >= MOST_SKIPS) return course
  // The end of a leg may lie in a trunk. It is enough to come near.
  if (course === 'no way' && !walker.aim.isEnd) return 'way'
  takeNextLeg(crowd, walker, group, walker.skips + 1)
  return 'waiting'
}

/** Sets an agent's course and its aim. One that is 'straight' or 'lost' aims at its goal. */
export function steer(crowd: Crowd, walker: Walker, group: Group, body: Float64Array): void {
  const { ground, followed } = group
  const { aim } = walker
  const ways = waysOf(group, CELLS)
  const gap = gapTo(body, group.place)
  if (aim.awaited >= 0) aim.field = undefined
  if (!ways || !(gap < Infinity)) {
    walker.course = 'waiting'
    return
  }
  place.x = body[0]
  place.y = body[1]
  const isNear = gap < LOOK_AHEAD * ways.lattice.spans[0] && !isOutside(ground, group.place)
  if ((isNear && canReach(ground.obstacles, body, group.place)) || isOutside(ground, place)) {
    walker.course = 'straight'
    aim.field = undefined
    return
  }
  walker.course = courseByLegs(crowd, walker, group, body)
  // What it follows may stand where it does not fit.
  const isBeside =
    followed > 0 && !aim.field?.solid && isNear && aim.isEnd && gapTo(body, aim) < ways.lattice.spans[0] / 2
  if (walker.course === 'way' && isBeside) walker.course = 'straight'
}
