import type { World } from 'bitecs'
import { tellChanges } from '../src/core/changes.js'
import { use } from '../src/core/features.js'
import { systemContextOf } from '../src/core/hooks.js'
import { runSystem } from '../src/core/systems.js'
import type { Textures } from '../src/features/ground-textures/state.js'
import { readClipmap, texturing } from '../src/features/ground-textures/textures.js'
import { followView, holdForDetectors } from '../src/features/ground-textures/windows.js'
import { isInFirstView } from '../src/features/landscape/first-view.js'
import { serveLoads, serveTasks } from '../src/features/loading/task-queues.js'

/** Loads and frees the tiles of each ground texture: around the view that `lodMorph` has read, and in the detectors' reach. */
export function streamGroundTextures<W extends World>(world: W): W {
  const context = systemContextOf(world)
  runSystem(context, 'streamGroundTextures', streamAll, use(context, texturing))
  return world
}

function streamAll(textures: Textures): void {
  const { context, lands, list } = textures
  serveLoads(lands.loads)
  // A source or `onError` may remove one.
  for (let i = 0; i < list.length && !context.detach; i++) {
    const clipmap = readClipmap(textures, list[i])
    if (!clipmap) continue
    followView(lands, clipmap)
    holdForDetectors(lands, clipmap)
    serveTasks(clipmap.queue, isInFirstView(lands, clipmap.land))
  }
  tellChanges(context, 'texture')
}
