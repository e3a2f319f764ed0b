import {
  FLIP_ACROSS,
  FLIP_DIAGONAL,
  FLIP_DOWN,
  GID_BITS,
  matrixOf,
  pictureOf,
  rectangleOf,
  tilesetIndexOf,
} from '../../tiles/pictures.js'
import { transformed } from '../../tiles/shapes.js'
import type { TiledEntry, TiledObjectData, TiledProperties, TileMatrix, TileRectangle } from '../../tiles/types.js'
import { resolveReference } from './addresses.js'
import { inFile, type Library, optionalDocument } from './documents.js'
import {
  classOf,
  defaultsOf,
  type Fields,
  isFields,
  isOn,
  numberOf,
  partOf,
  propertiesOf,
  referencesOf,
  textOf,
} from './fields.js'
import type { Tileset } from './layer.js'
import { entryAround, type Layer, type MapContext, type Pair, project } from './layer.js'
import { geometryOf, NO_SHAPE, outlineOf, SHAPES, turnBy } from './outlines.js'
import { checkGid, readTilesets } from './tilesets.js'

/** An object with its template filled in. */
export interface Described {
  readonly fields: Fields
  readonly kind: string
  readonly properties: TiledProperties
  /** Those that its gid is counted in. */
  readonly tilesets: readonly Tileset[]
}

export type Templates = Map<string, Described | undefined>

/** `fields` lies in the last file of `chain`. */
export async function describe(
  library: Library,
  templates: Templates,
  fields: Fields,
  tilesets: readonly Tileset[],
  chain: readonly string[],
  from = '',
): Promise<Described> {
  const own = { fields, kind: classOf(fields), properties: propertiesOf(fields, from, library.classes), tilesets }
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
function placeTile(
  map: MapContext,
  data: TiledObjectData,
  tileset: Tileset | undefined,
  source: TileRectangle,
  flags: number,
): [corners: Pair[], TileMatrix] {
  const { width, height } = data
  const turn = turnBy(data.rotation)
  const [across, down] = tileset?.alignment ?? [map.isometric ? 0.5 : 0, 1]
  const offset = tileset?.info.offset ?? { x: 0, y: 0 }
  const left = (source.width ? (offset.x * width) / source.width : offset.x) - across * width
  const top = (source.height ? (offset.y * height) / source.height : offset.y) - down * height
  const [a, b, c, d, x, y] = matrixOf(
    { offset, fill: tileset?.fits ? 'fit' : undefined },
    source,
    width,
    height,
    flags,
    false,
  )
  const matrix: TileMatrix = [...turn([a, b]), ...turn([c, d]), ...turn([x - across * width, y + (1 - down) * height])]
  return [cornersOf(left, top, width, height).map(turn), matrix]
}

/** Points that span the shape's box, from its anchor. */
function spanOf(map: MapContext, data: TiledObjectData): Pair[] {
  const { shape, width, height } = data
  if (data.points?.length === 0) return [[0, 0]]
  if (shape !== 'ellipse')
    return outlineOf(map, shape === 'capsule' ? { ...data, shape: 'rectangle' } : data, { x: 0, y: 0 }).map(
      ({ x, y }) => [x, y],
    )
  const place = (x: number, y: number): Pair => turnBy(data.rotation)(project(map, x, y))
  const [[x, y], across, down] = [place(width / 2, height / 2), place(width / 2, 0), place(0, height / 2)]
  const [halfX, halfY] = [Math.hypot(across[0], down[0]), Math.hypot(across[1], down[1])]
  return cornersOf(x - halfX, y - halfY, halfX * 2, halfY * 2)
}

export function objectEntry(
  map: MapContext,
  layer: Layer,
  { fields, kind, properties, tilesets }: Described,
  order: number,
): TiledEntry<TiledObjectData> {
  const flagged = checkGid('gid', numberOf(fields, 'gid', 0))
  const gid = flagged & GID_BITS
  const tileset: Tileset | undefined = tilesets[gid ? tilesetIndexOf(tilesets, gid) : -1]
  const tileId = gid - (tileset?.firstGid ?? 0)
  const tile = tileset?.info.tiles?.[tileId]
  const source = tileset ? rectangleOf(tileset.info, tileId) : { x: 0, y: 0, width: 0, height: 0 }
  const geometry = geometryOf(gid ? { ...fields, ...NO_SHAPE } : fields)
  const [x, y] = project(map, numberOf(fields, 'x', 0), numberOf(fields, 'y', 0))
  const data: TiledObjectData = {
    id: numberOf(fields, 'id', 0),
    name: textOf(fields, 'name'),
    layer: layer.info.name,
    ...geometry,
    shape: gid ? 'tile' : geometry.shape,
    anchor: { x: layer.x + x, y: layer.y + y },
    width: geometry.width || source.width,
    height: geometry.height || source.height,
    visible: layer.info.visible && isOn(fields.visible ?? true),
    properties: { ...defaultsOf(map.library.classes, kind), ...tile?.properties, ...properties },
    flips: {
      horizontal: (flagged & FLIP_ACROSS) !== 0,
      vertical: (flagged & FLIP_DOWN) !== 0,
      diagonal: (flagged & FLIP_DIAGONAL) !== 0,
    },
    map: map.keyPrefix,
    layerIndex: layer.info.index,
    order,
    opacity: numberOf(fields, 'opacity', 1),
    references: referencesOf(fields, map.keyPrefix),
  }
  if (gid) {
    const image = tileset?.info.images[tileId] ?? tileset?.info.image
    data.tile = { gid, id: tileId, tileset: tileset?.info.name ?? '', ...(image ? { image } : {}) }
  }
  if (data.shape === 'text') {
    const { text: _, ...style } = partOf(fields, 'text')
    data.text = textOf(partOf(fields, 'text'), 'text')
    data.textStyle = textStyleOf(style)
  }
  const [span, matrix] = gid ? placeTile(map, data, tileset, source, flagged) : [spanOf(map, data)]
  const points = span.map(([dx, dy]): Pair => [data.anchor.x + dx, data.anchor.y + dy])
  const entry = entryAround(
    map,
    data.id ? `${data.id}` : `${layer.id}.${order}`,
    kind || tile?.kind || layer.info.name,
    points,
    data,
  )
  const fromCentre = { x: data.anchor.x - entry.x, y: data.anchor.y - entry.y }
  if (matrix) {
    matrix[4] += fromCentre.x
    matrix[5] += fromCentre.y
    data.shapes = transformed(tile?.shapes ?? [], matrix)
    // Its box holds the shapes that stick out of its picture too, and keeps its centre.
    for (const point of data.shapes.flatMap(({ points }) => points))
      for (const [axis, offset] of [point.x, point.y].entries())
        if (Math.abs(offset) * 2 > entry.size[axis] + 1e-6) entry.size[axis] = Math.abs(offset) * 2
    if (tileset) data.picture = { ...pictureOf(tileset.info, tileId), matrix, foot: fromCentre.y }
  } else
    data.shapes = [
      {
        shape: data.shape,
        name: data.name,
        kind: entry.kind,
        properties: {},
        points: outlineOf(map, data, fromCentre),
      },
    ]
  return entry
}

/** XML gives every value as a string. */
function textStyleOf(style: Fields): Fields {
  const isSwitch = (name: string): boolean => /^(wrap|bold|italic|underline|strikeout|kerning)$/.test(name)
  const typed = (name: string): unknown =>
    isSwitch(name) ? isOn(style[name]) : name === 'pixelsize' ? numberOf(style, name) : style[name]
  return Object.fromEntries(Object.keys(style).map((name) => [name, typed(name)]))
}
