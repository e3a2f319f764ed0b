import { addComponent, addEntity, type World } from 'bitecs'
import { resetFields } from '../../components/store.js'
import { checkOptions, refuse } from '../spatial/checks.js'
import { IdList } from '../spatial/id-list.js'
import { SpatialTree } from '../spatial/spatial-tree.js'
import { checkSeam } from '../terrain/seams.js'
import { EDGE_TOLERANCE } from '../terrain/surface.js'
import { Terrain } from '../terrain/terrain.js'
import { TerrainMesh } from '../terrain/terrain-mesh.js'
import { checkEntity, removeRecord, watch } from './entities.js'
import { tieToOwner, untie } from './owners.js'
import { stateOf, type WorldState } from './state.js'

export interface TerrainPatchOptions {
  /** The patch goes when this entity does. */
  owner?: number
  /** Leaves out of the mesh what the viewer cannot see, as long as there is only one viewer. Default false. */
  cull?: boolean
}

export interface PatchState {
  readonly eid: number
  readonly cull: boolean
  /** What its mesh was made for: the primary view's serial, the pixel error, and whether it was culled. */
  view: number
  pixelError: number
  culled: boolean
}

export interface Patches {
  readonly list: PatchState[]
  /** The patches' boxes, unbounded in height, by entity. */
  readonly tree: SpatialTree
}

const UNBOUNDED = 1e300
const near = new IdList()

function patchesOf(state: WorldState): Patches {
  if (state.patches) return state.patches
  const patches: Patches = { list: [], tree: new SpatialTree({ up: state.settings.up, leafSize: 8 }) }
  watch(state, state.components.TerrainPatch, undefined, (eid) => {
    removeRecord(patches.list, eid)
    patches.tree.remove(eid)
    resetFields(state.components.TerrainPatch, eid)
    untie(state, eid)
  })
  state.patches = patches
  return patches
}

/** Returns a new entity, whose mesh `lodMorph` keeps. It throws if a loaded neighbour's border or settings disagree. */
export function addTerrainPatch(world: World, terrain: Terrain, options: TerrainPatchOptions = {}): number {
  const state = stateOf(world)
  const { TerrainPatch } = state.components
  checkOptions('addTerrainPatch', options, ['owner', 'cull'])
  if (!(terrain instanceof Terrain)) refuse('terrain', terrain, 'a Terrain')
  if (terrain.up !== state.settings.up)
    refuse("the Terrain's up", terrain.up, `"${state.settings.up}", as in its world`)
  if (options.owner !== undefined) checkEntity(state, 'owner', options.owner)
  const { list, tree } = patchesOf(state)
  const upAxis = terrain.up === 'z' ? 2 : 1
  const column = terrain.box.map(
    (value, i) => (i < 3 ? -1 : 1) * (i % 3 === upAxis ? UNBOUNDED : terrain.spacing * EDGE_TOLERANCE) + value,
  )
  tree.queryBox(column, near)
  for (let i = 0; i < near.count; i++) checkSeam(terrain, TerrainPatch.terrain[near.ids[i]])

  const eid = addEntity(world)
  resetFields(TerrainPatch, eid)
  TerrainPatch.terrain[eid] = terrain
  TerrainPatch.mesh[eid] = new TerrainMesh()
  tree.insert(eid, column)
  list.push({ eid, cull: options.cull ?? false, view: 0, pixelError: 0, culled: false })
  tieToOwner(state, eid, options.owner)
  addComponent(world, eid, TerrainPatch)
  return eid
}
