import type { World } from 'bitecs'
import { DetectorShape } from '../../components/detector.js'
import { detectorComponent, viewerComponent } from '../core/components.js'
import type { Context } from '../core/context.js'
import { checkEntity, refuseEntity } from '../core/entities.js'
import { use } from '../core/features.js'
import { readOffset, type Size, spreadSize } from '../core/objects.js'
import { addOwnEntity } from '../core/tracking.js'
import { volumeOf } from '../features/detectors/feature.js'
import { readVolume } from '../features/detectors/volumes.js'
import { checkPoint, type Point } from '../kernels/spatial/box.js'
import { checkFinite, checkFunction, checkOptions, refuse } from '../util/checks.js'
import { misuse } from '../util/error.js'
import { inSet } from '../util/id-set.js'
import { streamingOf } from './streaming.js'

/** Give `at` or `follow` with `radius` or `size`; or give `viewer` alone. */
export interface DetectorOptions {
  at?: Point
  /** An entity with a position. The detector goes when it does. */
  follow?: number
  radius?: number
  /** A box's full extent. Two numbers lie along the ground, and leave the height unbounded. */
  size?: Size
  /** An entity from `addViewer`: the shape is what it sees. The detector goes when it does. */
  viewer?: number
  /** How much further an object must be to leave than to enter. Default: a tenth of the radius, or of half the longest side. */
  margin?: number
  offset?: Partial<Point>
  /** Stretches the shape to where it will be after this long. Default 0. */
  lookAheadMs?: number
  /** Default, and with '*' among them: all kinds of objects. A landscape, a texture, a scatter or colliders must be named. */
  kinds?: readonly string[]
  /** Higher loads first. Default 0. */
  priority?: number
  /** Told once of each entity with bounds that comes into the shape, streamed or the game's own. */
  onEnter?(eid: number): void
  /** Told once of each of those that goes out of the margin, or goes for good. The id is still that entity's. */
  onLeave?(eid: number): void
}

const OPTIONS = [
  'at',
  'follow',
  'radius',
  'size',
  'viewer',
  'margin',
  'offset',
  'lookAheadMs',
  'kinds',
  'priority',
  'onEnter',
  'onLeave',
]

function checkPlacement(context: Context, { at, follow, radius, size, viewer }: DetectorOptions): void {
  const places = +(at !== undefined) + +(follow !== undefined)
  const shapes = +(radius !== undefined) + +(size !== undefined)
  if (viewer === undefined ? places !== 1 || shapes !== 1 : places + shapes > 0) {
    misuse('addDetector takes one of at and follow with one of radius and size, or else a viewer')
  }
  if (at !== undefined) checkPoint('at', at)
  if (viewer !== undefined && !(typeof viewer === 'number' && inSet(use(context, viewerComponent).members, viewer)))
    refuseEntity('viewer', viewer, 'addViewer')
  if (follow === undefined) return
  checkEntity(context, 'follow', follow)
  const { x, y, z } = context.settings.position
  const place = [x[follow], y[follow], z ? z[follow] : 0]
  if (!place.every(Number.isFinite))
    refuse(`the position of entity ${follow}`, place, 'set before a detector follows it')
}

/** Returns a new entity. Write its `Detector` fields to move or resize it, and remove it like any other. */
export function addDetector(world: World, options: DetectorOptions): number {
  const { context, detectors } = streamingOf(world)
  checkOptions('addDetector', options, OPTIONS)
  checkPlacement(context, options)
  const { at, size, viewer, kinds, onEnter, onLeave } = options
  if (kinds !== undefined && !(Array.isArray(kinds) && kinds.every((kind) => typeof kind === 'string')))
    refuse('kinds', kinds, 'an array of names')
  const [offsetX, offsetY, offsetZ] = readOffset(options.offset)
  const [sizeX, sizeY, sizeZ] = spreadSize(context.settings.up, size ?? 0, Infinity)
  const eid = addOwnEntity(use(context, detectorComponent), {
    shape: viewer !== undefined ? DetectorShape.View : size !== undefined ? DetectorShape.Box : DetectorShape.Sphere,
    follow: options.follow ?? 0,
    viewer: viewer ?? 0,
    // Only a new list is seen as a change, so an edit of this one must not pass in silence.
    kinds: kinds && Object.freeze([...kinds]),
    onEnter: onEnter === undefined ? onEnter : checkFunction('onEnter', onEnter),
    onLeave: onLeave === undefined ? onLeave : checkFunction('onLeave', onLeave),
    x: at?.x ?? 0,
    y: at?.y ?? 0,
    z: at?.z ?? 0,
    offsetX,
    offsetY,
    offsetZ,
    radius: checkFinite('radius', options.radius ?? 0, 0),
    sizeX,
    sizeY,
    sizeZ,
    margin: checkFinite('margin', options.margin ?? 0, 0),
    lookAheadMs: checkFinite('lookAheadMs', options.lookAheadMs ?? 0, 0),
    priority: checkFinite('priority', options.priority ?? 0),
  })
  const volume = volumeOf(detectors, eid)
  if (options.margin === undefined) volume.reading.defaultMargin = 0
  readVolume(detectors, volume)
  return eid
}
