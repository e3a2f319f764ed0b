import type { World } from 'bitecs'
import type { OcclusionTest } from '../../components/cluster.js'
import { clusterCull } from '../../systems/cluster-cull.js'
import { listSlots } from '../clusters/instance-lists.js'
import type { Rebuilder } from '../clusters/instance-set.js'
import { InstanceSet as Instances } from '../clusters/instance-set.js'
import { clusterComponent } from '../core/components.js'
import { contextOf } from '../core/context.js'
import { checkEntity, refuseEntity } from '../core/entities.js'
import { bringsSystem, Stage, use } from '../core/features.js'
import { setOwner } from '../core/owners.js'
import { addOwnEntity } from '../core/tracking.js'
import { type ClusterView, clustering } from '../instancing/clusters.js'
import { checkFunction, checkOptions, refuse } from '../util/checks.js'
import { IdList } from '../util/id-list.js'
import { findViewer } from '../visibility/viewers.js'

export const InstanceSet = /* @__PURE__ */ bringsSystem(Instances, Stage.Clusters, clusterCull)
export type InstanceSet = Instances

export interface ClusterOptions {
  /** The cluster goes when this entity does. */
  owner?: number
  /** Asked in every update, once for each viewer and each node of the occlusion layer in its view. */
  occluded?: OcclusionTest
  /** From `nearlands/worker`. Without one, `clusterCull` rebuilds on the spot when edits have piled up. */
  builder?: Rebuilder
}

const NOTHING = new IdList()

/** Returns a new entity, whose draw lists `clusterCull` keeps. */
export function addCluster(world: World, instances: InstanceSet, options: ClusterOptions = {}): number {
  const context = contextOf(world)
  checkOptions('addCluster', options, ['owner', 'occluded', 'builder'])
  const { owner, occluded, builder } = options
  if (!(instances instanceof InstanceSet)) refuse('instances', instances, 'an InstanceSet')
  const { layout, up } = instances.store.layout
  if (layout === 'point' && up !== context.settings.up)
    refuse("the InstanceSet's up", up, `"${context.settings.up}", as in its world`)
  if (owner !== undefined) checkEntity(context, 'owner', owner)
  if (occluded !== undefined) checkFunction('occluded', occluded)
  if (builder !== undefined && !builder?.rebuildInstances) refuse('builder', builder, 'the result of createBuilder')
  use(context, clustering)
  const eid = addOwnEntity(use(context, clusterComponent), { instances, owner: owner ?? 0, occluded, builder })
  setOwner(context, eid, owner ?? 0)
  return eid
}

function viewOf(world: World, eid: number, lod: number, viewer: number | undefined): ClusterView | undefined {
  const { states, Cluster, viewers } = use(contextOf(world), clustering)
  const cluster = states[eid] ?? refuseEntity('cluster', eid, 'addCluster')
  const levels = Cluster.instances[eid]?.lodDistances.length ?? 1
  if (lod >>> 0 !== lod || lod >= levels) refuse('lod', lod, `a detail level from 0 to ${levels - 1}`)
  const chosen =
    viewer === undefined
      ? viewers.list[0]
      : (findViewer(viewers, viewer) ?? refuseEntity('viewer', viewer, 'addViewer'))
  for (let i = 0; chosen && i < cluster.views.length; i++)
    if (cluster.views[i].viewer === chosen.eid) return cluster.views[i]
  return undefined
}

/**
 * Start, end, start, end…: the runs of slots to draw at a detail level, as of the last `clusterCull`. The list is the
 * library's own: read it, and do not keep it.
 */
export function drawRanges(world: World, cluster: number, lod = 0, viewer?: number): IdList {
  return viewOf(world, cluster, lod, viewer)?.ranges[lod] ?? NOTHING
}

/** Exactly the slots in view at a detail level. It costs work for each instance, so it is done only when asked for. */
export function drawSlots(world: World, cluster: number, lod = 0, viewer?: number): IdList {
  const view = viewOf(world, cluster, lod, viewer)
  if (!view) return NOTHING
  if (view.slotsStale) listSlots(view.store, view.walk, view.slots)
  view.slotsStale = false
  return view.slots[lod] ?? NOTHING
}
