import type { World } from 'bitecs'
import { tellChanges } from '../src/core/changes.js'
import type { Context } from '../src/core/context.js'
import { timeOf } from '../src/core/context.js'
import { use } from '../src/core/features.js'
import { dropHidden } from '../src/core/hiding.js'
import { systemContextOf } from '../src/core/hooks.js'
import { runSystem } from '../src/core/systems.js'
import { isInFirstView } from '../src/features/landscape/first-view.js'
import { holdForDetectors, holdForViews } from '../src/features/landscape/holds.js'
import type { Lands } from '../src/features/landscape/land.js'
import { landscaping, readLand, refineLand } from '../src/features/landscape/lands.js'
import { followRefinement } from '../src/features/landscape/tile-loads.js'
import { readViews } from '../src/features/landscape/views.js'
import { serveLoads, serveTasks } from '../src/features/loading/task-queues.js'
import { type Patches, patching, readPatch, remesh, takeUpPatches } from '../src/features/patches/patches.js'
import { detailViewerOf, viewpointOf } from '../src/features/visibility/viewers.js'
import { copyList, IdList } from '../src/util/id-list.js'

/** Loads, eases and frees the landscapes' tiles, and remeshes the patches in view whose viewer has moved. */
export function lodMorph<W extends World>(world: W): W {
  const context = systemContextOf(world)
  runSystem(context, 'lodMorph', morphAll, context)
  return world
}

function morphAll(context: Context): void {
  const patches = use(context, patching)
  const lands = use(context, landscaping)
  if (patches.members.count + patches.seen.size > 0) morphPatches(takeUpPatches(patches))
  if (lands.members.count > 0) updateLands(lands)
}

function updateLands(lands: Lands): void {
  const { context, members } = lands
  const now = timeOf(context)
  lands.elapsed = now - lands.time
  lands.time = now
  serveLoads(lands.loads)
  readViews(lands.viewers, lands.views)
  for (let i = members.count - 1; i >= 0 && !context.detach; i--) {
    const land = i < members.count ? readLand(lands, members.ids[i] | 0) : undefined
    if (!land) continue
    holdForDetectors(lands, land)
    if (land.viewsVersion !== lands.views.version) holdForViews(lands, land)
    // `onError` may have removed it.
    if (lands.byEntity[land.eid] !== land) continue
    if (refineLand(lands, land)) followRefinement(lands, land)
    serveTasks(land.tiles.queue, isInFirstView(lands, land)) // each tile that arrives becomes a LandscapeTile entity
  }
  tellChanges(context, 'heights')
}

function morphPatches(patches: Patches): void {
  const { viewers, TerrainPatch, seen, shown, states } = patches
  for (let i = 0; i < shown.count; i++) TerrainPatch.visible[shown.ids[i]] = 0
  shown.count = 0
  if (seen.size > viewers.list.length) seen.clear()
  for (let v = 0; v < viewers.list.length; v++) {
    const viewer = viewers.list[v]
    if (!seen.has(viewer.eid)) seen.set(viewer.eid, new IdList())
    const list = patches.solids.queryView(viewpointOf(viewers, viewer), seen.get(viewer.eid))
    dropHidden(viewers.hiding, list)
    if (v === 0) copyList(list, shown)
    for (let i = 0; i < list.count; i++) {
      const eid = list.ids[i] | 0
      if (states[eid]) readPatch(patches, eid)
      if (!patches.solids.has(eid)) continue
      if (v === 0) TerrainPatch.visible[eid] = 1
      remesh(patches, eid, detailViewerOf(viewers, viewer))
    }
  }
}
