import { addComponent, type World } from 'bitecs'
import { DEFAULT_PIXEL_ERROR } from '../../components/viewer.js'
import { detectorRefresh } from '../../systems/detector-refresh.js'
import { frustumCull } from '../../systems/frustum-cull.js'
import { viewerComponent } from '../core/components.js'
import { contextOf } from '../core/context.js'
import { checkEntity } from '../core/entities.js'
import { peek, use } from '../core/features.js'
import { readOffset, type Size, spreadSize } from '../core/objects.js'
import { addOwnEntity, writeFields } from '../core/tracking.js'
import { bounding, placeBounds, readPosition } from '../features/visibility/bounds.js'
import { viewing } from '../features/visibility/viewers.js'
import type { Point } from '../kernels/spatial/box.js'
import { checkViewpoint, type Viewpoint } from '../kernels/spatial/viewpoint.js'
import { checkOptions, checkPositive } from '../util/checks.js'
import { inSet } from '../util/id-set.js'

export interface SpatialBoundsOptions {
  /** Default 0, a point. */
  size?: Size
  /** From the position to the box's centre, as for a model that stands on its feet. */
  offset?: Partial<Point>
  /** False spares a look at its position each frame; call `addSpatialBounds` again to move it. Default true. */
  moves?: boolean
}

export interface ViewerOptions {
  /** The terrain error to aim for, in pixels. Default 2. */
  pixelError?: number
  /** Gives it levels of detail of its own, as a split screen needs. Default false: it draws the primary viewer's. */
  detail?: boolean
}

const position = new Float64Array(3)

/** Makes an entity of the game's own, or a prefab's instances, known to queries and culling. A second call replaces its bounds. */
export function addSpatialBounds(world: World, eid: number, options: SpatialBoundsOptions = {}): void {
  const context = contextOf(world)
  const bounds = use(context, bounding)
  checkEntity(context, 'eid', eid)
  checkOptions('addSpatialBounds', options, ['size', 'offset', 'moves'])
  const [offsetX, offsetY, offsetZ] = readOffset(options.offset)
  const [sizeX, sizeY, sizeZ] = spreadSize(context.settings.up, options.size ?? 0, 0)
  context.systems.detectorRefresh = detectorRefresh
  bounds.tracked.observe()
  addComponent(world, eid, bounds.SpatialBounds)
  writeFields(bounds.SpatialBounds, eid, {
    sizeX,
    sizeY,
    sizeZ,
    offsetX,
    offsetY,
    offsetZ,
    moves: (options.moves ?? true) ? 1 : 0,
  })
  // A prefab is no member: bitECS tells no observer of it.
  if (!inSet(bounds.members, eid)) return
  placeBounds(bounds, eid, readPosition(context, eid, position))
}

/** Returns a new entity. The oldest viewer is the primary one: it alone drives `Visible`. */
export function addViewer(world: World, viewpoint: Viewpoint, options: ViewerOptions = {}): number {
  const context = contextOf(world)
  checkViewpoint(viewpoint)
  checkOptions('addViewer', options, ['pixelError', 'detail'])
  const pixelError = checkPositive('pixelError', options.pixelError ?? DEFAULT_PIXEL_ERROR)
  use(context, viewing)
  context.systems.frustumCull = frustumCull
  return addOwnEntity(use(context, viewerComponent), { viewpoint, pixelError, detail: options.detail ? 1 : 0 })
}

/** The oldest viewer, if there is any. */
export function primaryViewer(world: World): number | undefined {
  const list = peek(contextOf(world), viewing)?.list
  return list?.length ? list[0].eid : undefined
}
