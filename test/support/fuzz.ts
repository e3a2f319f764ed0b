import { seeded } from './random.ts'

export const FUZZ_RUNS = Number(process.env.NEARLANDS_FUZZ_RUNS ?? 300)
const WORDS = [
  '-1',
  '0',
  '1e999',
  '4294967296',
  '99999999',
  'null',
  '[]',
  '{}',
  '""',
  '"x"',
  '0.5',
  'true',
  '__proto__',
]

/** A damaged copy: cut, with bytes changed, doubled or dropped, or with one value replaced by a troublesome one. */
export function mutate(bytes, seed) {
  const random = seeded(seed)
  const [at, length] = [random.int(bytes.length), 1 + random.int(20)]
  const text = Buffer.from(bytes).toString('latin1')
  const value = random.pick([...text.matchAll(/-?\d+(\.\d+)?|"\w*"(?!:)/g)]) ?? { index: 0, 0: '' }
  const damaged = random.pick([
    () => text.slice(0, at),
    () => text.slice(0, at) + String.fromCharCode(random.int(256)) + text.slice(at + 1),
    () => text.slice(0, at + length) + text.slice(at),
    () => text.slice(0, at) + text.slice(at + length),
    () => text.slice(0, value.index) + random.pick(WORDS) + text.slice(value.index + value[0].length),
    () => text.slice(0, value.index) + random.pick(WORDS) + text.slice(value.index + value[0].length),
  ])()
  return Buffer.from(damaged, 'latin1')
}

/** A refusal must be the reader's own, not a crash that it wrapped. */
export const isCleanError = (error) =>
  /^nearlands: cannot read /.test(error.message) &&
  !(error.cause instanceof TypeError || error.cause instanceof RangeError) &&
  !/Cannot read prop|is not a function|not iterable/.test(error.message)
