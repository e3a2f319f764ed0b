// A page that is closed or reloaded can finish a write of one entry, but not a batch of several. So as a page is hidden, its
// unwritten changes first go into one entry. The next batch deletes that, or else the next opening writes it out.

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
import { FIRST_KEY, recordOfEntry, valueOfEntry } from './entries.js'

export const JOURNAL_KEY = `${FIRST_KEY}journal`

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

/** Undefined for a damaged one. */
export function readJournal(value: Uint8Array): Operation[] | undefined {
  const record = recordOfEntry(JOURNAL_KEY, value)
  if (!record) return undefined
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
