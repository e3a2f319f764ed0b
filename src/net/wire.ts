// What both sides share of the wire format, which docs/multiplayer.md describes.

import { type Cursor, jsonToBytes, readCount } from '../util/bytes.js'
import { detailOf, refuse } from '../util/checks.js'
import { NearlandsError } from '../util/error.js'

export const WIRE_VERSION = 3

// An item begins with a count. From FIRST_ENTITY on it is a number × 4, plus what happens to an entity.
export const END = 0
export const RECORD = 1
export const EVENT = 2
export const OWN_SPAWN = 3
export const FIRST_ENTITY = 4
export const CHANGE = 0
export const REFRESH = 1
export const SPAWN = 2
export const DESPAWN = 3

/** A client's message has the number of an input, from 1; or this, to ask for a fresh start. */
export const FRESH_START = 0
/** The bytes of an input's JSON, and of an event's. */
export const LONGEST_INPUT = 1024
export const LONGEST_EVENT = 16_384

export function readVersion(from: Cursor): void {
  const version = readCount(from)
  if (version === WIRE_VERSION) return
  throw new Error(`its version is ${version}, and this one reads ${WIRE_VERSION}. Use the same nearlands on both sides`)
}

/** One tick of one player, on both sides. `input` comes from a client, so it may be any JSON. */
export type Step = (player: number, input: unknown, about: { readonly replay: boolean }) => void

export function viewOfBytes(bytes: ArrayBuffer | ArrayBufferView): Uint8Array {
  if (ArrayBuffer.isView(bytes)) return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength)
  if (bytes instanceof ArrayBuffer) return new Uint8Array(bytes)
  refuse('bytes', bytes, "an ArrayBuffer or a Uint8Array (set a WebSocket's binaryType to 'arraybuffer')")
}

/** An input or an event as JSON. */
export function jsonOf(name: string, value: unknown, most: number): Uint8Array {
  const json = jsonToBytes(value)
  if (json.length === 0) refuse(name, value, 'a value that JSON can hold')
  if (json.length <= most) return json
  throw new NearlandsError('limit', `this ${name} takes ${json.length} bytes as JSON, and may take ${most}. Send less`)
}

/** Runs a reader of a message, which throws the bare cause. */
export function readWhole<Result>(read: () => Result): Result {
  try {
    return read()
  } catch (error) {
    throw new NearlandsError('network', `this message cannot be taken: ${detailOf(error)}. Nothing was changed`)
  }
}
