// One mesh for each layer and texture, in which chunks take slots. So the draw calls do not grow with the chunks.
import { rank } from './backend.js'
import type { Stage } from './bindings.js'
import type { Group, Quads } from './painter.js'
import type { Loaded, Sheet } from './sheets.js'
import type { Style } from './tile-layers.js'

/** The quads in a slot. */
export const SLOT = 64
const FIRST_SLOTS = 16

/** All that the quads of one batch have in common. */
export interface BatchLook {
  readonly style: Style
  readonly depth: number
  /** The origin of their corners, in the view. */
  readonly x: number
  readonly y: number
  /** A parallax layer's. */
  readonly shift: { readonly x: number; readonly y: number } | undefined
}

export interface Batch extends BatchLook {
  readonly key: string
  readonly sheet: Sheet
  /** Eight numbers for each quad. One that is not in use has no area. */
  positions: Float32Array
  uvs: Float32Array
  quads: Quads | undefined
  readonly free: number[]
}

export interface Batches {
  readonly stage: Stage<Group>
  readonly byKey: Map<string, Batch>
}

export function quadIndices(count: number): Uint32Array {
  const indices = new Uint32Array(count * 6)
  for (let i = 0; i < count; i++) {
    indices[i * 6] = indices[i * 6 + 3] = i * 4
    indices[i * 6 + 1] = i * 4 + 1
    indices[i * 6 + 2] = indices[i * 6 + 4] = i * 4 + 2
    indices[i * 6 + 5] = i * 4 + 3
  }
  return indices
}

export function batchFor({ byKey }: Batches, sheet: Sheet, look: BatchLook): Batch {
  const { style, depth, x, y } = look
  const key = [sheet.id, style.layer, style.tint, style.alpha, style.parallax.x, style.parallax.y, depth, x, y].join()
  const none = new Float32Array(0)
  if (!byKey.has(key)) byKey.set(key, { ...look, key, sheet, positions: none, uvs: none, quads: undefined, free: [] })
  return byKey.get(key) as Batch
}

export function placeBatch({ quads, x, y, shift }: Batch): void {
  quads?.display.position.set(x + (shift?.x ?? 0), y + (shift?.y ?? 0))
}

function destroyMesh({ stage }: Batches, { quads }: Batch): void {
  if (quads && !quads.display.destroyed) stage.backend.destroy(quads.display)
}

function grow(batches: Batches, batch: Batch): void {
  const { sheet, style } = batch
  const before = batch.positions.length / (SLOT * 8)
  const slots = Math.max(Math.ceil(before * 1.5), FIRST_SLOTS)
  for (const name of ['positions', 'uvs'] as const) {
    const longer = new Float32Array(slots * SLOT * 8)
    longer.set(batch[name])
    batch[name] = longer
  }
  for (let slot = slots - 1; slot >= before; slot--) batch.free.push(slot)
  destroyMesh(batches, batch)
  const { texture } = sheet.loaded as Loaded
  batch.quads = sheet.store.painter.createQuads(
    texture,
    batch.positions,
    batch.uvs,
    quadIndices(slots * SLOT),
    style.tint,
  )
  const { display } = batch.quads
  display.alpha = style.alpha
  display.eventMode = 'none'
  rank(display, style.layer)
  batches.stage.scene.add(display, style.layer)
  batches.stage.scene.setDepth(display, batch.depth)
  placeBatch(batch)
}

export function takeSlot(batches: Batches, batch: Batch): number {
  if (batch.free.length === 0) grow(batches, batch)
  return batch.free.pop() as number
}

/** A batch goes with its last slot, and so before its texture. */
export function freeSlot(batches: Batches, batch: Batch, slot: number): void {
  batch.positions.fill(0, slot * SLOT * 8, (slot + 1) * SLOT * 8)
  batch.quads?.update('positions', slot * SLOT, SLOT)
  if (batch.free.push(slot) * SLOT * 8 < batch.positions.length) return
  destroyMesh(batches, batch)
  batches.byKey.delete(batch.key)
}
