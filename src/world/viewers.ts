import { addComponent, addEntity, type World } from 'bitecs'
import { resetFields } from '../../components/store.js'
import { checkOptions, checkPositive } from '../spatial/checks.js'
import { IdList } from '../spatial/id-list.js'
import { findInView } from '../spatial/tree-query.js'
import { checkViewpoint, type Viewpoint } from '../spatial/viewpoint.js'
import { recordOf, refuseEntity, removeRecord, watch } from './entities.js'
import { stateOf, type WorldState } from './state.js'

export interface ViewerState {
  readonly eid: number
  /** Names the present view, among all views of all viewers: equal serials mean that nothing needs culling again. */
  serial: number
  viewpoint: Viewpoint | undefined
  version: number
  /** The entities in view, what they were worked out from, and a serial for that result. */
  readonly seen: IdList
  seenView: number
  seenBounds: number
  seenSerial: number
}

const DEFAULT_PIXEL_ERROR = 2
let lastSerial = 0

/** Returns a new entity. The oldest viewer is the primary one: it alone drives `Visible` and every level of detail. */
export function addViewer(world: World, viewpoint: Viewpoint, options: { pixelError?: number } = {}): number {
  const { Viewer } = stateOf(world).components
  checkViewpoint(viewpoint)
  checkOptions('addViewer', options, ['pixelError'])
  const pixelError = checkPositive('pixelError', options.pixelError ?? DEFAULT_PIXEL_ERROR)
  const eid = addEntity(world)
  addComponent(world, eid, Viewer)
  Viewer.viewpoint[eid] = viewpoint
  Viewer.pixelError[eid] = pixelError
  return eid
}

export function viewerOf(state: WorldState, eid: number): ViewerState {
  return recordOf(state.viewers, eid) ?? refuseEntity('viewer', eid, 'addViewer')
}

/** A viewer's viewpoint, with its `serial` brought up to date. */
export function viewpointOf(state: WorldState, viewer: ViewerState): Viewpoint {
  const viewpoint = state.components.Viewer.viewpoint[viewer.eid]
  if (!viewpoint || viewpoint !== viewer.viewpoint || viewpoint.version !== viewer.version) {
    viewer.viewpoint = checkViewpoint(viewpoint)
    viewer.version = viewpoint.version
    viewer.serial = ++lastSerial
  }
  return viewpoint
}

/** The entities that a viewer sees. They are looked up again only when the view or the bounds have changed. */
export function seenBy(state: WorldState, viewer: ViewerState): IdList {
  const viewpoint = viewpointOf(state, viewer)
  if (viewer.seenView === viewer.serial && viewer.seenBounds === state.bounds.version) return viewer.seen
  viewer.seenView = viewer.serial
  viewer.seenBounds = state.bounds.version
  viewer.seenSerial = ++lastSerial
  return findInView(state.bounds.tree, viewpoint.frustum, viewer.seen)
}

export function observeViewers(state: WorldState): void {
  const { Viewer } = state.components
  const added = (eid: number): void => {
    resetFields(Viewer, eid)
    Viewer.pixelError[eid] = DEFAULT_PIXEL_ERROR
    state.viewers.push({
      eid,
      serial: 0,
      viewpoint: undefined,
      version: 0,
      seen: new IdList(),
      seenView: 0,
      seenBounds: 0,
      seenSerial: 0,
    })
  }
  watch(state, Viewer, added, (eid) => {
    removeRecord(state.viewers, eid)
    resetFields(Viewer, eid)
  })
}
