// A flat view sees through every floor, so what is on another one is hidden here.
import { hasComponent, query } from 'bitecs'
import { DetectorShape, OutOfBounds, objectOf } from '../../api/index.js'
import { isShown, type Ties } from '../bound.js'

/** Floors are at least twice this apart. */
export const HALF_A_FLOOR = 0.5

export interface Sight {
  readonly ties: Pick<Ties<unknown>, 'world' | 'components' | 'options'>
  hasViewer: boolean
  /** The primary viewer's view has no bound in z. */
  isFlat: boolean
  /** The camera's, if there is one. */
  floor: number | undefined
}

/** Whether any detector that takes it reaches its height. What has only left sideways may still be on the screen. */
function isAtReachedHeight({ ties: { world, components } }: Sight, eid: number, z: number, half: number): boolean {
  const { Detector } = components
  const kind = objectOf(world, eid)?.kind as string
  for (const detector of query(world, [Detector])) {
    const [shape, kinds] = [Detector.shape[detector], Detector.kinds[detector]]
    if (kinds && !kinds.includes(kind) && !kinds.includes('*')) continue
    const reach = shape === DetectorShape.Box ? Detector.sizeZ[detector] / 2 : Detector.radius[detector]
    if (shape === DetectorShape.View || Math.abs(Detector.z[detector] + Detector.offsetZ[detector] - z) <= reach + half)
      return true
  }
  return false
}

export function isSeen(sight: Sight, eid: number, neverCulled: boolean): boolean {
  const { ties, floor } = sight
  if (!isShown(ties, eid, sight.hasViewer, neverCulled)) return false
  const heights = ties.options.position.z
  if (!heights || (floor === undefined && !(sight.isFlat && hasComponent(ties.world, eid, OutOfBounds)))) return true
  const { SpatialBounds } = ties.components
  const hasBounds = hasComponent(ties.world, eid, SpatialBounds)
  const z = (heights[eid] ?? 0) + (hasBounds ? SpatialBounds.offsetZ[eid] : 0)
  const half = hasBounds ? SpatialBounds.sizeZ[eid] / 2 : 0
  return floor === undefined ? isAtReachedHeight(sight, eid, z, half) : Math.abs(z - floor) <= half + HALF_A_FLOOR
}
