// The cameras, what each sees, and the Visible tags that follow the first of them.

import { addComponent, observe, onAdd, onRemove, removeComponent } from 'bitecs'
import { resetFields } from '../../../components/store.js'
import { Visible } from '../../../components/tags.js'
import type { Viewer } from '../../../components/viewer.js'
import { viewerComponent } from '../../core/components.js'
import { type Context, wasReset } from '../../core/context.js'
import { refuseEntity } from '../../core/entities.js'
import { defineFeature, use } from '../../core/features.js'
import type { Hiding } from '../../core/hiding.js'
import { dropHidden, hiding } from '../../core/hiding.js'
import { expectSystem } from '../../core/systems.js'
import { watch } from '../../core/tracking.js'
import { UNBOUNDED, upAxis } from '../../kernels/spatial/axes.js'
import { boxesTouch } from '../../kernels/spatial/box.js'
import { columnMeets } from '../../kernels/spatial/frustum.js'
import { ROOT } from '../../kernels/spatial/tree-store.js'
import { checkViewpoint, type Stance, type Viewpoint } from '../../kernels/spatial/viewpoint.js'
import { withRoom } from '../../util/arrays.js'
import { checkPositive } from '../../util/checks.js'
import { IdList, push } from '../../util/id-list.js'
import { addToSet, createIdSet, type IdSet, inSet, membersOf, removeFromSet } from '../../util/id-set.js'
import { type Bounds, bounding } from './bounds.js'
import { findBoundsInView, stillTreeOf } from './bounds-tree.js'

export interface ViewerState {
  readonly eid: number
  /** Names the present view, among all views of all viewers: equal serials mean that nothing needs culling again. */
  serial: number
  viewpoint: Viewpoint | undefined
  version: number
  /** Where it stands and how large it sees things, and a serial for that. Turning changes neither. */
  readonly lod: Stance
  stance: number
  /** The entities in view, what they were worked out from, and a serial for that result. */
  readonly seen: IdList
  seenView: number
  seenBounds: number
  seenSerial: number
}

export interface Viewers {
  readonly bounds: Bounds
  readonly hiding: Hiding
  readonly Viewer: Viewer
  /** Oldest first. */
  readonly list: ViewerState[]
  /** The entities with bounds that have `Visible`, whoever gave it. */
  readonly tagged: IdSet
  /** The serial of the list that the tags follow; -1 once the game has changed one. */
  taggedSerial: number
  /** Those that have come into view in this pass, and by entity the last pass that found it in view. */
  readonly shown: IdList
  shownIn: Uint32Array
  pass: number
}

let lastSerial = 0

export function findViewer(viewers: Viewers | undefined, eid: number): ViewerState | undefined {
  for (let i = 0; viewers && i < viewers.list.length; i++) if (viewers.list[i].eid === eid) return viewers.list[i]
  return undefined
}

/** The eye is worked out from a matrix, which may be float32. A turn moves it by up to this share of its coordinates. */
const EYE_ROUNDING = 4e-7

function readStance(viewer: ViewerState, { eye, orthographic, pixelScale, viewportHeight }: Viewpoint): void {
  const { lod } = viewer
  // A millimetre at most, in metres: far from the origin a matrix must be float64, and a small step is a real one.
  const slack = Math.min((Math.abs(eye[0]) + Math.abs(eye[1]) + Math.abs(eye[2])) * EYE_ROUNDING, 1e-3)
  let same = orthographic === lod.orthographic && viewportHeight === lod.viewportHeight
  same &&= Math.abs(pixelScale - lod.pixelScale) <= pixelScale * EYE_ROUNDING
  for (let axis = 0; axis < 3; axis++) same &&= orthographic || Math.abs(eye[axis] - lod.eye[axis]) <= slack
  if (same) return
  lod.eye.set(eye)
  lod.orthographic = orthographic
  lod.pixelScale = pixelScale
  lod.viewportHeight = viewportHeight
  viewer.stance = ++lastSerial
}

/** A viewer's viewpoint, with its `serial` brought up to date. */
export function viewpointOf({ Viewer }: Viewers, viewer: ViewerState): Viewpoint {
  const viewpoint = Viewer.viewpoint[viewer.eid]
  if (!viewpoint || viewpoint !== viewer.viewpoint || viewpoint.version !== viewer.version) {
    viewer.viewpoint = checkViewpoint(viewpoint)
    viewer.version = viewpoint.version
    viewer.serial = ++lastSerial
    readStance(viewer, viewpoint)
  }
  return viewpoint
}

/** The viewer whose levels of detail another one draws: itself, if it has `detail`, or else the primary one. */
export const detailViewerOf = ({ Viewer, list }: Viewers, viewer: ViewerState): ViewerState =>
  Viewer.detail[viewer.eid] ? viewer : list[0]

export function pixelErrorOf({ Viewer }: Viewers, { eid }: ViewerState): number {
  const pixelError = Viewer.pixelError[eid]
  if (!(pixelError > 0 && pixelError < Infinity)) checkPositive('Viewer.pixelError', pixelError)
  return pixelError
}

/** A viewer by its entity, or the primary one. */
export const chosenViewer = (viewers: Viewers, eid: number | undefined): ViewerState | undefined =>
  eid === undefined ? viewers.list[0] : (findViewer(viewers, eid) ?? refuseEntity('viewer', eid, 'addViewer'))

/** The entities that a viewer sees. They are looked up again only when the view or the bounds have changed. */
export function seenBy(viewers: Viewers, viewer: ViewerState): IdList {
  const { bounds } = viewers
  const viewpoint = viewpointOf(viewers, viewer)
  if (viewer.seenView === viewer.serial && viewer.seenBounds === bounds.version) return viewer.seen
  viewer.seenView = viewer.serial
  viewer.seenBounds = bounds.version
  viewer.seenSerial = ++lastSerial
  const seen = dropHidden(viewers.hiding, findBoundsInView(bounds, viewpoint.frustum, viewer.seen))
  const up = upAxis(bounds.context.settings.up)
  const { boxes } = bounds
  const tree = stillTreeOf(bounds)
  // A grid's cell is unbounded in height.
  for (let i = tree.nodeBoxes[ROOT * 6 + up + 3] >= UNBOUNDED / 4 ? seen.count - 1 : -1; i >= 0; i--) {
    const at = seen.ids[i] * 6
    if (
      boxes[at + up + 3] < UNBOUNDED / 4 ||
      (boxesTouch(boxes, at, viewpoint.bounds) && columnMeets(viewpoint.frustum, boxes, at, up))
    )
      continue
    seen.ids[i] = seen.ids[--seen.count]
  }
  return seen
}

const NOTHING = new IdList()

function setTag(viewers: Viewers, eid: number, visible: boolean): void {
  const { world } = viewers.bounds.context
  if (visible) {
    addToSet(viewers.tagged, eid)
    addComponent(world, eid, Visible)
  } else {
    removeFromSet(viewers.tagged, eid)
    removeComponent(world, eid, Visible)
  }
}

/** Makes the tags agree with what the primary viewer sees. Only those that differ are touched. */
export function tagVisible(viewers: Viewers): void {
  const { list, tagged, shown, bounds } = viewers
  const seen = list.length > 0 ? seenBy(viewers, list[0]) : NOTHING
  const serial = list.length > 0 ? list[0].seenSerial : 0
  if (serial === viewers.taggedSerial) return
  viewers.taggedSerial = serial
  viewers.shownIn = withRoom(viewers.shownIn, bounds.members.places.length)
  const { shownIn } = viewers
  const pass = ++viewers.pass
  // Observers of the tag may query or remove entities, so the newcomers are listed before any tag changes.
  shown.count = 0
  for (let i = 0, { ids, count } = seen; i < count; i++) {
    const eid = ids[i] | 0
    shownIn[eid] = pass
    if (!inSet(tagged, eid)) push(shown, eid)
  }
  for (let i = tagged.count - 1; i >= 0; i--) {
    if (i < tagged.count && shownIn[tagged.ids[i]] !== pass) setTag(viewers, tagged.ids[i], false)
  }
  for (let i = 0; i < shown.count; i++) if (inSet(bounds.members, shown.ids[i])) setTag(viewers, shown.ids[i], true)
}

function observeTags(context: Context, viewers: Viewers): void {
  const { world } = context
  const { tagged, bounds } = viewers
  const changed = (eid: number, has: boolean): void => {
    if (has === inSet(tagged, eid)) return
    if (!has) removeFromSet(tagged, eid)
    if (!inSet(bounds.members, eid)) return
    if (has) addToSet(tagged, eid)
    // Without a viewer there is nothing to go by, and the game's own tags stand.
    if (viewers.list.length > 0) viewers.taggedSerial = -1
  }
  viewers.hiding.listeners.push((eid, hidden) => {
    bounds.version++
    if (hidden) removeComponent(world, eid, Visible)
  })
  const observers = [
    observe(world, onAdd(Visible), (eid: number) => changed(eid, true)),
    observe(world, onRemove(Visible), (eid: number) => changed(eid, false)),
  ]
  context.teardown.push(() => {
    for (const stop of observers) stop()
    if (!wasReset(context)) for (const eid of membersOf(tagged)) removeComponent(world, eid, Visible)
  })
}

export const viewing = /* @__PURE__ */ defineFeature((context): Viewers => {
  const tracked = use(context, viewerComponent)
  const viewers: Viewers = {
    bounds: use(context, bounding),
    hiding: use(context, hiding),
    Viewer: tracked.component,
    list: [],
    tagged: createIdSet(),
    taggedSerial: 0,
    shown: new IdList(),
    shownIn: new Uint32Array(0),
    pass: 0,
  }
  const { list } = viewers
  watch(
    tracked,
    (eid) =>
      list.push({
        eid,
        serial: 0,
        viewpoint: undefined,
        version: 0,
        lod: { eye: new Float64Array(3), orthographic: false, pixelScale: 0, viewportHeight: 0 },
        stance: 0,
        seen: new IdList(),
        seenView: 0,
        seenBounds: 0,
        seenSerial: 0,
      }),
    (eid) => {
      list.splice(list.indexOf(findViewer(viewers, eid) as ViewerState), 1)
      resetFields(viewers.Viewer, eid)
    },
  )
  observeTags(context, viewers)
  expectSystem(context, {
    name: 'frustumCull',
    neededBy: 'a Viewer and entities with SpatialBounds',
    installedBy: 'addViewer',
    isNeeded: () => list.length > 0 && viewers.bounds.members.count > 0,
  })
  return viewers
})
