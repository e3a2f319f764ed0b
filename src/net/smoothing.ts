// What a client shows in a frame: others as of a little while ago, and its own player between two ticks.

import type { World } from 'bitecs'
import { timeOf } from '../core/context.js'
import { systemContextOf, withHooks } from '../core/hooks.js'
import { type Moment, type Receiver, receiverOf } from './client-state.js'
import { show } from './copies.js'
import { writePlace } from './prediction.js'
import { placeAt, playOn } from './tracks.js'

/** A correction halves in so many milliseconds. */
const HALF_LIFE = 60
const place = new Float64Array(3)

export function showUntil(receiver: Receiver, time: number): void {
  const { moments } = receiver
  while (moments.length > 0 && moments[0].time <= time) show(receiver, moments.shift() as Moment)
}

/** It is a frame ahead, so that the frame of a tick shows a part of that tick's move. */
function placeOwn({ prediction, beginning }: Receiver, now: number, ms: number): void {
  const { before, after, error, owedMs, frameMs, calledAt } = prediction
  const passed = (owedMs + frameMs + now - calledAt) / (beginning?.tickMs ?? 0)
  const share = Number.isNaN(passed) ? 1 : Math.min(passed, 1)
  for (let axis = 0; axis < 3; axis++) {
    error[axis] = Math.abs(error[axis]) > 1e-6 ? error[axis] * 0.5 ** (ms / HALF_LIFE) : 0
    place[axis] = after[axis] + (before[axis] - after[axis]) * (1 - share) + error[axis]
  }
}

function smoothAll(receiver: Receiver): void {
  const { context, playback } = receiver
  const now = timeOf(context)
  const ms = Math.max(now - playback.easedAt, 0)
  const time = playOn(playback, now)
  receiver.isSmoothed = true
  showUntil(receiver, time)
  for (const { eid, isOwn, track } of receiver.byEntity.values()) {
    if (isOwn) placeOwn(receiver, now, ms)
    else if (track.places.length > 0) placeAt(track, time, place)
    else continue
    writePlace(receiver, eid, place)
  }
}

/** A system. Run it in each frame, before `updateNearlands`. It writes the position of each of the server's entities. */
export function smoothEntities<W extends World>(world: W): W {
  withHooks(systemContextOf(world), smoothAll, receiverOf(world))
  return world
}
