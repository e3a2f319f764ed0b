import type { World } from 'bitecs'
import { contextOf } from '../src/core/context.js'
import { use } from '../src/core/features.js'
import { runSystem } from '../src/core/systems.js'
import { clustering, placeEdited, startRebuild } from '../src/features/clusters/clusters.js'
import { createCull, cullFor, forgetSpan, raiseDrawVersion } from '../src/features/clusters/culls.js'
import type { ClusterState, Clusters } from '../src/features/clusters/state.js'
import { misuse } from '../src/util/error.js'
import { popFromSet } from '../src/util/id-set.js'

/** Brings every cluster's draw lists up to date for every viewer, and starts a rebuild where edits have piled up. */
export function clusterCull<W extends World>(world: W): W {
  const context = contextOf(world)
  const clusters = use(context, clustering)
  if (clusters.culling) misuse('an occlusion test ran clusterCull. Run the systems from your loop')
  clusters.culling = true
  try {
    runSystem(context, 'clusterCull', cullAll, clusters)
  } finally {
    clusters.culling = false
  }
  return world
}

function cullAll(clusters: Clusters): void {
  const { culls, viewers } = clusters
  clusters.pass++
  placeEdited(clusters)
  takeUpEdits(clusters)
  followViewers(clusters)
  // An occlusion test may remove a viewer.
  for (let i = 0; i < culls.length; i++) if (viewers.list.includes(culls[i].viewer)) cullFor(clusters, culls[i])
}

function takeUpEdits(clusters: Clusters): void {
  const { edited, states, Cluster, culls } = clusters
  if (edited.count === 0) return
  for (let i = 0; i < edited.count; i++) startRebuild(clusters, states[edited.ids[i]] as ClusterState)
  placeEdited(clusters)
  while (edited.count > 0) {
    const cluster = states[popFromSet(edited)] as ClusterState
    const { eid, instances } = cluster
    for (let i = 0; i < culls.length; i++) forgetSpan(culls[i], cluster.place)
    if (!instances || (instances === cluster.counted && instances.version === cluster.version)) continue
    cluster.counted = instances
    cluster.version = instances.version
    Cluster.version[eid]++
    raiseDrawVersion(clusters, cluster)
  }
}

function followViewers(clusters: Clusters): void {
  const { culls, viewers } = clusters
  let same = culls.length === viewers.list.length
  for (let i = 0; same && i < culls.length; i++) same = culls[i].viewer === viewers.list[i]
  if (same) return
  const kept = viewers.list.map((viewer) => culls.find((cull) => cull.viewer === viewer) ?? createCull(viewer))
  culls.splice(0, culls.length, ...kept)
  // A removed viewer's ranges are gone, and the default ones may be another viewer's now.
  for (const cluster of clusters.byPlace) if (cluster) raiseDrawVersion(clusters, cluster)
}
