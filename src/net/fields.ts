// The game's components as a flat list of fields, and each type of field on the wire. The types are those of
// `bitecs/serialization`. Its own readers trust every length, so they cannot read a network's bytes.

import { $f32, $f64, $i8, $i16, $i32, $ref, $str, $u8, $u16, $u32 } from 'bitecs/serialization'
import { type Context, reportOnce } from '../core/context.js'
import { type Cursor, readCount, readText, reserve, take, writeCount, writeText } from '../util/bytes.js'
import { refuse, show } from '../util/checks.js'
import { misuse } from '../util/error.js'

/** An array's type is its element's, in a list. */
export type FieldType = keyof typeof BRANDS | readonly [FieldType]
export type Value = number | string | undefined | Value[]
export type Column = { [eid: number]: Value; readonly length: number }

export interface Field {
  readonly name: string
  readonly component: object
  /** Undefined for the first field of each component, which is 1 while an entity has that component. */
  readonly column: (() => Column) | undefined
  readonly type: FieldType
  readonly holdsRefs: boolean
}

export interface Schema {
  readonly fields: readonly Field[]
  /** Of their names and types. */
  readonly hash: number
}

const BRANDS = {
  u8: $u8,
  i8: $i8,
  u16: $u16,
  i16: $i16,
  u32: $u32,
  i32: $i32,
  f32: $f32,
  f64: $f64,
  ref: $ref,
  str: $str,
}
const ARRAY = /* @__PURE__ */ Symbol.for('bitecs-arr')
const TYPED: Record<string, FieldType> = {
  Uint8Array: 'u8',
  Uint8ClampedArray: 'u8',
  Int8Array: 'i8',
  Uint16Array: 'u16',
  Int16Array: 'i16',
  Uint32Array: 'u32',
  Int32Array: 'i32',
  Float32Array: 'f32',
  Float64Array: 'f64',
}

/** `array` takes a type as its symbol, as its function, or as another array. */
function typeOf(name: string, given: unknown): FieldType {
  const column =
    typeof given === 'function' ? given() : typeof given === 'symbol' ? Object.assign([], { [given]: true }) : given
  const typed = ArrayBuffer.isView(column) ? TYPED[(column as Uint8Array)[Symbol.toStringTag]] : undefined
  if (!typed && !Array.isArray(column)) refuse(name, column, 'an array of numbers, or a field of bitecs/serialization')
  if (ARRAY in column) return [typeOf(name, column[ARRAY])]
  return (Object.keys(BRANDS) as (keyof typeof BRANDS)[]).find((type) => BRANDS[type] in column) ?? typed ?? 'f64'
}

export function schemaOf(components: Readonly<Record<string, object>>): Schema {
  if (typeof components !== 'object' || !components || Array.isArray(components))
    refuse('components', components, 'an object with each component under its name')
  const fields = Object.keys(components)
    .sort()
    .flatMap((name): Field[] => {
      const component = components[name] as Record<string, Column>
      if (typeof component !== 'object' || !component)
        refuse(`component ${show(name)}`, component, 'an object or an array')
      if (Array.isArray(component) && Object.keys(component).some((key) => Number.isNaN(Number(key))))
        misuse(
          `component ${show(name)} is an array of structs, which cannot be sent. Make it an object with an array for each field`,
        )
      const fieldOf = (path: string, column: () => Column): Field => {
        const type = typeOf(path, column())
        return { name: path, component, column, type, holdsRefs: `${type}` === 'ref' }
      }
      const own =
        Array.isArray(component) || ArrayBuffer.isView(component)
          ? [fieldOf(name, () => component as unknown as Column)]
          : Object.keys(component)
              .sort()
              .map((key) => fieldOf(`${name}.${key}`, () => component[key]))
      return [{ name, component, column: undefined, type: 'u8', holdsRefs: false }, ...own]
    })
  const text = JSON.stringify(fields.map(({ name, type }) => [name, type]))
  // FNV-1a.
  const hash = new TextEncoder().encode(text).reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193) >>> 0, 0x811c9dc5)
  return { fields, hash }
}

export function writeNumber(out: Cursor, type: FieldType, value: number): void {
  reserve(out, 8)
  const { view, at } = out
  if (type === 'f32') view.setFloat32(at, value, true)
  else if (type === 'f64') view.setFloat64(at, value, true)
  else view.setUint32(at, value, true)
  out.at += sizeOf(type)
}

const sizeOf = (type: FieldType): number =>
  type === 'f32'
    ? 4
    : type === 'f64'
      ? 8
      : type === 'u8' || type === 'i8'
        ? 1
        : type === 'u16' || type === 'i16'
          ? 2
          : 4

export function writeValue(out: Cursor, type: FieldType, value: Value): void {
  if (type === 'str') writeText(out, `${value ?? ''}`)
  else if (type === 'ref') writeCount(out, value as number)
  else if (typeof type === 'string') writeNumber(out, type, (value ?? 0) as number)
  else {
    writeCount(out, value === undefined ? 0 : (value as Value[]).length + 1)
    for (const item of (value ?? []) as Value[]) writeValue(out, type[0], item)
  }
}

const READERS = {
  u8: 'getUint8',
  i8: 'getInt8',
  u16: 'getUint16',
  i16: 'getInt16',
  u32: 'getUint32',
  i32: 'getInt32',
  f32: 'getFloat32',
  f64: 'getFloat64',
} as const

export function readValue(from: Cursor, type: FieldType): Value {
  if (type === 'str') return readText(from)
  if (type === 'ref') return readCount(from)
  if (typeof type === 'string') return from.view[READERS[type]](take(from, sizeOf(type)), true)
  const length = readCount(from) - 1
  // Each element takes a byte at least.
  if (length > from.bytes.length - from.at) throw new Error(`it is cut short, inside an array of ${length}`)
  return length < 0 ? undefined : Array.from({ length }, () => readValue(from, type[0]))
}

/** A copy of a value, with each reference turned into another id. */
export const mapRefs = (value: Value, turn: (eid: number) => number): Value =>
  Array.isArray(value)
    ? Array.from(value, (item) => mapRefs(item, turn))
    : value === undefined
      ? value
      : turn(value as number)

export const isSame = (a: Value, b: Value): boolean =>
  Array.isArray(a) && Array.isArray(b)
    ? a.length === b.length && a.every((item, i) => isSame(item, b[i]))
    : Object.is(a, b)

export function reportShort(context: Context, field: Field, column: Column, eid: number): void {
  const problem = `${field.name} has room for ${column.length} entities, but this is entity ${eid}`
  reportOnce(context, 'limit', `${problem}. Make it longer`, field)
}
