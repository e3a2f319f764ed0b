import { checkPositive, detailOf, show } from '../../util/checks.js'
import { NearlandsError } from '../../util/error.js'
import { pastLimit, reasonOf } from '../files.js'
import { inFile, type Library, warn } from './documents.js'
import { type Fields, isOn, listOf, numberOf, propertiesOf, textOf } from './fields.js'
import type { Layer, MapContext } from './layer.js'
import { describe, objectEntry, type Templates } from './objects.js'
import { chunkEntries } from './tile-layers.js'
import { readTilesets } from './tilesets.js'
import type { TiledMap } from './types.js'

/** Where one map goes, and what its keys begin with. */
export interface Placement {
  readonly url: string
  readonly keyPrefix: string
  readonly x: number
  readonly y: number
}

export type Entries = Pick<TiledMap, 'objects' | 'chunks'>

function flatten(
  library: Library,
  parent: Fields,
  around: Omit<Layer, 'name' | 'id' | 'index' | 'properties'>,
  depth: number,
  found: [Layer, Fields][],
): [Layer, Fields][] {
  if (depth > library.maxDepth)
    pastLimit(`its groups are nested more than ${library.maxDepth} deep. Raise maxDepth to allow it`)
  for (const fields of listOf(parent, 'layers')) {
    const layer: Layer = {
      name: textOf(fields, 'name'),
      index: found.length,
      id: numberOf(fields, 'id', found.length),
      x: around.x + numberOf(fields, 'offsetx', 0),
      y: around.y + numberOf(fields, 'offsety', 0),
      visible: around.visible && isOn(fields.visible ?? true),
      opacity: around.opacity * numberOf(fields, 'opacity', 1),
      properties: propertiesOf(fields),
    }
    if (textOf(fields, 'type').toLowerCase() === 'group') flatten(library, fields, layer, depth + 1, found)
    else found.push([layer, fields])
  }
  return found
}

async function readLayer(
  map: MapContext,
  templates: Templates,
  layer: Layer,
  fields: Fields,
  entries: Entries,
): Promise<void> {
  const type = textOf(fields, 'type').toLowerCase()
  let part = `layer ${show(layer.name)}`
  try {
    if (type === 'tilelayer') for (const chunk of chunkEntries(map, layer, fields)) entries.chunks.push(chunk)
    else if (type !== 'objectgroup')
      warn(map.library, map.chain[map.chain.length - 1], `${part} is of the type ${show(type)}, and is left out`)
    for (const [index, object] of type === 'objectgroup' ? listOf(fields, 'objects').entries() : []) {
      part = `object ${show(object.id ?? index)}`
      entries.objects.push(
        objectEntry(map, layer, await describe(map.library, templates, object, map.tilesets, map.chain), index),
      )
    }
  } catch (error) {
    // An error of another file names that file already.
    if (error instanceof NearlandsError && error.file !== undefined) throw error
    throw new NearlandsError(reasonOf(error), `in ${part}, ${detailOf(error)}`)
  }
}

/** Appends a map's objects and chunks to `entries`. */
export function readMap(
  library: Library,
  document: Fields,
  { url, keyPrefix, x, y }: Placement,
  before: readonly string[],
  entries: Entries,
): Promise<void> {
  return inFile(library, url, async () => {
    const orientation = textOf(document, 'orientation').toLowerCase() || 'orthogonal'
    if (orientation !== 'orthogonal' && orientation !== 'isometric') {
      throw new Error(`its orientation, ${show(orientation)}, is not supported. Use orthogonal or isometric`)
    }
    if (!document.layers) throw new Error('it has no layers, so it is damaged or not a Tiled map')
    const chain = [...before, url]
    const [tileWidth, tileHeight] = ['tilewidth', 'tileheight'].map((name) =>
      checkPositive(name, numberOf(document, name)),
    )
    const isometric = orientation === 'isometric'
    // An isometric map's top corner lies to the right of its left one, which Tiled puts at x = 0.
    const origin = {
      x: x + (isometric ? (numberOf(document, 'height', 0) * tileWidth) / 2 : 0),
      y,
      visible: true,
      opacity: 1,
    }
    const layers = flatten(library, document, origin, 0, [])
    const tilesets = await readTilesets(library, listOf(document, 'tilesets'), chain)
    const map: MapContext = {
      library,
      chain,
      keyPrefix,
      keys: new Set(),
      isometric,
      infinite: isOn(document.infinite),
      tileWidth,
      tileHeight,
      tilesets,
      tilesetInfos: tilesets.map(({ info }) => info),
    }
    const templates: Templates = new Map()
    for (const [layer, fields] of layers) await readLayer(map, templates, layer, fields, entries)
    if ([...map.keys].some((key) => key.includes('~')))
      warn(library, url, 'some of its ids stand twice, so their keys change when the map is edited')
  })
}
