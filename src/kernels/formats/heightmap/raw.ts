// Files that hold samples and nothing else.
import { checkGridSize, viewOf } from '../files.js'
import { cellInMetres, type Grid, type HeightmapFormat, type Reading, TERRACES } from './heightmap.js'

const SRTM_SIDES = [1201, 3601]
const SRTM_VOID = -32768
const isSquare = (count: number): boolean => Number.isInteger(Math.sqrt(count))

function refuseText(bytes: Uint8Array): void {
  // Eight-bit heights can all be printable too, but do not spell out words or start like a document.
  const head = String.fromCharCode(...bytes.subarray(0, 256))
  if (/^[\s -~]+$/.test(head) && /^\s*(\{\s*"|<[?a-z]\w+[ >])|not found|forbidden|unauthori[sz]ed|error/i.test(head)) {
    throw new Error(`it is text, not samples: ${JSON.stringify(head.slice(0, 40))}`)
  }
}

export function guessRawFormat(bytes: Uint8Array, { width, height }: Reading, nameless: boolean): HeightmapFormat {
  refuseText(bytes)
  const { length } = bytes
  if (width && height) {
    const format = ({ 1: 'r8', 2: 'r16', 4: 'r32' } as const)[length / (width * height)]
    if (format) return format
    throw new Error(`its ${length} bytes are not ${width} × ${height} samples of 1, 2 or 4 bytes. Is it cut short?`)
  }
  if (width || height)
    throw new Error('one side does not tell the size of its samples. Pass both width and height, or format')
  if (nameless && SRTM_SIDES.includes(Math.sqrt(length / 2))) return 'hgt'
  if (isSquare(length / 2) || !isSquare(length)) return 'r16'
  if (!isSquare(length / 4)) return 'r8'
  const side = Math.sqrt(length)
  throw new Error(
    `it could be ${side}² bytes or ${side / 2}² floats. Pass format: 'r8' or 'r32', or else width and height`,
  )
}

function sizeOf(length: number, sampleBytes: number, reading: Reading): [number, number] {
  const count = length / sampleBytes
  const width = reading.width ?? (reading.height ? count / reading.height : Math.sqrt(count))
  const height = reading.height ?? (reading.width ? count / reading.width : width)
  if (!Number.isInteger(width) || !Number.isInteger(height) || width * height !== count) {
    const shape = reading.width || reading.height ? 'the size that was given' : 'a square'
    throw new Error(
      `its ${length} bytes are not ${shape} of ${sampleBytes * 8}-bit samples. Either it is cut short, or pass its width and height`,
    )
  }
  checkGridSize(width, height, reading.maxSamples)
  return [width, height]
}

type Sampler = (index: number, little: boolean) => number

/** Whether the other byte order gives much smoother ground, judged by pairs of neighbours spread over the file. */
function looksSwapped(sample: Sampler, count: number, little: boolean, floats: boolean): boolean {
  // Swapped floats can be tiny, and so "smooth": their magnitudes are what jumps about.
  const read: Sampler = floats
    ? (i, order) => Math.log2(Math.min(Math.abs(sample(i, order)) + 1e-45, 1e39)) || 0
    : sample
  const implausible = (i: number, order: boolean): number =>
    +(floats && sample(i, order) !== 0 && Math.abs(read(i, order)) > 60)
  const roughness = (order: boolean): number => {
    let sum = 0
    for (let i = 1; i < count; i += 1 + Math.floor(count / 5003))
      sum += Math.abs(read(i, order) - read(i - 1, order)) + implausible(i, order) * 4
    return sum
  }
  return roughness(little) > roughness(!little) * 2
}

function decode(bytes: Uint8Array, sample: Sampler, count: number, little: boolean, reading: Reading): Float32Array {
  const heights = new Float32Array(count)
  for (let i = 0; i < count; i++) heights[i] = sample(i, little)
  if (looksSwapped(sample, count, little, bytes.length === count * 4)) {
    reading.warn(`it looks byte-swapped. If the ground is noise, pass byteOrder: '${little ? 'big' : 'little'}'`)
  }
  return heights
}

/** The mean step between samples so far apart. */
function stepAt(heights: ArrayLike<number>, lag: number): number {
  let [sum, count] = [0, 0]
  for (let i = lag; i < heights.length; i += 1 + 2 * Math.floor(heights.length / 10_007), count++)
    sum += Math.min(Math.abs(heights[i] - heights[i - lag]), 1e5) || 0
  return sum / count
}

/** Warns where another sign, sample size or width would give much smoother ground. */
function doubtGuesses(bytes: Uint8Array, { width, heights }: Grid, reading: Reading): void {
  const step = stepAt(heights, 1)
  if (bytes.length === heights.length * 2) {
    const other = reading.signed ? new Uint16Array(heights) : new Int16Array(heights)
    const floats = new Float32Array(new Uint8Array(bytes.subarray(0, Math.min(bytes.length & ~3, 4096))).buffer)
    const isHeight = (value: number): boolean => value === 0 || (Math.abs(value) > 1e-6 && Math.abs(value) < 1e5)
    // Every other half of a float is its exponent, which hardly changes.
    const halves = heights.subarray(0, floats.length * 2)
    const exponents = halves.filter((_, i) => i & 1)
    if (!reading.format && floats.every(isHeight) && stepAt(exponents, 1) * 20 < stepAt(halves, 1)) {
      reading.warn("it looks like floats. If the ground is noise, pass format: 'r32' and its width")
      return
    }
    if (stepAt(other, 1) * 2 < step)
      reading.warn(
        `it looks ${reading.signed ? 'unsigned' : 'signed'}. If the ground has cliffs of 65,536, pass signed: ${!reading.signed}`,
      )
  }
  let best = { width, step: stepAt(heights, width) * 0.7 }
  for (
    let other = Math.max(Math.ceil(width / 8), 16);
    other <= Math.min(width * 8, heights.length / 16) && step * 50 > best.step;
    other++
  ) {
    const down = heights.length % other === 0 ? stepAt(heights, other) : Infinity
    if (down < best.step) best = { width: other, step: down }
  }
  if (best.width !== width)
    reading.warn(
      `its rows fit together better at a width of ${best.width} than of ${width}. If the ground is striped, pass width: ${best.width}`,
    )
}

export function readRaw(bytes: Uint8Array, reading: Reading, sampleBytes: number): Grid {
  const grid = readSamples(bytes, reading, sampleBytes)
  doubtGuesses(bytes, grid, reading)
  return grid
}

function readSamples(bytes: Uint8Array, reading: Reading, sampleBytes: number): Grid {
  if (!reading.format) refuseText(bytes)
  const [width, height] = sizeOf(bytes.length, sampleBytes, reading)
  if (sampleBytes === 1) {
    reading.warn(TERRACES)
    return { width, height, heights: Float32Array.from(bytes) }
  }
  const view = viewOf(bytes)
  const sample: Sampler =
    sampleBytes === 4
      ? (i, little) => view.getFloat32(i * 4, little)
      : reading.signed
        ? (i, little) => view.getInt16(i * 2, little)
        : (i, little) => view.getUint16(i * 2, little)
  return { width, height, heights: decode(bytes, sample, width * height, reading.byteOrder !== 'big', reading) }
}

/** SRTM: one degree square, big-endian int16 metres, named after its south-west corner. */
export function readHgt(bytes: Uint8Array, reading: Reading): Grid {
  refuseText(bytes)
  // Beyond 50° some tiles have half as many columns.
  const narrow = bytes.length === 1801 * 3601 * 2 ? { width: 1801 } : {}
  const hasSize = narrow.width ?? reading.width ?? reading.height
  if (!hasSize && !Number.isInteger(Math.sqrt(bytes.length / 2)))
    throw new Error(
      `it is cut short: it has ${bytes.length} bytes, and an SRTM tile has 2884802 or 25934402. Download it again`,
    )
  const [width, height] = sizeOf(bytes.length, 2, { ...narrow, ...reading })
  if (!SRTM_SIDES.includes(height))
    reading.warn(`it has ${height} rows, where SRTM has 1201 or 3601, so it may be cut short`)
  const view = viewOf(bytes)
  const sample: Sampler = (i, little) => view.getInt16(i * 2, little)
  const heights = decode(bytes, sample, width * height, reading.byteOrder === 'little', reading)
  for (let i = 0; i < heights.length; i++) if (heights[i] === SRTM_VOID) heights[i] = NaN
  if (width < 2 || height < 2) return { width, height, heights }
  const [, hemisphere, degrees] = /([NS])([0-8]\d)[EW]\d{3}/i.exec(reading.name ?? '') ?? []
  if (!hemisphere) reading.warn('its name is not like N44W072.hgt, so its cell size is that at the equator')
  const latitude = hemisphere ? (hemisphere.toUpperCase() === 'N' ? +degrees : -degrees) + 0.5 : 0
  return { width, height, heights, cellSize: cellInMetres(1 / (width - 1), 1 / (height - 1), latitude) }
}
