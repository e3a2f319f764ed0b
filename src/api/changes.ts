import type { World } from 'bitecs'
import { type Change, observingChanges } from '../core/changes.js'
import { contextOf } from '../core/context.js'
import { use } from '../core/features.js'
import { checkFunction } from '../util/checks.js'

/** Tells, in the next update, of each change that the game made to the land, its plants or a tile map. Returns what stops that. */
export function observeChanges(world: World, hear: (change: Change) => void): () => void {
  const { observers } = use(contextOf(world), observingChanges)
  const observer = { hear: checkFunction('the observer', hear) }
  observers.add(observer)
  return () => void observers.delete(observer)
}
