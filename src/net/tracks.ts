// Where others were a little while ago, and how long ago that should be.

/** The places that the server has sent of one entity, from the one before the present on: a time, and x, y and z. */
export interface Track {
  readonly places: number[]
  /** The greatest speed that it has kept up for two ticks. */
  usualSpeed: number
}

/** The server's time that is shown is the client's own, less a delay. */
export interface Playback {
  /** For the recent messages, in turns: when each came, and how far that was past its time. */
  readonly arrivals: number[]
  wanted: number
  delay: number
  /** The client's time at which the delay was last eased. */
  easedAt: number
}

const PLACE = 4
/** A move that is this many times as fast as those around it, and as usual, is a jump. */
export const JUMP = 5

// In milliseconds: how long an arrival counts, the most jitter that is waited out, and a reserve.
const MEMORY = 4000
const MOST_JITTER = 300
const RESERVE = 10
/** A delay that is this far off is set at once. Otherwise time runs slower or faster by these shares. */
const LEAP = 500
const SLOWER = 0.15
const FASTER = 0.05

export const createPlayback = (): Playback => ({ arrivals: [], wanted: 0, delay: NaN, easedAt: 0 })

/** The place after the one that is shown must have come, however late it is among the recent ones. */
export function noteArrival(playback: Playback, now: number, time: number, elapsed: number): void {
  const { arrivals } = playback
  arrivals.push(now, now - time)
  while (arrivals[0] < now - MEMORY || arrivals.length > 1024) arrivals.splice(0, 2)
  let [least, most] = [Infinity, -Infinity]
  for (let i = 1; i < arrivals.length; i += 2) {
    least = Math.min(least, arrivals[i])
    if (arrivals[i] > most) most = arrivals[i]
  }
  playback.wanted = Math.min(most, least + MOST_JITTER) + Math.min(elapsed, MOST_JITTER) + RESERVE
}

/** Returns the server's time to show now. */
export function playOn(playback: Playback, now: number): number {
  const ms = now - playback.easedAt
  const off = playback.wanted - playback.delay
  playback.easedAt = now
  if (Math.abs(off) < LEAP) playback.delay += Math.min(Math.max(off, -ms * FASTER), ms * SLOWER)
  else playback.delay = playback.wanted
  return now - playback.delay
}

/** From the place at an index to the next. 0 where there is none. */
function speedAt(places: readonly number[], at: number): number {
  if (at < 0 || at + PLACE >= places.length) return 0
  const x = places[at + PLACE + 1] - places[at + 1]
  const y = places[at + PLACE + 2] - places[at + 2]
  const z = places[at + PLACE + 3] - places[at + 3]
  return Math.sqrt(x * x + y * y + z * z) / (places[at + PLACE] - places[at]) || 0
}

export function addPlace(track: Track, time: number, elapsed: number, place: ArrayLike<number>): void {
  const { places } = track
  const last = places.length - PLACE
  // Nothing is sent of one that stands, so it stood until the tick before.
  if (last >= 0 && places[last] < time - elapsed)
    places.push(time - elapsed, places[last + 1], places[last + 2], places[last + 3])
  places.push(time, place[0], place[1], place[2])
  const kept = Math.min(speedAt(places, places.length - PLACE * 2), speedAt(places, places.length - PLACE * 3))
  track.usualSpeed = Math.max(track.usualSpeed, kept)
}

/** Forgets the places before a time, but for two. */
export function forgetBefore({ places }: Track, time: number): void {
  while (places.length > PLACE * 2 && places[PLACE * 2] <= time) {
    places.copyWithin(0, PLACE)
    places.length -= PLACE
  }
}

/** Writes where it was at a time. A jump happens at its end. */
export function placeAt(track: Track, time: number, out: Float64Array): void {
  const { places } = track
  forgetBefore(track, time)
  const at = places.length > PLACE && places[PLACE] <= time ? PLACE : 0
  const around = Math.max(speedAt(places, at - PLACE), speedAt(places, at + PLACE), track.usualSpeed)
  const speed = speedAt(places, at)
  const isMoving = speed > 0 && speed <= around * JUMP && time > places[at]
  const share = isMoving ? (time - places[at]) / (places[at + PLACE] - places[at]) : 0
  for (let axis = 0; axis < 3; axis++) {
    const from = places[at + 1 + axis]
    out[axis] = isMoving ? from + (places[at + PLACE + 1 + axis] - from) * share : from
  }
}
