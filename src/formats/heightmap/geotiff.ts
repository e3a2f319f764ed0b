import type { GeoTIFFImage } from 'geotiff'
import { messageOf } from '../../util/checks.js'
import { checkGridSize } from '../files.js'
import { heightsOfPixels } from './colours.js'
import { cellInMetres, type Grid, type Reading } from './heightmap.js'
import { UNPACKED_LENGTHS } from './tiff-blocks.js'

const GEOGRAPHIC = 2
const REWRITE = 'Rewrite it with gdal_translate -co COMPRESS=DEFLATE'

async function openImage(bytes: Uint8Array): Promise<GeoTIFFImage> {
  const geotiff = await import('geotiff').catch(() => undefined)
  if (!geotiff?.fromArrayBuffer) throw new Error('GeoTIFF needs the optional package geotiff. Run npm install geotiff')
  try {
    return await (await geotiff.fromArrayBuffer(bytes.slice().buffer)).getImage()
  } catch (error) {
    throw new Error(`it is cut short, damaged or not a TIFF (${messageOf(error)})`)
  }
}

async function numbersOf(
  image: GeoTIFFImage,
  tag: Parameters<GeoTIFFImage['fileDirectory']['hasTag']>[0],
): Promise<number[]> {
  const value: unknown = await image.fileDirectory.loadValue(tag)
  return typeof value === 'object' && value
    ? Array.from(value as ArrayLike<number>, Number)
    : value === undefined
      ? []
      : [Number(value)]
}

async function checkBlocks(image: GeoTIFFImage, bytes: Uint8Array, reading: Reading): Promise<void> {
  const [compression = 1] = await numbersOf(image, 'Compression')
  const unpackedLength = UNPACKED_LENGTHS.get(compression)
  if (!unpackedLength) throw new Error(`its compression (${compression}) is not supported. ${REWRITE}`)
  const [width, height] = [image.getTileWidth(), image.getTileHeight()]
  checkGridSize(width, height, Math.max(reading.maxSamples, 1024 ** 2))
  const offsets = await numbersOf(image, image.isTiled ? 'TileOffsets' : 'StripOffsets')
  const counts = await numbersOf(image, image.isTiled ? 'TileByteCounts' : 'StripByteCounts')
  const planes = image.planarConfiguration === 2 ? image.getSamplesPerPixel() : 1
  const [across, down] = [Math.ceil(image.getWidth() / width), Math.ceil(image.getHeight() / height)]
  const rowBytes = Math.ceil((width * image.getBitsPerSample() * image.getSamplesPerPixel()) / planes / 8)
  for (let block = 0; block < across * down * planes; block++) {
    if (!(offsets[block] + counts[block] <= bytes.length)) throw new Error('it is cut short')
    // A sparse file leaves out the blocks that hold only voids.
    if (counts[block] === 0) continue
    const length = unpackedLength(bytes.subarray(offsets[block], offsets[block] + counts[block]), rowBytes * height)
    const rows = image.isTiled ? height : Math.min(height, image.getHeight() - (block % down) * height)
    if (length > rowBytes * height) throw new Error('its data unpacks to more than its size declares')
    if (length < rowBytes * rows)
      throw new Error('it is cut short or damaged: it holds fewer samples than its size declares')
  }
}

/** The step from one column, and from one row, to the next in map units, and the first row's y. */
async function placementOf(image: GeoTIFFImage): Promise<{ x: number; y: number; top: number } | undefined> {
  const [orientation = 1] = await numbersOf(image, 'Orientation')
  const matrix = await numbersOf(image, 'ModelTransformation')
  if (orientation !== 1 || matrix[1] || matrix[4])
    throw new Error('it is rotated or mirrored. Turn it north up with gdalwarp')
  if (matrix.length === 16) return { x: matrix[0], y: matrix[5], top: matrix[7] }
  const scale = await numbersOf(image, 'ModelPixelScale')
  const [, row = 0, , , y = 0] = await numbersOf(image, 'ModelTiepoint')
  return scale[0] && scale[1] ? { x: scale[0], y: -scale[1], top: y + row * scale[1] } : undefined
}

export async function readGeoTiff(bytes: Uint8Array, reading: Reading): Promise<Grid> {
  const image = await openImage(bytes)
  const [width, height, channels] = [image.getWidth(), image.getHeight(), image.getSamplesPerPixel()]
  checkGridSize(width, height, reading.maxSamples)
  if (!(channels >= 1 && channels <= 4))
    throw new Error(`it has ${channels} bands. Take out the heights with gdal_translate -b`)
  await checkBlocks(image, bytes, reading)
  const placement = await placementOf(image)
  const data = await image.readRasters({ interleave: true })
  const heights = heightsOfPixels({ data, channels, bits: image.getBitsPerSample() }, reading)

  // A float file's void is written in decimal, and matches only once it is rounded as the samples are.
  const noData = Math.fround(image.getGDALNoData() ?? NaN)
  const band = await image.getGDALMetadata(0)
  const [scale, offset] = [Number(band?.SCALE ?? 1), Number(band?.OFFSET ?? 0)]
  for (let i = 0; i < heights.length; i++) heights[i] = heights[i] === noData ? NaN : heights[i] * scale + offset
  if (!placement) return { width, height, heights }

  // Reversing everything flips both axes; reversing each row then undoes, or does, the flip of the columns.
  if (placement.y > 0) heights.reverse()
  if (placement.y > 0 !== placement.x < 0)
    for (let at = 0; at < heights.length; at += width) heights.subarray(at, at + width).reverse()
  const [x, y] = [Math.abs(placement.x), Math.abs(placement.y)]
  const inDegrees = image.getGeoKeys()?.GTModelTypeGeoKey === GEOGRAPHIC
  return {
    width,
    height,
    heights,
    cellSize: inDegrees ? cellInMetres(x, y, placement.top + (placement.y * height) / 2) : { x, y },
  }
}
