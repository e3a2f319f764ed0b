// Changes go by a map's name, which is its file's. A bundler gives a file a new name whenever it changes.

import { use } from '../../core/features.js'
import type { Key } from '../../core/objects.js'
import { recording, reportUnfit } from '../../core/records.js'
import { show } from '../../util/checks.js'
import { keyOf } from '../objects/table.js'
import type { LiveMap } from './state.js'

/** What Vite, webpack, Parcel and esbuild put before a file's extension. */
const HASH = /(-[\w-]{8}|[-.][0-9a-f]{8,32})(\.\w+)$/

/** A file may have had no hash before, as on a dev server. */
const withoutHash = (name: string): string => name.replace(HASH, '$2')

/** Tells "farm-Dq71mLc0.tmj" and "farm.9f86d081.tmj" from "level-dungeon1.tmj" and "level-CaveEast.tmj". */
function hasHash(name: string): boolean {
  const hash = HASH.exec(name)?.[1].slice(1) ?? ''
  const capitals = hash.slice(1).replace(/[^A-Z]/g, '').length
  return /^(?=.*[a-f])(?=.*\d)[0-9a-f]+$/.test(hash) || capitals >= 2 || (capitals === 1 && /\d/.test(hash))
}

/** Reports the changes that wait for a map whose name differs from this one's by a hash alone. */
export function reportFormerNames({ streaming, name, source }: LiveMap, others: readonly LiveMap[]): void {
  const { context, differences, table } = streaming
  const names = new Set<string>()
  for (const other of use(context, recording).sources.values())
    if (other.type === 'tiles' && other.records.size > 0) names.add(other.name)
  const stem = withoutHash(name).replace(/\.\w+$/, '')
  // An object's key begins with its map's name.
  const noteKey = (key: Key | undefined): void => {
    if (typeof key === 'string' && key.startsWith(stem) && key.includes('#')) names.add(key.slice(0, key.indexOf('#')))
  }
  for (const key of differences.destroyed.keys()) noteKey(key)
  for (const key of differences.saved.keys()) noteKey(key)
  for (const index of differences.kept) noteKey(keyOf(table, index))
  if (names.has(name) || source.dirty.size > 0) return
  for (const former of names) {
    const differsByHash = withoutHash(former) === withoutHash(name) && (hasHash(former) || hasHash(name))
    if (!differsByHash || others.some((other) => other.name === former)) continue
    const problem = `the save has changes for the map ${show(former)}, and the game has added ${show(name)} instead`
    const fix = `If that is the same map, pass { name: ${show(former)} } to readTiled from now on. The save keeps them`
    reportUnfit(context, `${problem}. ${fix}`)
  }
}
