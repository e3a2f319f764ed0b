// The records of streamed objects. Each names the file that owns it.

import type { StreamFlag } from '../../../components/stream-flag.js'
import type { Context } from '../../core/context.js'
import type { Footprint } from '../../core/footprints.js'
import type { Key, ObjectInput } from '../../core/objects.js'
import type { IdList } from '../../util/id-list.js'
import type { IdSet } from '../../util/id-set.js'
import type { Rank } from '../detectors/rank.js'
import type { Detectors } from '../detectors/state.js'
import type { Loads } from '../loading/loads.js'
import type { Bounds } from '../visibility/bounds.js'
import type { Keys } from './keys.js'
import type { Requests } from './requests.js'
import type { Table } from './table.js'

export interface Streaming {
  readonly context: Context
  readonly detectors: Detectors
  readonly bounds: Bounds
  readonly loads: Loads
  readonly table: Table
  readonly keys: Keys
  readonly requests: Requests
  readonly refresh: Refresh
  readonly entities: Entities
  readonly queue: QueueState
  /** cache.ts. `checked` is the version of the detectors for which no cached object is back in reach. */
  readonly cache: { oldestAt: number; arrivals: number; checked: number }
  readonly differences: Differences
  readonly listeners: Listeners
}

/** refresh.ts */
export interface Refresh {
  /** The objects whose holders have changed since they were last judged. */
  readonly dirty: IdList
  /** What this refresh found: requests that are out of reach, and entities that are back in reach. */
  readonly unreached: IdList
  readonly returning: IdList
  /** Slices of a large reach that have yet to be queued, the nearest last if `sorted`. */
  readonly backlog: (Rank & { open(): void })[]
  sorted: boolean
  /** This frame's `treeTrigger` found no refresh to do, so there are no flags to sweep. */
  skipped: boolean
  /** It has yet to judge what is dirty, so more of that needs no other refresh. */
  judging: boolean
  /** The real time at which it begins to put work off. */
  deadline: number
}

/** flags.ts: the entities with `StreamFlag`. */
export interface Entities {
  readonly StreamFlag: StreamFlag
  readonly members: IdSet
  /** By entity: its request; and 1 if it has the flag. Both are as long as the flag's arrays. */
  requests: Int32Array
  present: Uint8Array
  /** `present` and the flags in words of four, and the words that were ever used. */
  masks: Int32Array
  states: Int32Array
  firstWord: number
  lastWord: number
  /** Those that this refresh sends out; and those whose `OutOfBounds` tag has yet to follow their flag. */
  readonly leaving: IdList
  readonly untagged: IdList
  /** What this update has used of `budget.tags`. */
  tagged: number
  hasSpawned: boolean
}

/** load.ts and ranking.ts */
export interface QueueState {
  /** How many more requests this update may rank again. */
  reranks: number
  /** The requests in BLOCKED and NO_ROOM, by the asset that they wait for. Some have moved on since. */
  readonly blocked: Map<Key, number[]>
  /** Something has happened that may let the requests in PAUSED go on. */
  mayResume: boolean
  /** Destroyed from so deep inside hooks that their despawn waits for the outermost call. */
  readonly overdue: number[]
}

/** What a save holds of objects. */
export interface Differences {
  /** JSON text, by key. */
  readonly saved: Map<Key, string>
  readonly destroyed: Set<Key>
  /** The objects that are saved whole. */
  readonly kept: Set<number>
}

type Hear<First = undefined, Second = undefined> = ((first: First, second: Second) => void)[]
type Ask<Value = undefined> = ((value: Value) => boolean)[]

/**
 * All that the files in `parts/` add to the plain path. Each list is empty until a game uses a part that needs it, so a
 * first reading can pass over every `emit` and `askAll`. To see who listens, search for `listeners.<name>.push`.
 */
export interface Listeners {
  // Of an object, by its index.
  /** It was added, or its layer is on again. */
  readonly appeared: Hear<number>
  /** The game or a region adds a key that a save has restored, or whose object has outlived its region. */
  readonly addedAgain: Hear<number, ObjectInput>
  readonly moved: Hear<number>
  /** A keyed object has moved for the first time. */
  readonly strayed: Hear<number>
  readonly judged: Hear<number>
  /** May raise the rank that the detectors gave it. */
  readonly ranking: Hear<number, Rank>
  /** Whether it must stay in PAUSED, and in WAITING. */
  readonly pauses: Ask<number>
  readonly waits: Ask<number>
  readonly dormant: Hear<number>
  readonly dropping: Hear<number>
  /** Make an object of the grid's cell with a key; and of those under a footprint, which they add to a list. */
  readonly openCell: Hear<Key>
  readonly openCells: Hear<Footprint, IdList>
  /** A key was destroyed; and one that was may exist again. */
  readonly keyDestroyed: Hear<Key>
  readonly keyFreed: Hear<Key>

  // Of a request that has an entity.
  readonly entityAdded: Hear<number>
  /** Before the `spawn` hook, and after it. Each of the latter may run the game's code. */
  readonly placed: Hear<number>
  readonly spawned: Hear<number>
  /** It is back from the cache. */
  readonly returned: Hear<number>
  /** May name another request to end first. */
  readonly endsFirst: ((request: number) => number)[]
  /** Before the `save` hook, and between that and `despawn`. */
  readonly ending: Hear<number>
  readonly despawning: Hear<number>
  /** The game is removing its entity. */
  readonly entityRemoved: Hear<number>

  // Of the systems. A slice returns whether it found work.
  readonly reading: Hear
  readonly refreshing: Hear
  readonly refreshSlice: Ask
  readonly refreshed: Hear
  readonly serving: Hear
  readonly serveSlice: Ask
  readonly served: Hear
  /** How many slices are left to serve. */
  readonly slicesLeft: (() => number)[]
}

/** Whether large jobs are cut into slices. */
export const isBudgeted = ({ context }: Streaming): boolean => context.limits.budget.ms < Infinity

export const requestOfEntity = ({ entities: { requests } }: Streaming, eid: number): number =>
  eid < requests.length ? requests[eid] : 0
