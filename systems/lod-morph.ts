import type { World } from 'bitecs'
import { checkPositive } from '../src/spatial/checks.js'
import { classifyBox, OUTSIDE } from '../src/spatial/frustum.js'
import { aimLens } from '../src/terrain/blend.js'
import { buildMesh } from '../src/terrain/mesher.js'
import type { PatchState } from '../src/world/patches.js'
import { stateOf, type WorldState } from '../src/world/state.js'
import { viewpointOf } from '../src/world/viewers.js'

/** Remeshes the patches that some viewer sees, if the primary view or its `pixelError` has changed since they were. */
export function lodMorph<W extends World>(world: W): W {
  const state = stateOf(world)
  const list = state.patches?.list
  for (let i = 0; list && i < list.length; i++) updatePatch(state, list[i])
  return world
}

function sees(state: WorldState, viewer: number, box: Float64Array): boolean {
  const { frustum } = viewpointOf(state, state.viewers[viewer])
  return classifyBox(frustum, box, 0, frustum.mask) !== OUTSIDE
}

function updatePatch(state: WorldState, patch: PatchState): void {
  const { viewers } = state
  const { TerrainPatch, Viewer } = state.components
  const { eid } = patch
  const { box, data } = TerrainPatch.terrain[eid]
  let seen = viewers.length > 0 && sees(state, 0, box)
  TerrainPatch.visible[eid] = +seen
  for (let viewer = 1; !seen && viewer < viewers.length; viewer++) seen = sees(state, viewer, box)
  if (!seen) return

  const primary = viewers[0]
  const viewpoint = viewpointOf(state, primary)
  const pixelError = Viewer.pixelError[primary.eid]
  // All viewers draw the one mesh, so it can be culled only while there is no other.
  const culled = patch.cull && viewers.length === 1
  if (
    viewpoint.version === 0 ||
    (patch.view === primary.serial && patch.pixelError === pixelError && patch.culled === culled)
  )
    return
  if (!(pixelError > 0 && pixelError < Infinity)) checkPositive('Viewer.pixelError', pixelError)
  patch.view = primary.serial
  patch.pixelError = pixelError
  patch.culled = culled
  const mesh = TerrainPatch.mesh[eid]
  mesh.lens.pixelError = pixelError
  aimLens(mesh.lens, data, viewpoint)
  buildMesh(data, mesh, culled ? viewpoint.frustum : undefined)
  TerrainPatch.version[eid]++
}
