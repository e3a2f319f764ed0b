// A client's own player. Each input moves it at once, and is run again if the server's answer to an earlier one differs.

import { hasComponent, type World } from 'bitecs'
import { type Context, report, timeOf } from '../core/context.js'
import { peek, use } from '../core/features.js'
import { systemContextOf } from '../core/hooks.js'
import { detecting } from '../features/detectors/feature.js'
import { recordingObjects } from '../features/objects/parts/records.js'
import { EXTENT } from '../kernels/interest/shape.js'
import { bytesOf, bytesToJson, copyBytes, newCursor, writeCount } from '../util/bytes.js'
import { misuse } from '../util/error.js'
import { type Copy, type Prediction, type Receiver, receiverOf, type Unanswered } from './client-state.js'
import { applyValues } from './copies.js'
import { type Field, isSame, mapRefs, type Value } from './fields.js'
import { settleSent } from './take-records.js'
import { JUMP } from './tracks.js'
import { jsonOf, LONGEST_INPUT, WIRE_VERSION } from './wire.js'

/** In milliseconds: how far it runs ahead of the server's answers, and how much of a long frame it makes up for. */
const MOST_AHEAD = 1000
const LONGEST_FRAME = 250
/** A correction of more than so many ticks' ways is not eased. */
const MOST_EASED = JUMP * 2
const [FIRST_RUN, REPLAY] = [{ replay: false }, { replay: true }]
const shown = new Float64Array(3)
const corrected = new Float64Array(3)

export const createPrediction = (): Prediction => ({
  unanswered: [],
  unsent: undefined,
  sent: 0,
  running: 0,
  lastChanging: 0,
  places: new Map(),
  calledAt: NaN,
  frameMs: 0,
  owedMs: 0,
  before: new Float64Array(3),
  after: new Float64Array(3),
  error: new Float64Array(3),
  stride: 0,
})

function readPlace({ settings: { position } }: Context, eid: number, out: Float64Array): void {
  out[0] = position.x[eid] ?? 0
  out[1] = position.y[eid] ?? 0
  out[2] = position.z?.[eid] ?? 0
}

/** It writes only the axes that the server sends. */
export function writePlace({ context, axes }: Receiver, eid: number, place: Float64Array): void {
  const { x, y, z } = context.settings.position
  if (axes.includes(0)) x[eid] = place[0]
  if (axes.includes(1)) y[eid] = place[1]
  if (z && axes.includes(2)) z[eid] = place[2]
}

const gapOf = (a: Float64Array, b: Float64Array): number => Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2])

/** Returns whether the bytes were taken. */
export function sendToServer({ context, options }: Receiver, number: number, json?: Uint8Array): boolean {
  const out = newCursor()
  writeCount(out, WIRE_VERSION)
  writeCount(out, number)
  if (json) copyBytes(out, json, 0, json.length)
  try {
    return options.send?.(bytesOf(out)) !== false
  } catch (error) {
    report(context, error)
    return false
  }
}

/** The player's fields as the server would send them. */
function fieldsOf({ context, schema, byEntity }: Receiver, eid: number): Value[] {
  return schema.fields.map(({ column, component, holdsRefs, type }) => {
    const has = hasComponent(context.world, eid, component)
    if (!column || !has) return column ? undefined : Number(has)
    const value = column()[eid]
    if (holdsRefs) return mapRefs(value ?? (type === 'ref' ? 0 : undefined), (other) => byEntity.get(other)?.id ?? 0)
    if (type === 'f32') return Math.fround((value ?? 0) as number)
    return typeof type === 'string' ? value : structuredClone(value)
  })
}

function runInput(receiver: Receiver, player: Copy, input: Unanswered, about: typeof REPLAY): void {
  const { context, options, prediction } = receiver
  // What the game has changed by itself is no part of this input.
  settleSent(receiver)
  prediction.running = input.number
  use(context, recordingObjects).isPredicting = true
  try {
    if (player.eid) options.step?.(player.eid, bytesToJson(input.json), about)
  } catch (error) {
    report(context, error)
  }
  settleSent(receiver)
  prediction.running = 0
  use(context, recordingObjects).isPredicting = false
  input.fields = fieldsOf(receiver, player.eid)
}

/** A number is taken for an amount, and changes by as much as it did. One that was never below 0 does not go there. */
function changeAgain({ column, holdsRefs }: Field, now: Value, before: Value, after: Value): Value {
  const isAmount = typeof now === 'number' && typeof before === 'number' && typeof after === 'number'
  if (!isAmount || !column || holdsRefs) return structuredClone(after)
  const least = Math.min(now, before, after) < 0 ? -Infinity : 0
  return Math.max(now + after - before, least)
}

/**
 * A replay leaves the world alone, and so misses what changing it did to the player, such as the wood from a tree.
 * A field that the first run changed, and the replay does not, changes again as it did then.
 */
function replayInput(receiver: Receiver, player: Copy, input: Unanswered): void {
  const { first } = input
  const start = first ? fieldsOf(receiver, player.eid) : []
  runInput(receiver, player, input, REPLAY)
  if (!first || !player.eid) return
  const missed: [number, Value][] = []
  for (const [i, now] of input.fields.entries()) {
    const field = receiver.schema.fields[i]
    const isMissed = receiver.axes[i] < 0 && !isSame(first.before[i], first.after[i]) && isSame(start[i], now)
    if (isMissed) missed.push([i, changeAgain(field, now, first.before[i], first.after[i])])
    // Those that `applyValues` is not given would go back to the server's.
    else if (field.holdsRefs && now !== undefined) missed.push([i, now])
  }
  applyValues(receiver, player, missed)
  input.fields = fieldsOf(receiver, player.eid)
}

/** For a player that has just spawned. */
export function beginPlayer({ context, prediction }: Receiver, eid: number): void {
  readPlace(context, eid, prediction.after)
  prediction.before.set(prediction.after)
  prediction.error.fill(0)
  prediction.unanswered.length = 0
  prediction.unsent = undefined
}

/** The fields of the components that the server's player has. */
function latestOf({ schema }: Receiver, { latest }: Copy): [number, Value][] {
  let has = false
  return schema.fields.flatMap(({ column }, i): [number, Value][] => {
    if (!column) has = latest[i] === 1
    return has || !column ? [[i, latest[i] ?? (column ? undefined : 0)]] : []
  })
}

/** Takes the server's answer. Where that is what was foreseen, as it mostly is, there is nothing to do. */
export function reconcile(receiver: Receiver, player: Copy, answered: number, hasChanged: boolean): void {
  const { context, prediction } = receiver
  const { unanswered, before, after, error } = prediction
  const last = unanswered.splice(0, unanswered.filter(({ number }) => number <= answered).length).at(-1)
  const values = latestOf(receiver, player)
  if (last ? values.every(([i, value]) => isSame(value, last.fields[i])) : !hasChanged) return
  readPlace(context, player.eid, shown)
  applyValues(receiver, player, structuredClone(values))
  for (const input of unanswered) replayInput(receiver, player, input)
  if (!player.eid) return
  readPlace(context, player.eid, corrected)
  const isEased = gapOf(after, corrected) <= prediction.stride * MOST_EASED
  for (let axis = 0; axis < 3; axis++) {
    error[axis] = isEased ? error[axis] + after[axis] - corrected[axis] : 0
    before[axis] = isEased ? before[axis] + corrected[axis] - after[axis] : corrected[axis]
  }
  after.set(corrected)
  if (receiver.isSmoothed && isEased) writePlace(receiver, player.eid, shown)
}

/** A function gives each action once, so what it gave is kept until `send` has taken it. */
function nextInput(prediction: Prediction, given: unknown): Uint8Array {
  if (typeof given !== 'function') return jsonOf('input', given, LONGEST_INPUT)
  prediction.unsent ??= jsonOf('input', given(), LONGEST_INPUT)
  return prediction.unsent
}

function tick(receiver: Receiver, player: Copy, given: unknown): boolean {
  const { context, prediction, beginning } = receiver
  const { unanswered, before, after } = prediction
  before.set(after)
  if ((unanswered.length - 1) * (beginning?.tickMs ?? 0) >= MOST_AHEAD) return false
  const json = nextInput(prediction, given)
  const input: Unanswered = { number: prediction.sent + 1, json, fields: [], isJump: false, first: undefined }
  if (!sendToServer(receiver, input.number, json)) return false
  prediction.unsent = undefined
  prediction.sent++
  unanswered.push(input)
  writePlace(receiver, player.eid, after)
  const start = fieldsOf(receiver, player.eid)
  runInput(receiver, player, input, FIRST_RUN)
  if (prediction.lastChanging === input.number) input.first = { before: start, after: input.fields }
  readPlace(context, player.eid, after)
  const gap = gapOf(before, after)
  input.isJump = isJump(context, gap)
  if (input.isJump) before.set(after)
  else prediction.stride = Math.max(prediction.stride, gap)
  return true
}

/** A jump takes the player further than any detector here reaches, to ground whose changes the server may not have sent. */
function isJump(context: Context, gap: number): boolean {
  let reach = 0
  for (const volume of peek(context, detecting)?.volumes ?? []) reach = Math.max(reach, volume?.shape[EXTENT] ?? 0)
  return reach > 0 && gap > reach
}

/**
 * Call it in each frame. It sends the input and runs `step` once for each tick that is due, and returns how many that were.
 * If `input` is a function, that is called for each of those ticks, so it can give an action once.
 */
export function sendInput(world: World, input: unknown): number {
  const now = timeOf(systemContextOf(world))
  const receiver = receiverOf(world)
  const { prediction, own, beginning, options } = receiver
  if (!options.send) misuse('sendInput needs a send. Pass one to attachClient')
  prediction.frameMs = now - prediction.calledAt || 0
  prediction.calledAt = now
  if (!own?.eid || !beginning || !Number.isNaN(receiver.askedAt)) return 0
  const { tickMs } = beginning
  if (tickMs === 0) misuse('the server takes no inputs. Pass a step to its attachServer')
  prediction.owedMs += Math.min(prediction.frameMs, LONGEST_FRAME)
  let ticks = 0
  while (prediction.owedMs >= tickMs && own.eid) {
    prediction.owedMs -= tickMs
    if (tick(receiver, own, input)) ticks++
  }
  return ticks
}

/** This client's own entity, while it has one. */
export const playerOf = (world: World): number | undefined => receiverOf(world).own?.eid || undefined
