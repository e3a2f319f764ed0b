import type { World } from 'bitecs'
import { listRanges } from '../src/clusters/instance-lists.js'
import type { InstanceSet } from '../src/clusters/instance-set.js'
import { walkTree } from '../src/clusters/tree-walk.js'
import { copyList, type IdList } from '../src/spatial/id-list.js'
import { type ClusterState, createClusterView } from '../src/world/clusters.js'
import { report, stateOf, type WorldState } from '../src/world/state.js'
import { viewpointOf } from '../src/world/viewers.js'

const fresh: IdList[] = []

/** Brings every cluster's draw lists up to date for every viewer, and starts a rebuild where edits have piled up. */
export function clusterCull<W extends World>(world: W): W {
  const state = stateOf(world)
  const list = state.clusters?.list
  // Backwards, since an occlusion test may remove a cluster.
  for (let i = (list?.length ?? 0) - 1; list && i >= 0; i--) if (i < list.length) updateCluster(state, list[i])
  return world
}

function updateCluster(state: WorldState, cluster: ClusterState): void {
  const { Cluster } = state.components
  const { eid, views } = cluster
  const instances = Cluster.instances[eid]
  if (instances.needsRebuild) rebuild(state, cluster, instances)
  if (instances !== cluster.instances) views.length = 0
  let changed = instances !== cluster.instances || instances.version !== cluster.version
  if (changed) Cluster.version[eid]++
  cluster.instances = instances
  cluster.version = instances.version
  if (views.length > state.viewers.length) {
    views.length = state.viewers.length
    // A removed viewer's ranges are gone, and with the last one so are the default ones.
    changed = true
  }
  for (let v = 0; v < state.viewers.length; v++) changed = cullFor(state, cluster, instances, v) || changed
  if (changed) Cluster.drawVersion[eid]++
}

function rebuild(state: WorldState, cluster: ClusterState, instances: InstanceSet): void {
  instances.rebuild(cluster.builder).catch((error) => {
    // The next update rebuilds on this thread instead.
    cluster.builder = undefined
    report(state, error)
  })
}

/** Returns whether the viewer's ranges have changed. */
function cullFor(state: WorldState, cluster: ClusterState, instances: InstanceSet, index: number): boolean {
  const viewer = state.viewers[index]
  const primary = state.viewers[0]
  const viewpoint = viewpointOf(state, viewer)
  const primaryViewpoint = viewpointOf(state, primary)
  const known = index < cluster.views.length && cluster.views[index].eid === viewer.eid
  if (!known) cluster.views[index] = createClusterView(state, cluster, instances, viewer.eid)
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

function sameList(a: IdList, b: IdList): boolean {
  if (a.count !== b.count) return false
  for (let i = 0; i < a.count; i++) if (a.ids[i] !== b.ids[i]) return false
  return true
}
