// All that nearlands keeps for one world: its options, and a slot for each feature that it has used.
import { $internal, type InternalWorld, type World } from 'bitecs'
import { show } from '../util/checks.js'
import { type ErrorReason, misuse, NearlandsError } from '../util/error.js'
import { createFrame, type Frame, type SystemName } from './frame.js'
import type { StreamObject } from './objects.js'
import type { Limits, Settings } from './options.js'
import type { Reporter } from './progress.js'

export type System = (world: World) => unknown

export interface Context {
  readonly world: World
  readonly settings: Settings
  limits: Limits
  /** bitECS's table of the world's entities. `resetWorld` replaces it, and says nothing else. */
  readonly entities: Map<number, unknown>
  /** By feature. */
  readonly slots: unknown[]
  /** What `updateNearlands` runs. Each `add` call puts its system here. */
  readonly systems: Partial<Record<SystemName, System>>
  readonly frame: Frame

  /** How many calls that can run hooks are under way. */
  depth: number
  /** What features put off until the outermost of those calls ends. With `frameGoesOn`, more systems are to come. */
  readonly afterHooks: ((frameGoesOn: boolean) => void)[]
  /** The entity that a hook is being told of from inside `removeEntity`, or 0. */
  removing: number
  /** A detach runs these first, while the game's hooks still find every feature whole. */
  readonly beforeDetach: (() => void)[]
  /** Set once the world streams objects. */
  objectOf: ((eid: number) => StreamObject | undefined) | undefined
  /** The same. It has each object follow its entity, if the game has moved that. */
  followObjects: (() => void) | undefined
  /** Set on a client: how many things it still awaits from its server. */
  countAwaited?: () => number

  readonly reporters: Reporter[]
  /** What `reportOnce` has told of. */
  readonly reported: Set<unknown>

  /** The last finite result of `now`, how far it was set back in all, and how often in a row it has been no number. */
  readonly clock: { last: number; setBack: number; failures: number }

  /** How each feature ends, in the order in which they began. A detach runs them backwards. */
  readonly teardown: (() => void)[]
  /** Set when a detach was asked for; the outermost call runs it. */
  detach: (() => void) | undefined
  detached: boolean
}

export const contexts = new WeakMap<World, Context>()

export const internalsOf = (world: World) => (world as InternalWorld)[$internal]

export const wasReset = ({ world, entities }: Context): boolean => internalsOf(world)?.entityComponents !== entities

export const createContext = (world: World, settings: Settings, limits: Limits): Context => ({
  world,
  settings,
  limits,
  entities: internalsOf(world).entityComponents,
  slots: [],
  systems: {},
  frame: createFrame(),
  depth: 0,
  afterHooks: [],
  removing: 0,
  beforeDetach: [],
  objectOf: undefined,
  followObjects: undefined,
  reporters: [],
  reported: new Set(),
  clock: { last: settings.now(), setBack: 0, failures: 0 },
  teardown: [],
  detach: undefined,
  detached: false,
})

export function contextOf(world: World): Context {
  const context = contexts.get(world)
  if (!context) misuse('this world is not attached. Call attachNearlands(world, { position }) first')
  if (wasReset(context)) misuse('resetWorld has emptied this world. Call attachNearlands(world, { position }) again')
  return context
}

export function report({ settings }: Context, error: unknown, object?: StreamObject): void {
  try {
    settings.onError(error, object)
  } catch (second) {
    console.error(error, second)
  }
}

/** Reports a fault of the game's that was found in a system, where a throw would stop the frame. */
export function complain(context: Context, reason: ErrorReason, detail: string, object?: StreamObject): void {
  report(context, new NearlandsError(reason, detail), object)
}

/** The same, the first time that this world sees a subject. Without one, the subject is the message. */
export function reportOnce(context: Context, reason: ErrorReason, detail: string, subject: unknown = detail): void {
  if (context.reported.has(subject)) return
  context.reported.add(subject)
  complain(context, reason, detail)
}

/** After this many bad readings in a row, the clock is broken rather than upset. */
const CLOCK_FAILURES = 100

/** Game time that never runs backwards. It stands still while `now` gives no finite number. */
export function timeOf(context: Context): number {
  const { clock } = context
  const now = context.settings.now()
  if (Number.isFinite(now)) {
    if (now < clock.last) clock.setBack += clock.last - now
    clock.last = now
    clock.failures = 0
  } else if (++clock.failures === CLOCK_FAILURES) {
    complain(context, 'misuse', `now() keeps returning ${show(now)}, so time stands still. Return milliseconds`)
  }
  return clock.last + clock.setBack
}
