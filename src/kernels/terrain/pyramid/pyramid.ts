// A landscape's heights: a pyramid of tiles. A tile is what one load brings: the four children of a node, each of
// 16 × 16 cells. A node's id is its tile's slot × 4 plus its quadrant. The README in this folder gives the rule and its reasons.

import { resized } from '../../../util/arrays.js'
import { addToSet, createIdSet, type IdSet, removeFromSet } from '../../../util/id-set.js'
import { acrossAxis, type UpAxis } from '../../spatial/axes.js'
import type { StampTree } from '../stamps.js'
import { createEdits, type Edits } from './edits.js'

/** A land is served and edited up to this many samples of level 0 from its corner, or from the origin. */
export const MOST_SAMPLES_OUT = 2 ** 40
export const NODE_CELLS = 16
export const TILE_CELLS = 32
/** A tile's samples along a side: one more all round than its own 33, for normals. */
export const TILE_SAMPLES = 35
/** Where a tile's sample i, j lies in its arrays. */
export const sampleAt = (i: number, j: number): number => (j + 1) * TILE_SAMPLES + i + 1

/** Two nodes of slot 0, which is no tile, stand for neighbours that are not loaded (t is 0) or outside the extent (1). */
export const UNLOADED = 0
export const BEYOND = 1

// A node's flags.
export const OUTSIDE_EXTENT = 1
/** A root for which the source has nothing. It is not drawn, and holds up no neighbour. */
export const EMPTY = 2
/** A detector or an object needs its children, whatever the cameras do. */
export const HELD = 8
/** There is a hole in or below it. */
export const HOLED = 16

export interface Tile {
  readonly slot: number
  readonly level: number
  readonly column: number
  readonly row: number
  /** The source's heights. */
  readonly base: Float32Array
  /** The source had nothing this fine, so `base` is its parent's surface. It is there for edits and for its neighbours. */
  readonly inferred: boolean
  /** With the stamps and the edits. It is `base` itself where there are none. */
  heights: Float32Array
  /** With the stamps alone, if any touches it. */
  stamped: Stamped | undefined
  /** 1 for each sample that is a hole, if there is any. No triangle at such a sample exists. */
  holes: Uint8Array | undefined
  /** The least height in each square of 4 × 4 cells, row by row. */
  readonly floors: Float32Array
  /** Names this state of its heights, among all tiles. */
  version: number
}

export interface Stamped {
  readonly heights: Float32Array
  /** By quadrant: how far the stamps' true shapes are from those. */
  readonly errors: Float32Array
  /** How many pieces of stamps touched the tile when it was last stamped whole. */
  readonly pieceCount: number
}

export interface Frame {
  readonly up: UpAxis
  /** Of level 0. */
  readonly spacing: number
  /** Where the sample 0, 0 lies, and how many cells of level 0 the land has from there: Infinity, if it is endless. */
  readonly originU: number
  readonly originV: number
  readonly width: number
  readonly depth: number
  /** The level of the roots. */
  readonly top: number
}

export interface Pyramid extends Frame {
  readonly edits: Edits
  /** Set once the land has had a stamp. */
  stamps: StampTree | undefined
  /** By slot. */
  readonly tiles: (Tile | undefined)[]
  readonly freeSlots: number[]
  readonly byLevel: IdSet[]
  /** By "level,column,row". Only loading and edits look tiles up; a frame follows the links below. */
  readonly byPlace: Map<string, Tile>
  /** By slot: the node whose children it holds, or 0 for a root. */
  parents: Int32Array

  // By node.
  /** From 0 to 1. Above 0, its children are drawn in its place. */
  t: Float32Array
  /** The slot of its children, or 0. */
  children: Int32Array
  /** Nine each: its neighbours and itself, row by row. */
  around: Int32Array
  /** In the world. The heights span its own, its parent's surface and all that has loaded below it. */
  boxes: Float64Array
  /** How far drawing it, rather than the finest level, is taken to be off; and that as its children showed it, or -1. */
  ownErrors: Float32Array
  measured: Float32Array
  /** What it is refined by: its own error, or a share of a neighbour's. */
  errors: Float32Array
  /** Its largest step from its parent's surface. */
  steps: Float32Array
  flags: Uint8Array
  /** The last pass of `refine` that wanted it. */
  wantedIn: Int32Array
  pass: number
  /** The next probe is mostly in the same node, so that is tried first. */
  lastProbed: number
  /** Rises whenever what is drawn changes. */
  version: number
}

const BY_NODE = {
  t: 1,
  children: 1,
  around: 9,
  boxes: 6,
  ownErrors: 1,
  errors: 1,
  measured: 1,
  steps: 1,
  flags: 1,
  wantedIn: 1,
}

export const createPyramid = (frame: Frame): Pyramid => ({
  ...frame,
  edits: createEdits(frame.top),
  stamps: undefined,
  tiles: [undefined],
  freeSlots: [],
  byLevel: Array.from({ length: frame.top + 1 }, createIdSet),
  byPlace: new Map(),
  parents: new Int32Array(1),
  t: Float32Array.of(0, 1, 0, 0),
  children: new Int32Array(4),
  around: new Int32Array(36),
  boxes: new Float64Array(24),
  ownErrors: new Float32Array(4),
  errors: new Float32Array(4),
  measured: new Float32Array(4),
  steps: new Float32Array(4),
  flags: new Uint8Array(4),
  wantedIn: new Int32Array(4),
  pass: 0,
  lastProbed: 0,
  version: 0,
})

export const tileAt = ({ byPlace }: Pyramid, level: number, column: number, row: number): Tile | undefined =>
  byPlace.get(`${level},${column},${row}`)

export const tileOf = ({ tiles }: Pyramid, node: number): Tile => tiles[node >> 2] as Tile
export const columnOf = (tile: Tile, node: number): number => tile.column * 2 + (node & 1)
export const rowOf = (tile: Tile, node: number): number => tile.row * 2 + ((node >> 1) & 1)
/** Where a node's first sample lies in its tile's arrays. */
export const firstSampleOf = (node: number): number => sampleAt((node & 1) * NODE_CELLS, ((node >> 1) & 1) * NODE_CELLS)

/** Whether a square of `cells` cells of level 0, by its column and row, lies wholly outside the extent. */
export const isOutside = ({ width, depth }: Frame, cells: number, column: number, row: number): boolean =>
  width < Infinity && (column < 0 || row < 0 || column * cells >= width || row * cells >= depth)

/** Links a tile's nodes and their neighbours, or with `present` false cuts those links. */
function link(pyramid: Pyramid, tile: Tile, present: boolean): void {
  const { around } = pyramid
  const cells = NODE_CELLS * 2 ** tile.level
  const near = Array.from({ length: 9 }, (_, k) =>
    tileAt(pyramid, tile.level, tile.column + (k % 3) - 1, tile.row + Math.floor(k / 3) - 1),
  )
  for (let node = tile.slot * 4; node < tile.slot * 4 + 4; node++) {
    const inside = !(pyramid.flags[node] & OUTSIDE_EXTENT)
    for (let k = 0; k < 9; k++) {
      const i = (node & 1) + (k % 3) - 1
      const j = ((node >> 1) & 1) + Math.floor(k / 3) - 1
      const other = near[((j >> 1) + 1) * 3 + (i >> 1) + 1]
      const neighbour = other ? other.slot * 4 + (j & 1) * 2 + (i & 1) : UNLOADED
      around[node * 9 + k] = isOutside(pyramid, cells, tile.column * 2 + i, tile.row * 2 + j) ? BEYOND : neighbour
      if (other && inside) around[neighbour * 9 + 8 - k] = present ? node : UNLOADED
    }
  }
}

/** Gives a tile its slot and its links. Its heights are yet to be measured. */
export function linkTile(
  pyramid: Pyramid,
  place: Pick<Tile, 'level' | 'column' | 'row'>,
  parent: number,
  base: Float32Array,
  inferred: boolean,
): Tile {
  const { level, column, row } = place
  const slot = pyramid.freeSlots.pop() ?? pyramid.tiles.length
  if (slot >= pyramid.parents.length) {
    pyramid.parents = resized(pyramid.parents, slot * 2)
    for (const name of Object.keys(BY_NODE) as (keyof typeof BY_NODE)[])
      Object.assign(pyramid, { [name]: resized(pyramid[name], slot * 8 * BY_NODE[name]) })
  }
  const tile: Tile = {
    slot,
    level,
    column,
    row,
    base,
    inferred,
    heights: base,
    stamped: undefined,
    holes: undefined,
    floors: new Float32Array(64),
    version: 0,
  }
  pyramid.tiles[slot] = tile
  pyramid.parents[slot] = parent
  if (parent) pyramid.children[parent] = slot
  pyramid.byPlace.set(`${level},${column},${row}`, tile)
  addToSet(pyramid.byLevel[level], slot)
  const cells = NODE_CELLS * 2 ** level
  const across = acrossAxis(pyramid.up)
  for (let node = slot * 4; node < slot * 4 + 4; node++) {
    const [i, j] = [columnOf(tile, node), rowOf(tile, node)]
    pyramid.t[node] = pyramid.children[node] = pyramid.wantedIn[node] = 0
    pyramid.ownErrors[node] = pyramid.errors[node] = 0
    pyramid.measured[node] = -1
    pyramid.flags[node] = isOutside(pyramid, cells, i, j) ? OUTSIDE_EXTENT : 0
    pyramid.boxes[node * 6] = pyramid.originU + i * cells * pyramid.spacing
    pyramid.boxes[node * 6 + 3] = pyramid.originU + Math.min((i + 1) * cells, pyramid.width) * pyramid.spacing
    pyramid.boxes[node * 6 + across] = pyramid.originV + j * cells * pyramid.spacing
    pyramid.boxes[node * 6 + across + 3] = pyramid.originV + Math.min((j + 1) * cells, pyramid.depth) * pyramid.spacing
  }
  link(pyramid, tile, true)
  if (!parent) pyramid.version++
  return tile
}

/** Whether none of a tile's nodes has children or is easing. */
export function isLeafTile({ children, t }: Pyramid, slot: number): boolean {
  for (let node = slot * 4; node < slot * 4 + 4; node++) if (children[node] || t[node] > 0) return false
  return true
}

export function freeTile(pyramid: Pyramid, tile: Tile): void {
  const { slot, level, column, row } = tile
  link(pyramid, tile, false)
  pyramid.children[pyramid.parents[slot]] = 0
  pyramid.tiles[slot] = undefined
  pyramid.freeSlots.push(slot)
  pyramid.byPlace.delete(`${level},${column},${row}`)
  removeFromSet(pyramid.byLevel[level], slot)
  if (!pyramid.parents[slot]) pyramid.version++
}

/**
 * A grid's triangulated surface at twice its resolution: at i, j half cells from the sample `first`. Every cell is cut
 * from its second corner to its third, as Rapier cuts a height field's.
 */
export function halfwayAt(heights: Float32Array, first: number, i: number, j: number): number {
  const at = first + (j >> 1) * TILE_SAMPLES + (i >> 1)
  return Math.fround((heights[at + (i & 1)] + heights[at + (j & 1) * TILE_SAMPLES]) / 2)
}

/** The children of a node as its own surface gives them, by its quadrant in a tile of `heights`. */
export function upsample(heights: Float32Array, quadrant: number, out: Float32Array): Float32Array {
  const first = firstSampleOf(quadrant)
  for (let j = -1; j <= TILE_CELLS + 1; j++)
    for (let i = -1; i <= TILE_CELLS + 1; i++) out[sampleAt(i, j)] = halfwayAt(heights, first, i, j)
  return out
}
