// What an instance's floats mean, and the box that follows from them.

import { checkChoice, checkInteger, checkOptions, refuse } from '../../util/checks.js'
import { misuse } from '../../util/error.js'
import { UP_AXES, type UpAxis, upAxis } from '../spatial/axes.js'
import { type Box, checkPoint, isValidBox, type Point, readBox } from '../spatial/box.js'
import { RAY_END, type Ray } from '../spatial/ray.js'
import { LEVEL_OPTIONS, type LevelOptions, type LevelSettings, readLevels } from './levels.js'
import { type ClusterTreeOptions, readTreeSettings, TREE_OPTIONS, type TreeSettings } from './tree-build.js'

export interface InstanceSetOptions extends ClusterTreeOptions, LevelOptions {
  transforms: ArrayLike<number>
  /** 'matrix' (the default): 16 floats, column-major. 'point': x, y, z, scale, and the turn about the up axis in radians. */
  layout?: 'matrix' | 'point'
  /** The model's own box. */
  box: Box
  /** The same number of floats for each instance. */
  custom?: ArrayLike<number>
  /** That number. It is needed only where the set starts empty. */
  customStride?: number
  /** The axis that 'point' turns about. Default 'z'. */
  up?: UpAxis
  /** Transforms are relative to this, which keeps float32 precise far out. Default 0, 0, 0. */
  origin?: Point
}

export interface InstanceLayout extends TreeSettings, LevelSettings {
  readonly layout: 'matrix' | 'point'
  readonly stride: number
  readonly customStride: number
  readonly box: Float64Array
  readonly up: UpAxis
  readonly origin: Float64Array
}

const OPTIONS = [
  'transforms',
  'layout',
  'box',
  'custom',
  'customStride',
  'up',
  'origin',
  ...TREE_OPTIONS,
  ...LEVEL_OPTIONS,
]

export function readLayout(options: InstanceSetOptions): InstanceLayout {
  checkOptions('InstanceSet', options, OPTIONS)
  const { transforms, custom = [], origin = { x: 0, y: 0 } } = options
  const layout = checkChoice('layout', options.layout ?? 'matrix', ['matrix', 'point'])
  const stride = layout === 'matrix' ? 16 : 5
  if (typeof transforms?.length !== 'number')
    refuse('transforms', transforms, `an array of ${stride} floats for each instance`)
  const count = Math.floor(transforms.length / stride)
  if (transforms.length % stride !== 0) {
    const problem = `instance ${count} has ${transforms.length % stride} of its ${stride}`
    misuse(`transforms holds ${transforms.length} floats, so ${problem}. Check the layout, '${layout}'`)
  }
  const customStride = checkInteger(
    'customStride',
    options.customStride ?? (count && Math.ceil(custom.length / count)),
    0,
  )
  if (custom.length !== count * customStride) {
    const problem = `they end at instance ${Math.floor(custom.length / (customStride || 1))} of ${count}`
    misuse(`custom holds ${custom.length} floats; at ${customStride} each, ${problem}. Give each as many`)
  }
  checkPoint('origin', origin)
  return {
    ...readTreeSettings(options),
    layout,
    stride,
    customStride,
    box: readBox('box', options.box, new Float64Array(6)),
    ...readLevels(options),
    up: checkChoice('up', options.up ?? 'z', UP_AXES),
    origin: Float64Array.of(origin.x, origin.y, origin.z ?? 0),
  }
}

/** The three columns of the instance's linear part, then its translation. */
const affine = new Float64Array(12)

function readAffine({ layout, up }: InstanceLayout, transforms: Float32Array, at: number): void {
  if (layout === 'matrix') {
    for (let column = 0; column < 4; column++) {
      for (let row = 0; row < 3; row++) affine[column * 3 + row] = transforms[at + column * 4 + row]
    }
    return
  }
  // A right-handed turn about the up axis takes `first` towards `second`.
  const first = (upAxis(up) + 1) % 3
  const second = (first + 1) % 3
  const scale = transforms[at + 3]
  for (let i = 0; i < 9; i++) affine[i] = 0
  affine[(3 - first - second) * 4] = scale
  affine[first * 4] = affine[second * 4] = Math.cos(transforms[at + 4]) * scale
  affine[first * 3 + second] = Math.sin(transforms[at + 4]) * scale
  affine[second * 3 + first] = -affine[first * 3 + second]
  for (let axis = 0; axis < 3; axis++) affine[9 + axis] = transforms[at + axis]
}

/** Writes the world box of the transform at `at` (Arvo's method), or throws, naming the instance, if it is not finite. */
export function measureInstance(
  layout: InstanceLayout,
  transforms: Float32Array,
  at: number,
  instance: number,
  out: Float64Array,
  outAt: number,
): void {
  const { box, origin, stride } = layout
  let poison = 0
  for (let i = 0; i < stride; i++) poison += transforms[at + i] * 0
  readAffine(layout, transforms, at)
  for (let row = 0; row < 3; row++) {
    let centre = affine[9 + row] + origin[row]
    let half = 0
    for (let column = 0; column < 3; column++) {
      centre += affine[column * 3 + row] * (box[column] + box[column + 3]) * 0.5
      half += Math.abs(affine[column * 3 + row]) * (box[column + 3] - box[column]) * 0.5
    }
    out[outAt + row] = centre - half
    out[outAt + row + 3] = centre + half
  }
  if (poison === 0 && isValidBox(out, outAt)) return
  const floats = transforms.subarray(at, at + stride).join(', ')
  misuse(`the transform of instance ${instance} is [${floats}]. Give it finite numbers only`)
}

/** Writes a ray as the model of an instance sees it, with the same distances. A flattened instance gives NaN. */
export function rayInModel(layout: InstanceLayout, transforms: Float32Array, at: number, ray: Ray, out: Ray): void {
  readAffine(layout, transforms, at)
  // Each row of the inverse is the cross product of two columns, over the determinant.
  for (let row = 0; row < 3; row++) {
    const [first, second] = [((row + 1) % 3) * 3, ((row + 2) % 3) * 3]
    let [determinant, from, step] = [0, 0, 0]
    for (let axis = 0; axis < 3; axis++) {
      const [next, last] = [(axis + 1) % 3, (axis + 2) % 3]
      const cross = affine[first + next] * affine[second + last] - affine[first + last] * affine[second + next]
      determinant += cross * affine[row * 3 + axis]
      from += cross * (ray[axis] - layout.origin[axis] - affine[9 + axis])
      step += cross * ray[axis + 3]
    }
    out[row] = determinant ? from / determinant : NaN
    out[row + 3] = determinant ? step / determinant : NaN
  }
  out[RAY_END] = ray[RAY_END]
}

/** Whether an instance turns its model inside out. */
export function isMirrored({ layout }: InstanceLayout, m: Float32Array, at: number): boolean {
  if (layout === 'point') return m[at + 3] < 0
  const x = m[at + 1] * m[at + 6] - m[at + 2] * m[at + 5]
  const y = m[at + 2] * m[at + 4] - m[at] * m[at + 6]
  const z = m[at] * m[at + 5] - m[at + 1] * m[at + 4]
  return x * m[at + 8] + y * m[at + 9] + z * m[at + 10] < 0
}

/** The length of the instance's longest axis. */
export function scaleOf({ layout }: InstanceLayout, transforms: Float32Array, at: number): number {
  if (layout === 'point') return Math.abs(transforms[at + 3])
  let most = 0
  for (let i = at; i < at + 12; i += 4)
    most = Math.max(most, transforms[i] ** 2 + transforms[i + 1] ** 2 + transforms[i + 2] ** 2)
  return Math.sqrt(most)
}
