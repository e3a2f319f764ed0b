// What a shape or a ray meets among the movers.

import { withRoom } from '../../util/arrays.js'
import { copyList, IdList, push } from '../../util/id-list.js'
import { boxesTouch, emptyBox, widenBox } from '../spatial/box.js'
import type { Ray } from '../spatial/ray.js'
import { RAY_END, rayToBox } from '../spatial/ray.js'
import type { MoverGrid } from './mover-grid.js'
import { cellSizeOf, findNearBox } from './mover-grid.js'
import type { Shape } from './shape.js'
import { boundsOf, FORM, NO_FORM, reachOf, SPHERE, SWEPT, VIEW } from './shape.js'

/** A mover in reach is one number: its id, and the level at which it is reached. */
export const idOfReached = (reached: number): number => reached >>> 2
export const levelOfReached = (reached: number): number => reached & 3

const area = new Float64Array(6)
const scanned = new IdList()
/** By id: the last scan that reached it, plus its level there. */
let marks = new Int32Array(0)
let lastMark = 0

/** Leaves in `reached` the movers that a shape reaches. */
export function findReachedMovers(grid: MoverGrid, shape: Shape, reached: IdList): IdList {
  const { boxes } = grid
  reached.count = 0
  if (shape[FORM] === NO_FORM || grid.members.count === 0) return reached
  // A view's planes pass large boxes that lie beside its corners, so no box holds all that it reaches.
  if (shape[FORM] === VIEW) area.fill(-Infinity, 0, 3).fill(Infinity, 3)
  else boundsOf(shape, area)
  const { ids, count } = findNearBox(grid, area, shape[FORM] === SPHERE && shape[SWEPT] === 0, reached)
  let kept = 0
  for (let i = 0; i < count; i++) {
    const id = ids[i] | 0
    const level = reachOf(shape, boxes, Math.imul(id, 6))
    ids[kept] = (id << 2) | level
    kept += (level + 1) >> 1
  }
  reached.count = kept
  return reached
}

/** Brings `reached` up to date for a shape, and leaves in `crossed` the ids whose level has changed. One may stand there twice. */
export function crossMovers(grid: MoverGrid, shape: Shape, reached: IdList, crossed: IdList): IdList {
  const { ids, count } = findReachedMovers(grid, shape, scanned)
  marks = withRoom(marks, grid.members.places.length)
  if (lastMark > 2 ** 29) {
    marks.fill(0)
    lastMark = 0
  }
  lastMark += 4
  const mark = lastMark
  const markOf = marks
  for (let i = 0; i < count; i++) markOf[idOfReached(ids[i])] = mark + levelOfReached(ids[i])

  let unchanged = 0
  crossed.count = 0
  for (let i = 0, before = reached.ids; i < reached.count; i++) {
    const id = idOfReached(before[i])
    if (markOf[id] === mark + levelOfReached(before[i])) {
      markOf[id] = 0
      unchanged++
    } else push(crossed, id)
  }
  for (let i = 0; unchanged < count && i < count; i++)
    if (markOf[idOfReached(ids[i])] !== 0) push(crossed, idOfReached(ids[i]))
  if (crossed.count > 0) copyList(scanned, reached)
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
