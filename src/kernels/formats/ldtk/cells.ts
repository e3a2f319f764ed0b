// The tiles and IntGrid values of a layer, as chunks.
import { show } from '../../../util/checks.js'
import { entryOf, rectangleAroundAll, rectangleOfEntry } from '../../tiles/assemble.js'
import { FLIP_ACROSS, FLIP_DOWN } from '../../tiles/pictures.js'
import type { TiledChunkData, TiledEntry, TiledTileset } from '../../tiles/types.js'
import { checkGridSize, pastLimit } from '../files.js'
import { countSamples } from '../tiled/documents.js'
import { colourOf, type Fields, listOf, numberOf, textOf } from '../tiled/fields.js'
import type { LevelLayer } from './level.js'
import { tilesetFor } from './level.js'
import { numbersOf } from './project.js'

/** Each costs a chunk, so a damaged file could ask for any amount of memory. */
const MOST_STACKED = 256

export function chunksOf(layer: LevelLayer, fields: Fields): TiledEntry<TiledChunkData>[] {
  const { library, project, cellSize, info } = layer
  const [columns, rows] = [numberOf(fields, '__cWid'), numberOf(fields, '__cHei')]
  checkGridSize(columns, rows, library.maxSamples)
  const side = library.chunkSize
  const chunks = new Map<string, TiledEntry<TiledChunkData>>()
  /** The chunk that holds a cell, and the cell's place in it. */
  const cellAt = (across: number, down: number, stack: number): [TiledEntry<TiledChunkData>, number] => {
    const [column, row] = [across - (across % side), down - (down % side)]
    const key = `${layer.map}#${fields.layerDefUid}:${column},${row}${stack ? `:${stack}` : ''}`
    const [width, height] = [Math.min(side, columns - column), Math.min(side, rows - row)]
    if (!chunks.has(key)) {
      countSamples(library, width * height)
      const origin = { x: layer.x + column * cellSize, y: layer.y + row * cellSize }
      const { name, index, properties, visible, opacity } = info
      const data: TiledChunkData = {
        layer: name,
        layerIndex: index,
        properties,
        visible,
        opacity,
        map: layer.map,
        stack,
        column,
        row,
        width,
        height,
        origin,
        tileWidth: cellSize,
        tileHeight: cellSize,
        orientation: 'orthogonal',
        gids: new Uint32Array(width * height),
        tilesets: project.tilesets,
      }
      chunks.set(
        key,
        entryOf(key, 'tiled-chunk', { ...origin, width: width * cellSize, height: height * cellSize }, data),
      )
    }
    return [chunks.get(key) as TiledEntry<TiledChunkData>, (down - row) * width + across - column]
  }

  const named = listOf(project.layers.get(fields.layerDefUid) ?? {}, 'intGridValues')
  const valueNames = Object.fromEntries(named.map((one) => [numberOf(one, 'value'), textOf(one, 'identifier')]))
  const valueColours = Object.fromEntries(
    named.map((one) => [numberOf(one, 'value'), colourOf(one, 'color')?.[0] ?? 0]),
  )
  info.grid = {
    ...{ orientation: 'orthogonal', tileWidth: cellSize, tileHeight: cellSize, x: layer.x, y: layer.y, columns, rows },
    ...(fields.__type === 'IntGrid' && { valueNames, valueColours }),
  }
  for (const [i, value] of (fields.__type === 'IntGrid'
    ? numbersOf(fields, 'intGridCsv', columns * rows)
    : []
  ).entries()) {
    if (!value) continue
    const [{ data }, cell] = cellAt(i % columns, Math.floor(i / columns), 0)
    data.values ??= new Uint32Array(data.gids.length)
    data.values[cell] = value
    data.valueNames = valueNames
  }

  const tiles = [...listOf(fields, 'autoLayerTiles'), ...listOf(fields, 'gridTiles')]
  const tileset = tiles.length > 0 ? tilesetFor(layer, fields.__tilesetDefUid) : undefined
  /** By cell: how many tiles lie on it so far. A tile goes above all that it overlaps, which keeps the file's order. */
  const heights = new Map<number, number>()
  for (const tile of tileset ? tiles : []) {
    const { firstGid, tileWidth: size } = tileset as TiledTileset
    const [x, y] = numbersOf(tile, 'px', 2)
    const spanOf = (from: number, count: number): number[] =>
      [Math.floor(from / cellSize), Math.ceil((from + size) / cellSize) - 1].map((at) =>
        Math.max(0, Math.min(at, count - 1)),
      )
    const [[left, right], [top, bottom]] = [spanOf(x, columns), spanOf(y, rows)]
    const covered: number[] = []
    for (let row = top; row <= bottom; row++)
      for (let column = left; column <= right; column++) covered.push(row * columns + column)
    const stack = covered.reduce((most, at) => Math.max(most, heights.get(at) ?? 0), 0)
    if (stack >= MOST_STACKED)
      pastLimit(`more than ${MOST_STACKED} tiles of layer ${show(info.name)} lie on each other`)
    for (const at of covered) heights.set(at, stack + 1)
    const [entry, cell] = cellAt(left, top, stack)
    const flips = numberOf(tile, 'f', 0)
    entry.data.gids[cell] =
      (firstGid + numberOf(tile, 't')) | (flips & 1 ? FLIP_ACROSS : 0) | (flips & 2 ? FLIP_DOWN : 0)
    // LDtk hangs a tile from its top, where Tiled stands it on the cell's bottom.
    const shift = [x - left * cellSize, y - top * cellSize + size - cellSize, numberOf(tile, 'a', 1)]
    if (shift[0] === 0 && shift[1] === 0 && shift[2] === 1 && size <= cellSize) continue
    entry.data.shifts ??= new Float32Array(entry.data.gids.length * 3).map((_, i) => +(i % 3 === 2))
    entry.data.shifts.set(shift, cell * 3)
    const box = rectangleAroundAll([
      rectangleOfEntry(entry),
      { x: layer.x + x, y: layer.y + y, width: size, height: size },
    ])
    Object.assign(entry, entryOf(entry.key, entry.kind, box, entry.data))
  }
  return [...chunks.values()]
}
