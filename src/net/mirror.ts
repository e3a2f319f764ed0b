// The client's copy of how the server's world differs.

import { destroyObject, removeObject } from '../api/objects.js'
import type { Context } from '../core/context.js'
import { use } from '../core/features.js'
import type { Key } from '../core/objects.js'
import { keeping, noParts } from '../core/saved-parts.js'
import { stamping } from '../features/stamps/stamps.js'
import type { Message, PieceRecord } from './decode.js'

export interface Mirror {
  readonly context: Context
  /** By name: the pieces that hold something, for a new beginning to empty. */
  readonly filled: Map<string, Omit<PieceRecord, 'parts'>>
  /** By name: those that wait for the game to add their landscape, texture, scatter or map. */
  readonly waiting: Map<string, PieceRecord>
  readonly destroyed: Set<Key>
}

export function createMirror(context: Context): Mirror {
  const mirror: Mirror = { context, filled: new Map(), waiting: new Map(), destroyed: new Set() }
  context.afterHooks.push(() => mirror.waiting.size > 0 && !context.detach && placeWaiting(mirror))
  return mirror
}

function placeWaiting({ context, waiting }: Mirror): void {
  const holders = use(context, keeping).keepers.flatMap((keeper) => keeper.holders())
  const byName = new Map(holders.map((holder) => [`${holder.type} ${holder.name}`, holder]))
  for (const [name, { holder, at, parts }] of waiting)
    if (byName.has(holder) && waiting.delete(name)) byName.get(holder)?.replace(at, parts)
}

export function takeDifferences(mirror: Mirror, { beginning, pieces, keys }: Message): void {
  const { context, filled, waiting, destroyed } = mirror
  const emptied =
    beginning === undefined ? [] : Array.from(filled.values(), (piece) => ({ ...piece, parts: noParts() }))
  for (const piece of [...emptied, ...pieces]) {
    const { holder, at, parts } = piece
    const name = `${holder} ${JSON.stringify(at)}`
    if (parts.stamps.length > 0) use(context, stamping)
    if (Object.values(parts).some((list) => list.length > 0)) filled.set(name, { holder, at })
    else filled.delete(name)
    // In the order of the last word on each, since a stamp may take the place of another with its key.
    waiting.delete(name)
    waiting.set(name, piece)
  }
  if (waiting.size > 0) placeWaiting(mirror)
  const freed = beginning === undefined ? [] : Array.from(destroyed, (key) => [key, false] as const)
  for (const [key, isDestroyed] of new Map([...freed, ...keys])) {
    if (isDestroyed && destroyed.size < destroyed.add(key).size) destroyObject(context.world, key)
    else if (!isDestroyed && destroyed.delete(key)) removeObject(context.world, key)
  }
}
