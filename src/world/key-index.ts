// From an object's key to its row. Integer keys go in an open-addressed table: a Map would cost five times the bytes.
import { withRoom } from '../spatial/arrays.js'
import type { Key } from './types.js'

export interface KeyIndex {
  /** By row; NaN where its key is no integer. */
  integers: Float64Array
  /** By row. */
  readonly strings: (string | undefined)[]
  /** Rows, probed linearly; 0 is empty. */
  table: Int32Array
  integerCount: number
  readonly stringRows: Map<string, number>
}

export const createKeyIndex = (): KeyIndex => ({
  integers: new Float64Array(0),
  strings: [],
  table: new Int32Array(16),
  integerCount: 0,
  stringRows: new Map(),
})

export const isKey = (key: unknown): key is Key => typeof key === 'string' || Number.isSafeInteger(key)

function homeOf(key: number, mask: number): number {
  const mixed = Math.imul((key | 0) ^ Math.imul((key / 2 ** 32) | 0, 0x85ebca6b), 0x9e3779b1)
  return (mixed ^ (mixed >>> 15)) & mask
}

/** Where the key lies in the table, or the empty place where it would go. */
function probe({ table, integers }: KeyIndex, key: number): number {
  const mask = table.length - 1
  let at = homeOf(key, mask)
  while (table[at] && integers[table[at]] !== key) at = (at + 1) & mask
  return at
}

/** 0 if there is none. */
export function findRow(index: KeyIndex, key: Key): number {
  return typeof key === 'string' ? (index.stringRows.get(key) ?? 0) : index.table[probe(index, key)]
}

export function keyOfRow(index: KeyIndex, row: number): Key | undefined {
  if (!Number.isNaN(index.integers[row])) return index.integers[row]
  return row < index.strings.length ? index.strings[row] : undefined
}

export function indexKey(index: KeyIndex, row: number, key: Key | undefined): void {
  index.integers = withRoom(index.integers, row + 1)
  index.integers[row] = typeof key === 'number' ? key : NaN
  if (typeof key === 'string') {
    index.strings[row] = key
    index.stringRows.set(key, row)
  } else if (key !== undefined) {
    if (++index.integerCount > index.table.length * 0.7) {
      const old = index.table
      index.table = new Int32Array(old.length * 2)
      for (const other of old) if (other) index.table[probe(index, index.integers[other])] = other
    }
    index.table[probe(index, key)] = row
  }
}

export function unindexKey(index: KeyIndex, row: number): void {
  const key = keyOfRow(index, row)
  if (typeof key === 'string') {
    index.strings[row] = undefined
    index.stringRows.delete(key)
  } else if (key !== undefined) {
    // Shift later entries back over the gap instead of leaving a tombstone, so that endless churn cannot clog the table.
    const { table, integers } = index
    const mask = table.length - 1
    let gap = probe(index, key)
    for (let at = (gap + 1) & mask; table[at]; at = (at + 1) & mask) {
      if (((at - homeOf(integers[table[at]], mask)) & mask) < ((at - gap) & mask)) continue
      table[gap] = table[at]
      gap = at
    }
    table[gap] = 0
    index.integerCount--
  }
}
