// Which nodes a view splits, and how far each has morphed. These are pure functions of the view and the node.
// Floats go in and out through the lens: one passed to or from a call that is not inlined would be boxed as garbage.
import { acrossAxis } from '../spatial/box.js'
import type { Viewpoint } from '../spatial/viewpoint.js'
import { HIGH, LOW, nodeAt, ROUGHNESS, segmentAt } from './roughness.js'
import type { TerrainData } from './terrain-data.js'

/** A view as one patch needs it. */
export interface Lens {
  /** Set it before `aimLens`. */
  pixelError: number
  /** The eye, from the patch's origin. */
  u: number
  v: number
  h: number
  /** The eye's ground offset across each border. */
  readonly across: Float64Array
  /** Added to a border's distances, to make up for the snapping in `aimLens`. */
  slack: number
  /** The focal length in pixels over the pixel error. */
  sharpness: number
  /** The distance of everything in an orthographic view, or 0. */
  fixedDistance: number
  /** The blend last worked out, which `morph` applies. */
  blend: number
}

export const createLens = (): Lens => ({
  pixelError: 0.5,
  u: 0.5,
  v: 0.5,
  h: 0.5,
  across: new Float64Array(4),
  slack: 0.5,
  sharpness: 0.5,
  fixedDistance: 0.5,
  blend: 0.5,
})

export function aimLens(lens: Lens, data: TerrainData, viewpoint: Viewpoint): void {
  const { eye, orthographic, pixelScale, viewportHeight } = viewpoint
  const eyeV = eye[acrossAxis(data.up)]
  lens.u = eye[0] - data.originU
  lens.v = eyeV - data.originV
  lens.h = eye[data.up === 'z' ? 2 : 1] - data.originH
  lens.sharpness = (orthographic ? viewportHeight : pixelScale) / lens.pixelError
  lens.fixedDistance = orthographic ? viewportHeight / pixelScale : 0
  // One patch's origin + size and the next one's origin may differ by a rounding error. Snapping makes them one number.
  lens.slack = 2 ** (Math.floor(Math.log2(data.spacing)) - 10)
  for (let side = 0; side < 4; side++) {
    const line = (side < 2 ? data.originV : data.originU) + (side & 1) * (data.samples - 1) * data.spacing
    lens.across[side] = (side < 2 ? eyeV : eye[0]) - Math.round(line / lens.slack) * lens.slack
  }
}

/** Sets `lens.blend`: above 0 where the node is active, and 1 where it has morphed all the way. */
export function nodeBlend(data: TerrainData, lens: Lens, level: number, i: number, j: number): void {
  const { nodes } = data
  const at = nodeAt(level, i, j)
  const width = (1 << (data.levels - level)) * data.spacing
  const reach = width * Math.max(lens.sharpness * nodes[at + ROUGHNESS], data.minResolution)
  let distance = lens.fixedDistance
  if (distance === 0) {
    const u = lens.u - (i + 0.5) * width
    const v = lens.v - (j + 0.5) * width
    const h = Math.max(nodes[at + LOW] - lens.h, lens.h - nodes[at + HIGH], 0)
    const squared = u * u + v * v + h * h
    distance = squared < reach * reach ? Math.sqrt(squared) : reach
  }
  lens.blend = Math.min(2 - (2 * distance) / reach, 1)
}

/** The same for a segment of a border. It never exceeds the blend of the node on either side. */
export function borderBlend(data: TerrainData, lens: Lens, side: number, level: number, i: number): void {
  const { borders } = data
  const at = segmentAt(data.levels, side, level, i)
  const width = (1 << (data.levels - level)) * data.spacing
  const reach = width * Math.max(lens.sharpness * borders[at + ROUGHNESS], data.minResolution)
  const along = (side < 2 ? lens.u : lens.v) - (i + 0.5) * width
  const across = lens.across[side]
  const h = Math.max(borders[at + LOW] - lens.h, lens.h - borders[at + HIGH], 0)
  const distance = lens.fixedDistance || Math.sqrt(along * along + across * across + h * h) + width / 2 + lens.slack
  lens.blend = level === 0 ? 1 : Math.min(2 - (2 * distance) / reach, 1)
}

/** The blend of the node or border segment beyond one side of a node, which limits that of the side's midpoint. */
export function blendBeyond(data: TerrainData, lens: Lens, level: number, i: number, j: number, side: number): void {
  const step = side & 1 ? 1 : -1
  const beyond = (side < 2 ? j : i) + step
  if (beyond < 0 || beyond === 1 << level) borderBlend(data, lens, side, level, side < 2 ? i : j)
  else nodeBlend(data, lens, level, side < 2 ? i : beyond, side < 2 ? beyond : j)
}

/** Writes at `at` a new vertex's height, from the mean of its two morphed endpoints towards that of its sample. */
export function morph(
  data: TerrainData,
  { blend }: Lens,
  sample: number,
  values: Float32Array,
  at: number,
  from: number,
  to: number,
): void {
  const height = data.heights[sample]
  const mean = (values[from] + values[to]) * 0.5
  values[at] = blend >= 1 ? height : mean + (height - mean) * blend
}
