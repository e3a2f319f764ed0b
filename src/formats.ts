export type { Bytes } from './kernels/formats/files.js'
export type { Heightmap, HeightmapFormat, HeightmapOptions } from './kernels/formats/heightmap/heightmap.js'
export { readHeightmap } from './kernels/formats/heightmap/read-heightmap.js'
export { readLdtk } from './kernels/formats/ldtk/read-ldtk.js'
export { type GeoTiffSourceOptions, geoTiffSource } from './kernels/formats/sources/geotiff-source.js'
export {
  type HeightmapSourceOptions,
  heightmapSource,
  type LandscapeSource,
} from './kernels/formats/sources/heightmap-source.js'
export { type ImagerySource, imagerySource } from './kernels/formats/sources/imagery-source.js'
export type { TileSourceOptions } from './kernels/formats/sources/tile-set.js'
export { tileSource } from './kernels/formats/sources/tile-source.js'
export { readTiled } from './kernels/formats/tiled/read-tiled.js'
export type * from './kernels/tiles/types.js'
