// The tiles of a chunk as they are drawn: what any renderer, and the collision query, start from.
import { type Grid, type Place, placeCell } from './grid.js'
import { GID_BITS, matrixOf, pictureOf, rectangleOf, tilesetIndexOf } from './pictures.js'
import { roundedOutline, transformed } from './shapes.js'
import type { TiledChunkData, TiledTileset, TileMatrix, TilePicture, TileShape } from './types.js'

export interface PlacedTile {
  tileset: TiledTileset
  id: number
  picture: TilePicture
  /** Takes the pixels of its frame to the map's. */
  matrix: TileMatrix
  opacity: number
  column: number
  row: number
  /** The top left corner of the box around its cell. */
  x: number
  y: number
}

export type Look = Pick<PlacedTile, 'tileset' | 'id' | 'picture' | 'matrix'>

/** By a map's tilesets, and then by gid with its flips. */
const known = new WeakMap<readonly TiledTileset[], Map<number, Look | undefined>>()

/** A gid's tile, with the matrix that places it from the bottom left corner of its cell's box. */
export function lookOf(
  { tilesets, tileWidth, tileHeight, orientation }: Grid & Pick<TiledChunkData, 'tilesets'>,
  flagged: number,
): Look | undefined {
  const tileset = tilesets[tilesetIndexOf(tilesets, flagged & GID_BITS)]
  if (!tileset) return undefined
  const id = (flagged & GID_BITS) - tileset.firstGid
  const source = rectangleOf(tileset, id)
  const [width, height] = tileset.fill ? [tileWidth, tileHeight] : [source.width, source.height]
  const matrix = matrixOf(tileset, source, width, height, flagged, orientation === 'hexagonal')
  return { tileset, id, picture: pictureOf(tileset, id), matrix }
}

/** The same, worked out once. */
export function lookIn(chunk: TiledChunkData, flagged: number): Look | undefined {
  if (!(flagged & GID_BITS)) return undefined
  const looks = known.get(chunk.tilesets) ?? new Map<number, Look | undefined>()
  if (looks.size === 0) known.set(chunk.tilesets, looks)
  return looks.get(flagged) ?? looks.set(flagged, lookOf(chunk, flagged)).get(flagged)
}

/** The top left corner of the box around a chunk's cell. */
export function placeInChunk(chunk: TiledChunkData, cell: number, out: Place): Place {
  const { x, y } = placeCell(chunk, chunk.column, chunk.row, out)
  placeCell(chunk, chunk.column + (cell % chunk.width), chunk.row + Math.floor(cell / chunk.width), out)
  out.x += chunk.origin.x - x - (chunk.orientation === 'isometric' ? chunk.tileWidth / 2 : 0)
  out.y += chunk.origin.y - y
  return out
}

/** Returns what places the tile of a cell, if it has one. It fills the same object each time. */
export function placerOf(chunk: TiledChunkData): (cell: number) => PlacedTile | undefined {
  const { gids, shifts, width } = chunk
  const matrix: TileMatrix = [0, 0, 0, 0, 0, 0]
  const tile = { matrix, opacity: 1, x: 0, y: 0 } as PlacedTile
  return (cell) => {
    const look = lookIn(chunk, gids[cell] | 0)
    if (!look) return undefined
    placeInChunk(chunk, cell, tile)
    tile.tileset = look.tileset
    tile.id = look.id
    tile.picture = look.picture
    tile.column = chunk.column + (cell % width)
    tile.row = chunk.row + Math.floor(cell / width)
    for (let i = 0; i < 4; i++) matrix[i] = look.matrix[i]
    matrix[4] = look.matrix[4] + tile.x + (shifts ? shifts[cell * 3] : 0)
    matrix[5] = look.matrix[5] + tile.y + chunk.tileHeight + (shifts ? shifts[cell * 3 + 1] : 0)
    if (shifts) tile.opacity = shifts[cell * 3 + 2]
    return tile
  }
}

function drawingOrder(chunk: TiledChunkData): number[] {
  const [across, down] = [chunk.renderOrder?.startsWith('left') ? -1 : 1, chunk.renderOrder?.endsWith('up') ? -1 : 1]
  const places = Array.from(chunk.gids, (_, cell) => placeInChunk(chunk, cell, { x: 0, y: 0 }))
  return [...places.keys()].sort((a, b) => (places[a].y - places[b].y) * down || (places[a].x - places[b].x) * across)
}

/** Visits a chunk's tiles in the order in which they are drawn. It passes the same object each time: copy what you keep. */
export function forEachTile(chunk: TiledChunkData, visit: (tile: PlacedTile) => void): void {
  const place = placerOf(chunk)
  const inRows = chunk.orientation === 'orthogonal' && (chunk.renderOrder ?? 'right-down') === 'right-down'
  const order = inRows ? undefined : drawingOrder(chunk)
  for (let i = 0, count = chunk.gids.length; i < count; i++) {
    const tile = place(order ? order[i] : i)
    if (tile) visit(tile)
  }
}

/** How far the collision shapes and the shifted pictures of a chunk stick out of their cells: left, up, right and down. */
export function reachOfTiles(chunk: TiledChunkData): number[] {
  const reach = [0, 0, 0, 0]
  const place = placerOf(chunk)
  for (let cell = 0; cell < chunk.gids.length; cell++) {
    const tile = place(cell)
    const shapes = tile?.tileset.tiles?.[tile.id]?.shapes
    if (!tile || !(shapes?.length || chunk.shifts)) continue
    for (const { points } of transformed([...(shapes ?? []), ...shiftedOutline(chunk, tile)], tile.matrix)) {
      for (const { x, y } of points) {
        const beyond = [tile.x - x, tile.y - y, x - tile.x - chunk.tileWidth, y - tile.y - chunk.tileHeight]
        for (let side = 0; side < 4; side++) reach[side] = Math.max(reach[side], beyond[side])
      }
    }
  }
  return reach
}

/** A tile of LDtk's need not lie in one cell, so it counts where it is drawn. Returns that outline, before its matrix. */
function shiftedOutline({ shifts }: TiledChunkData, { tileset, id }: PlacedTile): TileShape[] {
  const { width, height } = rectangleOf(tileset, id)
  return shifts ? [{ points: roundedOutline(width, height, 0, 0) } as TileShape] : []
}
