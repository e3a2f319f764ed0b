// The descent that every cull shares. It lists the nodes at which it stopped; turning those into output is left to others.
import { furthestSquared, nearestSquared } from '../spatial/box.js'
import { classifyBoxes, createFrustum, type Frustum, OUTSIDE_BIT, passingBits } from '../spatial/frustum.js'
import type { Viewpoint } from '../spatial/viewpoint.js'
import { BATCH, IdList, lowestBit, reserve } from '../util/id-list.js'
import type { ClusterNodes } from './tree-build.js'

export interface Walk {
  /** Four numbers for each stop, in slot order: node, undecided planes, finest level, coarsest level. */
  readonly stops: IdList
  /** A stack of the plane masks of the siblings on the way down. */
  readonly masks: IdList
  /** Copies, so that the stops can be read later whatever the cameras have done since. */
  readonly frustum: Frustum
  readonly eye: Float64Array
  /** The square of each level's furthest distance. The level after the last is not drawn. */
  readonly limits: Float64Array
  /** The levels that anything can have: an orthographic view has just one. */
  finest: number
  coarsest: number
  /** The first node of the occlusion layer and the one after its last, while there is a test. */
  layerStart: number
  layerEnd: number
  occluded: ((box: Float64Array) => boolean) | undefined
  readonly box: Float64Array
}

export const STOP_STRIDE = 4
/** A view's height is divided twice on its way here, which can round it to just past a distance that it equals. */
const BELOW_ROUNDING = 1 - 1e-12

export const createWalk = (lodDistances: readonly number[]): Walk => ({
  stops: new IdList(),
  masks: new IdList(),
  frustum: createFrustum(),
  eye: new Float64Array(3),
  limits: Float64Array.from(lodDistances, (distance) => distance * distance),
  finest: 0,
  coarsest: 0,
  layerStart: 0,
  layerEnd: 0,
  occluded: undefined,
  box: new Float64Array(6),
})

/** One bit for each of up to BATCH instances from `first` on whose box has its centre within a level's limit. */
export function withinLevel(
  { eye, limits }: Walk,
  boxes: Float64Array,
  first: number,
  length: number,
  level: number,
): number {
  const eyeX = eye[0]
  const eyeY = eye[1]
  const eyeZ = eye[2]
  const limit = limits[level]
  let bits = 0
  for (let i = 0, at = Math.imul(first, 6); i < length; i = (i + 1) | 0, at = (at + 6) | 0) {
    const x = (boxes[at] + boxes[(at + 3) | 0]) * 0.5 - eyeX
    const y = (boxes[(at + 1) | 0] + boxes[(at + 4) | 0]) * 0.5 - eyeY
    const z = (boxes[(at + 2) | 0] + boxes[(at + 5) | 0]) * 0.5 - eyeZ
    bits |= +(x * x + y * y + z * z <= limit) << i
  }
  return bits
}

function addStop({ stops }: Walk, node: number, mask: number, finest: number, coarsest: number): void {
  const at = stops.count
  const ids = reserve(stops, at + STOP_STRIDE)
  ids[at] = node
  ids[at + 1] = mask
  ids[at + 2] = finest
  ids[at + 3] = coarsest
  stops.count = at + STOP_STRIDE
}

/** Most of a walk runs along one plane, within one level and below the occlusion layer. That needs no masks. */
function descendAlong(nodes: ClusterNodes, walk: Walk, first: number, end: number, plane: number, level: number): void {
  const { boxes, childStart, childEnd } = nodes
  for (let batch = first; batch < end; batch += BATCH) {
    const length = Math.min(end - batch, BATCH)
    const inside = passingBits(walk.frustum, boxes, batch, length, plane, 3)
    for (let rest = passingBits(walk.frustum, boxes, batch, length, plane, 0); rest !== 0; rest &= rest - 1) {
      const child = lowestBit(rest)
      const node = batch + child
      const mask = plane & (((inside >> child) & 1) - 1)
      if (childEnd[node] > 0 && mask !== 0) descendAlong(nodes, walk, childStart[node], childEnd[node], plane, level)
      else addStop(walk, node, mask, level, level)
    }
  }
}

function descend(
  nodes: ClusterNodes,
  walk: Walk,
  first: number,
  end: number,
  planes: number,
  from: number,
  to: number,
): void {
  const { boxes, childStart, childEnd } = nodes
  const { frustum, limits, eye, masks } = walk
  const base = masks.count
  masks.count = base + end - first
  classifyBoxes(frustum, boxes, first, end, planes, reserve(masks, masks.count), base)
  for (let node = first; node < end; node++) {
    const mask = masks.ids[base + node - first] | 0
    if (mask >= OUTSIDE_BIT) continue
    let finest = from
    let coarsest = to
    if (finest < coarsest) {
      const nearest = nearestSquared(boxes, node * 6, eye)
      const furthest = furthestSquared(boxes, node * 6, eye)
      while (finest < coarsest && nearest > limits[finest]) finest++
      while (finest < coarsest && furthest <= limits[coarsest - 1]) coarsest--
      if (finest === limits.length) continue
    }
    if (node >= walk.layerStart && node < walk.layerEnd && isOccluded(walk, boxes, node)) continue
    const simple = (mask & (mask - 1)) === 0 && finest === coarsest && node >= walk.layerStart
    if (childEnd[node] === 0 || (simple && mask === 0)) addStop(walk, node, mask, finest, coarsest)
    else if (simple) descendAlong(nodes, walk, childStart[node], childEnd[node], mask, finest)
    else descend(nodes, walk, childStart[node], childEnd[node], mask, finest, coarsest)
  }
  masks.count = base
}

function isOccluded(walk: Walk, boxes: Float64Array, node: number): boolean {
  for (let i = 0; i < 6; i++) walk.box[i] = boxes[node * 6 + i]
  return walk.occluded?.(walk.box) ?? false
}

/** Culls by `viewpoint`, and takes detail levels from `primary`. */
export function walkTree(nodes: ClusterNodes, walk: Walk, viewpoint: Viewpoint, primary: Viewpoint): void {
  const { limits, frustum } = walk
  frustum.planes.set(viewpoint.frustum.planes)
  frustum.corners.set(viewpoint.frustum.corners)
  frustum.mask = viewpoint.frustum.mask
  walk.eye.set(primary.eye)
  walk.finest = 0
  walk.coarsest = limits[limits.length - 1] === Infinity ? limits.length - 1 : limits.length
  if (primary.orthographic) {
    // Without an eye, the height of the view in world units stands for the distance.
    const distance = (primary.viewportHeight / primary.pixelScale) * BELOW_ROUNDING
    while (walk.finest < limits.length && distance * distance > limits[walk.finest]) walk.finest++
    walk.coarsest = walk.finest
  }
  const tested = walk.occluded !== undefined && nodes.occlusionLevel >= 0
  walk.layerStart = tested ? nodes.levelStarts[nodes.occlusionLevel] : 0
  walk.layerEnd = tested ? nodes.levelStarts[nodes.occlusionLevel + 1] : 0
  walk.stops.count = walk.masks.count = 0
  if (nodes.slotEnd.length > 0 && walk.finest < limits.length)
    descend(nodes, walk, 0, 1, frustum.mask, walk.finest, walk.coarsest)
}

/** Adds a half-open run to a list of them, merging it with the last one if they meet. */
export function appendRun(list: IdList, start: number, end: number): void {
  const { count } = list
  if (count > 0 && list.ids[count - 1] === start) list.ids[count - 1] = end
  else {
    const ids = reserve(list, count + 2)
    ids[count] = start
    ids[count + 1] = end
    list.count = count + 2
  }
}
