import { messageOf, show } from './checks.js'
import { misuse } from './error.js'

/** Refuses what `JSON.stringify` would change in silence: a Map, a Date, NaN, a function, a hole in an array. */
function keepOnlyJson(this: Record<string, unknown>, key: string, converted: unknown): unknown {
  const value = this[key]
  if (value === undefined && !Array.isArray(this)) return undefined
  const tag = Object.prototype.toString.call(value).slice(8, -1)
  const plain = tag === 'Number' ? Number.isFinite(value) : /^(Object|Array|String|Boolean|Null)$/.test(tag)
  if (plain) return converted
  throw new Error(`${key ? show(key) : 'it'} is ${typeof value === 'object' ? `a ${tag}` : show(value)}`)
}

export function toJson(name: string, value: unknown): string {
  try {
    return JSON.stringify(value, keepOnlyJson)
  } catch (error) {
    const cause = messageOf(error).split('\n')[0]
    misuse(`${name} must be JSON, but ${cause}. Use plain objects, arrays, strings and numbers`)
  }
}
