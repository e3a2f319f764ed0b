import { checkChoice, refuse } from '../../util/checks.js'
import { resolveReference } from './addresses.js'
import { inFile, type Library, optionalDocument } from './documents.js'
import { classOf, type Fields, listOf, numberOf, partOf, propertiesOf, textOf } from './fields.js'
import type { TiledProperties, TiledTileset } from './types.js'

export interface Tile {
  readonly kind: string
  readonly properties: TiledProperties
  readonly width: number
  readonly height: number
}

export interface Tileset {
  readonly info: TiledTileset
  /** Where a tile object's anchor lies, as shares of its width and height. Undefined leaves that to the orientation. */
  readonly alignment: readonly [number, number] | undefined
  readonly tiles: Map<number, Tile>
}

/** A gid without the four bits that flip or turn the tile. */
export const GID_BITS = 0x0fffffff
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

function describe(fields: Fields, url: string, firstGid: number, from: string): Tileset {
  const imageOf = (holder: Fields): string | undefined =>
    holder.image ? resolveReference(url, textOf(holder, 'image')) : undefined
  const offset = partOf(fields, 'tileoffset')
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
  }
  const tiles = new Map<number, Tile>()
  for (const tile of tilesIn(fields)) {
    const id = numberOf(tile, 'id')
    const image = imageOf(tile)
    if (image) info.images[id] = image
    const width = numberOf(tile, 'width', numberOf(tile, 'imagewidth', info.tileWidth))
    const height = numberOf(tile, 'height', numberOf(tile, 'imageheight', info.tileHeight))
    tiles.set(id, { kind: classOf(tile), properties: propertiesOf(tile, from), width, height })
  }
  const alignment = ALIGNMENTS.indexOf(
    checkChoice('objectalignment', textOf(fields, 'objectalignment').toLowerCase() || 'unspecified', [
      'unspecified',
      ...ALIGNMENTS,
    ]),
  )
  return { info, tiles, alignment: alignment < 0 ? undefined : [(alignment % 3) / 2, Math.floor(alignment / 3) / 2] }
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
  if (!fields.source) return describe(fields, here, firstGid, from)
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

/** The tileset with the highest first gid that is not above this one. */
export function tilesetOf(tilesets: readonly Tileset[], gid: number): Tileset | undefined {
  let low = 0
  for (let high = tilesets.length; low < high; ) {
    const middle = (low + high) >> 1
    if (tilesets[middle].info.firstGid <= gid) low = middle + 1
    else high = middle
  }
  return low > 0 ? tilesets[low - 1] : undefined
}
