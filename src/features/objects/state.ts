// The records of streamed objects. Each names the file that owns it.

import type { StreamFlag } from '../../../components/stream-flag.js'
import type { Context } from '../../core/context.js'
import type { Key } from '../../core/objects.js'
import type { MoverGrid } from '../../kernels/interest/mover-grid.js'
import type { IdList } from '../../util/id-list.js'
import type { IdSet } from '../../util/id-set.js'
import type { Rank } from '../detectors/rank.js'
import type { Detectors } from '../detectors/state.js'
import type { Loads } from '../loading/loads.js'
import type { Bounds } from '../visibility/bounds.js'
import type { Keys } from './keys.js'
import type { Parts } from './parts/calls.js'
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
  readonly movers: Movers
  readonly queue: QueueState
  /** cache.ts. `checked` is the version of the detectors for which no cached object is back in reach. */
  readonly cache: { oldestAt: number; arrivals: number; checked: number }
  readonly differences: Differences
  readonly parts: Parts
}

/** refresh.ts */
export interface Refresh {
  /** The objects whose reach has changed since their requests were last updated. */
  readonly dirty: IdList
  /** The same, where one detector has changed more than an update can look at. They are left to slices. */
  readonly flood: IdList
  /** The requests without an entity, and so without a flag, that this refresh found out of reach. */
  readonly unreached: IdList
  /** Slices of a large change that have yet to be looked at, the nearest last if `sorted`. */
  readonly backlog: (Rank & { open(): void })[]
  sorted: boolean
  /** There are rows for the requests that they may make. */
  hasRoom: boolean
  /** This frame's `treeTrigger` found no refresh to do, so there are no flags to sweep. */
  skipped: boolean
  /** True while `treeTrigger` works through what is dirty, so that `markDirty` need not ask for another refresh. */
  updating: boolean
  /** The real time at which it begins to put work off. */
  deadline: number
}

/** flags.ts: the entities with `StreamFlag`. */
export interface Entities {
  readonly StreamFlag: StreamFlag
  readonly members: IdSet
  /** By entity: its request; 1 if it has the flag; and 1 if it is in reach. All are as long as the flag's arrays. */
  requests: Int32Array
  present: Uint8Array
  reached: Uint8Array
  /** `present`, `reached` and the flags in words of four, and the words that were ever used. */
  presentWords: Int32Array
  reachedWords: Int32Array
  stateWords: Int32Array
  firstWord: number
  lastWord: number
  /** The flag that a new entity gets: `Old`, or `New` between `treeTrigger` and `markOutOfBounds`. */
  firstState: number
  /** Those whose `OutOfBounds` tag has yet to follow their flag. */
  readonly tagsToSync: IdList
  /** Those that no cache keeps. They get the tag only if they outlast `spawnDespawn`. */
  readonly uncached: IdList
  /** What one frame has used of `budget.tags`. */
  readonly tagged: { frame: number; count: number }
  hasSpawned: boolean
}

/** movers.ts */
export interface Movers {
  /** By entity: 1 if its position is followed, and that position as it was last seen, as the game's store rounds it. */
  followed: Uint8Array
  seenX: Float64Array
  seenY: Float64Array
  seenZ: Float64Array
  /** By entity: a checksum of its `SpatialBounds`. */
  seenBounds: Float64Array
  /** By entity, three numbers: how far `spawn` put it from its object's place. */
  offsets: Float64Array
  /** By request: the boxes of the objects that have moved since they spawned. */
  readonly grid: MoverGrid
}

/** load.ts and ranking.ts */
export interface QueueState {
  /** How many more requests this update may rank again. */
  reranks: number
  /** The requests in BLOCKED and NO_ROOM, by the asset that they wait for. Some have moved on since. */
  readonly blocked: Map<Key, number[]>
  /** Something has happened that may let the requests in PAUSED go on. */
  mayResume: boolean
  /** The requests whose loads this refresh has given up. */
  readonly aborted: IdList
  /** Destroyed from so deep inside hooks that their despawn waits for the outermost call. */
  readonly overdue: number[]
  /** The keys of the objects that spawned with data which the map has corrected since. */
  readonly outdated: Key[]
}

/** What a save holds of objects. */
export interface Differences {
  /** JSON text, by key. */
  readonly saved: Map<Key, string>
  /** `parts/records.ts` keeps it. */
  destroyed: ReadonlyMap<Key, unknown>
  /** The objects that are saved whole. */
  readonly kept: Set<number>
  /** shelf.ts */
  readonly shelf: Keys
}

/** Whether large jobs are cut into slices. */
export const isBudgeted = ({ context }: Pick<Streaming, 'context'>): boolean => context.limits.budget.ms < Infinity

export const requestOfEntity = ({ requests }: Entities, eid: number): number =>
  eid < requests.length ? requests[eid] : 0
