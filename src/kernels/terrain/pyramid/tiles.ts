// A tile's heights as they arrive or are edited, and all that is worked out from them.

import { membersOf } from '../../../util/id-set.js'
import { upAxis } from '../../spatial/axes.js'
import { blockAt, readDifferences } from './edits.js'
import {
  columnOf,
  EMPTY,
  firstSampleOf,
  HOLED,
  halfwayAt,
  linkTile,
  NODE_CELLS,
  OUTSIDE_EXTENT,
  type Pyramid,
  rowOf,
  sampleAt,
  TILE_CELLS,
  TILE_SAMPLES,
  type Tile,
  tileAt,
  tileOf,
  upsample,
} from './pyramid.js'

/** A node's error is this many times its children's largest step from it: the finer levels add the rest. */
const ERROR_OVER_STEP = 1.5
/** Until its children have loaded, it is this share of its own step from its parent. */
const ERROR_OVER_OWN_STEP = 0.6
/** Ground that looks flat may hide finer detail, so the error is never less than this share of a cell. */
const LEAST_ERROR = 1 / 32
/** A hole's edge is off by up to this share of a cell. */
const HOLE_ERROR = 1 / 2
/** Shared rows that differ by no more than this share of a height, or of a cell, differ by rounding alone. */
const ROUNDING = 1e-5

let lastVersion = 0

function applyEdits({ edits, stamp }: Pyramid, tile: Tile): void {
  const stamped = stamp?.(tile)
  const ground = stamped?.heights ?? tile.base
  const differences = readDifferences(
    edits,
    tile.level,
    tile.column * TILE_CELLS - 1,
    tile.row * TILE_CELLS - 1,
    TILE_SAMPLES,
  )
  tile.heights = differences ? ground.map((height, at) => height + (differences[at] || 0)) : ground
  tile.stampErrors = stamped?.errors
  tile.holes = differences?.includes(NaN) ? Uint8Array.from(differences, (value) => +Number.isNaN(value)) : undefined
  tile.version = ++lastVersion
}

/** A root has no parent, so every other sample of its own stands in for one. */
function coarserAt(pyramid: Pyramid, tile: Tile, i: number, j: number): number {
  const parent = pyramid.parents[tile.slot]
  if (parent) return halfwayAt(tileOf(pyramid, parent).heights, firstSampleOf(parent), i, j)
  return (tile.heights[sampleAt(i + (i & 1), j - (j & 1))] + tile.heights[sampleAt(i - (i & 1), j + (j & 1))]) / 2
}

/** Sets a node's heights, flags and error, and returns its largest step from its parent's surface. */
function measureNode(pyramid: Pyramid, tile: Tile, node: number): number {
  const { boxes, flags } = pyramid
  const { heights, level, floors } = tile
  const up = upAxis(pyramid.up)
  const [left, near] = [(node & 1) * NODE_CELLS, ((node >> 1) & 1) * NODE_CELLS]
  let [low, high, step] = [Infinity, -Infinity, 0]
  for (let j = near; j <= near + NODE_CELLS; j++) {
    for (let i = left; i <= left + NODE_CELLS; i++) {
      const own = heights[sampleAt(i, j)]
      const coarser = coarserAt(pyramid, tile, i, j)
      const least = Math.min(own, coarser)
      if (least < low) low = least
      if (own + coarser - least > high) high = own + coarser - least
      if (Math.abs(own - coarser) > step) step = Math.abs(own - coarser)
    }
  }
  for (let square = 0; square < 16; square++) {
    const [u, v] = [left + (square & 3) * 4, near + (square >> 2) * 4]
    let floor = Infinity
    for (let j = v; j <= v + 4; j++)
      for (let i = u; i <= u + 4; i++) if (heights[sampleAt(i, j)] < floor) floor = heights[sampleAt(i, j)]
    floors[v * 2 + u / 4] = floor
  }
  const below = pyramid.children[node] * 4
  for (let child = below; below && child < below + 4; child++) {
    if (flags[child] & OUTSIDE_EXTENT) continue
    low = Math.min(low, boxes[child * 6 + up])
    high = Math.max(high, boxes[child * 6 + up + 3])
  }
  boxes[node * 6 + up] = low
  boxes[node * 6 + up + 3] = high

  const cell = pyramid.spacing * 2 ** level
  const child = pyramid.tiles[pyramid.children[node]]
  let error = pyramid.measured[node] >= 0 ? pyramid.measured[node] : step * ERROR_OVER_OWN_STEP
  if (!tile.inferred && !child?.inferred) error = Math.max(error, cell * LEAST_ERROR)
  if (tile.stampErrors) error = Math.max(error, tile.stampErrors[node & 3])
  flags[node] &= ~HOLED
  // Its last row and column lie in the next blocks.
  for (let k = 0; k < 4; k++) {
    const block = blockAt(pyramid.edits, level, columnOf(tile, node) + (k & 1), rowOf(tile, node) + (k >> 1))
    if (block) error = Math.max(error, block.detail, block.holed ? cell * HOLE_ERROR : 0)
    if (block?.holed) flags[node] |= HOLED
  }
  pyramid.errors[node] = error
  return flags[node] & OUTSIDE_EXTENT ? 0 : step
}

/** Widens the heights of the nodes above one by its own. */
function widenAbove({ boxes, parents, up }: Pyramid, from: number): void {
  const axis = upAxis(up)
  for (let node = from, parent = parents[from >> 2]; parent; node = parent, parent = parents[node >> 2]) {
    boxes[parent * 6 + axis] = Math.min(boxes[parent * 6 + axis], boxes[node * 6 + axis])
    boxes[parent * 6 + axis + 3] = Math.max(boxes[parent * 6 + axis + 3], boxes[node * 6 + axis + 3])
  }
}

/** Works a tile out from its source's heights, the stamps and the edits. Its parent is up to date. */
function measureTile(pyramid: Pyramid, tile: Tile): void {
  const parent = pyramid.parents[tile.slot]
  let step = 0
  applyEdits(pyramid, tile)
  for (let node = tile.slot * 4; node < tile.slot * 4 + 4; node++)
    step = Math.max(step, measureNode(pyramid, tile, node))
  if (parent) {
    pyramid.measured[parent] = step * ERROR_OVER_STEP
    measureNode(pyramid, tileOf(pyramid, parent), parent)
    widenAbove(pyramid, parent)
  }
}

/** Calls `visit` with the two places of each sample that a tile shares with its neighbour `k` of the nine. */
function forEachShared(k: number, visit: (mine: number, theirs: number) => void): void {
  const [du, dv] = [(k % 3) - 1, Math.floor(k / 3) - 1]
  for (let j = dv > 0 ? TILE_CELLS : 0; j <= (dv < 0 ? 0 : TILE_CELLS); j++) {
    for (let i = du > 0 ? TILE_CELLS : 0; i <= (du < 0 ? 0 : TILE_CELLS); i++)
      visit(sampleAt(i, j), sampleAt(i - du * TILE_CELLS, j - dv * TILE_CELLS))
  }
}

/**
 * Makes a tile's borders equal to its neighbours'. What came first stands, except that real heights replace inferred
 * ones: that edge has the weight 0 until this tile is drawn, so nothing is seen to move. Returns the largest real mismatch.
 */
function joinNeighbours(pyramid: Pyramid, tile: Tile, changed: Tile[]): number {
  const { base, level } = tile
  const near = Array.from({ length: 9 }, (_, k) =>
    k === 4 ? undefined : tileAt(pyramid, level, tile.column + (k % 3) - 1, tile.row + Math.floor(k / 3) - 1),
  )
  const cell = pyramid.spacing * 2 ** level
  let mismatch = 0
  for (const [k, other] of near.entries()) {
    if (!other || pyramid.flags[other.slot * 4] & EMPTY || (other.inferred && !tile.inferred)) continue
    forEachShared(k, (mine, theirs) => {
      const off = Math.abs(base[mine] - other.base[theirs])
      if (!tile.inferred && off > (Math.abs(base[mine]) + cell) * ROUNDING) mismatch = Math.max(mismatch, off)
      base[mine] = other.base[theirs]
    })
  }
  for (const [k, other] of near.entries()) {
    if (!other?.inferred || tile.inferred) continue
    forEachShared(k, (mine, theirs) => {
      other.base[theirs] = base[mine]
    })
    changed.push(other)
  }
  return mismatch
}

/** Measures a tile again, and all below it. Those that were inferred from it are inferred again. */
function measureDown(pyramid: Pyramid, tiles: Tile[]): void {
  for (const tile of tiles) {
    measureTile(pyramid, tile)
    for (let node = tile.slot * 4; node < tile.slot * 4 + 4; node++) {
      const child = pyramid.tiles[pyramid.children[node]]
      if (!child) continue
      upsample(tile.base, node, child.base)
      tiles.push(child)
    }
  }
}

/**
 * Adds the children of `parent`, or with 0 a root. Without heights, the source has nothing there. Returns the tile, and
 * by how much it disagreed with a neighbour.
 */
export function addTile(
  pyramid: Pyramid,
  place: Pick<Tile, 'level' | 'column' | 'row'>,
  parent: number,
  heights: Float32Array | undefined,
): [Tile, number] {
  const base = heights ?? new Float32Array(TILE_SAMPLES * TILE_SAMPLES)
  if (!heights && parent) upsample(tileOf(pyramid, parent).base, parent, base)
  const tile = linkTile(pyramid, place, parent, base, !heights)
  const empty = !heights && !parent
  for (let node = tile.slot * 4; empty && node < tile.slot * 4 + 4; node++) pyramid.flags[node] |= EMPTY
  const changed = [tile]
  const mismatch = empty ? 0 : joinNeighbours(pyramid, tile, changed)
  measureDown(pyramid, changed)
  if (changed.length > 1) pyramid.version++
  return [tile, mismatch]
}

/** The filters of a level and the next reach a few samples past an edit, and a node reads the blocks after its own. */
export const EDIT_SLACK = 24
/** A stamp changes a tile through its own samples, and through its parent's around them. */
export const STAMP_SLACK = 4

/**
 * Takes up a change in some ranges of level 0, each the least column and row and then the greatest, in the tiles within
 * `slack` of their own cells. All levels change at once, so none cracks.
 */
export function remeasure(pyramid: Pyramid, ranges: readonly (readonly number[])[], slack: number): void {
  const visit = (slot: number, above: typeof ranges): void => {
    const tile = pyramid.tiles[slot] as Tile
    const cell = 2 ** tile.level
    const [left, near] = [(tile.column * TILE_CELLS - slack) * cell, (tile.row * TILE_CELLS - slack) * cell]
    const side = (TILE_CELLS + slack * 2) * cell
    const touching = above.filter(
      (to) => to[0] <= left + side && to[1] <= near + side && to[2] >= left && to[3] >= near,
    )
    if (touching.length === 0) return
    measureTile(pyramid, tile)
    for (let node = slot * 4; node < slot * 4 + 4; node++)
      if (pyramid.children[node]) visit(pyramid.children[node], touching)
  }
  for (const slot of membersOf(pyramid.byLevel[pyramid.top])) visit(slot, ranges)
  pyramid.version++
}
