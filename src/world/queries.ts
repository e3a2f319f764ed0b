import type { World } from 'bitecs'
import { type Box, type Point, readBox, readSphere } from '../spatial/box.js'
import { checkChoice, checkOptions } from '../spatial/checks.js'
import { checkList, copyList, IdList, push } from '../spatial/id-list.js'
import { type TreeNode, visitNodes } from '../spatial/tree-picture.js'
import { findInSphere } from '../spatial/tree-query.js'
import { COUNT, NODE_STRIDE, START } from '../spatial/tree-store.js'
import { recordOf, refuseEntity } from './entities.js'
import { stateOf } from './state.js'
import { seenBy } from './viewers.js'
import { findNodes, IN_SHAPE, reachOf } from './zone.js'

const sphere = new Float64Array(4)
const nodes = new IdList()

/** The entities with `SpatialBounds` whose boxes touch a sphere. */
export function queryNear(world: World, point: Point, radius: number, hits: IdList = new IdList()): IdList {
  const { bounds, settings } = stateOf(world)
  readSphere(point, radius, sphere)
  if (settings.flat) sphere[2] = 0
  return findInSphere(bounds.tree, sphere, checkList(hits))
}

/** The entities with `SpatialBounds` that a viewer sees, or that touch a detector's shape (without its margin). */
export function entitiesSeenBy(world: World, viewerOrDetector: number, hits: IdList = new IdList()): IdList {
  const state = stateOf(world)
  checkList(hits)
  const viewer = recordOf(state.viewers, viewerOrDetector)
  if (viewer) return copyList(seenBy(state, viewer), hits)
  const zone =
    recordOf(state.zones, viewerOrDetector) ??
    refuseEntity('viewer or detector', viewerOrDetector, 'addViewer or addDetector')
  const store = state.bounds.tree
  findNodes(store, zone, nodes)
  hits.count = 0
  for (let i = 0; i < nodes.count; i++) {
    const at = (nodes.ids[i] >> 1) * NODE_STRIDE
    const start = store.nodes[at + START]
    for (let slot = start; slot < start + store.nodes[at + COUNT]; slot++) {
      if (nodes.ids[i] & 1 || reachOf(zone, store.boxes, slot * 6) === IN_SHAPE) push(hits, store.ids[slot])
    }
  }
  return hits
}

export interface TreePictureOptions {
  /** The tree of objects (the default), or that of `SpatialBounds`. */
  tree?: 'objects' | 'bounds'
  /** Only the nodes that touch this box. */
  within?: Box
}

/** Visits the nodes of one of the world's trees, parents first. It is for pictures: it allocates. */
export function forEachTreeNode(world: World, visit: (node: TreeNode) => void, options: TreePictureOptions = {}): void {
  const state = stateOf(world)
  checkOptions('forEachTreeNode', options, ['tree', 'within'])
  const tree = checkChoice('tree', options.tree ?? 'objects', ['objects', 'bounds'])
  const within = options.within && readBox('within', options.within, new Float64Array(6))
  visitNodes(tree === 'bounds' ? state.bounds.tree : state.tree, visit, within)
}
