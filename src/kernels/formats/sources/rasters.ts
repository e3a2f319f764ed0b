// Answers a landscape's request from an image that comes in blocks, and from its coarser copies.
import type { GridRequest } from '../../terrain/pyramid/source.js'
import type { Block } from './block-cache.js'

export interface Raster {
  readonly width: number
  readonly height: number
  readonly blockWidth: number
  readonly blockHeight: number
  /** Its last column lies beside its first, as round the Earth. */
  readonly wraps?: boolean
  /** Row by row, with NaN for voids. Undefined where there is none. */
  blockAt(column: number, row: number, signal: AbortSignal): Promise<Block>
}

const AT_ONCE = 6

/** For places along one axis, in shares of the image: the two pixels around each, and the weight of the second. */
function neighboursOf(shares: readonly number[], length: number, blockLength: number, wraps = false) {
  // Snapped, so that two tiles ask for the very same place on the row that they share.
  const places = shares
    .map((share) => Math.round((share * length - 0.5) * 4096) / 4096)
    .map((place) => (wraps ? place - Math.floor(place / length) * length : Math.min(Math.max(place, 0), length - 1)))
  const pixels = places.flatMap((place) => [Math.floor(place), Math.ceil(place) % length])
  const byBlock = new Map<number, number[]>()
  for (const [i, pixel] of pixels.entries())
    byBlock.set(Math.floor(pixel / blockLength), [...(byBlock.get(Math.floor(pixel / blockLength)) ?? []), i])
  return { pixels, weights: places.map((place) => place % 1), byBlock: [...byBlock] }
}

/** The four pixels around each sample, NaN where one is missing, and their weights. */
interface Gathered {
  readonly count: number
  pixelAt(sample: number, corner: number): number
  weightAt(sample: number, corner: number): number
}

/** Undefined if none of the blocks is there. */
async function gather(
  raster: Raster,
  across: readonly number[],
  down: readonly number[],
  signal: AbortSignal,
): Promise<Gathered | undefined> {
  const { blockWidth, blockHeight } = raster
  const [xs, ys] = [
    neighboursOf(across, raster.width, blockWidth, raster.wraps),
    neighboursOf(down, raster.height, blockHeight),
  ]
  const side = xs.pixels.length
  const pixels = new Float64Array(side * ys.pixels.length).fill(NaN)
  const due = ys.byBlock.flatMap((rows) => xs.byBlock.map((columns) => [columns, rows]))
  let found = false
  const work = async (): Promise<void> => {
    for (let next = due.pop(); next; next = due.pop()) {
      const [[column, is], [row, js]] = next
      const block = await raster.blockAt(column, row, signal)
      found ||= block !== undefined
      for (const j of block ? js : [])
        for (const i of is)
          pixels[j * side + i] = (block as NonNullable<Block>)[
            (ys.pixels[j] % blockHeight) * blockWidth + (xs.pixels[i] % blockWidth)
          ]
    }
  }
  await Promise.all(Array.from({ length: Math.min(AT_ONCE, due.length) }, work))
  if (!found) return undefined
  const columns = across.length
  return {
    count: columns * down.length,
    pixelAt: (at, k) => pixels[(Math.floor(at / columns) * 2 + (k >> 1)) * side + (at % columns) * 2 + (k & 1)],
    weightAt(at, k) {
      const [x, y] = [xs.weights[at % columns], ys.weights[Math.floor(at / columns)]]
      return (k & 1 ? x : 1 - x) * (k >> 1 ? y : 1 - y)
    },
  }
}

/** Bilinear among the pixels that are no voids. */
function mixHeights({ count, pixelAt, weightAt }: Gathered): Float32Array {
  return new Float32Array(count).map((_, at) => {
    let [sum, total] = [0, 0]
    for (let k = 0; k < 4; k++) {
      const height = pixelAt(at, k)
      const weight = Number.isNaN(height) ? 0 : weightAt(at, k)
      sum += weight && weight * height
      total += weight
    }
    return sum / total
  })
}

/** The same for four channels. A pixel counts by its alpha, so the black under a clear one does not seep out. */
function mixColours({ count, pixelAt, weightAt }: Gathered): Float32Array {
  const out = new Float32Array(count * 4)
  for (let at = 0; at < count; at++) {
    let [total, alpha] = [0, 0]
    for (let k = 0; k < 4; k++) {
      const pixel = pixelAt(at, k)
      if (Number.isNaN(pixel)) continue
      const weight = weightAt(at, k) * (pixel >>> 24)
      for (let channel = 0; channel < 3; channel++) out[at * 4 + channel] += ((pixel >>> (channel * 8)) & 255) * weight
      total += weightAt(at, k)
      alpha += weight
    }
    for (let channel = 0; channel < 3; channel++) out[at * 4 + channel] /= alpha || 1
    out[at * 4 + 3] = alpha / (total || 1)
  }
  return out
}

/** A coarser picture makes up what a finer one lacks of its alpha. So a layer that is half clear at every zoom stays so. */
function fillColours(values: Float32Array, coarser: Float32Array): void {
  for (let at = 0; at < values.length; at += 4) {
    const alpha = coarser[at + 3]
    if (alpha <= values[at + 3]) continue
    const share = values[at + 3] / alpha
    for (let i = at; i < at + 3; i++) values[i] = values[i] * share + coarser[i] * (1 - share)
    values[at + 3] = alpha
  }
}

/** How the pixels of one sort become samples, and how a coarser raster fills their gaps. */
export interface Mixing {
  mix(gathered: Gathered): Float32Array
  hasGaps(values: Float32Array): boolean
  fill(values: Float32Array, coarser: Float32Array): void
}

const HEIGHTS: Mixing = {
  mix: mixHeights,
  hasGaps: (values) => values.includes(NaN),
  fill(values, coarser) {
    for (let i = 0; i < values.length; i++) if (Number.isNaN(values[i])) values[i] = coarser[i]
  },
}

export const COLOURS: Mixing = {
  mix: mixColours,
  hasGaps: (values) => values.some((value, i) => i % 4 === 3 && value < 254.5),
  fill: fillColours,
}

/**
 * Samples the first of `rasters`, which run from fine to coarse. A gap takes the next one's value, and at last 0.
 * `shareOf` turns metres east, and metres north, into shares of the image.
 */
export async function sampleRasters(
  rasters: readonly Raster[],
  { origin, spacing, samples, up }: GridRequest,
  shareOf: readonly [(east: number) => number, (north: number) => number],
  signal: AbortSignal,
  { mix, hasGaps, fill } = HEIGHTS,
): Promise<Float32Array | undefined> {
  const across = Array.from({ length: samples }, (_, i) => shareOf[0](origin.x + i * spacing))
  // Seen from above, north is +y with z up, and -z with y up.
  const down = across.map((_, j) => shareOf[1](up === 'z' ? origin.y + j * spacing : -origin.z - j * spacing))
  const sample = async (raster: Raster): Promise<Float32Array | undefined> => {
    const gathered = await gather(raster, across, down, signal)
    return gathered && mix(gathered)
  }
  const values = await sample(rasters[0])
  for (let next = 1; next < rasters.length && values && hasGaps(values); next++) {
    const coarser = await sample(rasters[next])
    if (coarser) fill(values, coarser)
  }
  return values?.map((value) => value || 0)
}
