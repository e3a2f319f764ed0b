// Reading a whole message, and checking all of it, before anything is changed.

import { isKey, type Key } from '../core/objects.js'
import type { SourceType } from '../core/records.js'
import { type Cursor, cursorOver, readCount, readText, take } from '../util/bytes.js'
import { detailOf, show } from '../util/checks.js'
import { NearlandsError } from '../util/error.js'
import { readValue, type Schema, type Value } from './fields.js'
import { SENT_TYPES } from './sent-types.js'
import { CHANGE, DESPAWN, END, FIRST_ENTITY, RECORD, SPAWN, WIRE_VERSION } from './wire.js'

/** What a streamed entity was spawned for on the server. */
export interface NetworkedObject {
  readonly key: Key | undefined
  readonly kind: string
}

export interface EntityRecord {
  /** The server's. */
  readonly id: number
  readonly action: number
  readonly object: NetworkedObject | undefined
  /** A field's index, and its value. */
  readonly values: [number, Value][]
}

export interface SentRecord {
  readonly type: SourceType
  readonly name: string
  readonly cell: string
  readonly record: Uint8Array | undefined
}

export interface Message {
  /** Set in the first message of a connection. */
  readonly beginning: number | undefined
  readonly entities: EntityRecord[]
  readonly records: SentRecord[]
}

/** What the client has taken so far. */
export interface Expected {
  readonly schema: Schema
  turn: number
  beginning: number
  /** By the server's id. */
  readonly entities: ReadonlyMap<number, unknown>
}

/** `read` returns undefined, or throws the cause, where the value is not what it should be. */
function readJson<Result>(from: Cursor, text: string, read: (value: never) => Result | undefined): Result {
  let cause = 'not what should stand there'
  try {
    const result = read(JSON.parse(text) as never)
    if (result !== undefined) return result
  } catch (error) {
    cause = detailOf(error)
  }
  throw new Error(`it is damaged (the text before byte ${from.at}: ${cause})`)
}

function readRecord(from: Cursor): SentRecord {
  const type = readText(from) as SourceType
  const name = readText(from)
  const cell = readText(from)
  const length = readCount(from)
  // A copy, since the caller may use its buffer again. A Buffer's own `slice` would make none.
  const record = length > 0 ? new Uint8Array(from.bytes.subarray(take(from, length), from.at)) : undefined
  try {
    const read = SENT_TYPES.get(type)
    if (!read) throw new Error(`no server sends ${show(type)}`)
    read(cell, record)
  } catch (error) {
    throw new Error(`it is damaged (the record before byte ${from.at}: ${detailOf(error)})`)
  }
  return { type, name, cell, record }
}

const readObject = ({ key, kind }: NetworkedObject): NetworkedObject | undefined =>
  typeof kind === 'string' && (key === undefined || isKey(key)) ? { key, kind } : undefined

function readValues(from: Cursor, { fields }: Schema): EntityRecord['values'] {
  const chosen: number[] = []
  for (let first = 0, byte = 128; byte >= 128; first += 7) {
    byte = from.bytes[take(from, 1)]
    for (let bit = 0; bit < 7; bit++) if (byte & (1 << bit)) chosen.push(first + bit)
    if (Math.max(first - 1, chosen.at(-1) ?? -1) >= fields.length)
      throw new Error(`it is damaged (byte ${from.at} names a field that the components lack)`)
  }
  return chosen.map((i) => {
    const value = readValue(from, fields[i].type)
    if (!fields[i].column && (value as number) > 1) throw new Error(`it is damaged (byte ${from.at} should be 0 or 1)`)
    return [i, value]
  })
}

function readHeader(from: Cursor, { schema, turn, beginning }: Expected): number | undefined {
  const version = readCount(from)
  if (version !== WIRE_VERSION)
    throw new Error(
      `its version is ${version}, and this one reads ${WIRE_VERSION}. Use the same nearlands on both sides`,
    )
  const own = readCount(from)
  const [number, hash] = own === 0 ? [readValue(from, 'u32') as number, readValue(from, 'u32')] : []
  if (own === 0 ? number === beginning : own !== turn)
    throw new Error(`it is number ${own}, out of turn for ${turn}. Use a socket that is reliable and ordered`)
  if (own === 0 && hash !== schema.hash)
    throw new Error("the server's components have other names, fields or types. Pass the same on both sides")
  return number
}

function readMessage(bytes: Uint8Array, expected: Expected): Message {
  const from = cursorOver(bytes)
  const message: Message = { beginning: readHeader(from, expected), entities: [], records: [] }
  const named = new Set<number>()
  for (let code = readCount(from); code !== END; code = readCount(from)) {
    if (code === RECORD) message.records.push(readRecord(from))
    else if (code < FIRST_ENTITY) throw new Error(`it is damaged (byte ${from.at} begins nothing)`)
    else {
      const [id, action] = [Math.floor(code / 4), code % 4]
      const isKnown = message.beginning === undefined && expected.entities.has(id)
      if (named.has(id) || (action !== SPAWN && !isKnown))
        throw new Error(`it is damaged, or another client's (it names entity ${id} twice, or before its spawn)`)
      named.add(id)
      const text = action === CHANGE || action === DESPAWN ? '' : readText(from)
      const object = text ? readJson(from, text, readObject) : undefined
      message.entities.push({ id, action, object, values: action === DESPAWN ? [] : readValues(from, expected.schema) })
    }
  }
  if (from.at < bytes.length) throw new Error(`it is damaged (${bytes.length - from.at} bytes follow its end)`)
  return message
}

export function decode(bytes: Uint8Array, expected: Expected): Message {
  try {
    return readMessage(bytes, expected)
  } catch (error) {
    throw new NearlandsError('network', `this message cannot be taken: ${detailOf(error)}. Nothing was changed`)
  }
}
