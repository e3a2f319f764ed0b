import type { World } from 'bitecs'
import type { OcclusionTest } from '../../components/cluster.js'
import { clusterCull } from '../../systems/cluster-cull.js'
import { clusterComponent } from '../core/components.js'
import { contextOf } from '../core/context.js'
import { checkEntity, refuseEntity } from '../core/entities.js'
import { use } from '../core/features.js'
import type { Key } from '../core/objects.js'
import { addOwnEntity } from '../core/tracking.js'
import { checkBatch, checkClusterHooks, clustering, placeEdited, readCluster } from '../features/clusters/clusters.js'
import { batchListsOf, cullOf, rangesOf, slotsOf } from '../features/clusters/draw-lists.js'
import type { ClusterState, Clusters, ClusterView } from '../features/clusters/state.js'
import type { Plant } from '../features/scatter/plant.js'
import { firstOnRay } from '../kernels/clusters/instance-search.js'
import type { Rebuilder } from '../kernels/clusters/instance-set.js'
import { InstanceSet } from '../kernels/clusters/instance-set.js'
import { type Box, type Point, readBox } from '../kernels/spatial/box.js'
import { checkRay, RAY_END, rayOf, walkRay } from '../kernels/spatial/ray.js'
import { checkNames, checkOptions, refuse, show } from '../util/checks.js'
import { IdList } from '../util/id-list.js'

export interface ClusterOptions {
  /** The cluster goes when this entity does. */
  owner?: number
  /** Asked in every update, once for each viewer and each node of the occlusion layer in its view. */
  occluded?: OcclusionTest
  /** From `nearlands/worker`. Without one, `clusterCull` rebuilds on the spot when edits have piled up. */
  builder?: Rebuilder
  /** Names the clusters of one model, which `drawBatch` lists together. They need the same layout and levels. */
  batch?: string
}

export interface ClusterHit {
  cluster: number
  handle: number
  distance: number
  /** For a scatter's plant, as `findPlants` gives it. */
  plant?: Plant
  /** For a prop. */
  key?: Key
}

export interface ClusterRayOptions {
  /** Default no limit. */
  maxDistance?: number
  /** Default all clusters. */
  batches?: readonly string[]
  /** By batch: a box to test in place of the model's, such as a tree's trunk. */
  boxes?: Readonly<Record<string, Box>>
}

const NOTHING = new IdList()

/** Returns a new entity, whose draw lists `clusterCull` keeps. */
export function addCluster(world: World, instances: InstanceSet, options: ClusterOptions = {}): number {
  const context = contextOf(world)
  checkOptions('addCluster', options, ['owner', 'occluded', 'builder', 'batch'])
  const { owner, occluded, builder, batch } = options
  if (!(instances instanceof InstanceSet)) refuse('instances', instances, 'an InstanceSet')
  const { layout, up } = instances.store.layout
  if (layout === 'point' && up !== context.settings.up)
    refuse("the InstanceSet's up", up, `"${context.settings.up}", as in its world`)
  if (owner !== undefined) checkEntity(context, 'owner', owner)
  checkClusterHooks(occluded, builder)
  checkBatch(use(context, clustering), batch, instances.store.layout)
  context.systems.clusterCull = clusterCull
  const eid = addOwnEntity(use(context, clusterComponent), { instances, owner: owner ?? 0, occluded, builder, batch })
  readCluster(use(context, clustering), eid)
  return eid
}

function viewOf(clusters: Clusters, eid: number, lod: number, viewer: number | undefined): ClusterView | undefined {
  const cluster = clusters.states[eid] ?? refuseEntity('cluster', eid, 'addCluster')
  checkLevel(lod, clusters.Cluster.instances[eid]?.lodDistances.length ?? 1)
  return cullOf(clusters, viewer)?.views[cluster.place]
}

function checkLevel(lod: number, levels: number): void {
  if (lod >>> 0 !== lod || lod >= levels) refuse('lod', lod, `a detail level from 0 to ${levels - 1}`)
}

/**
 * Start, end, start, end…: the runs of slots to draw at a detail level, as of the last `clusterCull`. The list is the
 * library's own: read it, and do not keep it.
 */
export function drawRanges(world: World, cluster: number, lod = 0, viewer?: number): IdList {
  const view = viewOf(use(contextOf(world), clustering), cluster, lod, viewer)
  return (view && rangesOf(view)[lod]) ?? NOTHING
}

/** Exactly the slots in view at a detail level. It costs work for each instance, so it is done only when asked for. */
export function drawSlots(world: World, cluster: number, lod = 0, viewer?: number): IdList {
  const view = viewOf(use(contextOf(world), clustering), cluster, lod, viewer)
  return (view && slotsOf(view)[lod]) ?? NOTHING
}

/**
 * Cluster, first slot, count, step between slots, cluster…: all that a batch draws at a detail level, as of the last
 * `clusterCull`. The list is the library's own. A batch that has no cluster yet draws nothing.
 */
export function drawBatch(world: World, batch: string, lod = 0, viewer?: number): IdList {
  const clusters = use(contextOf(world), clustering)
  if (typeof batch !== 'string') refuse('batch', batch, 'the name that addCluster or addScatter got')
  const found = clusters.batches.get(batch)
  const cull = cullOf(clusters, viewer)
  checkLevel(lod, found?.levels.limits.length ?? Infinity)
  return (found && cull && batchListsOf(cull, found)[lod]) ?? NOTHING
}

/** The first instance whose own, turned box a ray meets, whether it is drawn or not. It skips a box that it starts in. */
export function raycastClusters(
  world: World,
  from: Point,
  direction: Point,
  options: ClusterRayOptions = {},
): ClusterHit | undefined {
  const clusters = use(contextOf(world), clustering)
  checkOptions('raycastClusters', options, ['maxDistance', 'batches', 'boxes'])
  const { maxDistance = Infinity, batches } = options
  checkRay(from, direction, maxDistance)
  if (batches !== undefined) checkNames('batches', batches)
  const ray = rayOf(from, direction, maxDistance)
  const boxes = new Map<string | undefined, Float64Array>()
  for (const [batch, box] of Object.entries(options.boxes ?? {}))
    boxes.set(batch, readBox(`boxes[${show(batch)}]`, box, new Float64Array(6)))
  let hit: ClusterHit | undefined
  function tryCluster({ eid, instances, batchName }: ClusterState): void {
    if (!instances || (batches && !batches.includes(batchName as string))) return
    const handle = firstOnRay(instances.store, ray, boxes.get(batchName))
    if (handle >= 0) hit = { cluster: eid, handle, distance: ray[RAY_END] }
  }
  placeEdited(clusters)
  walkRay(clusters.tree.store, ray, (place) => {
    const cluster = clusters.byPlace[place] as ClusterState
    if (!boxes.has(cluster.batchName)) tryCluster(cluster)
    return ray[RAY_END]
  })
  // The tree over the clusters knows only the models' boxes, and these may be larger.
  for (const batch of boxes.keys())
    for (const cluster of clusters.batches.get(batch as string)?.members ?? []) tryCluster(cluster)
  return hit && { ...hit, ...clusters.states[hit.cluster]?.describe?.(hit.handle) }
}
