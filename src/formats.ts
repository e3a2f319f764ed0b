export type { Bytes } from './formats/files.js'
export type { Heightmap, HeightmapFormat, HeightmapOptions } from './formats/heightmap/heightmap.js'
export { readHeightmap } from './formats/heightmap/read-heightmap.js'
export { type HeightmapSourceOptions, heightmapSource, type LandscapeSource } from './formats/heightmap-source.js'
export { readTiled } from './formats/tiled/read-tiled.js'
export type {
  TiledChunkData,
  TiledEntry,
  TiledMap,
  TiledObjectData,
  TiledOptions,
  TiledProperties,
  TiledRegionData,
  TiledRegions,
  TiledTileset,
} from './formats/tiled/types.js'
