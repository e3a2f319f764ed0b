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

/** A right-handed turn about the up axis takes the first of these towards the second. By the index of up, which is the third. */
const AXES = [[], [2, 0, 1], [0, 1, 2]]

/** Writes all of a matrix but its translation. `lean` is the share of the slope's angle that it takes. */
export function writeLeaning(out: Float32Array, at: number, up: number, lean: number, pose: Pose): void {
  const axes = AXES[up]
  const rise = Math.sqrt(pose.slopeU ** 2 + pose.slopeV ** 2)
  const angle = Math.atan(rise) * lean
  const away = rise && -Math.sin(angle) / rise
  const a = (axes[0] === 0 ? pose.slopeU : pose.slopeV) * away
  const b = (axes[1] === 0 ? pose.slopeU : pose.slopeV) * away
  const c = Math.cos(angle)
  const cos = Math.cos(pose.turn) * pose.scale
  const sin = Math.sin(pose.turn) * pose.scale
  tiltAxes(a, b, c)
  for (let k = 0; k < 3; k++) {
    out[at + axes[0] * 4 + axes[k]] = cos * tilted[k] + sin * tilted[3 + k]
    out[at + axes[1] * 4 + axes[k]] = cos * tilted[3 + k] - sin * tilted[k]
    out[at + up * 4 + axes[k]] = (k === 0 ? a : k === 1 ? b : c) * pose.scale
  }
}

/** Writes into `out` the scale and the turn of a plant's transform, in either layout. */
export function readPose<Out extends Pick<Pose, 'scale' | 'turn'>>(
  transforms: Float32Array,
  at: number,
  stride: number,
  up: number,
  out: Out,
): Out {
  if (stride === 5) return Object.assign(out, { scale: transforms[at + 3], turn: transforms[at + 4] })
  const axes = AXES[up]
  const upright = at + up * 4
  const scale = Math.sqrt(transforms[upright] ** 2 + transforms[upright + 1] ** 2 + transforms[upright + 2] ** 2)
  tiltAxes(
    transforms[upright + axes[0]] / scale,
    transforms[upright + axes[1]] / scale,
    transforms[upright + up] / scale,
  )
  let cos = 0
  let sin = 0
  for (let k = 0; k < 3; k++) {
    cos += transforms[at + axes[0] * 4 + axes[k]] * tilted[k]
    sin += transforms[at + axes[0] * 4 + axes[k]] * tilted[3 + k]
  }
  out.scale = scale
  out.turn = (Math.atan2(sin, cos) + Math.PI * 2) % (Math.PI * 2)
  return out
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
    out[i * 16 + 15] = 1
  }
  return out
}
