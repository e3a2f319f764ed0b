import { bytes, entities, floats } from './store.js'

/** 32 × 32 cells of one level of a landscape, while they are in memory. `lodMorph` writes it. */
export interface LandscapeTile {
  landscape: Uint32Array
  /** 0 is the finest. */
  level: Uint8Array
  /** Counted in tiles of its level, from the least corner of the extent, or from the world's origin. */
  column: Float64Array
  row: Float64Array
}

export const createLandscapeTile = (): LandscapeTile => ({
  landscape: entities(),
  level: bytes(),
  column: floats(),
  row: floats(),
})
