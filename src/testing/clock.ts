import { checkFinite } from '../util/checks.js'

/** Game time that moves only when it is told to. */
export interface Clock {
  now(): number
  /** Moves time on, and runs the timers that fall due, in order. */
  advance(ms: number): void
  setTimer(callback: () => void, ms: number): void
  /** Timers that have not run yet. */
  readonly timers: number
}

export function createClock(): Clock {
  const timers: { at: number; callback: () => void }[] = []
  let time = 0
  return {
    now: () => time,
    advance(ms) {
      const end = time + checkFinite('ms', ms, 0)
      while (timers.length > 0 && timers[0].at <= end) {
        time = timers[0].at
        timers.shift()?.callback()
      }
      time = end
    },
    setTimer(callback, ms) {
      const at = time + checkFinite('ms', ms, 0)
      timers.splice(timers.findLastIndex((timer) => timer.at <= at) + 1, 0, { at, callback })
    },
    get timers() {
      return timers.length
    },
  }
}
