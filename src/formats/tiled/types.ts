import type { Bytes } from '../files.js'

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
}

export interface TiledMap {
  objects: TiledEntry<TiledObjectData>[]
  /** Pieces of the tile layers, of the kind 'tiled-chunk'. */
  chunks: TiledEntry<TiledChunkData>[]
  warnings: string[]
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
}

export interface TiledChunkData {
  layer: string
  /** The layer's place in the drawing order. */
  layerIndex: number
  properties: TiledProperties
  visible: boolean
  opacity: number
  orientation: 'orthogonal' | 'isometric'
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
}

export interface TiledRegionData {
  url: string
  /** Reads the map, at its place in the world. */
  load(signal?: AbortSignal): Promise<TiledMap>
}

export interface TiledRegions extends Omit<TiledMap, 'objects'> {
  objects: TiledEntry<TiledRegionData>[]
}
