// Heights of level 0, laid out and cut into triangles as Rapier takes them.

import { fromGround, upAxis } from '../../kernels/spatial/axes.js'
import type { Vector } from '../../kernels/spatial/box.js'
import type { Frame } from '../../kernels/terrain/pyramid/pyramid.js'
import type { SampleRange } from './finest.js'

/** The arguments of Rapier's `ColliderDesc.heightfield`, `setTranslation` and `setRotation`. */
export interface Heightfield {
  /** Cells, not samples, along the collider's own z and x. */
  rows: number
  columns: number
  /** Column by column. */
  heights: Float32Array
  scale: Vector
  position: Vector
  rotation: Vector & { w: number }
  /** The indices in `heights` of the holes. A height field cannot have any, so there it has the height of the ground beside them. */
  holes: number[]
}

/** `given` is row by row, and `holes` are indices in it. */
export function layOutHeightfield(frame: Frame, range: SampleRange, given: Float32Array, holes: number[]): Heightfield {
  const { up, originU, originV, spacing } = frame
  const [width, depth] = [range[2] - range[0], range[3] - range[1]]
  // Rapier's up is y. For z up its axes are turned in a circle, which keeps each cell's diagonal; a quarter turn would not.
  const turned = upAxis(up) === 2
  const [columns, rows] = turned ? [depth, width] : [width, depth]
  const placeOf = (at: number): number => (turned ? at : (at % (width + 1)) * (rows + 1) + Math.floor(at / (width + 1)))
  const heights = new Float32Array(given.length)
  for (let at = 0; at < given.length; at++) heights[placeOf(at)] = given[at]
  return {
    rows,
    columns,
    heights,
    scale: { x: columns * spacing, y: 1, z: rows * spacing },
    position: fromGround(up, originU + (range[0] + width / 2) * spacing, originV + (range[1] + depth / 2) * spacing, 0),
    rotation: turned ? { x: 0.5, y: 0.5, z: 0.5, w: 0.5 } : { x: 0, y: 0, z: 0, w: 1 },
    holes: holes.map(placeOf),
  }
}
