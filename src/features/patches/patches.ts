// The Terrain patches: where they lie, who sees them, and what their meshes were made for.

import { resetFields } from '../../../components/store.js'
import type { TerrainPatch } from '../../../components/terrain-patch.js'
import { patchComponent } from '../../core/components.js'
import { type Context, report } from '../../core/context.js'
import { defineFeature, use } from '../../core/features.js'
import { setOwner } from '../../core/owners.js'
import { watch } from '../../core/tracking.js'
import { UNBOUNDED, upAxis } from '../../kernels/spatial/axes.js'
import { SpatialTree } from '../../kernels/spatial/spatial-tree.js'
import { aimLodView } from '../../kernels/terrain/blend.js'
import { buildMesh } from '../../kernels/terrain/mesher.js'
import { checkSeam } from '../../kernels/terrain/seams.js'
import { EDGE_TOLERANCE } from '../../kernels/terrain/surface.js'
import { Terrain } from '../../kernels/terrain/terrain.js'
import { TerrainMesh } from '../../kernels/terrain/terrain-mesh.js'
import { refuse } from '../../util/checks.js'
import { IdList } from '../../util/id-list.js'
import { addToSet, createIdSet, type IdSet, removeFromSet } from '../../util/id-set.js'
import { pixelErrorOf, type ViewerState, type Viewers, viewing, viewpointOf } from '../visibility/viewers.js'

/** A mesh, and what it was made for: a viewer's stance, its serial if the mesh is culled, and its pixel error. */
interface Meshing {
  readonly mesh: TerrainMesh
  stance: number
  serial: number
  pixelError: number
}

interface PatchState {
  terrain: Terrain | undefined
  owner: number
  /** By viewer with `detail`; the primary viewer's is under 0. */
  readonly meshings: Map<number, Meshing>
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
      patches.states[eid] = { terrain: undefined, owner: 0, meshings: new Map() }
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
  state.meshings.clear()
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
export function remesh({ TerrainPatch, viewers, states }: Patches, eid: number, viewer: ViewerState): void {
  const viewpoint = viewpointOf(viewers, viewer)
  const { terrain, meshings } = states[eid] as PatchState
  if (viewpoint.version === 0 || !terrain) return
  const key = viewer === viewers.list[0] ? 0 : viewer.eid
  let made = meshings.get(key)
  if (!made || (key === 0 && made.mesh !== TerrainPatch.mesh[eid])) {
    made = { mesh: key ? new TerrainMesh() : TerrainPatch.mesh[eid], stance: 0, serial: 0, pixelError: 0 }
    meshings.set(key, made)
  }
  // Several viewers may draw one mesh, so it can be culled only while there is no other.
  const serial = TerrainPatch.cull[eid] !== 0 && viewers.list.length === 1 ? viewer.serial : 0
  if (
    made.stance === viewer.stance &&
    made.serial === serial &&
    made.pixelError === viewers.Viewer.pixelError[viewer.eid]
  )
    return
  made.mesh.lod.pixelError = made.pixelError = pixelErrorOf(viewers, viewer)
  made.stance = viewer.stance
  made.serial = serial
  aimLodView(made.mesh.lod, terrain.data, viewer.lod)
  buildMesh(terrain.data, made.mesh, serial ? viewpoint.frustum : undefined)
  if (key === 0) TerrainPatch.version[eid]++
}
