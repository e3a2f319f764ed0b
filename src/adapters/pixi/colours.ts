// A level's background and its IntGrid values are drawn as any picture is, from an image that is painted here.
import type { TiledChunkData, TiledTileset, TileGrid, TileImageData, TileMapInfo } from '../../formats.js'
import type { ImageLoader } from './sheets.js'

const SCHEME = 'nearlands-colours:'
const COLUMNS = 32

/** Adds the images of a pixel for each colour to what a loader can give. */
export const withColours =
  (loadImage: ImageLoader): ImageLoader =>
  async (url) => {
    if (!url.startsWith(SCHEME)) return loadImage(url)
    const colours = url.slice(SCHEME.length).split(',')
    const size = { width: Math.min(colours.length, COLUMNS), height: Math.ceil(colours.length / COLUMNS) }
    const canvas = Object.assign(document.createElement('canvas'), size)
    const pen = canvas.getContext('2d') as CanvasRenderingContext2D
    colours.forEach((colour, i) => {
      pen.fillStyle = colour
      pen.fillRect(i % COLUMNS, Math.floor(i / COLUMNS), 1, 1)
    })
    return canvas
  }

/** Below every layer. */
export const BACKGROUND = -1

export function backgroundOf({ name, background, x, y, width, height }: TileMapInfo): TileImageData {
  const picture = { frames: [{ image: SCHEME + background, x: 0, y: 0, width: 1, height: 1, duration: 0 }] }
  return {
    map: name,
    layer: '',
    layerIndex: BACKGROUND,
    picture,
    area: { x, y, width, height },
    repeat: { x: false, y: false },
  }
}

const palettes = new WeakMap<object, TiledTileset[]>()

/** A chunk under that one, whose gids are its values. Each value is a tileset of one tile. */
export function valuesOf(chunk: TiledChunkData, colours: NonNullable<TileGrid['valueColours']>): TiledChunkData {
  if (!palettes.has(colours)) {
    const image = SCHEME + Object.values(colours).map((rgb) => `#${rgb.toString(16).padStart(6, '0')}`)
    const plain = { name: '', image, tileWidth: 1, tileHeight: 1, columns: COLUMNS, margin: 0, spacing: 0, images: {} }
    const tilesets = Object.keys(colours).map((value, i): TiledTileset => {
      const rectangle = { x: i % COLUMNS, y: Math.floor(i / COLUMNS), width: 1, height: 1 }
      const tiles = { 0: { kind: '', properties: {}, shapes: [], rectangle } }
      return { ...plain, firstGid: +value, offset: { x: 0, y: 0 }, fill: 'stretch', tiles }
    })
    palettes.set(colours, tilesets)
  }
  return {
    ...chunk,
    tilesets: palettes.get(colours) as TiledTileset[],
    stack: -1,
    shifts: undefined,
    get gids() {
      return chunk.values as Uint32Array
    },
    get revision() {
      return chunk.revision
    },
  }
}
