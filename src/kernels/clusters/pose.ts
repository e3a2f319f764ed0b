// How a prop is turned and scaled: from what the game gives to an instance's floats.

import { checkOptions, refuse } from '../../util/checks.js'
import { misuse } from '../../util/error.js'
import type { Vector } from '../spatial/box.js'

export type Quaternion = Vector & { w: number }

export interface PropPose {
  /** About the up axis, in radians. Default 0. */
  turn?: number
  /** In place of `turn`: any rotation, as an object or as `[x, y, z, w]`. */
  quaternion?: Quaternion | readonly number[]
  /** One number, or one for each axis. Default 1. */
  scale?: number | Vector | readonly number[]
}

/** A checked pose. Its quaternion has the length 1, and `turn` is what that has of a turn about the up axis. */
export interface FullPose {
  readonly quaternion: number[]
  readonly scales: number[]
  turn: number
  /** It is upright and scaled evenly, so the 'point' layout can hold it. */
  isPoint: boolean
}

export const createFullPose = (): FullPose => ({
  quaternion: [0.5, 0.5, 0.5, 0.5],
  scales: [0.5, 0.5, 0.5],
  turn: 0.5,
  isPoint: true,
})

const AXES = ['x', 'y', 'z', 'w'] as const
/** A file's floats are rounded. */
const TOLERANCE = 1e-6
/** Any product of two such numbers is still a float32. */
const MOST_SCALE = 1e15

/** Returns whether `given` has a finite number for each place of `out`. */
function readParts(given: Partial<Quaternion> | readonly number[], out: number[]): boolean {
  const isList = Array.isArray(given)
  for (let i = 0; i < out.length; i++) {
    const part = isList ? given[i] : (given as Quaternion)?.[AXES[i]]
    if (!Number.isFinite(part)) return false
    out[i] = part
  }
  return !isList || given.length === out.length
}

function readScales(scale: PropPose['scale'] = 1, out: number[]): void {
  if (typeof scale === 'number') out.fill(scale)
  const isRead = typeof scale === 'number' || readParts(scale, out)
  if (!isRead || !out.every((part) => part !== 0 && Math.abs(part) < MOST_SCALE))
    refuse('scale', scale, 'a finite number other than 0, or one for each of x, y and z')
}

function readRotation({ turn, quaternion }: PropPose, up: number, out: FullPose): void {
  const parts = out.quaternion
  if (quaternion === undefined) {
    if (turn !== undefined && !Number.isFinite(turn)) refuse('turn', turn, 'a finite number')
    out.turn = (turn ?? 0) % (Math.PI * 2)
    parts.fill(0)
    parts[up] = Math.sin(out.turn / 2)
    parts[3] = Math.cos(out.turn / 2)
    return
  }
  if (turn !== undefined) misuse('a pose has both turn and quaternion. Give it one of them')
  const length = readParts(quaternion, parts) ? Math.hypot(...parts) : 0
  if (!(length > 0 && length < Infinity)) refuse('quaternion', quaternion, 'a finite x, y, z and w that are not all 0')
  for (let i = 0; i < 4; i++) parts[i] /= length
  out.turn = 2 * Math.atan2(parts[up], parts[3])
}

/** Throws for a bad pose. `up` is the up axis' number. */
export function readPose(given: PropPose, up: number, out: FullPose): void {
  checkOptions('a pose', given, ['turn', 'quaternion', 'scale'])
  readRotation(given, up, out)
  readScales(given.scale, out.scales)
  const { quaternion, scales } = out
  const tilt = Math.abs(quaternion[0]) + Math.abs(quaternion[3 - up])
  const unevenness = Math.abs(scales[1] / scales[0] - 1) + Math.abs(scales[2] / scales[0] - 1)
  out.isPoint = scales[0] > 0 && tilt < TOLERANCE && unevenness < TOLERANCE
}

/** Writes all of an instance but its place. */
export function writePose({ quaternion, scales, turn }: FullPose, stride: number, out: Float32Array, at: number): void {
  if (stride === 5) {
    out[at + 3] = scales[0]
    out[at + 4] = turn
    return
  }
  const [x, y, z, w] = quaternion
  const columns = [
    [1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)],
    [2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)],
    [2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)],
  ]
  for (let column = 0; column < 3; column++) {
    for (let row = 0; row < 3; row++) out[at + column * 4 + row] = columns[column][row] * scales[column]
    out[at + column * 4 + 3] = 0
  }
  out[at + 15] = 1
}
