// Where a ground texture's tiles hold anything but zeros, so that the ground elsewhere can be drawn without reading it.

import type { Clipmap } from '../features/ground-textures/state.js'
import { NO_CELLS } from '../kernels/interest/cells.js'
import type { Rectangle } from '../kernels/spatial/rectangle.js'
import { NO_TEXELS, TEXEL_SIDE, TILE_TEXELS } from '../kernels/terrain/texels.js'

/** A mask has a bit for each square of this many texels along a side, and a number for each row of them. */
const GRAIN = 4
const BITS = TILE_TEXELS / GRAIN
/** An area is judged by the levels down to the one at which it is this many texels wide. Coarser ones only blur it. */
const FEWEST_TEXELS = 32
const masks = /* @__PURE__ */ new WeakMap<Uint8ClampedArray, Uint16Array>()
const FULL = /* @__PURE__ */ new Uint16Array(BITS).fill(0xffff)

/** For each level, and each place in its window, row by row. */
export type Masks = (Uint16Array | undefined)[]

/** Undefined for a blank tile. One that is late may hold anything. */
export function maskOf(texels: Uint8ClampedArray | undefined): Uint16Array | undefined {
  if (!texels) return FULL
  if (texels === NO_TEXELS) return undefined
  const known = masks.get(texels)
  if (known) return known
  const mask = new Uint16Array(BITS)
  for (let row = 0; row < TILE_TEXELS; row++) {
    for (let column = 0; column < TILE_TEXELS; column++) {
      const at = (row * TEXEL_SIDE + column) * 4
      if (texels[at] | texels[at + 1] | texels[at + 2] | texels[at + 3])
        mask[Math.floor(row / GRAIN)] |= 1 << Math.floor(column / GRAIN)
    }
  }
  masks.set(texels, mask)
  return mask
}

/** The bounds are in bits from the mask's corner, and may lie outside it. */
function hasBitsIn(mask: Uint16Array, left: number, near: number, right: number, far: number): boolean {
  const columns = (2 << Math.min(right, BITS - 1)) - (1 << Math.max(left, 0))
  for (let row = Math.max(near, 0); row <= Math.min(far, BITS - 1); row++) if (mask[row] & columns) return true
  return false
}

export function isBlankIn(clipmap: Clipmap, byPlace: Masks, area: Rectangle): boolean {
  const { frame, windows, texture } = clipmap
  const tiles = texture.size / TILE_TEXELS
  for (let level = 0; level < windows.length; level++) {
    const { column, row, held } = windows[level]
    if (held === NO_CELLS) continue
    const texel = frame.spacing * (1 << level)
    // The filter reaches one texel further.
    const left = Math.floor(((area.left - frame.originU) / texel - 1) / GRAIN) - column * BITS
    const near = Math.floor(((area.near - frame.originV) / texel - 1) / GRAIN) - row * BITS
    const right = Math.floor(((area.right - frame.originU) / texel + 1) / GRAIN) - column * BITS
    const far = Math.floor(((area.far - frame.originV) / texel + 1) / GRAIN) - row * BITS
    for (let j = Math.max(Math.floor(near / BITS), 0); j < tiles && j * BITS <= far; j++) {
      for (let i = Math.max(Math.floor(left / BITS), 0); i < tiles && i * BITS <= right; i++) {
        const mask = byPlace[(level * tiles + j) * tiles + i]
        if (mask && hasBitsIn(mask, left - i * BITS, near - j * BITS, right - i * BITS, far - j * BITS)) return false
      }
    }
    // A level fades into the next over the outer half of its window, at the most.
    const isInside = Math.min(left, near) >= (tiles / 4) * BITS && Math.max(right, far) < ((tiles * 3) / 4) * BITS
    if (isInside && area.right - area.left <= FEWEST_TEXELS * texel) return true
  }
  return true
}
