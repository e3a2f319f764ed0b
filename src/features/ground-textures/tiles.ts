// One tile of a ground texture: who holds it, its load, and its texels.

import { noteChanged } from '../../core/changes.js'
import { peek } from '../../core/features.js'
import { ALL_CELLS, boxOfCells, type CellGrid, rectangleOfCell } from '../../kernels/interest/cells.js'
import type { Rectangle } from '../../kernels/spatial/rectangle.js'
import { grow, touches } from '../../kernels/spatial/rectangle.js'
import type { Frame } from '../../kernels/terrain/pyramid/pyramid.js'
import {
  enlargeTexels,
  NO_TEXELS,
  paintTexels,
  readTexels,
  requestTexels,
  stampTexels,
  type TexelPlace,
  TILE_TEXELS,
} from '../../kernels/terrain/texels.js'
import { settleHolds } from '../detectors/cell-holds.js'
import { detecting } from '../detectors/feature.js'
import { rankBox } from '../detectors/rank.js'
import { gridOfTiles } from '../landscape/holds.js'
import { keyOfTile } from '../landscape/land.js'
import { whenReady } from '../loading/loads.js'
import { cancel, enqueue } from '../loading/task-queues.js'
import type { Clipmap, TextureTile } from './state.js'

/** A level's tiles. A land's last texel needs the one after it to be filtered, which may lie in a tile of its own. */
export function gridOfLevel(frame: Frame, level: number): CellGrid {
  const last = (cells: number): number => Math.floor((cells / 2 ** level + 1) / TILE_TEXELS)
  // A landscape's tiles are half as wide.
  const grid = gridOfTiles(frame, level + 1)
  return { ...grid, limits: frame.width < Infinity ? [0, 0, last(frame.width), last(frame.depth)] : ALL_CELLS }
}

/** Asks for the tiles of a level that have come to be held, and drops those that no longer are. */
export function followHolds({ windows, tiles, queue }: Clipmap, level: number): void {
  const { held, released } = settleHolds(windows[level].holds)
  for (const { column, row } of held) {
    const tile: TextureTile = {
      status: 'idle',
      load: undefined,
      priority: 0,
      distance: 0,
      level,
      column,
      row,
      base: undefined,
      texels: undefined,
    }
    tiles.set(keyOfTile(level, column, row), tile)
    enqueue(queue, tile)
  }
  for (const { column, row } of released) {
    const key = keyOfTile(level, column, row)
    const tile = tiles.get(key)
    if (tile) cancel(queue, tile)
    tiles.delete(key)
  }
}

/** What a detector holds comes first, by its rank. Then the coarsest, so that no gap shows, and the nearest. */
export function rankTile({ frame, texture, coverage, centre, queue }: Clipmap, tile: TextureTile): void {
  const { level, column, row } = tile
  const detectors = level === 0 && coverage?.shapes.size ? peek(queue.loads.context, detecting) : undefined
  if (detectors && rankBox(detectors, texture.name, boxOfCells(gridOfLevel(frame, 0), column, row), tile)) return
  const side = TILE_TEXELS * frame.spacing * 2 ** level
  const away = Math.hypot(
    (centre[0] - frame.originU) / side - column - 0.5,
    (centre[1] - frame.originV) / side - row - 0.5,
  )
  tile.priority = -Infinity
  tile.distance = away - level * 100
}

/** The source's texels of a tile; where it has none, those of the finest level that it has, enlarged. */
export function baseOf(
  clipmap: Clipmap,
  place: TexelPlace,
  signal: AbortSignal,
): Uint8ClampedArray | Promise<Uint8ClampedArray> {
  const { texture, frame, tiles } = clipmap
  const { level, column, row } = place
  const loaded = tiles.get(keyOfTile(level, column, row))?.base
  if (loaded || !texture.source) return loaded ?? NO_TEXELS
  const request = requestTexels(frame, place)
  return whenReady(texture.source(request, signal), (answer) => {
    const texels = readTexels(request, answer)
    if (texels || level >= frame.top) return texels ?? NO_TEXELS
    const above = { level: level + 1, column: Math.floor(column / 2), row: Math.floor(row / 2) }
    return whenReady(baseOf(clipmap, above, signal), (coarse) =>
      enlargeTexels(coarse, column - above.column * 2, row - above.row * 2),
    )
  })
}

export const stampedOf = ({ land, texture, frame }: Clipmap, place: TexelPlace, base: Uint8ClampedArray) =>
  stampTexels(land.pyramid.stamps, texture.name, frame, place, base)

/** Undefined until it has loaded. A change of them is a new array. */
export function texelsOf(clipmap: Clipmap, tile: TextureTile): Uint8ClampedArray | undefined {
  tile.texels ??= tile.base && paintTexels(clipmap.channels, tile, stampedOf(clipmap, tile, tile.base))
  return tile.texels
}

/** Has the tiles follow a change of stamps or paint, when they are next read. */
export function repaint(clipmap: Clipmap, area: Rectangle, isChange: boolean): void {
  const { frame, texture, queue } = clipmap
  for (const tile of clipmap.tiles.values()) {
    const texel = frame.spacing * (1 << tile.level)
    const grid = { originU: frame.originU, originV: frame.originV, size: TILE_TEXELS * texel }
    // A filter reaches two texels further.
    if (touches(area, grow(rectangleOfCell(grid, tile.column, tile.row), 2 * texel))) tile.texels = undefined
  }
  clipmap.version++
  if (isChange) noteChanged(queue.loads.context, 'texture', texture.eid, area)
}
