import type { World } from 'bitecs'
import type { Components } from '../../components/index.js'
import { frustumCull } from '../../systems/frustum-cull.js'
import {
  cameraComponent,
  clusterComponent,
  detectorComponent,
  groundTextureComponent,
  landscapeComponent,
  nodeComponent,
  patchComponent,
  scatterComponent,
  stampComponent,
  streamFlagComponent,
  tileComponent,
  tileMapComponent,
  viewerComponent,
} from '../core/components.js'
import { complain, contextOf } from '../core/context.js'
import { defineFeature, type Feature, installByHand, keepAcrossAttaches, peek, Stage, use } from '../core/features.js'
import type { Tracked } from '../core/tracking.js'
import { catchUpNodes, showingNodes } from '../features/objects/parts/node-entities.js'
import { bounding, exposeBounds } from '../features/visibility/bounds.js'
import { viewing } from '../features/visibility/viewers.js'

/** Every component, observed from now on, since the game may add any of them by hand. */
const allComponents = defineFeature((context): Components => {
  use(context, viewing)
  context.stages[Stage.Cull] = frustumCull
  keepAcrossAttaches(context.world, allComponents)
  const [clusters, patches] = [use(context, clusterComponent), use(context, patchComponent)]
  const nodes = use(context, nodeComponent)
  const landscapes = use(context, landscapeComponent)
  // Until their features take over, this is all that they need.
  clusters.added ??= () => installByHand(context, Stage.Clusters)
  patches.added ??= () => installByHand(context, Stage.Morph)
  landscapes.added ??= () => installByHand(context, Stage.Morph)
  const scatters = use(context, scatterComponent)
  scatters.added ??= () => {
    // A bundler has dropped the planting code unless the game imports `addScatter` or `clusterCull`.
    if (!installByHand(context, Stage.Plant)) context.stages[Stage.Plant] = warnOfScatter
  }
  const warnOfScatter = (): void => {
    context.stages[Stage.Plant] = () => {}
    complain(
      context,
      'misuse',
      'a Scatter was added by hand, but this bundle cannot plant it. Import addScatter or clusterCull',
    )
  }
  // Each observed component costs every `removeEntity`, so these begin when a game first takes them.
  const observed = <Component extends object>(feature: Feature<Tracked<Component>>): Component => {
    if (!context.detached) use(context, feature).observe()
    return use(context, feature).component
  }
  return {
    Detector: use(context, detectorComponent).component,
    // Node entities cost a second walk of the tree, so they begin when a game first takes their component.
    get SpatialNode() {
      if (!peek(context, showingNodes) && !context.detached) catchUpNodes(use(context, showingNodes))
      return nodes.component
    },
    StreamFlag: use(context, streamFlagComponent).component,
    SpatialBounds: exposeBounds(use(context, bounding)),
    Viewer: use(context, viewerComponent).component,
    Cluster: clusters.component,
    TerrainPatch: patches.component,
    Landscape: landscapes.component,
    LandscapeTile: use(context, tileComponent).component,
    Scatter: scatters.component,
    get Stamp() {
      return observed(stampComponent)
    },
    get GroundTexture() {
      return observed(groundTextureComponent)
    },
    get TileMap() {
      return observed(tileMapComponent)
    },
    get Camera() {
      return observed(cameraComponent)
    },
  }
})

/** This world's components with data. */
export function componentsOf(world: World): Components {
  return use(contextOf(world), allComponents)
}
