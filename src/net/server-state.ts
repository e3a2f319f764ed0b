// The state of a server, and of each of its clients.

import type { World } from 'bitecs'
import { contextOf } from '../core/context.js'
import { refuseEntity } from '../core/entities.js'
import { defineFeature, peek } from '../core/features.js'
import type { Volume } from '../features/detectors/state.js'
import type { Streaming } from '../features/objects/state.js'
import { misuse } from '../util/error.js'
import type { IdList } from '../util/id-list.js'
import type { IdSet } from '../util/id-set.js'
import type { Entities } from './entities.js'
import type { Places, View } from './places.js'
import type { Step } from './wire.js'

/** An entity and its version, in turns, in the order in which the client got them. */
export interface Versions {
  values: Float64Array
  count: number
}

export interface SentEvent {
  readonly json: Uint8Array
  /** The entity that it is about, or 0. */
  readonly near: number
  /** The last version that any entity had got by then. One that was born later only has its id. */
  readonly life: number
  /** The only one to get it, if any. */
  readonly client: Client | undefined
}

/** A client's inputs, which wait here so that each tick gets one although they come unevenly. */
export interface Inputs {
  readonly waiting: { readonly number: number; readonly input: unknown }[]
  /** The last that has come, the last that was run or dropped, and the last that the client was told so of. */
  received: number
  answered: number
  told: number
  /** How many may run, by the time that has passed. */
  credit: number
  /** For so many ticks, more have waited than were needed. */
  spareTicks: number
}

export interface Client {
  readonly eid: number
  readonly volumes: readonly Volume[]
  readonly send: (bytes: Uint8Array<ArrayBuffer>) => unknown
  readonly sees: ((eid: number) => boolean) | undefined
  /** Its own entity, or 0. */
  player: number
  readonly inputs: Inputs
  /** Those that it has not taken yet. */
  readonly events: SentEvent[]
  /** This tick's entities in its reach. One may stand there twice. */
  readonly reached: IdList
  /** What it has taken: so many messages, with these entities and these records. */
  turn: number
  has: Versions
  view: View
  /** It did not take the last message that it was offered. */
  isStalled: boolean
  wantsFreshStart: boolean
  /** The server's time of its first and its last message. */
  beganAt: number
  sentAt: number
  /** How many records its last message said would follow. */
  promised: number
}

export interface Server {
  /** As all see them, and as a player's own client does. */
  readonly entities: Entities
  readonly exact: Entities
  readonly streaming: Streaming
  readonly places: Places
  readonly near: IdSet
  readonly everywhere: IdSet
  /** Those that were tagged `Networked` since the last tick. */
  readonly unchecked: IdSet
  readonly clients: Map<number, Client>
  /** By detector: the clients that have it. */
  readonly byDetector: (Client[] | undefined)[]
  readonly ClientTag: object
  readonly PlayerTag: object
  warned: boolean

  readonly step: Step | undefined
  readonly tickMs: number
  /** The calls of `applyInputs`, and the game time of the last. */
  ticks: number
  tickedAt: number
  /** In whole milliseconds, at this `sendUpdates`, and since the one before. With a `step`, it counts ticks. */
  time: number
  elapsed: number
  /** Since the last `sendUpdates`. */
  readonly events: SentEvent[]
}

export const serving = /* @__PURE__ */ defineFeature((): { server?: Server } => ({}))

export const serverOf = (world: World): Server =>
  peek(contextOf(world), serving)?.server ??
  misuse('this world is no server. Call attachServer(world, { components }) first')

export const clientOf = ({ clients }: Server, eid: number): Client =>
  clients.get(eid) ?? refuseEntity('client', eid, 'addClient')
