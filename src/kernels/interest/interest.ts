// Who reaches what among boxes that stand still. They lie in a tree, and `moveArea` says which of them an area has
// reached or left. Boxes that move lie in a `MoverGrid` instead.

import type { IdList } from '../../util/id-list.js'
import { acrossAxis, type UpAxis } from '../spatial/axes.js'
import { insertBox, removeBox } from '../spatial/tree-edit.js'
import { createStore, holds, NODE_STRIDE, pageOf, START, type TreeStore } from '../spatial/tree-store.js'
import { type Area, type Areas, createAreas, markUnplaced, placeAreas, SKIN, slotsNear } from './areas.js'
import { crossNeighbours, crossTree } from './crossings.js'
import { copyShape, distance, EXTENT, FORM, gapToBorder, isShifted, NO_FORM, roundingOf, type Shape } from './shape.js'

export interface Interest<A extends Area> {
  readonly tree: TreeStore
  readonly areas: Areas<A>
}

/** A skin is at most this many steps thick, and a list must last LEAST_STEPS to pay. */
const MOST_STEPS = 32
const LEAST_STEPS = 4

export const createInterest = <A extends Area>(type: 'quadtree' | 'octree', up: UpAxis): Interest<A> => ({
  tree: createStore(type, up),
  areas: createAreas(acrossAxis(up)),
})

/** Applies an area's shape, or another, and leaves in `crossings` the still boxes whose level that changes. */
export function moveArea<A extends Area>(interest: Interest<A>, area: A, to: Shape, crossings: IdList): IdList {
  const { tree, areas } = interest
  const { applied, neighbours } = area
  const rounding = roundingOf(to)
  const step = isShifted(applied, to) ? distance(applied, to) + rounding : Infinity
  crossings.count = 0
  if (step < Infinity && distance(neighbours.anchor, to) + rounding < neighbours.skin) {
    neighbours.path += step
    crossNeighbours(neighbours, to, crossings)
  } else {
    // Skins differ a little, so that areas which set out together do not all ask the tree in the same update.
    const skin = Math.min(to[EXTENT] * SKIN, step * MOST_STEPS) * (1 - (area.slot & 15) / 64)
    const pays = tree.size > 0 && step * LEAST_STEPS < skin
    neighbours.skin = pays ? skin : NaN
    if (tree.size > 0) crossTree(tree, applied, to, crossings, pays ? neighbours : undefined)
    if (!(step < to[EXTENT])) markUnplaced(areas, area)
  }
  copyShape(applied, to)
  // One that has gone gives its slot back now. Nothing may ever ask for the areas near a box.
  if (area.shape[FORM] === NO_FORM) placeAreas(areas)
  return crossings
}

/** Drops the lists that a still box may belong in, since it has come or gone. Returns the slots near it. */
export function invalidateAround({ areas }: Interest<Area>, boxes: Float64Array, at: number): readonly number[] {
  const near = slotsNear(areas, boxes, at)
  for (let i = 0; i < near.length; i++) {
    const { neighbours, applied } = areas.bySlot[near[i]]
    // Its shape is within a skin of the anchor, and its list within a skin of the border there.
    if (neighbours.skin > 0 && gapToBorder(applied, boxes, at) <= neighbours.skin * 2) neighbours.skin = NaN
  }
  return near
}

/** Takes a box out, if it is there. */
export function removeStill(interest: Interest<Area>, id: number): void {
  const { tree } = interest
  if (!holds(tree, id)) return
  const node = tree.places[id * 2]
  const slot = tree.nodes[node * NODE_STRIDE + START] + tree.places[id * 2 + 1]
  invalidateAround(interest, pageOf(tree, node).boxes, slot * 6)
  removeBox(tree, id)
}

/** Puts a box in the tree, or moves it there. Returns the slots near it. */
export function placeStill(interest: Interest<Area>, id: number, still: Float64Array): readonly number[] {
  removeStill(interest, id)
  insertBox(interest.tree, id, still)
  return invalidateAround(interest, still, 0)
}
