import { refuse } from '../../../util/checks.js'
import {
  assemble,
  assembleRegions,
  createEntries,
  entryOf,
  rectangleAroundAll,
  rectangleOfEntry,
} from '../../tiles/assemble.js'
import type {
  TiledEntry,
  TiledOptions,
  TiledRegionData,
  TileMap,
  TileRectangle,
  TileRegions,
} from '../../tiles/types.js'
import { wrapFileError } from '../files.js'
import { absoluteUrl, fileNameOf, resolveReference } from './addresses.js'
import { createLibrary, inFile, type Library, requireDocument, type Settings, typeOf } from './documents.js'
import { type Fields, isOn, listOf, numberOf, textOf } from './fields.js'
import { type Placement, readMap } from './read-map.js'
import { readSettings } from './settings.js'

/** Tiled measures an infinite map in chunks of 16 tiles, and tiles are nearly always a multiple of 8 pixels. */
const CHUNK_GRAIN = 128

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

async function readMaps(
  library: Library,
  maps: readonly Placement[],
  chain: readonly string[],
  worldName?: string,
): Promise<TileMap> {
  const entries = createEntries()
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
  return assemble(entries, worldName, library.warnings)
}

/** A world gives an infinite map's size, but not where that begins. One finite map stands for all of its size. */
async function mustMeasure(library: Library, map: WorldMap, finiteSizes: Set<string>): Promise<boolean> {
  const size = `${map.width},${map.height}`
  if (map.width % CHUNK_GRAIN || map.height % CHUNK_GRAIN || finiteSizes.has(size)) return false
  // What is wrong with it is for its own load to say.
  const document = await requireDocument(library, map.url, ['map'], []).catch(() => undefined)
  if (!isOn(document?.infinite)) finiteSizes.add(size)
  return !finiteSizes.has(size)
}

async function readRegions(
  settings: Settings,
  maps: WorldMap[],
  world: string,
  { signal, measure }: TiledOptions,
): Promise<TiledEntry<TiledRegionData>[]> {
  const finiteSizes = new Set<string>()
  const regions: TiledEntry<TiledRegionData>[] = []
  const extentOf = ({ objects, chunks }: TileMap): TileRectangle[] => [...objects, ...chunks].map(rectangleOfEntry)
  for (const map of maps) {
    const library = createLibrary(settings, signal)
    const declared = { x: map.x, y: map.y, width: Math.max(map.width, 0), height: Math.max(map.height, 0) }
    const measured = !(map.width > 0 && map.height > 0) || (measure ?? (await mustMeasure(library, map, finiteSizes)))
    const box = measured
      ? rectangleAroundAll([declared, ...extentOf(await readMaps(library, [map], [world]))])
      : declared
    const load = async (loadSignal?: AbortSignal): Promise<TileMap> => {
      const read = await readMaps(createLibrary(settings, loadSignal), [map], [world])
      if (!measured && read.orientation !== 'isometric' && (read.x < box.x || read.y < box.y))
        read.warnings.push(`${map.url}: it begins outside the box that its world gives it. Pass measure: true.`)
      return read
    }
    regions.push(entryOf(map.keyPrefix, 'tiled-map', box, { url: map.url, load }))
  }
  signal?.throwIfAborted()
  return regions
}

async function readClasses(library: Library, url: string): Promise<void> {
  const project = await requireDocument(library, url, ['project'], [])
  await inFile(library, url, async () => {
    const located = (member: Fields): Fields =>
      member.type === 'file' && member.value
        ? { ...member, value: resolveReference(url, textOf(member, 'value')) }
        : member
    for (const type of listOf(project, 'propertyTypes'))
      if (type.type === 'class') library.classes.set(textOf(type, 'name'), listOf(type, 'members').map(located))
  })
}

/** A file that is inlined has no name, so its content stands for one (FNV-1a). */
function nameOf(url: string, document: Fields): string {
  if (!/^(data|blob):/i.test(url)) return fileNameOf(url)
  let hash = 0x811c9dc5
  for (const letter of JSON.stringify(document)) hash = Math.imul(hash ^ (letter.codePointAt(0) as number), 0x01000193)
  return `map-${(hash >>> 0).toString(36)}`
}

/** Reads a Tiled map or world, in JSON or XML, for `drawTileMap` or `addObjects`. */
export function readTiled(url: string | URL, options: TiledOptions & { regions: true }): Promise<TileRegions>
export function readTiled(url: string | URL, options?: TiledOptions): Promise<TileMap>
export async function readTiled(address: string | URL, options: TiledOptions = {}): Promise<TileMap | TileRegions> {
  const [url, settings] = readSettings('readTiled', ['files', 'project', 'measure', 'maxDepth'], address, options)
  const library = createLibrary(settings, options.signal)
  const document = await requireDocument(library, url, options.regions ? ['world'] : ['map', 'world'], [])
  if (options.project)
    await readClasses(library, options.read ? String(options.project) : absoluteUrl(String(options.project)))
  const name = `${options.keyPrefix ?? ''}${options.name ?? nameOf(url, document)}`
  const { x, y } = options.offset ?? { x: 0, y: 0 }
  if (typeOf(document) === 'map') return readMaps(library, [{ url, x, y, keyPrefix: name }], [])
  const maps = await inFile(library, url, async () => mapsOf(document, url, options))
  if (!options.regions) return { ...(await readMaps(library, maps, [url], name)), origin: { x, y } }
  return { ...assembleRegions(await readRegions(settings, maps, url, options), library.warnings), origin: { x, y } }
}
