import { checkChoice, checkPositive, show } from '../../../util/checks.js'
import { assemble, assembleRegions, createEntries, entryOf } from '../../tiles/assemble.js'
import type { LdtkOptions, TileMap, TileRegions } from '../../tiles/types.js'
import { wrapFileError } from '../files.js'
import { resolveReference } from '../tiled/addresses.js'
import { createLibrary, inFile, type Library, load, warn } from '../tiled/documents.js'
import { type Fields, listOf, numberOf, textOf } from '../tiled/fields.js'
import { readSettings } from '../tiled/settings.js'
import { projectOf } from './project.js'
import type { LevelPlace } from './read-level.js'
import { readLevel } from './read-level.js'

async function open(library: Library, url: string): Promise<Fields> {
  library.signal?.throwIfAborted()
  const document = await load(library, url)
  library.signal?.throwIfAborted()
  if (document instanceof Error) throw wrapFileError(url, document)
  return document
}

/** Worlds share their coordinates, so one call reads one. */
function chooseWorld(library: Library, url: string, document: Fields, name: string | undefined): Fields {
  const worlds = listOf(document, 'worlds')
  const names = worlds.map((world) => textOf(world, 'identifier'))
  if (worlds.length === 0) return document
  if (name === undefined && worlds.length > 1)
    warn(library, url, `only its first world is read. Pass world for one of ${names.slice(1).map(show).join(', ')}`)
  return worlds[names.indexOf(checkChoice('world', name ?? names[0], names))]
}

/** The levels of a linear layout have no place in the file. They follow each other without a gap. */
function placesOf(world: Fields, levels: Fields[], offset: { x: number; y: number }): LevelPlace[] {
  const [across, down] = [world.worldLayout === 'LinearHorizontal', world.worldLayout === 'LinearVertical']
  const hasDepths = levels.some((level) => level.worldDepth !== levels[0].worldDepth)
  let along = 0
  return levels.map((level) => {
    const [width, height] = ['pxWid', 'pxHei'].map((name) => checkPositive(name, numberOf(level, name)))
    const [x, y] = across ? [along, 0] : down ? [0, along] : [numberOf(level, 'worldX'), numberOf(level, 'worldY')]
    along += across ? width : height
    return {
      x: offset.x + x,
      y: offset.y + y,
      width,
      height,
      layer: hasDepths ? `depth:${level.worldDepth}` : undefined,
    }
  })
}

/** Reads an LDtk project into what `readTiled` gives. With `regions`, each level is read only when it is reached. */
export function readLdtk(url: string | URL, options: LdtkOptions & { regions: true }): Promise<TileRegions>
export function readLdtk(url: string | URL, options?: LdtkOptions): Promise<TileMap>
export async function readLdtk(address: string | URL, options: LdtkOptions = {}): Promise<TileMap | TileRegions> {
  const [url, settings] = readSettings('readLdtk', ['world'], address, options)
  const first = createLibrary(settings, options.signal)
  const document = await open(first, url)
  return inFile(first, url, async () => {
    const project = projectOf(document, url, options.keyPrefix ?? '')
    const world = chooseWorld(first, url, document, options.world)
    const levels = listOf(world, 'levels')
    const origin = { x: 0, y: 0, ...options.offset }
    const places = placesOf(world, levels, origin)
    const files = levels.map((level) =>
      level.externalRelPath && !level.layerInstances ? resolveReference(url, textOf(level, 'externalRelPath')) : url,
    )
    const read = async (library: Library, indices: number[], worldName?: string): Promise<TileMap> => {
      const entries = createEntries()
      for (const i of indices) {
        const level = files[i] === url ? levels[i] : await open(library, files[i])
        await inFile(library, files[i], async () => readLevel(library, project, level, places[i], entries))
      }
      return assemble(entries, worldName, library.warnings)
    }
    if (!options.regions)
      return { ...(await read(first, [...levels.keys()], options.name ?? textOf(world, 'iid'))), origin }
    const regions = levels.map((level, i) => ({
      ...entryOf(project.keyPrefix + textOf(level, 'iid'), 'tiled-map', places[i], {
        url: files[i],
        load: (signal?: AbortSignal) => read(createLibrary(settings, signal), [i]),
      }),
      ...(places[i].layer && { layer: places[i].layer }),
    }))
    return { ...assembleRegions(regions, first.warnings), origin }
  })
}
