// The tile layers of a map that can change. A layer has a plane for each map of a world that has it, and one for the rest.
import { BLOCK_BITS, keyOfBlock } from '../walking/blocks.js'
import { cellsInBox, type Grid, type Place, placeCell } from './grid.js'
import { GID_BITS, rectangleOf, tilesetIndexOf } from './pictures.js'
import { reachOfTiles } from './placed-tiles.js'
import type { TiledChunkData, TiledTileset, TileGrid, TileLayer, TileMapInfo, TileRectangle } from './types.js'

/** The greatest column or row, either way. */
export const MOST_OUT = 2 ** 28

export type Generator = (column: number, row: number) => number | string | undefined

/** A tile by what outlasts a change of tilesets. Without a tileset, `id` is an IntGrid value, 0, or the gid of an unread map. */
export type TileName = readonly [tileset: string | null, id: number, flips: number]

export interface Layer {
  readonly name: string
  /** What the game has set: by depth and by block, a record or, by cell, a place in the palette. `changes.ts` reads it. */
  readonly changes: Map<string, Map<number, Map<number, number> | Uint8Array>>
  readonly planes: Plane[]
  /** A single map's only plane. In a world it has the cells outside of all maps, with the tilesets of the first. */
  rest: Plane | undefined
}

/** The cells of a block as they are now. */
export interface Block {
  readonly column: number
  readonly row: number
  /** What `getTile` gives. */
  readonly tiles: Uint32Array
  /** From the bottom of LDtk's stack up. Where there is no stack and no IntGrid, this is `tiles` alone. */
  readonly gids: Uint32Array[]
  readonly shifts: (Float32Array | undefined)[]
  /** `tiles` before any change. */
  first: Uint32Array | undefined
  /** How far its tiles' shapes stick out of their cells, or -1 if it has none. Undefined until that is needed. */
  shapesReach: number | undefined
}

export interface Plane extends Grid, Pick<TileGrid, 'renderOrder' | 'valueNames'> {
  readonly cells: Cells
  readonly layer: Layer
  readonly info: TileLayer
  readonly map: TileMapInfo
  readonly tilesets: readonly TiledTileset[]
  /** The streaming layer that its map lies in. */
  readonly depth: string | undefined
  /** What `placeCell` counts from, in pixels. Its columns and rows are the world's. */
  readonly x: number
  readonly y: number
  /** The first column and row that it answers for, then the last. */
  readonly range: Float64Array
  /** The same for its map, where that is finite. */
  readonly declared: readonly number[] | undefined
  /** From the file's columns and rows to the world's. */
  readonly shift: Place
  /** By block, the file's chunks that reach into it. */
  readonly files: Map<number, TiledChunkData[]>
  readonly isWall: boolean
  readonly hasShapes: boolean
  /** How far a picture or a shape can stick out of its cell, in pixels. */
  readonly reach: number
  /** Some tile that it has shown sticks out of its cell. */
  overlaps: boolean
  /** Rises when any of its blocks may have changed. */
  revision: number
  /** Two generations of blocks, so that memory follows what is in use. */
  blocks: Map<number, Block>
  older: Map<number, Block>
  /** By gid: its place in the palette, and the edges of its shapes. By place in the palette: its gid, or -1. */
  readonly names: Map<number, number>
  readonly edges: Map<number, Float64Array>
  readonly gids: number[]
}

/** All cells of one tile map. */
export interface Cells {
  readonly layers: Map<string, Layer>
  /** The planes that can block the way. */
  blocking: Plane[]
  /** The regions that have not been read. */
  unread: TileRectangle[]
  readonly palette: TileName[]
  readonly paletteIndices: Map<string, number>
  /** Of a world. */
  readonly origin: Place | undefined
  readonly walls: readonly string[]
  readonly generate: ReadonlyMap<string, Generator>
  /** Least x and y, then greatest. */
  readonly extent: readonly number[] | undefined
  /** The streaming layers that are off. */
  readonly depthsOff: ReadonlySet<unknown>
  /** Of the faults with one subject, such as a layer, only the first is reported. */
  readonly onFault: (subject: string, error: unknown) => void
}

const place: Place = { x: 0, y: 0 }
const ALL = [-MOST_OUT, -MOST_OUT, MOST_OUT, MOST_OUT]

export function layerOf({ layers }: Cells, name: string): Layer {
  if (!layers.has(name)) layers.set(name, { name, changes: new Map(), planes: [], rest: undefined })
  return layers.get(name) as Layer
}

export const planesOf = ({ planes, rest }: Layer): Plane[] => (rest ? [...planes, rest] : planes)

export const scrolls = ({ parallax }: TileLayer): boolean => parallax.x !== 1 || parallax.y !== 1

export function centreOf(plane: Plane, column: number, row: number, out: Place): Place {
  placeCell(plane, column, row, out)
  out.x += plane.x + plane.tileWidth / 2
  out.y += plane.y + plane.tileHeight / 2
  return out
}

/** Like `cellsInBox`, for a box in the world that is grown by `margin`, and within the plane's range. */
export function cellsNear(plane: Plane, box: ArrayLike<number>, margin: number, out: Float64Array): Float64Array {
  out[0] = box[0] - plane.x - margin
  out[1] = box[1] - plane.y - margin
  out[2] = box[2] - plane.x + margin
  out[3] = box[3] - plane.y + margin
  cellsInBox(plane, out, out)
  for (let i = 0; i < 2; i++) {
    out[i] = Math.max(out[i], plane.range[i])
    out[i + 2] = Math.min(out[i + 2], plane.range[i + 2])
  }
  return out
}

export const inRange = ({ range }: Plane, column: number, row: number): boolean =>
  column >= range[0] && row >= range[1] && column <= range[2] && row <= range[3]

export const isOn = ({ cells, depth }: Plane): boolean => depth === undefined || !cells.depthsOff.has(depth)

/** The plane that has a cell. There is none where a region has not been read. */
export function planeAt({ planes, rest }: Layer, column: number, row: number): Plane | undefined {
  let off: Plane | undefined
  for (let i = 0; i < planes.length; i++) {
    if (!inRange(planes[i], column, row)) continue
    if (isOn(planes[i])) return planes[i]
    off ??= planes[i]
  }
  return off ?? (rest && !isUnread(rest, column, row) ? rest : undefined)
}

export function isUnread(plane: Plane, column: number, row: number): boolean {
  if (plane.cells.unread.length === 0) return false
  const { x, y } = centreOf(plane, column, row, place)
  return plane.cells.unread.some((box) => x >= box.x && y >= box.y && x < box.x + box.width && y < box.y + box.height)
}

export function hasTile({ image, images, tileCount = Infinity }: TiledTileset, id: number): boolean {
  // A tileset whose file is missing has neither, and is given the benefit of the doubt.
  return id in images || (id < tileCount && (image !== undefined || Object.keys(images).length === 0))
}

/** Whether a plane can hold a gid or an IntGrid value. */
export function isTile({ tilesets, valueNames }: Plane, tile: number): boolean {
  if (tile === 0 || valueNames) return tile === 0 || tile in (valueNames as object)
  const tileset = tilesets[tilesetIndexOf(tilesets, tile & GID_BITS)]
  return tileset !== undefined && hasTile(tileset, (tile & GID_BITS) - tileset.firstGid)
}

/** How far any of their tiles can stick out of a cell, whatever its flips. */
function reachOfTilesets({ tileWidth, tileHeight, orientation }: Grid, tilesets: readonly TiledTileset[]): number {
  let reach = 0
  for (const tileset of tilesets) {
    const { offset, fill, tiles = {} } = tileset
    for (const id of [0, ...Object.keys(tiles).map(Number)]) {
      const { width, height } = rectangleOf(tileset, id)
      const scale = fill ? Math.max(tileWidth / (width || 1), tileHeight / (height || 1)) : 1
      let beyond = 0
      for (const { points } of tiles[id]?.shapes ?? [])
        for (const { x, y } of points) beyond = Math.max(beyond, -x, -y, x - width, y - height)
      const side = Math.max(width, height) * (orientation === 'hexagonal' ? 1.25 : 1)
      const shift = Math.max(Math.abs(offset.x), Math.abs(offset.y))
      reach = Math.max(reach, Math.max(side * scale - Math.min(tileWidth, tileHeight), 0) + (beyond + shift) * scale)
    }
  }
  return reach
}

/** The column and row, counted from a world's origin, that are nearest to a map's first. */
function shiftInWorld(grid: TileGrid, { x, y }: Place): Place {
  const [across, down] = [(grid.x - x) / grid.tileWidth, (grid.y - y) / grid.tileHeight]
  if (grid.orientation === 'isometric') return { x: Math.round(down + across), y: Math.round(down - across) }
  const [first, third] = [0, 2].map((at) => placeCell(grid, at, at, { x: 0, y: 0 }))
  return {
    x: Math.round(((grid.x - x) * 2) / (third.x - first.x)),
    y: Math.round(((grid.y - y) * 2) / (third.y - first.y)),
  }
}

function rangeOfChunks(chunks: readonly TiledChunkData[]): number[] {
  const range = [Infinity, Infinity, -Infinity, -Infinity]
  for (const { column, row, width, height } of chunks) {
    range[0] = Math.min(range[0], column)
    range[1] = Math.min(range[1], row)
    range[2] = Math.max(range[2], column + width - 1)
    range[3] = Math.max(range[3], row + height - 1)
  }
  return range
}

/** `chunks` are the file's for this layer. With `endless`, it answers for every cell. */
export function createPlane(
  cells: Cells,
  layer: Layer,
  source: Pick<Plane, 'map' | 'info' | 'depth'>,
  chunks: readonly TiledChunkData[],
  endless: boolean,
): Plane {
  const { map, info, depth } = source
  const own = info.grid as TileGrid
  const { orientation, tileWidth, tileHeight, renderOrder, valueNames, columns, rows = 0 } = own
  const shift = cells.origin ? shiftInWorld(own, cells.origin) : { x: 0, y: 0 }
  const stagger = own.stagger && { ...own.stagger, even: own.stagger.even !== !!(shift[own.stagger.axis] & 1) }
  const grid = { orientation, tileWidth, tileHeight, stagger }
  const [before, after] = [placeCell(own, 0, 0, { x: 0, y: 0 }), placeCell(grid, shift.x, shift.y, { x: 0, y: 0 })]
  const inWorld = (range: number[]): number[] => range.map((end, i) => end + (i & 1 ? shift.y : shift.x))
  const declared = columns === undefined ? undefined : inWorld([0, 0, columns - 1, rows - 1])
  const files = new Map<number, TiledChunkData[]>()
  let reach = reachOfTilesets(own, valueNames || chunks[0]?.stack !== undefined ? [] : map.tilesets)
  for (const chunk of chunks) {
    const [left, top, right, bottom] = inWorld(rangeOfChunks([chunk])).map((end) => end >> BLOCK_BITS)
    for (let row = top; row <= bottom; row++)
      for (let column = left; column <= right; column++)
        files.set(keyOfBlock(column, row), [...(files.get(keyOfBlock(column, row)) ?? []), chunk])
    if (chunk.shifts) reach = Math.max(reach, ...reachOfTiles(chunk))
  }
  const hasShapes = map.tilesets.some(({ tiles = {} }) => Object.values(tiles).some(({ shapes }) => shapes.length > 0))
  return {
    orientation,
    tileWidth,
    tileHeight,
    stagger,
    renderOrder,
    valueNames,
    cells,
    layer,
    info,
    map,
    depth,
    tilesets: map.tilesets,
    shift,
    declared,
    files,
    reach,
    x: own.x + before.x - after.x,
    y: own.y + before.y - after.y,
    range: Float64Array.from(endless ? ALL : (declared ?? inWorld(rangeOfChunks(chunks)))),
    isWall: cells.walls.includes(info.name),
    hasShapes: hasShapes && !valueNames && !scrolls(info),
    overlaps: chunks.some(({ overlaps }) => overlaps),
    revision: 0,
    blocks: new Map(),
    older: new Map(),
    names: new Map(),
    edges: new Map(),
    gids: [],
  }
}
