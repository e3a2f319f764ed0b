// One client's message: the difference between what it has taken so far and what it may have now.

import { report } from '../core/context.js'
import { withRoom } from '../util/arrays.js'
import { type Cursor, copyBytes, cursorOver, writeCount, writeText } from '../util/bytes.js'
import { IdList, push } from '../util/id-list.js'
import { BORN, CHANGES, check, type Entities, encodeWhole, PREVIOUS, STRIDE, VERSION, WHOLE } from './entities.js'
import { queueEvent } from './events.js'
import { writeNumber } from './fields.js'
import { type Entry, followView, recordFor, setHeld } from './places.js'
import type { Client, SentEvent, Server, Versions } from './server-state.js'
import { CHANGE, DESPAWN, END, EVENT, FIRST_ENTITY, OWN_SPAWN, RECORD, REFRESH, SPAWN, WIRE_VERSION } from './wire.js'

export const noVersions = (): Versions => ({ values: new Float64Array(16), count: 0 })

/** The bytes of records in one message, and in one for a client that did not take the last. */
const MOST_RECORD_BYTES = 64_000
const MOST_WHILE_STALLED = 1000
/** In milliseconds, from a server with a `step`. */
const LONGEST_SILENCE = 1000

// Scratch for the message at hand. It becomes the client's own only if `send` takes it.
const out: Cursor = /* @__PURE__ */ cursorOver(new Uint8Array(1024))
let next = /* @__PURE__ */ noVersions()
const spareVersions: Versions[] = []
const arrivals = /* @__PURE__ */ new IdList()
/** By entity: the last mark that it got. Each message has one for those that its client had, and one for those that it may keep. */
let marks = new Float64Array(0)
let lastMark = 0
let had = 0
let kept = 0

function sees({ context }: Entities, client: Client, eid: number): boolean {
  try {
    return !!client.sees?.(eid)
  } catch (error) {
    report(context, error)
    return false
  }
}

/** Marks the entities that a client may have now, and lists in `arrivals` those that it has not. */
function markReached({ entities }: Server, client: Client): void {
  const { has, reached } = client
  had = ++lastMark
  kept = ++lastMark
  marks = withRoom(marks, entities.state.length / STRIDE + 1)
  arrivals.count = 0
  for (let i = 0; i < has.count; i += 2) marks[has.values[i]] = had
  for (let i = 0; i < reached.count; i++) {
    const eid = reached.ids[i] | 0
    if (marks[eid] === kept || (client.sees && eid !== client.player && !sees(entities, client, eid))) continue
    if (!entities.isNetworked(eid)) continue
    if (marks[eid] !== had) push(arrivals, eid)
    marks[eid] = kept
  }
}

function keep({ state }: Entities, eid: number): void {
  next.values[next.count++] = eid
  next.values[next.count++] = state[eid * STRIDE + VERSION]
}

function writeWhole(entities: Entities, eid: number): void {
  encodeWhole(entities, eid)
  const { state, records } = entities
  copyBytes(out, records.bytes, state[eid * STRIDE + WHOLE], state[eid * STRIDE + WHOLE + 1])
}

/** One that the client has is named by how many are passed over before it, which mostly takes one byte. */
function writeEntities(server: Server, { has, player, reached }: Client): void {
  next.values = withRoom(next.values, reached.count * 2)
  next.count = 0
  for (let i = 0, passed = 0; i < has.count; i += 2) {
    const eid = has.values[i] | 0
    const known = has.values[i + 1]
    const entities = eid === player ? server.exact : server.entities
    const at = eid * STRIDE
    const isKept = marks[eid] === kept && known >= entities.state[at + BORN]
    if (isKept) {
      check(entities, eid)
      keep(entities, eid)
    } else if (marks[eid] === kept) push(arrivals, eid)
    const { state, records } = entities
    if (isKept && known === state[at + VERSION]) {
      passed++
      continue
    }
    const action = !isKept ? DESPAWN : known === state[at + PREVIOUS] ? CHANGE : REFRESH
    writeCount(out, FIRST_ENTITY + passed * 4 + action)
    passed = 0
    if (action === CHANGE) copyBytes(out, records.bytes, state[at + CHANGES], state[at + CHANGES + 1])
    else if (action === REFRESH) writeWhole(entities, eid)
  }
  for (let i = 0; i < arrivals.count; i++) {
    const eid = arrivals.ids[i] | 0
    const entities = eid === player ? server.exact : server.entities
    check(entities, eid)
    keep(entities, eid)
    if (eid === player) writeCount(out, OWN_SPAWN)
    writeCount(out, FIRST_ENTITY + eid * 4 + SPAWN)
    writeWhole(entities, eid)
  }
}

/** An event about an entity that has just gone is for those who had it. */
function isFor({ entities }: Server, client: Client, { near, life, client: only }: SentEvent): boolean {
  if (near === 0) return only === undefined || only === client
  if (marks[near] === kept && entities.state[near * STRIDE + BORN] <= life) return true
  const hasGone = !entities.isNetworked(near) || entities.state[near * STRIDE + BORN] > life
  return hasGone && client.has.values.subarray(0, client.has.count).some((value, i) => i % 2 === 0 && value === near)
}

function writeEvents(server: Server, client: Client, latest: readonly SentEvent[]): void {
  for (const event of latest) if (isFor(server, client, event)) queueEvent(client, event)
  for (const { near, json } of client.events) {
    writeCount(out, EVENT)
    writeCount(out, near)
    writeCount(out, json.length)
    copyBytes(out, json, 0, json.length)
  }
}

function writeHeader({ entities, step, tickMs, time, elapsed }: Server, client: Client): void {
  out.at = 0
  writeCount(out, WIRE_VERSION)
  writeCount(out, client.turn)
  if (client.turn === 0) {
    client.beganAt = time
    // The random number tells a new beginning from the first message coming twice.
    for (const word of [Math.random() * 2 ** 32, entities.schema.hash]) writeNumber(out, 'u32', word)
    writeNumber(out, 'f64', step ? tickMs : 0)
    for (const [field, precision] of entities.precisions.entries()) {
      if (precision === 0) continue
      writeCount(out, field + 1)
      writeNumber(out, 'f64', precision)
    }
    writeCount(out, END)
  }
  writeCount(out, time - client.beganAt)
  writeCount(out, elapsed)
  writeCount(out, client.inputs.answered)
}

function writeRecord({ source, cell }: Entry, record: Uint8Array | undefined): void {
  writeCount(out, RECORD)
  writeText(out, source.type)
  writeText(out, source.name)
  writeText(out, cell)
  writeCount(out, record?.length ?? 0)
  if (record) copyBytes(out, record, 0, record.length)
}

/** Writes the most urgent of the records that are due. Returns, for each, whether the client would then hold it. */
function writeRecords({ view, isStalled }: Client): Map<Entry, boolean> {
  const written = new Map<Entry, boolean>()
  const end = out.at + (isStalled ? MOST_WHILE_STALLED : MOST_RECORD_BYTES)
  for (const entry of view.due) {
    const record = recordFor(view, entry)
    if (!record && !view.held.has(entry)) {
      view.due.delete(entry)
      continue
    }
    // One that is larger than a whole message, as a long road may be, goes alone.
    const goesAlone = written.size === 0 && !isStalled
    const start = out.at
    if (start + (record?.length ?? 0) > end && !goesAlone) break
    writeRecord(entry, record)
    if (out.at > end && !goesAlone) {
      out.at = start
      break
    }
    written.set(entry, record !== undefined)
  }
  return written
}

export function serve(server: Server, client: Client, latest: readonly SentEvent[]): void {
  const { entities, places, time } = server
  const { view, inputs, events } = client
  const { answered } = inputs
  followView(places, view)
  markReached(server, client)
  writeHeader(server, client)
  const header = out.at
  const written = view.due.size > 0 ? writeRecords(client) : undefined
  writeEntities(server, client)
  if (latest.length + events.length > 0) writeEvents(server, client, latest)
  // An empty message tells whether a client that has stalled takes one again, and tells a client that it has missed one.
  const isDue = view.due.size > 0 || client.promised > 0 || answered !== inputs.told
  const isSilent = server.step !== undefined && time - client.sentAt >= LONGEST_SILENCE
  if (out.at === header && client.turn > 0 && !isDue && !isSilent) return
  const promised = view.due.size - (written?.size ?? 0)
  writeCount(out, END)
  writeCount(out, promised)
  const sent = next
  // `send` may serve another world, which uses the scratch too.
  next = spareVersions.pop() ?? noVersions()
  const taken = offer(entities, client, out.bytes.slice(0, out.at))
  spareVersions.push(taken ? client.has : sent)
  client.isStalled = !taken
  if (!taken) return
  client.turn++
  client.sentAt = time
  client.promised = promised
  inputs.told = answered
  if (events.length > 0) events.length = 0
  client.has = sent
  // `send` may have removed the client.
  if (!written || !places.views.has(view)) return
  for (const [entry, isHeld] of written) {
    view.due.delete(entry)
    setHeld(places, view, entry, isHeld)
  }
}

function offer({ context }: Entities, client: Client, bytes: Uint8Array<ArrayBuffer>): boolean {
  try {
    return client.send(bytes) !== false
  } catch (error) {
    report(context, error)
    return false
  }
}
