// The Terrain patches: where they lie, who sees them, and what their meshes were made for.

import { resetFields } from '../../components/store.js'
import type { TerrainPatch } from '../../components/terrain-patch.js'
import { patchComponent } from '../core/components.js'
import { type Context, report } from '../core/context.js'
import { defineFeature, installByHand, Stage, use } from '../core/features.js'
import { setOwner } from '../core/owners.js'
import { watch } from '../core/tracking.js'
import { UNBOUNDED, upAxis } from '../spatial/axes.js'
import { SpatialTree } from '../spatial/spatial-tree.js'
import { aimLodView } from '../terrain/blend.js'
import { buildMesh } from '../terrain/mesher.js'
import { checkSeam } from '../terrain/seams.js'
import { EDGE_TOLERANCE } from '../terrain/surface.js'
import { Terrain } from '../terrain/terrain.js'
import { TerrainMesh } from '../terrain/terrain-mesh.js'
import { checkPositive, refuse } from '../util/checks.js'
import { IdList } from '../util/id-list.js'
import { addToSet, createIdSet, type IdSet, removeFromSet } from '../util/id-set.js'
import { type Viewers, viewing, viewpointOf } from '../visibility/viewers.js'

interface PatchState {
  terrain: Terrain | undefined
  owner: number
  /** What its mesh was made for: the primary viewer's stance, its serial if the mesh is culled, and the pixel error. */
  stance: number
  serial: number
  pixelError: number
}

export interface Patches {
  readonly context: Context
  readonly viewers: Viewers
  readonly TerrainPatch: TerrainPatch
  readonly members: IdSet
  /** By entity. */
  readonly states: (PatchState | undefined)[]
  /** The patches whose fields have yet to be taken up. */
  readonly unread: IdSet
  /** The patches' boxes, by entity: unbounded in height, and as they are. */
  readonly tree: SpatialTree
  readonly solids: SpatialTree
  /** By viewer: the patches that it saw at the last `lodMorph`. */
  readonly seen: Map<number, IdList>
  /** Those whose `visible` is 1. */
  readonly shown: IdList
}

/** A patch is large and its neighbours few, so a leaf of few is tested quickly. */
const PATCHES_IN_A_LEAF = 8
const near = new IdList()

export const patching = defineFeature((context): Patches => {
  const tracked = use(context, patchComponent)
  const { component: TerrainPatch, members } = tracked
  const settings = { up: context.settings.up, leafSize: PATCHES_IN_A_LEAF }
  const patches: Patches = {
    context,
    viewers: use(context, viewing),
    TerrainPatch,
    members,
    states: [],
    unread: createIdSet(),
    tree: new SpatialTree(settings),
    solids: new SpatialTree(settings),
    seen: new Map(),
    shown: new IdList(),
  }
  tracked.written = (eid) => addToSet(patches.unread, eid)
  watch(
    tracked,
    (eid) => {
      installByHand(context, Stage.Morph)
      patches.states[eid] = { terrain: undefined, owner: 0, stance: 0, serial: 0, pixelError: 0 }
      addToSet(patches.unread, eid)
    },
    (eid) => {
      patches.states[eid] = undefined
      removeFromSet(patches.unread, eid)
      patches.tree.remove(eid)
      patches.solids.remove(eid)
      resetFields(TerrainPatch, eid)
      setOwner(context, eid, 0)
    },
  )
  return patches
})

/** Throws unless a terrain fits this world and joins its loaded neighbours. Returns its box, unbounded in height. */
export function checkTerrain({ context, tree, states }: Patches, terrain: Terrain): Float64Array {
  const { up } = context.settings
  if (!(terrain instanceof Terrain)) refuse('terrain', terrain, 'a Terrain')
  if (terrain.up !== up) refuse("the Terrain's up", terrain.up, `"${up}", as in its world`)
  const column = terrain.box.map(
    (value, i) => (i < 3 ? -1 : 1) * (i % 3 === upAxis(up) ? UNBOUNDED : terrain.spacing * EDGE_TOLERANCE) + value,
  )
  tree.queryBox(column, near)
  for (let i = 0; i < near.count; i++) checkSeam(terrain, states[near.ids[i]]?.terrain as Terrain)
  return column
}

/** Takes up a patch's fields. One that does not fit is reported, and left out. */
export function readPatch(patches: Patches, eid: number): void {
  const { TerrainPatch, context, tree, solids } = patches
  const state = patches.states[eid] as PatchState
  const terrain = TerrainPatch.terrain[eid]
  if (terrain) removeFromSet(patches.unread, eid)
  if (state.owner !== TerrainPatch.owner[eid]) setOwner(context, eid, TerrainPatch.owner[eid])
  state.owner = TerrainPatch.owner[eid]
  if (terrain === state.terrain) return
  tree.remove(eid)
  solids.remove(eid)
  state.terrain = terrain
  state.stance = 0
  if (!terrain) {
    addToSet(patches.unread, eid)
    return
  }
  try {
    tree.insert(eid, checkTerrain(patches, terrain))
    solids.insert(eid, terrain.box)
    TerrainPatch.mesh[eid] ??= new TerrainMesh()
  } catch (error) {
    report(context, error)
  }
}

export function takeUpPatches(patches: Patches): Patches {
  const { unread } = patches
  for (let i = unread.count - 1; i >= 0; i--) if (i < unread.count) readPatch(patches, unread.ids[i])
  return patches
}

/** Meshes a patch, unless all that its mesh depends on is as it was. Without `cull`, which way the eye looks is not. */
export function remesh({ TerrainPatch, viewers, states }: Patches, eid: number): void {
  const primary = viewers.list[0]
  const viewpoint = viewpointOf(viewers, primary)
  const state = states[eid] as PatchState
  const pixelError = viewers.Viewer.pixelError[primary.eid]
  // All viewers draw the one mesh, so it can be culled only while there is no other.
  const serial = TerrainPatch.cull[eid] !== 0 && viewers.list.length === 1 ? primary.serial : 0
  if (viewpoint.version === 0 || !state.terrain) return
  if (state.stance === primary.stance && state.serial === serial && state.pixelError === pixelError) return
  if (!(pixelError > 0 && pixelError < Infinity)) checkPositive('Viewer.pixelError', pixelError)
  state.stance = primary.stance
  state.serial = serial
  state.pixelError = pixelError
  const mesh = TerrainPatch.mesh[eid]
  mesh.lod.pixelError = pixelError
  aimLodView(mesh.lod, state.terrain.data, primary.lod)
  buildMesh(state.terrain.data, mesh, serial ? viewpoint.frustum : undefined)
  TerrainPatch.version[eid]++
}
