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
}

/** A right-handed turn about the up axis takes the first of these towards the second. By the index of up, which is the third. */
const AXES = [[], [2, 0, 1], [0, 1, 2]]

/** Scratch: a plant's scale, and the cosine and the sine of its turn times that. */
const turned = new Float64Array(3)

/** Reads `turned` from a leaning matrix. */
function readTurn(transforms: Float32Array, at: number, up: number): void {
  const axes = AXES[up]
  const upright = at + up * 4
  const x = transforms[upright + axes[0]]
  const y = transforms[upright + axes[1]]
  const z = transforms[upright + up]
  const scale = Math.sqrt(x * x + y * y + z * z)
  tiltAxes(x / scale, y / scale, z / scale)
  turned[0] = scale
  turned[1] = turned[2] = 0
  for (let k = 0; k < 3; k++) {
    turned[1] += transforms[at + axes[0] * 4 + axes[k]] * tilted[k]
    turned[2] += transforms[at + axes[0] * 4 + axes[k]] * tilted[3 + k]
  }
}

/** Scratch: the plant's own up, as parts along the first axis, the second and up. */
const upright = new Float64Array(3)

/** Writes `upright`. `lean` is the share of the slope's angle that a plant takes. */
function findUpright(up: number, lean: number, slopeU: number, slopeV: number): void {
  const axes = AXES[up]
  const rise = Math.sqrt(slopeU * slopeU + slopeV * slopeV)
  // The tangent of its tilt. Most plants take all of the slope, which needs no trigonometry.
  const tangent = lean === 1 ? rise : Math.tan(Math.atan(rise) * lean)
  upright[2] = 1 / Math.sqrt(1 + tangent * tangent)
  const away = rise && (-tangent * upright[2]) / rise
  upright[0] = (axes[0] === 0 ? slopeU : slopeV) * away
  upright[1] = (axes[1] === 0 ? slopeU : slopeV) * away
}

/** Writes all of a matrix but its translation, from `turned` and `upright`. */
function writeLeaning(out: Float32Array, at: number, up: number): void {
  const axes = AXES[up]
  tiltAxes(upright[0], upright[1], upright[2])
  for (let k = 0; k < 3; k++) {
    out[at + axes[0] * 4 + axes[k]] = turned[1] * tilted[k] + turned[2] * tilted[3 + k]
    out[at + axes[1] * 4 + axes[k]] = turned[1] * tilted[3 + k] - turned[2] * tilted[k]
    out[at + up * 4 + axes[k]] = upright[k] * turned[0]
  }
}

/** A tilt of less than this, in radians, is left as it is. */
const LEAST_TILT = 1e-3

/** Leans a plant for another slope, and keeps its scale and its turn. Returns whether that tilted it. */
export function leanAgain(
  transforms: Float32Array,
  at: number,
  up: number,
  lean: number,
  slopeU: number,
  slopeV: number,
): boolean {
  findUpright(up, lean, slopeU, slopeV)
  readTurn(transforms, at, up)
  const offFirst = upright[0] * turned[0] - transforms[at + up * 4 + AXES[up][0]]
  const offSecond = upright[1] * turned[0] - transforms[at + up * 4 + AXES[up][1]]
  if (Math.abs(offFirst) + Math.abs(offSecond) < turned[0] * LEAST_TILT) return false
  writeLeaning(transforms, at, up)
  return true
}

/** The scale and the turn of a plant's transform, in either layout. */
export function poseOf(transforms: Float32Array, at: number, stride: number, up: number): Pose {
  if (stride === 5) return { scale: transforms[at + 3], turn: transforms[at + 4] }
  readTurn(transforms, at, up)
  return { scale: turned[0], turn: (Math.atan2(turned[2], turned[1]) + Math.PI * 2) % (Math.PI * 2) }
}

/** Where the x of an instance's place lies among its floats. */
export const placeIn = (stride: number): number => (stride === 5 ? 0 : 12)

/** Transforms in the 'point' layout as leaning matrices. `slopes` has two numbers for each. */
export function leanAll(points: Float32Array, slopes: ArrayLike<number>, up: number, lean: number): Float32Array {
  const count = points.length / 5
  const out = new Float32Array(count * 16)
  for (let i = 0; i < count; i++) {
    turned[0] = points[i * 5 + 3]
    turned[1] = Math.cos(points[i * 5 + 4]) * turned[0]
    turned[2] = Math.sin(points[i * 5 + 4]) * turned[0]
    findUpright(up, lean, slopes[i * 2], slopes[i * 2 + 1])
    writeLeaning(out, i * 16, up)
    for (let axis = 0; axis < 3; axis++) out[i * 16 + 12 + axis] = points[i * 5 + axis]
    out[i * 16 + 15] = 1
  }
  return out
}
