// A plane's blocks as chunks. A chunk holds no tile of its own: it reads the block, so it is never out of date.

import { misuse } from '../../util/error.js'
import { BLOCK, BLOCK_BITS, blockOfKey, keyOfBlock } from '../walking/blocks.js'
import { entryOf } from './assemble.js'
import { blockAt, stacksOf } from './blocks.js'
import { changedBlocksOf, hasChanges } from './changes.js'
import { cornersOfCells, placeCell } from './grid.js'
import { reaches } from './hits.js'
import { type Cells, cellsNear, isOn, type Plane, planesOf } from './planes.js'
import { rectangleAround } from './shapes.js'
import type { TiledChunkData, TiledEntry } from './types.js'

/** Counts the changes of one block. */
export interface Revision {
  revision: number
}

export function chunkOf(plane: Plane, column: number, row: number, stack: number, counter: Revision): TiledChunkData {
  const { info, orientation, tileWidth, tileHeight, reach } = plane
  const first = placeCell(plane, column * BLOCK, row * BLOCK, { x: 0, y: 0 })
  const chunk: TiledChunkData = {
    layer: info.name,
    layerIndex: info.index,
    properties: info.properties,
    visible: info.visible,
    opacity: info.opacity,
    orientation,
    column: column * BLOCK,
    row: row * BLOCK,
    width: BLOCK,
    height: BLOCK,
    origin: { x: plane.x + first.x + (orientation === 'isometric' ? tileWidth / 2 : 0), y: plane.y + first.y },
    tileWidth,
    tileHeight,
    tilesets: plane.tilesets,
    map: plane.map.name,
    stagger: plane.stagger,
    renderOrder: plane.renderOrder,
    stack,
    valueNames: plane.valueNames,
    get gids() {
      return blockAt(plane, column, row).gids[stack]
    },
    get shifts() {
      return blockAt(plane, column, row).shifts[stack]
    },
    get values() {
      return plane.valueNames && stack === 0 ? blockAt(plane, column, row).tiles : undefined
    },
    get overlaps() {
      return plane.overlaps
    },
    get revision() {
      return counter.revision + plane.revision
    },
  }
  reaches.set(chunk, [reach, reach, reach, reach])
  return chunk
}

/** Its box has room for any tile that the game may set. */
export function entryOfChunk(plane: Plane, key: string, chunk: TiledChunkData): TiledEntry<TiledChunkData> {
  const { reach, range } = plane
  const [column, row] = [Math.max(chunk.column, range[0]), Math.max(chunk.row, range[1])]
  const [right, bottom] = [Math.min(chunk.column + BLOCK, range[2] + 1), Math.min(chunk.row + BLOCK, range[3] + 1)]
  const { x, y, width, height } = rectangleAround(cornersOfCells(plane, column, row, right - column, bottom - row))
  const box = { x: plane.x + x - reach, y: plane.y + y - reach, width: width + reach * 2, height: height + reach * 2 }
  return { ...entryOf(key, 'tiled-chunk', box, chunk), ...(plane.depth !== undefined && { layer: plane.depth }) }
}

export function forEachBlockIn(range: ArrayLike<number>, visit: (column: number, row: number) => void): void {
  if (range[0] > range[2] || range[1] > range[3]) return
  for (let row = range[1] >> BLOCK_BITS; row <= range[3] >> BLOCK_BITS; row++)
    for (let column = range[0] >> BLOCK_BITS; column <= range[2] >> BLOCK_BITS; column++) visit(column, row)
}

/** Visits the blocks whose tiles may reach into a box of least x and y, then greatest. */
export function forEachBlockNear(
  plane: Plane,
  box: ArrayLike<number>,
  visit: (column: number, row: number) => void,
): void {
  forEachBlockIn(cellsNear(plane, box, plane.reach, new Float64Array(4)), visit)
}

/** A box may span this many blocks of a generated layer. */
const MOST_GENERATED = 2 ** 14

/** The chunks of all layers that may have a tile in a box. */
export function chunksNear(cells: Cells, box: readonly number[]): TiledChunkData[] {
  const chunks: TiledChunkData[] = []
  for (const plane of [...cells.layers.values()].flatMap(planesOf).filter(isOn)) {
    const { layer, files } = plane
    const [left, top, right, bottom] = cellsNear(plane, box, plane.reach, new Float64Array(4)).map(
      (end) => end >> BLOCK_BITS,
    )
    const isGenerated = cells.generate.has(layer.name)
    const take = (column: number, row: number): void => {
      if (!isGenerated && !files.has(keyOfBlock(column, row)) && !hasChanges(plane, keyOfBlock(column, row))) return
      for (let stack = 0; stack < stacksOf(plane, column, row); stack++)
        chunks.push(chunkOf(plane, column, row, stack, { revision: 0 }))
    }
    if (Math.max(right - left + 1, 0) * (bottom - top + 1) <= MOST_GENERATED) forEachBlockNear(plane, box, take)
    else if (isGenerated)
      misuse(`the area spans over ${MOST_GENERATED * BLOCK ** 2} generated cells. Ask for a smaller one`)
    else
      for (const [column, row] of [...new Set([...files.keys(), ...changedBlocksOf(plane)])].map(blockOfKey))
        if (column >= left && column <= right && row >= top && row <= bottom) take(column, row)
  }
  return chunks
}
