// Every object, dormant or not, is a row in typed columns. Row 0 stands for none.
import { withRoom } from '../spatial/arrays.js'
import { refuse } from '../spatial/checks.js'
import { createKeyIndex, indexKey, type KeyIndex, keyOfRow, unindexKey } from './key-index.js'
import type { WorldState } from './state.js'
import type { ObjectInput, Size, StreamObject } from './types.js'

/** The low bits of a row's flags: 0 where its size is one number, or else the length of its array. */
const SIZE_FORM = 3
export const PERSISTENT = 4
/** A keyed mover that has left its starting place. */
export const MOVED = 8
/** Came from a save, so adding its key once more is no duplicate. */
export const RESTORED = 16
/** A grid cell. It is not in the tree, and has a row only while it is in reach. */
export const CELL = 32

/** Stands in for an unbounded height; Infinity would turn plane tests into NaN. */
export const UNBOUNDED = 1e30

export interface Rows {
  /** x, y, z and the first number of the size. */
  places: Float64Array
  /** The second and third number of the size. It stays empty in a world that has none. */
  sizes: Float64Array
  kinds: Uint16Array
  flags: Uint8Array
  /** 0 while dormant. */
  tickets: Int32Array
  /** The id of the region that holds the row, or 0. Free rows are linked through it, negated. */
  homes: Int32Array
  readonly data: unknown[]
  readonly keys: KeyIndex
  end: number
  free: number
  count: number
}

export const createRows = (): Rows => ({
  places: new Float64Array(0),
  sizes: new Float64Array(0),
  kinds: new Uint16Array(0),
  flags: new Uint8Array(0),
  tickets: new Int32Array(1),
  homes: new Int32Array(0),
  data: [],
  keys: createKeyIndex(),
  end: 1,
  free: 0,
  count: 0,
})

export function reserveRows(rows: Rows, more: number): void {
  const length = rows.count + 1 + more
  rows.places = withRoom(rows.places, length * 4)
  rows.kinds = withRoom(rows.kinds, length)
  rows.flags = withRoom(rows.flags, length)
  rows.tickets = withRoom(rows.tickets, length)
  rows.homes = withRoom(rows.homes, length)
  rows.keys.integers = withRoom(rows.keys.integers, length)
}

export function createRow(rows: Rows, object: ObjectInput, kind: number, flags: number, home: number): number {
  reserveRows(rows, 1)
  const row = rows.free || rows.end++
  if (rows.free) rows.free = -rows.homes[row]
  const size = object.size ?? 0
  rows.places[row * 4] = object.x
  rows.places[row * 4 + 1] = object.y
  rows.places[row * 4 + 2] = object.z ?? 0
  rows.places[row * 4 + 3] = typeof size === 'number' ? size : size[0]
  if (typeof size !== 'number') {
    rows.sizes = withRoom(rows.sizes, rows.kinds.length * 2)
    rows.sizes[row * 2] = size[1]
    rows.sizes[row * 2 + 1] = size[2] ?? 0
  }
  rows.kinds[row] = kind
  rows.flags[row] = flags | (typeof size === 'number' ? 0 : size.length)
  rows.homes[row] = home
  if (object.data !== undefined) rows.data[row] = object.data
  indexKey(rows.keys, row, object.key)
  rows.count++
  return row
}

export function freeRow(rows: Rows, row: number): void {
  unindexKey(rows.keys, row)
  if (row < rows.data.length) rows.data[row] = undefined
  rows.homes[row] = -rows.free
  rows.free = row
  rows.count--
}

export function objectOfRow({ rows, kinds }: WorldState, row: number): StreamObject {
  const { places, sizes } = rows
  const form = rows.flags[row] & SIZE_FORM
  const first = places[row * 4 + 3]
  return {
    key: keyOfRow(rows.keys, row),
    kind: kinds.list[rows.kinds[row]].name,
    x: places[row * 4],
    y: places[row * 4 + 1],
    z: places[row * 4 + 2],
    size: form === 0 ? first : form === 2 ? [first, sizes[row * 2]] : [first, sizes[row * 2], sizes[row * 2 + 1]],
    data: row < rows.data.length ? rows.data[row] : undefined,
    persistent: (rows.flags[row] & PERSISTENT) !== 0,
  }
}

/** Writes a row's extent along x, y and z. */
export function sizeOfRow({ rows, settings }: WorldState, row: number, out: Float64Array): Float64Array {
  const form = rows.flags[row] & SIZE_FORM
  out[0] = out[1] = out[2] = rows.places[row * 4 + 3]
  if (form !== 0) {
    const swap = form === 2 && settings.up === 'y' ? 1 : 0
    out[1 + swap] = rows.sizes[row * 2]
    out[2 - swap] = rows.flags[row] & CELL ? UNBOUNDED : rows.sizes[row * 2 + 1]
  }
  return out
}

const extent = new Float64Array(3)

export function boxOfRow(state: WorldState, row: number, out: Float64Array): Float64Array {
  sizeOfRow(state, row, extent)
  for (let axis = 0; axis < 3; axis++) {
    out[axis] = state.rows.places[row * 4 + axis] - extent[axis] / 2
    out[axis + 3] = state.rows.places[row * 4 + axis] + extent[axis] / 2
  }
  if (state.settings.flat) out[2] = out[5] = 0
  return out
}

/** Small enough that no sum or square of two of them overflows. */
export const isCoordinate = (value: unknown): boolean => typeof value === 'number' && Math.abs(value) <= 1e150
const isLength = (value: unknown): boolean => isCoordinate(value) && (value as number) >= 0

export function isSize(size: unknown): size is Size {
  if (!Array.isArray(size)) return isLength(size)
  return isLength(size[0]) && isLength(size[1]) && (size.length === 2 || (size.length === 3 && isLength(size[2])))
}

export const SIZE_RULE = 'a finite number, 0 or more, or an array of two or three'

/** A caller's size along x, y and z. Two numbers lie along the ground, and leave `height` for the up axis. */
export function spreadSize({ settings }: WorldState, size: Size, height: number): readonly number[] {
  if (!isSize(size)) refuse('size', size, SIZE_RULE)
  if (typeof size === 'number') return [size, size, size]
  if (size.length === 3) return size
  return settings.up === 'y' ? [size[0], height, size[1]] : [size[0], size[1], height]
}
