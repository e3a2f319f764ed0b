import { misuse, NearlandsError } from './error.js'

/** A value as an error message shows it. */
export function show(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value)
  if (typeof value === 'function') return 'a function'
  if (typeof value === 'bigint') return `${value}n`
  if (typeof value !== 'object' || value === null) return String(value)
  if (value instanceof Promise) return 'a promise (only load may be async)'
  if (!Array.isArray(value) && !ArrayBuffer.isView(value)) return 'an object'
  const items = value as ArrayLike<unknown>
  if (!(items.length <= 6)) return `an array of ${items.length}`
  return `[${Array.from(items, (item) => (typeof item === 'object' && item ? '…' : show(item))).join(', ')}]`
}

export function refuse(name: string, value: unknown, expected: string): never {
  misuse(`${name} must be ${expected}, but is ${show(value)}`)
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : typeof error === 'string' ? error : show(error)
}

/** An error's words, to put in a sentence. */
export const detailOf = (error: unknown): string => (error instanceof NearlandsError ? error.detail : messageOf(error))

export function checkFinite(name: string, value: unknown, least = -Infinity): number {
  if (Number.isFinite(value) && (value as number) >= least) return value as number
  return refuse(name, value, least === -Infinity ? 'a finite number' : `a finite number, ${least} or more`)
}

export function checkPositive(name: string, value: unknown): number {
  return Number.isFinite(value) && (value as number) > 0 ? (value as number) : refuse(name, value, 'a number above 0')
}

export function checkInteger(name: string, value: unknown, least: number): number {
  if (Number.isSafeInteger(value) && (value as number) >= least) return value as number
  return refuse(name, value, `a whole number, ${least} or more`)
}

/** A limit that Infinity turns off. */
export function checkLimit(name: string, value: unknown, least = 0): number {
  if (typeof value === 'number' && value >= least) return value
  return refuse(name, value, `${least} or more (Infinity for no limit)`)
}

export function checkChoice<T extends string>(name: string, value: T, choices: readonly T[]): T {
  return choices.includes(value) ? value : refuse(name, value, choices.map(show).join(' or '))
}

export function checkNames(name: string, value: readonly string[]): readonly string[] {
  return Array.isArray(value) && value.every((item) => typeof item === 'string')
    ? value
    : refuse(name, value, 'an array of names')
}

export function checkFunction<T>(name: string, value: T): T {
  return typeof value === 'function' ? value : refuse(name, value, 'a function')
}

/** Catches a misspelt option, which would otherwise fall back to its default in silence. */
export function checkOptions(name: string, options: unknown, known: readonly string[]): void {
  if (typeof options !== 'object' || options === null) refuse(`the options of ${name}`, options, 'an object')
  for (const key in options) {
    if (!known.includes(key)) misuse(`${name} has no option ${show(key)}. Use ${known.join(', ')}`)
  }
}
