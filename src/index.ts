export { DetectorShape } from '../components/detector.js'
export type { Components } from '../components/index.js'
export { StreamState } from '../components/stream-flag.js'
export { Loading, OutOfBounds, Spawned, Visible } from '../components/tags.js'
export {
  clusterCull,
  detectorRefresh,
  frustumCull,
  lodMorph,
  markOutOfBounds,
  spawnDespawn,
  treeTrigger,
  updateNearlands,
} from '../systems/index.js'
export { ClusterTree } from './clusters/cluster-tree.js'
export type { InstanceSetOptions } from './clusters/instance-layout.js'
export { InstanceSet } from './clusters/instance-set.js'
export type { Box, Point, Vector } from './spatial/box.js'
export { IdList } from './spatial/id-list.js'
export { SpatialTree } from './spatial/spatial-tree.js'
export type { TreeNode } from './spatial/tree-picture.js'
export { Viewpoint } from './spatial/viewpoint.js'
export { cutHeightmap, type HeightmapCut } from './terrain/cut-heightmap.js'
export { Terrain } from './terrain/terrain.js'
export type { TerrainOptions } from './terrain/terrain-data.js'
export { TerrainMesh } from './terrain/terrain-mesh.js'
export { attachNearlands, detachNearlands, tuneNearlands } from './world/attach.js'
export { addSpatialBounds } from './world/bounds.js'
export { addCluster, drawRanges, drawSlots } from './world/clusters.js'
export { addDetector, type DetectorOptions } from './world/detectors.js'
export { addGrid, type GridCell } from './world/grids.js'
export { heightAt, hiddenByTerrain, normalAt, raycastTerrain } from './world/ground.js'
export { explainObject, progressOf, streamStats } from './world/inspect.js'
export { defineKind } from './world/kinds.js'
export { addObjects, destroyObject, entityOf, objectOf, removeObject } from './world/objects.js'
export type { NearlandsOptions, PositionStore } from './world/options.js'
export { addTerrainPatch } from './world/patches.js'
export { entitiesSeenBy, forEachTreeNode, queryNear } from './world/queries.js'
export { loadState, type SavedState, saveState } from './world/save.js'
export { componentsOf } from './world/state.js'
export type { Key, Kind, ObjectInput, StreamObject } from './world/types.js'
export { addViewer } from './world/viewers.js'
