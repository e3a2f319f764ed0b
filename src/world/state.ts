import type { World } from 'bitecs'
import type { Components } from '../../components/index.js'
import type { IdList } from '../spatial/id-list.js'
import type { TreeStore } from '../spatial/tree-store.js'
import type { Bounds } from './bounds.js'
import type { Clusters } from './clusters.js'
import type { EntitySet } from './entity-set.js'
import type { Grid } from './grids.js'
import type { Kinds } from './kinds.js'
import type { Live, Region } from './lives.js'
import type { Loads } from './loads.js'
import type { NodeEntities } from './node-entities.js'
import type { Limits, Settings } from './options.js'
import type { Owners } from './owners.js'
import type { Patches } from './patches.js'
import type { Rows } from './rows.js'
import type { Tickets } from './tickets.js'
import type { Key, StreamObject } from './types.js'
import type { ViewerState } from './viewers.js'
import type { Zone } from './zone.js'

export interface Refresh {
  /** Names the refresh under way, or the next one. */
  stamp: number
  /** Something changed that could change the answer. */
  dirty: boolean
  /** That change does not wait for `refreshMs`. */
  urgent: boolean
  /** From `detectorRefresh` to `markOutOfBounds`. It marks a refresh even when no detector is left to mark. */
  running: boolean
  /** This frame's `treeTrigger` found no refresh to do, so there are no flags to sweep. */
  skipped: boolean
  lastAt: number
  /** A detector moved since the queue was ranked. */
  ranksStale: boolean
  /**
   * By tree slot, modulo its length: the entity last found there. Slots in reach lie side by side and their rows do
   * not, so checking a hint spares a cache miss for each object.
   */
  hints: Int32Array
}

/** All that nearlands keeps for one world. */
export interface WorldState {
  readonly world: World
  readonly components: Components
  readonly settings: Settings
  limits: Limits
  readonly refresh: Refresh

  readonly kinds: Kinds
  readonly rows: Rows
  /** The rows' boxes. */
  readonly tree: TreeStore
  readonly grids: Grid[]
  readonly zones: Zone[]
  readonly nodeEntities: NodeEntities
  readonly tickets: Tickets
  readonly loads: Loads
  readonly cache: { oldestAt: number; arrivals: number; untagged: boolean }

  /** Entities with `StreamFlag`. */
  readonly flagged: EntitySet
  /** Entities that a system has picked out in a pass, and deals with after it. */
  readonly pending: IdList
  /** By entity. */
  readonly lives: (Live | undefined)[]
  readonly movers: EntitySet
  readonly regions: Map<number, Region>
  nextRegion: number
  /** Those whose entity the game removed, and that still hold an asset or contents. */
  readonly abandoned: Live[]
  hasSpawned: boolean

  /** JSON text, by key. */
  readonly saved: Map<Key, string>
  readonly destroyed: Set<Key>
  /** Rows that are saved whole. */
  readonly keptRows: Set<number>

  readonly bounds: Bounds
  readonly owners: Owners
  /** Oldest first. */
  readonly viewers: ViewerState[]
  // These two are made on first use, so that a game that only streams bundles none of their code.
  clusters: Clusters | undefined
  patches: Patches | undefined

  /** How many calls that can run hooks are under way. */
  depth: number
  /** Set when a detach was asked for; the outermost call runs it. */
  detach: (() => void) | undefined
  detached: boolean
  readonly unobserve: (() => void)[]
}

export const states = new WeakMap<World, WorldState>()

export function stateOf(world: World): WorldState {
  const state = states.get(world)
  if (state) return state
  throw new Error('nearlands: this world is not attached. Call attachNearlands(world, { position }) first.')
}

/** The state for a streaming system, which cannot run inside another one's hook. */
export function systemStateOf(world: World): WorldState {
  const state = stateOf(world)
  if (state.depth === 0) return state
  throw new Error('nearlands: a hook ran a streaming system. Hooks may call verbs; run the systems from your loop.')
}

/** This world's components with data. */
export function componentsOf(world: World): Components {
  return stateOf(world).components
}

export function report(state: WorldState, error: unknown, object?: StreamObject): void {
  try {
    state.settings.onError(error, object)
  } catch (second) {
    console.error(error, second)
  }
}

/** Nothing waits for a hook but `load`. Still, the error of an async one belongs to `onError`. */
export function reportRejection(state: WorldState, result: unknown, object: StreamObject): void {
  if (result instanceof Promise) result.catch((error) => report(state, error, object))
}
