// A field with a precision is a whole number of steps. What is sent is how much its change differs from its last one, which
// for a steady mover is next to nothing. Both sides add the same whole numbers, so nothing drifts.

import { type Cursor, readCount, writeCount } from '../util/bytes.js'
import { readValue, writeNumber } from './fields.js'

/** Anything larger, and NaN, goes as a 0 and an f64. */
export const MOST_STEPS = 2 ** 33

export function writeSteps(out: Cursor, steps: number): void {
  if (Math.abs(steps) < MOST_STEPS) writeCount(out, steps < 0 ? -steps * 2 : steps * 2 + 1)
  else writeInFull(out, steps)
}

export function writeInFull(out: Cursor, steps: number): void {
  writeCount(out, 0)
  writeNumber(out, 'f64', steps)
}

const stepsOf = (count: number): number => (count % 2 === 0 ? -count / 2 : (count - 1) / 2)

function readSteps(from: Cursor): number {
  const count = readCount(from)
  return count === 0 ? (readValue(from, 'f64') as number) : stepsOf(count)
}

/** Gives a field's steps and its last change; or, as one number, how much its change differs from the last. */
export function readStepped(from: Cursor, isWhole: boolean): number | number[] {
  if (isWhole) return [readSteps(from), readSteps(from)]
  const count = readCount(from)
  return count === 0 ? [readValue(from, 'f64') as number, 0] : stepsOf(count)
}
