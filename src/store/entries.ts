// The entries of a database: one for the format's version, and one for each record.

import type { SourceType } from '../core/records.js'

export const STORE_VERSION = 1
/** All keys of the store lie from the first up to the second, so a game may keep its own beside them. */
export const FIRST_KEY = 'nearlands/'
export const END_OF_KEYS = 'nearlands0'
export const VERSION_KEY = 'nearlands/version'
/** A damaged entry is moved here before its cell is written again. */
export const DAMAGED_PREFIX = 'nearlands/damaged/'

/** In the order in which a world takes them. The shared objects are among 'objects'. */
export const STORED_TYPES: readonly SourceType[] = [
  'layers',
  'stamps',
  'heights',
  'paint',
  'felled',
  'plants',
  'tiles',
  'destroyed',
  'saved',
  'objects',
]

const CHECKSUM_BYTES = 4

export const keyOfEntry = (type: SourceType, name: string, cell: string): string =>
  `${FIRST_KEY}${JSON.stringify([type, name, cell])}`

/** FNV-1a, of the key and then of the record. */
function checksumOf(key: string, record: Uint8Array): number {
  let hash = 0x811c9dc5 | 0
  for (let i = 0; i < key.length; i++) hash = Math.imul(hash ^ key.charCodeAt(i), 0x01000193)
  for (let i = 0; i < record.length; i++) hash = Math.imul(hash ^ record[i], 0x01000193)
  return hash
}

export function valueOfEntry(key: string, record: Uint8Array): Uint8Array {
  const value = new Uint8Array(CHECKSUM_BYTES + record.length)
  const checksum = checksumOf(key, record)
  for (let i = 0; i < CHECKSUM_BYTES; i++) value[i] = checksum >> (i * 8)
  value.set(record, CHECKSUM_BYTES)
  return value
}

/** Undefined if its checksum is wrong. */
export function recordOfEntry(key: string, value: Uint8Array): Uint8Array | undefined {
  const record = new Uint8Array(value.buffer, value.byteOffset, value.length).subarray(CHECKSUM_BYTES)
  const checksum = value[0] | (value[1] << 8) | (value[2] << 16) | (value[3] << 24)
  return record.length > 0 && checksum === checksumOf(key, record) ? record : undefined
}

/** Undefined for a damaged one. */
export function readEntry(
  key: string,
  value: Uint8Array,
): { type: SourceType; name: string; cell: string; record: Uint8Array } | undefined {
  const record = recordOfEntry(key, value)
  if (!record) return undefined
  const [type, name, cell] = JSON.parse(key.slice(FIRST_KEY.length))
  return { type, name, cell, record }
}
