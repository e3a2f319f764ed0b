import { addComponent, addEntity, observe, onRemove, removeComponent, type World } from 'bitecs'
import { streamingOf } from '../api/streaming.js'
import { type Context, complain } from '../core/context.js'
import { discard } from '../core/entities.js'
import { defineFeature, peek, use } from '../core/features.js'
import { callHook, systemContextOf, withHooks } from '../core/hooks.js'
import { recordingObjects } from '../features/objects/parts/records.js'
import { checkFunction, checkOptions, refuse } from '../util/checks.js'
import { misuse } from '../util/error.js'
import { decode, type EntityRecord, type Expected, type Message, type NetworkedObject } from './decode.js'
import { type Field, mapRefs, schemaOf, type Value } from './fields.js'
import { Networked } from './tags.js'
import { takeRecords } from './take-records.js'
import { DESPAWN, SPAWN } from './wire.js'

export type { NetworkedObject }

export interface ClientOptions {
  /** The same names, fields and types as the server's. */
  components: Readonly<Record<string, object>>
  /** The entity has its components, and the tag `Networked`. `object` is set for one that the server streams. */
  spawn?(eid: number, object: NetworkedObject | undefined): void
  /** The library removes the entity afterwards. */
  despawn?(eid: number, object: NetworkedObject | undefined): void
}

interface Copy {
  /** 0 once the game has removed it. */
  eid: number
  readonly object: NetworkedObject | undefined
  /** Its references, in the server's ids. */
  readonly refs: Map<Field, Value>
}

interface Receiver extends Expected {
  readonly context: Context
  readonly hooks: ClientOptions
  readonly entities: Map<number, Copy>
  readonly byEntity: Map<number, Copy>
  readonly tooShort: Set<Field>
}

const receiving = /* @__PURE__ */ defineFeature((): { receiver?: Receiver } => ({}))

/** Makes a world one that takes a server's messages. Call it after `attachNearlands`. */
export function attachClient(world: World, options: ClientOptions): void {
  const { context } = streamingOf(world)
  checkOptions('attachClient', options, ['components', 'spawn', 'despawn'])
  for (const name of ['spawn', 'despawn'] as const) if (options[name] !== undefined) checkFunction(name, options[name])
  if (use(context, receiving).receiver) misuse('this world is a client already. Call attachClient once')
  const receiver: Receiver = {
    context,
    hooks: options,
    schema: schemaOf(options.components),
    turn: 0,
    beginning: NaN,
    entities: new Map(),
    byEntity: new Map(),
    tooShort: new Set(),
  }
  use(context, recordingObjects).keepsPages = true
  const stop = observe(world, onRemove(Networked), (eid: number) => {
    const copy = receiver.byEntity.get(eid)
    if (copy && receiver.byEntity.delete(eid)) copy.eid = 0
  })
  context.beforeDetach.push(() => {
    for (const id of [...receiver.entities.keys()]) despawn(receiver, id)
  })
  context.teardown.push(stop)
  use(context, receiving).receiver = receiver
}

function despawn({ context, entities, hooks }: Receiver, id: number): void {
  const copy = entities.get(id)
  entities.delete(id)
  if (copy?.eid) callHook(context, undefined, hooks.despawn, hooks, copy.eid, copy.object)
  if (copy?.eid) discard(context, copy.eid)
}

function setField({ context, tooShort }: Receiver, field: Field, eid: number, value: Value): void {
  const column = field.column?.() ?? []
  column[eid] = value
  if (eid >= column.length && tooShort.size < tooShort.add(field).size)
    complain(
      context,
      'limit',
      `${field.name} has room for ${column.length} entities, but this is entity ${eid}. Make it longer`,
    )
}

function applyValues(receiver: Receiver, copy: Copy, { values }: EntityRecord): void {
  const { world } = receiver.context
  const { fields } = receiver.schema
  // Values first, so that the game's observers of a component find its data.
  for (const [i, value] of copy.eid ? values : []) {
    if (fields[i].holdsRefs) copy.refs.set(fields[i], value)
    else if (fields[i].column) setField(receiver, fields[i], copy.eid, value)
  }
  resolveRefs(receiver, copy)
  for (const [i, has] of values) {
    const { column, component } = fields[i]
    if (column || !copy.eid) continue
    if (has) addComponent(world, copy.eid, component)
    else removeComponent(world, copy.eid, component)
    for (const field of has ? [] : copy.refs.keys()) if (field.component === component) copy.refs.delete(field)
  }
}

/** A reference is 0 while its target is not here. */
function resolveRefs(receiver: Receiver, { eid, refs }: Copy): void {
  for (const [field, value] of eid ? refs : [])
    setField(
      receiver,
      field,
      eid,
      mapRefs(value, (id) => receiver.entities.get(id)?.eid ?? 0),
    )
}

function apply(receiver: Receiver, message: Message): void {
  const { context, entities, byEntity, hooks } = receiver
  const spawned = message.entities.filter(({ action }) => action === SPAWN)
  const ending = message.entities.filter(({ action }) => action === SPAWN || action === DESPAWN).map(({ id }) => id)
  const gone = message.beginning === undefined ? ending : [...entities.keys()]
  receiver.turn = message.beginning === undefined ? receiver.turn + 1 : 1
  receiver.beginning = message.beginning ?? receiver.beginning
  takeRecords(context, message)
  for (const id of gone) despawn(receiver, id)
  for (const { id, object } of spawned) {
    const copy = { eid: addEntity(context.world), object, refs: new Map() }
    entities.set(id, copy)
    byEntity.set(copy.eid, copy)
    addComponent(context.world, copy.eid, Networked)
  }
  for (const record of message.entities)
    if (record.action !== DESPAWN) applyValues(receiver, entities.get(record.id) as Copy, record)
  if (gone.length + spawned.length > 0) for (const copy of entities.values()) resolveRefs(receiver, copy)
  for (const { eid, object } of spawned.map(({ id }) => entities.get(id) as Copy))
    if (byEntity.has(eid)) callHook(context, undefined, hooks.spawn, hooks, eid, object)
}

/** Takes all of a message from `sendUpdates` or, with an error, none. The first of a new connection replaces what the last left. */
export function receiveUpdate(world: World, bytes: ArrayBuffer | ArrayBufferView): void {
  const context = systemContextOf(world)
  const receiver =
    peek(context, receiving)?.receiver ??
    misuse('this world is no client. Call attachClient(world, { components }) first')
  if (!ArrayBuffer.isView(bytes) && !(bytes instanceof ArrayBuffer))
    refuse('bytes', bytes, "an ArrayBuffer or a Uint8Array (set a WebSocket's binaryType to 'arraybuffer')")
  const view = ArrayBuffer.isView(bytes)
    ? new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength)
    : new Uint8Array(bytes)
  const message = decode(view, receiver)
  withHooks(context, () => apply(receiver, message), undefined)
}
