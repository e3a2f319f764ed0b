// Each cluster as each viewer sees it.

import type { Cluster, OcclusionTest } from '../../components/cluster.js'
import { resetFields } from '../../components/store.js'
import { listRanges } from '../clusters/instance-lists.js'
import type { InstanceSet } from '../clusters/instance-set.js'
import type { InstanceStore } from '../clusters/instance-store.js'
import { createWalk, type Walk, walkTree } from '../clusters/tree-walk.js'
import { clusterComponent } from '../core/components.js'
import { type Context, report } from '../core/context.js'
import { defineFeature, installByHand, Stage, use } from '../core/features.js'
import { setOwner } from '../core/owners.js'
import { watch } from '../core/tracking.js'
import { copyList, IdList, sameList } from '../util/id-list.js'
import type { IdSet } from '../util/id-set.js'
import { type Viewers, viewing, viewpointOf } from '../visibility/viewers.js'

/** One cluster as one viewer sees it. */
export interface ClusterView {
  readonly viewer: number
  readonly walk: Walk
  /** What the walk's nodes belong to; a rebuild may replace the set's own at any time. */
  store: InstanceStore
  readonly ranges: IdList[]
  /** Made when first asked for after each cull. */
  readonly slots: IdList[]
  slotsStale: boolean
  /** The serials of the views that it was culled for, and the set's version then. */
  view: number
  primary: number
  version: number
}

/** All that is worked out from a `Cluster`, and what it was worked out from. */
export interface ClusterState {
  readonly eid: number
  instances: InstanceSet | undefined
  version: number
  owner: number
  occluded: OcclusionTest | undefined
  /** Its builder failed, so the next rebuild is done on this thread. */
  failed: boolean
  /** In the order of the viewers. */
  readonly views: ClusterView[]
}

export interface Clusters {
  readonly context: Context
  readonly viewers: Viewers
  readonly Cluster: Cluster
  readonly members: IdSet
  /** By entity. */
  readonly states: (ClusterState | undefined)[]
}

export const clustering = defineFeature((context): Clusters => {
  const tracked = use(context, clusterComponent)
  const { component: Cluster, members } = tracked
  const states: Clusters['states'] = []
  watch(
    tracked,
    (eid) => {
      installByHand(context, Stage.Clusters)
      states[eid] = { eid, instances: undefined, version: 0, owner: 0, occluded: undefined, failed: false, views: [] }
    },
    (eid) => {
      states[eid] = undefined
      resetFields(Cluster, eid)
      setOwner(context, eid, 0)
    },
  )
  return { context, viewers: use(context, viewing), Cluster, members, states }
})

const fresh: IdList[] = []

function createView(
  { context, viewers }: Clusters,
  { occluded }: ClusterState,
  instances: InstanceSet,
  viewer: number,
): ClusterView {
  const walk = createWalk(instances.lodDistances)
  if (occluded) {
    walk.occluded = (box) => {
      try {
        return occluded(context.world, box, viewers.Viewer.viewpoint[viewer])
      } catch (error) {
        report(context, error)
        return false
      }
    }
  }
  const ranges = instances.lodDistances.map(() => new IdList())
  return { viewer, walk, store: instances.store, ranges, slots: [], slotsStale: true, view: 0, primary: 0, version: 0 }
}

/** Returns whether the viewer's ranges have changed. */
export function cullFor(clusters: Clusters, cluster: ClusterState, instances: InstanceSet, index: number): boolean {
  const { viewers } = clusters
  const viewer = viewers.list[index]
  const primary = viewers.list[0]
  const viewpoint = viewpointOf(viewers, viewer)
  const primaryViewpoint = viewpointOf(viewers, primary)
  const known = index < cluster.views.length && cluster.views[index].viewer === viewer.eid
  if (!known) cluster.views[index] = createView(clusters, cluster, instances, viewer.eid)
  const view = cluster.views[index]
  const current = view.view === viewer.serial && view.primary === primary.serial && view.version === instances.version
  // An occlusion test may change its answer while no camera moves.
  if (current && view.walk.layerEnd === 0) return false
  view.view = viewer.serial
  view.primary = primary.serial
  view.version = instances.version
  view.store = instances.store
  view.slotsStale = true
  walkTree(view.store.tree.nodes, view.walk, viewpoint, primaryViewpoint)
  listRanges(view.store, view.walk, fresh)
  let changed = !known
  for (let level = 0; level < view.ranges.length; level++) {
    if (sameList(fresh[level], view.ranges[level])) continue
    copyList(fresh[level], view.ranges[level])
    changed = true
  }
  return changed
}
