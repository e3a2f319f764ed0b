// Cameras, and the shadow cameras of lights, as viewers.

import type { World } from 'bitecs'
import {
  type ArrayCamera,
  type Camera,
  type DirectionalLight,
  Matrix4,
  type PerspectiveCamera,
  type PointLight,
  type SpotLight,
  Vector2,
  Vector3,
  WebGPUCoordinateSystem,
} from 'three'
import { addViewer, type ViewerOptions, Viewpoint } from '../../api/index.js'
import { refuse } from '../../util/checks.js'
import { renew, tie } from '../bound.js'
import { type Eye, viewOf } from './view.js'

const viewProjection = new Matrix4()
/** To a depth of -1 to 1: from one of 1 to 0, and from one of 0 to 1. */
const FROM_REVERSED = /* @__PURE__ */ new Matrix4().makeScale(1, 1, -2).setPosition(0, 0, 1)
const FROM_WEBGPU = /* @__PURE__ */ new Matrix4().makeScale(1, 1, 2).setPosition(0, 0, -1)
const [size, place] = [new Vector2(), new Vector3()]

/**
 * Returns a viewer that follows a camera, or a light's shadow camera. Add the game's own camera first. An `ArrayCamera`
 * gets a viewer for each of its cameras, and the first is returned.
 */
export function addCamera(
  world: World,
  source: Camera | DirectionalLight | SpotLight | PointLight,
  options?: ViewerOptions,
): number {
  const { eyes, eyeList, backend } = viewOf(world)
  const { cameras } = (source ?? {}) as ArrayCamera
  if (cameras && !(backend.splitsArrayCameras && cameras.length > 0))
    refuse(
      'the camera',
      source.type,
      'a single one, or on WebGLRenderer an ArrayCamera with some. Render each view by itself',
    )
  if (cameras) return cameras.map((camera) => addCamera(world, camera, options))[0]
  const light =
    source && ['isDirectionalLight', 'isSpotLight', 'isPointLight'].some((is) => is in source)
      ? (source as SpotLight)
      : undefined
  const camera = light?.shadow.camera ?? (source as Camera)
  if (!camera?.isCamera) refuse('the camera', source?.type ?? source, 'a camera, or a directional, spot or point light')
  const viewpoint = new Viewpoint()
  const eye = { camera, light, viewpoint, viewer: addViewer(world, viewpoint, options) }
  tie(renew(eyes), eye.viewer, eye, () => true)
  eyeList.push(eye)
  return eye.viewer
}

/** Writes `viewProjection`. One camera draws all six faces of a point light's shadow, so that sees the cube around it. */
function readEye({ camera, light }: Eye): void {
  ;(light ?? camera).updateWorldMatrix(true, false)
  if (light && 'isPointLight' in light) {
    const scale = 1 / (light.distance || light.shadow.camera.far)
    viewProjection.makeScale(scale, scale, -scale)
    viewProjection.setPosition(place.setFromMatrixPosition(light.matrixWorld).applyMatrix4(viewProjection).negate())
    return
  }
  if (light) {
    light.target.updateWorldMatrix(true, false)
    light.shadow.camera.updateProjectionMatrix()
    light.shadow.updateMatrices(light)
  }
  viewProjection.multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse)
  // A renderer changes a camera's range of depth when it first draws with it.
  if (camera.reversedDepth) viewProjection.premultiply(FROM_REVERSED)
  else if (camera.coordinateSystem === WebGPUCoordinateSystem) viewProjection.premultiply(FROM_WEBGPU)
}

/** A system. Run it before `updateNearlands`, once the cameras and the lights are in place. */
export function syncCameras<W extends World>(world: W): W {
  const { eyes, eyeList, renderer } = viewOf(world)
  renew(eyes)
  for (let i = 0; i < eyeList.length; i++) {
    const { camera, light, viewpoint } = eyeList[i]
    const { viewport } = camera as PerspectiveCamera
    const height = viewport ? viewport.w / renderer.getPixelRatio() : renderer.getSize(size).y
    readEye(eyeList[i])
    viewpoint.set(viewProjection.elements, light ? light.shadow.mapSize.y : height)
  }
  return world
}
