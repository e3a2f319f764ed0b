// Each component with data, as a feature: a world has it from its first use on.

import { createAgent } from '../../components/agent.js'
import { createCamera } from '../../components/camera.js'
import { createCluster } from '../../components/cluster.js'
import { createDetector } from '../../components/detector.js'
import { createGroundTexture } from '../../components/ground-texture.js'
import { createLandscape, LANDSCAPE_DEFAULTS } from '../../components/landscape.js'
import { createLandscapeTile } from '../../components/landscape-tile.js'
import { createProps } from '../../components/props.js'
import { createScatter } from '../../components/scatter.js'
import { createSpatialBounds } from '../../components/spatial-bounds.js'
import { createSpatialNode } from '../../components/spatial-node.js'
import { createStamp } from '../../components/stamp.js'
import { createStreamFlag } from '../../components/stream-flag.js'
import { createTerrainPatch } from '../../components/terrain-patch.js'
import { createTileMapStore } from '../../components/tile-map.js'
import { createViewer, DEFAULT_PIXEL_ERROR } from '../../components/viewer.js'
import { defineComponent } from './tracking.js'

export const boundsComponent = /* @__PURE__ */ defineComponent(createSpatialBounds, { defaults: { moves: 1 } })
export const viewerComponent = /* @__PURE__ */ defineComponent(createViewer, {
  defaults: { pixelError: DEFAULT_PIXEL_ERROR },
})
export const detectorComponent = /* @__PURE__ */ defineComponent(createDetector, {
  defaults: { needsRefresh: 1 },
  system: { name: 'detectorRefresh', neededBy: 'a Detector', installedBy: 'addDetector' },
})
export const streamFlagComponent = /* @__PURE__ */ defineComponent(createStreamFlag)
export const nodeComponent = /* @__PURE__ */ defineComponent(createSpatialNode)
export const clusterComponent = /* @__PURE__ */ defineComponent(createCluster, {
  system: { name: 'clusterCull', neededBy: 'a Cluster', installedBy: 'addCluster' },
})
export const patchComponent = /* @__PURE__ */ defineComponent(createTerrainPatch, {
  system: { name: 'lodMorph', neededBy: 'a TerrainPatch', installedBy: 'addTerrainPatch' },
})
export const landscapeComponent = /* @__PURE__ */ defineComponent(createLandscape, {
  defaults: LANDSCAPE_DEFAULTS,
  system: { name: 'lodMorph', neededBy: 'a Landscape', installedBy: 'addLandscape' },
})
export const scatterComponent = /* @__PURE__ */ defineComponent(createScatter, {
  system: { name: 'plantScatters', neededBy: 'a Scatter', installedBy: 'addScatter' },
})
export const propsComponent = /* @__PURE__ */ defineComponent(createProps, {
  system: { name: 'placeProps', neededBy: 'Props', installedBy: 'addProps' },
})
export const groundTextureComponent = /* @__PURE__ */ defineComponent(createGroundTexture, {
  system: { name: 'streamGroundTextures', neededBy: 'a GroundTexture', installedBy: 'addGroundTexture' },
})
export const tileComponent = /* @__PURE__ */ defineComponent(createLandscapeTile)
export const tileMapComponent = /* @__PURE__ */ defineComponent(createTileMapStore)
export const cameraComponent = /* @__PURE__ */ defineComponent(createCamera, { defaults: { zoom: 1 } })
export const stampComponent = /* @__PURE__ */ defineComponent(createStamp)
export const agentComponent = /* @__PURE__ */ defineComponent(createAgent, {
  system: { name: 'moveAgents', neededBy: 'an Agent' },
})
