// Writing and reading bytes. A count is a varint: seven bits to a byte, the lowest first, and the top bit set if more follow.
// A reader throws the bare cause, to which its caller adds what was being read.

import { withRoom } from './arrays.js'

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

const encoder = /* @__PURE__ */ new TextEncoder()
const decoder = /* @__PURE__ */ new TextDecoder('utf-8', { fatal: true, ignoreBOM: true })

export function writeText(out: Cursor, text: string): void {
  const bytes = encoder.encode(text)
  writeCount(out, bytes.length)
  copyBytes(out, bytes, 0, bytes.length)
}

/** Returns where the next `length` bytes begin, and moves past them. */
export function take(from: Cursor, length: number): number {
  if (length > from.bytes.length - from.at) throw new Error(`it is cut short, after ${from.bytes.length} bytes`)
  from.at += length
  return from.at - length
}

export function readCount(from: Cursor): number {
  for (let count = 0, scale = 1; scale < MOST_COUNT; scale *= 128) {
    const byte = from.bytes[take(from, 1)]
    count += (byte & 127) * scale
    if (byte < 128) return count
  }
  throw new Error(`it is damaged (a count runs on at byte ${from.at})`)
}

export function readText(from: Cursor): string {
  const bytes = from.bytes.subarray(take(from, readCount(from)), from.at)
  try {
    return decoder.decode(bytes)
  } catch {
    throw new Error(`it is damaged (the text before byte ${from.at} is no UTF-8)`)
  }
}

export const newCursor = (): Cursor => cursorOver(new Uint8Array(64))

/** A copy of what was written. */
export const bytesOf = ({ bytes, at }: Cursor): Uint8Array<ArrayBuffer> => bytes.slice(0, at)

export const hasMore = ({ bytes, at }: Cursor): boolean => at < bytes.length

export const jsonToBytes = (value: unknown): Uint8Array => encoder.encode(JSON.stringify(value))

export const bytesToJson = (bytes: Uint8Array): unknown => JSON.parse(decoder.decode(bytes))

export function areSameBytes(a: Uint8Array | undefined, b: Uint8Array | undefined): boolean {
  if (!a || !b || a.length !== b.length) return a === b
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false
  return true
}

/** For a reader of records: throws unless what it has read is what may stand there. */
export function expectThat(holds: boolean, what: string): asserts holds {
  if (!holds) throw new Error(`it is damaged (bad ${what})`)
}
