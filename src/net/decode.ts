// Reading a whole message, and checking all of it, before anything is changed.

import { isKey, type Key } from '../core/objects.js'
import { noParts, type Parts, type PieceKey } from '../core/saved-parts.js'
import { readParts } from '../features/saving/read-parts.js'
import { detailOf } from '../util/checks.js'
import {
  CHANGE,
  type Cursor,
  cursorOver,
  DESPAWN,
  END,
  FIRST_ENTITY,
  KEY_DESTROYED,
  PIECE,
  readCount,
  readText,
  refuseMessage,
  SPAWN,
  take,
  WIRE_VERSION,
} from './bytes.js'
import { readValue, type Schema, type Value } from './fields.js'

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

export interface PieceRecord {
  /** The holder's type and name. */
  readonly holder: string
  readonly at: PieceKey
  readonly parts: Parts
}

export interface Message {
  /** Set in the first message of a connection. */
  readonly beginning: number | undefined
  readonly entities: EntityRecord[]
  readonly pieces: PieceRecord[]
  readonly keys: [key: Key, destroyed: boolean][]
}

/** What the client has taken so far. */
export interface Expected {
  readonly schema: Schema
  turn: number
  beginning: number
  /** By the server's id. */
  readonly entities: ReadonlyMap<number, unknown>
}

const MOST_PLACE = 2 ** 36

/** `read` returns undefined, or throws the cause, where the value is not what it should be. */
function readJson<Result>(from: Cursor, text: string, read: (value: never) => Result | undefined): Result {
  let cause = 'not what should stand there'
  try {
    const result = read(JSON.parse(text) as never)
    if (result !== undefined) return result
  } catch (error) {
    cause = detailOf(error)
  }
  return refuseMessage(`it is damaged (the text before byte ${from.at}: ${cause})`)
}

function readPiece({
  type,
  name,
  at,
  ...given
}: {
  type: string
  name: string
  at: PieceKey
}): PieceRecord | undefined {
  const isPlace = (value: number): boolean => Number.isInteger(value) && Math.abs(value) <= MOST_PLACE
  if (![type, name, at[0]].every((text) => typeof text === 'string') || !isPlace(at[1]) || !isPlace(at[2]))
    return undefined
  return {
    holder: `${type} ${name}`,
    at: [at[0], at[1], at[2]],
    parts: readParts({ ...noParts(), ...given }, Infinity),
  }
}

const readObject = ({ key, kind }: NetworkedObject): NetworkedObject | undefined =>
  typeof kind === 'string' && (key === undefined || isKey(key)) ? { key, kind } : undefined

function readValues(from: Cursor, { fields }: Schema): EntityRecord['values'] {
  const chosen: number[] = []
  for (let first = 0, byte = 128; byte >= 128; first += 7) {
    byte = from.bytes[take(from, 1)]
    for (let bit = 0; bit < 7; bit++) if (byte & (1 << bit)) chosen.push(first + bit)
    if (Math.max(first - 1, chosen.at(-1) ?? -1) >= fields.length)
      refuseMessage(`it is damaged (byte ${from.at} names a field that the components lack)`)
  }
  return chosen.map((i) => {
    const value = readValue(from, fields[i].type)
    if (!fields[i].column && (value as number) > 1) refuseMessage(`it is damaged (byte ${from.at} should be 0 or 1)`)
    return [i, value]
  })
}

function readHeader(from: Cursor, { schema, turn, beginning }: Expected): number | undefined {
  const version = readCount(from)
  if (version !== WIRE_VERSION)
    refuseMessage(`its version is ${version}, and this one reads ${WIRE_VERSION}. Use the same nearlands on both sides`)
  const own = readCount(from)
  const [number, hash] = own === 0 ? [readValue(from, 'u32') as number, readValue(from, 'u32')] : []
  if (own === 0 ? number === beginning : own !== turn)
    refuseMessage(`it is number ${own}, out of turn for ${turn}. Use a socket that is reliable and ordered`)
  if (own === 0 && hash !== schema.hash)
    refuseMessage("the server's components have other names, fields or types. Pass the same on both sides")
  return number
}

export function decode(bytes: Uint8Array, expected: Expected): Message {
  const from = cursorOver(bytes)
  const message: Message = { beginning: readHeader(from, expected), entities: [], pieces: [], keys: [] }
  const named = new Set<number>()
  for (let code = readCount(from); code !== END; code = readCount(from)) {
    if (code === PIECE) message.pieces.push(readJson(from, readText(from), readPiece))
    else if (code < FIRST_ENTITY)
      message.keys.push([
        readJson(from, readText(from), (key: unknown) => (isKey(key) ? key : undefined)),
        code === KEY_DESTROYED,
      ])
    else {
      const [id, action] = [Math.floor(code / 4), code % 4]
      const isKnown = message.beginning === undefined && expected.entities.has(id)
      if (named.size === named.add(id).size || (action !== SPAWN && !isKnown))
        refuseMessage(`it is damaged, or another client's (it names entity ${id} twice, or before its spawn)`)
      const text = action === CHANGE || action === DESPAWN ? '' : readText(from)
      const object = text ? readJson(from, text, readObject) : undefined
      message.entities.push({ id, action, object, values: action === DESPAWN ? [] : readValues(from, expected.schema) })
    }
  }
  if (from.at < bytes.length) refuseMessage(`it is damaged (${bytes.length - from.at} bytes follow its end)`)
  return message
}
