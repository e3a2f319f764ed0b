// What a landscape draws, and its height at a point. The vertex shader in src/gpu does the same sums.

import { type IdList, push } from '../../../util/id-list.js'
import { acrossAxis } from '../../spatial/axes.js'
import { classifyBox, type Frustum, OUTSIDE } from '../../spatial/frustum.js'
import { EDGE_TOLERANCE, heightInCell, probe } from '../surface.js'
import {
  columnOf,
  EMPTY,
  firstSampleOf,
  halfwayAt,
  NODE_CELLS,
  OUTSIDE_EXTENT,
  type Pyramid,
  rowOf,
  TILE_CELLS,
  TILE_SAMPLES,
  type Tile,
  tileAt,
  tileOf,
} from './pyramid.js'

/** A drawn node's four weights, row by row, as `readWeights` last found them. */
export const weights = new Float64Array(4)

/** A corner's weight is the least t of the nodes, of the parent's size, that touch it. A root's are all 1. */
export function readWeights({ parents, around, t }: Pyramid, node: number): void {
  const parent = parents[node >> 2]
  if (!parent) {
    for (let corner = 0; corner < 4; corner++) weights[corner] = 1
    return
  }
  // The outer corner has the quadrant's number. It touches both neighbours and the diagonal one; the inner one touches none.
  const outer = node & 3
  const column = (node & 1) * 2
  const row = (node & 2) * 3
  const own = t[parent]
  const beside = t[around[parent * 9 + 3 + column]]
  const beyond = t[around[parent * 9 + row + 1]]
  weights[outer ^ 3] = own
  weights[outer ^ 2] = Math.min(own, beside)
  weights[outer ^ 1] = Math.min(own, beyond)
  weights[outer] = Math.min(own, beside, beyond, t[around[parent * 9 + row + column]])
}

export function weightAt(i: number, j: number): number {
  const u = i / NODE_CELLS
  const v = j / NODE_CELLS
  return (weights[0] * (1 - u) + weights[1] * u) * (1 - v) + (weights[2] * (1 - u) + weights[3] * u) * v
}

/** The height of a drawn node's vertex, after `readWeights`. */
export function drawnHeightAt(pyramid: Pyramid, node: number, i: number, j: number): number {
  const own = tileOf(pyramid, node).heights[firstSampleOf(node) + j * TILE_SAMPLES + i]
  const parent = pyramid.parents[node >> 2]
  if (!parent) return own
  const u = (node & 1) * NODE_CELLS + i
  const v = ((node >> 1) & 1) * NODE_CELLS + j
  const weight = weightAt(i, j)
  return halfwayAt(tileOf(pyramid, parent).heights, firstSampleOf(parent), u, v) * (1 - weight) + own * weight
}

function collectDrawn(
  pyramid: Pyramid,
  slot: number,
  frustum: Frustum | undefined,
  planes: number,
  nodes: IdList,
): void {
  for (let node = slot * 4; node < slot * 4 + 4; node++) {
    if (pyramid.flags[node] & (OUTSIDE_EXTENT | EMPTY)) continue
    const mask = planes && classifyBox(frustum as Frustum, pyramid.boxes, node * 6, planes)
    if (mask === OUTSIDE) continue
    if (pyramid.t[node] > 0) collectDrawn(pyramid, pyramid.children[node], frustum, mask, nodes)
    else push(nodes, node)
  }
}

/** The nodes that are drawn: those in a frustum, or all. */
export function listDrawn(pyramid: Pyramid, frustum: Frustum | undefined, nodes: IdList): IdList {
  const { ids, count } = pyramid.byLevel[pyramid.top]
  nodes.count = 0
  for (let i = 0; i < count; i++) collectDrawn(pyramid, ids[i] | 0, frustum, frustum?.mask ?? 0, nodes)
  return nodes
}

/** Whether the first or the second triangle of the cell at a sample is a hole. */
export function isHole({ holes }: Tile, sample: number, second: boolean): boolean {
  return (
    holes !== undefined &&
    (holes[sample + 1] | holes[sample + TILE_SAMPLES] | holes[second ? sample + TILE_SAMPLES + 1 : sample]) !== 0
  )
}

const FEW_ROOTS = 32

/** The finest node under `probe.column` and `probe.row` that is loaded, or that is drawn; or 0. */
function nodeUnder(pyramid: Pyramid, drawn: boolean): number {
  const { ids, count } = pyramid.byLevel[pyramid.top]
  // A point on the far edge of the land belongs to the last cell.
  const u = Math.min(probe.column, pyramid.width - EDGE_TOLERANCE)
  const v = Math.min(probe.row, pyramid.depth - EDGE_TOLERANCE)
  const last = drawn ? undefined : pyramid.tiles[pyramid.lastProbed >> 2]
  if (last && pyramid.children[pyramid.lastProbed] === 0 && !(pyramid.flags[pyramid.lastProbed] & EMPTY)) {
    const side = NODE_CELLS * (1 << last.level)
    if (
      Math.floor(u / side) === columnOf(last, pyramid.lastProbed) &&
      Math.floor(v / side) === rowOf(last, pyramid.lastProbed)
    )
      return pyramid.lastProbed
  }
  let cells = NODE_CELLS * (1 << pyramid.top)
  let slot = 0
  // A few roots are quicker to try than to look up, and leave no garbage.
  if (count > FEW_ROOTS)
    slot = tileAt(pyramid, pyramid.top, Math.floor(u / cells / 2), Math.floor(v / cells / 2))?.slot ?? 0
  for (let i = 0; i < count && count <= FEW_ROOTS; i++) {
    const { column, row } = pyramid.tiles[ids[i]] as Tile
    if (Math.floor(u / cells / 2) === column && Math.floor(v / cells / 2) === row) slot = ids[i] | 0
  }
  for (; slot; cells /= 2) {
    const node = slot * 4 + (Math.floor(v / cells) & 1) * 2 + (Math.floor(u / cells) & 1)
    if (pyramid.flags[node] & EMPTY) return 0
    slot = drawn && pyramid.t[node] === 0 ? 0 : pyramid.children[node]
    if (!slot) return node
  }
  return 0
}

const corners = new Float64Array(4)

/** Fills `probe` for x, y, z in the world, and says whether there is ground. Its slopes are for a cell of level 0. */
export function probePyramid(pyramid: Pyramid, point: Float64Array, drawn: boolean, overHoles = false): boolean {
  const { width, depth, spacing } = pyramid
  const column = (point[0] - pyramid.originU) / spacing
  const row = (point[acrossAxis(pyramid.up)] - pyramid.originV) / spacing
  const bounded = width < Infinity
  if (bounded && (Math.min(column, row) < -EDGE_TOLERANCE || Math.max(column - width, row - depth) > EDGE_TOLERANCE))
    return false
  probe.column = bounded ? Math.max(column, 0) : column
  probe.row = bounded ? Math.max(row, 0) : row
  const node = nodeUnder(pyramid, drawn)
  if (!node) return false
  pyramid.lastProbed = node
  const tile = tileOf(pyramid, node)
  const step = 1 << tile.level
  const u = probe.column / step - columnOf(tile, node) * NODE_CELLS
  const v = probe.row / step - rowOf(tile, node) * NODE_CELLS
  const i = Math.min(u | 0, NODE_CELLS - 1)
  const j = Math.min(v | 0, NODE_CELLS - 1)
  const sample = firstSampleOf(node) + j * TILE_SAMPLES + i
  const second = u - i + (v - j) > 1
  if (!overHoles && isHole(tile, sample, second)) return false
  if (drawn) readWeights(pyramid, node)
  for (let k = 0; k < 4; k++)
    corners[k] = drawn
      ? drawnHeightAt(pyramid, node, i + (k & 1), j + (k >> 1))
      : tile.heights[sample + (k >> 1) * TILE_SAMPLES + (k & 1)]
  const slopeU = second ? corners[3] - corners[2] : corners[1] - corners[0]
  const slopeV = second ? corners[3] - corners[1] : corners[2] - corners[0]
  probe.height = corners[second ? 3 : 0] + slopeU * (u - i - +second) + slopeV * (v - j - +second)
  probe.slopeU = slopeU / step
  probe.slopeV = slopeV / step
  return true
}

/** Meshes and GPU records are measured from a sample near the eye, which changes only every this many cells. */
const ANCHOR_CELLS = 1024

/** That sample of level 0. Without an eye it is the first of the first root. */
export function anchorOf(pyramid: Pyramid, eye: Float64Array | undefined, out: number[] = []): number[] {
  const root = pyramid.tiles[pyramid.byLevel[pyramid.top].ids[0]]
  for (let k = 0; k < 2; k++) {
    if (eye) {
      const offset = k ? eye[acrossAxis(pyramid.up)] - pyramid.originV : eye[0] - pyramid.originU
      out[k] = Math.round(offset / pyramid.spacing / ANCHOR_CELLS) * ANCHOR_CELLS
    } else out[k] = ((k ? root?.row : root?.column) ?? 0) * TILE_CELLS * (1 << pyramid.top)
  }
  return out
}

/** After `probePyramid`: the height there with the stamps, and without the edits. */
export function uneditedHeightOfProbe(pyramid: Pyramid): number {
  const node = pyramid.lastProbed
  const tile = tileOf(pyramid, node)
  const heights = tile.stamped?.heights ?? tile.base
  if (heights === tile.heights) return probe.height
  const u = probe.column / (1 << tile.level) - columnOf(tile, node) * NODE_CELLS
  const v = probe.row / (1 << tile.level) - rowOf(tile, node) * NODE_CELLS
  const i = Math.min(u | 0, NODE_CELLS - 1)
  const j = Math.min(v | 0, NODE_CELLS - 1)
  return heightInCell(heights, firstSampleOf(node) + j * TILE_SAMPLES + i, TILE_SAMPLES, u - i, v - j)
}
