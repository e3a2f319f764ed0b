import { withRoom } from '../spatial/arrays.js'

/**
 * A dense set of entities. Observers keep these sets in step with bitECS, so the systems never call `query`, which
 * makes garbage and commits removals under a loop of the game's.
 */
export interface EntitySet {
  eids: Int32Array
  count: number
  /** By entity: its index in `eids` + 1, or 0. */
  places: Int32Array
}

export const createEntitySet = (): EntitySet => ({ eids: new Int32Array(16), count: 0, places: new Int32Array(16) })

export const inSet = (set: EntitySet, eid: number): boolean => eid < set.places.length && set.places[eid] > 0

export function addToSet(set: EntitySet, eid: number): void {
  if (inSet(set, eid)) return
  set.eids = withRoom(set.eids, set.count + 1)
  set.places = withRoom(set.places, eid + 1)
  set.eids[set.count++] = eid
  set.places[eid] = set.count
}

/** Moves the last member into the gap, so a loop that removes must run backwards. */
export function removeFromSet(set: EntitySet, eid: number): void {
  if (!inSet(set, eid)) return
  const last = set.eids[--set.count]
  set.eids[set.places[eid] - 1] = last
  set.places[last] = set.places[eid]
  set.places[eid] = 0
}

export const membersOf = (set: EntitySet): number[] => Array.from(set.eids.subarray(0, set.count))
