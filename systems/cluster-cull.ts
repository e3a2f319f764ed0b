import type { World } from 'bitecs'
import { deadlineOf } from '../src/core/budget.js'
import { tellChanges } from '../src/core/changes.js'
import { scatterComponent } from '../src/core/components.js'
import { contextOf } from '../src/core/context.js'
import { peek, Stage, use } from '../src/core/features.js'
import { withHooks } from '../src/core/hooks.js'
import { clustering, placeEdited, startRebuild } from '../src/features/clusters/clusters.js'
import { createCull, cullFor, forgetSpan, raiseDrawVersion } from '../src/features/clusters/culls.js'
import type { ClusterState, Clusters } from '../src/features/clusters/state.js'
import { detecting, readVolumes } from '../src/features/detectors/feature.js'
import { serveLane, serveLoads } from '../src/features/loading/lanes.js'
import { noteEdits, prepareCells } from '../src/features/scatter/cells.js'
import { readPlanting, scattering } from '../src/features/scatter/plantings.js'
import { followReach } from '../src/features/scatter/reach.js'
import { seatChanged } from '../src/features/scatter/seating.js'
import type { Plantings } from '../src/features/scatter/state.js'
import { misuse } from '../src/util/error.js'
import { popFromSet } from '../src/util/id-set.js'

/** Plants the scatters' cells, brings every cluster's draw lists up to date, and starts a rebuild where edits have piled up. */
export function clusterCull<W extends World>(world: W): W {
  const context = contextOf(world)
  if (peek(context, scatterComponent)?.members.count) plantScatters(world)
  if (!context.detached) cullClusters(world)
  return world
}

// `updateNearlands` runs the two steps apart, so that a game with no scatter bundles no landscape.

export function plantScatters(world: World): void {
  const context = contextOf(world)
  const plantings = use(context, scattering)
  // Its cells are clusters.
  context.stages[Stage.Clusters] = cullClusters
  runAlone(plantings.clusters, plantAll, plantings)
}

export function cullClusters(world: World): void {
  const clusters = use(contextOf(world), clustering)
  runAlone(clusters, cullAll, clusters)
}

function runAlone<State>(clusters: Clusters, work: (state: State) => void, state: State): void {
  if (clusters.culling) misuse('an occlusion test or a scatter ran clusterCull. Run the systems from your loop')
  clusters.culling = true
  try {
    withHooks(clusters.context, work, state)
  } finally {
    clusters.culling = false
  }
}

function plantAll(plantings: Plantings): void {
  const { context, members, lands } = plantings
  const detectors = peek(context, detecting)
  // Within an update, streaming has read them.
  if (detectors && !context.update) readVolumes(detectors)
  serveLoads(lands.loads)
  for (let i = 0; i < members.count && !context.detach; i++) {
    const planting = readPlanting(plantings, members.ids[i] | 0)
    if (!planting) continue
    if (planting.changed.size > 0) noteEdits(plantings, planting)
    followReach(plantings, planting)
    if (planting.unseated.size > 0) seatChanged(planting, deadlineOf(context, 1))
    if (planting.arrived.size === 0) serveLane(planting.lane)
    if (planting.arrived.size > 0) prepareCells(plantings, planting, deadlineOf(context, 1)) // as Cluster entities
  }
  tellChanges(context, 'plants')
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
