// Every object, dormant or not, is a row of 64 bytes, which is one cache line. Index 0 stands for none.
// The table grows by pages, so it is never copied.

import type { Key, ObjectInput, Size, StreamObject } from '../../core/objects.js'
import type { Settings } from '../../core/options.js'
import { acrossAxis, UNBOUNDED, upAxis } from '../../kernels/spatial/axes.js'
import type { Quota } from '../loading/loads.js'
import type { KindRecord, Kinds } from './kinds.js'

// A row's five floats: x, y, z, the first number of the size, and its key's code (see keys.ts).
const SIZE = 3
export const CODE = 4
// Its six integers.
const BITS = 10
/** 0 while dormant. */
export const REQUEST = 11
/** The id of the region that it lies in, or 0. */
export const PARENT = 12
/** The next object in its key's bucket, or the next free row. */
export const NEXT = 13
/** How many detectors reach it: those whose shapes reach it, and those whose shapes or margins do. */
export const IN_SHAPES = 14
export const IN_MARGINS = 15

/** 0 where its size is one number, or else the length of its array. */
const SIZE_FORM = 3
export const PERSISTENT = 4
/** A keyed mover that has left its starting place. */
export const MOVED = 8
/** Came from a save, so adding its key once more is no duplicate. */
export const RESTORED = 16
/** A grid's cell. It is not in the tree, and is an object only while it is wanted. */
export const CELL = 32
/** It stands in `Refresh.dirty`. */
export const DIRTY = 64
// What keeps it in reach besides detectors: pins, objects that come after it or lie in it, and a whole region around it.
export const PINNED = 128
export const NEEDED = 256
export const IN_WHOLE = 512

const PAGE_BITS = 12
const PAGE_ROWS = 1 << PAGE_BITS

/** By page, and made for the first object of a page that has such a value. */
type Column<Value> = (Value | undefined)[][]

export interface Table {
  readonly settings: Settings
  readonly kinds: Kinds
  /** Two views of each page. */
  readonly floats: Float64Array[]
  readonly ints: Int32Array[]
  /** Apart from the rows, so that a search for one kind reads few cache lines. */
  readonly kindIndices: Uint16Array[]
  /** The second and third number of each size. */
  readonly sizes: Float64Array[]
  readonly strings: Column<string>
  readonly data: Column<unknown>
  readonly layers: Column<string>
  readonly layersOff: Set<string | undefined>
  /** How often that has changed. */
  layerSwitches: number
  /** By stand-in: the key of its region. */
  readonly standsFor: Map<number, Key>
  /** The ids of the regions that have gone, while their dormant objects are being dropped. */
  readonly closedRegions: Set<number>
  end: number
  free: number
  count: number
}

export const createTable = (settings: Settings, quota: Quota): Table => ({
  settings,
  kinds: { list: [], indices: new Map(), wildcard: undefined, quota, hasProps: false },
  floats: [],
  ints: [],
  kindIndices: [],
  sizes: [],
  strings: [],
  data: [],
  layers: [],
  layersOff: new Set(),
  layerSwitches: 0,
  standsFor: new Map(),
  closedRegions: new Set(),
  end: 1,
  free: 0,
  count: 0,
})

const rowOf = (index: number): number => index & (PAGE_ROWS - 1)

export const intOf = ({ ints }: Table, index: number, field: number): number =>
  ints[index >> PAGE_BITS][(rowOf(index) << 4) + field]

export function setInt({ ints }: Table, index: number, field: number, value: number): void {
  ints[index >> PAGE_BITS][(rowOf(index) << 4) + field] = value
}

export const floatOf = ({ floats }: Table, index: number, field: number): number =>
  floats[index >> PAGE_BITS][(rowOf(index) << 3) + field]

export function setFloat({ floats }: Table, index: number, field: number, value: number): void {
  floats[index >> PAGE_BITS][(rowOf(index) << 3) + field] = value
}

export const valueIn = <Value>(column: Column<Value>, index: number): Value | undefined =>
  index >> PAGE_BITS < column.length ? column[index >> PAGE_BITS]?.[rowOf(index)] : undefined

export function setValue<Value>(column: Column<Value>, index: number, value: Value | undefined): void {
  if (value === undefined && valueIn(column, index) === undefined) return
  column[index >> PAGE_BITS] ??= new Array(PAGE_ROWS)
  column[index >> PAGE_BITS][rowOf(index)] = value
}

export const hasBit = (table: Table, index: number, bits: number): boolean => (intOf(table, index, BITS) & bits) !== 0

export function setBit(table: Table, index: number, bit: number, on: boolean): void {
  const bits = intOf(table, index, BITS)
  setInt(table, index, BITS, on ? bits | bit : bits & ~bit)
}

export const requestOf = (table: Table, index: number): number => (index ? intOf(table, index, REQUEST) : 0)

export const kindIndexOf = (table: Table, index: number): number => table.kindIndices[index >> PAGE_BITS][rowOf(index)]

export const kindOf = (table: Table, index: number): KindRecord => table.kinds.list[kindIndexOf(table, index)]

export const isLayerOff = ({ layersOff, layers }: Table, index: number): boolean =>
  layersOff.size > 0 && layersOff.has(valueIn(layers, index))

/** Whether it must not spawn: its layer is off, or it is a prop without hooks, which is only drawn. */
export function isOff(table: Table, index: number): boolean {
  if (isLayerOff(table, index)) return true
  return table.kinds.hasProps && index > 0 && kindOf(table, index).isProp && !kindOf(table, index).definition
}

export const isOnLand = (table: Table, index: number): boolean =>
  table.kinds.hasProps && kindOf(table, index).ground !== undefined

/** False for what a closed region has yet to drop. */
export const isPresent = (table: Table, index: number): boolean =>
  table.closedRegions.size === 0 || !table.closedRegions.has(intOf(table, index, PARENT))

export function takeRow(table: Table): number {
  const index = table.free || table.end++
  const page = index >> PAGE_BITS
  if (table.free) table.free = intOf(table, index, NEXT)
  else if (page === table.floats.length) {
    table.floats.push(new Float64Array(PAGE_ROWS * 8))
    table.ints.push(new Int32Array(table.floats[page].buffer))
    table.kindIndices.push(new Uint16Array(PAGE_ROWS))
  }
  table.count++
  return index
}

/** Fills a new row with all but the key. */
export function fillRow(
  table: Table,
  index: number,
  input: ObjectInput,
  kind: number,
  bits: number,
  parent: number,
): void {
  const page = index >> PAGE_BITS
  const { size = 0 } = input
  const floats = table.floats[page]
  const at = rowOf(index) << 3
  floats[at] = input.x
  floats[at + 1] = input.y
  floats[at + 2] = input.z ?? 0
  floats[at + SIZE] = typeof size === 'number' ? size : size[0]
  if (typeof size !== 'number') {
    table.sizes[page] ??= new Float64Array(PAGE_ROWS * 2)
    table.sizes[page][rowOf(index) * 2] = size[1]
    table.sizes[page][rowOf(index) * 2 + 1] = size[2] ?? 0
  }
  table.kindIndices[page][rowOf(index)] = kind
  setInt(table, index, BITS, bits | (typeof size === 'number' ? 0 : size.length))
  setInt(table, index, PARENT, parent)
  if (input.data !== undefined) setValue(table.data, index, input.data)
  if (input.layer !== undefined) setValue(table.layers, index, input.layer)
  if (input.standsFor !== undefined) table.standsFor.set(index, input.standsFor)
}

/** A free row is out of reach and has no bit set, so a stale index of it asks for nothing. */
export function freeRow(table: Table, index: number): void {
  setValue(table.strings, index, undefined)
  setValue(table.data, index, undefined)
  setValue(table.layers, index, undefined)
  if (table.standsFor.size > 0) table.standsFor.delete(index)
  for (let field = BITS; field <= IN_MARGINS; field++) setInt(table, index, field, 0)
  setInt(table, index, NEXT, table.free)
  table.free = index
  table.count--
}

export function keyOf(table: Table, index: number): Key | undefined {
  const code = floatOf(table, index, CODE)
  if (Number.isInteger(code)) return code
  // Most cells of a large grid are never looked at, so they get their key and their data only now.
  if (hasBit(table, index, CELL) && valueIn(table.strings, index) === undefined) {
    const [key, data] = kindOf(table, index).describeCell?.(index) ?? []
    setValue(table.strings, index, key as string)
    setValue(table.data, index, data)
  }
  return valueIn(table.strings, index)
}

function givenSizeOf(table: Table, index: number): Size {
  const form = intOf(table, index, BITS) & SIZE_FORM
  const first = floatOf(table, index, SIZE)
  if (form === 0) return first
  const rest = table.sizes[index >> PAGE_BITS]
  return form === 2 ? [first, rest[rowOf(index) * 2]] : [first, rest[rowOf(index) * 2], rest[rowOf(index) * 2 + 1]]
}

/** An object as hooks see it. */
export function describeObject(table: Table, index: number): StreamObject {
  const floats = table.floats[index >> PAGE_BITS]
  const at = rowOf(index) << 3
  const object: StreamObject = {
    key: keyOf(table, index),
    kind: kindOf(table, index).name,
    x: floats[at],
    y: floats[at + 1],
    z: floats[at + 2],
    size: givenSizeOf(table, index),
    data: valueIn(table.data, index),
    persistent: hasBit(table, index, PERSISTENT),
  }
  const layer = valueIn(table.layers, index)
  if (layer !== undefined) Object.assign(object, { layer })
  if (table.standsFor.size > 0 && table.standsFor.has(index))
    Object.assign(object, { standsFor: table.standsFor.get(index) })
  return object
}

/** Writes an object's extent along x, y and z. */
export function extentOf(table: Table, index: number, out: Float64Array): Float64Array {
  const bits = intOf(table, index, BITS)
  out[0] = out[1] = out[2] = floatOf(table, index, SIZE)
  if (bits & SIZE_FORM) {
    const rest = table.sizes[index >> PAGE_BITS]
    const second = (bits & SIZE_FORM) === 2 ? acrossAxis(table.settings.up) : 1
    out[second] = rest[rowOf(index) * 2]
    out[3 - second] = bits & CELL ? UNBOUNDED : rest[rowOf(index) * 2 + 1]
  }
  return out
}

/** A detector reaches a prop on a landscape at any height, since its ground may not have loaded. */
export function boxOfObject(table: Table, index: number, out: Float64Array): Float64Array {
  const floats = table.floats[index >> PAGE_BITS]
  extentOf(table, index, out)
  for (let axis = 0, at = rowOf(index) << 3; axis < 3; axis++) {
    const half = out[axis] / 2
    out[axis] = floats[at + axis] - half
    out[axis + 3] = floats[at + axis] + half
  }
  if (table.settings.flat) out[2] = out[5] = 0
  if (isOnLand(table, index)) stretchUp(table.settings, out, 0)
  return out
}

export function stretchUp({ up }: Settings, boxes: Float64Array, at: number): void {
  boxes[at + upAxis(up)] = -UNBOUNDED / 2
  boxes[at + upAxis(up) + 3] = UNBOUNDED / 2
}
