// From the Cluster component to its state, its batch and its place in the tree.

import type { OcclusionTest } from '../../../components/cluster.js'
import { resetFields } from '../../../components/store.js'
import { clusterComponent } from '../../core/components.js'
import { report } from '../../core/context.js'
import { defineFeature, use } from '../../core/features.js'
import { setOwner } from '../../core/owners.js'
import { watch } from '../../core/tracking.js'
import type { InstanceLayout } from '../../kernels/clusters/instance-layout.js'
import type { InstanceSet, Rebuilder } from '../../kernels/clusters/instance-set.js'
import { boundsOfStore } from '../../kernels/clusters/instance-store.js'
import { LEVEL_OPTIONS, levelsOf, ONE_LEVEL } from '../../kernels/clusters/levels.js'
import { UNBOUNDED } from '../../kernels/spatial/axes.js'
import { SpatialTree } from '../../kernels/spatial/spatial-tree.js'
import { withRoom } from '../../util/arrays.js'
import { checkFunction, refuse, show } from '../../util/checks.js'
import { addToSet, createIdSet, popFromSet, removeFromSet } from '../../util/id-set.js'
import { viewing } from '../visibility/viewers.js'
import { dropView, forgetSpan } from './culls.js'
import type { ClusterState, Clusters } from './state.js'

const SHARED_IN_BATCH = ['layout', 'customStride', ...LEVEL_OPTIONS] as const
const clamped = new Float64Array(6)

export function checkBatch({ batches }: Clusters, name: string | undefined, layout: InstanceLayout): void {
  if (name === undefined) return
  if (typeof name !== 'string') refuse('batch', name, 'a string')
  const first = batches.get(name)?.layout
  for (const option of SHARED_IN_BATCH) {
    if (first && `${first[option]}` !== `${layout[option]}`)
      refuse(
        `${option} of a cluster in the batch ${show(name)}`,
        layout[option],
        `${show(first[option])}, as for its others`,
      )
  }
}

export function checkClusterHooks(occluded: OcclusionTest | undefined, builder: Rebuilder | undefined): void {
  if (occluded !== undefined) checkFunction('occluded', occluded)
  if (builder !== undefined && !builder?.rebuildInstances) refuse('builder', builder, 'the result of createBuilder')
}

function markEdited({ edited, misplaced }: Clusters, eid: number): void {
  addToSet(edited, eid)
  addToSet(misplaced, eid)
}

function letGo(clusters: Clusters, cluster: ClusterState): void {
  const { instances, batch } = cluster
  instances?.listeners.splice(instances.listeners.indexOf(cluster.listener), 1)
  if (batch?.members.delete(cluster) && batch.members.size === 0) clusters.batches.delete(batch.name)
  cluster.instances = cluster.batch = undefined
}

function joinBatch(clusters: Clusters, cluster: ClusterState, name: string, layout: InstanceLayout): void {
  try {
    checkBatch(clusters, name, layout)
    cluster.batch = clusters.batches.get(name) ?? { name, layout, levels: levelsOf(layout), members: new Set() }
    cluster.batch.members.add(cluster)
    clusters.batches.set(name, cluster.batch)
  } catch (error) {
    report(clusters.context, error)
  }
}

/** Takes up any change of a cluster's fields. */
export function readCluster(clusters: Clusters, eid: number): void {
  const { Cluster } = clusters
  const cluster = clusters.states[eid] as ClusterState
  const instances = Cluster.instances[eid]
  const name = Cluster.batch[eid]
  if (cluster.owner !== Cluster.owner[eid]) setOwner(clusters.context, eid, Cluster.owner[eid])
  cluster.owner = Cluster.owner[eid]
  if (instances !== cluster.instances || Cluster.occluded[eid] !== cluster.occluded || name !== cluster.batchName)
    takeFields(clusters, cluster, instances, name)
  if (cluster.batch) removeFromSet(clusters.polled, eid)
}

function takeFields(
  clusters: Clusters,
  cluster: ClusterState,
  instances: InstanceSet | undefined,
  name: string | undefined,
): void {
  const { Cluster } = clusters
  const { eid } = cluster
  letGo(clusters, cluster)
  cluster.instances = instances
  cluster.occluded = Cluster.occluded[eid]
  cluster.batchName = name
  instances?.listeners.push(cluster.listener)
  markEdited(clusters, eid)
  if (instances && name !== undefined) joinBatch(clusters, cluster, name, instances.store.layout)
  if (instances) clusters.levels[cluster.place] = cluster.batch?.levels ?? levelsOf(instances.store.layout)
}

function placeCluster(clusters: Clusters, { place, instances, occluded }: ClusterState): void {
  const { tree, boxes, scaleRanges } = clusters
  tree.remove(place)
  if (!instances || instances.slotCount === 0) return
  const { store } = instances
  const { lodDistances, lodBy } = store.layout
  const hasTail = store.slotCount > store.tree.order.length
  boundsOfStore(store, boxes, place * 6)
  for (let i = 0; i < 6; i++) clamped[i] = Math.min(Math.max(boxes[place * 6 + i], -UNBOUNDED), UNBOUNDED)
  tree.insert(place, clamped)
  scaleRanges[place * 2] = hasTail ? 0 : store.scaleRanges[0]
  scaleRanges[place * 2 + 1] = hasTail ? Infinity : store.scaleRanges[1]
  clusters.counts[place] = hasTail || (occluded && store.tree.nodes.occlusionLevel >= 0) ? -1 : store.slotCount
  const reach = lodDistances[lodDistances.length - 1] * (lodBy === 'size' ? scaleRanges[place * 2 + 1] : 1)
  if (reach > clusters.reach) clusters.reach = reach
}

/** Brings the tree over the clusters up to date. */
export function placeEdited(clusters: Clusters): void {
  const { polled, misplaced, states } = clusters
  for (let i = polled.count - 1; i >= 0; i--) if (i < polled.count) readCluster(clusters, polled.ids[i] | 0)
  while (misplaced.count > 0) placeCluster(clusters, states[popFromSet(misplaced)] as ClusterState)
}

export function startRebuild(clusters: Clusters, cluster: ClusterState): void {
  if (!cluster.instances?.needsRebuild) return
  const builder = cluster.failed ? undefined : clusters.Cluster.builder[cluster.eid]
  cluster.failed = false
  cluster.instances.rebuild(builder).catch((error) => {
    cluster.failed = true
    if (clusters.states[cluster.eid] === cluster) markEdited(clusters, cluster.eid)
    report(clusters.context, error)
  })
}

function addState(clusters: Clusters, eid: number): void {
  const place = clusters.freePlaces.pop() ?? clusters.byPlace.length
  clusters.boxes = withRoom(clusters.boxes, place * 6 + 6)
  clusters.scaleRanges = withRoom(clusters.scaleRanges, place * 2 + 2)
  clusters.counts = withRoom(clusters.counts, place + 1)
  clusters.levels[place] = ONE_LEVEL
  clusters.states[eid] = clusters.byPlace[place] = {
    eid,
    place,
    instances: undefined,
    owner: 0,
    occluded: undefined,
    batchName: undefined,
    batch: undefined,
    counted: undefined,
    version: 0,
    raisedIn: 0,
    failed: false,
    listener: () => markEdited(clusters, eid),
    source: undefined,
    describe: undefined,
  }
  addToSet(clusters.polled, eid)
}

function removeState(clusters: Clusters, eid: number): void {
  const cluster = clusters.states[eid]
  if (!cluster) return
  const { place } = cluster
  letGo(clusters, cluster)
  for (const cull of clusters.culls) dropView(clusters, cull, place)
  for (const set of [clusters.polled, clusters.edited, clusters.misplaced]) removeFromSet(set, eid)
  clusters.tree.remove(place)
  clusters.freePlaces.push(place)
  clusters.states[eid] = clusters.byPlace[place] = undefined
  resetFields(clusters.Cluster, eid)
  setOwner(clusters.context, eid, 0)
}

export const clustering = defineFeature((context): Clusters => {
  const tracked = use(context, clusterComponent)
  const clusters: Clusters = {
    context,
    viewers: use(context, viewing),
    Cluster: tracked.component,
    states: [],
    batches: new Map(),
    polled: createIdSet(),
    edited: createIdSet(),
    misplaced: createIdSet(),
    tree: new SpatialTree({ up: context.settings.up }),
    byPlace: [],
    freePlaces: [],
    levels: [],
    boxes: new Float64Array(0),
    scaleRanges: new Float32Array(0),
    counts: new Int32Array(0),
    reach: 0,
    culls: [],
    culling: false,
    pass: 0,
  }
  clusters.viewers.hiding.listeners.push((eid) => {
    const cluster = clusters.states[eid]
    for (const cull of cluster ? clusters.culls : []) forgetSpan(cull, (cluster as ClusterState).place)
  })
  tracked.written = (eid) => addToSet(clusters.polled, eid)
  watch(
    tracked,
    (eid) => addState(clusters, eid),
    (eid) => removeState(clusters, eid),
  )
  context.teardown.push(() => {
    for (const cluster of clusters.byPlace) if (cluster) letGo(clusters, cluster)
  })
  return clusters
})
