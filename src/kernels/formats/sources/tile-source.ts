import { refuseForeign } from '../files.js'
import { heightsOfPixels } from '../heightmap/colours.js'
import type { Grid, HeightmapOptions } from '../heightmap/heightmap.js'
import { readPng } from '../heightmap/png.js'
import { decodeWebp, isWebp } from '../heightmap/webp.js'
import type { LandscapeSource } from './heightmap-source.js'
import { ENCODINGS, MOST_TILE, openTileSet, type TileSourceOptions } from './tile-set.js'

type Decode = (encoding: HeightmapOptions['encoding']) => Grid

async function decoderOf(bytes: Uint8Array): Promise<Decode> {
  const reading = { ...MOST_TILE, warn() {} }
  if (!isWebp(bytes)) {
    refuseForeign(bytes)
    return (encoding) => readPng(bytes, { ...reading, encoding })
  }
  const { width, height, ...pixels } = await decodeWebp(bytes, MOST_TILE.maxSamples)
  return (encoding) => ({ width, height, heights: heightsOfPixels(pixels, { ...reading, encoding }) })
}

function encodingIn(decode: Decode): TileSourceOptions['encoding'] {
  const { heights } = decode(undefined)
  const found = ENCODINGS.find((encoding) =>
    decode(encoding).heights.every((height, i) => Object.is(height, heights[i])),
  )
  if (!found) throw new Error("it is grey. If it holds heights in colour, pass encoding: 'terrain-rgb' or 'terrarium'")
  return found
}

/** A folder of z/x/y tiles in Web Mercator as a landscape's source. It reads the tile at the origin first, for its size. */
export async function tileSource(template: string, options: TileSourceOptions): Promise<LandscapeSource> {
  let encoding = options?.encoding
  const { spacing, extent, sample } = await openTileSet('tileSource', template, options, async (bytes) => {
    const decode = await decoderOf(bytes)
    encoding ??= encodingIn(decode)
    const { width, height, heights } = decode(encoding)
    return { width, height, values: heights }
  })
  return { spacing, extent, heights: (grid, signal) => sample(grid, signal) }
}
