import type { World } from 'bitecs'
import { lodMorph } from '../../systems/lod-morph.js'
import { patchComponent } from '../core/components.js'
import { contextOf } from '../core/context.js'
import { checkEntity, refuseEntity } from '../core/entities.js'
import { use } from '../core/features.js'
import { addOwnEntity } from '../core/tracking.js'
import { checkTerrain, patching, readPatch, takeUpPatches } from '../features/patches/patches.js'
import { chosenViewer } from '../features/visibility/viewers.js'
import type { Terrain } from '../kernels/terrain/terrain.js'
import type { TerrainMesh } from '../kernels/terrain/terrain-mesh.js'
import { checkOptions } from '../util/checks.js'
import { IdList } from '../util/id-list.js'

export interface TerrainPatchOptions {
  /** The patch goes when this entity does. */
  owner?: number
  /** Leaves out of the mesh what the viewer cannot see, as long as there is only one viewer. Default false. */
  cull?: boolean
}

const NOTHING = new IdList()

/** Returns a new entity, whose mesh `lodMorph` keeps. It throws if a loaded neighbour's border or settings disagree. */
export function addTerrainPatch(world: World, terrain: Terrain, options: TerrainPatchOptions = {}): number {
  const context = contextOf(world)
  const patches = takeUpPatches(use(context, patching))
  checkOptions('addTerrainPatch', options, ['owner', 'cull'])
  checkTerrain(patches, terrain)
  const { owner, cull } = options
  if (owner !== undefined) checkEntity(context, 'owner', owner)
  context.systems.lodMorph = lodMorph
  const eid = addOwnEntity(use(context, patchComponent), { terrain, owner: owner ?? 0, cull: cull ? 1 : 0 })
  readPatch(patches, eid)
  return eid
}

/** The patches that a viewer saw at the last `lodMorph`. The list is the library's own: read it, and do not keep it. */
export function patchesSeenBy(world: World, viewer?: number): IdList {
  const { viewers, seen } = use(contextOf(world), patching)
  return seen.get(chosenViewer(viewers, viewer)?.eid ?? 0) ?? NOTHING
}

/** The mesh that a viewer draws of a patch that it sees: its own, if it has `detail`, or else `TerrainPatch.mesh`. */
export function patchMesh(world: World, patch: number, viewer?: number): TerrainMesh {
  const { viewers, states, TerrainPatch } = takeUpPatches(use(contextOf(world), patching))
  const { meshings } = states[patch] ?? refuseEntity('patch', patch, 'addTerrainPatch')
  const chosen = chosenViewer(viewers, viewer)
  const own =
    chosen && chosen !== viewers.list[0] && viewers.Viewer.detail[chosen.eid] ? meshings.get(chosen.eid) : undefined
  return own?.mesh ?? TerrainPatch.mesh[patch]
}
