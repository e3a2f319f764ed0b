// The state of a client.

import type { World } from 'bitecs'
import { type Context, contextOf } from '../core/context.js'
import { defineFeature, peek } from '../core/features.js'
import type { Batch, Source } from '../core/records.js'
import { misuse } from '../util/error.js'
import type { Expected, NetworkedObject } from './decode.js'
import type { Field, Value } from './fields.js'
import type { Playback, Track } from './tracks.js'
import type { Step } from './wire.js'

export interface ClientOptions {
  /** The same names, fields and types as the server's. */
  components: Readonly<Record<string, object>>
  /** The entity has its components, and the tag `Networked`. `object` is set for one that the server streams. */
  spawn?(eid: number, object: NetworkedObject | undefined): void
  /** The library removes the entity afterwards. */
  despawn?(eid: number, object: NetworkedObject | undefined): void
  /** Hears what `sendEvent` sent. `near` is the entity that it is about, if that is here. */
  onEvent?(event: unknown, near: number | undefined): void
  /** The server's own, with which `sendInput` moves this client's player at once. */
  step?: Step
  /** Sends bytes to the server's `receiveInput`. False means that they were not taken. */
  send?(bytes: Uint8Array<ArrayBuffer>): unknown
}

/** One life of one of the server's entities. */
export interface Copy {
  readonly id: number
  readonly isOwn: boolean
  /** 0 until its moment has come, and once it has gone. */
  eid: number
  readonly object: NetworkedObject | undefined
  /** Its references, in the server's ids. */
  readonly refs: Map<Field, Value>
  /** By field, as last received. One with a precision is its steps and its last change. */
  readonly latest: Value[]
  readonly track: Track
}

/** What one message does to the entities. */
export interface Moment {
  /** The server's. */
  readonly time: number
  readonly gone: Copy[]
  readonly spawned: Copy[]
  readonly changes: { readonly copy: Copy; readonly values: [number, Value][] }[]
  readonly events: { readonly event: unknown; readonly near: Copy | undefined }[]
}

/** An input that the server has not answered, and the player's fields after it. */
export interface Unanswered {
  readonly number: number
  readonly json: Uint8Array
  fields: Value[]
  /** Its first run was a teleport. */
  isJump: boolean
  /** If that first run changed the world: the player's fields before it and after it. */
  first: { before: Value[]; after: Value[] } | undefined
}

/** A place that `step` has changed here: the server's records of it, which stand again once this input is answered. */
export interface Foreseen {
  readonly records: Batch
  until: number
}

export interface Prediction {
  readonly unanswered: Unanswered[]
  /** An input that `send` has not taken. */
  unsent: Uint8Array | undefined
  /** The last input that was sent, and the one that `step` is running, or 0. */
  sent: number
  running: number
  /** The last input that has changed the world. */
  lastChanging: number
  readonly places: Map<Source, Map<string, Foreseen>>
  /** The game time of the last `sendInput`, the milliseconds since the one before, and those since the last tick. */
  calledAt: number
  frameMs: number
  owedMs: number
  /** The player's position before and after the last tick, and what is left of its corrections. */
  readonly before: Float64Array
  readonly after: Float64Array
  readonly error: Float64Array
  /** The longest way that a tick has moved it. */
  stride: number
}

export interface Receiver extends Expected {
  readonly context: Context
  readonly options: ClientOptions
  held: Copy[]
  readonly byId: Map<number, Copy>
  /** Those whose moment has come: by the server's id, and by their own. */
  readonly shown: Map<number, Copy>
  readonly byEntity: Map<number, Copy>
  own: Copy | undefined
  /** By field: its axis of the world's position, or -1. */
  readonly axes: readonly number[]
  /** Set by the first `smoothEntities`. From then on, moments wait for their time. */
  isSmoothed: boolean
  readonly moments: Moment[]
  readonly playback: Playback
  readonly prediction: Prediction
  /** The game time at which it asked for a fresh start that has not come, or NaN. */
  askedAt: number
  /** How many records the last message said would follow. */
  promised: number
}

export const receiving = /* @__PURE__ */ defineFeature((): { receiver?: Receiver } => ({}))

export const receiverOf = (world: World): Receiver =>
  peek(contextOf(world), receiving)?.receiver ??
  misuse('this world is no client. Call attachClient(world, { components }) first')
