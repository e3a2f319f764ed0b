import type { Agent } from './agent.js'
import type { Camera } from './camera.js'
import type { Cluster } from './cluster.js'
import type { Detector } from './detector.js'
import type { GroundTexture } from './ground-texture.js'
import type { Landscape } from './landscape.js'
import type { LandscapeTile } from './landscape-tile.js'
import type { Props } from './props.js'
import type { Scatter } from './scatter.js'
import type { SpatialBounds } from './spatial-bounds.js'
import type { SpatialNode } from './spatial-node.js'
import type { Stamp } from './stamp.js'
import type { StreamFlag } from './stream-flag.js'
import type { TerrainPatch } from './terrain-patch.js'
import type { TileMapStore } from './tile-map.js'
import type { Viewer } from './viewer.js'

/** One world's components. Keep a component as long as you like, but not its arrays: growth replaces them. */
export interface Components {
  readonly Detector: Detector
  readonly SpatialNode: SpatialNode
  readonly StreamFlag: StreamFlag
  readonly SpatialBounds: SpatialBounds
  readonly Viewer: Viewer
  readonly Cluster: Cluster
  readonly TerrainPatch: TerrainPatch
  readonly Landscape: Landscape
  readonly LandscapeTile: LandscapeTile
  readonly Scatter: Scatter
  readonly Props: Props
  readonly Stamp: Stamp
  readonly GroundTexture: GroundTexture
  readonly TileMap: TileMapStore
  readonly Camera: Camera
  readonly Agent: Agent
}
