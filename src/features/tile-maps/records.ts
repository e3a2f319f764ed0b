// A tile map as the owner of its records, one for each changed block. They go by the map's name, and outlive the map itself.

import { noteChanged } from '../../core/changes.js'
import { type Batch, claimSource, readBatch, reportUnfit } from '../../core/records.js'
import type { Rectangle } from '../../kernels/spatial/rectangle.js'
import { NOWHERE, unite } from '../../kernels/spatial/rectangle.js'
import { forgetBlock } from '../../kernels/tiles/blocks.js'
import { ANY_DEPTH, changedBlocksOf, changesIn, depthsOf, setChanges } from '../../kernels/tiles/changes.js'
import { nameTile, paletteIndexOf, tileOfName } from '../../kernels/tiles/palette.js'
import { inRange, type Layer, layerOf, type Plane, planeAt, planesOf } from '../../kernels/tiles/planes.js'
import { cellOfTileBlock, namesInRecord, readTileCell, writeTileRecord } from '../../kernels/tiles/records.js'
import type { TiledChunkData, TiledEntry } from '../../kernels/tiles/types.js'
import { BLOCK, BLOCK_BITS, blockOfKey, keyOfBlock } from '../../kernels/walking/blocks.js'
import { show } from '../../util/checks.js'
import { areaOfCell, areaOfRegions, forgetMovesIn, planesShowing } from './changes.js'
import { placeChunks, relistBlock } from './listing.js'
import type { LiveMap } from './state.js'
import { contextOfMap } from './state.js'

/** Until a map with this layer has been read, nothing tells where its cells lie. */
function areaOfBlock(live: LiveMap, layer: Layer, left: number, top: number): Rectangle {
  let area = NOWHERE
  for (const column of [left * BLOCK, (left + 1) * BLOCK - 1]) {
    for (const row of [top * BLOCK, (top + 1) * BLOCK - 1]) {
      const plane = planeAt(layer, column, row) ?? layer.rest
      area = unite(area, plane ? areaOfCell(plane, column, row) : areaOfRegions(live))
    }
  }
  return area
}

/** Whether a plane has every tile that a record names, and under that very name. It spares most records being read. */
function fitsAsItIs(plane: Plane, record: Uint8Array): boolean {
  try {
    return namesInRecord(record).every((name) => {
      const place = paletteIndexOf(plane.cells, name)
      const tile = tileOfName(plane, place)
      return tile >= 0 && nameTile(plane, tile) === place
    })
  } catch {
    return false
  }
}

/** Reports the changes of a block that a plane cannot show. A gid that was set before its map was read gets its name now. */
function checkBlock(live: LiveMap, plane: Plane, depth: string, column: number, row: number): void {
  const { layer, cells } = plane
  const key = keyOfBlock(column, row)
  const stored = layer.changes.get(depth)?.get(key)
  if (!stored || (stored instanceof Uint8Array && fitsAsItIs(plane, stored))) return
  const changed = changesIn(cells, layer, depth, key) ?? new Map<number, number>()
  for (const [cell, name] of changed) {
    const tileColumn = column * BLOCK + (cell % BLOCK)
    const tileRow = row * BLOCK + (cell >> BLOCK_BITS)
    const isShown =
      depth === ANY_DEPTH ? planeAt(layer, tileColumn, tileRow) === plane : inRange(plane, tileColumn, tileRow)
    if (!isShown) continue
    const tile = tileOfName(plane, name)
    if (tile < 0) {
      const [tileset, id] = cells.palette[name]
      const gone = tileset === null ? `the tile ${id}` : `tile ${id} of ${show(tileset)}`
      const problem = `layer ${show(layer.name)} of ${show(live.name)} was given ${gone}, which it does not have`
      reportUnfit(contextOfMap(live), `${problem}. Such cells show the map's own tile, and the save keeps them`)
    } else if (nameTile(plane, tile) !== name) {
      changed.set(cell, nameTile(plane, tile))
      live.source.dirty.add(cellOfTileBlock({ layer: layer.name, depth, column, row }))
    }
  }
}

export function checkChanges(live: LiveMap, plane: Plane): void {
  for (const [column, row] of changedBlocksOf(plane).map(blockOfKey))
    for (const depth of depthsOf(plane)) checkBlock(live, plane, depth, column, row)
}

/** A region that has not been read may yet have any layer. */
export function checkLayers(live: LiveMap): void {
  if (live.cells.unread.length > 0) return
  for (const layer of live.cells.layers.values()) {
    for (const depth of layer.changes.keys()) {
      if (planesOf(layer).some((plane) => depthsOf(plane).includes(depth))) continue
      const what = `${show(layer.name)}${depth === ANY_DEPTH ? '' : ` at ${depth}`}`
      reportUnfit(
        contextOfMap(live),
        `${show(live.name)} has no layer ${what} for its changed tiles. The save keeps them`,
      )
    }
  }
}

function takeTiles(live: LiveMap, batch: Batch, isChange: boolean): void {
  const chunks: TiledEntry<TiledChunkData>[] = []
  const blocks = readBatch(live.source, batch, (cell, record) => ({ place: readTileCell(cell), record }))
  for (const { place, record } of blocks) {
    const { depth, column, row } = place
    const layer = layerOf(live.cells, place.layer)
    const area = areaOfBlock(live, layer, column, row)
    setChanges(layer, depth, keyOfBlock(column, row), record)
    for (const plane of planesShowing(layer, depth, column, row)) {
      forgetBlock(plane, column, row)
      checkBlock(live, plane, depth, column, row)
      relistBlock(live, plane, column, row, chunks)
      forgetMovesIn(live, plane, area)
    }
    if (isChange) noteChanged(contextOfMap(live), 'tiles', live.eid, area)
  }
  if (chunks.length > 0) placeChunks(live, chunks)
  checkLayers(live)
}

export function claimTiles(live: LiveMap): void {
  const { cells } = live
  claimSource(live.source, {
    give(cell) {
      const { layer, depth, column, row } = readTileCell(cell)
      const changed = layerOf(cells, layer).changes.get(depth)?.get(keyOfBlock(column, row))
      return changed instanceof Map ? writeTileRecord(changed, cells.palette) : changed
    },
    take: (batch, isChange) => takeTiles(live, batch, isChange),
    areaOf(cell) {
      const { layer, column, row } = readTileCell(cell)
      return areaOfBlock(live, layerOf(cells, layer), column, row)
    },
  })
}
