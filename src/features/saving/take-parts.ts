// From the parts of a save to records. They are laid over what the world holds, so taking a save twice changes nothing.

import type { Context } from '../../core/context.js'
import { createPages, putInPage, replacePages, squareAt } from '../../core/pages.js'
import {
  type Batch,
  putRecords,
  readBatch,
  type Source,
  type SourceType,
  settleSource,
  sourceOf,
} from '../../core/records.js'
import type { AddedPlant } from '../../kernels/clusters/records.js'
import {
  cellOfFelled,
  keyOfPlace,
  PLANTS_IN_A_PAGE,
  readFelledRecord,
  readPlantRecord,
  writeFelledRecord,
  writePlantRecord,
} from '../../kernels/clusters/records.js'
import { BLOCK as SAMPLE_BLOCK } from '../../kernels/terrain/pyramid/edits.js'
import type { EditGrid, Samples, StampFields } from '../../kernels/terrain/records.js'
import {
  cellOfEdits,
  groupByGrid,
  isSameGrid,
  noSamples,
  readEditRecord,
  readStampRecord,
  writeEditRecord,
} from '../../kernels/terrain/records.js'
import { ANY_DEPTH } from '../../kernels/tiles/changes.js'
import { paletteIndexOf } from '../../kernels/tiles/palette.js'
import type { TileName } from '../../kernels/tiles/planes.js'
import { cellOfTileBlock, readTileRecord, writeTileRecord } from '../../kernels/tiles/records.js'
import { readChanges } from '../../kernels/tiles/saved-changes.js'
import { BLOCK_BITS, cellInBlock, keyOfBlock } from '../../kernels/walking/blocks.js'
import { jsonToBytes } from '../../util/bytes.js'
import type { Parts, SavedLandscape, SavedPlants, SavedScatter, SavedStamp, SavedTileMap } from './parts.js'
import { groupBy } from './write-parts.js'

/** What a cell holds already, unless it has no record, or one that cannot be read. */
function readCell<Value>(
  source: Source,
  cell: string,
  read: (cell: string, record: Uint8Array) => Value,
): Value | undefined {
  const record = source.records.get(cell)
  return record && readBatch(source, new Map([[cell, record]]), () => read(cell, record))[0]
}

function tileRecords(source: Source, maps: SavedTileMap[]): Batch {
  const names = { palette: [] as TileName[], paletteIndices: new Map<string, number>() }
  const placeOf = (name: TileName): number => paletteIndexOf(names, name)
  const byCell = new Map<string, Map<number, number>>()
  for (const layer of maps.flatMap(({ layers }) => layers)) {
    const places = layer.tiles.map((tile) => placeOf(tile as unknown as TileName))
    const byKey = new Map<number, Map<number, number>>()
    const open = (column: number, row: number): Map<number, number> => {
      const cell = cellOfTileBlock({ layer: layer.name, depth: layer.depth ?? ANY_DEPTH, column, row })
      const tiles =
        byCell.get(cell) ?? readCell(source, cell, (_, record) => readTileRecord(record, placeOf)) ?? new Map()
      byCell.set(cell, tiles)
      byKey.set(keyOfBlock(column, row), tiles)
      return tiles
    }
    readChanges(layer, (column, row, tile) => {
      const left = column >> BLOCK_BITS
      const top = row >> BLOCK_BITS
      const tiles = byKey.get(keyOfBlock(left, top)) ?? open(left, top)
      tiles.set(cellInBlock(column, row), places[tile])
    })
  }
  return new Map(Array.from(byCell, ([cell, tiles]) => [cell, writeTileRecord(tiles, names.palette)]))
}

/** The grid of each entry. Those that the source has in the same order already, as when a save is loaded twice, are its own. */
function gridsFor(source: Source, entries: SavedLandscape[]): EditGrid[] {
  const known = groupByGrid(readBatch(source, source.records, readEditRecord)).map(({ grid }) => grid)
  let isSameSoFar = true
  return entries.map((entry, i) => {
    isSameSoFar &&= i < known.length && isSameGrid(entry, known[i])
    if (isSameSoFar) return known[i]
    const top = known.at(-1)
    if (top && isSameGrid(entry, top)) return top
    const grid = { order: top ? top.order + 1 : 0, spacing: entry.spacing, origin: entry.origin }
    known.push(grid)
    return grid
  })
}

function editRecords(source: Source, entries: SavedLandscape[]): Batch {
  const grids = gridsFor(source, entries)
  const byCell = new Map<string, Samples>()
  const open = (cell: string): Samples => {
    const samples = byCell.get(cell) ?? readCell(source, cell, readEditRecord)?.samples ?? noSamples()
    byCell.set(cell, samples)
    return samples
  }
  for (const [i, { runs }] of entries.entries()) {
    for (const [first, v, ...differences] of runs as number[][]) {
      const row = Math.floor(v / SAMPLE_BLOCK)
      let samples: Samples | undefined
      for (const [k, difference] of differences.entries()) {
        const column = Math.floor((first + k) / SAMPLE_BLOCK)
        const across = first + k - column * SAMPLE_BLOCK
        if (!samples || across === 0) samples = open(cellOfEdits(grids[i], column, row))
        samples[(v - row * SAMPLE_BLOCK) * SAMPLE_BLOCK + across] = difference ?? NaN
      }
    }
  }
  return new Map(Array.from(byCell, ([cell, samples]) => [cell, writeEditRecord(samples)]))
}

function felledRecords(source: Source, entries: SavedScatter[]): Batch {
  const byCell = new Map<string, Set<number>>()
  for (const { numbering, removed } of entries) {
    for (const [column, row, ...numbers] of removed) {
      const cell = cellOfFelled(numbering, column, row)
      const before = byCell.get(cell) ?? readCell(source, cell, readFelledRecord)?.numbers ?? []
      byCell.set(cell, new Set([...before, ...numbers]))
    }
  }
  return new Map(Array.from(byCell, ([cell, numbers]) => [cell, writeFelledRecord(numbers)]))
}

function plantRecords(source: Source, entries: SavedPlants[]): Batch {
  const contents = readBatch(source, source.records, readPlantRecord)
  const pages = createPages<string>(PLANTS_IN_A_PAGE, new Set())
  const byPlace = new Map<string, AddedPlant>()
  replacePages(pages, contents)
  for (const plant of contents.flatMap(({ plants }) => plants)) byPlace.set(keyOfPlace(plant), plant)
  for (const plant of entries.flatMap(({ added }) => added)) {
    byPlace.set(keyOfPlace(plant), plant)
    putInPage(pages, keyOfPlace(plant), squareAt(plant[0], plant[1]))
  }
  const plantsOf = (cell: string): AddedPlant[] =>
    (pages.byCell.get(cell)?.ids ?? []).map((id) => byPlace.get(id) as AddedPlant)
  return new Map(Array.from(pages.dirty, (cell) => [cell, writePlantRecord(plantsOf(cell))]))
}

/** They come on top, in their order. One that is there already goes first: with the same key, or the same in every way. */
function stampRecords(source: Source, entries: SavedStamp[]): Batch {
  const nameOf = (fields: Pick<StampFields, 'key'>): string =>
    JSON.stringify(fields.key === undefined ? fields : fields.key)
  const all = entries.map(({ landscape: _, ...fields }) => fields)
  const lastByName = new Map(all.map((fields) => [nameOf(fields), fields]))
  const batch: Batch = new Map()
  let lastOrder = 0
  for (const { order, fields } of readBatch(source, source.records, readStampRecord)) {
    lastOrder = Math.max(lastOrder, order)
    if (fields && lastByName.has(nameOf(fields))) batch.set(`${order}`, undefined)
  }
  for (const fields of all)
    if (fields.key === undefined || lastByName.get(nameOf(fields)) === fields)
      batch.set(`${++lastOrder}`, jsonToBytes(fields))
  return batch
}

export function takeParts(context: Context, parts: Parts): void {
  const take = <Entry>(
    type: SourceType,
    entries: Entry[],
    nameOf: (entry: Entry) => string,
    recordsOf: (source: Source, own: Entry[]) => Batch,
  ): void => {
    for (const own of groupBy(entries, nameOf)) {
      const source = sourceOf(context, type, nameOf(own[0]))
      settleSource(source)
      putRecords(source, recordsOf(source, own))
    }
  }
  take('stamps', parts.stamps, ({ landscape }) => landscape, stampRecords)
  take('heights', parts.landscapes, ({ kind }) => kind, editRecords)
  take('paint', parts.paint, ({ kind }) => kind, editRecords)
  take('felled', parts.scatters, ({ name }) => name, felledRecords)
  take('plants', parts.plants, ({ name }) => name, plantRecords)
  take('tiles', parts.tileMaps, ({ name }) => name, tileRecords)
}
