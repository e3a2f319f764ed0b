// A plant that leans with the ground: turned about the up axis, and then tilted the shortest way.

/** Scratch: the two ground axes after the tilt, as parts along the first axis, the second and up. */
const tilted = new Float64Array(6)

/** `a`, `b` and `c` are the same parts of the plant's own up. */
function tiltAxes(a: number, b: number, c: number): void {
  tilted[0] = 1 - (a * a) / (1 + c)
  tilted[1] = tilted[3] = (-a * b) / (1 + c)
  tilted[2] = -a
  tilted[4] = 1 - (b * b) / (1 + c)
  tilted[5] = -b
}

export interface Pose {
  scale: number
  turn: number
  /** The ground's rise for one unit along x, and along the other ground axis. */
  slopeU: number
  slopeV: number
}

/** Writes all of a matrix but its translation. `lean` is the share of the slope's angle that it takes. */
export function writeLeaning(out: Float32Array, at: number, up: number, lean: number, pose: Pose): void {
  // A right-handed turn about the up axis takes `first` towards `second`.
  const axes = [(up + 1) % 3, (up + 2) % 3, up]
  const rise = Math.hypot(pose.slopeU, pose.slopeV)
  const angle = Math.atan(rise) * lean
  const away = rise && -Math.sin(angle) / rise
  const [a, b] = axes.map((axis) => (axis === 0 ? pose.slopeU : pose.slopeV) * away)
  const [cos, sin] = [Math.cos(pose.turn), Math.sin(pose.turn)]
  tiltAxes(a, b, Math.cos(angle))
  for (let k = 0; k < 3; k++) {
    out[at + axes[0] * 4 + axes[k]] = (cos * tilted[k] + sin * tilted[3 + k]) * pose.scale
    out[at + axes[1] * 4 + axes[k]] = (cos * tilted[3 + k] - sin * tilted[k]) * pose.scale
    out[at + up * 4 + axes[k]] = (k === 0 ? a : k === 1 ? b : Math.cos(angle)) * pose.scale
  }
  out[at + 15] = 1
}

/** The scale and the turn of a plant's transform, in either layout. */
export function readPose(transforms: Float32Array, at: number, stride: number, up: number): [number, number] {
  if (stride === 5) return [transforms[at + 3], transforms[at + 4]]
  const axes = [(up + 1) % 3, (up + 2) % 3, up]
  const [first, upright] = [axes[0], up].map((column) => axes.map((axis) => transforms[at + column * 4 + axis]))
  const scale = Math.hypot(...upright)
  tiltAxes(upright[0] / scale, upright[1] / scale, upright[2] / scale)
  const [cos, sin] = [0, 3].map((from) => first.reduce((sum, part, k) => sum + part * tilted[from + k], 0))
  return [scale, (Math.atan2(sin, cos) + Math.PI * 2) % (Math.PI * 2)]
}

/** Where the x of an instance's place lies among its floats. */
export const placeIn = (stride: number): number => (stride === 5 ? 0 : 12)

/** Transforms in the 'point' layout as leaning matrices. `slopes` has two numbers for each. */
export function leanAll(points: Float32Array, slopes: ArrayLike<number>, up: number, lean: number): Float32Array {
  const out = new Float32Array((points.length / 5) * 16)
  for (let i = 0; i < points.length / 5; i++) {
    const pose = { scale: points[i * 5 + 3], turn: points[i * 5 + 4], slopeU: slopes[i * 2], slopeV: slopes[i * 2 + 1] }
    writeLeaning(out, i * 16, up, lean, pose)
    out.set(points.subarray(i * 5, i * 5 + 3), i * 16 + 12)
  }
  return out
}
