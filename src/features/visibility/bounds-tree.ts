// The tree in which queries and viewers look up the entities that stand still. A game that asks nothing never makes it.

import { defineFeature, use } from '../../core/features.js'
import { copyBox } from '../../kernels/spatial/box.js'
import type { Frustum } from '../../kernels/spatial/frustum.js'
import { keepPassing } from '../../kernels/spatial/frustum.js'
import { insertBox, moveBox, removeBox } from '../../kernels/spatial/tree-edit.js'
import { findInView } from '../../kernels/spatial/tree-query.js'
import type { TreeStore } from '../../kernels/spatial/tree-store.js'
import { createStore, holds } from '../../kernels/spatial/tree-store.js'
import { type IdList, reserve } from '../../util/id-list.js'
import type { IdSet } from '../../util/id-set.js'
import { addToSet, createIdSet, membersOf, popFromSet, removeFromSet } from '../../util/id-set.js'
import type { Bounds } from './bounds.js'
import { bounding, hasBox, MOVING } from './bounds.js'

interface BoundsTree {
  readonly tree: TreeStore
  /** The entities whose boxes it takes up when it is next read. */
  readonly unplaced: IdSet
}

const box = new Float64Array(6)

function followBox(bounds: Bounds, { tree, unplaced }: BoundsTree, eid: number): void {
  if (hasBox(bounds, eid) && bounds.placements[eid] !== MOVING) addToSet(unplaced, eid)
  else {
    removeFromSet(unplaced, eid)
    if (holds(tree, eid)) removeBox(tree, eid)
  }
}

const boundsTree = /* @__PURE__ */ defineFeature((context): BoundsTree => {
  const bounds = use(context, bounding)
  const state = { tree: createStore(context.settings.tree, context.settings.up), unplaced: createIdSet() }
  bounds.updateTree = (eid) => followBox(bounds, state, eid)
  for (const eid of membersOf(bounds.members)) followBox(bounds, state, eid)
  return state
})

export function stillTreeOf({ context, boxes }: Bounds): TreeStore {
  const { tree, unplaced } = use(context, boundsTree)
  while (unplaced.count > 0) {
    const eid = popFromSet(unplaced)
    copyBox(box, 0, boxes, eid * 6)
    if (holds(tree, eid)) moveBox(tree, eid, box)
    else insertBox(tree, eid, box)
  }
  return tree
}

/** It tests the movers one by one, which is quicker than sorting them for a single view. */
export function findBoundsInView(bounds: Bounds, frustum: Frustum, hits: IdList): IdList {
  const { members } = bounds.movers
  const { count } = findInView(stillTreeOf(bounds), frustum, hits)
  if (members.count > 0)
    hits.count = keepPassing(frustum, bounds.boxes, members, reserve(hits, count + members.count), count)
  return hits
}
