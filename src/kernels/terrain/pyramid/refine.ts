// Which nodes are wanted, and how far each has eased in.

import { type IdList, push } from '../../../util/id-list.js'
import { nearestSquared } from '../../spatial/box.js'
import { classifyBox, type Frustum, OUTSIDE } from '../../spatial/frustum.js'
import { EMPTY, HELD, isLeafTile, OUTSIDE_EXTENT, type Pyramid } from './pyramid.js'

/** What asks for detail. */
export interface DetailView {
  readonly eye: Float64Array
  /** Pixels for one unit at distance 1, or in an orthographic view at any distance; and that over the pixel error. */
  pixelScale: number
  sharpness: number
  orthographic: boolean
  frustum: Frustum
  /** The box around that. */
  bounds: Float64Array
}

/** What one pass found. */
export interface Refinement {
  /** The nodes whose children are wanted and not there. */
  readonly missing: IdList
  /** The slots of the tiles that nothing needs any more, finest first. */
  readonly spare: IdList
  /** How many nodes have a t that is on its way, and how many are wanted or held with their children there. */
  easing: number
  served: number
  /** The share of the ease that this frame takes. It comes in here because a float argument would be boxed as garbage. */
  share: number
  /** The first view's pixels for one unit at distance 1 while its eye is in flight, or else 0. */
  flightScale: number
}

/** Once split, a node stays so down to this share of the pixel error; its children stay loaded down to the next. */
const KEEP_SPLIT = 0.8
const KEEP_LOADED = 0.6
/** By quadrant: which of its parent's nine neighbours touch a node's outer corner. The parent is its fourth support. */
const SUPPORTS = Int32Array.of(0, 1, 3, 1, 2, 5, 3, 6, 7, 5, 7, 8)
/** In flight an ease slows down, at most so many times, so that no point steps further than so many pixels a frame. */
const MOST_SLOWING = 8
const MOST_STEP = 0.35
const grown = new Float64Array(6)

/** Whether a view sees a node, or would if that were twice as wide. */
export function isNearView({ boxes }: Pyramid, node: number, { frustum, bounds }: DetailView): boolean {
  const margin = (boxes[node * 6 + 3] - boxes[node * 6]) / 2
  for (let axis = 0; axis < 3; axis++) {
    grown[axis] = boxes[node * 6 + axis] - margin
    grown[axis + 3] = boxes[node * 6 + axis + 3] + margin
    if (grown[axis] > bounds[axis + 3] || grown[axis + 3] < bounds[axis]) return false
  }
  return classifyBox(frustum, grown, 0, frustum.mask) !== OUTSIDE
}

/** How a node's error on screen compares: 3 above the pixel error, 2 above KEEP_SPLIT of it, 1 above KEEP_LOADED, or 0. */
function gradeOf(pyramid: Pyramid, node: number, views: readonly DetailView[]): number {
  let grade = 0
  for (let v = 0; v < views.length; v++) {
    const view = views[v]
    // A perspective view refines all round, so that turning shows no coarse ground. An orthographic one would load the world.
    if (view.orthographic && !isNearView(pyramid, node, view)) continue
    const size = pyramid.errors[node] * view.sharpness
    const squared = view.orthographic ? 1 : nearestSquared(pyramid.boxes, node * 6, view.eye)
    const own =
      +(size * size > squared) +
      +(size * size * KEEP_SPLIT ** -2 > squared) +
      +(size * size * KEEP_LOADED ** -2 > squared)
    if (own > grade) grade = own
  }
  return grade
}

function isSupported({ t, around }: Pyramid, node: number, parent: number): boolean {
  const at = (node & 3) * 3
  const first = parent * 9
  return (
    !parent ||
    t[parent] +
      t[around[first + SUPPORTS[at]]] +
      t[around[first + SUPPORTS[at + 1]]] +
      t[around[first + SUPPORTS[at + 2]]] ===
      4
  )
}

function ease(pyramid: Pyramid, node: number, rising: boolean, views: readonly DetailView[], found: Refinement): void {
  const { t, around, measured, boxes } = pyramid
  let { share } = found
  // Its t is in the weights of its neighbours' children too.
  for (let k = node * 9; found.flightScale > 0 && k < node * 9 + 9; k++) {
    const distance = views[0].orthographic ? 1 : Math.sqrt(nearestSquared(boxes, around[k] * 6, views[0].eye))
    const pixels = (measured[around[k]] * found.flightScale) / distance
    if (pixels * share > MOST_STEP) share = Math.max(MOST_STEP / pixels, found.share / MOST_SLOWING)
  }
  t[node] = rising ? Math.min(t[node] + share, 1) : Math.max(t[node] - share, 0)
  found.easing++
}

function refineNode(
  pyramid: Pyramid,
  node: number,
  grade: number,
  views: readonly DetailView[],
  found: Refinement,
): void {
  const { t, flags, wantedIn, pass, around } = pyramid
  const parent = pyramid.parents[node >> 2]
  const child = pyramid.children[node]
  const before = t[node]
  const wanted = grade === 3 || (grade === 2 && before > 0)
  const present = child !== 0 || (flags[node] & EMPTY) !== 0
  if (wanted || flags[node] & HELD) {
    wantedIn[node] = pass
    if (present) found.served++
    else push(found.missing, node)
  }
  if (wanted ? before < 1 && present && isSupported(pyramid, node, parent) : before > 0)
    ease(pyramid, node, wanted, views, found)
  if (parent && (wanted || before > 0)) {
    wantedIn[parent] = pass
    for (let k = (node & 3) * 3, end = k + 3; k < end; k++) wantedIn[around[parent * 9 + SUPPORTS[k]]] = pass
  } else if (child && before === 0 && grade === 0 && wantedIn[node] !== pass && isLeafTile(pyramid, child))
    push(found.spare, child)
}

/** One frame of the rule. It goes from fine to coarse, since a node is wanted for the sake of those that it supports. */
export function refine(pyramid: Pyramid, views: readonly DetailView[], found: Refinement): void {
  pyramid.pass++
  found.missing.count = found.spare.count = found.easing = found.served = 0
  const { t, children, flags, wantedIn, pass } = pyramid
  for (let level = 1; level <= pyramid.top; level++) {
    const { ids, count } = pyramid.byLevel[level]
    for (let i = 0; i < count; i++) {
      for (let node = ids[i] << 2, end = node + 4; node < end; node++) {
        if (flags[node] & OUTSIDE_EXTENT) continue
        const grade = wantedIn[node] === pass ? 3 : gradeOf(pyramid, node, views)
        // Most nodes are leaves at rest, with nothing to do.
        if (grade === 3 || (children[node] | flags[node]) !== 0 || t[node] > 0)
          refineNode(pyramid, node, grade, views, found)
      }
    }
  }
  if (found.easing > 0 && found.share > 0) pyramid.version++
}

/** Whether a tile differs from its parent's surface by more than some pixels, for any view. */
export function showsIn(pyramid: Pyramid, slot: number, views: readonly DetailView[], pixels: number): boolean {
  const parent = pyramid.parents[slot]
  if (!parent) return true
  for (let v = 0; v < views.length; v++) {
    const size = (pyramid.measured[parent] * views[v].pixelScale) / pixels
    if (size * size > (views[v].orthographic ? 1 : nearestSquared(pyramid.boxes, parent * 6, views[v].eye))) return true
  }
  return false
}
