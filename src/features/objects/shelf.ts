// An object that was destroyed or has moved is not forgotten. It lies here as the game added it, in a table of its own
// that no detector sees, so that it can come back.

import type { Key, ObjectInput, StreamObject } from '../../core/objects.js'
import { findKey, indexKey, unindexKey } from './keys.js'
import { kindIndex } from './kinds.js'
import type { Streaming } from './state.js'
import { describeObject, fillRow, freeRow, intOf, PARENT, PERSISTENT, setValue, takeRow } from './table.js'

type Shelving = Pick<Streaming, 'differences' | 'parts'>

/** Returns the object, and the id of the region that it came in or 0. */
export function takeOffShelf(
  { differences: { shelf } }: Shelving,
  key: Key,
): { object: StreamObject; parent: number } | undefined {
  const row = shelf.count > 0 ? findKey(shelf, key) : 0
  if (!row) return undefined
  const shelved = { object: describeObject(shelf.table, row), parent: intOf(shelf.table, row, PARENT) }
  unindexKey(shelf, row)
  freeRow(shelf.table, row)
  return shelved
}

export function shelve(streaming: Shelving, input: ObjectInput, parent: number): void {
  const { shelf } = streaming.differences
  const { table } = shelf
  const key = input.key as Key
  takeOffShelf(streaming, key)
  const row = takeRow(table)
  fillRow(table, row, input, kindIndex(table.kinds, input.kind), input.persistent ? PERSISTENT : 0, parent)
  if (typeof key === 'string') setValue(table.strings, row, key)
  indexKey(shelf, row, key)
  if (parent) streaming.parts.regions?.noteShelved(parent, key)
  streaming.parts.records?.noteShelved(key)
}

export function shelveObject(streaming: Shelving & Pick<Streaming, 'table'>, index: number): void {
  shelve(streaming, describeObject(streaming.table, index), intOf(streaming.table, index, PARENT))
}
