// A client's copies of the server's entities: what a message says of them, and showing that once its moment has come.

import { addComponent, addEntity, removeComponent } from 'bitecs'
import { discard } from '../core/entities.js'
import { callHook } from '../core/hooks.js'
import type { Copy, Moment, Receiver } from './client-state.js'
import type { EntityRecord, Message } from './decode.js'
import { type Field, mapRefs, reportShort, type Value } from './fields.js'
import { Networked } from './tags.js'
import { addPlace, forgetBefore } from './tracks.js'
import { DESPAWN, SPAWN } from './wire.js'

const place = new Float64Array(3)

/** Keeps a record's values as the latest, and turns those with a precision into plain numbers. */
function takeValues({ beginning }: Receiver, { latest, isOwn }: Copy, { values }: EntityRecord): void {
  for (const entry of values) {
    const [field, value] = entry
    const precision = isOwn ? 0 : (beginning?.precisions[field] ?? 0)
    latest[field] =
      precision > 0 && typeof value === 'number' ? bend(latest[field] as number[] | undefined, value) : value
    if (precision > 0) entry[1] = (latest[field] as number[])[0] * precision
  }
}

const bend = ([steps, change]: number[] = [0, 0], by: number): number[] => [steps + change + by, change + by]

function followPosition({ axes }: Receiver, { track }: Copy, { values }: EntityRecord, message: Message): void {
  const { places } = track
  if (!values.some(([field]) => axes[field] >= 0)) return
  for (let axis = 0; axis < 3; axis++) place[axis] = places.at(axis - 3) ?? 0
  for (const [field, value] of values) if (axes[field] >= 0) place[axes[field]] = value as number
  addPlace(track, message.time, message.elapsed, place)
}

/** Notes all that a message says of the entities. It runs no code of the game's. */
export function momentOf(receiver: Receiver, message: Message): Moment {
  const { byId, held } = receiver
  const moment: Moment = { time: message.time, gone: [], spawned: [], changes: [], events: [] }
  const before = message.events.map(({ near }) => (message.beginning ? undefined : byId.get(near)))
  if (message.beginning) {
    moment.gone.push(...held)
    byId.clear()
  }
  for (const record of message.entities) {
    const { number, action, isOwn, object } = record
    const copy: Copy =
      action === SPAWN
        ? { id: number, isOwn, eid: 0, object, refs: new Map(), latest: [], track: { places: [], usualSpeed: 0 } }
        : held[number]
    if (action === DESPAWN) {
      byId.delete(copy.id)
      moment.gone.push(copy)
      continue
    }
    if (action === SPAWN) {
      byId.set(number, copy)
      moment.spawned.push(copy)
    }
    takeValues(receiver, copy, record)
    if (!isOwn) followPosition(receiver, copy, record, message)
    moment.changes.push({ copy, values: record.values })
  }
  if (moment.gone.length + moment.spawned.length > 0)
    receiver.held = [...held.filter((copy) => byId.get(copy.id) === copy), ...moment.spawned]
  for (const [i, { near, event }] of message.events.entries())
    moment.events.push({ event, near: before[i] ?? byId.get(near) })
  return moment
}

export function despawn(receiver: Receiver, copy: Copy): void {
  const { context, shown, options } = receiver
  shown.delete(copy.id)
  if (copy.eid) callHook(context, undefined, options.despawn, options, copy.eid, copy.object)
  if (copy.eid) discard(context, copy.eid)
  if (receiver.own === copy) receiver.own = undefined
}

function setField({ context }: Receiver, field: Field, eid: number, value: Value): void {
  const column = field.column?.() ?? []
  column[eid] = value
  if (eid >= column.length) reportShort(context, field, column, eid)
}

export function applyValues(receiver: Receiver, copy: Copy, values: readonly [number, Value][]): void {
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
      mapRefs(value, (id) => receiver.shown.get(id)?.eid ?? 0),
    )
}

function tellEvents({ context, options }: Receiver, events: Moment['events']): void {
  for (const { event, near } of events)
    callHook(context, undefined, options.onEvent, options, event, near?.eid || undefined)
}

/** An event about an entity comes while that is still, or already, here. */
export function show(receiver: Receiver, { time, gone, spawned, changes, events }: Moment): void {
  const { context, shown, byEntity, options } = receiver
  const isLast = ({ near }: Moment['events'][number]): boolean => near !== undefined && gone.includes(near)
  tellEvents(receiver, events.filter(isLast))
  for (const copy of gone) despawn(receiver, copy)
  for (const copy of spawned) {
    copy.eid = addEntity(context.world)
    shown.set(copy.id, copy)
    byEntity.set(copy.eid, copy)
    addComponent(context.world, copy.eid, Networked)
    if (copy.isOwn) receiver.own = copy
  }
  for (const { copy, values } of changes) {
    applyValues(receiver, copy, values)
    forgetBefore(copy.track, time)
  }
  if (gone.length + spawned.length > 0) for (const copy of shown.values()) resolveRefs(receiver, copy)
  for (const { eid, object } of spawned) if (eid) callHook(context, undefined, options.spawn, options, eid, object)
  tellEvents(
    receiver,
    events.filter((event) => !isLast(event)),
  )
}
