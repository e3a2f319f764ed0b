import type { World } from 'bitecs'
import { contextOf, report } from '../src/core/context.js'
import { use } from '../src/core/features.js'
import { setOwner } from '../src/core/owners.js'
import { type ClusterState, type Clusters, clustering, cullFor } from '../src/instancing/clusters.js'

/** Brings every cluster's draw lists up to date for every viewer, and starts a rebuild where edits have piled up. */
export function clusterCull<W extends World>(world: W): W {
  const clusters = use(contextOf(world), clustering)
  const { members, states } = clusters
  // Backwards, since an occlusion test may remove a cluster.
  for (let i = members.count - 1; i >= 0; i--)
    if (i < members.count) updateCluster(clusters, states[members.ids[i]] as ClusterState)
  return world
}

function updateCluster(clusters: Clusters, cluster: ClusterState): void {
  const { Cluster, context } = clusters
  const viewers = clusters.viewers.list
  const { eid, views } = cluster
  const instances = Cluster.instances[eid]
  if (!instances) return
  if (cluster.owner !== Cluster.owner[eid]) setOwner(context, eid, Cluster.owner[eid])
  cluster.owner = Cluster.owner[eid]
  if (instances.needsRebuild) {
    instances.rebuild(cluster.failed ? undefined : Cluster.builder[eid]).catch((error) => {
      cluster.failed = true
      report(context, error)
    })
  }
  if (instances !== cluster.instances || Cluster.occluded[eid] !== cluster.occluded) views.length = 0
  let changed = instances !== cluster.instances || instances.version !== cluster.version
  if (changed) Cluster.version[eid]++
  cluster.instances = instances
  cluster.occluded = Cluster.occluded[eid]
  cluster.version = instances.version
  // A removed viewer's ranges are gone, and with the last one so are the default ones.
  changed ||= views.length > viewers.length
  if (views.length > viewers.length) views.length = viewers.length
  for (let v = 0; v < viewers.length; v++) changed = cullFor(clusters, cluster, instances, v) || changed
  if (changed) Cluster.drawVersion[eid]++
}
