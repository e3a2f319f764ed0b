import { checkChoice, refuse } from '../../../util/checks.js'
import type { TiledTile, TiledTileset } from '../../tiles/types.js'
import { resolveReference } from './addresses.js'
import { inFile, type Library, optionalDocument, warn } from './documents.js'
import {
  classAndProperties,
  classOf,
  colourOf,
  defaultsOf,
  type Fields,
  listOf,
  numberOf,
  partOf,
  propertiesOf,
  textOf,
} from './fields.js'
import type { Tileset } from './layer.js'
import { geometryOf, NO_SHAPE, outlineOf, SHAPES, UNPROJECTED } from './outlines.js'
import { terrainSetsOf } from './terrain-sets.js'

/** Some writers give a flipped gid as a signed number. */
export const checkGid = (name: string, gid: number, written: unknown = gid): number =>
  gid >>> 0 === gid || (gid | 0) === gid ? gid : refuse(name, written, 'a whole number of 32 bits')

const ALIGNMENTS = ['topleft', 'top', 'topright', 'left', 'center', 'right', 'bottomleft', 'bottom', 'bottomright']

/** Old files do not say. */
function columnsOf(fields: Fields): number {
  const [width, margin, spacing, tileWidth] = ['imagewidth', 'margin', 'spacing', 'tilewidth'].map((name) =>
    numberOf(fields, name, 0),
  )
  return tileWidth > 0 ? Math.max(Math.floor((width - margin + spacing) / (tileWidth + spacing)), 0) : 0
}

/** Before Tiled 1.2 the tiles were one object by id, and so were their properties. */
function tilesIn(fields: Fields): Fields[] {
  if (Array.isArray(fields.tiles)) return listOf(fields, 'tiles')
  const [tiles, properties, types] = ['tiles', 'tileproperties', 'tilepropertytypes'].map((name) =>
    partOf(fields, name),
  )
  return Object.keys({ ...tiles, ...properties }).map((id) => ({
    properties: properties[id],
    propertytypes: types[id],
    ...partOf(tiles, id),
    id,
  }))
}

function tileOf(
  { classes }: Library,
  fields: Fields,
  { tileWidth, tileHeight }: TiledTileset,
  from: string,
): TiledTile {
  const withClass = (holder: Fields): Pick<TiledTile, 'kind' | 'properties'> => ({
    kind: classOf(holder),
    properties: { ...defaultsOf(classes, classOf(holder)), ...propertiesOf(holder, from, classes) },
  })
  const shapes = listOf(partOf(fields, 'objectgroup'), 'objects').map((object) => {
    const geometry = geometryOf(object)
    const points = outlineOf(UNPROJECTED, geometry, { x: numberOf(object, 'x', 0), y: numberOf(object, 'y', 0) })
    return { shape: geometry.shape, name: textOf(object, 'name'), ...withClass(object), points }
  })
  const tile: TiledTile = { ...withClass(fields), shapes }
  const animation = listOf(fields, 'animation').map((frame) => ({
    id: numberOf(frame, 'tileid'),
    duration: numberOf(frame, 'duration', 0),
  }))
  if (animation.length > 0) tile.animation = animation
  if (fields.image || fields.width) {
    const width = numberOf(fields, 'width', numberOf(fields, 'imagewidth', tileWidth))
    const height = numberOf(fields, 'height', numberOf(fields, 'imageheight', tileHeight))
    tile.rectangle = { x: numberOf(fields, 'x', 0), y: numberOf(fields, 'y', 0), width, height }
  }
  return tile
}

function describe(library: Library, fields: Fields, url: string, firstGid: number, from: string): Tileset {
  const imageOf = (holder: Fields): string | undefined => {
    if (holder.embedded)
      warn(library, url, 'an image that is embedded in it is left out. Save that as a file of its own')
    return holder.image ? resolveReference(url, textOf(holder, 'image')) : undefined
  }
  const offset = partOf(fields, 'tileoffset')
  const tiles: Record<number, TiledTile> = {}
  const info: TiledTileset = {
    firstGid,
    name: textOf(fields, 'name'),
    image: imageOf(fields),
    tileWidth: numberOf(fields, 'tilewidth', 0),
    tileHeight: numberOf(fields, 'tileheight', 0),
    columns: numberOf(fields, 'columns', 0) || columnsOf(fields),
    margin: numberOf(fields, 'margin', 0),
    spacing: numberOf(fields, 'spacing', 0),
    offset: { x: numberOf(offset, 'x', 0), y: numberOf(offset, 'y', 0) },
    images: {},
    tiles,
    properties: classAndProperties(fields, library.classes, from).properties,
  }
  if (fields.transparentcolor) info.transparent = colourOf(fields, 'transparentcolor')?.[0]
  if (fields.tilerendersize === 'grid') info.fill = fields.fillmode === 'preserve-aspect-fit' ? 'fit' : 'stretch'
  if (info.image && fields.tilecount) info.tileCount = numberOf(fields, 'tilecount')
  const terrainSets = terrainSetsOf(fields, tilesIn(fields), (warning) => warn(library, url, warning))
  if (terrainSets.length > 0) info.terrainSets = terrainSets
  for (const tile of tilesIn(fields)) {
    const id = numberOf(tile, 'id')
    const image = imageOf(tile)
    if (image) info.images[id] = image
    tiles[id] = tileOf(library, tile, info, from)
  }
  const alignment = ALIGNMENTS.indexOf(
    checkChoice('objectalignment', textOf(fields, 'objectalignment').toLowerCase() || 'unspecified', [
      'unspecified',
      ...ALIGNMENTS,
    ]),
  )
  const fits = fields.fillmode === 'preserve-aspect-fit'
  return {
    firstGid,
    info,
    fits,
    alignment: alignment < 0 ? undefined : [(alignment % 3) / 2, Math.floor(alignment / 3) / 2],
  }
}

/** A collision shape may be an instance of a template. Its own fields, and its own shape, replace the template's. */
async function withTemplates(library: Library, fields: Fields, chain: readonly string[]): Promise<Fields> {
  const shapesOf = (tile: Fields): Fields[] => listOf(partOf(tile, 'objectgroup'), 'objects')
  const fill = async (own: Fields): Promise<Fields> => {
    if (!own.template) return own
    const url = resolveReference(chain[chain.length - 1], textOf(own, 'template'))
    const template = partOf((await optionalDocument(library, url, 'template', chain)) ?? {}, 'object')
    const properties = [...listOf(template, 'properties'), ...listOf(own, 'properties')]
    const given = Object.entries(own).filter(([, value]) => value !== undefined)
    return { ...template, ...(SHAPES.some((name) => own[name]) && NO_SHAPE), ...Object.fromEntries(given), properties }
  }
  if (!tilesIn(fields).some((tile) => shapesOf(tile).some(({ template }) => template))) return fields
  const tiles = tilesIn(fields).map(async (tile) => ({
    ...tile,
    objectgroup: { objects: await Promise.all(shapesOf(tile).map(fill)) },
  }))
  return { ...fields, tiles: await Promise.all(tiles) }
}

/** `fields` lies in the last file of `chain`. */
async function readTileset(
  library: Library,
  fields: Fields,
  firstGid: number,
  chain: readonly string[],
  from: string,
): Promise<Tileset> {
  const here = chain[chain.length - 1]
  if (!fields.source) return describe(library, await withTemplates(library, fields, chain), here, firstGid, from)
  const url = resolveReference(here, textOf(fields, 'source'))
  const document = await optionalDocument(library, url, 'tileset', chain)
  return inFile(library, url, () =>
    readTileset(
      library,
      document ?? { name: fields.source },
      firstGid,
      [...chain, url],
      resolveReference(from, textOf(fields, 'source')),
    ),
  )
}

export async function readTilesets(
  library: Library,
  listed: Fields[],
  chain: readonly string[],
  from = '',
): Promise<Tileset[]> {
  const tilesets = await Promise.all(
    listed.map(async (fields) => readTileset(library, fields, numberOf(fields, 'firstgid', 1), chain, from)),
  )
  return tilesets.sort((a, b) => a.info.firstGid - b.info.firstGid)
}
