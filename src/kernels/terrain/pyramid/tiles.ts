// A tile's heights as they arrive or are edited, and all that is worked out from them.

import { membersOf } from '../../../util/id-set.js'
import { upAxis } from '../../spatial/axes.js'
import { grow, type Rectangle, rectangle, touches } from '../../spatial/rectangle.js'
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
import { restampTile, stampTile } from './stamping.js'

/** A node's error is this many times its children's largest step from it: the finer levels add the rest. */
const ERROR_OVER_STEP = 1.5
/** Until its children have loaded, it is this share of its own step from its parent. */
const ERROR_OVER_OWN_STEP = 0.6
/** Ground that looks flat may hide finer detail, so the error is never less than this share of a cell. */
const LEAST_ERROR = 1 / 32
/** A node's children have their own heights only where its neighbours are split too, so those take this share of its error. */
const NEIGHBOURS_SHARE = 1 / 2
/** A hole's edge is off by up to this share of a cell. */
const HOLE_ERROR = 1 / 2
/** Shared rows that differ by no more than this share of a height, or of a cell, differ by rounding alone. */
const ROUNDING = 1e-5

let lastVersion = 0

function applyEdits({ edits }: Pyramid, tile: Tile): void {
  const ground = tile.stamped?.heights ?? tile.base
  const differences = readDifferences(
    edits,
    tile.level,
    tile.column * TILE_CELLS - 1,
    tile.row * TILE_CELLS - 1,
    TILE_SAMPLES,
  )
  tile.holes = undefined
  // The differences become the heights.
  for (let at = 0; differences && at < differences.length; at++) {
    const isHole = Number.isNaN(differences[at])
    if (isHole) {
      tile.holes ??= new Uint8Array(differences.length)
      tile.holes[at] = 1
    }
    differences[at] = isHole ? ground[at] : ground[at] + differences[at]
  }
  tile.heights = differences ?? ground
  tile.version = ++lastVersion
}

/** Scratch: the surface of a tile's parent, at the tile's own samples. */
const coarser = new Float32Array(TILE_SAMPLES * TILE_SAMPLES)

/** Fills `coarser` for a node. A root has no parent, so every other sample of its own stands in for one. */
function readCoarser(pyramid: Pyramid, tile: Tile, left: number, near: number): void {
  const parent = pyramid.parents[tile.slot]
  const { heights } = parent ? tileOf(pyramid, parent) : tile
  const first = firstSampleOf(parent)
  for (let j = near; j <= near + NODE_CELLS; j++) {
    for (let i = left; i <= left + NODE_CELLS; i++) {
      coarser[sampleAt(i, j)] = parent
        ? halfwayAt(heights, first, i, j)
        : (heights[sampleAt(i + (i & 1), j - (j & 1))] + heights[sampleAt(i - (i & 1), j + (j & 1))]) / 2
    }
  }
}

function measureFloors({ heights, floors }: Tile, left: number, near: number): void {
  for (let v = near; v < near + NODE_CELLS; v += 4) {
    for (let u = left; u < left + NODE_CELLS; u += 4) {
      let floor = Infinity
      for (let j = v; j <= v + 4; j++)
        for (let at = sampleAt(u, j), end = at + 4; at <= end; at++) if (heights[at] < floor) floor = heights[at]
      floors[v * 2 + (u >> 2)] = floor
    }
  }
}

/** Sets a node's heights and its step, which is the largest from its parent's surface. */
function measureHeights(pyramid: Pyramid, tile: Tile, node: number): void {
  const { boxes, flags } = pyramid
  const { heights } = tile
  const up = upAxis(pyramid.up)
  const left = (node & 1) * NODE_CELLS
  const near = ((node >> 1) & 1) * NODE_CELLS
  let low = Infinity
  let high = -Infinity
  let step = 0
  readCoarser(pyramid, tile, left, near)
  for (let j = near; j <= near + NODE_CELLS; j++) {
    for (let at = sampleAt(left, j), end = at + NODE_CELLS; at <= end; at++) {
      const own = heights[at]
      const other = coarser[at]
      if (own < low) low = own
      if (other < low) low = other
      if (own > high) high = own
      if (other > high) high = other
      if (Math.abs(own - other) > step) step = Math.abs(own - other)
    }
  }
  measureFloors(tile, left, near)
  const below = pyramid.children[node] * 4
  for (let child = below; below && child < below + 4; child++) {
    if (flags[child] & OUTSIDE_EXTENT) continue
    low = Math.min(low, boxes[child * 6 + up])
    high = Math.max(high, boxes[child * 6 + up + 3])
  }
  boxes[node * 6 + up] = low
  boxes[node * 6 + up + 3] = high
  pyramid.steps[node] = flags[node] & OUTSIDE_EXTENT ? 0 : step
}

function shareErrors({ around, ownErrors, errors }: Pyramid, node: number): void {
  let largest = 0
  for (let k = node * 9; k < node * 9 + 9; k++) largest = Math.max(largest, ownErrors[around[k]])
  errors[node] = Math.max(ownErrors[node], largest * NEIGHBOURS_SHARE)
}

/** Sets a node's error, and whether it is holed. */
function measureError(pyramid: Pyramid, tile: Tile, node: number): void {
  const { flags } = pyramid
  const cell = pyramid.spacing * 2 ** tile.level
  const child = pyramid.tiles[pyramid.children[node]]
  let error = pyramid.measured[node] >= 0 ? pyramid.measured[node] : pyramid.steps[node] * ERROR_OVER_OWN_STEP
  if (!tile.inferred && !child?.inferred) error = Math.max(error, cell * LEAST_ERROR)
  if (tile.stamped) error = Math.max(error, tile.stamped.errors[node & 3])
  flags[node] &= ~HOLED
  // Its last row and column lie in the next blocks.
  for (let k = 0; k < 4; k++) {
    const block = blockAt(pyramid.edits, tile.level, columnOf(tile, node) + (k & 1), rowOf(tile, node) + (k >> 1))
    if (block) error = Math.max(error, block.detail, block.holed ? cell * HOLE_ERROR : 0)
    if (block?.holed) flags[node] |= HOLED
  }
  pyramid.ownErrors[node] = error
  for (let k = node * 9; k < node * 9 + 9; k++) shareErrors(pyramid, pyramid.around[k])
}

/** Widens the heights of the nodes above one by its own. */
function widenAbove({ boxes, parents, up }: Pyramid, from: number): void {
  const axis = upAxis(up)
  for (let node = from, parent = parents[from >> 2]; parent; node = parent, parent = parents[node >> 2]) {
    boxes[parent * 6 + axis] = Math.min(boxes[parent * 6 + axis], boxes[node * 6 + axis])
    boxes[parent * 6 + axis + 3] = Math.max(boxes[parent * 6 + axis + 3], boxes[node * 6 + axis + 3])
  }
}

/** Works a tile out from its stamped heights and the edits. Its parent is up to date. Only some nodes may have other heights. */
function measureTile(pyramid: Pyramid, tile: Tile, hasOtherHeights: (node: number) => boolean): void {
  const parent = pyramid.parents[tile.slot]
  const nodes = [0, 1, 2, 3].map((quadrant) => tile.slot * 4 + quadrant)
  const changed = nodes.filter(hasOtherHeights)
  if (changed.length > 0) applyEdits(pyramid, tile)
  for (const node of changed) measureHeights(pyramid, tile, node)
  for (const node of nodes) measureError(pyramid, tile, node)
  if (!parent) return
  pyramid.measured[parent] = Math.max(...nodes.map((node) => pyramid.steps[node])) * ERROR_OVER_STEP
  measureError(pyramid, tileOf(pyramid, parent), parent)
  for (const node of changed) if (!(pyramid.flags[node] & OUTSIDE_EXTENT)) widenAbove(pyramid, node)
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
    tile.stamped = pyramid.stamps && stampTile(pyramid.stamps, pyramid, tile)
    measureTile(pyramid, tile, () => true)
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

/** A change moves the samples, or their parent's surface, up to this many of a tile's own cells away. */
const HEIGHT_SLACK = 5
/** An edit changes errors from further away, since a node reads the blocks after its own. */
const SLACK = { edit: 24, stamp: HEIGHT_SLACK }

/** Takes up a change of the edits or the stamps in some areas. All levels change at once, so none cracks. */
export function remeasure(pyramid: Pyramid, areas: readonly Rectangle[], cause: 'edit' | 'stamp'): void {
  const { originU, originV, spacing, stamps } = pyramid
  const visit = (slot: number, above: readonly Rectangle[]): void => {
    const tile = pyramid.tiles[slot] as Tile
    const cell = spacing * 2 ** tile.level
    const side = TILE_CELLS * cell
    const left = originU + tile.column * side
    const near = originV + tile.row * side
    const felt = grow(rectangle(left, near, left + side, near + side), SLACK[cause] * cell)
    const touching = above.filter((area) => touches(area, felt))
    if (touching.length === 0) return
    if (cause === 'stamp' && stamps) tile.stamped = restampTile(stamps, pyramid, tile, touching)
    const isReached = (node: number): boolean => {
      const u = left + ((node & 1) * side) / 2
      const v = near + (((node >> 1) & 1) * side) / 2
      const reached = grow(rectangle(u, v, u + side / 2, v + side / 2), HEIGHT_SLACK * cell)
      return touching.some((area) => touches(area, reached))
    }
    measureTile(pyramid, tile, isReached)
    for (let node = slot * 4; node < slot * 4 + 4; node++)
      if (pyramid.children[node]) visit(pyramid.children[node], touching)
  }
  for (const slot of membersOf(pyramid.byLevel[pyramid.top])) visit(slot, areas)
  pyramid.version++
}
