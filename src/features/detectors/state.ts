import type { Detector } from '../../../components/detector.js'
import type { Context } from '../../core/context.js'
import type { Area } from '../../kernels/interest/areas.js'
import type { Interest } from '../../kernels/interest/interest.js'
import type { Viewpoint } from '../../kernels/spatial/viewpoint.js'
import type { IdSet } from '../../util/id-set.js'

/** The kinds that a detector takes; undefined for all. */
export type KindFilter = ReadonlySet<string> | undefined

/** What a volume was last worked out from. `volumes.ts` owns it. */
export interface Reading {
  readonly fields: Float64Array
  /** The game's own list. Only a new one is a change. */
  kinds: readonly string[] | undefined
  owner: number
  viewpoint: Viewpoint | undefined
  viewVersion: number
  /** The default margin, which follows the size until the game writes its own. NaN from then on. */
  defaultMargin: number
  /** Where it stood (x, y, z) and when, as its velocity was last measured; then that velocity. */
  readonly motion: Float64Array
  /** Its reading of `Travel.distance`. */
  travelled: number
  /** A problem was reported, and is not again until it has been mended. */
  faulty: boolean
}

/** A detector's area of interest. Its shape is NO_FORM before it is first read, and once the detector has gone. */
export interface Volume extends Area {
  readonly eid: number
  readonly reading: Reading
  kindNames: readonly string[] | undefined
  kinds: KindFilter
  priority: number
  /** It has `onEnter` or `onLeave`. */
  listens: boolean
  /** One of the three above has changed, so all in its reach must be looked at again. */
  retuned: boolean
  /** The kinds that its `applied` shape holds. */
  appliedKinds: KindFilter
  /** Its centre at its last refresh. NaN before the first. */
  readonly refreshedAt: Float64Array
}

/** When the next refresh is due. */
export interface Schedule {
  /** Something changed that could change what is in reach; if `urgent`, that does not wait for `refreshMs`. */
  dirty: boolean
  urgent: boolean
  /** From `detectorRefresh` to `markOutOfBounds`. It marks a refresh even when no detector is left to mark. */
  refreshing: boolean
  lastAt: number
}

/** What ranks go by: see `objects/ranking.ts`. */
export interface Travel {
  /** Rises with each change of any volume. */
  version: number
  /** No detector has gone further than this has risen; and its reading as the frame began. */
  distance: number
  frameStart: number
}

export interface Detectors {
  readonly context: Context
  readonly Detector: Detector
  readonly members: IdSet
  /** By entity. */
  readonly volumes: (Volume | undefined)[]
  /** The volumes, over the boxes of the objects. */
  readonly interest: Interest<Volume>
  readonly schedule: Schedule
  readonly travel: Travel
  /** Hear of each change of a volume, its end included. */
  readonly onChange: ((volume: Volume) => void)[]
  /** Some detector has had `onEnter` or `onLeave`. */
  listens: boolean
  /** `Detector`'s numeric arrays, in the order of `Reading.fields`. */
  columns: Float64Array[]
  /** By place in `members`: their fields after the last pass over all. It holds while `travel.version` is this one. */
  readonly lastPass: { version: number; rows: Float64Array; kinds: (readonly string[] | undefined)[] }
}

export function requestRefresh({ schedule }: Detectors, urgent = false): void {
  schedule.dirty = true
  schedule.urgent ||= urgent
}

export const takesKind = (kinds: KindFilter, kind: string): boolean => !kinds || kinds.has(kind)
