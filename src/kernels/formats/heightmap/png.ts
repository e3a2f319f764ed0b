// fast-png decodes. This file first checks what it would take on trust: the size, and how far the data unpacks.
import { type DecodedPng, decode } from 'fast-png'
import { messageOf } from '../../../util/checks.js'
import { checkGridSize, joined, startsWith, viewOf } from '../files.js'
import { inflate } from '../inflate.js'
import { heightsOfPixels, type Image, type Pixels } from './colours.js'
import type { Grid, Reading } from './heightmap.js'

const SIGNATURE = '\x89PNG\r\n\x1a\n'
/** The other chunks say nothing of heights, and some hold compressed data of their own. */
const NEEDED = ['IHDR', 'PLTE', 'IDAT', 'IEND']
/** By colour type. */
const CHANNELS = [1, 0, 3, 1, 2, 0, 4]
/** Adam7's passes: first column, first row, and the steps between columns and between rows. */
const PASSES = [
  [0, 0, 8, 8],
  [4, 0, 8, 8],
  [0, 4, 4, 8],
  [2, 0, 4, 4],
  [0, 2, 2, 4],
  [1, 0, 2, 2],
  [0, 1, 1, 2],
]

interface Chunk {
  type: string
  whole: Uint8Array
  data: Uint8Array
}

function chunksOf(bytes: Uint8Array): Chunk[] {
  const view = viewOf(bytes)
  const chunks: Chunk[] = []
  for (let at = SIGNATURE.length; chunks.at(-1)?.type !== 'IEND'; ) {
    const end = at + 12 > bytes.length ? Infinity : at + 12 + view.getUint32(at)
    if (end > bytes.length) throw new Error('it is cut short')
    const type = String.fromCharCode(...bytes.subarray(at + 4, at + 8))
    if (NEEDED.includes(type) || type === 'tRNS')
      chunks.push({ type, whole: bytes.subarray(at, end), data: bytes.subarray(at + 8, end - 4) })
    at = end
  }
  return chunks
}

function checkData(header: Uint8Array, chunks: Chunk[], maxSamples: number): void {
  const [width, height] = [viewOf(header).getUint32(0), viewOf(header).getUint32(4)]
  const [bits, colourType, , , interlaced] = header.subarray(8)
  checkGridSize(width, height, maxSamples)
  if (interlaced && bits < 8)
    throw new Error(`it is an interlaced PNG of ${bits} bits, which is not supported. Save it without interlacing`)
  let declared = 0
  for (const [column, row, across, down] of interlaced ? PASSES : [[0, 0, 1, 1]]) {
    const rowBytes = Math.ceil((Math.ceil((width - column) / across) * bits * CHANNELS[colourType]) / 8)
    if (rowBytes > 0) declared += (rowBytes + 1) * Math.ceil((height - row) / down)
  }
  const packed = joined(chunks.filter(({ type }) => type === 'IDAT').map(({ data }) => data))
  if (declared === 0) throw new Error('its header is damaged')
  if (inflate(packed, 'zlib', declared) < declared)
    throw new Error('it is cut short: it holds fewer pixels than its size declares')
}

/** Samples of 1, 2 or 4 bits are packed into bytes, row by row. */
function unpackBits({ data, width, height, depth }: DecodedPng): ArrayLike<number> {
  if (depth >= 8) return data
  const rowBytes = Math.ceil((width * depth) / 8)
  return new Uint8Array(width * height).map((_, i) => {
    const bit = (i % width) * depth
    return (data[Math.floor(i / width) * rowBytes + (bit >> 3)] >> (8 - depth - (bit & 7))) & ((1 << depth) - 1)
  })
}

function pixelsOf(png: DecodedPng, indexed: boolean, transparency: Uint8Array | undefined): Pixels {
  const data = unpackBits(png)
  if (!indexed) {
    const key =
      transparency && Array.from({ length: transparency.length >> 1 }, (_, i) => viewOf(transparency).getUint16(i * 2))
    return { data, channels: png.channels, bits: png.depth, transparent: key }
  }
  const colours = new Uint8Array(data.length * 4)
  for (let i = 0; i < data.length; i++) {
    const colour = png.palette?.[data[i]]
    if (!colour) throw new Error(`it is damaged: a pixel has the colour ${data[i]}, which its palette lacks`)
    for (let channel = 0; channel < 3; channel++) colours[i * 4 + channel] = colour[channel]
    colours[i * 4 + 3] = transparency?.[data[i]] ?? 255
  }
  return { data: colours, channels: 4, bits: 8 }
}

export function decodePng(bytes: Uint8Array, maxSamples: number): Image {
  if (!startsWith(bytes, SIGNATURE)) {
    if (!startsWith(bytes, '\x89PNG')) throw new Error('it is not a PNG')
    throw new Error('it is cut short, or its line ends were changed as if it were text')
  }
  const chunks = chunksOf(bytes)
  const headers = chunks.filter(({ type }) => type === 'IHDR')
  if (headers.length !== 1 || chunks[0] !== headers[0] || headers[0].data.length !== 13)
    throw new Error('its header is damaged')
  checkData(headers[0].data, chunks, maxSamples)
  let png: DecodedPng
  try {
    const needed = chunks.filter(({ type }) => NEEDED.includes(type)).map(({ whole }) => whole)
    png = decode(joined([bytes.subarray(0, SIGNATURE.length), ...needed]), { checkCrc: true })
  } catch (error) {
    throw new Error(`it is damaged (${messageOf(error)})`)
  }
  const pixels = pixelsOf(png, headers[0].data[9] === 3, chunks.find(({ type }) => type === 'tRNS')?.data)
  return { ...pixels, width: png.width, height: png.height }
}

export function readPng(bytes: Uint8Array, reading: Reading): Grid {
  const { width, height, ...pixels } = decodePng(bytes, reading.maxSamples)
  return { width, height, heights: heightsOfPixels(pixels, reading) }
}
