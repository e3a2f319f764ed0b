import type { Terrain } from '../src/terrain/terrain.js'
import type { TerrainMesh } from '../src/terrain/terrain-mesh.js'
import { FIRST_CAPACITY } from './store.js'

/** A terrain tile. `addTerrainPatch` fills it in; the mesh is valid after `lodMorph`, while some viewer sees it. */
export interface TerrainPatch {
  terrain: Terrain[]
  mesh: TerrainMesh[]
  /** Rises when the mesh must be uploaded again; 0 until it is first made. */
  version: Uint32Array
  /** 1 if the primary viewer sees the patch. */
  visible: Uint8Array
}

export const createTerrainPatch = (): TerrainPatch => ({
  terrain: [],
  mesh: [],
  version: new Uint32Array(FIRST_CAPACITY),
  visible: new Uint8Array(FIRST_CAPACITY),
})
