// The state of a world's agents.

import type { Agent } from '../../../components/agent.js'
import type { Context } from '../../core/context.js'
import type { Place } from '../../kernels/walking/edges.js'
import type { Field } from '../../kernels/walking/fields.js'
import type { Ways } from '../../kernels/walking/lattice.js'
import type { Outline } from '../../kernels/walking/outline.js'
import type { Throng } from '../../kernels/walking/separation.js'
import type { Aim, Course } from '../../kernels/walking/steering.js'
import type { Obstacles } from '../../kernels/walking/sweep.js'
import type { IdList } from '../../util/id-list.js'
import type { IdSet } from '../../util/id-set.js'

/** What agents walk on: a tile map or a walk grid. */
export interface Ground {
  readonly eid: number
  /** The second of its axes. */
  readonly across: 'y' | 'z'
  readonly obstacles: Obstacles
  readonly groups: Set<Group>
  /** How often anything that blocks has changed. */
  changes: number
  /** Once in each update, before any agent moves. */
  update(): void
  /** Undefined while it has no cells. */
  waysFor(halfX: number, halfY: number, fineness: number): Ways | undefined
  /** For an entity that blocks here: the ground that it blocks, grown by `padding`. */
  outlineOf(eid: number, padding: number): Outline | undefined
  /** The cells of a finite map. */
  bounded: Pick<Ways, 'lattice' | 'bounds'> | undefined
  /** On land, the ways of long routes. */
  routes: Ways | undefined
  /** Whether what lies under a body has loaded. */
  isReady(body: Float64Array): boolean
  /** Sets an entity's height. */
  stand: ((eid: number) => void) | undefined
  end(): void
}

/** The agents of one size with one goal. They share its fields, each of which is made when first needed. */
export interface Group {
  readonly key: string
  /** From 1. */
  readonly number: number
  readonly ground: Ground
  readonly halfX: number
  readonly halfY: number
  /** The entity that it follows, or 0; and where the goal is. */
  readonly followed: number
  readonly place: Place
  users: number
  readonly ways: (Ways | undefined)[]
  /** By `CELLS`, `GAPS` and `ROUTE`, with the game time at which each began a generation. */
  readonly fields: (Field | undefined)[]
  readonly restarted: Float64Array
  /** How many have stopped near the goal, and the least distance of those: in the last update, and so far in this one. */
  readonly stopped: Float64Array
}

/** A group's fields: on the cells, on a finer lattice that finds gaps among shapes, and on coarse ground. */
export const CELLS = 0
export const GAPS = 1
export const ROUTE = 2

/** One agent's way. */
export interface Walker {
  /** An entity, or a point on the ground. */
  goal: number | Place | undefined
  group: Group | undefined
  /** On a long route: the stage that it walks to, the one before while that is planned, and how many it has passed over. */
  leg: Group | undefined
  lastLeg: Group | undefined
  skips: number
  readonly aim: Aim
  /** 'straight' while the goal is in plain sight. */
  course: Course | 'straight'
  /** It has stopped: at the goal, as near as it can get, or behind others who have. */
  isAtRest: boolean
  /** The middle of a square in which it meets nothing, and its ground's changes when that was so, or -1. */
  readonly clearing: Place
  clearedAt: number
  /** The game time at which it looks at its way again. */
  steerAt: number
}

export interface Crowd {
  readonly context: Context
  readonly Agent: Agent
  readonly members: IdSet
  /** By entity. */
  readonly walkers: (Walker | undefined)[]
  readonly grounds: (Ground | undefined)[]
  /** The same grounds, flat. */
  readonly list: Ground[]
  readonly groupsByKey: Map<string, Group>
  readonly groups: Group[]
  groupCount: number
  /** Marks an entity whose removal agents must hear of: a goal or a ground. */
  readonly Watched: object
  /** The group that searches first in the next update. */
  turn: number
  readonly throng: Throng
  /** The agents that take part in this update, in the order of the throng's bodies. */
  readonly active: IdList
  /** The game time of this update, and the seconds since the last. */
  time: number
  seconds: number
}
