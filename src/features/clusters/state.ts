// The state of a world's clusters. Each has a dense place, by which all that a frame reads of it lies in flat arrays.

import type { Cluster, OcclusionTest } from '../../../components/cluster.js'
import type { Context } from '../../core/context.js'
import type { InstanceLayout } from '../../kernels/clusters/instance-layout.js'
import type { InstanceSet } from '../../kernels/clusters/instance-set.js'
import type { InstanceStore } from '../../kernels/clusters/instance-store.js'
import type { Levels } from '../../kernels/clusters/levels.js'
import type { Sight } from '../../kernels/clusters/tree-walk.js'
import type { SpatialTree } from '../../kernels/spatial/spatial-tree.js'
import type { IdList } from '../../util/id-list.js'
import type { IdSet } from '../../util/id-set.js'
import type { ViewerState, Viewers } from '../visibility/viewers.js'

/** The clusters of one model. */
export interface Batch {
  readonly name: string
  /** Of its first cluster. */
  readonly layout: InstanceLayout
  readonly levels: Levels
  readonly members: Set<ClusterState>
}

/** All that is worked out from a `Cluster`, and what it was worked out from. */
export interface ClusterState {
  readonly eid: number
  readonly place: number
  instances: InstanceSet | undefined
  owner: number
  occluded: OcclusionTest | undefined
  batchName: string | undefined
  batch: Batch | undefined
  /** The set and its version as `Cluster.version` last counted them. */
  counted: InstanceSet | undefined
  version: number
  /** The last pass in which its `drawVersion` rose. */
  raisedIn: number
  /** Its builder has just failed, so this one rebuild is done on this thread. */
  failed: boolean
  readonly listener: () => void
  /** For a cluster that another feature has made: its own record of it, and what a hit on an instance tells besides. */
  source: object | undefined
  describe: ((handle: number) => object) | undefined
}

/** One cluster that one viewer may see. */
export interface ClusterView {
  readonly cull: ViewerCull
  readonly cluster: ClusterState
  /** As of the cull; a rebuild may replace the set's own at any time. */
  store: InstanceStore
  levels: Levels
  /** Level, start, end, level…: ascending within each level. */
  readonly runs: IdList
  /** A bit for each hidden node of the occlusion layer. */
  hidden: number
  /** Made when first asked for. The slots are those of one pass. */
  readonly ranges: IdList[]
  rangesStale: boolean
  readonly slots: IdList[]
  slotsPass: number
}

export interface ViewerCull {
  readonly viewer: ViewerState
  readonly sight: Sight
  /** The serials of the view, and of the stance that gave the levels. */
  serial: number
  detailSerial: number
  pass: number
  /** The places that the tree gave, and those that have a view. */
  readonly found: IdList
  readonly seen: IdSet
  readonly views: (ClusterView | undefined)[]
  /** By place: the last pass that found it; and its levels if it is drawn whole, or else -1. */
  foundIn: Int32Array
  spans: Int32Array
  /** Whether one that it sees has an occlusion test, whose answer may change while no camera moves. */
  tested: boolean
  /** Rises when any runs change. The batches' lists are made when first asked for after that. */
  version: number
  listed: number
  readonly lists: WeakMap<Batch, { version: number; levels: IdList[] }>
}

export interface Clusters {
  readonly context: Context
  readonly viewers: Viewers
  readonly Cluster: Cluster
  /** By entity. */
  readonly states: (ClusterState | undefined)[]
  readonly batches: Map<string, Batch>
  /** The entities that are in no batch, whose fields the game may write at any time. */
  readonly polled: IdSet
  /** The entities whose sets have changed since the last cull; and those of them whose place in the tree is out of date. */
  readonly edited: IdSet
  readonly misplaced: IdSet
  readonly tree: SpatialTree
  readonly byPlace: (ClusterState | undefined)[]
  readonly freePlaces: number[]
  readonly levels: Levels[]
  boxes: Float64Array
  scaleRanges: Float32Array
  /** The slots of its tree; -1 if it cannot be judged by its box alone, for a tail or an occlusion test. */
  counts: Int32Array
  /** No cluster has ever been drawn from further away. */
  reach: number
  /** In the order of the viewers. */
  readonly culls: ViewerCull[]
  culling: boolean
  pass: number
}
