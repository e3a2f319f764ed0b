// Typed access to a parsed file, whose fields may hold anything. XML gives every value as a string.
import { refuse } from '../../util/checks.js'
import { resolveReference } from './addresses.js'
import type { TiledProperties } from './types.js'

export type Fields = Record<string, unknown>

export const isFields = (value: unknown): value is Fields =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

/** Far beyond any map, and small enough that sums and products stay finite. */
const LARGEST = 1e15
const DECIMAL = /^\s*[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?\s*$/i

export function toNumber(name: string, value: unknown): number {
  const number = typeof value === 'string' && DECIMAL.test(value) ? +value : value
  return Number.isFinite(number) ? (number as number) : refuse(name, value, 'a number')
}

export function numberOf(fields: Fields, name: string, fallback?: number): number {
  const number = toNumber(name, fields[name] ?? fallback)
  return Math.abs(number) <= LARGEST ? number : refuse(name, number, `within ±${LARGEST}`)
}

export function textOf(fields: Fields, name: string): string {
  const value = fields[name] ?? ''
  return typeof value === 'string' ? value : refuse(name, value, 'a string')
}

export const isOn = (value: unknown): boolean =>
  value === true || value === 1 || (typeof value === 'string' && /^(1|true)$/i.test(value))

export function partOf(fields: Fields, name: string): Fields {
  const value = fields[name] ?? {}
  return isFields(value) ? value : refuse(name, value, 'an object')
}

export function listOf(fields: Fields, name: string): Fields[] {
  const value = fields[name] ?? []
  return Array.isArray(value) && value.every(isFields) ? value : refuse(name, value, 'a list of objects')
}

/** Tiled 1.9 wrote `class` where all other versions write `type`. */
export const classOf = (fields: Fields): string => textOf(fields, 'class') || textOf(fields, 'type')

function propertyValue({ type, value }: Fields, from: string): unknown {
  if (type === 'list' && Array.isArray(value))
    return value.map((item) => (isFields(item) ? propertyValue(item, from) : item))
  return type === 'file' && from && value && typeof value === 'string' ? resolveReference(from, value) : value
}

/** `from` is the path of their file as seen from the map, so that every file property is relative to the map. */
export function propertiesOf(fields: Fields, from = ''): TiledProperties {
  const { properties } = fields
  // Before Tiled 1.2 they were one object, and their types another.
  const listed = isFields(properties)
    ? Object.entries(properties).map(([name, value]) => ({ name, value, type: partOf(fields, 'propertytypes')[name] }))
    : listOf(fields, 'properties')
  return Object.fromEntries(listed.map((property) => [textOf(property, 'name'), propertyValue(property, from)]))
}
