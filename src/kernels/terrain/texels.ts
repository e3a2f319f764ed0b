// A ground texture's tiles: what is asked of its source, and how stamps and paint lie over the answer.

import { refuse } from '../../util/checks.js'
import { fromGround } from '../spatial/axes.js'
import { grow } from '../spatial/rectangle.js'
import { type Edits, readDifferences } from './pyramid/edits.js'
import type { Frame } from './pyramid/pyramid.js'
import type { GridRequest } from './pyramid/source.js'
import { areaOfGrid, forEachStamped, piecesIn, type StampTree } from './stamps.js'

/** Gives `samples`² × 4 bytes, row by row, or undefined where it has nothing this fine. */
export type TexelSource = (
  grid: GridRequest,
  signal: AbortSignal,
) => ArrayLike<number> | undefined | PromiseLike<ArrayLike<number> | undefined>

export const TILE_TEXELS = 64
/** A tile has the next one's first row and column too, so its children can be worked out from it alone. */
export const TEXEL_SIDE = TILE_TEXELS + 1
const TILE_BYTES = TEXEL_SIDE * TEXEL_SIDE * 4
/** Shared by all tiles that have nothing. */
export const NO_TEXELS: Uint8ClampedArray = /* @__PURE__ */ new Uint8ClampedArray(TILE_BYTES)

export interface TexelPlace {
  readonly level: number
  readonly column: number
  readonly row: number
}

export function requestTexels(
  { up, originU, originV, spacing }: Frame,
  { level, column, row }: TexelPlace,
): GridRequest {
  const side = TILE_TEXELS * spacing * 2 ** level
  const origin = fromGround(up, originU + column * side, originV + row * side, 0)
  return { origin, spacing: spacing * 2 ** level, samples: TEXEL_SIDE, level, up }
}

/** Checks and copies a source's answer. */
export function readTexels({ origin, level }: GridRequest, answer: unknown): Uint8ClampedArray | undefined {
  if (answer === undefined) return undefined
  if (typeof answer === 'object' && (answer as ArrayLike<number>)?.length === TILE_BYTES)
    return new Uint8ClampedArray(answer as ArrayLike<number>)
  const name = `the result of texels at level ${level} from (${origin.x}, ${origin.y}, ${origin.z})`
  return refuse(name, answer, `an array of ${TEXEL_SIDE}² × 4 = ${TILE_BYTES} bytes, or undefined`)
}

/** One quadrant of a tile at twice its resolution. */
export function enlargeTexels(coarse: Uint8ClampedArray, right: number, far: number): Uint8ClampedArray {
  if (coarse === NO_TEXELS) return coarse
  const out = new Uint8ClampedArray(TILE_BYTES)
  for (let j = 0, at = 0; j < TEXEL_SIDE; j++) {
    for (let i = 0; i < TEXEL_SIDE; i++) {
      const first = (((far * TILE_TEXELS + j) >> 1) * TEXEL_SIDE + ((right * TILE_TEXELS + i) >> 1)) * 4
      const [along, across] = [(i & 1) * 4, (j & 1) * TEXEL_SIDE * 4]
      for (let from = first; from < first + 4; from++)
        out[at++] = (coarse[from] + coarse[from + along] + coarse[from + across] + coarse[from + along + across]) / 4
    }
  }
  return out
}

/** `base` itself where no stamp paints the texture of this name. */
export function stampTexels(
  stamps: StampTree | undefined,
  name: string,
  frame: Frame,
  { level, column, row }: TexelPlace,
  base: Uint8ClampedArray,
): Uint8ClampedArray {
  if (!stamps) return base
  const spacing = frame.spacing * 2 ** level
  const [firstColumn, firstRow] = [column * TILE_TEXELS, row * TILE_TEXELS]
  const grid = { originU: frame.originU, originV: frame.originV, spacing, firstColumn, firstRow, side: TEXEL_SIDE }
  const blur = level > 0 ? spacing : 0
  const area = grow(areaOfGrid(grid), blur)
  const pieces = piecesIn(stamps, area, ({ paint }) => Object.hasOwn(paint, name))
  if (pieces.length === 0) return base
  const out = base.slice()
  forEachStamped(pieces, grid, blur, ({ paint }, at, weight) => {
    const rgba = paint[name]
    for (let k = 0; k < 4; k++) out[at * 4 + k] += (rgba[k] - out[at * 4 + k]) * weight
  })
  return out
}

/** `base` itself where nothing was painted. `channels` holds the differences of r, g, b and a. */
export function paintTexels(
  channels: readonly { readonly edits: Edits }[],
  { level, column, row }: TexelPlace,
  base: Uint8ClampedArray,
): Uint8ClampedArray {
  let out = base
  for (let k = 0; k < 4; k++) {
    const differences = readDifferences(channels[k].edits, level, column * TILE_TEXELS, row * TILE_TEXELS, TEXEL_SIDE)
    if (!differences) continue
    if (out === base) out = base.slice()
    for (let at = 0; at < differences.length; at++) out[at * 4 + k] += differences[at] || 0
  }
  return out
}
