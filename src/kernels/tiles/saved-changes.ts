// A layer's changes as text. Numbers are written as in a source map, five bits to a letter, so that a tile takes two
// to five letters. Each row is its distance from the last and its count of cells; each cell is its distance from the
// last, and its place in `tiles`.

import { BLOCK, BLOCK_BITS } from '../walking/blocks.js'
import { MOST_OUT, type TileName } from './planes.js'

export interface SavedTileLayer {
  name: string
  /** From version 4 on: the streaming layer of the levels that these changes belong to, where levels lie over each other. */
  depth?: string
  /** Each is a tileset's name, an id in it and the four bits of its flips; or null, an IntGrid value or 0, and 0. */
  tiles: (string | number | null)[][]
  cells: string
}

const LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/'

const folded = (number: number): number => (number < 0 ? -2 * number - 1 : 2 * number)
const unfolded = (number: number): number => (number % 2 ? -(number + 1) / 2 : number / 2)

function lettersOf(number: number): string {
  return number < 32 ? LETTERS[number] : LETTERS[32 + (number % 32)] + lettersOf(Math.floor(number / 32))
}

/** Each block has, by cell, a place in `palette`. */
export function writeChanges(
  blocks: readonly { column: number; row: number; tiles: ReadonlyMap<number, number> }[],
  palette: readonly TileName[],
): Pick<SavedTileLayer, 'tiles' | 'cells'> {
  const rows = new Map<number, number[][]>()
  const used = new Map<number, number>()
  for (const block of blocks) {
    for (const [cell, tile] of block.tiles) {
      const row = block.row * BLOCK + (cell >> BLOCK_BITS)
      if (!rows.has(row)) rows.set(row, [])
      rows.get(row)?.push([block.column * BLOCK + (cell % BLOCK), tile])
    }
  }
  let [cells, lastRow, lastStart] = ['', 0, 0]
  for (const [row, members] of [...rows].sort(([a], [b]) => a - b)) {
    cells += lettersOf(folded(row - lastRow)) + lettersOf(members.length)
    members.sort(([a], [b]) => a - b)
    members.forEach(([column, tile], i) => {
      if (!used.has(tile)) used.set(tile, used.size)
      cells +=
        lettersOf(i ? column - members[i - 1][0] : folded(column - lastStart)) + lettersOf(used.get(tile) as number)
    })
    lastRow = row
    lastStart = members[0][0]
  }
  return { tiles: Array.from(used.keys(), (tile) => [...palette[tile]]), cells }
}

/** Visits each column, row and place in `tiles`. It throws the bare cause where the text is damaged. */
export function readChanges(
  { tiles, cells }: SavedTileLayer,
  visit: (column: number, row: number, tile: number) => void,
): void {
  let at = 0
  const fail = (): never => {
    throw new Error(`a layer's cells are damaged at letter ${at}`)
  }
  const next = (): number => {
    for (let number = 0, scale = 1; ; scale *= 32) {
      const digit = at < cells.length && scale < 2 ** 35 ? LETTERS.indexOf(cells[at++]) : -1
      number += (digit < 0 ? fail() : digit % 32) * scale
      if (digit < 32) return number
    }
  }
  for (let row = 0, start = 0; at < cells.length; ) {
    row += unfolded(next())
    for (let i = 0, count = next(), column = 0; i < count; i++) {
      if (i === 0) start += unfolded(next())
      column = i === 0 ? start : column + next()
      const tile = next()
      if (tile >= tiles.length || Math.max(Math.abs(column), Math.abs(row)) > MOST_OUT) fail()
      visit(column, row, tile)
    }
  }
}
