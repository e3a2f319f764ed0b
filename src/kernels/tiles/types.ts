import type { Bytes } from '../../util/arrays.js'

export interface TiledOptions {
  /** Gives a file's bytes. Default: `fetch`, on the map's own origin only. */
  read?: (url: string) => Bytes | Promise<Bytes>
  /** Moves everything by this many pixels. */
  offset?: { x: number; y: number }
  /** For a `.world`: reads none of its maps, and gives each as one object of the kind 'tiled-map', to load as a region. */
  regions?: boolean
  /** For a `.world` with patterns: the names of the files in its folder. */
  files?: readonly string[]
  /** Goes before every key, so that one map can stand in a world twice. */
  keyPrefix?: string
  /** Stands for the map's file name in keys, for a file that a bundler hashes or inlines. */
  name?: string
  /** The address of a `.tiled-project`, whose classes give properties their defaults. */
  project?: string | URL
  /** With `regions`: reads every map once for its true extent (true), or none (false). Default: those that may be infinite. */
  measure?: boolean
  /** The side of a finite map's chunks, in tiles. Default 16. */
  chunkSize?: number
  signal?: AbortSignal
  /** The most tiles in all layers together. Default 16,385². */
  maxSamples?: number
  /** For each file. Default 256 MB. */
  maxBytes?: number
  /** How deep groups may nest. Default 64. */
  maxDepth?: number
}

/** One entry for `addObjects`. `x, y` is the centre of its box, in pixels. */
export interface TiledEntry<Data> {
  key: string
  kind: string
  x: number
  y: number
  size: [number, number]
  data: Data
  /** In an LDtk world of several depths: `depth:0`, `depth:1`…, for `setLayer`. */
  layer?: string
}

export interface TiledMap {
  objects: TiledEntry<TiledObjectData>[]
  /** Pieces of the tile layers, of the kind 'tiled-chunk'. */
  chunks: TiledEntry<TiledChunkData>[]
  warnings: string[]
}

/** One map, or one level. `x, y, width, height` is its box in pixels. */
export interface TileMapInfo extends TileRectangle {
  name: string
  kind: string
  properties: TiledProperties
  /** A CSS colour. */
  background: string | undefined
  orientation: TiledChunkData['orientation']
  tileWidth: number
  tileHeight: number
  /** From the bottom up. Groups stand in `groups`. */
  layers: TileLayer[]
  groups: TileLayer[]
  tilesets: readonly TiledTileset[]
}

/** All that a reader gives. For a world, the box is that of all its maps, and each of them stands in `maps`. */
export interface TileMap extends TiledMap, TileMapInfo {
  /** The image layers, of the kind 'tiled-image'. */
  images: TiledEntry<TileImageData>[]
  maps: TileMapInfo[]
  /** Only a world has it: the point from which its columns and rows count. */
  origin?: { x: number; y: number }
}

export interface TileRectangle {
  x: number
  y: number
  width: number
  height: number
}

/** A layer or a group, with all that the groups around it add to its look. */
export interface TileLayer {
  name: string
  type: 'tiles' | 'objects' | 'image' | 'group'
  /** Its place in `layers`; for a group, that of its first layer. */
  index: number
  /** The names of the groups around it, outermost first. */
  path: string[]
  kind: string
  properties: TiledProperties
  visible: boolean
  opacity: number
  /** 0xRRGGBB, and the tint's own alpha, which multiplies `opacity`. */
  tint: number
  tintOpacity: number
  /** How fast it scrolls (1 is with the map), and where the screen's centre is when it lies as in the file. */
  parallax: { x: number; y: number; originX: number; originY: number }
  /** Its objects are drawn down the screen, rather than in the order of the file. */
  topDown: boolean
  /** Of a tile layer. */
  grid?: TileGrid
}

/** Where a tile layer's cells lie, whether or not they hold a tile. */
export interface TileGrid
  extends Pick<TiledChunkData, 'orientation' | 'tileWidth' | 'tileHeight' | 'stagger' | 'renderOrder' | 'valueNames'> {
  /** In pixels: the top left corner of cell 0, 0, or its top corner in an isometric map. */
  x: number
  y: number
  /** An infinite map has neither. */
  columns?: number
  rows?: number
  /** LDtk: each IntGrid value's colour, as 0xRRGGBB. */
  valueColours?: Record<number, number>
}

/** One of Tiled's terrain sets. */
export interface TerrainSet {
  name: string
  type: 'corner' | 'edge' | 'mixed'
  terrains: string[]
  /**
   * `wangId` runs clockwise from the top edge, and counts the terrains from 1; 0 is none. `flips` are a gid's top bits,
   * where the tileset lets its tiles be flipped or turned.
   */
  tiles: { id: number; flips: number; wangId: number[]; probability: number }[]
}

/** A part of an image, and for how many milliseconds it shows: 0 where nothing moves. */
export interface TileFrame extends TileRectangle {
  image: string
  duration: number
}

export interface TilePicture {
  frames: TileFrame[]
  /** 0xRRGGBB: this colour of the image is to be left out. */
  transparent?: number
  /** Where the image is a grid of tiles of the frames' size. */
  grid?: { margin: number; spacing: number; partial?: boolean }
}

/** `a, b, c, d, tx, ty`, as a canvas, Pixi and Phaser take them. */
export type TileMatrix = [number, number, number, number, number, number]

/** Any shape as its outline, after rotation and flips. Round ones have 24 points or so. */
export interface TileShape {
  shape: TiledObjectData['shape']
  name: string
  kind: string
  properties: TiledProperties
  points: { x: number; y: number }[]
}

export interface TiledTile {
  kind: string
  properties: TiledProperties
  /** Its part of its own image, in a collection of images. */
  rectangle?: TileRectangle
  animation?: { id: number; duration: number }[]
  /** Its collision shapes, from its top left corner. */
  shapes: TileShape[]
}

export interface TileImageData {
  map: string
  layer: string
  layerIndex: number
  /** Its one frame has no size where the file gives none. */
  picture: TilePicture
  /** Where it is drawn, in pixels. */
  area: TileRectangle
  repeat: { x: boolean; y: boolean }
}

export type TiledProperties = Record<string, unknown>

export interface TiledTileset {
  firstGid: number
  name: string
  /** Its image's address, unless it is a collection of images or is missing. */
  image?: string
  tileWidth: number
  tileHeight: number
  columns: number
  margin: number
  spacing: number
  offset: { x: number; y: number }
  /** By tile id, the addresses of a collection's images. */
  images: Record<number, string>
  /** By tile id, those that have more than a picture. */
  tiles?: Record<number, TiledTile>
  properties?: TiledProperties
  transparent?: number
  /** Set where tiles are drawn in the size of the map's cells. */
  fill?: 'stretch' | 'fit'
  /** LDtk: its image ends within its last column or row, and those tiles count too. */
  partial?: boolean
  /** How many tiles its image holds, where the file tells. */
  tileCount?: number
  terrainSets?: TerrainSet[]
}

export interface TiledObjectData {
  id: number
  name: string
  layer: string
  shape: 'rectangle' | 'ellipse' | 'capsule' | 'point' | 'polygon' | 'polyline' | 'text' | 'tile'
  /** The point that it is placed by and turns about, in the same pixels as its box. */
  anchor: { x: number; y: number }
  /** Before rotation. */
  width: number
  height: number
  /** Degrees, clockwise. */
  rotation: number
  /** False if it, its layer or a group around that is hidden. */
  visible: boolean
  /** Its own, over its template's, over its tile's. */
  properties: TiledProperties
  /** `gid` is without the flip bits, and is counted in the template's tilesets if the tile comes from there. */
  tile?: { gid: number; id: number; tileset: string; image?: string }
  flips: { horizontal: boolean; vertical: boolean; diagonal: boolean }
  /** A polygon's or polyline's points, as in the file: from the anchor, before rotation. */
  points?: { x: number; y: number }[]
  text?: string
  // The rest is always read, where it applies. An object from an old save lacks it.
  /** The text's attributes, by Tiled's names: `fontfamily`, `pixelsize`, `color`… */
  textStyle?: Record<string, unknown>
  /** The name of its map, its layer's place in that, and its own place in the layer. */
  map?: string
  layerIndex?: number
  order?: number
  opacity?: number
  /** An LDtk entity's. */
  tags?: string[]
  /** The properties that name other objects, with those objects' keys. */
  references?: Record<string, string | string[]>
  /** Its outline, or its tile's collision shapes, from the centre of its box. */
  shapes?: TileShape[]
  /** `matrix` takes its tile's pixels to the centre of its box, and `foot` is how far below that it is sorted. */
  picture?: TilePicture & { matrix: TileMatrix; foot: number }
}

export interface TiledChunkData {
  layer: string
  /** The layer's place in the drawing order. */
  layerIndex: number
  properties: TiledProperties
  visible: boolean
  opacity: number
  orientation: 'orthogonal' | 'isometric' | 'staggered' | 'hexagonal'
  /** Its first tile, and its size, in tiles. */
  column: number
  row: number
  width: number
  height: number
  /** In pixels: the top left corner of its first cell, or that cell's top corner in an isometric map. */
  origin: { x: number; y: number }
  tileWidth: number
  tileHeight: number
  /** Row by row; 0 is no tile. The top four bits are Tiled's flips. */
  gids: Uint32Array
  tilesets: readonly TiledTileset[]
  map?: string
  /** In a staggered or hexagonal map: along which axis every second line is shifted, which lines, and a hexagon's side. */
  stagger?: { axis: 'x' | 'y'; even: boolean; side: number }
  renderOrder?: 'right-down' | 'right-up' | 'left-down' | 'left-up'
  /** Tiles of its layer stick out of their cells, so they must be drawn in order across chunks. */
  overlaps?: boolean
  /** LDtk: tiles that lie on others stand in further chunks, each with a higher `stack`. */
  stack?: number
  /** LDtk: for each cell, its tile's shift in x and y, and its opacity. */
  shifts?: Float32Array
  /** LDtk: each cell's IntGrid value, and the values' names. */
  values?: Uint32Array
  valueNames?: Record<number, string>
  /** In a map from `addTileMap`: it rises whenever a tile of this chunk changes. */
  revision?: number
}

export interface TiledRegionData {
  url: string
  /** Reads the map, at its place in the world. */
  load(signal?: AbortSignal): Promise<TileMap>
}

export interface TiledRegions extends Omit<TiledMap, 'objects'> {
  objects: TiledEntry<TiledRegionData>[]
}

/** A world whose maps are still unread, with the box around them. */
export interface TileRegions extends TiledRegions, TileRectangle, Pick<TileMap, 'origin'> {}

export interface LdtkOptions extends Omit<TiledOptions, 'files' | 'project' | 'measure' | 'maxDepth'> {
  /** In a project of several worlds, the one to read. Default: the first. */
  world?: string
}
