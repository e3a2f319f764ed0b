import { checkPoint } from '../../spatial/box.js'
import { checkFunction, checkInteger, checkLimit, checkOptions, refuse } from '../../util/checks.js'
import { DEFAULT_MAX_BYTES, DEFAULT_MAX_SAMPLES, wrapFileError } from '../files.js'
import { absoluteUrl, createFetcher, fileNameOf, resolveReference } from './addresses.js'
import { createLibrary, inFile, type Library, requireDocument, type Settings, typeOf } from './documents.js'
import { type Fields, listOf, numberOf, textOf } from './fields.js'
import { type Entries, type Placement, readMap } from './read-map.js'
import type { TiledEntry, TiledMap, TiledOptions, TiledRegionData, TiledRegions } from './types.js'

const OPTIONS = 'read offset regions files keyPrefix chunkSize signal maxSamples maxBytes maxDepth'.split(' ')

interface WorldMap extends Placement {
  /** 0 where the world does not say. */
  readonly width: number
  readonly height: number
}

function matchPatterns(world: Fields, files: readonly string[] | undefined): Fields[] {
  return listOf(world, 'patterns').flatMap((pattern) => {
    if (!files)
      throw new Error(
        'it finds its maps by patterns, but a folder cannot be listed. Pass files, the names in its folder',
      )
    const expression = new RegExp(textOf(pattern, 'regexp'))
    const [across, down] = [numberOf(pattern, 'multiplierX', 1), numberOf(pattern, 'multiplierY', 1)]
    return files.flatMap((fileName) => {
      const match = expression.exec(fileName)
      if (!match) return []
      const [x, y] = [
        +match[1] * across + numberOf(pattern, 'offsetX', 0),
        +match[2] * down + numberOf(pattern, 'offsetY', 0),
      ]
      return [
        { fileName, x, y, width: pattern.mapWidth ?? Math.abs(across), height: pattern.mapHeight ?? Math.abs(down) },
      ]
    })
  })
}

function mapsOf(
  world: Fields,
  url: string,
  { files, keyPrefix = '', offset = { x: 0, y: 0 } }: TiledOptions,
): WorldMap[] {
  const repeats = new Map<string, number>()
  return [...listOf(world, 'maps'), ...matchPatterns(world, files)].map((fields) => {
    const fileName = textOf(fields, 'fileName') || refuse('fileName', fields.fileName, "a map's path")
    const name = resolveReference('', fileName)
    const repeat = repeats.get(name) ?? 0
    repeats.set(name, repeat + 1)
    return {
      url: resolveReference(url, fileName),
      keyPrefix: `${keyPrefix}${name}${repeat ? `~${repeat}` : ''}`,
      x: offset.x + numberOf(fields, 'x', 0),
      y: offset.y + numberOf(fields, 'y', 0),
      width: numberOf(fields, 'width', 0),
      height: numberOf(fields, 'height', 0),
    }
  })
}

async function readMaps(library: Library, maps: readonly Placement[], chain: readonly string[]): Promise<TiledMap> {
  const entries: Entries = { objects: [], chunks: [] }
  const open = async (map: Placement): Promise<Fields> => {
    const document = await requireDocument(library, map.url, ['map', 'world'], chain)
    if (typeOf(document) === 'map') return document
    throw wrapFileError(
      map.url,
      'it is a world inside a world, which Tiled does not allow, and which could form a cycle',
    )
  }
  // A few downloads overlap, but the maps are taken in order, so that the result never depends on the network.
  for (let first = 0; first < maps.length; first += 8) {
    const documents = await Promise.all(maps.slice(first, first + 8).map(open))
    for (const [i, document] of documents.entries()) await readMap(library, document, maps[first + i], chain, entries)
  }
  return { ...entries, warnings: [...library.warnings].sort() }
}

async function regionOf(
  settings: Settings,
  map: WorldMap,
  world: string,
  signal: AbortSignal | undefined,
): Promise<TiledEntry<TiledRegionData>> {
  const load = (loadSignal?: AbortSignal): Promise<TiledMap> =>
    readMaps(createLibrary(settings, loadSignal), [map], [world])
  const box = [map.x, map.y, map.x + Math.max(map.width, 0), map.y + Math.max(map.height, 0)]
  if (!(map.width > 0 && map.height > 0)) {
    // The world does not give this map's size, so it is read once to measure it.
    const { objects, chunks } = await load(signal)
    for (const { x, y, size } of [...objects, ...chunks]) {
      for (const [axis, centre] of [x, y].entries()) {
        box[axis] = Math.min(box[axis], centre - size[axis] / 2)
        box[axis + 2] = Math.max(box[axis + 2], centre + size[axis] / 2)
      }
    }
  }
  const [x, y] = [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2]
  return {
    key: map.keyPrefix,
    kind: 'tiled-map',
    x,
    y,
    size: [box[2] - box[0], box[3] - box[1]],
    data: { url: map.url, load },
  }
}

function readSettings(address: string, options: TiledOptions): [url: string, Settings] {
  checkOptions('readTiled', options, OPTIONS)
  if (options.offset) checkPoint('offset', options.offset)
  const limits = {
    chunkSize: checkInteger('chunkSize', options.chunkSize ?? 16, 1),
    maxSamples: checkLimit('maxSamples', options.maxSamples ?? DEFAULT_MAX_SAMPLES),
    maxBytes: checkLimit('maxBytes', options.maxBytes ?? DEFAULT_MAX_BYTES),
    maxDepth: checkLimit('maxDepth', options.maxDepth ?? 64),
  }
  if (options.read !== undefined) {
    // It gets the address alone, so that a function such as readFile can be passed as it is.
    const read = checkFunction('read', options.read)
    return [address, { ...limits, read: (url) => read(url) }]
  }
  try {
    const url = absoluteUrl(address)
    return [url, { ...limits, read: createFetcher(url, limits.maxBytes) }]
  } catch (error) {
    throw wrapFileError(address, error)
  }
}

/** Reads a Tiled map or world, in JSON or XML, into entries for `addObjects`. */
export function readTiled(url: string | URL, options: TiledOptions & { regions: true }): Promise<TiledRegions>
export function readTiled(url: string | URL, options?: TiledOptions): Promise<TiledMap>
export async function readTiled(address: string | URL, options: TiledOptions = {}): Promise<TiledMap | TiledRegions> {
  if (typeof address !== 'string' && !(address instanceof URL))
    refuse('url', address, "a map's address; for bytes, pass a name and read")
  const [url, settings] = readSettings(String(address), options)
  const library = createLibrary(settings, options.signal)
  const document = await requireDocument(library, url, options.regions ? ['world'] : ['map', 'world'], [])
  if (typeOf(document) === 'map') {
    const { x, y } = options.offset ?? { x: 0, y: 0 }
    return readMaps(library, [{ url, x, y, keyPrefix: `${options.keyPrefix ?? ''}${fileNameOf(url)}` }], [])
  }
  const maps = await inFile(library, url, async () => mapsOf(document, url, options))
  if (!options.regions) return readMaps(library, maps, [url])
  const objects: TiledEntry<TiledRegionData>[] = []
  for (const map of maps) objects.push(await regionOf(settings, map, url, options.signal))
  return { objects, chunks: [], warnings: [...library.warnings] }
}
