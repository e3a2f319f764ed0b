// Groups of agents, and the upkeep of their fields.

import { reportOnce } from '../../core/context.js'
import { EVERYWHERE, type Rectangle } from '../../kernels/spatial/rectangle.js'
import { type Place, Spot } from '../../kernels/walking/edges.js'
import type { Field } from '../../kernels/walking/fields.js'
import {
  aimAtWanted,
  createField,
  hasGivenUp,
  isBusy,
  isExhausted,
  MOST_SPREAD,
  PAGE_COST,
  restart,
  spreadField,
} from '../../kernels/walking/fields.js'
import { blocksAround, bringInside, FINE, type Ways } from '../../kernels/walking/lattice.js'
import { addPagesIn, refreshPage } from '../../kernels/walking/nodes.js'
import type { Outline } from '../../kernels/walking/outline.js'
import { findRoot, LOOK_AHEAD } from '../../kernels/walking/steering.js'
import { createBody, HALF, LEAST_SLACK, type Obstacles, SLACK } from '../../kernels/walking/sweep.js'
import { CELLS, type Crowd, GAPS, type Ground, type Group, ROUTE } from './state.js'

/** The budget is counted in nodes, so that the same inputs give the same walk on any machine. */
const NODES_IN_A_MS = 3000
const SLICE = 256
/** A field follows its goal once that is so many cells away, which is still in sight; or else after a wait that grows with its size. */
const GOAL_DRIFT = LOOK_AHEAD - 1
const LONGEST_WAIT_MS = 1000
const WAIT_MS_FOR_NODE = 0.1

export const noObstacles: Obstacles = () => {}

export function joinGroup(crowd: Crowd, ground: Ground, halfX: number, halfY: number, goal: number | Place): Group {
  const isEntity = typeof goal === 'number'
  const key = `${ground.eid} ${halfX} ${halfY} ${isEntity ? goal : `${goal.x},${goal.y}`}`
  const group: Group = crowd.groupsByKey.get(key) ?? {
    key,
    number: ++crowd.groupCount,
    ground,
    halfX,
    halfY,
    followed: isEntity ? goal : 0,
    place: Object.assign(new Spot(), isEntity ? {} : goal),
    users: 0,
    ways: [undefined, undefined, undefined],
    fields: [undefined, undefined, undefined],
    restarted: new Float64Array(3),
    stopped: Float64Array.of(0, Infinity, 0, Infinity),
  }
  if (group.users++ > 0) return group
  crowd.groupsByKey.set(key, group)
  crowd.groups.push(group)
  ground.groups.add(group)
  followGoal(crowd, group)
  return group
}

/** A group without users stays in the list until the next search. */
export function leaveGroup(crowd: Crowd, group: Group | undefined): void {
  if (!group || --group.users > 0) return
  crowd.groupsByKey.delete(group.key)
  group.ground.groups.delete(group)
}

export function followGoal({ context }: Crowd, { followed, place, ground }: Group): void {
  const { position } = context.settings
  if (followed === 0) return
  place.x = position.x[followed]
  place.y = (position[ground.across] ?? position.y)[followed]
}

export function waysOf(group: Group, level: number): Ways | undefined {
  const { ground, halfX, halfY, ways } = group
  ways[level] ??= level === ROUTE ? ground.routes : ground.waysFor(halfX, halfY, level === GAPS ? FINE : 1)
  return ways[level]
}

const body = createBody()
const root: Place = { x: 0, y: 0 }

const spot = new Spot()

export function isOutside({ bounded }: Ground, place: Place): boolean {
  spot.x = place.x
  spot.y = place.y
  return bounded !== undefined && bringInside(bounded, spot)
}

/** For a goal that blocks: an outline that holds the nearest nodes beside it. */
function outlineOfGoal({ ground, followed, halfX, halfY }: Group, { nodes }: Field): Outline | undefined {
  return followed > 0 ? ground.outlineOf(followed, Math.max(halfX, halfY) + nodes.ways.lattice.spans[0]) : undefined
}

function renew(crowd: Crowd, group: Group, level: number, field: Field): void {
  const { place, restarted } = group
  const hasMoved = place.x !== field.goal.x || place.y !== field.goal.y
  if (!Number.isFinite(place.x + place.y) || !(hasMoved || field.isStale || field.generation === 0)) return
  body[0] = place.x
  body[1] = place.y
  body[HALF] = group.halfX
  body[HALF + 1] = group.halfY
  body[SLACK] = LEAST_SLACK
  const obstacles = level === ROUTE ? noObstacles : group.ground.obstacles
  const fits = findRoot(field.nodes.ways, obstacles, body, root)
  // What it follows need only be touched.
  body[HALF] = body[HALF + 1] = LEAST_SLACK * 2
  const isTouched = !fits && group.followed > 0 && findRoot(field.nodes.ways, obstacles, body, root)
  field.solid = level === ROUTE ? undefined : outlineOfGoal(group, field)
  field.fallsShort = !(fits || isTouched || field.solid) || isOutside(group.ground, place)
  const drift = Math.max(Math.abs(root.x - field.root.x), Math.abs(root.y - field.root.y))
  const isLate =
    drift > 0 && crowd.time - restarted[level] >= Math.min(field.spread * WAIT_MS_FOR_NODE, LONGEST_WAIT_MS)
  const isDue = field.generation === 0 || field.isStale || isLate
  if ((isDue || drift >= GOAL_DRIFT * field.nodes.ways.lattice.fineness) && restart(field, place, root))
    restarted[level] = crowd.time
}

/** Undefined until the ground at the goal has loaded. */
export function fieldOf(crowd: Crowd, group: Group, level: number): Field | undefined {
  const ways = waysOf(group, level)
  group.fields[level] ??= ways && createField(ways)
  const field = group.fields[level]
  if (field?.generation === 0) renew(crowd, group, level, field)
  return field?.generation ? field : undefined
}

/** What blocks in an area has changed. */
export function doubtWays(ground: Ground, area: Rectangle): void {
  ground.changes++
  for (const { ways, fields } of ground.groups) {
    if (area === EVERYWHERE) for (const list of [ways, fields]) list.fill(undefined)
    for (const field of fields)
      if (field) addPagesIn(field.nodes, blocksAround(field.nodes.ways.lattice, area), field.doubted)
  }
}

/** Returns what is left of the budget. */
function reviewPages(field: Field, budget: number): number {
  let left = budget
  for (const page of field.doubted) {
    const differs = refreshPage(field.nodes, page)
    if (differs === undefined) continue
    field.doubted.delete(page)
    field.isStale ||= differs
    left -= PAGE_COST
    if (left <= 0) break
  }
  return left
}

/** Among gaps, only a way to the goal itself is of use. */
const hasWork = (field: Field, level: number): boolean => isBusy(field) && !(level === GAPS && isExhausted(field))

function reportGivingUp({ context }: Crowd, { place }: Group): void {
  const problem = `agents have searched ${MOST_SPREAD} cells for a way to ${place.x}, ${place.y}, and given up`
  reportOnce(
    context,
    'limit',
    `${problem}. If they stay Blocked although there is a way, give them goals along it, or use larger cells`,
    reportGivingUp,
  )
}

/** Gives each field of a group a slice of the budget. Returns what is left. */
function serveGroup(crowd: Crowd, group: Group, budget: number, isFirst: boolean): number {
  let left = budget
  for (let level = 0; level <= ROUTE; level++) {
    const field = group.fields[level]
    if (!field?.generation) continue
    if (isFirst && field.doubted.size > 0) left = reviewPages(field, left)
    // Those who wait are served first, or a goal that never rests would leave the furthest without a way.
    if (isFirst && !hasWork(field, level)) renew(crowd, group, level, field)
    if (!hasWork(field, level)) continue
    if (isFirst) left -= aimAtWanted(field)
    left -= spreadField(field, SLICE)
    if (level === CELLS && hasGivenUp(field)) reportGivingUp(crowd, group)
  }
  return left
}

/** Lets the groups take turns at the budget. */
export function search(crowd: Crowd): void {
  const { groups, context } = crowd
  let kept = 0
  for (let i = 0; i < groups.length; i++) if (groups[i].users > 0) groups[kept++] = groups[i]
  if (kept < groups.length) groups.length = kept
  let left = Math.min(Math.max(context.limits.budget.ms * NODES_IN_A_MS, SLICE), 2 ** 29) | 0
  for (let served = 0, idle = 0; left > 0 && idle < groups.length; served++) {
    const before = left
    crowd.turn = (crowd.turn + 1) % groups.length
    left = serveGroup(crowd, groups[crowd.turn], left, served < groups.length)
    idle = left < before ? 0 : idle + 1
  }
}
