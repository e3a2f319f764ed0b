// One client's message: the difference between what it has taken so far and what it may have now.

import { report } from '../core/context.js'
import type { Volume } from '../features/detectors/state.js'
import { boundsOf, FORM, NO_FORM, reachOf } from '../kernels/interest/shape.js'
import { UNBOUNDED } from '../kernels/spatial/axes.js'
import { withRoom } from '../util/arrays.js'
import { IdList, push } from '../util/id-list.js'
import { type Cursor, copyBytes, cursorOver, DESPAWN, END, REFRESH, SPAWN, WIRE_VERSION, writeCount } from './bytes.js'
import type { Differences } from './differences.js'
import { BORN, CHANGES, check, type Entities, encodeWhole, PREVIOUS, STRIDE, VERSION, WHOLE } from './entities.js'
import { writeNumber } from './fields.js'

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
  /** What it has taken: so many messages, with these entities, these pieces by id, and the log up to this version. */
  turn: number
  has: Versions
  readonly pieces: Map<number, number>
  logVersion: number
}

export const noVersions = (): Versions => ({ values: new Float64Array(16), count: 0 })

// Scratch for the message at hand. It becomes the client's own only if `send` takes it.
const out: Cursor = /* @__PURE__ */ cursorOver(new Uint8Array(1024))
let next = /* @__PURE__ */ noVersions()
const spareVersions: Versions[] = []
const sentPieces = /* @__PURE__ */ new IdList()
/** By entity: the last mark that it got, and with the mark of "had" the version that the client has. */
let marks = new Float64Array(0)
let lastMark = 0
const hits = /* @__PURE__ */ new IdList()
const bounds = new Float64Array(6)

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

function writeLog({ log }: Differences, client: Client): void {
  let first = log.length
  while (first > 0 && log[first - 1].version > client.logVersion) first--
  for (let i = first; i < log.length; i++) copyBytes(out, log[i].bytes, 0, log[i].bytes.length)
}

function writePieces({ tree, local }: Differences, client: Client): void {
  sentPieces.count = 0
  for (let v = 0; v < client.volumes.length && local.length > 0; v++) {
    const { shape } = client.volumes[v]
    if (shape[FORM] === NO_FORM) continue
    boundsOf(shape, bounds)
    for (let i = 0; i < 6; i++) bounds[i] = Math.min(Math.max(bounds[i], -UNBOUNDED), UNBOUNDED)
    const { ids, count } = tree.queryBox(bounds, hits)
    for (let i = 0; i < count; i++) {
      const { entry, box } = local[ids[i]]
      const known = client.pieces.get(ids[i])
      if (known === entry.version || (known === undefined && entry.undoes) || !reachOf(shape, box, 0)) continue
      if (v > 0 && sentPieces.ids.subarray(0, sentPieces.count).includes(ids[i])) continue
      copyBytes(out, entry.bytes, 0, entry.bytes.length)
      push(sentPieces, ids[i])
    }
  }
}

export function serve(entities: Entities, differences: Differences, client: Client): void {
  if (client.logVersion < differences.forgottenUpTo) {
    client.turn = client.has.count = client.logVersion = 0
    client.pieces.clear()
  }
  out.at = 0
  writeCount(out, WIRE_VERSION)
  writeCount(out, client.turn)
  // The random number tells a new beginning from the first message coming twice.
  if (client.turn === 0)
    for (const word of [Math.random() * 2 ** 32, entities.schema.hash]) writeNumber(out, 'u32', word)
  const header = out.at
  writeLog(differences, client)
  writePieces(differences, client)
  writeEntities(entities, client)
  if (out.at === header && client.turn > 0) return
  writeCount(out, END)
  const [sent, pieces] = [next, sentPieces.count > 0 ? sentPieces.ids.slice(0, sentPieces.count) : undefined]
  // `send` may serve another world, which uses the scratch too.
  next = spareVersions.pop() ?? noVersions()
  const taken = offer(entities, client, out.bytes.slice(0, out.at))
  spareVersions.push(taken ? client.has : sent)
  if (!taken) return
  client.turn++
  client.has = sent
  client.logVersion = differences.version
  if (pieces) for (const id of pieces) client.pieces.set(id, differences.local[id].entry.version)
}

function offer({ context }: Entities, client: Client, bytes: Uint8Array): boolean {
  try {
    return client.send(bytes) !== false
  } catch (error) {
    report(context, error)
    return false
  }
}
