import { resolveReference } from './addresses.js'
import { inFile, type Library, optionalDocument } from './documents.js'
import { classOf, type Fields, isFields, isOn, listOf, numberOf, partOf, propertiesOf, textOf } from './fields.js'
import { entryAround, type Layer, type MapContext, type Pair, project } from './layer.js'
import { checkGid, GID_BITS, readTilesets, type Tile, type Tileset, tilesetOf } from './tilesets.js'
import type { TiledEntry, TiledObjectData, TiledProperties } from './types.js'

/** An object with its template filled in. */
export interface Described {
  readonly fields: Fields
  readonly kind: string
  readonly properties: TiledProperties
  /** Those that its gid is counted in. */
  readonly tilesets: readonly Tileset[]
}

export type Templates = Map<string, Described | undefined>

const SHAPES = ['point', 'ellipse', 'capsule', 'polygon', 'polyline', 'text'] as const
/** An object's own shape replaces its template's. */
const NO_SHAPE = Object.fromEntries(SHAPES.map((name) => [name, undefined]))

/** `fields` lies in the last file of `chain`. */
export async function describe(
  library: Library,
  templates: Templates,
  fields: Fields,
  tilesets: readonly Tileset[],
  chain: readonly string[],
  from = '',
): Promise<Described> {
  const own = { fields, kind: classOf(fields), properties: propertiesOf(fields, from), tilesets }
  if (!fields.template) return own
  const url = resolveReference(chain[chain.length - 1], textOf(fields, 'template'))
  if (!templates.has(url))
    templates.set(
      url,
      await readTemplate(library, templates, url, chain, resolveReference(from, textOf(fields, 'template'))),
    )
  const template = templates.get(url)
  if (!template) return own
  return {
    fields: { ...template.fields, id: undefined, ...(SHAPES.some((name) => fields[name]) && NO_SHAPE), ...fields },
    kind: own.kind || template.kind,
    properties: { ...template.properties, ...own.properties },
    tilesets: fields.gid === undefined ? template.tilesets : tilesets,
  }
}

async function readTemplate(
  library: Library,
  templates: Templates,
  url: string,
  chain: readonly string[],
  from: string,
): Promise<Described | undefined> {
  const document = await optionalDocument(library, url, 'template', chain)
  if (!document) return undefined
  return inFile(library, url, async () => {
    if (!isFields(document.object)) throw new Error('it holds no object')
    const tilesets = await readTilesets(
      library,
      document.tileset ? [partOf(document, 'tileset')] : [],
      [...chain, url],
      from,
    )
    return describe(library, templates, document.object, tilesets, [...chain, url], from)
  })
}

const cornersOf = (left: number, top: number, width: number, height: number): Pair[] => [
  [left, top],
  [left + width, top],
  [left, top + height],
  [left + width, top + height],
]

/** A tile's picture is never projected. It hangs on its anchor by its tileset's alignment, and the offset scales with it. */
function tileCorners(
  map: MapContext,
  { width, height }: TiledObjectData,
  tileset: Tileset | undefined,
  tile: Tile,
): Pair[] {
  const [across, down] = tileset?.alignment ?? [map.isometric ? 0.5 : 0, 1]
  const { x, y } = tileset?.info.offset ?? { x: 0, y: 0 }
  return cornersOf(
    (tile.width ? (x * width) / tile.width : x) - across * width,
    (tile.height ? (y * height) / tile.height : y) - down * height,
    width,
    height,
  )
}

/** Points around the object, from its anchor and on screen. Tiled turns a shape after it has projected it. */
function outlineOf(map: MapContext, data: TiledObjectData, picture: Pair[] | undefined): Pair[] {
  const { shape, width, height, rotation } = data
  // Rounding keeps quarter turns exact.
  const [cos, sin] = [Math.cos, Math.sin]
    .map((f) => f((rotation * Math.PI) / 180))
    .map((value) => (rotation % 90 === 0 ? Math.round(value) : value))
  const turn = ([x, y]: Pair): Pair => [x * cos - y * sin, x * sin + y * cos]
  const place = ([x, y]: Pair): Pair => turn(project(map, x, y))
  if (picture) return picture.map(turn)
  if (shape === 'text') return cornersOf(0, 0, width, height).map(turn)
  if (shape === 'point' || data.points?.length === 0) return [[0, 0]]
  if (data.points) return data.points.map(({ x, y }) => place([x, y]))
  if (shape !== 'ellipse') return cornersOf(0, 0, width, height).map(place)
  const [[x, y], across, down] = [place([width / 2, height / 2]), place([width / 2, 0]), place([0, height / 2])]
  const [halfX, halfY] = [Math.hypot(across[0], down[0]), Math.hypot(across[1], down[1])]
  return cornersOf(x - halfX, y - halfY, halfX * 2, halfY * 2)
}

export function objectEntry(
  map: MapContext,
  layer: Layer,
  { fields, kind, properties, tilesets }: Described,
  index: number,
): TiledEntry<TiledObjectData> {
  const flagged = checkGid('gid', numberOf(fields, 'gid', 0))
  const gid = flagged & GID_BITS
  const tileset = gid ? tilesetOf(tilesets, gid) : undefined
  const tileId = gid - (tileset?.info.firstGid ?? 0)
  const tile = tileset?.tiles.get(tileId) ?? {
    kind: '',
    properties: {},
    width: tileset?.info.tileWidth ?? 0,
    height: tileset?.info.tileHeight ?? 0,
  }
  const shape = gid ? 'tile' : (SHAPES.find((name) => fields[name]) ?? 'rectangle')
  const [x, y] = project(map, numberOf(fields, 'x', 0), numberOf(fields, 'y', 0))
  const data: TiledObjectData = {
    id: numberOf(fields, 'id', 0),
    name: textOf(fields, 'name'),
    layer: layer.name,
    shape,
    anchor: { x: layer.x + x, y: layer.y + y },
    width: numberOf(fields, 'width', 0) || tile.width,
    height: numberOf(fields, 'height', 0) || tile.height,
    rotation: numberOf(fields, 'rotation', 0),
    visible: layer.visible && isOn(fields.visible ?? true),
    properties: { ...tile.properties, ...properties },
    flips: {
      horizontal: (flagged & (1 << 31)) !== 0,
      vertical: (flagged & (1 << 30)) !== 0,
      diagonal: (flagged & (1 << 29)) !== 0,
    },
  }
  if (gid) {
    const image = tileset?.info.images[tileId] ?? tileset?.info.image
    data.tile = { gid, id: tileId, tileset: tileset?.info.name ?? '', ...(image ? { image } : {}) }
  }
  if (shape === 'polygon' || shape === 'polyline')
    data.points = listOf(fields, shape).map((point) => ({ x: numberOf(point, 'x'), y: numberOf(point, 'y') }))
  if (shape === 'text') data.text = textOf(partOf(fields, 'text'), 'text')
  const outline = outlineOf(map, data, gid ? tileCorners(map, data, tileset, tile) : undefined)
  const points = outline.map(([dx, dy]): Pair => [data.anchor.x + dx, data.anchor.y + dy])
  return entryAround(
    map,
    data.id ? `${data.id}` : `${layer.id}.${index}`,
    kind || tile.kind || layer.name,
    points,
    data,
  )
}
