// What is the same for every tile of one gid, and for every chunk of one shape, worked out once.
import { forEachTile } from '../../api/index.js'
import type { TiledChunkData, TiledTileset, TileFrame, TilePicture } from '../../formats.js'
import { type Loaded, placeOfFrame, type Sheet, type SheetStore, sheetsOf } from './sheets.js'

export const CORNERS = [0, 0, 1, 0, 1, 1, 0, 1]

export interface TileLook {
  readonly picture: TilePicture
  /** For each frame. */
  readonly sheets: Sheet[]
  /** Its four corners, from the top left corner of its cell's box. */
  readonly corners: Float64Array
  /** By frame, from its first use on. */
  readonly uvs: Float32Array[]
}

export interface TileLooks {
  readonly store: SheetStore
  /** A chunk of one cell, on this grid. */
  readonly probe: TiledChunkData
  /** By gid, with its flips. Null has no picture. */
  readonly byGid: Map<number, TileLook | null>
  readonly layouts: Map<string, Float64Array>
}

const known = new WeakMap<SheetStore, WeakMap<readonly TiledTileset[], TileLooks[]>>()

export function looksOf(store: SheetStore, chunk: TiledChunkData): TileLooks {
  const { tilesets, tileWidth, tileHeight, orientation, stagger } = chunk
  const byTilesets = known.get(store) ?? new WeakMap<readonly TiledTileset[], TileLooks[]>()
  const all = byTilesets.get(tilesets) ?? []
  const found = all.find(({ probe }) => probe.tileWidth === tileWidth && probe.tileHeight === tileHeight)
  if (found) return found
  const cell = { column: 0, row: 0, width: 1, height: 1, origin: { x: 0, y: 0 }, gids: new Uint32Array(1) }
  const probe = { tilesets, tileWidth, tileHeight, orientation, stagger, ...cell } as TiledChunkData
  const looks: TileLooks = { store, probe, byGid: new Map(), layouts: new Map() }
  known.set(store, byTilesets.set(tilesets, [...all, looks]))
  return looks
}

/** `gid` is signed, since one with flips is otherwise too large for a small integer. */
export function lookOf({ store, probe, byGid }: TileLooks, gid: number): TileLook | null {
  const look = byGid.get(gid)
  if (look !== undefined) return look
  byGid.set(gid, null)
  probe.gids[0] = gid
  forEachTile(probe, ({ picture, matrix, x, y }) => {
    const sheets = sheetsOf(store, picture)
    if (sheets.length === 0) return
    const { width, height } = sheets[0].frame
    const corners = Float64Array.from(CORNERS, (_, i) => {
      const axis = i & 1
      const [across, down] = [CORNERS[i - axis] * width, CORNERS[i - axis + 1] * height]
      return matrix[axis] * across + matrix[axis + 2] * down + matrix[axis + 4] - (axis ? y : x)
    })
    byGid.set(gid, { picture, sheets, corners, uvs: [] })
  })
  return byGid.get(gid) ?? null
}

/** Its sheet must be loaded. */
export function uvsOf({ picture, sheets, uvs }: TileLook, frame: number): Float32Array {
  if (uvs[frame]) return uvs[frame]
  const { width, height } = sheets[0].loaded as Loaded
  const place = placeOfFrame(sheets[0], picture.frames[frame])
  uvs[frame] = Float32Array.from(CORNERS, (corner, i) =>
    i & 1 ? (place.y + corner * place.height) / height : (place.x + corner * place.width) / width,
  )
  return uvs[frame]
}

const BLANK = [{ firstGid: 1, images: {}, offset: { x: 0, y: 0 } } as TiledTileset]

/** For each cell of a chunk, the top left corner of its box, from the chunk's origin. */
export function layoutOf(
  { probe, layouts }: TileLooks,
  { column, row, width, height, stagger }: TiledChunkData,
): Float64Array {
  const key = stagger ? `${width},${height},${column & 1},${row & 1},${stagger.even}` : `${width},${height}`
  const layout = layouts.get(key) ?? new Float64Array(width * height * 2)
  if (layouts.has(key)) return layout
  const full = {
    ...probe,
    column,
    row,
    width,
    height,
    stagger,
    tilesets: BLANK,
    gids: new Uint32Array(width * height).fill(1),
  }
  forEachTile(full, (tile) => layout.set([tile.x, tile.y], ((tile.row - row) * width + tile.column - column) * 2))
  layouts.set(key, layout)
  return layout
}

/** The distinct looks among some gids. */
export function looksAmong(looks: TileLooks, gids: Uint32Array): TileLook[] {
  const found: TileLook[] = []
  seen.fill(0)
  for (let cell = 0; cell < gids.length; cell++) {
    const gid = gids[cell] | 0
    if (gid === 0 || seen[gid & 255] === gid) continue
    seen[gid & 255] = gid
    const look = lookOf(looks, gid)
    if (look && !found.includes(look)) found.push(look)
  }
  return found
}

/** Spares most cells a look in the map. */
const seen = new Int32Array(256)

export function frameAt(frames: readonly TileFrame[], now: number): number {
  let total = 0
  for (let i = 0; i < frames.length; i++) total += frames[i].duration
  let left = total > 0 ? ((now % total) + total) % total : -1
  let frame = 0
  while (left >= frames[frame].duration && frame < frames.length - 1) left -= frames[frame++].duration
  return frame
}
