import { bytes, floats } from './store.js'

/**
 * The box by which queries and culling see an entity, around its position. `addSpatialBounds` and `spawnDespawn` fill
 * it in. The game may write it too, and the next `detectorRefresh` takes that up. An entity that was given
 * `moves: false` is never looked at: write its fields with bitECS's `setComponent`, which tells of the change.
 */
export interface SpatialBounds {
  sizeX: Float64Array
  sizeY: Float64Array
  sizeZ: Float64Array
  /** From the position to the box's centre. */
  offsetX: Float64Array
  offsetY: Float64Array
  offsetZ: Float64Array
  /** 1, as it starts, if its position is read in every frame. */
  moves: Uint8Array
}

export const createSpatialBounds = (): SpatialBounds => ({
  sizeX: floats(),
  sizeY: floats(),
  sizeZ: floats(),
  offsetX: floats(),
  offsetY: floats(),
  offsetZ: floats(),
  moves: bytes(),
})
