// What happens once, such as a shout or a hit.

import type { World } from 'bitecs'
import { checkEntity } from '../core/entities.js'
import { checkOptions } from '../util/checks.js'
import { misuse } from '../util/error.js'
import { type Client, clientOf, type SentEvent, serverOf } from './server-state.js'
import { jsonOf, LONGEST_EVENT } from './wire.js'

export interface EventOptions {
  /** To the clients that have this entity. */
  near?: number
  /** To this client. With neither, it goes to all. */
  to?: number
}

/** A client that takes no messages keeps only so many of the latest. */
const MOST_WHILE_STALLED = 256

export function queueEvent({ events, isStalled }: Client, event: SentEvent): void {
  events.push(event)
  if (isStalled && events.length > MOST_WHILE_STALLED) events.shift()
}

/** Has the next `sendUpdates` send any JSON to clients' `onEvent`. */
export function sendEvent(world: World, event: unknown, options: EventOptions = {}): void {
  const server = serverOf(world)
  checkOptions('sendEvent', options, ['near', 'to'])
  const { near, to } = options
  // An entity that is undefined by mistake must not tell everyone.
  if ('near' in options && 'to' in options) misuse('sendEvent was given both near and to. Pass one')
  if ('near' in options) checkEntity(server.streaming.context, 'near', near as number)
  const client = 'to' in options ? clientOf(server, to as number) : undefined
  server.events.push({
    json: jsonOf('event', event, LONGEST_EVENT),
    near: near ?? 0,
    client,
    life: server.entities.counter.version,
  })
}
