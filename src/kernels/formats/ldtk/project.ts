// What all levels of an LDtk project share: its tilesets, and the definitions of its layers and entities.
import { show } from '../../../util/checks.js'
import type { TiledTile, TiledTileset } from '../../tiles/types.js'
import { resolveReference } from '../tiled/addresses.js'
import { type Fields, isFields, listOf, numberOf, partOf, textOf } from '../tiled/fields.js'

export interface Project {
  readonly url: string
  readonly keyPrefix: string
  readonly tilesets: readonly TiledTileset[]
  /** Each by its `uid`. */
  readonly tilesetsByUid: ReadonlyMap<unknown, TiledTileset>
  readonly layers: ReadonlyMap<unknown, Fields>
  readonly entities: ReadonlyMap<unknown, Fields>
}

export function numbersOf(fields: Fields, name: string, count: number): number[] {
  const list = fields[name]
  if (Array.isArray(list) && list.length === count && list.every(Number.isFinite)) return list
  throw new Error(`${name} is ${show(list)} where ${count} numbers should be, so it is cut short or damaged`)
}

/** A tile's enum tags are its properties' `tags`, and its custom text is their `data`. */
function tilesOf(fields: Fields): Record<number, TiledTile> {
  const tiles: Record<number, TiledTile> = {}
  const propertiesAt = (id: number): Fields => {
    tiles[id] ??= { kind: '', properties: {}, shapes: [] }
    return tiles[id].properties
  }
  for (const custom of listOf(fields, 'customData')) propertiesAt(numberOf(custom, 'tileId')).data = custom.data
  for (const tag of listOf(fields, 'enumTags')) {
    for (const id of numbersOf(tag, 'tileIds', (tag.tileIds as unknown[])?.length))
      propertiesAt(id).tags = [...((propertiesAt(id).tags as string[]) ?? []), textOf(tag, 'enumValueId')]
  }
  return tiles
}

export function projectOf(document: Fields, url: string, keyPrefix: string): Project {
  if (!isFields(document.defs) || !document.jsonVersion)
    throw new Error('it is not an LDtk project. Pass the .ldtk file')
  if (/^0\./.test(textOf(document, 'jsonVersion')))
    throw new Error(`it is from LDtk ${document.jsonVersion}, which gave nothing an id. Save it in LDtk 1.0 or later`)
  const byUid = (name: string): Map<unknown, Fields> =>
    new Map(listOf(partOf(document, 'defs'), name).map((one) => [one.uid, one]))
  const tilesetsByUid = new Map<unknown, TiledTileset>()
  let firstGid = 1
  for (const [uid, fields] of byUid('tilesets')) {
    const [size, columns] = [numberOf(fields, 'tileGridSize'), numberOf(fields, '__cWid')]
    const [margin, spacing] = [numberOf(fields, 'padding', 0), numberOf(fields, 'spacing', 0)]
    const endsEarly = (count: string, length: string): boolean =>
      margin + numberOf(fields, count) * (size + spacing) - spacing > numberOf(fields, length, Infinity)
    tilesetsByUid.set(uid, {
      firstGid,
      name: textOf(fields, 'identifier'),
      image: fields.relPath ? resolveReference(url, textOf(fields, 'relPath')) : undefined,
      tileWidth: size,
      tileHeight: size,
      columns,
      margin,
      spacing,
      ...((endsEarly('__cWid', 'pxWid') || endsEarly('__cHei', 'pxHei')) && { partial: true }),
      offset: { x: 0, y: 0 },
      images: {},
      tileCount: columns * numberOf(fields, '__cHei'),
      tiles: tilesOf(fields),
      properties: { tags: fields.tags ?? [] },
    })
    firstGid += Math.max(columns * numberOf(fields, '__cHei'), 1)
  }
  const tilesets = [...tilesetsByUid.values()]
  return { url, keyPrefix, tilesets, tilesetsByUid, layers: byUid('layers'), entities: byUid('entities') }
}
