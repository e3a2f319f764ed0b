import { observe, onRemove, type World } from 'bitecs'
import { streamingOf } from '../api/streaming.js'
import { timeOf } from '../core/context.js'
import { use } from '../core/features.js'
import { systemContextOf, withHooks } from '../core/hooks.js'
import { recording } from '../core/records.js'
import { recordingObjects } from '../features/objects/parts/records.js'
import { checkFunction, checkOptions } from '../util/checks.js'
import { misuse } from '../util/error.js'
import { type ClientOptions, type Receiver, receiverOf, receiving } from './client-state.js'
import { despawn, momentOf } from './copies.js'
import { decode, type Message } from './decode.js'
import { schemaOf } from './fields.js'
import { beginPlayer, createPrediction, reconcile, sendToServer } from './prediction.js'
import { showUntil } from './smoothing.js'
import { Networked } from './tags.js'
import { noteForeseen, takeRecords } from './take-records.js'
import { createPlayback, noteArrival } from './tracks.js'
import { FRESH_START, viewOfBytes } from './wire.js'

const HOOKS = ['spawn', 'despawn', 'onEvent', 'step', 'send'] as const
/** In milliseconds: how long a moment waits for a frame, as in a hidden tab; and how long until it asks again for a fresh start. */
const LONGEST_WAIT = 1000
const PATIENCE = 2000

/** The records that the server has promised. A first message, or the answer to a jump, counts as one more. */
function countAwaited({ promised, turn, own, prediction }: Receiver): number {
  const hasJumped = Boolean(own?.eid) && prediction.unanswered.some(({ isJump }) => isJump)
  return turn === 0 || hasJumped ? promised + 1 : promised
}

/** Makes a world one that takes a server's messages. Call it after `attachNearlands`. */
export function attachClient(world: World, options: ClientOptions): void {
  const { context } = streamingOf(world)
  checkOptions('attachClient', options, ['components', ...HOOKS])
  for (const name of HOOKS) if (options[name] !== undefined) checkFunction(name, options[name])
  if (use(context, receiving).receiver) misuse('this world is a client already. Call attachClient once')
  const schema = schemaOf(options.components)
  const { x, y, z } = context.settings.position
  const receiver: Receiver = {
    context,
    options,
    schema,
    turn: 0,
    beginning: undefined,
    held: [],
    byId: new Map(),
    shown: new Map(),
    byEntity: new Map(),
    own: undefined,
    axes: schema.fields.map(({ column }) => (column ? [x, y, z].indexOf(column() as typeof x) : -1)),
    isSmoothed: false,
    moments: [],
    playback: createPlayback(),
    prediction: createPrediction(),
    askedAt: NaN,
    promised: 0,
  }
  context.countAwaited = () => countAwaited(receiver)
  use(context, recordingObjects).keepsPages = true
  use(context, recording).readers.add({
    noteRecord: (source, cell, before) => noteForeseen(receiver.prediction, source, cell, before),
  })
  const stop = observe(world, onRemove(Networked), (eid: number) => {
    const copy = receiver.byEntity.get(eid)
    if (copy && receiver.byEntity.delete(eid)) copy.eid = 0
  })
  context.beforeDetach.push(() => {
    for (const copy of [...receiver.shown.values()]) despawn(receiver, copy)
  })
  context.teardown.push(stop)
  use(context, receiving).receiver = receiver
}

/** The world and the client's own player are taken at once. The others wait for their moment. */
function take(receiver: Receiver, message: Message): void {
  const { context, playback, moments } = receiver
  const { beginning, time } = message
  receiver.turn = beginning ? 1 : receiver.turn + 1
  receiver.promised = message.promised
  if (beginning) {
    showUntil(receiver, Infinity)
    Object.assign(receiver, { beginning, askedAt: NaN })
    Object.assign(playback, createPlayback())
  }
  noteArrival(playback, timeOf(context), time, message.elapsed)
  const moment = momentOf(receiver, message)
  const hasBegun = moment.spawned.some(({ isOwn }) => isOwn)
  const change = hasBegun ? -1 : moment.changes.findIndex(({ copy }) => copy.isOwn)
  if (change >= 0) moment.changes.splice(change, 1)
  takeRecords(receiver, message)
  moments.push(moment)
  showUntil(receiver, beginning || hasBegun || !receiver.isSmoothed ? Infinity : time - LONGEST_WAIT)
  const { own } = receiver
  if (own?.eid && hasBegun) beginPlayer(receiver, own.eid)
  else if (own?.eid) reconcile(receiver, own, message.answered, change >= 0)
}

function askForFreshStart(receiver: Receiver): void {
  const now = timeOf(receiver.context)
  // No message is in turn until that has come.
  receiver.turn = 0
  if (!(now - receiver.askedAt < PATIENCE) && sendToServer(receiver, FRESH_START)) receiver.askedAt = now
}

/** Takes all of a message from `sendUpdates` or, with an error, none. The first of a new connection replaces what the last left. */
export function receiveUpdate(world: World, bytes: ArrayBuffer | ArrayBufferView): void {
  const context = systemContextOf(world)
  const receiver = receiverOf(world)
  const message = decode(viewOfBytes(bytes), receiver, receiver.options.send !== undefined)
  if (message) withHooks(context, () => take(receiver, message), undefined)
  else askForFreshStart(receiver)
}
