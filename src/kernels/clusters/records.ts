// The records of a scatter: the numbers of the plants that were felled in one cell, and one page of added plants.

import type { Cursor } from '../../util/bytes.js'
import {
  bytesOf,
  bytesToJson,
  cursorOver,
  expectThat,
  hasMore,
  newCursor,
  readCount,
  reserve,
  take,
  writeCount,
} from '../../util/bytes.js'
import { UNBOUNDED } from '../spatial/axes.js'

/** What the numbers of plants depend on. `origin` is the corner of cell 0, 0, and `side` a cell's width. */
export interface Numbering {
  density: number
  seed: number
  side: number
  origin: [number, number]
}

export interface FelledCell {
  readonly cell: string
  /** A save of version 2 does not tell it. */
  readonly numbering: Numbering | undefined
  readonly column: number
  readonly row: number
  readonly numbers: number[]
}

export function cellOfFelled(numbering: Numbering | undefined, column: number, row: number): string {
  const rest = numbering ? [numbering.density, numbering.seed, numbering.side, ...numbering.origin] : []
  return JSON.stringify([column, row, ...rest])
}

export function writeFelledRecord(numbers: Iterable<number>): Uint8Array | undefined {
  const out = newCursor()
  for (const number of numbers) writeCount(out, number)
  return out.at > 0 ? bytesOf(out) : undefined
}

export function readFelledRecord(cell: string, record: Uint8Array = new Uint8Array(0)): FelledCell {
  const [column, row, ...rest] = JSON.parse(cell)
  const [density, seed, side, originU, originV] = rest
  const isNumbering =
    rest.length === 5 && rest.every(Number.isFinite) && density > 0 && side > 0 && Number.isSafeInteger(seed)
  expectThat(Number.isInteger(column) && Number.isInteger(row) && (rest.length === 0 || isNumbering), 'cell')
  const numbers: number[] = []
  for (const from = cursorOver(record); hasMore(from); ) numbers.push(readCount(from))
  expectThat(
    numbers.every((number) => number < 2 ** 32),
    'number',
  )
  return {
    cell,
    numbering: isNumbering ? { density, seed, side, origin: [originU, originV] } : undefined,
    column,
    row,
    numbers,
  }
}

/** Both ground coordinates, a height, a scale and a turn. */
export type AddedPlant = readonly number[]

const PLANT_NUMBERS = 5
/** At most 2.6 kB. */
export const PLANTS_IN_A_PAGE = 64

/** An added plant is known by its place, so adding it twice does not double it. */
export const keyOfPlace = (plant: AddedPlant): string => `${plant[0]},${plant[1]}`

export const isAddedPlant = (plant: AddedPlant): boolean =>
  plant.length === PLANT_NUMBERS &&
  plant[3] > 0 &&
  plant.every((value) => typeof value === 'number' && Math.abs(value) <= UNBOUNDED * 2.1)

/** Each plant is a byte, whose bits tell which of its five numbers need a float64, and then those; the rest are float32. */
export function writePlantRecord(plants: readonly AddedPlant[]): Uint8Array | undefined {
  const out = newCursor()
  for (const plant of plants) {
    reserve(out, 1 + PLANT_NUMBERS * 8)
    const widths = out.at++
    for (const [i, value] of plant.entries()) {
      if (Math.fround(value) === value) {
        out.view.setFloat32(out.at, value, true)
        out.at += 4
      } else {
        out.bytes[widths] |= 1 << i
        out.view.setFloat64(out.at, value, true)
        out.at += 8
      }
    }
  }
  return out.at > 0 ? bytesOf(out) : undefined
}

function readPlant(from: Cursor): number[] {
  const widths = from.bytes[take(from, 1)]
  return Array.from({ length: PLANT_NUMBERS }, (_, i) =>
    widths & (1 << i) ? from.view.getFloat64(take(from, 8), true) : from.view.getFloat32(take(from, 4), true),
  )
}

export function readPlantRecord(
  cell: string,
  record: Uint8Array = new Uint8Array(0),
): { cell: string; plants: number[][]; ids: string[] } {
  const plants: number[][] = []
  for (const from = cursorOver(record); hasMore(from); ) plants.push(readPlant(from))
  const ids = plants.map(keyOfPlace)
  expectThat(plants.every(isAddedPlant) && new Set(ids).size === ids.length, 'plant')
  return { cell, plants, ids }
}

/** A scatter's seed, as JSON. */
export function readSeedRecord(_cell: string, record: Uint8Array | undefined): number | undefined {
  const seed = record && (bytesToJson(record) as number)
  expectThat(seed === undefined || Number.isSafeInteger(seed), 'seed')
  return seed
}
