// From a field's steps to a straight line that a body can walk.

import { type Place, Spot } from './edges.js'
import { END, type Field, hasGivenUp, isSettled, NO_WAY, STEP_BITS, want } from './fields.js'
import { locate, placeOf, type Ways } from './lattice.js'
import { columnOf, NO_NODE, neighbourOf, nodeAt, rowOf } from './nodes.js'
import { advance, createBody, MOVE, type Obstacles, SLACK } from './sweep.js'

/** Where a body walks to; and how long the way is from there, by which field and generation. */
export interface Aim extends Place {
  length: number
  field: Field | undefined
  generation: number
  /** It was taken from an older generation's steps, until this node has a new one; or -1. */
  awaited: number
  /** The way ends there. */
  isEnd: boolean
}

/** 'waiting' for the field to spread, or 'lost' if it has no node near enough, or has given up. */
export type Course = 'way' | 'no way' | 'waiting' | 'lost'

/** A body cuts across this many steps at most. */
export const LOOK_AHEAD = 8
/** The four nodes round a point, from the nearest on, and then the ring round those: columns and rows towards the point. */
const NEAR_ACROSS = Int8Array.of(0, 1, 0, 1, -1, 0, -1, 1, -1, 2, 0, 2, 1, 2, -1, 2)
const NEAR_DOWN = Int8Array.of(0, 0, 1, 1, 0, -1, 1, -1, -1, 0, 2, 1, 2, -1, 2, 2)
const NO_ANCHOR = -2

const probe = createBody()
const place = new Spot()
const spot = new Spot()
const node: Place = { x: 0, y: 0 }
const ahead = new Int32Array(LOOK_AHEAD + 1)

export function canReach(obstacles: Obstacles, body: Float64Array, to: Place): boolean {
  for (let i = 0; i < probe.length; i++) probe[i] = body[i]
  probe[MOVE] = to.x - body[0]
  probe[MOVE + 1] = to.y - body[1]
  return !advance(obstacles, probe)
}

/** Writes the column and row of one of the 16 nodes round a body, within the bounds. */
function nodeNear({ lattice, bounds }: Ways, body: Float64Array, i: number, out: Place): Place {
  spot.x = body[0]
  spot.y = body[1]
  const { x, y } = locate(lattice, spot, spot)
  const column = Math.round(x) + NEAR_ACROSS[i] * (x < Math.round(x) ? -1 : 1)
  const row = Math.round(y) + NEAR_DOWN[i] * (y < Math.round(y) ? -1 : 1)
  out.x = Math.min(Math.max(column, bounds[0]), bounds[2]) | 0
  out.y = Math.min(Math.max(row, bounds[1]), bounds[3]) | 0
  return out
}

const back = createBody()

/** Writes the nearest node from which a body can walk to where it is, and returns true; or else the nearest of all. */
export function findRoot(ways: Ways, obstacles: Obstacles, body: Float64Array, out: Place): boolean {
  for (let i = 0; i < NEAR_ACROSS.length; i++) {
    const { x, y } = nodeNear(ways, body, i, out)
    if (!canReach(obstacles, body, placeOf(ways.lattice, x, y, place))) continue
    for (let k = 0; k < back.length; k++) back[k] = body[k]
    back[0] = place.x
    back[1] = place.y
    spot.x = body[0]
    spot.y = body[1]
    if (canReach(obstacles, back, spot)) return true
  }
  nodeNear(ways, body, 0, out)
  return false
}

/** The node by which a body enters a field: the nearest that it can reach, unless only another has a way. It is wanted from then on. */
export function anchorOf(field: Field, obstacles: Obstacles, body: Float64Array): number {
  const { nodes } = field
  let best = NO_ANCHOR
  for (let i = 0; i < NEAR_ACROSS.length && (i < 4 || best === NO_ANCHOR); i++) {
    const { x, y } = nodeNear(nodes.ways, body, i, node)
    const other = nodeAt(nodes, x, y)
    if (other === NO_NODE) return NO_NODE
    const mark = nodes.marks[other]
    if (best !== NO_ANCHOR && (mark === 0 || mark & NO_WAY || !isSettled(field, other))) continue
    if (!canReach(obstacles, body, placeOf(nodes.ways.lattice, x, y, place))) continue
    best = other
    if (!(mark & NO_WAY)) break
  }
  if (best !== NO_ANCHOR) want(field, best)
  return best
}

export function courseFrom(field: Field, anchor: number): Course {
  if (anchor === NO_ANCHOR || (anchor !== NO_NODE && hasGivenUp(field) && !isSettled(field, anchor))) return 'lost'
  if (anchor === NO_NODE || field.nodes.marks[anchor] === 0) return 'waiting'
  return field.fallsShort || field.nodes.marks[anchor] & NO_WAY ? 'no way' : 'way'
}

export const hasWay = (field: Field, anchor: number): boolean =>
  anchor >= 0 && !field.fallsShort && isSettled(field, anchor) && !(field.nodes.marks[anchor] & NO_WAY)

export const isEnd = ({ nodes }: Field, at: number): boolean => (nodes.marks[at] & STEP_BITS) === END

/** The node that a field's step leads to. The last of a way leads to itself. */
export const stepFrom = (field: Field, at: number): number =>
  isEnd(field, at) ? at : neighbourOf(field.nodes, at, (field.nodes.marks[at] & STEP_BITS) - 1)

export const placeOfNode = ({ nodes }: Field, at: number, out: Place): Place =>
  placeOf(nodes.ways.lattice, columnOf(nodes, at), rowOf(nodes, at), out)

export const gapTo = (body: Float64Array, { x, y }: Place): number =>
  Math.sqrt((x - body[0]) * (x - body[0]) + (y - body[1]) * (y - body[1]))

/** Aims at the furthest of the next nodes that is in plain sight. An aim with a shorter way stays, so a body never dithers. */
export function aimFrom(field: Field, obstacles: Obstacles, body: Float64Array, anchor: number, aim: Aim): void {
  ahead[0] = anchor
  for (let i = 1; i <= LOOK_AHEAD; i++) ahead[i] = stepFrom(field, ahead[i - 1])
  let steps = LOOK_AHEAD
  while (steps > 0 && !canReach(obstacles, body, placeOfNode(field, ahead[steps], place))) steps >>= 1
  const next = ahead[steps]
  const length = field.nodes.lengths[next]
  placeOfNode(field, next, place)
  const isFresh = isSettled(field, anchor)
  const isCurrent = aim.field === field && aim.generation === field.generation && aim.awaited < 0
  const isLonger = length > aim.length && length + gapTo(body, place) > aim.length + gapTo(body, aim)
  if (isCurrent && (!isFresh || isLonger) && gapTo(body, aim) > body[SLACK] * 4 && canReach(obstacles, body, aim))
    return
  aim.x = place.x
  aim.y = place.y
  aim.length = length
  aim.field = field
  aim.awaited = isFresh ? -1 : anchor
  aim.generation = field.generation
  aim.isEnd = isEnd(field, next)
}

/** Whether the step that an aim has waited for has come. */
export const hasNews = ({ field, awaited }: Aim): boolean =>
  field !== undefined && awaited >= 0 && isSettled(field, awaited)
