import { checkChoice } from '../../util/checks.js'
import { checkGridSize, joined, pastLimit, viewOf } from '../files.js'
import { type Compression, inflate } from '../inflate.js'
import { type Fields, listOf, numberOf, textOf, toNumber } from './fields.js'
import { entryAround, type Layer, type MapContext, type Pair, project } from './layer.js'
import { checkGid, GID_BITS, tilesetOf } from './tilesets.js'
import type { TiledChunkData, TiledEntry } from './types.js'

type Piece = Pick<TiledChunkData, 'column' | 'row' | 'width' | 'height' | 'gids'>

function checkCount(found: number, count: number): void {
  if (found !== count)
    throw new Error(`it has ${found} tiles where its size declares ${count}, so it is cut short or damaged`)
}

const toGid = (value: unknown): number => checkGid('a tile', toNumber('a tile', value), value)

function fromBase64(text: string, compression: string, count: number): Uint32Array {
  let letters: string
  try {
    letters = atob(text)
  } catch {
    throw new Error('its base64 data is damaged')
  }
  let bytes: Uint8Array = new Uint8Array(letters.length).map((_, i) => letters.charCodeAt(i))
  if (compression) {
    const parts: Uint8Array[] = []
    inflate(
      bytes,
      checkChoice('compression', compression as Compression, ['zlib', 'gzip', 'zstd']),
      count * 4,
      (part) => parts.push(part),
    )
    bytes = joined(parts)
  }
  checkCount(bytes.length / 4, count)
  const view = viewOf(bytes)
  return new Uint32Array(count).map((_, i) => view.getUint32(i * 4, true))
}

function fromCsv(text: string, count: number): Uint32Array {
  // Each tile takes two letters at least, so a size that the text cannot fill allocates nothing large.
  const gids = new Uint32Array(Math.min(count, text.length))
  let found = 0
  for (const [word] of text.matchAll(/[^\s,]+/g)) gids[found++] = toGid(word)
  checkCount(found, count)
  return gids
}

function decodePiece({ library }: MapContext, layer: Fields, holder: Fields, column: number, row: number): Piece {
  const [width, height] = [numberOf(holder, 'width'), numberOf(holder, 'height')]
  checkGridSize(width, height, library.maxSamples)
  library.samples += width * height
  if (library.samples > library.maxSamples)
    pastLimit(`the layers hold more than the limit of ${library.maxSamples} tiles. Raise maxSamples to allow it`)
  const { data } = holder
  if (Array.isArray(data)) {
    checkCount(data.length, width * height)
    return { column, row, width, height, gids: new Uint32Array(data.length).map((_, i) => toGid(data[i])) }
  }
  const encoding = checkChoice('encoding', textOf(layer, 'encoding').toLowerCase() || 'csv', ['csv', 'base64'])
  const text = textOf(holder, 'data')
  const gids =
    encoding === 'csv'
      ? fromCsv(text, width * height)
      : fromBase64(text, textOf(layer, 'compression').toLowerCase(), width * height)
  return { column, row, width, height, gids }
}

/** Cuts a finite layer into squares, and leaves out the empty ones. */
function cut(whole: Piece, side: number): Piece[] {
  const pieces: Piece[] = []
  for (let row = 0; row < whole.height; row += side) {
    for (let column = 0; column < whole.width; column += side) {
      const [width, height] = [Math.min(side, whole.width - column), Math.min(side, whole.height - row)]
      const gids = new Uint32Array(width * height).map(
        (_, i) => whole.gids[(row + Math.floor(i / width)) * whole.width + column + (i % width)],
      )
      if (gids.some(Boolean)) pieces.push({ column: whole.column + column, row: whole.row + row, width, height, gids })
    }
  }
  return pieces
}

/** How far the piece's pictures stick out of their cells: left, up, right and down. They stand on the cell's bottom left. */
function overhangOf(map: MapContext, gids: Uint32Array): number[] {
  let [left, up, right, down] = [0, 0, 0, 0]
  for (const flagged of new Set(gids)) {
    const tileset = tilesetOf(map.tilesets, flagged & GID_BITS)
    if (!tileset) continue
    const { offset, firstGid, tileWidth, tileHeight } = tileset.info
    const { width = tileWidth, height = tileHeight } = tileset.tiles.get((flagged & GID_BITS) - firstGid) ?? {}
    const swapped = (flagged & (1 << 29)) !== 0
    left = Math.max(left, -offset.x)
    up = Math.max(up, (swapped ? width : height) - map.tileHeight - offset.y)
    right = Math.max(right, (swapped ? height : width) - map.tileWidth + offset.x)
    down = Math.max(down, offset.y)
  }
  return [left, up, right, down]
}

function chunkEntry(map: MapContext, layer: Layer, piece: Piece): TiledEntry<TiledChunkData> {
  const { column, row, width, height } = piece
  const { tileWidth, tileHeight, isometric } = map
  const at = (across: number, down: number): Pair => {
    const [x, y] = project(map, (column + across) * (isometric ? tileHeight : tileWidth), (row + down) * tileHeight)
    return [layer.x + x, layer.y + y]
  }
  const [left, up, right, down] = overhangOf(map, piece.gids)
  const corners = [at(0, 0), at(width, 0), at(0, height), at(width, height)]
  const points = corners.flatMap(([x, y]): Pair[] => [
    [x - left, y - up],
    [x + right, y + down],
  ])
  const { name, index, properties, visible, opacity } = layer
  return entryAround(map, `${layer.id}:${column},${row}`, 'tiled-chunk', points, {
    ...piece,
    layer: name,
    layerIndex: index,
    properties,
    visible,
    opacity,
    tileWidth,
    tileHeight,
    orientation: isometric ? 'isometric' : 'orthogonal',
    origin: { x: corners[0][0], y: corners[0][1] },
    tilesets: map.tilesetInfos,
  })
}

export function chunkEntries(map: MapContext, layer: Layer, fields: Fields): TiledEntry<TiledChunkData>[] {
  // An infinite map's empty layer has no chunks, and no data either.
  const blank = map.infinite && !String(fields.data ?? '').trim()
  const pieces =
    fields.chunks || blank
      ? listOf(fields, 'chunks').map((chunk) =>
          decodePiece(map, fields, chunk, numberOf(chunk, 'x'), numberOf(chunk, 'y')),
        )
      : cut(decodePiece(map, fields, fields, numberOf(fields, 'x', 0), numberOf(fields, 'y', 0)), map.library.chunkSize)
  return pieces.map((piece) => chunkEntry(map, layer, piece))
}
