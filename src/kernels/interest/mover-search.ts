// What a shape or a ray meets among the movers.

import { withRoom } from '../../util/arrays.js'
import { IdList, reserve } from '../../util/id-list.js'
import { boxesTouch, emptyBox, widenBox } from '../spatial/box.js'
import type { Ray } from '../spatial/ray.js'
import { RAY_END, rayToBox } from '../spatial/ray.js'
import type { MoverGrid } from './mover-grid.js'
import { cellSizeOf, findNearBox, findNearShape } from './mover-grid.js'
import type { Shape } from './shape.js'
import { boundsOf, FORM, NO_FORM, reachOf, UNREACHED, VIEW } from './shape.js'

/** A mover in reach is one number: its id, and the level at which it is reached. */
export const idOfReached = (reached: number): number => reached >> 2
export const levelOfReached = (reached: number): number => reached & 3

const area = new Float64Array(6)
const scanned = new IdList()
/** By id: the last scan that reached it, plus its level there. */
let marks = new Int32Array(0)
let lastMark = 0

function findCandidates(grid: MoverGrid, shape: Shape, found: IdList): IdList {
  found.count = 0
  if (shape[FORM] === NO_FORM || grid.members.count === 0) return found
  // A view's planes pass large boxes that lie beside its corners, so no box holds all that it reaches.
  if (shape[FORM] === VIEW) area.fill(-Infinity, 0, 3).fill(Infinity, 3)
  else boundsOf(shape, area)
  return findNearShape(grid, shape, area, found)
}

/** Leaves in `reached` the movers that a shape reaches, and marks each of them. */
export function findReachedMovers(grid: MoverGrid, shape: Shape, reached: IdList): IdList {
  const { boxes } = grid
  const { ids, count } = findCandidates(grid, shape, reached)
  marks = withRoom(marks, grid.members.places.length)
  if (lastMark > 2 ** 29) {
    marks.fill(0)
    lastMark = 0
  }
  lastMark += 4
  const mark = lastMark
  const markOf = marks
  let kept = 0
  for (let i = 0; i < count; i = (i + 1) | 0) {
    let entry = ids[i] | 0
    if (levelOfReached(entry) === UNREACHED) {
      entry |= reachOf(shape, boxes, idOfReached(entry) * 6)
      if (levelOfReached(entry) === UNREACHED) continue
    }
    markOf[idOfReached(entry)] = mark | levelOfReached(entry)
    ids[kept] = entry
    kept = (kept + 1) | 0
  }
  reached.count = kept
  return reached
}

/** Brings `reached` up to date for a shape, and leaves in `crossed` the ids whose level has changed. One may stand there twice. */
export function crossMovers(grid: MoverGrid, shape: Shape, reached: IdList, crossed: IdList): IdList {
  const { ids, count } = findReachedMovers(grid, shape, scanned)
  const before = reached.count
  const list = reserve(reached, count)
  const changed = reserve(crossed, before + count)
  const mark = lastMark
  const markOf = marks
  let kept = 0
  let crossings = 0
  for (let i = 0; i < before; i = (i + 1) | 0) {
    const entry = list[i] | 0
    if (markOf[idOfReached(entry)] === (mark | levelOfReached(entry))) {
      markOf[idOfReached(entry)] = 0
      list[kept] = entry
      kept = (kept + 1) | 0
    } else changed[crossings++] = idOfReached(entry)
  }
  // Those that are still marked are new, or at a new level.
  for (let i = 0; kept < count; i = (i + 1) | 0) {
    const entry = ids[i] | 0
    if (markOf[idOfReached(entry)] === 0) continue
    list[kept++] = entry
    changed[crossings++] = idOfReached(entry)
  }
  reached.count = kept
  crossed.count = crossings
  return crossed
}

/** A ray is searched in pieces of this many cells, and one search costs about as much as testing this many boxes. */
const PIECE_CELLS = 4
const BOXES_FOR_A_SEARCH = 32
const outlines = new WeakMap<MoverGrid, { version: number; box: Float64Array }>()

/** The box around all movers. Only rays need it. */
function outlineOf(grid: MoverGrid): Float64Array {
  const { members, boxes, version } = grid
  const outline = outlines.get(grid) ?? { version: -1, box: new Float64Array(6) }
  if (outline.version === version) return outline.box
  emptyBox(outline.box, 0)
  for (let i = 0; i < members.count; i++) widenBox(outline.box, 0, boxes, members.ids[i] * 6, 1)
  outline.version = version
  outlines.set(grid, outline)
  return outline.box
}

/** Returns where the ray ends from then on. */
type RayVisitor = (id: number, distance: number) => number

function visitMet(boxes: Float64Array, { ids, count }: IdList, ray: Ray, visit: RayVisitor): void {
  for (let i = 0; i < count; i++) {
    const distance = rayToBox(ray, boxes, ids[i] * 6)
    if (distance < Infinity) ray[RAY_END] = visit(ids[i], distance)
  }
}

/** Visits the movers whose boxes a ray meets, roughly nearest first, and some more than once. */
export function walkRayAmongMovers(grid: MoverGrid, ray: Ray, visit: RayVisitor): void {
  const { members, boxes } = grid
  if (members.count === 0) return
  const outline = outlineOf(grid)
  const piece = cellSizeOf(grid) * PIECE_CELLS
  let from = rayToBox(ray, outline, 0)
  for (let searches = 1; from <= ray[RAY_END] && from < Infinity; searches++, from += piece) {
    if (searches * BOXES_FOR_A_SEARCH > members.count) {
      visitMet(boxes, members, ray, visit)
      return
    }
    for (let axis = 0; axis < 3; axis++) {
      const start = ray[axis] + ray[axis + 3] * from
      const end = start + ray[axis + 3] * piece
      const rounding = (Math.abs(ray[axis]) + from + piece) * 1e-12
      area[axis] = Math.min(start, end) - rounding
      area[axis + 3] = Math.max(start, end) + rounding
    }
    if (!boxesTouch(area, 0, outline)) return
    visitMet(boxes, findNearBox(grid, area, false, scanned), ray, visit)
  }
}
