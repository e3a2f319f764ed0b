// Reading a whole message, and checking all of it, before anything is changed.

import { isKey, type Key } from '../core/objects.js'
import type { SourceType } from '../core/records.js'
import { type Cursor, cursorOver, expectThat, readCount, readText, take } from '../util/bytes.js'
import { detailOf, show } from '../util/checks.js'
import { readValue, type Schema, type Value } from './fields.js'
import { SENT_TYPES } from './sent-types.js'
import { readStepped } from './steps.js'
import { CHANGE, DESPAWN, END, EVENT, FIRST_ENTITY, OWN_SPAWN, RECORD, readVersion, readWhole, SPAWN } from './wire.js'

/** What a streamed entity was spawned for on the server. */
export interface NetworkedObject {
  readonly key: Key | undefined
  readonly kind: string
}

export interface EntityRecord {
  /** For a spawn, the server's id; and otherwise its place among those that the client had. */
  readonly number: number
  readonly action: number
  readonly isOwn: boolean
  readonly object: NetworkedObject | undefined
  /** A field's index, and its value; or with a precision, what `readStepped` gives. */
  readonly values: [number, Value][]
}

export interface SentRecord {
  readonly type: SourceType
  readonly name: string
  readonly cell: string
  readonly record: Uint8Array | undefined
}

/** What the first message of a connection says about all of them. */
export interface Beginning {
  readonly number: number
  /** 0 for a server without a `step`. */
  readonly tickMs: number
  /** By field, or 0. */
  readonly precisions: Float64Array
}

export interface Message {
  readonly beginning: Beginning | undefined
  /** The server's milliseconds since that, and since its tick before; and the last input that it has answered. */
  readonly time: number
  readonly elapsed: number
  readonly answered: number
  /** How many records did not fit, and will follow. */
  promised: number
  readonly entities: EntityRecord[]
  readonly records: SentRecord[]
  readonly events: { readonly near: number; readonly event: unknown }[]
}

/** What the client has received so far. */
export interface Expected {
  readonly schema: Schema
  turn: number
  beginning: Beginning | undefined
  /** Its entities, in the order in which they came, and by the server's id. */
  held: readonly { readonly id: number; readonly isOwn: boolean }[]
  readonly byId: ReadonlyMap<number, unknown>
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

function readValues(
  from: Cursor,
  { fields }: Schema,
  precisions: Float64Array | undefined,
  isWhole: boolean,
): EntityRecord['values'] {
  const chosen: number[] = []
  for (let first = 0, byte = 128; byte >= 128; first += 7) {
    byte = from.bytes[take(from, 1)]
    for (let bit = 0; bit < 7; bit++) if (byte & (1 << bit)) chosen.push(first + bit)
    if (Math.max(first - 1, chosen.at(-1) ?? -1) >= fields.length)
      throw new Error(`it is damaged (byte ${from.at} names a field that the components lack)`)
  }
  return chosen.map((i) => {
    const value = precisions?.[i] ? readStepped(from, isWhole) : readValue(from, fields[i].type)
    if (!fields[i].column && (value as number) > 1) throw new Error(`it is damaged (byte ${from.at} should be 0 or 1)`)
    return [i, value]
  })
}

function readBeginning(from: Cursor, { schema, beginning, turn }: Expected): Beginning {
  const [number, hash] = [readValue(from, 'u32') as number, readValue(from, 'u32')]
  if (number === beginning?.number) throw outOfTurn(0, turn)
  if (hash !== schema.hash)
    throw new Error("the server's components have other names, fields or types. Pass the same on both sides")
  const tickMs = readValue(from, 'f64') as number
  expectThat(tickMs === 0 || (tickMs >= 10 && tickMs <= 1000), 'tickMs')
  const precisions = new Float64Array(schema.fields.length)
  for (let field = readCount(from) - 1; field >= 0; field = readCount(from) - 1) {
    precisions[field] = readValue(from, 'f64') as number
    const type = schema.fields[field]?.type
    expectThat((type === 'f32' || type === 'f64') && precisions[field] > 0 && precisions[field] < Infinity, 'precision')
  }
  return { number, tickMs, precisions }
}

const outOfTurn = (own: number, turn: number): Error =>
  new Error(
    `it is number ${own}, out of turn for ${turn}. Use a socket that is reliable and ordered, or give attachClient a send`,
  )

function readItems(from: Cursor, expected: Expected, message: Message): void {
  const { beginning, entities } = message
  const held = beginning ? [] : expected.held
  const { precisions } = (beginning ?? expected.beginning) as Beginning
  /** By the server's id: whether the client has it, where this message changes that. */
  const named = new Map<number, boolean>()
  let place = -1
  function readEntity(code: number, isOwnSpawn: boolean): void {
    const [count, action] = [Math.floor((code - FIRST_ENTITY) / 4), code % 4]
    expectThat(code >= FIRST_ENTITY && (action === SPAWN || !isOwnSpawn), 'player')
    if (action !== SPAWN) place += count + 1
    if (action === SPAWN ? (named.get(count) ?? (!beginning && expected.byId.has(count))) : place >= held.length)
      throw new Error(`it is damaged, or another client's (byte ${from.at} names an entity twice, or before its spawn)`)
    if (action === SPAWN || action === DESPAWN) named.set(action === SPAWN ? count : held[place].id, action === SPAWN)
    const isOwn = action === SPAWN ? isOwnSpawn : held[place].isOwn
    const text = action === CHANGE || action === DESPAWN ? '' : readText(from)
    const object = text ? readJson(from, text, readObject) : undefined
    const values =
      action === DESPAWN ? [] : readValues(from, expected.schema, isOwn ? undefined : precisions, action !== CHANGE)
    entities.push({ number: action === SPAWN ? count : place, action, isOwn, object, values })
  }
  for (let code = readCount(from); code !== END; code = readCount(from)) {
    if (code === RECORD) message.records.push(readRecord(from))
    else if (code === EVENT)
      message.events.push({ near: readCount(from), event: readJson(from, readText(from), (value) => value) })
    else readEntity(code === OWN_SPAWN ? readCount(from) : code, code === OWN_SPAWN)
  }
}

function readMessage(bytes: Uint8Array, expected: Expected, canAsk: boolean): Message | undefined {
  const from = cursorOver(bytes)
  readVersion(from)
  const turn = readCount(from)
  if (turn > 0 && turn !== expected.turn) {
    if (canAsk) return undefined
    throw outOfTurn(turn, expected.turn)
  }
  const beginning = turn === 0 ? readBeginning(from, expected) : undefined
  const [time, elapsed, answered] = [readCount(from), readCount(from), readCount(from)]
  const message: Message = { beginning, time, elapsed, answered, promised: 0, entities: [], records: [], events: [] }
  readItems(from, expected, message)
  message.promised = readCount(from)
  if (from.at < bytes.length) throw new Error(`it is damaged (${bytes.length - from.at} bytes follow its end)`)
  return message
}

/** For a client that can ask for a fresh start, a message out of turn is undefined, and no error. */
export const decode = (bytes: Uint8Array, expected: Expected, canAsk: boolean): Message | undefined =>
  readWhole(() => readMessage(bytes, expected, canAsk))
