// The geometry of a detector: which boxes it reaches.
import { DetectorShape } from '../../components/detector.js'
import { furthestSquared, nearestSquared } from '../spatial/box.js'
import { classifyBox, createFrustum, type Frustum, OUTSIDE } from '../spatial/frustum.js'
import { type IdList, push } from '../spatial/id-list.js'
import { beginQuery } from '../spatial/tree-query.js'
import { CHILD_COUNT, COUNT, NODE_STRIDE, ROOT, type TreeStore } from '../spatial/tree-store.js'
import type { Viewpoint } from '../spatial/viewpoint.js'

export const UNREACHED = 0
export const IN_MARGIN = 1
export const IN_SHAPE = 2

export interface Zone {
  readonly eid: number
  follow: number
  viewer: number
  /** 1 at the index of each kind that it takes; undefined for all. */
  kinds: Uint8Array | undefined

  shape: number
  readonly centre: Float64Array
  /** A box's half extents. */
  readonly half: Float64Array
  /** The radius, or half the longest side. A longer move is a jump. */
  extent: number
  margin: number
  priority: number
  /** How far the look-ahead stretches the shape. */
  readonly sweep: Float64Array
  swept: boolean
  /** A view's planes, without and with the margin. */
  readonly inner: Frustum
  readonly outer: Frustum

  /** The component's fields and the view when the above were last worked out. */
  readonly inputs: Float64Array
  viewpoint: Viewpoint | undefined
  viewVersion: number
  /** The default margin, which follows the size until the game writes its own. NaN from then on. */
  defaultMargin: number
  /** Where it stood (x, y, z) and when, as its velocity was last measured. */
  readonly sample: Float64Array
  readonly velocity: Float64Array
  readonly refreshedAt: Float64Array
  refreshed: boolean
  /** A problem was reported, and is not again until it has been mended. */
  faulty: boolean
  tooManyCells: boolean
}

export const createZone = (eid: number, inputCount: number): Zone => ({
  eid,
  follow: 0,
  viewer: 0,
  kinds: undefined,
  shape: DetectorShape.Sphere,
  centre: new Float64Array(3),
  half: new Float64Array(3),
  extent: 0,
  margin: 0,
  priority: 0,
  sweep: new Float64Array(3),
  swept: false,
  inner: createFrustum(),
  outer: createFrustum(),
  inputs: new Float64Array(inputCount).fill(NaN),
  viewpoint: undefined,
  viewVersion: 0,
  defaultMargin: NaN,
  sample: new Float64Array(4).fill(NaN),
  velocity: new Float64Array(3),
  refreshedAt: new Float64Array(3),
  refreshed: false,
  faulty: false,
  tooManyCells: false,
})

export const takesKind = ({ kinds }: Zone, kind: number): boolean =>
  !kinds || (kind < kinds.length && kinds[kind] === 1)

const along = new Float64Array(3)

/** Half the slope of the squared distance to a box, at fraction `t` of the sweep. Leaves that point in `along`. */
function slopeAt({ centre, sweep }: Zone, boxes: Float64Array, at: number, t: number): number {
  let slope = 0
  for (let axis = 0; axis < 3; axis++) {
    const value = centre[axis] + sweep[axis] * t
    along[axis] = value
    slope += sweep[axis] * (value - Math.min(Math.max(value, boxes[at + axis]), boxes[at + axis + 3]))
  }
  return slope
}

/** The distance is convex along the sweep, and its slope is linear between the box's faces: find that slope's zero. */
function sweptSquared(zone: Zone, boxes: Float64Array, at: number): number {
  let low = 0
  let high = 1
  let lowSlope = slopeAt(zone, boxes, at, 0)
  let highSlope = lowSlope < 0 ? slopeAt(zone, boxes, at, 1) : 0
  if (highSlope > 0) {
    for (let face = 0; face < 6; face++) {
      const t = (boxes[at + face] - zone.centre[face % 3]) / zone.sweep[face % 3]
      if (!(t > low && t < high)) continue
      const slope = slopeAt(zone, boxes, at, t)
      if (slope < 0) {
        low = t
        lowSlope = slope
      } else {
        high = t
        highSlope = slope
      }
    }
    slopeAt(zone, boxes, at, low + ((high - low) * lowSlope) / (lowSlope - highSlope))
  }
  return nearestSquared(boxes, at, along)
}

function boxReaches(zone: Zone, boxes: Float64Array, at: number, grown: boolean): boolean {
  const { centre, half, sweep } = zone
  let enter = 0
  let exit = 1
  for (let axis = 0; axis < 3; axis++) {
    const reach = half[axis] + (grown ? zone.margin : 0)
    const low = boxes[at + axis] - (centre[axis] + reach)
    const high = boxes[at + axis + 3] - (centre[axis] - reach)
    if (sweep[axis] === 0) {
      if (low > 0 || high < 0) return false
    } else {
      enter = Math.max(enter, Math.min(low / sweep[axis], high / sweep[axis]))
      exit = Math.min(exit, Math.max(low / sweep[axis], high / sweep[axis]))
    }
  }
  return enter <= exit
}

/** UNREACHED, IN_MARGIN or IN_SHAPE. */
export function reachOf(zone: Zone, boxes: Float64Array, at: number): number {
  if (zone.shape === DetectorShape.Sphere) {
    const squared = zone.swept ? sweptSquared(zone, boxes, at) : nearestSquared(boxes, at, zone.centre)
    const grown = zone.extent + zone.margin
    return +(squared <= grown * grown) + +(squared <= zone.extent * zone.extent)
  }
  if (zone.shape === DetectorShape.Box) {
    return boxReaches(zone, boxes, at, true) ? IN_MARGIN + +boxReaches(zone, boxes, at, false) : UNREACHED
  }
  if (classifyBox(zone.outer, boxes, at, zone.outer.mask) === OUTSIDE) return UNREACHED
  return classifyBox(zone.inner, boxes, at, zone.inner.mask) === OUTSIDE ? IN_MARGIN : IN_SHAPE
}

/** One bit for each of up to BATCH boxes from `first` on that a zone or its margin reaches. */
export function reachedBits(zone: Zone, boxes: Float64Array, first: number, length: number): number {
  const { centre } = zone
  const limit = (zone.extent + zone.margin) * (zone.extent + zone.margin)
  let bits = 0
  if (zone.shape === DetectorShape.Sphere && !zone.swept) {
    for (let i = 0; i < length; i++) bits |= +(nearestSquared(boxes, (first + i) * 6, centre) <= limit) << i
  } else for (let i = 0; i < length; i++) bits |= +(reachOf(zone, boxes, (first + i) * 6) !== UNREACHED) << i
  return bits
}

function covers(zone: Zone, boxes: Float64Array, at: number): boolean {
  const { centre, half } = zone
  if (zone.shape === DetectorShape.Sphere) return furthestSquared(boxes, at, centre) < zone.extent * zone.extent
  if (zone.shape === DetectorShape.View) return classifyBox(zone.inner, boxes, at, zone.inner.mask) === 0
  for (let axis = 0; axis < 3; axis++) {
    if (boxes[at + axis] < centre[axis] - half[axis] || boxes[at + axis + 3] > centre[axis] + half[axis]) return false
  }
  return true
}

function descend(store: TreeStore, node: number, zone: Zone, parentCovered: boolean, found: IdList): void {
  const { nodes, nodeBoxes, children, fanout } = store
  if (!parentCovered && reachOf(zone, nodeBoxes, node * 6) === UNREACHED) return
  const covered = parentCovered || covers(zone, nodeBoxes, node * 6)
  if (nodes[node * NODE_STRIDE + COUNT]) push(found, node * 2 + +covered)
  if (!nodes[node * NODE_STRIDE + CHILD_COUNT]) return
  for (let c = node * fanout; c < (node + 1) * fanout; c++)
    if (children[c]) descend(store, children[c], zone, covered, found)
}

/** Lists the occupied nodes that a zone reaches, each as node × 2, plus 1 if it lies wholly in the shape. */
export function findNodes(store: TreeStore, zone: Zone, found: IdList): IdList {
  if (beginQuery(store, found)) descend(store, ROOT, zone, false, found)
  return found
}
