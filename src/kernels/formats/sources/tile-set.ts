// A folder of z/x/y tiles in Web Mercator, whether they hold heights or colours.
import {
  checkChoice,
  checkFinite,
  checkFunction,
  checkInteger,
  checkLimit,
  checkOptions,
  refuse,
} from '../../../util/checks.js'
import { NearlandsError } from '../../../util/error.js'
import type { GridRequest } from '../../terrain/pyramid/source.js'
import { asBytes, type Bytes, HTML_PAGE, isHtml, reasonOf, wrapFileError } from '../files.js'
import { bytesOf } from '../http.js'
import { MERCATOR_RADIUS } from '../tiff/georeference.js'
import { type Block, createBlockCache, DEFAULT_CACHE_BYTES } from './block-cache.js'
import { createHost, isRefusal, withRetries } from './host.js'
import { type Mixing, type Raster, sampleRasters } from './rasters.js'

export interface TileSourceOptions {
  /** The place that becomes the world's origin, in degrees. Metres are true at its latitude. */
  longitude: number
  latitude: number
  /** The finest zoom that there are tiles for, and the coarsest. Default 0 for that. */
  maxZoom: number
  minZoom?: number
  /** Default: worked out from the first tile. */
  encoding?: 'terrain-rgb' | 'terrarium'
  /** Rows count from the south. Default false. */
  tms?: boolean
  /** Gives a tile's bytes, or undefined if there is no such tile. Default `fetch`. */
  read?: (url: string, signal: AbortSignal) => Bytes | undefined | Promise<Bytes | undefined>
  /** The most to keep of decoded tiles. Default 64 MB. */
  cacheBytes?: number
  /** Aborts the reading of the first tile. */
  signal?: AbortSignal
}

const OPTIONS = ['longitude', 'latitude', 'maxZoom', 'minZoom', 'encoding', 'tms', 'read', 'cacheBytes', 'signal']
export const ENCODINGS = ['terrain-rgb', 'terrarium'] as const
const MOST_LATITUDE = 85.05
const MOST_ZOOM = 24
/** A share of the way round the Earth: 1,250 km at the equator. */
const OVER_THE_EDGE = 1 / 32
export const MOST_TILE = { maxSamples: 2048 ** 2, maxBytes: 32 * 2 ** 20 }

async function fetchTile(url: string, signal: AbortSignal): Promise<Uint8Array | undefined> {
  // Some tile servers answer 204, with nothing.
  const bytes = await bytesOf(fetch(url, { signal }), MOST_TILE.maxBytes)
  return bytes.length > 0 ? bytes : undefined
}

export interface Picture {
  readonly width: number
  readonly height: number
  readonly values: NonNullable<Block>
}

interface TileSet {
  readonly spacing: number
  readonly extent: number[]
  sample(grid: GridRequest, signal: AbortSignal, mixing?: Mixing): Promise<Float32Array | undefined>
}

/** Some hosts add one or two of the neighbours' pixels all round, as in tiles of 514 or 260. */
function withoutBorder({ width, height, values }: Picture): Picture {
  const inner = 2 ** Math.floor(Math.log2(width))
  const border = (width - inner) / 2
  if (width !== height || inner < 16 || (border !== 1 && border !== 2)) return { width, height, values }
  const at = (i: number): number => (Math.floor(i / inner) + border) * width + (i % inner) + border
  return { width: inner, height: inner, values: values.slice(0, inner * inner).map((_, i) => values[at(i)]) }
}

function checkTileOptions(call: string, template: string, options: TileSourceOptions): void {
  checkOptions(call, options, OPTIONS)
  const { longitude, latitude, maxZoom, minZoom = 0, encoding, read } = options
  if (!['{z}', '{x}', '{y}'].every((part) => `${template}`.includes(part)))
    refuse('the address', template, 'a string with {z}, {x} and {y}')
  if (!(Math.abs(checkFinite('longitude', longitude)) <= 180)) refuse('longitude', longitude, 'from -180 to 180')
  if (!(Math.abs(checkFinite('latitude', latitude)) <= MOST_LATITUDE))
    refuse('latitude', latitude, `from -${MOST_LATITUDE} to ${MOST_LATITUDE}`)
  if (checkInteger('maxZoom', maxZoom, checkInteger('minZoom', minZoom, 0)) > MOST_ZOOM)
    refuse('maxZoom', maxZoom, `at most ${MOST_ZOOM}`)
  if (encoding !== undefined) checkChoice('encoding', encoding, ENCODINGS)
  if (read !== undefined) checkFunction('read', read)
}

/** It reads the tile at the origin first, for its size. */
export async function openTileSet(
  call: string,
  template: string,
  options: TileSourceOptions,
  decode: (bytes: Uint8Array) => Promise<Picture>,
): Promise<TileSet> {
  checkTileOptions(call, template, options)
  const { maxZoom, minZoom = 0, read = fetchTile } = options
  const cache = createBlockCache(checkLimit('cacheBytes', options.cacheBytes ?? DEFAULT_CACHE_BYTES))
  const latitude = (options.latitude * Math.PI) / 180
  const around = 2 * Math.PI * MERCATOR_RADIUS * Math.cos(latitude)
  const [east, south] = [options.longitude / 360 + 0.5, 0.5 - Math.asinh(Math.tan(latitude)) / (2 * Math.PI)]
  let size = 0
  const urlOf = (z: number, x: number, y: number): string =>
    template
      .replaceAll('{z}', `${z}`)
      .replaceAll('{x}', `${x}`)
      .replaceAll('{y}', `${options.tms ? 2 ** z - 1 - y : y}`)
  const host = createHost()
  /** The first refusal, for as long as the host has served no tile. */
  let refusal: NearlandsError | undefined
  const load = async (url: string, signal: AbortSignal): Promise<Block> => {
    try {
      const given = await host(async () => read(url, signal), signal)
      if (given === undefined) return undefined
      // A host of a single-page app answers every unknown address with that page.
      if (isHtml(asBytes(given))) throw Object.assign(new NearlandsError('file', HTML_PAGE), { status: 403 })
      const { width, height, values } = withoutBorder(await decode(asBytes(given)))
      size ||= width
      if (width === size && height === size) return values
      throw new Error(`it has ${width} × ${height} pixels, where all tiles must have ${size} × ${size}`)
    } catch (error) {
      if (reasonOf(error) === 'missing' || (error as { code?: string })?.code === 'ENOENT') return undefined
      // A bucket that may not be listed refuses what it lacks. A key that is no longer taken is no such answer.
      if (!isRefusal(error) || (error as NearlandsError).status === 401) throw wrapFileError(url, error)
      refusal ??= wrapFileError(url, error)
      return undefined
    }
  }
  const tileAt = (url: string, signal?: AbortSignal): Promise<Block> => cache(url, (own) => load(url, own), signal)
  const middleOf = (zoom: number): string =>
    urlOf(zoom, Math.min(Math.floor(east * 2 ** zoom), 2 ** zoom - 1), Math.floor(south * 2 ** zoom))
  for (let zoom = maxZoom; !(await withRetries((signal) => tileAt(middleOf(zoom), signal), options.signal)); zoom--) {
    const problem = 'there is no tile here at any zoom. Check the address, longitude, latitude and tms'
    if (zoom === minZoom) throw refusal ?? wrapFileError(middleOf(maxZoom), new NearlandsError('missing', problem))
  }
  const rasters = Array.from({ length: maxZoom - minZoom + 1 }, (_, level): Raster => {
    const zoom = maxZoom - level
    const width = size * 2 ** zoom
    return {
      width,
      height: width,
      wraps: true,
      blockWidth: size,
      blockHeight: size,
      blockAt: (x, y, signal) => tileAt(urlOf(zoom, x, y), signal),
    }
  })
  const spacing = around / rasters[0].width
  // From the first pixel's centre to the last's, so that the finest samples are the pixels themselves.
  const least = [-east * around, (south - 1) * around, -south * around].map((edge) => edge + spacing / 2)
  const extent = [...least, ...least.map((edge) => edge + around - spacing)]
  // Near the antimeridian the land goes on across it, by a whole number of samples.
  const beyond = Math.ceil(rasters[0].width * OVER_THE_EDGE) * spacing
  if (east < OVER_THE_EDGE) extent[0] -= beyond
  if (east > 1 - OVER_THE_EDGE) extent[3] += beyond
  return {
    spacing,
    extent,
    sample: (grid, signal, mixing) =>
      sampleRasters(
        rasters.slice(Math.min(Math.max(Math.round(Math.log2(grid.spacing / spacing)), 0), rasters.length - 1)),
        grid,
        [(x) => east + x / around, (north) => south - north / around],
        signal,
        mixing,
      ),
  }
}
