// Oracles. Cameras and plane tests come from three.js, so that they share no code with the library.
import { Viewpoint } from 'nearlands'
import { Box3, Frustum, Matrix4, OrthographicCamera, PerspectiveCamera, Vector3 } from 'three'

export const listOf = (hits) => Array.from(hits.ids.subarray(0, hits.count))
export const sorted = (ids) => (ids.ids ? listOf(ids) : [...ids]).sort((a, b) => a - b)

export function slotsOf(ranges) {
  const slots = []
  for (let i = 0; i < ranges.count; i += 2) for (let s = ranges.ids[i]; s < ranges.ids[i + 1]; s++) slots.push(s)
  return slots
}

export const boxAround = (x, y, z, half) => [x - half, y - half, z - half, x + half, y + half, z + half]
export const touches = (a, b) => [0, 1, 2].every((i) => a[i] <= b[i + 3] && a[i + 3] >= b[i])
export const gapTo = (box, point) => Math.hypot(...point.map((p, i) => Math.max(box[i] - p, 0, p - box[i + 3])))

/** A camera at `eye` that looks at `target`. `zoom` is the height of an orthographic view. */
export function look(
  eye,
  target,
  { up = 'z', fov = 60, near = 0.5, far = 1e5, zoom, height = 720, viewpoint = new Viewpoint() } = {},
) {
  const camera = zoom
    ? new OrthographicCamera(-zoom * 0.75, zoom * 0.75, zoom / 2, -zoom / 2, near, far)
    : new PerspectiveCamera(fov, 1.5, near, far)
  camera.up.set(0, +(up === 'y'), +(up === 'z'))
  camera.position.set(...eye)
  camera.lookAt(...target)
  camera.updateMatrixWorld()
  const matrix = new Matrix4().multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse)
  const frustum = new Frustum().setFromProjectionMatrix(matrix)
  const sees = (box) => frustum.intersectsBox(new Box3().setFromArray(box))
  const seesPoint = (point) => frustum.containsPoint(new Vector3(...point))
  return { viewpoint: viewpoint.set(matrix.elements, height), sees, seesPoint, camera, matrix, eye }
}
