// From an image's pixels to heights.
import { type Reading, TERRACES } from './heightmap.js'

export interface Pixels {
  readonly data: ArrayLike<number>
  /** 1 grey, 2 grey and alpha, 3 RGB, 4 RGBA. */
  readonly channels: number
  readonly bits: number
  /** The one colour that is transparent, in an image without alpha. */
  readonly transparent?: ArrayLike<number>
}

export interface Image extends Pixels {
  readonly width: number
  readonly height: number
}

type Encoding = NonNullable<Reading['encoding']>

export function isClear({ data, channels, transparent }: Pixels, at: number): boolean {
  if (channels % 2 === 0) return data[at + channels - 1] === 0
  if (!transparent) return false
  for (let channel = 0; channel < channels; channel++) if (data[at + channel] !== transparent[channel]) return false
  return true
}

/** On Earth, Terrain-RGB's red is 0 to 2 and Terrarium's 85 to 162; and red, the top digit, changes slowly. */
function encodingOf(pixels: Pixels): Encoding {
  const { data, channels, bits } = pixels
  let grey = true
  let least = Infinity
  let most = 0
  let steps = 0
  for (let at = 0, last = -1; channels >= 3 && at < data.length; at += channels) {
    const red = data[at]
    if (isClear(pixels, at) || red + data[at + 1] + data[at + 2] === 0) continue
    grey &&= red === data[at + 1] && red === data[at + 2]
    least = Math.min(least, red)
    most = Math.max(most, red)
    if (last >= 0) steps += Math.abs(red - last)
    last = red
  }
  if (grey) return 'grey'
  if (bits === 8 && most >= 1 && most <= 2) return 'terrain-rgb'
  if (bits === 8 && least >= 85 && most <= 162 && steps < (data.length / channels) * 2 + 64) return 'terrarium'
  throw new Error(
    "it is in colour, but fits neither Terrain-RGB nor Terrarium. If it is a heightmap, pass encoding: 'terrain-rgb', 'terrarium' or 'grey'",
  )
}

export function heightsOfPixels(pixels: Pixels, reading: Reading): Float32Array {
  const { data, channels, bits } = pixels
  const encoding = reading.encoding ?? encodingOf(pixels)
  if (encoding !== 'grey' && (channels < 3 || bits !== 8))
    throw new Error(`it is not 8-bit RGB, which the encoding '${encoding}' needs`)
  const clearIsVoid = reading.transparentVoids ?? encoding !== 'grey'
  const heights = new Float32Array(data.length / channels)
  let clear = 0
  let stretched = bits === 16
  for (let i = 0, at = 0; i < heights.length; i++, at += channels) {
    if (encoding === 'grey') {
      heights[i] = data[at]
      stretched &&= data[at] % 257 === 0
    } else {
      // Black is the lowest value of both encodings, kilometres under any sea: tile cutters use it for no data.
      const packed = data[at] * 65536 + data[at + 1] * 256 + data[at + 2] || NaN
      heights[i] = encoding === 'terrarium' ? packed / 256 - 32768 : (packed - 100_000) / 10
    }
    if (!isClear(pixels, at)) continue
    clear++
    if (clearIsVoid) heights[i] = NaN
  }
  if (encoding === 'grey' && (bits <= 8 || (stretched && heights.some((value) => value !== heights[0]))))
    reading.warn(TERRACES)
  if (clear > 0 && !clearIsVoid && reading.transparentVoids === undefined) {
    reading.warn(`${clear} of its pixels are transparent. If they are voids, pass transparentVoids: true`)
  }
  return heights
}
