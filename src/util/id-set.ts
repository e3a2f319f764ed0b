import { withRoom } from './arrays.js'

/** A dense set of small whole numbers. It reads as an `IdList` does. */
export interface IdSet {
  ids: Uint32Array
  count: number
  /** By id: its index in `ids` + 1, or 0. */
  places: Int32Array
}

export const createIdSet = (): IdSet => ({ ids: new Uint32Array(16), count: 0, places: new Int32Array(16) })

export const inSet = (set: IdSet, id: number): boolean => id < set.places.length && set.places[id] > 0

export function addToSet(set: IdSet, id: number): void {
  if (inSet(set, id)) return
  if (set.count === set.ids.length) set.ids = withRoom(set.ids, set.count + 1)
  if (id >= set.places.length) set.places = withRoom(set.places, id + 1)
  set.ids[set.count++] = id
  set.places[id] = set.count
}

/** Moves the last member into the gap, so a loop that removes must run backwards. */
export function removeFromSet(set: IdSet, id: number): void {
  if (!inSet(set, id)) return
  const last = set.ids[--set.count]
  set.ids[set.places[id] - 1] = last
  set.places[last] = set.places[id]
  set.places[id] = 0
}

/** Takes the last member out of a set that is not empty. */
export function popFromSet(set: IdSet): number {
  const id = set.ids[--set.count] | 0
  set.places[id] = 0
  return id
}

export const membersOf = (set: IdSet): number[] => Array.from(set.ids.subarray(0, set.count))
