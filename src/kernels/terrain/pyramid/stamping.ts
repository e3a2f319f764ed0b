// Stamps on a tile's heights, and how far a node is off for those that its samples are too coarse to show.

import { contains, grow, type Rectangle, rectangle, touches } from '../../spatial/rectangle.js'
import {
  areaOfGrid,
  FILL,
  forEachStamped,
  type Piece,
  piecesIn,
  type StampGrid,
  type StampTree,
  shapesGround,
  stampedHeight,
} from '../stamps.js'
import { type Frame, NODE_CELLS, type Stamped, sampleAt, TILE_CELLS, TILE_SAMPLES, type Tile } from './pyramid.js'

/** A sample that stands out from its neighbours takes the cells around it along. */
function measureBends(
  base: Float32Array,
  heights: Float32Array,
  samples: readonly number[],
  errors: Float32Array,
): void {
  for (const at of samples) {
    const i = (at % TILE_SAMPLES) - 1
    const j = Math.floor(at / TILE_SAMPLES) - 1
    if (Math.min(i, j) < 0 || Math.max(i, j) > TILE_CELLS) continue
    let bend = 0
    for (let step = 1; step <= TILE_SAMPLES; step += TILE_SAMPLES - 1) {
      const around = heights[at - step] - base[at - step] + heights[at + step] - base[at + step]
      bend = Math.max(bend, Math.abs(around / 2 - heights[at] + base[at]))
    }
    // A sample on the middle row or column belongs to the nodes on both sides.
    for (let node = 0; node < 4; node++) {
      const inside = (node & 1 ? i >= NODE_CELLS : i <= NODE_CELLS) && (node & 2 ? j >= NODE_CELLS : j <= NODE_CELLS)
      if (inside && bend > errors[node]) errors[node] = bend
    }
  }
}

/** Compares the tile's surface with a line's own heights, along its middle and both edges, once for each cell. */
function measureLine(piece: Piece, grid: StampGrid, heights: Float32Array, errors: Float32Array): void {
  const { rule, from, to } = piece
  const { points } = rule
  const u = (points[from] - grid.originU) / grid.spacing - grid.firstColumn - 1
  const v = (points[from + 1] - grid.originV) / grid.spacing - grid.firstRow - 1
  const du = (points[to] - points[from]) / grid.spacing
  const dv = (points[to + 1] - points[from + 1]) / grid.spacing
  const length = Math.sqrt(du * du + dv * dv)
  const aside = rule.width / 2 / grid.spacing / (length || 1)
  const steps = Math.ceil(length) || 1
  // Only the steps within the circle round the tile, however long the line is.
  const middle = (((NODE_CELLS - u) * du + (NODE_CELLS - v) * dv) / (length * length) || 0) * steps
  const around = (TILE_CELLS * steps) / (length || 1)
  for (let step = Math.max(Math.floor(middle - around), 0); step <= Math.min(middle + around + 1, steps); step++) {
    const share = step / steps
    const own = piece.heights[1] + (piece.heights[2] - piece.heights[1]) * share
    for (let side = -1; side <= 1; side++) {
      const x = u + du * share - (length ? dv : 1) * aside * side
      const y = v + dv * share + du * aside * side
      if (!(x >= 0 && y >= 0 && x < TILE_CELLS && y < TILE_CELLS)) continue
      const at = sampleAt(x | 0, y | 0)
      const near = heights[at] + (heights[at + 1] - heights[at]) * (x % 1)
      const far = heights[at + TILE_SAMPLES] + (heights[at + TILE_SAMPLES + 1] - heights[at + TILE_SAMPLES]) * (x % 1)
      const drawn = near + (far - near) * (y % 1)
      const node = +(x >= NODE_CELLS) + +(y >= NODE_CELLS) * 2
      errors[node] = Math.max(errors[node], Math.abs(stampedHeight(rule, drawn, own) - drawn))
    }
  }
}

type Place = Pick<Tile, 'level' | 'column' | 'row' | 'base'>

const gridOfTile = ({ originU, originV, spacing }: Frame, { level, column, row }: Place): StampGrid => ({
  originU,
  originV,
  spacing: spacing * 2 ** level,
  firstColumn: column * TILE_CELLS - 1,
  firstRow: row * TILE_CELLS - 1,
  side: TILE_SAMPLES,
})

/** A wider line has samples of its own. */
function measureThinLines(pieces: readonly Piece[], grid: StampGrid, { heights, errors }: Stamped): void {
  for (const piece of pieces)
    if (piece.from !== FILL && piece.rule.width < grid.spacing * 2) measureLine(piece, grid, heights, errors)
}

/** Undefined where no stamp touches the tile. */
export function stampTile(stamps: StampTree, frame: Frame, tile: Place): Stamped | undefined {
  const grid = gridOfTile(frame, tile)
  const pieces = piecesIn(stamps, areaOfGrid(grid), shapesGround)
  if (pieces.length === 0) return undefined
  const heights = tile.base.slice()
  const stamped = { heights, errors: new Float32Array(4), pieceCount: pieces.length }
  const samples: number[] = []
  forEachStamped(pieces, grid, 0, (rule, at, weight, own) => {
    heights[at] += (stampedHeight(rule, heights[at], own) - heights[at]) * weight
    samples.push(at)
  })
  if (tile.level === 0) return stamped
  measureBends(tile.base, heights, samples, stamped.errors)
  measureThinLines(pieces, grid, stamped)
  return stamped
}

/** A sample on the very edge of an area must not be lost to rounding. In samples. */
const EDGE = 1e-6

/** Stamps the samples in an area again. The errors only rise, since the stamps elsewhere are not looked at. */
function stampArea(stamps: StampTree, grid: StampGrid, tile: Place, stamped: Stamped, changed: Rectangle): void {
  const { originU, originV, spacing, firstColumn, firstRow } = grid
  const { heights } = stamped
  const left = Math.max(Math.ceil((changed.left - originU) / spacing - EDGE) - firstColumn, 0)
  const near = Math.max(Math.ceil((changed.near - originV) / spacing - EDGE) - firstRow, 0)
  const right = Math.min(Math.floor((changed.right - originU) / spacing + EDGE) - firstColumn, TILE_SAMPLES - 1)
  const far = Math.min(Math.floor((changed.far - originV) / spacing + EDGE) - firstRow, TILE_SAMPLES - 1)
  const hasSamples = left <= right && near <= far
  const samples: number[] = []
  // The surface between two samples follows both.
  const pieces = piecesIn(stamps, grow(changed, hasSamples ? spacing : 0), shapesGround)
  if (hasSamples) {
    for (let j = near; j <= far; j++)
      for (let i = left; i <= right; i++) heights[j * TILE_SAMPLES + i] = tile.base[j * TILE_SAMPLES + i]
    forEachStamped(pieces, grid, 0, (rule, at, weight, own) => {
      if (!contains(rectangle(left, near, right, far), at % TILE_SAMPLES, Math.floor(at / TILE_SAMPLES))) return
      heights[at] += (stampedHeight(rule, heights[at], own) - heights[at]) * weight
      samples.push(at)
    })
  }
  if (tile.level === 0) return
  measureBends(tile.base, heights, samples, stamped.errors)
  measureThinLines(pieces, grid, stamped)
}

/** With no more pieces than this for each changed area, a tile is stamped afresh, which makes its errors exact again. */
const FEW_PIECES = 32

/** A tile's stamped heights after its stamps have changed in some areas. It may change the old ones and return those. */
export function restampTile(
  stamps: StampTree,
  frame: Frame,
  tile: Tile,
  areas: readonly Rectangle[],
): Stamped | undefined {
  const { stamped } = tile
  if (!stamped || stamped.pieceCount <= areas.length * FEW_PIECES) return stampTile(stamps, frame, tile)
  const grid = gridOfTile(frame, tile)
  for (const area of areas) if (touches(area, areaOfGrid(grid))) stampArea(stamps, grid, tile, stamped, area)
  return stamped
}
