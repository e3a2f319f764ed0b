// The textures of tile maps: one for each image, kept while anything that is spawned or loading uses it.

import type { World } from 'bitecs'
import { NearlandsError, optionsOf } from '../../api/index.js'
import type { TileFrame, TilePicture, TileRectangle } from '../../formats.js'
import type { Painter, Sampling } from './painter.js'

export type ImageLoader = (url: string) => Promise<CanvasImageSource & { width: number; height: number }>

type Image = Awaited<ReturnType<ImageLoader>>

export interface SheetStore {
  readonly painter: Painter
  readonly sampling: Omit<Sampling, 'repeat'>
  readonly loadImage: ImageLoader
  readonly gpuSide: Promise<number | undefined> | undefined
  readonly byKey: Map<string, Sheet>
  /** A picture's sheet for each of its frames. */
  readonly byPicture: WeakMap<TilePicture, Sheet[]>
}

export interface Sheet {
  readonly id: number
  readonly store: SheetStore
  readonly picture: TilePicture
  readonly frame: TileFrame
  readonly repeat: boolean
  users: number
  loading: { done: Promise<void>; startedAt: number } | undefined
  loaded: Loaded | undefined
}

export interface Loaded {
  readonly texture: object
  /** In the map's pixels. */
  readonly width: number
  readonly height: number
  readonly columns: number
  readonly border: number
  readonly frames: Map<string, object>
}

/** Each tile of a grid gets a border of its own edge, so that no filter or zoom ever reads its neighbour. In pixels. */
const BORDER = 2
/** Every device takes a texture of this many texels along a side. */
const SURE_SIDE = 2048
let lastId = 0
/** How long a large image waits for the view's first frame, which tells its renderer. */
const FIRST_FRAME_MS = 500
let webglSide: number | undefined

export async function fetchImage(url: string): Promise<HTMLImageElement> {
  const image = Object.assign(new Image(), { crossOrigin: 'anonymous', src: url })
  await image.decode().catch((cause) => {
    throw new NearlandsError('network', `the image ${url} did not load. Check the network, and that it is there`, {
      cause,
      file: url,
    })
  })
  return image
}

export function sheetsOf(store: SheetStore, picture: TilePicture, repeat = false): Sheet[] {
  const known = store.byPicture.get(picture)
  if (known) return known
  const sheets = picture.frames.map((frame) => {
    const key = JSON.stringify([
      frame.image,
      picture.transparent,
      repeat,
      picture.grid && [picture.grid, frame.width, frame.height],
    ])
    const sheet = store.byKey.get(key) ?? {
      id: ++lastId,
      store,
      picture,
      frame,
      repeat,
      users: 0,
      loading: undefined,
      loaded: undefined,
    }
    store.byKey.set(key, sheet)
    return sheet
  })
  store.byPicture.set(picture, sheets)
  return sheets
}

function contextOfSize(width: number, height: number): CanvasRenderingContext2D {
  const canvas = Object.assign(document.createElement('canvas'), {
    width: Math.max(width, 1),
    height: Math.max(height, 1),
  })
  // In memory, where thousands of small copies cost least.
  const context = canvas.getContext('2d', { willReadFrequently: true }) as CanvasRenderingContext2D
  context.imageSmoothingEnabled = false
  return context
}

function mostSideOfWebgl(): number {
  const gl = document.createElement('canvas').getContext('webgl')
  const side = (gl?.getParameter(gl.MAX_TEXTURE_SIZE) as number | undefined) ?? Infinity
  gl?.getExtension('WEBGL_lose_context')?.loseContext()
  return side
}

/** The largest texture, as far as it matters for an image. Borders may make a grid of small tiles twice as wide. */
async function mostSideFor({ gpuSide, sampling }: SheetStore, { width, height }: Image): Promise<number> {
  if (Math.max(width, height) * sampling.resolution * 2 <= SURE_SIDE) return SURE_SIDE
  const givenUp = new Promise<undefined>((resolve) => setTimeout(resolve, 'gpu' in navigator ? FIRST_FRAME_MS : 0))
  const ofGpu = gpuSide && (await Promise.race([gpuSide, givenUp]))
  if (ofGpu) return ofGpu
  webglSide ??= mostSideOfWebgl()
  return webglSide
}

function keyOut(context: CanvasRenderingContext2D, colour: number): void {
  const pixels = context.getImageData(0, 0, context.canvas.width, context.canvas.height)
  const { data } = pixels
  for (let at = 0; at < data.length; at += 4)
    if (((data[at] << 16) | (data[at + 1] << 8) | data[at + 2]) === colour) data[at + 3] = 0
  context.putImageData(pixels, 0, 0)
}

/** Spreads the tiles apart along one axis, and fills the gaps with their edges. All is in texels. */
function spread(
  source: HTMLCanvasElement,
  across: boolean,
  count: number,
  [size, margin, spacing, border]: number[],
): HTMLCanvasElement {
  const [length, breadth] = [count * (size + border * 2), across ? source.height : source.width]
  const context = across ? contextOfSize(length, breadth) : contextOfSize(breadth, length)
  const copy = (from: number, thickness: number, to: number, stretched: number): void =>
    across
      ? context.drawImage(source, from, 0, thickness, breadth, to, 0, stretched, breadth)
      : context.drawImage(source, 0, from, breadth, thickness, 0, to, breadth, stretched)
  for (let i = 0; i < count; i++) {
    const [from, to] = [margin + i * (size + spacing), i * (size + border * 2) + border]
    copy(from, 1, to - border, border)
    copy(from, size, to, size)
    copy(from + size - 1, 1, to + size, border)
  }
  return context.canvas
}

function upload({ store, picture, frame, repeat }: Sheet, image: Image, mostSide: number): Loaded {
  const { resolution } = store.sampling
  if (Math.max(image.width, image.height) * resolution > mostSide) {
    const problem = `the image ${frame.image} is ${image.width} × ${image.height} at a resolution of ${resolution}`
    const fix = 'Split it, or lower the resolution'
    throw new NearlandsError('limit', `${problem}, and this device takes ${mostSide} texels along a side. ${fix}`)
  }
  const context = contextOfSize(image.width * resolution, image.height * resolution)
  let { canvas } = context
  context.drawImage(image, 0, 0, canvas.width, canvas.height)
  if (picture.transparent !== undefined) keyOut(context, picture.transparent)
  let [columns, border] = [0, BORDER]
  if (picture.grid) {
    const { margin, spacing, partial } = picture.grid
    const countOf = (length: number, size: number): number =>
      partial
        ? Math.ceil((length - margin) / (size + spacing))
        : Math.floor((length - margin + spacing) / (size + spacing))
    const inTexels = (size: number): number[] => [size, margin, spacing, border].map((length) => length * resolution)
    const rows = countOf(image.height, frame.height)
    columns = countOf(image.width, frame.width)
    const side = (): number => Math.max(columns * (frame.width + border * 2), rows * (frame.height + border * 2))
    // A sheet that only just fits makes do with a thinner border.
    while (border > 0 && side() * resolution > mostSide) border--
    canvas = spread(canvas, true, columns, inTexels(frame.width))
    canvas = spread(canvas, false, rows, inTexels(frame.height))
  }
  const texture = store.painter.textureOf(canvas, { ...store.sampling, repeat })
  const [width, height] = [canvas.width / resolution, canvas.height / resolution]
  return { texture, width, height, columns, border, frames: new Map() }
}

/** Where a frame lies in its sheet's texture. */
export function placeOfFrame({ picture: { grid }, loaded }: Sheet, frame: TileFrame): TileRectangle {
  const { columns, border, ...whole } = loaded as Loaded
  const [width, height] = [frame.width || whole.width, frame.height || whole.height]
  if (!grid) return { x: frame.x, y: frame.y, width, height }
  const along = (frame.x - grid.margin) / (width + grid.spacing)
  const row = (frame.y - grid.margin) / (height + grid.spacing) + Math.floor(along / (columns || 1))
  return {
    x: (along % (columns || 1)) * (width + border * 2) + border,
    y: row * (height + border * 2) + border,
    width,
    height,
  }
}

export function textureOfFrame(sheet: Sheet, frame: TileFrame): object {
  const { texture, frames, width, height } = sheet.loaded as Loaded
  const key = `${frame.x},${frame.y},${frame.width},${frame.height}`
  if (!frames.has(key)) {
    const place = placeOfFrame(sheet, frame)
    if (place.x + place.width > width || place.y + place.height > height)
      throw new NearlandsError(
        'file',
        `the image ${frame.image} is smaller than its map says. Open the map in its editor, and save it`,
      )
    frames.set(key, sheet.store.painter.frameOf(texture, place))
  }
  return frames.get(key) as object
}

export function releaseSheets(sheets: readonly Sheet[]): void {
  for (const sheet of sheets) {
    if (--sheet.users > 0 || !sheet.loaded) continue
    sheet.store.painter.release(sheet.loaded.texture, sheet.loaded.frames.values())
    sheet.loaded = undefined
  }
}

/** A download that has stalled is begun again, and the first to arrive is used. */
function loadSheet(sheet: Sheet, now: number, stallMs: number): Promise<void> {
  if (sheet.loading && now - sheet.loading.startedAt < stallMs) return sheet.loading.done
  const done = (async () => sheet.store.loadImage(sheet.frame.image))()
    .then(async (image) => {
      const mostSide = await mostSideFor(sheet.store, image)
      if (sheet.users > 0) sheet.loaded ??= upload(sheet, image, mostSide)
    })
    .finally(() => {
      if (sheet.loading?.done === done) sheet.loading = undefined
    })
  sheet.loading = { done, startedAt: now }
  return done
}

/** Holds them until `releaseSheets`. If any fails, it holds none. */
export function holdSheets(world: World, sheets: Sheet[]): Sheet[] | Promise<Sheet[]> {
  for (const sheet of sheets) sheet.users++
  const missing = sheets.filter((sheet) => !sheet.loaded)
  if (missing.length === 0) return sheets
  const { now, retry } = optionsOf(world)
  return Promise.all(missing.map((sheet) => loadSheet(sheet, now(), retry.stallMs))).then(
    () => sheets,
    (error) => {
      releaseSheets(sheets)
      throw error
    },
  )
}
