import type { World } from 'bitecs'
import type { Components } from '../../components/index.js'
import { detectorRefresh } from '../../systems/detector-refresh.js'
import { frustumCull } from '../../systems/frustum-cull.js'
import {
  agentComponent,
  boundsComponent,
  cameraComponent,
  clusterComponent,
  detectorComponent,
  groundTextureComponent,
  landscapeComponent,
  nodeComponent,
  patchComponent,
  propsComponent,
  scatterComponent,
  stampComponent,
  streamFlagComponent,
  tileComponent,
  tileMapComponent,
  viewerComponent,
} from '../core/components.js'
import type { Context } from '../core/context.js'
import { contextOf } from '../core/context.js'
import { defineFeature, type Feature, keepAcrossAttaches, use } from '../core/features.js'
import type { Tracked } from '../core/tracking.js'
import { beginNodeEntities } from '../features/objects/parts/node-entities.js'
import { bounding } from '../features/visibility/bounds.js'
import { viewing } from '../features/visibility/viewers.js'

/** The game may add by hand a component that it has taken, so from then on it is observed, in every later attach too. */
function takeable<Component extends object>(
  definition: Feature<Tracked<Component>>,
  begin?: (context: Context) => void,
): Feature<Component> {
  const feature: Feature<Component> = defineFeature((context) => {
    const tracked = use(context, definition)
    if (context.detached) return tracked.component
    tracked.observe()
    keepAcrossAttaches(context.world, feature)
    begin?.(context)
    return tracked.component
  })
  return feature
}

function readBounds(context: Context): void {
  use(context, bounding)
  context.systems.detectorRefresh = detectorRefresh
}

function cullForViewers(context: Context): void {
  use(context, viewing)
  context.systems.frustumCull = frustumCull
}

const allComponents = /* @__PURE__ */ (() => {
  const features: { [Name in keyof Components]: Feature<Components[Name]> } = {
    Detector: takeable(detectorComponent),
    SpatialNode: takeable(nodeComponent, beginNodeEntities),
    StreamFlag: takeable(streamFlagComponent),
    SpatialBounds: takeable(boundsComponent, readBounds),
    Viewer: takeable(viewerComponent, cullForViewers),
    Cluster: takeable(clusterComponent),
    TerrainPatch: takeable(patchComponent),
    Landscape: takeable(landscapeComponent),
    LandscapeTile: takeable(tileComponent),
    Scatter: takeable(scatterComponent),
    Props: takeable(propsComponent),
    Stamp: takeable(stampComponent),
    GroundTexture: takeable(groundTextureComponent),
    TileMap: takeable(tileMapComponent),
    Camera: takeable(cameraComponent),
    Agent: takeable(agentComponent),
  }
  return defineFeature((context): Components => {
    const components = {} as Components
    for (const [name, feature] of Object.entries<Feature<object>>(features)) {
      // Node entities cost a second walk of the tree, so a spread does not take their component.
      Object.defineProperty(components, name, { get: () => use(context, feature), enumerable: name !== 'SpatialNode' })
    }
    return components
  })
})()

/** This world's components with data. Each costs bitECS an observer from the moment that you take it, so take those that you need. */
export function componentsOf(world: World): Components {
  return use(contextOf(world), allComponents)
}
