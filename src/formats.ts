export type { Bytes } from './formats/files.js'
export type { Heightmap, HeightmapFormat, HeightmapOptions } from './formats/heightmap/heightmap.js'
export { readHeightmap } from './formats/heightmap/read-heightmap.js'
export { readLdtk } from './formats/ldtk/read-ldtk.js'
export { type GeoTiffSourceOptions, geoTiffSource } from './formats/sources/geotiff-source.js'
export {
  type HeightmapSourceOptions,
  heightmapSource,
  type LandscapeSource,
} from './formats/sources/heightmap-source.js'
export { type TileSourceOptions, tileSource } from './formats/sources/tile-source.js'
export { readTiled } from './formats/tiled/read-tiled.js'
export type * from './formats/tiles/types.js'
