// The server's record of what each entity last was. An entity is compared and encoded at most once in a tick, when the
// first client asks for it, so those that nobody sees cost nothing.

import { hasComponent } from 'bitecs'
import { type Context, reportOnce } from '../core/context.js'
import { withRoom } from '../util/arrays.js'
import { type Cursor, cursorOver, reserve, writeCount, writeText } from '../util/bytes.js'
import { show } from '../util/checks.js'
import {
  type Column,
  type Field,
  type FieldType,
  isSame,
  reportShort,
  type Schema,
  type Value,
  writeNumber,
  writeValue,
} from './fields.js'
import { MOST_STEPS, writeInFull, writeSteps } from './steps.js'

// What `state` holds for each entity.
/** Rises with each change. Before this tick's, it was PREVIOUS; and BORN is its first since the id was last reused. */
export const VERSION = 0
export const PREVIOUS = 1
export const BORN = 2
/** The tick of its last comparison, and where that left its changes in `records`. */
const CHECKED_IN = 3
export const CHANGES = 4
/** The same for all of its fields. */
const WHOLE_IN = 6
export const WHOLE = 7
export const STRIDE = 9

/** How the fields are sent. A server has one way for a client's own player, and one for all else. */
export interface Encoding {
  /** By field: its precision or 0, and 1 if it is left out. */
  readonly precisions: Float64Array
  readonly hidden: Uint8Array
  /** The last version that any entity has got. */
  readonly counter: { version: number }
}

export interface Entities extends Encoding {
  readonly context: Context
  readonly schema: Schema
  state: Float64Array
  /** By entity and then by field: each number as it was last seen. Other values lie in `others`. */
  numbers: Float64Array
  /** The same for a field with a precision, which is kept in steps: its last change. */
  changes: Float64Array
  readonly others: Value[][]
  /** This tick's arrays, by field. A game may replace them between ticks. */
  readonly columns: (Column | undefined)[]
  readonly records: Cursor
  readonly isNetworked: (eid: number) => boolean
  /** Scratch: by field, 1 if it goes into the record at hand. */
  readonly chosen: Uint8Array
  /** Scratch: by such a field, how much that change differs from the one before, or NaN if it goes in full. */
  readonly bends: Float64Array
  tick: number
}

export const createEntities = (
  context: Context,
  schema: Schema,
  isNetworked: Entities['isNetworked'],
  encoding: Encoding,
): Entities => ({
  precisions: encoding.precisions,
  hidden: encoding.hidden,
  counter: encoding.counter,
  changes: new Float64Array(0),
  bends: new Float64Array(schema.fields.length),
  context,
  schema,
  state: new Float64Array(0),
  numbers: new Float64Array(0),
  others: schema.fields.map(() => []),
  columns: [],
  records: cursorOver(new Uint8Array(1024)),
  isNetworked,
  chosen: new Uint8Array(schema.fields.length),
  tick: 0,
})

export function beginTick(entities: Entities): void {
  entities.tick++
  entities.records.at = 0
  for (const [i, { column }] of entities.schema.fields.entries()) entities.columns[i] = column?.()
}

/** An id stands for another entity from now on. */
export function beginLife(entities: Entities, eid: number): void {
  entities.state = withRoom(entities.state, (eid + 1) * STRIDE)
  entities.numbers = withRoom(entities.numbers, (eid + 1) * entities.chosen.length)
  if (entities.precisions.some(Boolean)) entities.changes = withRoom(entities.changes, entities.numbers.length)
  entities.state.fill(0, eid * STRIDE, (eid + 1) * STRIDE)
  entities.state[eid * STRIDE + BORN] = entities.state[eid * STRIDE + VERSION] = ++entities.counter.version
}

const isNumber = (type: FieldType): boolean => typeof type === 'string' && type !== 'str' && type !== 'ref'

/** A copy that the wire can hold. A reference to an entity that no client can have is 0. */
function snapshotOf(entities: Entities, field: Field, type: FieldType, value: unknown): Value {
  if (type === 'ref') return entities.isNetworked(value as number) ? (value as number) : 0
  if (value === undefined || value === null) return undefined
  if (typeof type !== 'string' && (Array.isArray(value) || ArrayBuffer.isView(value)))
    return Array.from(value as unknown[], (item) => snapshotOf(entities, field, type[0], item))
  if (typeof value === (type === 'str' ? 'string' : isNumber(type) && 'number')) return value as Value
  const problem = `${field.name} holds ${show(value)}, which is not sent`
  reportOnce(entities.context, 'misuse', `${problem}. Give it the right type of bitecs/serialization`, field)
  return undefined
}

function writeStepped(
  { records, numbers, changes, bends }: Entities,
  field: number,
  at: number,
  isWhole: boolean,
): void {
  if (isWhole) {
    writeSteps(records, numbers[at])
    writeSteps(records, changes[at])
  } else if (Number.isNaN(bends[field])) writeInFull(records, numbers[at])
  else writeSteps(records, bends[field])
}

/** A mask with seven fields to a byte, which ends with its last one, and then their values. */
function writeChosen(entities: Entities, eid: number, isWhole: boolean): void {
  const { records, chosen, numbers, others, precisions } = entities
  const { fields } = entities.schema
  let last = chosen.length - 1
  while (last > 0 && !chosen[last]) last--
  reserve(records, chosen.length + 1)
  for (let first = 0; first <= Math.max(last, 0); first += 7) {
    let byte = first + 7 <= last ? 128 : 0
    for (let i = first; i < first + 7 && i <= last; i++) byte |= chosen[i] << (i - first)
    records.bytes[records.at++] = byte
  }
  for (let i = 0; i <= last; i++) {
    if (!chosen[i]) continue
    if (precisions[i] > 0) writeStepped(entities, i, eid * fields.length + i, isWhole)
    else if (isNumber(fields[i].type)) writeNumber(records, fields[i].type, numbers[eid * fields.length + i])
    else writeValue(records, fields[i].type, others[i][eid])
  }
}

function compare(entities: Entities, eid: number): boolean {
  const { schema, columns, numbers, others, chosen, context, precisions, hidden, changes } = entities
  let has = false
  let isNew = false
  let changed = false
  for (let i = 0, at = eid * chosen.length; i < chosen.length; i++, at++) {
    const field = schema.fields[i]
    const column = columns[i]
    let differs = false
    if (!column) {
      has = !hidden[i] && hasComponent(context.world, eid, field.component)
      differs = isNew = numbers[at] !== +has
      numbers[at] = +has
    } else if (has && isNumber(field.type)) {
      const given = column[eid]
      if (given === undefined && ArrayBuffer.isView(column)) reportShort(context, field, column, eid)
      const exact =
        typeof given === 'number' ? given : ((snapshotOf(entities, field, field.type, given) ?? 0) as number)
      // Adding 0 turns -0 into 0.
      const value = precisions[i] > 0 ? Math.round(exact / precisions[i]) + 0 : exact
      differs = isNew || !Object.is(value, numbers[at])
      if (differs && precisions[i] > 0) {
        const change = value - numbers[at]
        const isSmall = !isNew && Math.abs(change) + Math.abs(changes[at]) < MOST_STEPS && Number.isSafeInteger(value)
        entities.bends[i] = isSmall ? change - changes[at] : NaN
        changes[at] = isSmall ? change : 0
      }
      numbers[at] = value
    } else if (has) {
      const value = snapshotOf(entities, field, field.type, column[eid])
      differs = isNew || !isSame(value, others[i][eid])
      others[i][eid] = value
    }
    chosen[i] = +differs
    changed ||= differs
  }
  return changed
}

/** Brings an entity's version up to date, and encodes what has changed since the one before. */
export function check(entities: Entities, eid: number): void {
  const at = eid * STRIDE
  if (entities.state[at + CHECKED_IN] === entities.tick) return
  const changed = compare(entities, eid)
  const { state, records } = entities
  state[at + CHECKED_IN] = entities.tick
  state[at + PREVIOUS] = changed ? state[at + VERSION] : NaN
  if (!changed) return
  state[at + VERSION] = ++entities.counter.version
  state[at + CHANGES] = records.at
  writeChosen(entities, eid, false)
  state[at + CHANGES + 1] = records.at
}

/** Encodes its object and all of its fields, after `check`. */
export function encodeWhole(entities: Entities, eid: number): void {
  const { state, records, chosen, columns, numbers, context } = entities
  const at = eid * STRIDE
  if (state[at + WHOLE_IN] === entities.tick) return
  const object = context.objectOf?.(eid)
  for (let i = 0, has = 0; i < chosen.length; i++) {
    if (!columns[i]) has = numbers[eid * chosen.length + i]
    chosen[i] = columns[i] ? has : 1
  }
  state[at + WHOLE_IN] = entities.tick
  state[at + WHOLE] = records.at
  if (object) writeText(records, JSON.stringify({ key: object.key, kind: object.kind }))
  else writeCount(records, 0)
  writeChosen(entities, eid, true)
  state[at + WHOLE + 1] = records.at
}
