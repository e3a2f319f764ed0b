import { type Cluster, createCluster } from './cluster.js'
import { createDetector, type Detector } from './detector.js'
import { createSpatialBounds, type SpatialBounds } from './spatial-bounds.js'
import { createSpatialNode, type SpatialNode } from './spatial-node.js'
import { createStreamFlag, type StreamFlag } from './stream-flag.js'
import { createTerrainPatch, type TerrainPatch } from './terrain-patch.js'
import { createViewer, type Viewer } from './viewer.js'

/** One world's components. Keep a component as long as you like, but not its arrays: growth replaces them. */
export interface Components {
  readonly Detector: Detector
  readonly SpatialNode: SpatialNode
  readonly StreamFlag: StreamFlag
  readonly SpatialBounds: SpatialBounds
  readonly Viewer: Viewer
  readonly Cluster: Cluster
  readonly TerrainPatch: TerrainPatch
}

export const createComponents = (): Components => ({
  Detector: createDetector(),
  SpatialNode: createSpatialNode(),
  StreamFlag: createStreamFlag(),
  SpatialBounds: createSpatialBounds(),
  Viewer: createViewer(),
  Cluster: createCluster(),
  TerrainPatch: createTerrainPatch(),
})
