// From records to the parts of a save.

import { type Ledger, readBatch, type Source, type SourceType, settleSource } from '../../core/records.js'
import { readFelledRecord, readPlantRecord } from '../../kernels/clusters/records.js'
import { groupByGrid, readEditRecord, readStampRecord, runsOfBlock } from '../../kernels/terrain/records.js'
import { ANY_DEPTH } from '../../kernels/tiles/changes.js'
import { paletteIndexOf } from '../../kernels/tiles/palette.js'
import type { TileName } from '../../kernels/tiles/planes.js'
import { readTileCell, readTileRecord } from '../../kernels/tiles/records.js'
import { writeChanges } from '../../kernels/tiles/saved-changes.js'
import {
  noParts,
  type Parts,
  type SavedLandscape,
  type SavedScatter,
  type SavedStamp,
  type SavedTileMap,
} from './parts.js'

/** A save has lists of its own for the objects and the layers. */
const PART_TYPES: readonly SourceType[] = ['tiles', 'heights', 'paint', 'felled', 'stamps', 'plants']

export function groupBy<Item>(items: readonly Item[], nameOf: (item: Item) => unknown): Item[][] {
  const groups = new Map<string, Item[]>()
  for (const item of items) {
    const name = JSON.stringify([nameOf(item)])
    const group = groups.get(name) ?? []
    group.push(item)
    groups.set(name, group)
  }
  return [...groups.values()]
}

function savedTiles(source: Source): SavedTileMap {
  const names = { palette: [] as TileName[], paletteIndices: new Map<string, number>() }
  const blocks = readBatch(source, source.records, (cell, record) => ({
    ...readTileCell(cell),
    tiles: readTileRecord(record as Uint8Array, (name) => paletteIndexOf(names, name)),
  }))
  const layers = groupBy(blocks, ({ layer, depth }) => [layer, depth]).map((group) => {
    const { layer, depth } = group[0]
    return { name: layer, ...(depth !== ANY_DEPTH && { depth }), ...writeChanges(group, names.palette) }
  })
  return { name: source.name, layers }
}

function savedEdits(source: Source): SavedLandscape[] {
  return groupByGrid(readBatch(source, source.records, readEditRecord)).map(({ grid, blocks }) => ({
    kind: source.name,
    spacing: grid.spacing,
    origin: [...grid.origin],
    runs: blocks.flatMap(runsOfBlock),
  }))
}

function savedFelled(source: Source): SavedScatter[] {
  return groupBy(readBatch(source, source.records, readFelledRecord), ({ numbering }) => numbering).map((cells) => {
    const { numbering } = cells[0]
    const removed = cells.map(({ column, row, numbers }) => [column, row, ...numbers])
    return { name: source.name, removed, ...(numbering && { numbering }) }
  })
}

function savedStamps(source: Source): SavedStamp[] {
  const stamps = readBatch(source, source.records, readStampRecord).sort((a, b) => a.order - b.order)
  return stamps.map(({ fields }) => ({ landscape: source.name, ...fields }) as SavedStamp)
}

function addSource(parts: Parts, source: Source): void {
  const { type, name } = source
  if (type === 'tiles') parts.tileMaps.push(savedTiles(source))
  else if (type === 'heights') parts.landscapes.push(...savedEdits(source))
  else if (type === 'paint') parts.paint.push(...savedEdits(source))
  else if (type === 'felled') parts.scatters.push(...savedFelled(source))
  else if (type === 'stamps') parts.stamps = parts.stamps.concat(savedStamps(source))
  else
    parts.plants.push({
      name,
      added: readBatch(source, source.records, readPlantRecord).flatMap(({ plants }) => plants),
    })
}

export function writeParts({ sources }: Ledger): Parts {
  const parts = noParts()
  for (const source of sources.values()) {
    if (!PART_TYPES.includes(source.type)) continue
    settleSource(source)
    if (source.records.size > 0) addSource(parts, source)
  }
  return parts
}
