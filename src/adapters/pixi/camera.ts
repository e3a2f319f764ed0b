// A viewer and a detector that go wherever the view does.
import { addComponent, removeEntity, type World } from 'bitecs'
import { addDetector, addViewer, componentsOf, frustumCull, Viewpoint } from '../../api/index.js'
import { checkFinite, checkOptions, checkPositive, refuse, show } from '../../util/checks.js'
import { misuse, NearlandsError } from '../../util/error.js'
import { checkLive, createTies, endAll, tie } from '../bound.js'
import { stageOf } from './bindings.js'
import { HALF_A_FLOOR } from './floors.js'
import type { Picture } from './painter.js'

export interface CameraOptions {
  /** An entity with a position. */
  follow: number
  /** The screen's pixels for one of the world's. Default 1. */
  zoom?: number
}

/** As shares of the screen's longer side: how far past each edge things are drawn, and loaded. */
const DRAWN_BEYOND = 0.08
const LOADED_BEYOND = 0.16

/**
 * Has the view follow an entity, and keeps what is around the screen loaded, on that entity's floor. `screen` is
 * `app.screen`. Returns a new entity with the components `Viewer` and `Camera`, which goes when what it follows does.
 */
export function addCamera(
  world: World,
  screen: { readonly width: number; readonly height: number },
  options: CameraOptions,
): number {
  const stage = stageOf<Picture>(world)
  checkOptions('addCamera', options, ['follow', 'zoom'])
  checkFinite('screen.width', screen?.width, 0)
  checkFinite('screen.height', screen.height, 0)
  checkLive(world, options.follow)
  let zoom = checkPositive('zoom', options.zoom ?? 1)
  const { position, up, onError } = stage.ties.options
  if (stage.aimCamera) misuse('this world has a camera already. Remove its entity first, or write Camera.follow')
  if (up !== 'z' || stage.isProjected)
    misuse("addCamera looks down on x and y. It needs up: 'z', and attachPixi without project")
  const placeOf = (eid: number): number[] => [position.x[eid], position.y[eid], position.z?.[eid] ?? 0]
  let at = placeOf(options.follow)
  if (!at.every(Number.isFinite))
    refuse(`the position of entity ${options.follow}`, at, 'set before a camera follows it')

  const { Camera, Detector } = componentsOf(world)
  const viewpoint = new Viewpoint()
  const camera = addViewer(world, viewpoint)
  addComponent(world, camera, Camera)
  Camera.follow[camera] = options.follow
  Camera.zoom[camera] = zoom
  // A margin counts in z too, where a wide one would keep the last floor in reach.
  const detector = addDetector(world, {
    at: { x: at[0], y: at[1] },
    size: [1, 1, HALF_A_FLOOR * 2],
    margin: HALF_A_FLOOR / 2,
  })
  const endings = createTies<() => void>(world, (end) => end())
  let followed = 0
  let hasDetector = true
  let hasEnded = false
  tie(
    endings,
    detector,
    () => (hasDetector = false),
    () => true,
  )
  const end = (): void => {
    hasEnded = true
    stage.aimCamera = stage.floor = undefined
    endings.unobserve?.()
    if (hasDetector) removeEntity(world, detector)
  }
  tie(endings, camera, end, () => true)
  stage.onEnd.push(() => endAll(endings))

  function readComponent(): void {
    const [follow, wanted] = [Camera.follow[camera], Camera.zoom[camera]]
    if (wanted > 0 && wanted < Infinity) zoom = wanted
    else
      onError(new NearlandsError('misuse', `Camera.zoom was set to ${show(wanted)}. Use a number above 0`), undefined)
    Camera.zoom[camera] = zoom
    const goWithIt = (): void => {
      if (!hasEnded && Camera.follow[camera] === follow) removeEntity(world, camera)
      // Its id may be another entity's by the next frame.
      else if (followed === follow) followed = 0
    }
    if (follow && follow !== followed) tie(endings, follow, goWithIt, () => true)
    followed = follow
    if (follow && placeOf(follow).every(Number.isFinite)) at = placeOf(follow)
  }

  stage.aimCamera = () => {
    readComponent()
    const [x, y, z] = at
    const [width, height] = [screen.width / zoom, screen.height / zoom]
    const drawn = Math.max(width, height) * DRAWN_BEYOND
    const { bounds } = viewpoint
    const wasCulled =
      bounds[0] > x - width / 2 || bounds[1] > y - height / 2 || bounds[3] < x + width / 2 || bounds[4] < y + height / 2
    const { view } = stage.scene
    view.scale.set(zoom, zoom)
    view.position.set(Math.round(screen.width / 2 - x * zoom), Math.round(screen.height / 2 - y * zoom))
    viewpoint.setRect(
      x - width / 2 - drawn,
      y - height / 2 - drawn,
      width + drawn * 2,
      height + drawn * 2,
      (height + drawn * 2) * zoom,
    )
    stage.floor = z
    // After a jump, this frame's culling was for another place.
    if (wasCulled) frustumCull(world)
    if (!hasDetector) return
    Detector.x[detector] = x
    Detector.y[detector] = y
    Detector.z[detector] = z
    Detector.sizeX[detector] = width + Math.max(width, height) * LOADED_BEYOND * 2
    Detector.sizeY[detector] = height + Math.max(width, height) * LOADED_BEYOND * 2
  }
  stage.aimCamera()
  return camera
}
