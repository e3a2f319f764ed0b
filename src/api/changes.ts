import type { World } from 'bitecs'
import { type Change, observingChanges } from '../core/changes.js'
import { use } from '../core/features.js'
import { recordingObjects } from '../features/objects/parts/records.js'
import { checkFunction } from '../util/checks.js'
import { streamingOf } from './streaming.js'

/** Tells, in the next update, of each change that the game made to the land, its plants, a tile map or the objects. Returns what stops that. */
export function observeChanges(world: World, hear: (change: Change) => void): () => void {
  const { context } = streamingOf(world)
  const { observers } = use(context, observingChanges)
  use(context, recordingObjects)
  const observer = { hear: checkFunction('the observer', hear) }
  observers.add(observer)
  return () => void observers.delete(observer)
}
