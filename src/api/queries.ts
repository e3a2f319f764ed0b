import type { World } from 'bitecs'
import { hasComponent } from 'bitecs'
import { Hidden } from '../../components/tags.js'
import { type Context, contextOf } from '../core/context.js'
import { refuseEntity } from '../core/entities.js'
import { peek, use } from '../core/features.js'
import { detecting } from '../features/detectors/feature.js'
import { readVolume } from '../features/detectors/volumes.js'
import { bounding } from '../features/visibility/bounds.js'
import { stillTreeOf } from '../features/visibility/bounds-tree.js'
import { findViewer, seenBy, viewing } from '../features/visibility/viewers.js'
import { crossTree, idOfCrossing, levelAfter } from '../kernels/interest/crossings.js'
import type { MoverGrid } from '../kernels/interest/mover-grid.js'
import { findNearBox } from '../kernels/interest/mover-grid.js'
import { findReachedMovers, idOfReached, levelOfReached, walkRayAmongMovers } from '../kernels/interest/mover-search.js'
import { FORM, IN_SHAPE, NO_FORM, NO_SHAPE } from '../kernels/interest/shape.js'
import { type Box, copyBox, nearestSquared, type Point, readBox, readSphere } from '../kernels/spatial/box.js'
import { checkRay, rayOf, walkRay } from '../kernels/spatial/ray.js'
import { insertBoxes } from '../kernels/spatial/tree-bulk.js'
import { type TreeNode, visitNodes } from '../kernels/spatial/tree-picture.js'
import { findInSphere } from '../kernels/spatial/tree-query.js'
import { createStore, type TreeStore } from '../kernels/spatial/tree-store.js'
import { checkChoice, checkNames, checkOptions } from '../util/checks.js'
import { checkList, copyList, IdList, push } from '../util/id-list.js'
import { streamingOf } from './streaming.js'

const sphere = new Float64Array(4)
const area = new Float64Array(6)
const found = new IdList()

/** The entities with `SpatialBounds` whose boxes touch a sphere. */
export function queryNear(world: World, point: Point, radius: number, hits: IdList = new IdList()): IdList {
  const context = contextOf(world)
  readSphere(point, radius, sphere)
  if (context.settings.flat) sphere[2] = 0
  const bounds = use(context, bounding)
  findInSphere(stillTreeOf(bounds), sphere, checkList(hits))
  for (let axis = 0; axis < 3; axis++) {
    area[axis] = sphere[axis] - radius
    area[axis + 3] = sphere[axis] + radius
  }
  const { ids, count } = findNearBox(bounds.movers, area, true, found)
  for (let i = 0; i < count; i++) if (nearestSquared(bounds.boxes, ids[i] * 6, sphere) <= sphere[3]) push(hits, ids[i])
  return hits
}

/** The entities with `SpatialBounds` that a viewer sees, or that touch a detector's shape (without its margin). */
export function entitiesSeenBy(world: World, viewerOrDetector: number, hits: IdList = new IdList()): IdList {
  const context = contextOf(world)
  checkList(hits)
  const viewers = peek(context, viewing)
  const viewer = findViewer(viewers, viewerOrDetector)
  if (viewers && viewer) return copyList(seenBy(viewers, viewer), hits)
  const detectors = use(context, detecting)
  const volume =
    detectors.volumes[viewerOrDetector] ??
    refuseEntity('viewer or detector', viewerOrDetector, 'addViewer or addDetector')
  // One that was added by hand may not have been read yet.
  if (volume.shape[FORM] === NO_FORM) readVolume(detectors, volume)
  const bounds = use(context, bounding)
  hits.count = found.count = 0
  crossTree(stillTreeOf(bounds), NO_SHAPE, volume.shape, found)
  for (let i = 0; i < found.count; i++)
    if (levelAfter(found.ids[i]) === IN_SHAPE) push(hits, idOfCrossing(found.ids[i]))
  findReachedMovers(bounds.movers, volume.shape, found)
  for (let i = 0; i < found.count; i++)
    if (levelOfReached(found.ids[i]) === IN_SHAPE) push(hits, idOfReached(found.ids[i]))
  return hits
}

export interface RaycastOptions {
  /** Default Infinity. */
  maxDistance?: number
  /** Only streamed entities of these kinds. Default all entities. */
  kinds?: readonly string[]
}

export interface RayHit {
  entity: number
  /** 0 for a box that the ray starts in. */
  distance: number
}

/** The nearest entity with `SpatialBounds` whose box a ray meets. It passes through what is `Hidden`. */
export function raycast(world: World, from: Point, direction: Point, options: RaycastOptions = {}): RayHit | undefined {
  const context = contextOf(world)
  checkOptions('raycast', options, ['maxDistance', 'kinds'])
  const { maxDistance = Infinity, kinds } = options
  const level = (point: Point): Point => (context.settings.flat && point ? { x: point.x, y: point.y } : point)
  checkRay(from, level(direction), maxDistance)
  if (kinds !== undefined) checkNames('kinds', kinds)
  const ray = rayOf(level(from), level(direction), maxDistance)
  const fits = (kind: string | undefined): boolean =>
    kind !== undefined && !!kinds?.some((one) => one === kind || one === '*')
  let hit: RayHit | undefined
  const visit = (entity: number, distance: number): number => {
    const passes = hasComponent(world, entity, Hidden) || (kinds && !fits(context.objectOf?.(entity)?.kind))
    if (!passes) hit = { entity, distance }
    return hit?.distance ?? maxDistance
  }
  const bounds = use(context, bounding)
  walkRay(stillTreeOf(bounds), ray, visit)
  walkRayAmongMovers(bounds.movers, ray, visit)
  return hit
}

export interface TreePictureOptions {
  /** The tree of objects (the default), or that of `SpatialBounds`. */
  tree?: 'objects' | 'bounds'
  /** Only the nodes that touch this box. */
  within?: Box
}

/** Movers lie in no tree, so one is made for the picture. */
function treeOfMovers({ settings }: Context, { members, boxes }: MoverGrid): TreeStore {
  const tree = createStore(settings.tree, settings.up)
  const packed = new Float64Array(members.count * 6)
  for (let i = 0; i < members.count; i++) copyBox(packed, i * 6, boxes, members.ids[i] * 6)
  insertBoxes(tree, packed, members.count, (place) => place)
  return tree
}

function treesOf(context: Context, which: TreePictureOptions['tree']): TreeStore[] {
  if (which === 'bounds') {
    const bounds = use(context, bounding)
    return [stillTreeOf(bounds), treeOfMovers(context, bounds.movers)]
  }
  const { detectors, movers } = streamingOf(context.world)
  return [detectors.interest.tree, treeOfMovers(context, movers.grid)]
}

/** Visits the nodes of one of the world's trees, parents first; what moves comes last, as a tree of its own. It is for pictures: it allocates. */
export function forEachTreeNode(world: World, visit: (node: TreeNode) => void, options: TreePictureOptions = {}): void {
  const context = contextOf(world)
  checkOptions('forEachTreeNode', options, ['tree', 'within'])
  const tree = checkChoice('tree', options.tree ?? 'objects', ['objects', 'bounds'])
  const within = options.within && readBox('within', options.within, new Float64Array(6))
  for (const store of treesOf(context, tree)) visitNodes(store, visit, within)
}
