// What asks the landscapes for detail.

import { distance } from '../../kernels/interest/shape.js'
import { pixelErrorOf, type Viewers, viewpointOf } from '../visibility/viewers.js'
import type { Views } from './land.js'

/** An eye has moved suddenly if it goes this many times as far as in the frame before. */
const JUMP_RATIO = 10

export function readViews(viewers: Viewers, views: Views): void {
  const { list, keys } = views
  let count = 0
  let changed = false
  let stride = 0
  let first = false
  for (let v = 0; v < viewers.list.length; v++) {
    const viewer = viewers.list[v]
    const viewpoint = viewpointOf(viewers, viewer)
    if ((v > 0 && !viewers.Viewer.detail[viewer.eid]) || viewpoint.version === 0) continue
    first ||= list.length === 0
    if (count === list.length)
      list.push({
        eye: new Float64Array(3),
        sharpness: 0.5,
        pixelScale: 0.5,
        orthographic: false,
        frustum: viewpoint.frustum,
        bounds: viewpoint.bounds,
      })
    const view = list[count]
    const sharpness = viewer.lod.pixelScale / pixelErrorOf(viewers, viewer)
    // What an orthographic view wants depends on where it looks too.
    const key = viewpoint.orthographic ? viewer.serial : viewer.stance
    changed ||= first || keys[count] !== key || view.sharpness !== sharpness
    if (count === 0 && !first) stride = distance(view.eye, viewpoint.eye)
    for (let axis = 0; axis < 3; axis++) view.eye[axis] = viewpoint.eye[axis]
    keys[count++] = key
    view.sharpness = sharpness
    view.pixelScale = viewer.lod.pixelScale
    view.orthographic = viewpoint.orthographic
    view.frustum = viewpoint.frustum
    view.bounds = viewpoint.bounds
  }
  if (changed || count < list.length) views.version++
  if (count < list.length) list.length = count
  views.leap = first ? Infinity : stride > views.stride * JUMP_RATIO ? stride : 0
  views.stride = stride
}

/** Whether a viewer has moved, come or gone since the last frame. */
export function viewsHaveChanged(viewers: Viewers, views: Views): boolean {
  const trial = {
    ...views,
    list: views.list.map((view) => ({ ...view, eye: view.eye.slice() })),
    keys: [...views.keys],
  }
  readViews(viewers, trial)
  return trial.version !== views.version
}
