import { withRoom } from './arrays.js'
import { refuse } from './checks.js'

/** A reusable result. A query overwrites it and may replace `ids`; only the first `count` entries mean anything. */
export class IdList {
  ids: Uint32Array = new Uint32Array(16)
  count = 0
}

export function checkList(hits: IdList): IdList {
  return hits?.ids instanceof Uint32Array ? hits : refuse('hits', hits, 'an IdList, or be left out')
}

/** Makes room for `length` ids in all, keeping those already there. */
export function reserve(list: IdList, length: number): Uint32Array {
  if (length > list.ids.length) list.ids = withRoom(list.ids, length)
  return list.ids
}

export function push(list: IdList, id: number): void {
  reserve(list, list.count + 1)[list.count++] = id
}

/**
 * Tests in bulk gather their outcomes as this many bits, and store afterwards. A branch on each outcome would be a coin
 * toss, and a store whose place depends on the last outcome holds up the next test's loads.
 */
export const BATCH = 31

export const allBits = (length: number): number => 0x7fffffff >> (BATCH - length)

export const lowestBit = (bits: number): number => 31 - Math.clz32(bits & -bits)

/** Appends `first` + i for each bit i, and returns the new count. */
export function appendBits(bits: number, first: number, out: Uint32Array, count: number): number {
  let last = count
  for (let rest = bits; rest !== 0; rest &= rest - 1, last = (last + 1) | 0) out[last] = (first + lowestBit(rest)) | 0
  return last
}

/** The same, appending `ids[first + i]`. */
export function appendIdsAt(bits: number, ids: Uint32Array, first: number, out: Uint32Array, count: number): number {
  let last = count
  for (let rest = bits; rest !== 0; rest &= rest - 1, last = (last + 1) | 0)
    out[last] = ids[(first + lowestBit(rest)) | 0]
  return last
}

/** For runs too short for `set`, which needs a view. Four at a time, since the loop costs more than the copy. */
export function copyIds(from: Uint32Array, start: number, end: number, to: Uint32Array, at: number): void {
  const shift = (at - start) | 0
  let i = start
  for (; ((i + 4) | 0) <= end; i = (i + 4) | 0) {
    to[(i + shift) | 0] = from[i]
    to[(i + shift + 1) | 0] = from[(i + 1) | 0]
    to[(i + shift + 2) | 0] = from[(i + 2) | 0]
    to[(i + shift + 3) | 0] = from[(i + 3) | 0]
  }
  for (; i < end; i = (i + 1) | 0) to[(i + shift) | 0] = from[i]
}

export function copyList(from: IdList, to: IdList): IdList {
  copyIds(from.ids, 0, from.count, reserve(to, from.count), 0)
  to.count = from.count
  return to
}

export function sameList(a: IdList, b: IdList): boolean {
  if (a.count !== b.count) return false
  for (let i = 0; i < a.count; i++) if (a.ids[i] !== b.ids[i]) return false
  return true
}
