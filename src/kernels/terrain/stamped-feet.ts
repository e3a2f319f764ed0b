// What stamps make of the ground under single points, as sharp as the finest level would show it, and without that level.

import type { Foot } from '../spatial/foot.js'
import { grow, type Rectangle } from '../spatial/rectangle.js'
import type { Piece, StampRule, StampTree } from './stamps.js'
import { forEachStamped, isUnder, piecesIn, shapesGround, stampedHeight } from './stamps.js'
import { heightInCell } from './surface.js'

interface Samples {
  readonly originU: number
  readonly originV: number
  readonly spacing: number
}

/** An area is cut into at most this many squares along a side, each with a list of the pieces that touch it. */
const SQUARES = 32
/** In samples. */
const LEAST_SIDE = 8
/** The corners of the finest cell under a foot. */
const corners = new Float64Array(4)
let isStamped = false

function stampCorner(rule: StampRule, at: number, weight: number, own: number): void {
  const step = (stampedHeight(rule, corners[at], own) - corners[at]) * weight
  corners[at] += step
  isStamped ||= step !== 0
}

/** The ground is taken to be a plane around the foot. */
function stampFoot(pieces: readonly Piece[], { originU, originV, spacing }: Samples, foot: Foot): void {
  const firstColumn = Math.floor((foot.u - originU) / spacing)
  const firstRow = Math.floor((foot.v - originV) / spacing)
  const x = (foot.u - originU) / spacing - firstColumn
  const y = (foot.v - originV) / spacing - firstRow
  for (let k = 0; k < 4; k++)
    corners[k] = foot.height + (foot.slopeU * ((k & 1) - x) + foot.slopeV * ((k >> 1) - y)) * spacing
  isStamped = false
  forEachStamped(pieces, { originU, originV, spacing, firstColumn, firstRow, side: 2 }, 0, stampCorner)
  if (!isStamped) return
  const isSecond = x + y > 1
  foot.height = heightInCell(corners, 0, 2, x, y)
  foot.slopeU = (isSecond ? corners[3] - corners[2] : corners[1] - corners[0]) / spacing
  foot.slopeV = (isSecond ? corners[3] - corners[1] : corners[2] - corners[0]) / spacing
}

/**
 * Returns what lays the stamps over a foot in an area, and tells whether it is free of those that `clears`. Undefined if
 * no such stamp touches the area.
 */
export function stampsUnderFeet(
  stamps: StampTree,
  samples: Samples,
  area: Rectangle,
  clears: (rule: StampRule) => boolean,
): ((foot: Foot) => boolean) | undefined {
  const pieces = piecesIn(stamps, grow(area, samples.spacing), (rule) => shapesGround(rule) || clears(rule))
  if (pieces.length === 0) return undefined
  const side = Math.max(Math.max(area.right - area.left, area.far - area.near) / SQUARES, samples.spacing * LEAST_SIDE)
  const squareAt = (offset: number): number => Math.min(Math.max(Math.floor(offset / side), 0), SQUARES - 1)
  const squares = new Map<number, { shaping: Piece[]; clearing: Piece[] }>()
  for (const piece of pieces) {
    const { left, near, right, far } = grow(piece.area, samples.spacing)
    for (let row = squareAt(near - area.near); row <= squareAt(far - area.near); row++) {
      for (let column = squareAt(left - area.left); column <= squareAt(right - area.left); column++) {
        const square = squares.get(row * SQUARES + column) ?? { shaping: [], clearing: [] }
        squares.set(row * SQUARES + column, square)
        if (shapesGround(piece.rule)) square.shaping.push(piece)
        if (clears(piece.rule)) square.clearing.push(piece)
      }
    }
  }
  return (foot) => {
    const square = squares.get(squareAt(foot.v - area.near) * SQUARES + squareAt(foot.u - area.left))
    if (!square) return true
    if (isUnder(square.clearing, foot.u, foot.v)) return false
    stampFoot(square.shaping, samples, foot)
    return true
  }
}
