// Each component with data, as a feature: a world has it, and observes it, from its first use on.

import { createCamera } from '../../components/camera.js'
import { createCluster } from '../../components/cluster.js'
import { createDetector } from '../../components/detector.js'
import { createGroundTexture } from '../../components/ground-texture.js'
import { createLandscape, LANDSCAPE_DEFAULTS } from '../../components/landscape.js'
import { createLandscapeTile } from '../../components/landscape-tile.js'
import { createScatter } from '../../components/scatter.js'
import { createSpatialBounds } from '../../components/spatial-bounds.js'
import { createSpatialNode } from '../../components/spatial-node.js'
import { createStamp } from '../../components/stamp.js'
import { createStreamFlag } from '../../components/stream-flag.js'
import { createTerrainPatch } from '../../components/terrain-patch.js'
import { createTileMapStore } from '../../components/tile-map.js'
import { createViewer, DEFAULT_PIXEL_ERROR } from '../../components/viewer.js'
import { defineComponent } from './tracking.js'

export const boundsComponent = /* @__PURE__ */ defineComponent(createSpatialBounds, { moves: 1 }, false)
export const viewerComponent = /* @__PURE__ */ defineComponent(createViewer, { pixelError: DEFAULT_PIXEL_ERROR })
export const detectorComponent = /* @__PURE__ */ defineComponent(createDetector, { needsRefresh: 1 })
export const streamFlagComponent = /* @__PURE__ */ defineComponent(createStreamFlag)
export const nodeComponent = /* @__PURE__ */ defineComponent(createSpatialNode)
export const clusterComponent = /* @__PURE__ */ defineComponent(createCluster)
export const patchComponent = /* @__PURE__ */ defineComponent(createTerrainPatch)
export const landscapeComponent = /* @__PURE__ */ defineComponent(createLandscape, LANDSCAPE_DEFAULTS)
export const scatterComponent = /* @__PURE__ */ defineComponent(createScatter)
export const tileComponent = /* @__PURE__ */ defineComponent(createLandscapeTile)
export const tileMapComponent = /* @__PURE__ */ defineComponent(createTileMapStore, undefined, false)
export const cameraComponent = /* @__PURE__ */ defineComponent(createCamera, { zoom: 1 }, false)
export const stampComponent = /* @__PURE__ */ defineComponent(createStamp, undefined, false)
export const groundTextureComponent = /* @__PURE__ */ defineComponent(createGroundTexture, undefined, false)
