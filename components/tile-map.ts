import type { TileMap, TileRegions } from '../src/kernels/tiles/types.js'
import { floats } from './store.js'

/** A tile map that can change. `addTileMap` writes it, and the game and renderers only read it. */
export interface TileMapStore {
  name: string[]
  /** Its floor. */
  z: Float64Array
  /** What was added to the world: the reader's result, with chunks that follow every change. So are its regions' maps. */
  map: (TileMap | TileRegions)[]
  /** The maps that are read now: that one, or those of its regions. It is replaced when one comes or goes. */
  read: (readonly TileMap[])[]
}

export const createTileMapStore = (): TileMapStore => ({ name: [], z: floats(), map: [], read: [] })
