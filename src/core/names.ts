// A game may name a kind or a batch that it adds later, so an unknown name is no error. One that is nearly a known one is.

import { show } from '../util/checks.js'
import { type Context, reportOnce } from './context.js'

/** Whether two names differ only in case and in one letter, which may be missing. */
function isNearly(one: string, other: string): boolean {
  const [a, b] = [one.toLowerCase(), other.toLowerCase()]
  const shorter = Math.min(a.length, b.length)
  let start = 0
  while (start < shorter && a[start] === b[start]) start++
  let end = 0
  while (start + end < shorter && a.at(-1 - end) === b.at(-1 - end)) end++
  return start + end >= Math.max(a.length, b.length) - 1
}

/** Reports, once, each of `names` that is not `known`, but is nearly a known name that `names` lacks. */
export function reportMisspelt(
  context: Context,
  option: string,
  names: readonly string[],
  known: readonly string[],
): void {
  for (const name of names) {
    if (known.includes(name)) continue
    const meant = known.find((other) => !names.includes(other) && isNearly(name, other))
    if (meant)
      reportOnce(context, 'misuse', `${option} names ${show(name)}, which this world lacks. Write ${show(meant)}`)
  }
}
