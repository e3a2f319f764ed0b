// A spawned chunk: its quads in the batches while it shows, and its rows of sprites. It follows each change of its tiles.
import { hasComponent } from 'bitecs'
import { type PlacedTile, type StreamObject, Visible } from '../../api/index.js'
import type { TiledChunkData } from '../../formats.js'
import { createTies, endAll, renew, type Ties, tie } from '../bound.js'
import type { Stage } from './bindings.js'
import { isSeen } from './floors.js'
import { addGuest, type Guests } from './guests.js'
import type { Group } from './painter.js'
import { releaseSheets, type Sheet, type SheetStore } from './sheets.js'
import {
  type Batch,
  type Batches,
  type BatchLook,
  batchFor,
  freeSlot,
  placeBatch,
  SLOT,
  takeSlot,
} from './tile-batches.js'
import { drawRows, originNear, type Placed } from './tile-displays.js'
import { depthIn, type Style } from './tile-layers.js'
import { frameAt, layoutOf, lookOf, looksAmong, looksOf, type TileLook, type TileLooks, uvsOf } from './tile-looks.js'

export interface ChunkSource {
  readonly eid: number
  readonly object: StreamObject
  readonly data: TiledChunkData
  readonly store: SheetStore
  readonly style: Style
  readonly shift: BatchLook['shift']
  /** From the map's pixels to the view's. */
  readonly offsetX: number
  readonly offsetY: number
  /** Binds a row of sprites to the chunk's entity. */
  readonly bind: (placed: Placed) => void
}

interface Chunk {
  readonly source: ChunkSource
  readonly looks: TileLooks
  readonly layout: Float64Array
  readonly batchLook: BatchLook
  /** From the batches' origin to its own. */
  readonly x: number
  readonly y: number
  /** As they are drawn, and as of which revision. */
  readonly gids: Uint32Array
  shifts: Float32Array | undefined
  revision: number | undefined
  /** Its tiles must keep an order among chunks or actors, and so are all sprites. */
  inRows: boolean
  readonly sheets: Sheet[]
  /** It waits for a texture that a change has asked for. */
  waiting: boolean
  shown: boolean
  gone: boolean
  /** For each batch, its slot for each `SLOT` cells. */
  readonly parts: { readonly batch: Batch; readonly slots: number[] }[]
  /** By the top of their cells. */
  readonly rows: Map<number, Group>
  /** Its animated tiles, with the frame that each shows. */
  readonly moving: TileLook[]
  readonly frames: number[]
}

export interface Chunks extends Batches {
  readonly ties: Ties<Chunk>
  readonly guests: Guests
  readonly list: Chunk[]
}

export function createChunks(stage: Stage<Group>, guests: Guests): Chunks {
  const ties = createTies<Chunk>(stage.ties.world, (chunk) => {
    chunk.gone = true
    hide(chunks, chunk)
    releaseSheets(chunk.sheets)
  })
  const chunks: Chunks = { stage, byKey: new Map(), ties, guests, list: [] }
  stage.onEnd.push(() => endAll(ties))
  return chunks
}

const isSprite = ({ inRows, shifts }: Chunk, look: TileLook, cell: number): boolean =>
  inRows || !look.picture.grid || (shifts !== undefined && shifts[cell * 3 + 2] < 1)

function partFor(chunks: Chunks, { parts, batchLook }: Chunk, sheet: Sheet): Chunk['parts'][0] {
  for (let i = 0; i < parts.length; i++) if (parts[i].batch.sheet === sheet) return parts[i]
  return parts[parts.push({ batch: batchFor(chunks, sheet, batchLook), slots: [] }) - 1]
}

/** Writes the quads of some cells. With `isNew`, their slots are empty, and each is uploaded whole. */
function writeCells(chunks: Chunks, chunk: Chunk, first: number, end: number, isNew: boolean): void {
  const { gids, layout, shifts, moving, frames } = chunk
  let part: Chunk['parts'][0] | undefined
  for (let cell = first; cell < end; cell++) {
    const look = gids[cell] === 0 ? null : lookOf(chunk.looks, gids[cell] | 0)
    if (!look || isSprite(chunk, look, cell)) continue
    if (part?.batch.sheet !== look.sheets[0]) part = partFor(chunks, chunk, look.sheets[0])
    const { batch, slots } = part
    const slot = Math.floor(cell / SLOT)
    if (slots[slot] === undefined) slots[slot] = takeSlot(chunks, batch)
    const quad = slots[slot] * SLOT + (cell % SLOT)
    const x = chunk.x + layout[cell * 2] + (shifts ? shifts[cell * 3] : 0)
    const y = chunk.y + layout[cell * 2 + 1] + (shifts ? shifts[cell * 3 + 1] : 0)
    const { positions, uvs } = batch
    const { corners } = look
    const own = uvsOf(look, look.sheets.length > 1 ? frames[moving.indexOf(look)] : 0)
    for (let i = 0, at = quad * 8; i < 8; i += 2, at += 2) {
      positions[at] = x + corners[i]
      positions[at + 1] = y + corners[i + 1]
      uvs[at] = own[i]
      uvs[at + 1] = own[i + 1]
    }
    if (!isNew) batch.quads?.update('uvs', quad, 1)
  }
}

function show(chunks: Chunks, chunk: Chunk): void {
  chunk.shown = true
  if (!chunk.inRows) writeCells(chunks, chunk, 0, chunk.gids.length, true)
  for (const { batch, slots } of chunk.parts)
    for (const name of ['positions', 'uvs'] as const)
      for (const slot of slots) if (slot !== undefined) batch.quads?.update(name, slot * SLOT, SLOT)
}

function hide(chunks: Chunks, chunk: Chunk): void {
  chunk.shown = false
  for (const { batch, slots } of chunk.parts.splice(0))
    for (const slot of slots.reverse()) if (slot !== undefined) freeSlot(chunks, batch, slot)
}

/** Writes one cell again. Its corners are uploaded only if they differ. */
function rewriteCell(
  chunks: Chunks,
  chunk: Chunk,
  cell: number,
  before: TileLook | null,
  after: TileLook | null,
): void {
  const quadIn = ({ slots }: Chunk['parts'][0]): number => slots[Math.floor(cell / SLOT)] * SLOT + (cell % SLOT)
  const stays =
    before &&
    after &&
    !chunk.shifts &&
    before.sheets[0] === after.sheets[0] &&
    before.corners.every((at, i) => at === after.corners[i])
  for (const part of stays ? [] : chunk.parts)
    if (quadIn(part) >= 0) part.batch.positions.fill(0, quadIn(part) * 8, quadIn(part) * 8 + 8)
  writeCells(chunks, chunk, cell, cell + 1, false)
  for (const part of stays ? [] : chunk.parts)
    if (quadIn(part) >= 0) part.batch.quads?.update('positions', quadIn(part), 1)
}

/** Draws the rows with these tops again, or else all. */
function drawSprites({ stage }: Chunks, chunk: Chunk, tops?: ReadonlySet<number>): void {
  const { data, store, style, bind } = chunk.source
  const lineOf = (top: number): number => (chunk.inRows ? Math.round(top) : 0)
  for (const [top, display] of chunk.rows)
    if ((tops?.has(top) ?? true) && chunk.rows.delete(top) && !display.destroyed) stage.backend.destroy(display)
  const takes = ({ y, picture, opacity }: PlacedTile): boolean =>
    (chunk.inRows || !picture.grid || opacity < 1) && (tops?.has(lineOf(y)) ?? true)
  for (const [top, placed] of drawRows(store, data, style, chunk.inRows, takes)) {
    chunk.rows.set(top, placed.display)
    bind(placed)
  }
}

/** Holds the textures of some tiles. If one has yet to load, it returns false, and the chunk is drawn once it has. */
function hold(chunks: Chunks, chunk: Chunk, looks: readonly (TileLook | null)[]): boolean {
  const missing = new Set<Sheet>()
  for (const look of looks) {
    if (!look) continue
    for (const sheet of look.sheets) {
      if (!sheet.loaded) missing.add(sheet)
      else if (!chunk.sheets.includes(sheet)) chunk.sheets[chunk.sheets.push(sheet) - 1].users++
    }
    if (look.sheets.length > 1 && !chunk.moving.includes(look)) chunk.frames[chunk.moving.push(look) - 1] = 0
  }
  chunk.waiting = missing.size > 0
  const retry = (): void => {
    chunk.waiting = false
  }
  if (chunk.waiting) addGuest(chunks.guests, chunk.source.eid, chunk.source.object, [...missing], retry)
  return !chunk.waiting
}

function drawAll(chunks: Chunks, chunk: Chunk): void {
  const { data, style } = chunk.source
  const { gids } = data
  const looks = looksAmong(chunk.looks, gids)
  if (!hold(chunks, chunk, looks)) return
  hide(chunks, chunk)
  chunk.gids.set(gids)
  chunk.shifts = data.shifts
  chunk.revision = data.revision
  chunk.inRows = !!data.overlaps || style.layer === 'actor'
  if (chunk.inRows || chunk.rows.size > 0 || chunk.shifts || looks.some(({ picture }) => !picture.grid))
    drawSprites(chunks, chunk)
}

function drawChanges(chunks: Chunks, chunk: Chunk): void {
  const { data } = chunk.source
  const { gids } = data
  const cells: number[] = []
  for (let cell = 0, drawn = chunk.gids; cell < gids.length; cell++) if (gids[cell] !== drawn[cell]) cells.push(cell)
  const looks = cells.map((cell) => lookOf(chunk.looks, gids[cell] | 0))
  if (!hold(chunks, chunk, looks)) return
  chunk.revision = data.revision
  const tops = new Set<number>()
  cells.forEach((cell, i) => {
    const [before, after] = [lookOf(chunk.looks, chunk.gids[cell] | 0), looks[i]]
    chunk.gids[cell] = gids[cell]
    if (chunk.shown && !chunk.inRows) rewriteCell(chunks, chunk, cell, before, after)
    if ((before && isSprite(chunk, before, cell)) || (after && isSprite(chunk, after, cell)))
      tops.add(chunk.inRows ? topOf(chunk, cell) : 0)
  })
  if (tops.size > 0) drawSprites(chunks, chunk, tops)
}

const topOf = ({ source, layout }: Chunk, cell: number): number =>
  Math.round(source.data.origin.y + layout[cell * 2 + 1])

export function addChunk(chunks: Chunks, source: ChunkSource): void {
  const { data, store, style, shift, offsetX, offsetY } = source
  const [x, y] = originNear(data)
  const looks = looksOf(store, data)
  const chunk: Chunk = {
    source,
    looks,
    layout: layoutOf(looks, data),
    batchLook: { style, depth: depthIn(style, data.stack ?? 0, 0), x: x + offsetX, y: y + offsetY, shift },
    x: data.origin.x - x,
    y: data.origin.y - y,
    gids: new Uint32Array(data.width * data.height),
    shifts: undefined,
    revision: NaN,
    inRows: false,
    sheets: [],
    waiting: false,
    shown: false,
    gone: false,
    parts: [],
    rows: new Map(),
    moving: [],
    frames: [],
  }
  tie(renew(chunks.ties), source.eid, chunk, () => true)
  chunks.list.push(chunk)
  drawAll(chunks, chunk)
}

function animate(chunks: Chunks, chunk: Chunk, now: number): void {
  const { moving, frames, gids } = chunk
  for (let i = 0; i < moving.length; i++) {
    const frame = frameAt(moving[i].picture.frames, now)
    if (frame === frames[i]) continue
    frames[i] = frame
    for (let cell = 0; cell < gids.length; cell++)
      if (gids[cell] !== 0 && lookOf(chunk.looks, gids[cell] | 0) === moving[i])
        writeCells(chunks, chunk, cell, cell + 1, false)
  }
}

export function syncChunks(chunks: Chunks, now: number): void {
  const { list, stage } = chunks
  const { world } = stage.ties
  let kept = 0
  for (let i = 0; i < list.length; i++) {
    const chunk = list[i]
    if (chunk.gone) continue
    list[kept++] = chunk
    const { data, eid, shift } = chunk.source
    // Most chunks lie in the cache, out of view, which this tells faster than `isSeen`. Their changes wait until they are seen.
    const isCulled = stage.hasViewer && shift === undefined && !hasComponent(world, eid, Visible)
    if (isCulled || !isSeen(stage, eid, shift !== undefined)) {
      if (chunk.shown) hide(chunks, chunk)
      continue
    }
    if (chunk.revision !== data.revision && !chunk.waiting) {
      if (Number.isNaN(chunk.revision) || chunk.shifts || data.shifts || (data.overlaps && !chunk.inRows))
        drawAll(chunks, chunk)
      else drawChanges(chunks, chunk)
    }
    if (!chunk.shown) show(chunks, chunk)
    if (chunk.moving.length > 0 && !chunk.inRows) animate(chunks, chunk, now)
  }
  list.length = kept
  chunks.byKey.forEach(placeBatch)
}
