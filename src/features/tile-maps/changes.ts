// Setting tiles.
import { noteChanged } from '../../core/changes.js'
import type { Rectangle } from '../../kernels/spatial/rectangle.js'
import { EVERYWHERE, grow, rectangle, touches } from '../../kernels/spatial/rectangle.js'
import { rectangleOfEntry } from '../../kernels/tiles/assemble.js'
import { forgetBlock, putTile, readGid, readTile, reportSeam, tileIn } from '../../kernels/tiles/blocks.js'
import { ANY_DEPTH, changeAt, recordChange } from '../../kernels/tiles/changes.js'
import { placeCell } from '../../kernels/tiles/grid.js'
import { nameTile, paletteIndexOf, tileOfName } from '../../kernels/tiles/palette.js'
import { inRange, type Layer, type Plane, planeAt, planesOf } from '../../kernels/tiles/planes.js'
import { cellOfTileBlock } from '../../kernels/tiles/records.js'
import { paintTerrain } from '../../kernels/tiles/terrain-strokes.js'
import { eraserOf, type Terrain, wangIdOf } from '../../kernels/tiles/terrains.js'
import type { TiledChunkData, TiledEntry } from '../../kernels/tiles/types.js'
import { BLOCK_BITS } from '../../kernels/walking/blocks.js'
import { show } from '../../util/checks.js'
import { misuse } from '../../util/error.js'
import { placeChunks, relistBlock } from './listing.js'
import { contextOfMap, type LiveMap } from './state.js'
import { forgetWays } from './ways.js'

const corner = { x: 0, y: 0 }

/** The pixels that the tile of a cell may cover. */
export function areaOfCell(plane: Plane, column: number, row: number): Rectangle {
  const { x, y, reach, tileWidth, tileHeight } = plane
  placeCell(plane, column, row, corner)
  const left = x + corner.x
  const top = y + corner.y
  return grow(rectangle(left, top, left + tileWidth, top + tileHeight), reach)
}

/** The planes that show the changes of one block. */
export function planesShowing(layer: Layer, depth: string, column: number, row: number): Plane[] {
  return planesOf(layer).filter((plane) => {
    const [left, top, right, bottom] = plane.range
    const isInRange =
      column >= left >> BLOCK_BITS &&
      row >= top >> BLOCK_BITS &&
      column <= right >> BLOCK_BITS &&
      row <= bottom >> BLOCK_BITS
    return isInRange && (depth === ANY_DEPTH || depth === plane.depth)
  })
}

export function forgetMovesIn(live: LiveMap, plane: Plane, area: Rectangle): void {
  if (plane.isWall || plane.hasShapes) forgetWays(live, area)
}

/** The depth at which a cell is read and set. In a region that has not been read, it is that of a region there which is on. */
export function depthAt({ cells, regions }: LiveMap, layer: Layer, column: number, row: number): string {
  const plane = planeAt(layer, column, row)
  if (plane) return plane.depth ?? ANY_DEPTH
  const area = layer.rest ? areaOfCell(layer.rest, column, row) : EVERYWHERE
  const there = regions.filter((region) => {
    const { x, y, width, height } = rectangleOfEntry(region)
    return touches(area, rectangle(x, y, x + width, y + height))
  })
  return (there.find((region) => !cells.depthsOff.has(region.layer)) ?? there[0])?.layer ?? ANY_DEPTH
}

/** `source` is the plane whose gid it is, if any has been read. */
function setCell(
  live: LiveMap,
  layer: Layer,
  column: number,
  row: number,
  tile: number,
  source: Plane | undefined,
): void {
  const plane = planeAt(layer, column, row)
  const depth = depthAt(live, layer, column, row)
  const block = { layer: layer.name, depth, column: column >> BLOCK_BITS, row: row >> BLOCK_BITS }
  live.source.dirty.add(cellOfTileBlock(block))
  if (plane) {
    const own = !source || source === plane ? tile : tileOfName(plane, nameTile(source, tile))
    if (own < 0 || !putTile(plane, column, row, own)) return
    const chunks: TiledEntry<TiledChunkData>[] = []
    for (const showing of planesShowing(layer, depth, block.column, block.row)) {
      if (showing !== plane && (showing === layer.rest || !inRange(showing, column, row))) continue
      if (showing !== plane) forgetBlock(showing, block.column, block.row)
      relistBlock(live, showing, block.column, block.row, chunks)
      forgetMovesIn(live, showing, areaOfCell(showing, column, row))
    }
    if (chunks.length > 0) placeChunks(live, chunks)
  } else {
    const name = source ? nameTile(source, tile) : paletteIndexOf(live.cells, [null, tile, 0])
    recordChange(live.cells, layer, depth, column, row, name)
  }
  const shown = plane ?? layer.rest
  noteChanged(contextOfMap(live), 'tiles', live.eid, shown ? areaOfCell(shown, column, row) : areaOfRegions(live))
}

export function areaOfRegions({ component, eid }: LiveMap): Rectangle {
  const { x, y, width, height } = component.map[eid]
  return rectangle(x, y, x + width, y + height)
}

/** A cell's tile as the gid of another plane, or undefined if that is unknown or cannot be said. */
function gidFor(live: LiveMap, source: Plane, column: number, row: number): number | undefined {
  const plane = planeAt(source.layer, column, row)
  if (plane === source) return tileIn(plane, column, row)
  const name = plane
    ? nameTile(plane, tileIn(plane, column, row))
    : changeAt(live.cells, source.layer, depthAt(live, source.layer, column, row), column, row)
  return name === undefined ? undefined : tileOfName(source, name)
}

export function changeTile(live: LiveMap, layer: Layer, column: number, row: number, tile: unknown): void {
  const plane = planeAt(layer, column, row)
  const source = plane ?? (typeof tile === 'string' ? layer.rest : undefined)
  if (!source && typeof tile === 'string')
    misuse(
      `no map of ${show(live.name)} with layer ${show(layer.name)} has been read, so it has no terrain ${show(tile)} yet. Use a gid`,
    )
  const read = !source
    ? readGid(tile)
    : tile === ''
      ? eraserOf(source.tilesets, gidFor(live, source, column, row))
      : readTile(source, tile)
  if (typeof read === 'number') setCell(live, layer, column, row, read, source)
  else if (source) paint(live, source, read, column, row)
}

/** A finite map's border does not spill over its edge, unless the layer is generated there or the stroke lies outside. */
function paint(live: LiveMap, plane: Plane, terrains: Terrain[], column: number, row: number): void {
  const { layer, declared } = plane
  const isInside = (x: number, y: number): boolean =>
    !declared || (x >= declared[0] && y >= declared[1] && x <= declared[2] && y <= declared[3])
  const isClipped = !live.cells.origin && !live.cells.generate.has(layer.name) && isInside(column, row)
  const gidAt = (x: number, y: number): number | undefined =>
    isClipped && !isInside(x, y) ? undefined : gidFor(live, plane, x, y)
  const terrain = terrains.find(({ brush }) => wangIdOf(brush, gidAt(column, row))) ?? terrains[0]
  const { strokes, hasSeam } = paintTerrain({ grid: plane, gidAt }, terrain, column, row)
  for (const [x, y, gid] of strokes) setCell(live, layer, x, y, gid, plane)
  if (hasSeam) reportSeam(plane, terrain.brush, column, row)
}
