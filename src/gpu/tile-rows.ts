// Which row of the heights texture holds which tile. Only tiles that are drawn get one, so those that detectors hold cost none.

import { withRoom } from '../util/arrays.js'
import { type DrawRecords, reserveTexels, type TextureData } from './texture-data.js'

export interface TileRows {
  readonly texture: TextureData
  readonly most: number
  /** By slot: its row, or 0. Row 0 is never given out. */
  bySlot: Int32Array
  readonly free: number[]
}

/** The texture grows when less than this share of it is free after a sweep. */
const LEAST_FREE = 1 / 4

/** Frees every row that no records name. */
function sweep(rows: TileRows, frames: Iterable<DrawRecords>): void {
  const { texture, bySlot, free } = rows
  const used = new Set<number>()
  for (const { records, count } of frames) for (let i = 0; i < count; i++) used.add(records.data[i * 8 + 7] >> 2)
  if (used.size > texture.height * (1 - LEAST_FREE) && texture.height < rows.most)
    reserveTexels(texture, (texture.height + 1) * texture.width, rows.most)
  for (let slot = 0; slot < bySlot.length; slot++) if (!used.has(bySlot[slot])) bySlot[slot] = 0
  for (let row = texture.height - 1; row > 0; row--) if (!used.has(row)) free.push(row)
}

/** A row for a tile that has none, or 0 if all are being drawn. */
export function takeRow(rows: TileRows, slot: number, frames: Iterable<DrawRecords>): number {
  if (rows.free.length === 0) sweep(rows, frames)
  rows.bySlot = withRoom(rows.bySlot, slot + 1)
  rows.bySlot[slot] = rows.free.pop() ?? 0
  return rows.bySlot[slot]
}
