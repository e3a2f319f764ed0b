// Areas of interest, and which of them are near a box.

import { createNeighbours, type Neighbours } from './crossings.js'
import { createHashGrid, type HashGrid, placeInGrid, removeFromGrid, searchGrid } from './hash-grid.js'
import {
  boundsOf,
  createShape,
  distance,
  EXTENT,
  FORM,
  isShifted,
  NO_FORM,
  roundingOf,
  type Shape,
  VIEW,
} from './shape.js'

export interface Area {
  /** Its place in `Areas.bySlot`; -1 before it has had a shape, and once it has gone. */
  slot: number
  /** Where it is. Its owner writes this, and then calls `markChanged`. */
  readonly shape: Shape
  /** Where `moveArea` last took it, which is what the differences have told of so far. */
  readonly applied: Shape
  readonly neighbours: Neighbours
  /** Where it stood as the grid took it up. NaN if its box there was stretched over a jump or another size. */
  readonly placedAt: Float64Array
  /** It stands in `Areas.changed`, and in `Areas.unplaced`. */
  changed: boolean
  unplaced: boolean
}

export interface Areas<A extends Area> {
  readonly bySlot: A[]
  readonly freeSlots: number[]
  readonly grid: HashGrid
  /** Those that wait for `moveArea`, and those that the grid has yet to take up. */
  readonly changed: A[]
  readonly unplaced: A[]
}

/** A neighbour list reaches at most this share of the extent beyond the border. */
export const SKIN = 0.15
/** An area may move this share of its extent before the grid must hear of it. */
const SLACK = 0.1
const box = new Float64Array(6)
const other = new Float64Array(6)

export function createArea<Own extends object>(own: Own): Area & Own {
  const shapes = { shape: createShape(), applied: createShape(), neighbours: createNeighbours() }
  const placedAt = new Float64Array(3).fill(NaN)
  // Not a spread: Node 20 would give each such object a hidden class of its own.
  return Object.assign(own, { slot: -1, placedAt, changed: false, unplaced: false }, shapes)
}

export const createAreas = <A extends Area>(across: number): Areas<A> => ({
  bySlot: [],
  freeSlots: [],
  grid: createHashGrid(across),
  changed: [],
  unplaced: [],
})

export function markUnplaced<A extends Area>({ unplaced }: Areas<A>, area: A): void {
  if (!area.unplaced) unplaced.push(area)
  area.unplaced = true
}

/** An area comes by being given a shape, and goes by being given NO_FORM. */
export function markChanged<A extends Area>(areas: Areas<A>, area: A): void {
  const { shape } = area
  if (!area.changed) areas.changed.push(area)
  area.changed = true
  if (area.slot < 0) {
    area.slot = areas.freeSlots.pop() ?? areas.bySlot.length
    areas.bySlot[area.slot] = area
    area.placedAt.fill(NaN)
  }
  if (area.unplaced) return
  const isNearItsPlace = distance(shape, area.placedAt) < shape[EXTENT] * SLACK
  if (!isNearItsPlace || !isShifted(area.applied, shape)) markUnplaced(areas, area)
}

/** Takes the next area that waits for `moveArea`. */
export function takeChanged<A extends Area>({ changed }: Areas<A>): A | undefined {
  const area = changed.pop()
  if (area) area.changed = false
  return area
}

/** Its box in the grid holds its shape, the one that was applied, and all that its list covers. */
function placeArea<A extends Area>(areas: Areas<A>, area: A): void {
  const { shape, applied, neighbours, slot } = area
  area.unplaced = false
  if (slot < 0) return
  if (shape[FORM] === NO_FORM && applied[FORM] === NO_FORM) {
    removeFromGrid(areas.grid, slot)
    areas.freeSlots.push(slot)
    area.slot = -1
    return
  }
  const first = shape[FORM] === NO_FORM ? applied : shape
  // A view's planes pass large boxes that lie beside its corners, so no box holds all that it reaches.
  const isView = shape[FORM] === VIEW || applied[FORM] === VIEW
  const room = isView ? Infinity : first[EXTENT] * (SKIN + SLACK) + roundingOf(first)
  boundsOf(first, box)
  boundsOf(applied[FORM] === NO_FORM ? shape : applied, other)
  for (let axis = 0; axis < 3; axis++) {
    const shift = neighbours.skin > 0 ? neighbours.anchor[axis] - applied[axis] : 0
    box[axis] = Math.min(box[axis], other[axis] + Math.min(shift, 0)) - room
    box[axis + 3] = Math.max(box[axis + 3], other[axis + 3] + Math.max(shift, 0)) + room
    area.placedAt[axis] = isShifted(applied, shape) ? shape[axis] : NaN
  }
  placeInGrid(areas.grid, slot, box)
}

export function placeAreas<A extends Area>(areas: Areas<A>): void {
  const { unplaced } = areas
  while (unplaced.length > 0) placeArea(areas, unplaced.pop() as A)
}

/** The slots of the areas that may reach a box, by either of their shapes: all that do, and some more. */
export function slotsNear<A extends Area>(areas: Areas<A>, boxes: Float64Array, at: number): readonly number[] {
  placeAreas(areas)
  return searchGrid(areas.grid, boxes, at)
}
