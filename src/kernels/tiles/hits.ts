// What of a chunk or an object lies in a box.
import { cellsInBox, outlineOfCell, type Place, placeCell } from './grid.js'
import { type Look, lookIn, placeInChunk, placerOf, reachOfTiles } from './placed-tiles.js'
import { outlineTouches, roundedOutline, transformed } from './shapes.js'
import type { TiledChunkData, TiledObjectData, TiledProperties, TileShape } from './types.js'

export interface TileHit {
  layer: string
  layerIndex: number
  /** The class of the tile or the object, or the name of the IntGrid value. */
  kind: string
  properties: TiledProperties
  /** Those of its collision shapes that touch the area, in the map's pixels. */
  shapes: TileShape[]
  tile?: { id: number; tileset: string }
  /** Of a cell. */
  column?: number
  row?: number
  value?: number
  /** Of an object. */
  key?: string | number
}

/** What the query needs of an entry, or of an object in a world. */
export interface Candidate extends Place {
  readonly key: string | number | undefined
  readonly kind: string
  readonly size: number | readonly number[]
  readonly data: unknown
}

const touching = (shapes: TileShape[], area: readonly number[]): TileShape[] =>
  shapes.filter(({ shape, points }) => outlineTouches(points, shape === 'polyline' || shape === 'point', area))

/** How far a chunk's tiles stick out of their cells, as `reachOfTiles` gives it. */
export const reaches = new WeakMap<TiledChunkData, number[]>()

const ABOVE_ALL = 2 ** 30
const range = new Float64Array(4)
const corner = { x: 0, y: 0 }

/** The first column and row of a chunk, then the last, whose cells may reach into an area. */
function cellsNear(chunk: TiledChunkData, area: readonly number[]): Float64Array {
  let reach = reaches.get(chunk)
  if (!reach) {
    reach = reachOfTiles(chunk)
    reaches.set(chunk, reach)
  }
  const { x, y } = placeInChunk(chunk, 0, corner)
  placeCell(chunk, chunk.column, chunk.row, corner)
  for (let i = 0; i < 4; i++)
    range[i] = area[i] + (i < 2 ? -reach[i + 2] : reach[i - 2]) - (i & 1 ? y - corner.y : x - corner.x)
  cellsInBox(chunk, range, range)
  range[0] = Math.max(range[0] - chunk.column, 0)
  range[1] = Math.max(range[1] - chunk.row, 0)
  range[2] = Math.min(range[2] - chunk.column, chunk.width - 1)
  range[3] = Math.min(range[3] - chunk.row, chunk.height - 1)
  return range
}

function touchesCell(chunk: TiledChunkData, { x, y }: Place, area: readonly number[]): boolean {
  if (x > area[2] || x + chunk.tileWidth < area[0] || y > area[3] || y + chunk.tileHeight < area[1]) return false
  return chunk.orientation === 'orthogonal' || outlineTouches(outlineOfCell(chunk, x, y), false, area)
}

/** A tile of LDtk's counts where it is drawn, from the cell's corner in `corner`. */
function isDrawnIn(chunk: TiledChunkData, cell: number, { tileset }: Look, area: readonly number[]): boolean {
  const shifts = chunk.shifts as Float32Array
  const [left, bottom] = [corner.x + shifts[cell * 3], corner.y + chunk.tileHeight + shifts[cell * 3 + 1]]
  return (
    left <= area[2] &&
    left + tileset.tileWidth >= area[0] &&
    bottom >= area[1] &&
    bottom - tileset.tileHeight <= area[3]
  )
}

function hitCells(chunk: TiledChunkData, area: readonly number[], hits: TileHit[]): void {
  const { layer, layerIndex, width, gids, values, shifts } = chunk
  const near = cellsNear(chunk, area)
  for (let row = near[1] | 0; row <= near[3]; row++) {
    for (let column = near[0] | 0; column <= near[2]; column++) {
      const cell = row * width + column
      const value = values?.[cell]
      if (!gids[cell] && !value) continue
      const tile = lookIn(chunk, gids[cell] | 0)
      const more = tile?.tileset.tiles?.[tile.id]
      const placed = tile && more?.shapes.length ? placerOf(chunk)(cell) : undefined
      const shapes = placed && more ? touching(transformed(more.shapes, placed.matrix), area) : []
      placeInChunk(chunk, cell, corner)
      if (
        shapes.length === 0 &&
        !touchesCell(chunk, corner, area) &&
        !(tile && shifts && isDrawnIn(chunk, cell, tile, area))
      )
        continue
      const hit: TileHit = {
        layer,
        layerIndex,
        kind: (value ? chunk.valueNames?.[value] : more?.kind) ?? '',
        properties: more?.properties ?? {},
        shapes,
        column: chunk.column + column,
        row: chunk.row + row,
      }
      if (tile) hit.tile = { id: tile.id, tileset: tile.tileset.name }
      if (value) hit.value = value
      hits.push(hit)
    }
  }
}

function hitObject(
  { key, kind, x, y }: Candidate,
  data: TiledObjectData,
  area: readonly number[],
  hits: TileHit[],
): void {
  const { layer, layerIndex = 0, properties, tile, picture } = data
  const local = [area[0] - x, area[1] - y, area[2] - x, area[3] - y]
  const shapes = transformed(touching(data.shapes ?? [], local), [1, 0, 0, 1, x, y])
  const frame = picture?.frames[0]
  const around = frame && [{ points: roundedOutline(frame.width, frame.height, 0, 0) } as TileShape]
  if (shapes.length === 0 && !(around && touching(transformed(around, picture.matrix), local).length)) return
  hits.push({
    layer,
    layerIndex,
    kind,
    properties,
    shapes,
    key,
    ...(tile && { tile: { id: tile.id, tileset: tile.tileset } }),
  })
}

/** An object that the game has added is its box. It lies in no layer, and over all of them. */
function hitBox({ key, kind, x, y, size }: Candidate, area: readonly number[], hits: TileHit[]): void {
  const [width, height] = typeof size === 'number' ? [size, size] : size
  const points = roundedOutline(width, height, 0, 0)
  const box: TileShape = { shape: 'rectangle', name: '', kind: '', properties: {}, points }
  const shapes = touching(transformed([box], [1, 0, 0, 1, x - width / 2, y - height / 2]), area)
  if (shapes.length > 0) hits.push({ layer: '', layerIndex: ABOVE_ALL, kind, properties: {}, shapes, key })
}

const dataOf = ({ data }: Candidate): Partial<TiledChunkData & TiledObjectData> => (data as object) ?? {}
const byStack = (a: Candidate, b: Candidate): number =>
  (dataOf(a).stack ?? dataOf(a).order ?? 0) - (dataOf(b).stack ?? dataOf(b).order ?? 0)

/** Keeps the order of equal items. For the few under a point, it is several times as quick as `sort`. */
function sortFew<Item>(items: Item[], compare: (a: Item, b: Item) => number): Item[] {
  if (items.length > 24) return items.sort(compare)
  for (let i = 1; i < items.length; i++) {
    const item = items[i]
    let at = i
    for (; at > 0 && compare(items[at - 1], item) > 0; at--) items[at] = items[at - 1]
    items[at] = item
  }
  return items
}

const byLayer = (a: TileHit, b: TileHit): number => a.layerIndex - b.layerIndex

/** `area` is least x and y, then greatest. Images and unread regions are passed over. */
export function hitsAmong(candidates: Candidate[], area: readonly number[]): TileHit[] {
  const hits: TileHit[] = []
  for (const candidate of sortFew(candidates, byStack)) {
    const data = dataOf(candidate)
    if (data.tilesets && data.gids) hitCells(data as TiledChunkData, area, hits)
    else if (data.anchor && data.shapes) hitObject(candidate, data as TiledObjectData, area, hits)
    else if (!candidate.kind.startsWith('tiled-')) hitBox(candidate, area, hits)
  }
  return sortFew(hits, byLayer)
}
