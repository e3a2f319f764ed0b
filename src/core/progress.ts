import type { IdSet } from '../util/id-set.js'

export interface Progress {
  wanted: number
  spawned: number
  /** A grid of which it spans too many cells counts as one. */
  failed: number
  /** It has refreshed, and all in its reach, regions' contents included, is spawned or failed. */
  done: boolean
}

/** How a feature other than streaming adds to `progressOf` and `streamStats`. */
export interface Reporter {
  /** Its own entities. */
  readonly members: IdSet
  /** Adds its share for a detector; or, for an entity of its own, fills all of it in and returns true. */
  progress(eid: number, progress: Progress): boolean
  pending(): number
}
