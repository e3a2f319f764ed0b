// The changed tiles of one block of a layer, as a record: a count of tile names, those names, and then for each changed
// cell its place in the block and its name's place.

import {
  bytesOf,
  type Cursor,
  cursorOver,
  expectThat,
  hasMore,
  newCursor,
  readCount,
  readText,
  writeCount,
  writeText,
} from '../../util/bytes.js'
import { BLOCK_BITS, BLOCK_CELLS } from '../walking/blocks.js'
import { MOST_OUT, type TileName } from './planes.js'

export interface TileBlockPlace {
  readonly layer: string
  /** The streaming layer of the levels that it was changed in, or '' for all that lie there. */
  readonly depth: string
  readonly column: number
  readonly row: number
}

export const cellOfTileBlock = ({ layer, depth, column, row }: TileBlockPlace): string =>
  JSON.stringify([layer, depth, column, row])

export function readTileCell(cell: string): TileBlockPlace {
  const [layer, depth, column, row] = JSON.parse(cell)
  const isBlock = (value: number): boolean => Number.isInteger(value) && Math.abs(value) <= (MOST_OUT >> BLOCK_BITS) + 1
  expectThat(typeof layer === 'string' && typeof depth === 'string' && isBlock(column) && isBlock(row), 'block')
  return { layer, depth, column, row }
}

/** `tiles` has, by cell of the block, a place in `palette`. */
export function writeTileRecord(tiles: ReadonlyMap<number, number>, palette: readonly TileName[]): Uint8Array {
  const out = newCursor()
  const cells = [...tiles].sort(([a], [b]) => a - b)
  const used = [...new Set(cells.map(([, name]) => name))]
  writeCount(out, used.length)
  for (const [tileset, id, flips] of used.map((name) => palette[name])) {
    writeCount(out, tileset === null ? 0 : 1)
    if (tileset !== null) writeText(out, tileset)
    writeCount(out, id)
    writeCount(out, flips)
  }
  for (const [cell, name] of cells) {
    writeCount(out, cell)
    writeCount(out, used.indexOf(name))
  }
  return bytesOf(out)
}

function readNames(from: Cursor): TileName[] {
  const names: TileName[] = []
  for (let count = readCount(from); count > 0; count--) {
    const tileset = readCount(from) === 0 ? null : readText(from)
    const id = readCount(from)
    const flips = readCount(from)
    expectThat(id < 2 ** 32 && flips < 2 ** 32, 'tile')
    names.push([tileset, id, flips])
  }
  return names
}

/** The tiles that a record uses, without its cells. */
export const namesInRecord = (record: Uint8Array): TileName[] => readNames(cursorOver(record))

/** `placeOf` gives a name's place in the palette. */
export function readTileRecord(record: Uint8Array, placeOf: (name: TileName) => number): Map<number, number> {
  const from = cursorOver(record)
  const places = readNames(from).map(placeOf)
  const tiles = new Map<number, number>()
  while (hasMore(from)) {
    const cell = readCount(from)
    const name = readCount(from)
    expectThat(cell < BLOCK_CELLS && name < places.length, 'cell')
    tiles.set(cell, places[name])
  }
  return tiles
}
