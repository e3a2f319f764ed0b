import { addComponent, addEntity, type World } from 'bitecs'
import { resetFields } from '../../components/store.js'
import { listSlots } from '../clusters/instance-lists.js'
import { InstanceSet, type Rebuilder } from '../clusters/instance-set.js'
import type { InstanceStore } from '../clusters/instance-store.js'
import { createWalk, type Walk } from '../clusters/tree-walk.js'
import type { Box } from '../spatial/box.js'
import { checkFunction, checkOptions, refuse } from '../spatial/checks.js'
import { IdList } from '../spatial/id-list.js'
import type { Viewpoint } from '../spatial/viewpoint.js'
import { checkEntity, recordOf, refuseEntity, removeRecord, watch } from './entities.js'
import { tieToOwner, untie } from './owners.js'
import { report, stateOf, type WorldState } from './state.js'
import { viewerOf } from './viewers.js'

/** True only if all of the box is hidden from the viewpoint. The box is reused: do not keep it. */
export type OcclusionTest = (world: World, box: Box, viewpoint: Viewpoint) => boolean

export interface ClusterOptions {
  /** The cluster goes when this entity does. */
  owner?: number
  /** Asked in every update, once for each viewer and each node of the occlusion layer in its view. */
  occluded?: OcclusionTest
  /** From `nearlands/worker`. Without one, `clusterCull` rebuilds on the spot when edits have piled up. */
  builder?: Rebuilder
}

/** One cluster as one viewer sees it. */
export interface ClusterView {
  /** The viewer. */
  readonly eid: number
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

export interface ClusterState {
  readonly eid: number
  occluded: OcclusionTest | undefined
  builder: Rebuilder | undefined
  instances: InstanceSet | undefined
  version: number
  /** In the order of the viewers. */
  readonly views: ClusterView[]
}

export interface Clusters {
  readonly list: ClusterState[]
  readonly byEntity: Map<number, ClusterState>
}

const NOTHING = new IdList()

function clustersOf(state: WorldState): Clusters {
  if (state.clusters) return state.clusters
  const { Cluster } = state.components
  const clusters: Clusters = { list: [], byEntity: new Map() }
  const added = (eid: number): void => {
    resetFields(Cluster, eid)
    clusters.list.push({ eid, occluded: undefined, builder: undefined, instances: undefined, version: 0, views: [] })
    clusters.byEntity.set(eid, clusters.list[clusters.list.length - 1])
  }
  watch(state, Cluster, added, (eid) => {
    removeRecord(clusters.list, eid)
    clusters.byEntity.delete(eid)
    resetFields(Cluster, eid)
    untie(state, eid)
  })
  state.clusters = clusters
  return clusters
}

/** Returns a new entity, whose draw lists `clusterCull` keeps. */
export function addCluster(world: World, instances: InstanceSet, options: ClusterOptions = {}): number {
  const state = stateOf(world)
  checkOptions('addCluster', options, ['owner', 'occluded', 'builder'])
  const { owner, occluded, builder } = options
  if (!(instances instanceof InstanceSet)) refuse('instances', instances, 'an InstanceSet')
  const { layout, up } = instances.store.layout
  if (layout === 'point' && up !== state.settings.up)
    refuse("the InstanceSet's up", up, `"${state.settings.up}", as in its world`)
  if (owner !== undefined) checkEntity(state, 'owner', owner)
  if (occluded !== undefined) checkFunction('occluded', occluded)
  if (builder !== undefined && !builder?.rebuildInstances) refuse('builder', builder, 'the result of createBuilder')
  const { byEntity } = clustersOf(state)
  const eid = addEntity(world)
  addComponent(world, eid, state.components.Cluster)
  state.components.Cluster.instances[eid] = instances
  Object.assign(byEntity.get(eid) ?? {}, { occluded, builder })
  tieToOwner(state, eid, owner)
  return eid
}

export function createClusterView(
  state: WorldState,
  cluster: ClusterState,
  instances: InstanceSet,
  viewer: number,
): ClusterView {
  const walk = createWalk(instances.lodDistances)
  const { occluded } = cluster
  if (occluded) {
    walk.occluded = (box) => {
      try {
        return occluded(state.world, box, state.components.Viewer.viewpoint[viewer])
      } catch (error) {
        report(state, error)
        return false
      }
    }
  }
  const ranges = instances.lodDistances.map(() => new IdList())
  return {
    eid: viewer,
    walk,
    store: instances.store,
    ranges,
    slots: [],
    slotsStale: true,
    view: 0,
    primary: 0,
    version: 0,
  }
}

function viewOf(state: WorldState, eid: number, lod: number, viewer: number | undefined): ClusterView | undefined {
  const cluster = state.clusters?.byEntity.get(eid) ?? refuseEntity('cluster', eid, 'addCluster')
  const levels = state.components.Cluster.instances[eid].lodDistances.length
  if (lod >>> 0 !== lod || lod >= levels) refuse('lod', lod, `a detail level from 0 to ${levels - 1}`)
  const chosen = viewer === undefined ? state.viewers[0] : viewerOf(state, viewer)
  return chosen && recordOf(cluster.views, chosen.eid)
}

/**
 * Start, end, start, end…: the runs of slots to draw at a detail level, as of the last `clusterCull`. The list is the
 * library's own: read it, and do not keep it.
 */
export function drawRanges(world: World, cluster: number, lod = 0, viewer?: number): IdList {
  return viewOf(stateOf(world), cluster, lod, viewer)?.ranges[lod] ?? NOTHING
}

/** Exactly the slots in view at a detail level. It costs work for each instance, so it is done only when asked for. */
export function drawSlots(world: World, cluster: number, lod = 0, viewer?: number): IdList {
  const state = stateOf(world)
  const view = viewOf(state, cluster, lod, viewer)
  if (!view) return NOTHING
  if (view.slotsStale) listSlots(view.store, view.walk, view.slots)
  view.slotsStale = false
  return view.slots[lod] ?? NOTHING
}
