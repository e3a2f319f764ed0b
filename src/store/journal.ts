// A page that is closed or reloaded can finish a write of one entry, but not a batch of several. So as a page is hidden, its
// unwritten changes first go into one entry. The next batch deletes that. If the page ends first, the next opening reads it.

import {
  bytesOf,
  copyBytes,
  cursorOver,
  hasMore,
  newCursor,
  readCount,
  readText,
  take,
  writeCount,
  writeText,
} from '../util/bytes.js'
import type { Operation } from './database.js'
import { DAMAGED_PREFIX, FIRST_KEY, recordOfEntry, valueOfEntry } from './entries.js'

export const JOURNAL_KEY = `${FIRST_KEY}journal`
export const DAMAGED_JOURNAL_KEY = `${DAMAGED_PREFIX}${JOURNAL_KEY}`

export function journalOf(operations: readonly Operation[]): Operation {
  const out = newCursor()
  for (const operation of operations) {
    const value = operation.type === 'put' ? operation.value : new Uint8Array(0)
    writeText(out, operation.key)
    writeCount(out, value.length)
    copyBytes(out, value, 0, value.length)
  }
  return { type: 'put', key: JOURNAL_KEY, value: valueOfEntry(JOURNAL_KEY, bytesOf(out)) }
}

/** A damaged one only has itself set aside. */
export function readJournal(value: Uint8Array): Operation[] {
  const record = recordOfEntry(JOURNAL_KEY, value)
  if (!record) return [{ type: 'put', key: DAMAGED_JOURNAL_KEY, value }]
  const from = cursorOver(record)
  const operations: Operation[] = []
  while (hasMore(from)) {
    const key = readText(from)
    const length = readCount(from)
    const start = take(from, length)
    operations.push(
      length > 0 ? { type: 'put', key, value: record.slice(start, start + length) } : { type: 'del', key },
    )
  }
  return operations
}

/** A database's entries as they would be after some writes. */
export function applyOperations(
  entries: [string, Uint8Array][],
  operations: readonly Operation[],
): [string, Uint8Array][] {
  if (operations.length === 0) return entries
  const byKey = new Map(entries)
  for (const operation of operations) {
    if (operation.type === 'put') byKey.set(operation.key, operation.value)
    else byKey.delete(operation.key)
  }
  return [...byKey]
}
