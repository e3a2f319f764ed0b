// The public API. The adapters and the test kit import this, and nothing behind it.

export type { Camera } from '../../components/camera.js'
export type { Cluster, OcclusionTest } from '../../components/cluster.js'
export { type Detector, DetectorShape } from '../../components/detector.js'
export type { GroundTexture } from '../../components/ground-texture.js'
export type { Components } from '../../components/index.js'
export type { Landscape } from '../../components/landscape.js'
export type { LandscapeTile } from '../../components/landscape-tile.js'
export type { Props } from '../../components/props.js'
export type { Scatter } from '../../components/scatter.js'
export type { SpatialBounds } from '../../components/spatial-bounds.js'
export type { SpatialNode } from '../../components/spatial-node.js'
export type { Stamp } from '../../components/stamp.js'
export { type StreamFlag, StreamState } from '../../components/stream-flag.js'
export { Hidden, Loading, OutOfBounds, Spawned, Visible } from '../../components/tags.js'
export type { TerrainPatch } from '../../components/terrain-patch.js'
export type { TileMapStore } from '../../components/tile-map.js'
export type { Viewer } from '../../components/viewer.js'
export { clusterCull } from '../../systems/cluster-cull.js'
export { detectorRefresh } from '../../systems/detector-refresh.js'
export { frustumCull } from '../../systems/frustum-cull.js'
export { lodMorph } from '../../systems/lod-morph.js'
export { markOutOfBounds } from '../../systems/mark-out-of-bounds.js'
export { placeProps } from '../../systems/place-props.js'
export { plantScatters } from '../../systems/plant-scatters.js'
export { spawnDespawn } from '../../systems/spawn-despawn.js'
export { streamColliders } from '../../systems/stream-colliders.js'
export { streamGroundTextures } from '../../systems/stream-ground-textures.js'
export { treeTrigger } from '../../systems/tree-trigger.js'
export { updateNearlands } from '../../systems/update-nearlands.js'
export type { Change } from '../core/changes.js'
export type { Key, Kind, ObjectInput, Size, StreamObject } from '../core/objects.js'
export type { Column, Limits, NearlandsOptions, PositionStore, Settings, Tuning } from '../core/options.js'
export type { Progress } from '../core/progress.js'
export type { GridCell } from '../features/objects/parts/grids.js'
export type { SavedLandscape, SavedPlants, SavedScatter, SavedStamp, SavedTileMap } from '../features/saving/parts.js'
export type { SavedState } from '../features/saving/snapshot.js'
export { ClusterTree } from '../kernels/clusters/cluster-tree.js'
export type { InstanceSetOptions } from '../kernels/clusters/instance-layout.js'
export { InstanceSet, type Rebuilder } from '../kernels/clusters/instance-set.js'
export type { LevelOptions } from '../kernels/clusters/levels.js'
export { type ScatterGrid, type ScatterOptions, scatter } from '../kernels/clusters/scatter.js'
export type { ClusterNodes, ClusterTreeOptions } from '../kernels/clusters/tree-build.js'
export type { UpAxis } from '../kernels/spatial/axes.js'
export type { Box, GroundPoint, Point, Vector } from '../kernels/spatial/box.js'
export { SpatialTree, type SpatialTreeOptions } from '../kernels/spatial/spatial-tree.js'
export type { TreeNode } from '../kernels/spatial/tree-picture.js'
export { Viewpoint, type ViewpointOptions } from '../kernels/spatial/viewpoint.js'
export { type CutOptions, cutHeightmap, type HeightGrid, type HeightmapCut } from '../kernels/terrain/cut-heightmap.js'
export type { GridRequest, HeightSource } from '../kernels/terrain/pyramid/source.js'
export { type MeshOptions, Terrain } from '../kernels/terrain/terrain.js'
export type { TerrainOptions } from '../kernels/terrain/terrain-data.js'
export { TerrainMesh } from '../kernels/terrain/terrain-mesh.js'
export type { TexelSource } from '../kernels/terrain/texels.js'
export type { TileHit } from '../kernels/tiles/hits.js'
export { forEachTile, type PlacedTile } from '../kernels/tiles/placed-tiles.js'
export type { NumberArray } from '../util/arrays.js'
export { type ErrorReason, NearlandsError } from '../util/error.js'
export { IdList } from '../util/id-list.js'
export { observeChanges } from './changes.js'
export {
  addCluster,
  type ClusterHit,
  type ClusterOptions,
  type ClusterRayOptions,
  drawBatch,
  drawRanges,
  drawSlots,
  raycastClusters,
} from './clusters.js'
export { componentsOf } from './components.js'
export { addDetector, type DetectorOptions } from './detectors.js'
export {
  type FindOptions,
  findObjects,
  getObject,
  moveObject,
  pinObject,
  savedOf,
  setLayer,
  setSaved,
} from './dormant.js'
export { addGrid, type GridOptions } from './grids.js'
export { heightAt, hiddenByTerrain, normalAt, raycastTerrain, type Surface, type TerrainHit } from './ground.js'
export { addGroundTexture, type GroundTextureOptions, groundTextureAt, paintGround } from './ground-textures.js'
export {
  type Explanation,
  explainObject,
  type ObjectState,
  progressOf,
  type StreamStats,
  streamStats,
} from './inspect.js'
export { defineKind, redefineKind } from './kinds.js'
export {
  addLandscape,
  editLandscape,
  type Heightfield,
  heightfieldOf,
  type LandscapeOptions,
  meshLandscape,
} from './landscape.js'
export { addObjects, destroyObject, entityOf, objectOf, removeObject, restoreObject, retryFailed } from './objects.js'
export { addTerrainPatch, patchesSeenBy, patchMesh, type TerrainPatchOptions } from './patches.js'
export { addPlant, type FindPlantsOptions, findPlants, type Plant, removePlant } from './plants.js'
export { addProps, type Prop, type PropPose, type PropsOptions, type Quaternion } from './props.js'
export {
  entitiesSeenBy,
  forEachTreeNode,
  queryNear,
  type RaycastOptions,
  type RayHit,
  raycast,
  type TreePictureOptions,
} from './queries.js'
export { loadState, saveState } from './saving.js'
export { addScatter, type LandscapeScatterOptions } from './scatter.js'
export { addStamp, type StampOptions } from './stamps.js'
export { type AddTileMapOptions, addTileMap, getTile, setTile } from './tile-maps.js'
export { type TileArea, tilesAt } from './tiles.js'
export {
  addSpatialBounds,
  addViewer,
  primaryViewer,
  type SpatialBoundsOptions,
  type ViewerOptions,
} from './visibility.js'
export {
  findPath,
  isBlocked,
  moveAndSlide,
  type PathOptions,
  raycastTiles,
  type SlideOptions,
  type TileRayHit,
  type TileRayOptions,
} from './walking.js'
export { attachNearlands, detachNearlands, optionsOf, tuneNearlands } from './world.js'
