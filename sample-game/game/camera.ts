// A tilted camera that always looks north.
import type { Vector } from 'nearlands'

export const NEAREST_ZOOM = 7
export const FIRST_ZOOM = 40
export const FURTHEST_ZOOM = 2600
/** Above the hero's feet. */
export const FOCUS_HEIGHT = 1.7
const FIELD_OF_VIEW = 0.8

export interface Camera {
  /** What it looks at. */
  focus: Vector
  eye: Vector
  /** The distance asked for, and the one that it has eased to, in metres. */
  zoom: number
  distance: number
  /** Radians below the horizon, and the part of that which lifts it over a hill. */
  pitch: number
  raised: number
  near: number
  far: number
  /** The screen, in CSS pixels. */
  width: number
  height: number
}

export const createCamera = (focus: Vector, zoom: number): Camera => ({
  focus: { ...focus },
  eye: { ...focus },
  zoom,
  distance: zoom,
  pitch: 0.6,
  raised: 0,
  near: 1,
  far: 1000,
  width: 1280,
  height: 720,
})

/** Screen heights for each unit of rise over distance, doubled. A tall screen gets a wider angle. */
const focalOf = ({ width, height }: Camera): number =>
  Math.min(Math.sqrt(width / height), 1) / Math.tan(FIELD_OF_VIEW / 2)

/** Projection × view, column-major, for positions that are measured so that the eye is at `eye`. */
export function writeMatrix(camera: Camera, eye: Vector, out: Float32Array | Float64Array): void {
  const { pitch, near, far } = camera
  const focal = focalOf(camera)
  const depthScale = (far + near) / (far - near)
  out.fill(0)
  out[0] = (focal * camera.height) / camera.width
  out[5] = focal * Math.sin(pitch)
  out[9] = focal * Math.cos(pitch)
  out[7] = Math.cos(pitch)
  out[11] = -Math.sin(pitch)
  out[6] = out[7] * depthScale
  out[10] = out[11] * depthScale
  for (let row = 0; row < 4; row++) out[12 + row] = -(out[row] * eye.x + out[4 + row] * eye.y + out[8 + row] * eye.z)
  out[14] -= (2 * far * near) / (far - near)
}

/** The direction from the eye through a place on the screen, in CSS pixels. It advances 1 along the view. */
export function rayThrough(camera: Camera, x: number, y: number): Vector {
  const scale = 2 / (camera.height * focalOf(camera))
  const up = (camera.height / 2 - y) * scale
  const [sin, cos] = [Math.sin(camera.pitch), Math.cos(camera.pitch)]
  return { x: (x - camera.width / 2) * scale, y: cos + up * sin, z: up * cos - sin }
}
