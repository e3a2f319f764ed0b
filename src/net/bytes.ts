// Writing and reading bytes. A count is a varint: seven bits to a byte, the lowest first, and the top bit set if more follow.

import { withRoom } from '../util/arrays.js'
import { NearlandsError } from '../util/error.js'

export const WIRE_VERSION = 1

// A record begins with a count. From FIRST_ENTITY on it is an entity's id × 4, plus what happens to that.
export const END = 0
export const PIECE = 1
export const KEY_DESTROYED = 2
export const KEY_FREED = 3
export const FIRST_ENTITY = 4
export const CHANGE = 0
export const REFRESH = 1
export const SPAWN = 2
export const DESPAWN = 3

export interface Cursor {
  bytes: Uint8Array
  view: DataView
  at: number
}

export const cursorOver = (bytes: Uint8Array): Cursor => ({
  bytes,
  view: new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength),
  at: 0,
})

export function reserve(out: Cursor, more: number): void {
  if (out.at + more <= out.bytes.length) return
  out.bytes = withRoom(out.bytes, out.at + more)
  out.view = new DataView(out.bytes.buffer)
}

/** A count has up to five bytes. */
const MOST_COUNT = 2 ** 35

export function writeCount(out: Cursor, count: number): void {
  reserve(out, 5)
  let left = count
  for (; left >= 128; left = Math.floor(left / 128)) out.bytes[out.at++] = left | 128
  out.bytes[out.at++] = left
}

/** Spans this short are copied faster by a loop than through a new view. */
const SHORT = 64

export function copyBytes(out: Cursor, from: Uint8Array, start: number, end: number): void {
  reserve(out, end - start)
  const { bytes } = out
  if (end - start > SHORT) bytes.set(from.subarray(start, end), out.at)
  else for (let i = start, at = out.at; i < end; i++) bytes[at++] = from[i]
  out.at += end - start
}

const [encoder, decoder] = [new TextEncoder(), new TextDecoder('utf-8', { fatal: true, ignoreBOM: true })]

export function writeText(out: Cursor, text: string): void {
  const bytes = encoder.encode(text)
  writeCount(out, bytes.length)
  copyBytes(out, bytes, 0, bytes.length)
}

export function refuseMessage(cause: string): never {
  throw new NearlandsError('network', `this message cannot be taken: ${cause}. Nothing was changed`)
}

/** Returns where the next `length` bytes begin, and moves past them. */
export function take(from: Cursor, length: number): number {
  if (length > from.bytes.length - from.at) refuseMessage(`it is cut short, after ${from.bytes.length} bytes`)
  from.at += length
  return from.at - length
}

export function readCount(from: Cursor): number {
  for (let count = 0, scale = 1; scale < MOST_COUNT; scale *= 128) {
    const byte = from.bytes[take(from, 1)]
    count += (byte & 127) * scale
    if (byte < 128) return count
  }
  return refuseMessage(`it is damaged (a count runs on at byte ${from.at})`)
}

export function readText(from: Cursor): string {
  const bytes = from.bytes.subarray(take(from, readCount(from)), from.at)
  try {
    return decoder.decode(bytes)
  } catch {
    return refuseMessage(`it is damaged (the text before byte ${from.at} is no UTF-8)`)
  }
}
