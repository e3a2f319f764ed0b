import { messageOf } from '../../../util/checks.js'
import type { TexelSource } from '../../terrain/texels.js'
import { startsWith } from '../files.js'
import { type Image, isClear } from '../heightmap/colours.js'
import { decodePng } from '../heightmap/png.js'
import { decodeWebp, isWebp } from '../heightmap/webp.js'
import { COLOURS } from './rasters.js'
import { MOST_TILE, openTileSet, type Picture, type TileSourceOptions } from './tile-set.js'

/** Spread it into the options of `addGroundTexture`. */
export interface ImagerySource {
  texels: TexelSource
  spacing: number
  size: number
}

async function decodeJpeg(bytes: Uint8Array): Promise<Image> {
  const { decode } = (await import('jpeg-js')).default
  try {
    const limits = { maxResolutionInMP: MOST_TILE.maxSamples / 1e6, tolerantDecoding: false }
    return { ...decode(bytes, { ...limits, useTArray: true, formatAsRGBA: false }), channels: 3, bits: 8 }
  } catch (error) {
    throw new Error(`it is a JPEG image that is damaged, or larger than 2048 × 2048 (${messageOf(error)})`)
  }
}

async function decodeImage(bytes: Uint8Array): Promise<Image> {
  if (startsWith(bytes, '\xff\xd8')) return decodeJpeg(bytes)
  if (isWebp(bytes)) return decodeWebp(bytes, MOST_TILE.maxSamples, true)
  if (startsWith(bytes, '\x89PNG')) return decodePng(bytes, MOST_TILE.maxSamples)
  throw new Error('it is no PNG, JPEG or WebP image')
}

function packPixels(image: Image): Picture {
  const { width, height, data, channels, bits } = image
  const byteAt = (at: number): number => Math.round((data[at] * 255) / (2 ** bits - 1))
  const next = channels < 3 ? 0 : 1
  const values = new Uint32Array(width * height).map((_, i) => {
    const at = i * channels
    const alpha = channels % 2 === 0 ? byteAt(at + channels - 1) : isClear(image, at) ? 0 : 255
    return byteAt(at) | (byteAt(at + next) << 8) | (byteAt(at + next * 2) << 16) | (alpha << 24)
  })
  return { width, height, values }
}

/** A folder of z/x/y pictures in Web Mercator as a ground texture. It lines up with a `tileSource` that has the same origin. */
export async function imagerySource(template: string, options: TileSourceOptions): Promise<ImagerySource> {
  const decode = async (bytes: Uint8Array): Promise<Picture> => packPixels(await decodeImage(bytes))
  const { spacing, sample } = await openTileSet('imagerySource', template, options, decode)
  return { spacing, size: 1024, texels: (grid, signal) => sample(grid, signal, COLOURS) }
}
