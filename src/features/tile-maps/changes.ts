// Setting tiles, and keeping what was set in a save. Changes go by the map's name, and outlive the map itself.
import { noteChanged } from '../../core/changes.js'
import { type Parts, reportUnfit, takeFrom } from '../../core/saved-parts.js'
import type { Rectangle } from '../../kernels/spatial/rectangle.js'
import { grow, isEmpty, NOWHERE, rectangle, unite } from '../../kernels/spatial/rectangle.js'
import { forgetBlock, putTile, readGid, readTile, recordChange, tileIn } from '../../kernels/tiles/blocks.js'
import { placeCell } from '../../kernels/tiles/grid.js'
import { forgetMoves } from '../../kernels/tiles/moves.js'
import { nameTile, paletteIndexOf, tileOfName } from '../../kernels/tiles/palette.js'
import {
  BLOCK,
  BLOCK_BITS,
  blockOfKey,
  cellInBlock,
  inRange,
  keyOfBlock,
  type Layer,
  layerOf,
  type Plane,
  planeAt,
  planesOf,
} from '../../kernels/tiles/planes.js'
import { takeChanges, writeChanges } from '../../kernels/tiles/saved-changes.js'
import { eraserOf, paintTerrain } from '../../kernels/tiles/terrains.js'
import type { TiledChunkData, TiledEntry } from '../../kernels/tiles/types.js'
import { show } from '../../util/checks.js'
import { misuse } from '../../util/error.js'
import { listBlock, placeChunks } from './listing.js'
import { contextOfMap, type LiveMap } from './state.js'

const corner = { x: 0, y: 0 }

/** The pixels that the tile of a cell may cover. */
export function areaOfCell(plane: Plane, column: number, row: number): Rectangle {
  const { x, y, reach, tileWidth, tileHeight } = plane
  placeCell(plane, column, row, corner)
  const left = x + corner.x
  const top = y + corner.y
  return grow(rectangle(left, top, left + tileWidth, top + tileHeight), reach)
}

/** Has chunks and paths follow a cell that holds another tile now. Returns its area. */
function showChange(live: LiveMap, plane: Plane, column: number, row: number): Rectangle {
  const chunks: TiledEntry<TiledChunkData>[] = []
  const listed = listBlock(live, plane, column >> BLOCK_BITS, row >> BLOCK_BITS, chunks)
  listed.lasting = true
  listed.revision++
  if (chunks.length > 0) placeChunks(live, chunks)
  const area = areaOfCell(plane, column, row)
  if (plane.isWall || plane.hasShapes) for (const cache of live.moveCaches) forgetMoves(cache, area)
  return area
}

/** Levels that lie on each other share the changes of a layer. Returns the area of what follows, if anything does. */
export function reread(
  live: LiveMap,
  layer: Layer,
  column: number,
  row: number,
  except?: Plane,
): Rectangle | undefined {
  let area = layer.rest && areaOfCell(layer.rest, column, row)
  for (const plane of planesOf(layer)) {
    if (
      plane === except ||
      !(plane === layer.rest ? planeAt(layer, column, row) === plane : inRange(plane, column, row))
    )
      continue
    forgetBlock(plane, column >> BLOCK_BITS, row >> BLOCK_BITS)
    area = showChange(live, plane, column, row)
  }
  return area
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
  let area: Rectangle | undefined
  if (plane) {
    const own = !source || source === plane ? tile : tileOfName(plane, nameTile(source, tile))
    if (own < 0 || !putTile(plane, column, row, own)) return
    if (layer.planes.length > 1) reread(live, layer, column, row, plane)
    area = showChange(live, plane, column, row)
  } else {
    recordChange(layer, column, row, source ? nameTile(source, tile) : paletteIndexOf(live.cells, [null, tile, 0]))
    area = layer.rest && areaOfCell(layer.rest, column, row)
  }
  noteChanged(contextOfMap(live), 'tiles', live.eid, area ?? areaOfRegions(live))
}

export function areaOfRegions({ component, eid }: LiveMap): Rectangle {
  const { x, y, width, height } = component.map[eid]
  return rectangle(x, y, x + width, y + height)
}

/** A cell's tile as the gid of another plane, or undefined if that is unknown or cannot be said. */
function gidFor(source: Plane, column: number, row: number): number | undefined {
  const plane = planeAt(source.layer, column, row)
  if (plane === source) return tileIn(plane, column, row)
  const changed = source.layer.changes.get(keyOfBlock(column >> BLOCK_BITS, row >> BLOCK_BITS))
  const name = plane ? nameTile(plane, tileIn(plane, column, row)) : changed?.get(cellInBlock(column, row))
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
      ? eraserOf(source.tilesets, gidFor(source, column, row))
      : readTile(source, tile)
  if (typeof read === 'number') setCell(live, layer, column, row, read, source)
  else if (source) {
    const gidAt = (x: number, y: number): number | undefined => gidFor(source, x, y)
    const terrain = read.find(({ brush }) => brush.wangIds.has(gidAt(column, row) as number)) ?? read[0]
    for (const [x, y, gid] of paintTerrain(source, terrain, column, row, gidAt)) setCell(live, layer, x, y, gid, source)
  }
}

/** Reports the changes that a plane cannot show. A gid that was set before its map was read gets its name now. */
export function checkChanges(live: LiveMap, plane: Plane): void {
  const { layer, cells } = plane
  for (const [key, changed] of layer.changes) {
    const [left, top] = blockOfKey(key).map((block) => block * BLOCK)
    if (
      left > plane.range[2] ||
      top > plane.range[3] ||
      left + BLOCK <= plane.range[0] ||
      top + BLOCK <= plane.range[1]
    )
      continue
    for (const [cell, name] of changed) {
      if (planeAt(layer, left + (cell % BLOCK), top + (cell >> BLOCK_BITS)) !== plane) continue
      const [tile, [tileset, id]] = [tileOfName(plane, name), cells.palette[name]]
      if (tile >= 0) changed.set(cell, nameTile(plane, tile))
      else {
        const gone = tileset === null ? `the tile ${id}` : `tile ${id} of ${show(tileset)}`
        const problem = `layer ${show(layer.name)} of ${show(live.name)} was given ${gone}, which it does not have`
        reportUnfit(contextOfMap(live), `${problem}. Such cells show the map's own tile, and the save keeps them`)
      }
    }
  }
}

/** A region that has not been read may yet have any layer. */
export function checkLayers(live: LiveMap): void {
  for (const { name, rest, changes } of live.cells.unread.length > 0 ? [] : live.cells.layers.values())
    if (!rest && changes.size > 0)
      reportUnfit(
        contextOfMap(live),
        `${show(live.name)} has no layer ${show(name)} for its changed tiles. The save keeps them`,
      )
}

export function writeTiles({ tileMaps }: Parts, { name, cells }: LiveMap): void {
  const layers = [...cells.layers.values()].filter(({ changes }) => changes.size > 0)
  if (layers.length > 0)
    tileMaps.push({ name, layers: layers.map((layer) => writeChanges(cells, layer, layer.changes.keys())) })
}

/** Lays what the parts hold for a map over its own changes. Only `loadState` makes that a change to tell of. */
export function takeTiles(parts: Parts, live: LiveMap, isChange: boolean): void {
  for (const saved of takeFrom(parts.tileMaps, ({ name }) => name === live.name).flatMap(({ layers }) => layers)) {
    const layer = layerOf(live.cells, saved.name)
    let area = NOWHERE
    takeChanges(live.cells, layer, saved, (column, row) => {
      area = unite(area, reread(live, layer, column, row) ?? areaOfRegions(live))
    })
    if (isChange && !isEmpty(area)) noteChanged(contextOfMap(live), 'tiles', live.eid, area)
    for (const plane of planesOf(layer)) checkChanges(live, plane)
  }
  checkLayers(live)
}
