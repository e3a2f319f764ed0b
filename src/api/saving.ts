import type { World } from 'bitecs'
import { withHooks } from '../core/hooks.js'
import { restoreSnapshot, type SavedState, takeSnapshot } from '../features/saving/snapshot.js'
import { streamingOf } from './streaming.js'

/** Runs `save` for all that is spawned, and returns every difference from the world as the game adds it. */
export function saveState(world: World): SavedState {
  const streaming = streamingOf(world)
  let save: SavedState | undefined
  const work = (): void => {
    save = takeSnapshot(streaming)
  }
  withHooks(streaming.context, work, undefined)
  return save as SavedState
}

/** Takes all of a save or, with an error, none. Call it before anything has spawned, before or after `addObjects`. */
export function loadState(world: World, save: unknown): void {
  const streaming = streamingOf(world)
  withHooks(streaming.context, () => restoreSnapshot(streaming, save), undefined)
}
