// One client's message: the difference between what it has taken so far and what it may have now.

import { report } from '../core/context.js'
import type { Volume } from '../features/detectors/state.js'
import { withRoom } from '../util/arrays.js'
import { type Cursor, copyBytes, cursorOver, writeCount, writeText } from '../util/bytes.js'
import type { IdList } from '../util/id-list.js'
import { BORN, CHANGES, check, type Entities, encodeWhole, PREVIOUS, STRIDE, VERSION, WHOLE } from './entities.js'
import { writeNumber } from './fields.js'
import { type Entry, followView, type Places, recordFor, setHeld, type View } from './places.js'
import { DESPAWN, END, RECORD, REFRESH, SPAWN, WIRE_VERSION } from './wire.js'

/** An entity and its version, in turns. */
interface Versions {
  values: Float64Array
  count: number
}

export interface Client {
  readonly eid: number
  readonly volumes: readonly Volume[]
  readonly send: (bytes: Uint8Array) => unknown
  readonly sees: ((eid: number) => boolean) | undefined
  /** This tick's entities in its reach. One may stand there twice. */
  readonly reached: IdList
  /** What it has taken: so many messages, with these entities and these records. */
  turn: number
  has: Versions
  readonly view: View
  /** It did not take the last message that it was offered. */
  isStalled: boolean
}

export const noVersions = (): Versions => ({ values: new Float64Array(16), count: 0 })

/** The bytes of records in one message, and in one for a client that did not take the last. */
const MOST_RECORD_BYTES = 64_000
const MOST_WHILE_STALLED = 1000

// Scratch for the message at hand. It becomes the client's own only if `send` takes it.
const out: Cursor = /* @__PURE__ */ cursorOver(new Uint8Array(1024))
let next = /* @__PURE__ */ noVersions()
const spareVersions: Versions[] = []
/** By entity: the last mark that it got, and with the mark of "had" the version that the client has. */
let marks = new Float64Array(0)
let lastMark = 0

function sees({ context }: Entities, client: Client, eid: number): boolean {
  try {
    return !!client.sees?.(eid)
  } catch (error) {
    report(context, error)
    return false
  }
}

function writeEntities(entities: Entities, client: Client): void {
  const { has, reached } = client
  const [had, kept] = [++lastMark, ++lastMark]
  marks = withRoom(marks, (entities.state.length / STRIDE) * 2 + 2)
  next.values = withRoom(next.values, reached.count * 2)
  next.count = 0
  for (let i = 0; i < has.count; i += 2) {
    marks[has.values[i] * 2] = had
    marks[has.values[i] * 2 + 1] = has.values[i + 1]
  }
  for (let i = 0; i < reached.count; i++) {
    const eid = reached.ids[i] | 0
    if (marks[eid * 2] === kept || (client.sees && !sees(entities, client, eid)) || !entities.isNetworked(eid)) continue
    check(entities, eid)
    const { state, records } = entities
    const at = eid * STRIDE
    const known = marks[eid * 2] === had ? marks[eid * 2 + 1] : 0
    marks[eid * 2] = kept
    next.values[next.count++] = eid
    next.values[next.count++] = state[at + VERSION]
    if (known === state[at + PREVIOUS]) copyBytes(out, records.bytes, state[at + CHANGES], state[at + CHANGES + 1])
    else if (known !== state[at + VERSION]) {
      encodeWhole(entities, eid)
      writeCount(out, eid * 4 + (known < state[at + BORN] ? SPAWN : REFRESH))
      copyBytes(out, records.bytes, state[at + WHOLE], state[at + WHOLE + 1])
    }
  }
  for (let i = 0; i < has.count; i += 2)
    if (marks[has.values[i] * 2] === had) writeCount(out, has.values[i] * 4 + DESPAWN)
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

export function serve(entities: Entities, places: Places, client: Client): void {
  const { view } = client
  followView(places, view)
  out.at = 0
  writeCount(out, WIRE_VERSION)
  writeCount(out, client.turn)
  // The random number tells a new beginning from the first message coming twice.
  if (client.turn === 0)
    for (const word of [Math.random() * 2 ** 32, entities.schema.hash]) writeNumber(out, 'u32', word)
  const header = out.at
  const written = view.due.size > 0 ? writeRecords(client) : undefined
  writeEntities(entities, client)
  // An empty message tells whether a client that has stalled takes one again.
  if (out.at === header && client.turn > 0 && view.due.size === 0) return
  writeCount(out, END)
  const sent = next
  // `send` may serve another world, which uses the scratch too.
  next = spareVersions.pop() ?? noVersions()
  const taken = offer(entities, client, out.bytes.slice(0, out.at))
  spareVersions.push(taken ? client.has : sent)
  client.isStalled = !taken
  if (!taken) return
  client.turn++
  client.has = sent
  // `send` may have removed the client.
  if (!written || !places.views.has(view)) return
  for (const [entry, isHeld] of written) {
    view.due.delete(entry)
    setHeld(places, view, entry, isHeld)
  }
}

function offer({ context }: Entities, client: Client, bytes: Uint8Array): boolean {
  try {
    return client.send(bytes) !== false
  } catch (error) {
    report(context, error)
    return false
  }
}
