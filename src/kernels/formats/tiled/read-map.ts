import { checkPositive, detailOf, show } from '../../../util/checks.js'
import { NearlandsError } from '../../../util/error.js'
import type { Entries } from '../../tiles/assemble.js'
import { rectangleAroundAll } from '../../tiles/assemble.js'
import type { Grid, Place } from '../../tiles/grid.js'
import { cornersOfCells } from '../../tiles/grid.js'
import { rectangleAround } from '../../tiles/shapes.js'
import type { TiledChunkData, TiledEntry, TileImageData, TilePicture, TileRectangle } from '../../tiles/types.js'
import { reasonOf } from '../files.js'
import { resolveReference } from './addresses.js'
import { inFile, type Library, warn } from './documents.js'
import { classAndProperties, colourOf, type Fields, isOn, listOf, numberOf, textOf } from './fields.js'
import type { Layer, MapContext, Pair } from './layer.js'
import { entryAround } from './layer.js'
import { flatten } from './layers.js'
import { describe, objectEntry, type Templates } from './objects.js'
import { chunkEntries } from './tile-layers.js'
import { readTilesets } from './tilesets.js'

/** Where one map goes, and what its keys begin with. */
export interface Placement {
  readonly url: string
  readonly keyPrefix: string
  readonly x: number
  readonly y: number
}

const ORIENTATIONS = ['orthogonal', 'isometric', 'staggered', 'hexagonal'] as const
const RENDER_ORDERS = ['right-down', 'right-up', 'left-down', 'left-up'] as const

function gridOf(document: Fields): Grid & Pick<MapContext, 'renderOrder'> {
  const given = textOf(document, 'orientation').toLowerCase() || 'orthogonal'
  const orientation = ORIENTATIONS.find((name) => name === given)
  if (!orientation)
    throw new Error(`its orientation, ${show(given)}, is not supported. Use ${ORIENTATIONS.join(' or ')}`)
  if (!document.layers) throw new Error('it has no layers, so it is damaged or not a Tiled map')
  const [tileWidth, tileHeight] = ['tilewidth', 'tileheight'].map((name) =>
    checkPositive(name, numberOf(document, name)),
  )
  const grid = { orientation, tileWidth, tileHeight }
  // As in Tiled, only an orthogonal map heeds it.
  if (orientation === 'orthogonal')
    return { ...grid, renderOrder: RENDER_ORDERS.find((name) => name === document.renderorder) }
  if (orientation === 'isometric') return grid
  const side = orientation === 'hexagonal' ? numberOf(document, 'hexsidelength', 0) : 0
  return {
    ...grid,
    stagger: { axis: document.staggeraxis === 'x' ? 'x' : 'y', even: document.staggerindex === 'even', side },
  }
}

/** Its box is the image's, or the map's along an axis on which it repeats or has no known size. */
function imageEntry(
  map: MapContext,
  layer: Layer,
  fields: Fields,
  whole: TileRectangle,
  left: number,
): TiledEntry<TileImageData> {
  const [width, height] = [numberOf(fields, 'imagewidth', 0), numberOf(fields, 'imageheight', 0)]
  // An isometric map's shift is for its cells alone. Very old files place an image by x and y.
  const area = { x: layer.x - left + numberOf(fields, 'x', 0), y: layer.y + numberOf(fields, 'y', 0), width, height }
  const image = resolveReference(map.chain[map.chain.length - 1], textOf(fields, 'image'))
  const picture: TilePicture = { frames: [{ image, x: 0, y: 0, width, height, duration: 0 }] }
  if (fields.transparentcolor) picture.transparent = colourOf(fields, 'transparentcolor')?.[0]
  const repeat = { x: isOn(fields.repeatx), y: isOn(fields.repeaty) }
  const both = rectangleAroundAll([area, whole])
  const [across, down] = [repeat.x || !width ? both : area, repeat.y || !height ? both : area]
  const points: Pair[] = [
    [across.x, down.y],
    [across.x + across.width, down.y + down.height],
  ]
  const data = { map: map.keyPrefix, layer: layer.info.name, layerIndex: layer.info.index, picture, area, repeat }
  return entryAround(map, `${layer.id}:image`, 'tiled-image', points, data)
}

async function readLayer(
  map: MapContext,
  templates: Templates,
  layer: Layer,
  fields: Fields,
  entries: Entries,
): Promise<void> {
  const { type, name } = layer.info
  let part = `layer ${show(name)}`
  try {
    if (type === 'tiles') for (const chunk of chunkEntries(map, layer, fields)) entries.chunks.push(chunk)
    if (fields.embedded)
      warn(map.library, map.chain[map.chain.length - 1], `the image that is embedded in ${part} is left out`)
    for (const [index, object] of type === 'objects' ? listOf(fields, 'objects').entries() : []) {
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

/** The box of a map's cells. An infinite map's declared size means nothing, so its chunks decide. */
function extentOf(
  map: MapContext,
  document: Fields,
  origin: Place,
  chunks: TiledEntry<TiledChunkData>[],
): TileRectangle {
  const declared = { column: 0, row: 0, width: numberOf(document, 'width', 0), height: numberOf(document, 'height', 0) }
  const blocks = map.infinite && chunks.length > 0 ? chunks.map(({ data }) => data) : [declared]
  const box = rectangleAround(
    blocks.flatMap(({ column, row, width, height }) => cornersOfCells(map, column, row, width, height)),
  )
  return { ...box, x: box.x + origin.x, y: box.y + origin.y }
}

/** Appends a map, with its objects, chunks and images, to `entries`. */
export function readMap(
  library: Library,
  document: Fields,
  { url, keyPrefix, x, y }: Placement,
  before: readonly string[],
  entries: Entries,
): Promise<void> {
  return inFile(library, url, async () => {
    const grid = gridOf(document)
    const chain = [...before, url]
    const isometric = grid.orientation === 'isometric'
    // An isometric map's top corner lies to the right of its left one, which Tiled puts at x = 0.
    const left = isometric ? (numberOf(document, 'height', 0) * grid.tileWidth) / 2 : 0
    const [originX, originY] = [
      x + numberOf(document, 'parallaxoriginx', 0),
      y + numberOf(document, 'parallaxoriginy', 0),
    ]
    const plain = {
      visible: true,
      opacity: 1,
      tint: 0xffffff,
      tintOpacity: 1,
      parallax: { x: 1, y: 1, originX, originY },
    }
    const { layers, groups } = flatten(
      library,
      url,
      document,
      { x: x + left, y, path: [], ...plain },
      { layers: [], groups: [] },
    )
    const tilesets = await readTilesets(library, listOf(document, 'tilesets'), chain)
    const tilesetInfos = tilesets.map(({ info }) => info)
    const infinite = isOn(document.infinite)
    const map: MapContext = {
      ...grid,
      library,
      chain,
      keyPrefix,
      keys: new Set(),
      isometric,
      infinite,
      tilesets,
      tilesetInfos,
    }
    const size = infinite ? {} : { columns: numberOf(document, 'width', 0), rows: numberOf(document, 'height', 0) }
    for (const [{ info, x, y }] of layers) if (info.type === 'tiles') info.grid = { ...grid, ...size, x, y }
    const templates: Templates = new Map()
    const firstChunk = entries.chunks.length
    for (const [layer, fields] of layers) await readLayer(map, templates, layer, fields, entries)
    const whole = extentOf(map, document, { x: x + left, y }, entries.chunks.slice(firstChunk))
    for (const [layer, fields] of layers)
      if (layer.info.type === 'image' && fields.image) entries.images.push(imageEntry(map, layer, fields, whole, left))
    const [rgb, alpha = 1] = colourOf(document, 'backgroundcolor') ?? []
    const hex = (value: number, digits: number): string => value.toString(16).padStart(digits, '0')
    entries.maps.push({
      name: keyPrefix,
      ...whole,
      ...classAndProperties(document, library.classes),
      background: rgb === undefined ? undefined : `#${hex(rgb, 6)}${alpha < 1 ? hex(Math.round(alpha * 255), 2) : ''}`,
      orientation: grid.orientation,
      tileWidth: grid.tileWidth,
      tileHeight: grid.tileHeight,
      layers: layers.map(([{ info }]) => info),
      groups,
      tilesets: tilesetInfos,
    })
    if ([...map.keys].some((key) => key.includes('~')))
      warn(library, url, 'some of its ids stand twice, so their keys change when the map is edited')
  })
}
