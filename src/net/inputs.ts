// The clients' inputs on a server: read with care, and run no faster than time passes.

import type { World } from 'bitecs'
import { report, timeOf } from '../core/context.js'
import { systemContextOf } from '../core/hooks.js'
import { bytesToJson, cursorOver, hasMore, readCount } from '../util/bytes.js'
import { misuse } from '../util/error.js'
import { type Client, clientOf, type Inputs, type Server, serverOf } from './server-state.js'
import { FRESH_START, LONGEST_INPUT, readVersion, readWhole, viewOfBytes } from './wire.js'

/** A client that has sent nothing may catch up by so many milliseconds of inputs. */
const BURST_MS = 400
/** An honest client never has this many unanswered. */
const MOST_WAITING = 256
/** Once an input has waited in each tick for so long, the line has become steadier, and one tick runs two. */
const SPARE_MS = 5000
/** More than this are left from a stall, and are worked off at once or else dropped. */
const LONGEST_WAIT_MS = 200
const FIRST_RUN = { replay: false }

export const createInputs = (): Inputs => ({
  waiting: [],
  received: 0,
  answered: 0,
  told: 0,
  credit: 1,
  spareTicks: 0,
})

function readInput(bytes: Uint8Array, inputs: Inputs, hasStep: boolean): Inputs['waiting'][number] | undefined {
  const from = cursorOver(bytes)
  if (inputs.waiting.length >= MOST_WAITING)
    throw new Error(`its client has sent more than ${MOST_WAITING} in one tick`)
  readVersion(from)
  const number = readCount(from)
  if (bytes.length - from.at > LONGEST_INPUT)
    throw new Error(`it has ${bytes.length - from.at} bytes of input, and may have ${LONGEST_INPUT}`)
  if (number === FRESH_START && !hasMore(from)) return undefined
  if (!hasStep) throw new Error('it is an input, and attachServer was given no step')
  if (number <= inputs.received) throw new Error(`it is input ${number}, which comes after ${inputs.received}`)
  return { number, input: bytesToJson(bytes.subarray(from.at)) }
}

/** Takes a message from a client's `send` or, with an error, nothing. Close the connection of one that throws. */
export function receiveInput(world: World, client: number, bytes: ArrayBuffer | ArrayBufferView): void {
  const server = serverOf(world)
  const from = clientOf(server, client)
  const { inputs } = from
  const view = viewOfBytes(bytes)
  const next = readWhole(() => readInput(view, inputs, server.step !== undefined))
  if (!next) {
    from.wantsFreshStart = true
    return
  }
  inputs.received = next.number
  inputs.waiting.push(next)
}

const isBehind = ({ waiting }: Inputs, tickMs: number): boolean =>
  (waiting.length - 1) * tickMs > Math.max(LONGEST_WAIT_MS, tickMs)

/** One a tick keeps a walk even for those who watch it. */
function countDue({ tickMs }: Server, inputs: Inputs): number {
  const spare = inputs.waiting.length - 1
  inputs.spareTicks = spare > 0 ? inputs.spareTicks + 1 : 0
  if (isBehind(inputs, tickMs)) return spare
  if (inputs.spareTicks * tickMs < SPARE_MS) return 1
  inputs.spareTicks = 0
  return 2
}

function runInputs(server: Server, client: Client, elapsed: number): void {
  const { inputs } = client
  const { tickMs, streaming } = server
  inputs.credit = Math.min(inputs.credit + elapsed / tickMs, Math.max(BURST_MS / tickMs, 2))
  // A timer may fire a little early, so an input may run on credit that is nearly there.
  for (let due = countDue(server, inputs); due > 0 && inputs.waiting.length > 0 && inputs.credit > 0; due--) {
    const { number, input } = inputs.waiting.shift() as Inputs['waiting'][number]
    inputs.credit--
    inputs.answered = number
    try {
      if (client.player) server.step?.(client.player, input, FIRST_RUN)
    } catch (error) {
      report(streaming.context, error)
    }
  }
  if (!isBehind(inputs, tickMs)) return
  const dropped = inputs.waiting.splice(0, inputs.waiting.length - 1)
  inputs.answered = dropped[dropped.length - 1].number
}

/** A system. Run it at the start of each tick. It calls `step` for each client's next input. */
export function applyInputs<W extends World>(world: W): W {
  const now = timeOf(systemContextOf(world))
  const server = serverOf(world)
  if (!server.step) misuse('applyInputs needs a step. Pass one to attachServer')
  const elapsed = server.ticks++ > 0 ? now - server.tickedAt : 0
  server.tickedAt = now
  for (const client of server.clients.values()) runInputs(server, client, elapsed)
  return world
}
