// Stamps as geometry: lines and outlines on the ground, in a tree of their pieces, and their weight at each sample of a grid.

import { withRoom } from '../../util/arrays.js'
import { IdList } from '../../util/id-list.js'
import type { Rectangle } from '../spatial/rectangle.js'
import { boxOver, contains, grow, rectangle, rectangleAt, unite } from '../spatial/rectangle.js'
import { SpatialTree } from '../spatial/spatial-tree.js'

export type StampHeights = 'level' | 'lower' | 'raise' | 'keep'

export interface StampRule {
  /** Both ground coordinates and the height of each point. */
  readonly points: Float64Array
  readonly width: number
  readonly falloff: number
  readonly closed: boolean
  readonly heights: StampHeights
  readonly clear: readonly string[] | true
  readonly paint: Readonly<Record<string, readonly number[]>>
  /** A higher one lies over a lower one. */
  readonly order: number
}

/** The line from one point of a stamp to the next, or with FILL the inside of its outline. */
export interface Piece {
  readonly rule: StampRule
  readonly from: number
  readonly to: number
  /** At the point before it, at its two ends, and at the point after it. Where the line ends, that end is repeated. */
  readonly heights: readonly [number, number, number, number]
  /** The ground that it changes. */
  readonly area: Rectangle
}

export const FILL = -1

export interface StampTree {
  readonly tree: SpatialTree
  readonly pieces: (Piece | undefined)[]
  readonly free: number[]
  readonly idsOf: Map<StampRule, number[]>
}

export const createStampTree = (): StampTree => ({ tree: new SpatialTree(), pieces: [], free: [], idsOf: new Map() })

function piecesOf(rule: StampRule): Piece[] {
  const { points, closed, width, falloff } = rule
  const count = points.length / 3
  const all = Array.from({ length: count }, (_, i) => i * 3)
  const mean = all.reduce((sum, at) => sum + points[at + 2], 0) / count
  const level = [mean, mean, mean, mean] as const
  const heightOf = (at: number): number => points[Math.min(Math.max(at, 0), points.length - 3) + 2]
  const areaOf = (ends: number[], margin: number): Rectangle =>
    grow(ends.map((at) => rectangleAt(points[at], points[at + 1])).reduce(unite), margin)
  const lines = all.slice(0, closed ? count : Math.max(count - 1, 1)).map((from): Piece => {
    const to = (from + 3) % points.length
    const heights = closed ? level : ([heightOf(from - 3), heightOf(from), heightOf(to), heightOf(to + 3)] as const)
    return { rule, from, to, heights, area: areaOf([from, to], width / 2 + falloff) }
  })
  return closed ? [{ rule, from: FILL, to: FILL, heights: level, area: areaOf(all, 0) }, ...lines] : lines
}

/** All the ground that a stamp changes. */
export const areaOfStamp = (rule: StampRule): Rectangle =>
  piecesOf(rule)
    .map(({ area }) => area)
    .reduce(unite)

export function insertStamp({ tree, pieces, free, idsOf }: StampTree, rule: StampRule): Piece[] {
  const added = piecesOf(rule)
  const ids = added.map((piece) => {
    const id = free.pop() ?? pieces.length
    pieces[id] = piece
    tree.insert(id, boxOver(piece.area, 1, 0))
    return id
  })
  idsOf.set(rule, ids)
  return added
}

export function removeStamp({ tree, pieces, free, idsOf }: StampTree, rule: StampRule): Piece[] {
  const ids = idsOf.get(rule) ?? []
  const removed = ids.map((id) => pieces[id] as Piece)
  idsOf.delete(rule)
  for (const id of ids) {
    tree.remove(id)
    pieces[id] = undefined
    free.push(id)
  }
  return removed
}

const hits = /* @__PURE__ */ new IdList()

/** The pieces that touch an area and whose stamp `fits`, from the lowest stamp up. */
export function piecesIn({ tree, pieces }: StampTree, area: Rectangle, fits: (rule: StampRule) => boolean): Piece[] {
  const found: Piece[] = []
  const { ids, count } = tree.queryBox(boxOver(area, 1, 0), hits)
  for (let i = 0; i < count; i++) if (fits((pieces[ids[i]] as Piece).rule)) found.push(pieces[ids[i]] as Piece)
  return found.sort((a, b) => a.rule.order - b.rule.order || a.from - b.from)
}

/** The even-odd rule. */
function isInside(points: Float64Array, u: number, v: number): boolean {
  let inside = false
  for (let a = 0, b = points.length - 3; a < points.length; b = a, a += 3) {
    if (points[a + 1] > v === points[b + 1] > v) continue
    if (u < points[a] + ((points[b] - points[a]) * (v - points[a + 1])) / (points[b + 1] - points[a + 1]))
      inside = !inside
  }
  return inside
}

/** Scratch: how far along its line `squaredDistance` found the place. It is below 0 or above 1 past an end. */
const along = new Float64Array(1)

function squaredDistance({ rule: { points }, from, to }: Piece, u: number, v: number): number {
  along[0] = 0
  if (from === FILL) return isInside(points, u, v) ? 0 : Infinity
  const x = u - points[from]
  const y = v - points[from + 1]
  const du = points[to] - points[from]
  const dv = points[to + 1] - points[from + 1]
  along[0] = (x * du + y * dv) / (du * du + dv * dv) || 0
  const share = Math.min(Math.max(along[0], 0), 1)
  return (x - du * share) ** 2 + (y - dv * share) ** 2
}

/** Whether a place is within half the width of any of these. */
export function isUnder(pieces: readonly Piece[], u: number, v: number): boolean {
  for (let i = 0; i < pieces.length; i++) {
    const { area, rule } = pieces[i]
    if (!contains(area, u, v)) continue
    if (squaredDistance(pieces[i], u, v) * 4 <= rule.width * rule.width) return true
  }
  return false
}

/** A square of samples. Places are worked out from whole indices, so two grids agree to the last bit on a shared row. */
export interface StampGrid {
  readonly originU: number
  readonly originV: number
  readonly spacing: number
  readonly firstColumn: number
  readonly firstRow: number
  readonly side: number
}

export const areaOfGrid = ({ originU, originV, spacing, firstColumn, firstRow, side }: StampGrid): Rectangle =>
  rectangle(
    originU + firstColumn * spacing,
    originV + firstRow * spacing,
    originU + (firstColumn + side - 1) * spacing,
    originV + (firstRow + side - 1) * spacing,
  )

/** A line's height beside the place that `squaredDistance` was given. Past an end it keeps its slope, as far as the next line does. */
function heightAlong({ heights }: Piece): number {
  const height = heights[1] + (heights[2] - heights[1]) * along[0]
  if (along[0] >= 0 && along[0] <= 1) return height
  const end = along[0] < 0 ? heights[1] : heights[2]
  const next = along[0] < 0 ? heights[0] : heights[3]
  return Math.min(Math.max(height, Math.min(end, next)), Math.max(end, next))
}

/** Keeps a line's pull finite on the line itself, and above 0 at the rim of its reach. */
const TINY = 1e-9

/** Scratch, by sample: the squared distance to the stamp at hand, its lines' pulls, and their heights times those. */
let nearest = new Float64Array(0)
let pulls = new Float64Array(0)
let targets = new Float64Array(0)
/** The samples that have those. */
let reached = new Uint32Array(0)

/**
 * Notes a piece at the samples within `reach`. Returns how many have been reached. Where several lines reach a sample, as
 * at a bend, their heights are blended by Shepard's weights, so no step lies where another line becomes the nearest.
 */
function measurePiece(piece: Piece, grid: StampGrid, reach: number, blur: number, before: number): number {
  const { originU, originV, spacing, firstColumn, firstRow, side } = grid
  const { area } = piece
  const left = Math.max(Math.ceil((area.left - blur - originU) / spacing) - firstColumn, 0)
  const right = Math.min(Math.floor((area.right + blur - originU) / spacing) - firstColumn, side - 1)
  const far = Math.min(Math.floor((area.far + blur - originV) / spacing) - firstRow, side - 1)
  let count = before
  for (let j = Math.max(Math.ceil((area.near - blur - originV) / spacing) - firstRow, 0); j <= far; j++) {
    for (let i = left, at = j * side + left; i <= right; i++, at++) {
      const squared = squaredDistance(piece, originU + (firstColumn + i) * spacing, originV + (firstRow + j) * spacing)
      if (squared > reach * reach) continue
      if (nearest[at] === Infinity) {
        reached[count++] = at
        pulls[at] = targets[at] = 0
      }
      const share = squared / (reach * reach) || 0
      const closeness = (1 - share + TINY) / (share + TINY)
      const pull = closeness * closeness
      nearest[at] = Math.min(nearest[at], squared)
      pulls[at] += pull
      targets[at] += pull * heightAlong(piece)
    }
  }
  return count
}

/**
 * Visits each sample that a stamp reaches, stamp by stamp, with its weight and its height there. An edge is at least
 * `blur` wide, and a stamp that is narrower than that is fainter instead, as in a filtered picture.
 */
export function forEachStamped(
  pieces: readonly Piece[],
  grid: StampGrid,
  blur: number,
  visit: (rule: StampRule, at: number, weight: number, height: number) => void,
): void {
  const samples = grid.side ** 2
  if (nearest.length < samples) nearest = new Float64Array(samples).fill(Infinity)
  pulls = withRoom(pulls, samples)
  targets = withRoom(targets, samples)
  reached = withRoom(reached, samples)
  for (let next = 0; next < pieces.length; ) {
    const { rule } = pieces[next]
    const edge = Math.max(rule.falloff, blur)
    const inner = Math.max((rule.width + rule.falloff - edge) / 2, 0)
    const peak = rule.closed ? 1 : Math.min((rule.width + rule.falloff) / (inner * 2 + edge), 1)
    let count = 0
    for (; pieces[next]?.rule === rule; next++) count = measurePiece(pieces[next], grid, inner + edge, blur, count)
    for (let i = 0; i < count; i++) {
      const at = reached[i]
      const out = Math.max(Math.sqrt(nearest[at]) - inner, 0) / edge || 0
      nearest[at] = Infinity
      if (out < 1) visit(rule, at, peak * (1 - out * out * (3 - 2 * out)), targets[at] / pulls[at])
    }
  }
}

/** What a stamp at full weight makes of a height. */
export const stampedHeight = ({ heights }: StampRule, height: number, own: number): number =>
  heights === 'level' ? own : heights === 'lower' ? Math.min(height, own) : Math.max(height, own)

export const shapesGround = ({ heights }: StampRule): boolean => heights !== 'keep'
