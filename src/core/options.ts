import { UP_AXES, type UpAxis } from '../kernels/spatial/axes.js'
import { checkChoice, checkFinite, checkFunction, checkLimit, checkOptions, refuse } from '../util/checks.js'
import type { StreamObject } from './objects.js'

/** One field of a component. */
export interface Column {
  [eid: number]: number
  readonly length: number
}

/** The game's position component: arrays indexed by entity id. Without `z`, the world is flat. */
export interface PositionStore {
  x: Column
  y: Column
  z?: Column
}

/** The options that `tuneNearlands` can change later. Infinity turns a limit off. */
export interface Tuning {
  /** The least game time between two refreshes. Default 100. */
  refreshMs?: number
  /**
   * Promises in flight (16); spawns, and despawns, in one update (64); real milliseconds for one update (2); and
   * entities that gain or lose `OutOfBounds` in one update (4,096). Until a viewer's first view is whole, and again after
   * it jumps, land and plants may take `firstViewMs` (12) instead of `ms`.
   */
  budget?: { loads?: number; spawns?: number; ms?: number; firstViewMs?: number; tags?: number }
  /**
   * Past `max` entries (256) the cache is cut to `min` (0); above `min`, entries older than `ms` (5000) go.
   * Past `bytes` of assets and tiles (Infinity) it is emptied, and then further loads wait.
   */
  cache?: { min?: number; max?: number; ms?: number; bytes?: number }
  /** Tries in all (3); the first wait (250), which doubles each time; and how long a try keeps its slot (30,000). */
  retry?: { attempts?: number; ms?: number; stallMs?: number }
}

export interface NearlandsOptions extends Tuning {
  position: PositionStore
  /** Default 'z'. A flat world ignores it. */
  up?: UpAxis
  /** Default 'quadtree'. */
  tree?: 'quadtree' | 'octree'
  /** Game time in milliseconds. Default `() => performance.now()`. */
  now?: () => number
  /** Default `console.error`. `object` is undefined where the error is about no streamed object. */
  onError?: (error: unknown, object: StreamObject | undefined) => void
}

/** `Tuning` with its defaults filled in. */
export type Limits = { readonly [K in keyof Tuning]-?: Required<NonNullable<Tuning[K]>> }

/** The options that are fixed once a world is attached, with their defaults filled in. */
export interface Settings {
  readonly position: PositionStore
  /** The position has no z. */
  readonly flat: boolean
  readonly up: UpAxis
  readonly tree: 'quadtree' | 'octree'
  readonly now: () => number
  readonly onError: (error: unknown, object: StreamObject | undefined) => void
}

export const TUNING_OPTIONS = ['refreshMs', 'budget', 'cache', 'retry']

export const DEFAULT_LIMITS: Limits = {
  refreshMs: 100,
  budget: { loads: 16, spawns: 64, ms: 2, firstViewMs: 12, tags: 4096 },
  cache: { min: 0, max: 256, ms: 5000, bytes: Infinity },
  retry: { attempts: 3, ms: 250, stallMs: 30_000 },
}

function readGroup<T extends Record<string, number>>(name: string, current: T, least: T, given: Partial<T> = {}): T {
  checkOptions(name, given, Object.keys(current))
  const group: Record<string, number> = {}
  for (const key in current) {
    group[key] = checkLimit(`${name}.${key}`, given[key] ?? current[key], least[key])
    if (!/ms$|bytes/i.test(key) && group[key] % 1 > 0) refuse(`${name}.${key}`, group[key], 'a whole number')
  }
  return group as T
}

export function readLimits(tuning: Tuning, current: Limits): Limits {
  const retry = readGroup('retry', current.retry, { attempts: 1, ms: 0, stallMs: 0 }, tuning.retry)
  checkFinite('retry.ms', retry.ms)
  return {
    refreshMs: checkLimit('refreshMs', tuning.refreshMs ?? current.refreshMs),
    budget: readGroup('budget', current.budget, { loads: 1, spawns: 1, ms: 0, firstViewMs: 0, tags: 1 }, tuning.budget),
    cache: readGroup('cache', current.cache, { min: 0, max: 0, ms: 0, bytes: 0 }, tuning.cache),
    retry,
  }
}

const isColumn = (column: unknown): boolean => Array.isArray(column) || ArrayBuffer.isView(column)

export function readSettings(options: NearlandsOptions): Settings {
  checkOptions('attachNearlands', options, ['position', 'up', 'tree', 'now', 'onError', ...TUNING_OPTIONS])
  const { position } = options
  if (!isColumn(position?.x) || !isColumn(position.y) || !(position.z === undefined || isColumn(position.z))) {
    refuse('position', position, "your game's component, { x, y, z? }, with an array in each field")
  }
  const flat = position.z === undefined
  const up = checkChoice('up', options.up ?? 'z', UP_AXES)
  const now = checkFunction('now', options.now ?? (() => performance.now()))
  checkFinite('the result of now()', now())
  return {
    position,
    flat,
    up: flat ? 'z' : up,
    tree: checkChoice('tree', options.tree ?? 'quadtree', ['quadtree', 'octree']),
    now,
    onError: checkFunction('onError', options.onError ?? ((error, object) => console.error(error, object ?? ''))),
  }
}
