// What the game has set in a layer. A block stays the bytes of its record until its tiles are needed.

import { detailOf, show } from '../../util/checks.js'
import { NearlandsError } from '../../util/error.js'
import { BLOCK_BITS, blockOfKey, cellInBlock, keyOfBlock } from '../walking/blocks.js'
import { paletteIndexOf } from './palette.js'
import type { Cells, Layer, Plane } from './planes.js'
import { readTileRecord } from './records.js'

/** The depth of changes that hold for all levels at their place: in a world without depths, and in a save before version 4. */
export const ANY_DEPTH = ''

/** The depths whose changes a plane shows. The later lie over the earlier. */
export const depthsOf = ({ depth }: Pick<Plane, 'depth'>): string[] => (depth ? [ANY_DEPTH, depth] : [ANY_DEPTH])

/** By cell of a block: a place in the palette. */
export function changesIn(cells: Cells, layer: Layer, depth: string, key: number): Map<number, number> | undefined {
  const changed = layer.changes.get(depth)?.get(key)
  if (!(changed instanceof Uint8Array)) return changed
  try {
    const tiles = readTileRecord(changed, (name) => paletteIndexOf(cells, name))
    setChanges(layer, depth, key, tiles)
    return tiles
  } catch (error) {
    const problem = `a record of the tile layer ${show(layer.name)} cannot be read, and is left as it is`
    cells.onFault(layer.name, new NearlandsError('save', `${problem}: ${detailOf(error)}`, { cause: error }))
    return undefined
  }
}

export function setChanges(
  { changes }: Layer,
  depth: string,
  key: number,
  changed: Map<number, number> | Uint8Array | undefined,
): void {
  const blocks = changes.get(depth) ?? new Map()
  if (changed) blocks.set(key, changed)
  else blocks.delete(key)
  if (blocks.size > 0) changes.set(depth, blocks)
  else changes.delete(depth)
}

/** The place in the palette of what was set in a cell, at a depth or at any. */
export function changeAt(cells: Cells, layer: Layer, depth: string, column: number, row: number): number | undefined {
  const key = keyOfBlock(column >> BLOCK_BITS, row >> BLOCK_BITS)
  const cell = cellInBlock(column, row)
  return changesIn(cells, layer, depth, key)?.get(cell) ?? changesIn(cells, layer, ANY_DEPTH, key)?.get(cell)
}

/** Keeps a place in the palette as a cell's change. Undefined takes the change back. */
export function recordChange(
  cells: Cells,
  layer: Layer,
  depth: string,
  column: number,
  row: number,
  name: number | undefined,
): void {
  const key = keyOfBlock(column >> BLOCK_BITS, row >> BLOCK_BITS)
  const changed = changesIn(cells, layer, depth, key) ?? new Map<number, number>()
  if (name === undefined) changed.delete(cellInBlock(column, row))
  else changed.set(cellInBlock(column, row), name)
  setChanges(layer, depth, key, changed.size > 0 ? changed : undefined)
}

export const hasChanges = (plane: Plane, key: number): boolean =>
  depthsOf(plane).some((depth) => plane.layer.changes.get(depth)?.has(key))

/** The keys of the changed blocks in a plane's range. A small plane in a large world looks only at its own blocks. */
export function changedBlocksOf(plane: Plane): number[] {
  const [left, top, right, bottom] = plane.range.map((end) => end >> BLOCK_BITS)
  const all = depthsOf(plane).flatMap((depth) => plane.layer.changes.get(depth) ?? [])
  const keys = new Set<number>()
  for (const blocks of all) {
    if ((right - left + 1) * (bottom - top + 1) < blocks.size) {
      for (let row = top; row <= bottom; row++)
        for (let column = left; column <= right; column++)
          if (blocks.has(keyOfBlock(column, row))) keys.add(keyOfBlock(column, row))
      continue
    }
    for (const key of blocks.keys()) {
      const [column, row] = blockOfKey(key)
      if (column >= left && column <= right && row >= top && row <= bottom) keys.add(key)
    }
  }
  return [...keys]
}
