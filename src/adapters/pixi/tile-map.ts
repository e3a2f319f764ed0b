// Defines the kinds that draw a tile map, and adds what only drawing needs.

import type { World } from 'bitecs'
import { addComponent, hasComponent, observe, onAdd, query } from 'bitecs'
import { defineDefaultKind } from '../../api/default-kinds.js'
import type { Components, Kind, ObjectInput, StreamObject } from '../../api/index.js'
import { addObjects, addTileMap, componentsOf, defineKind, objectOf, removeObject, Spawned } from '../../api/index.js'
import type {
  TiledChunkData,
  TiledEntry,
  TiledObjectData,
  TiledRegionData,
  TileImageData,
  TileMap,
  TileRectangle,
  TileRegions,
} from '../../formats.js'
import { checkChoice, checkFunction, checkInteger, checkNames, checkOptions, refuse } from '../../util/checks.js'
import { misuse } from '../../util/error.js'
import { addBinding, hasStage, type Stage, stageOf } from './bindings.js'
import { BACKGROUND, backgroundOf, valuesOf, withColours } from './colours.js'
import type { Guests } from './guests.js'
import { addGuest, createGuests, serveGuests } from './guests.js'
import type { Group, Painter } from './painter.js'
import type { Scroller } from './parallax.js'
import { followScreen, scrollerFor } from './parallax.js'
import type { ImageLoader, Sheet, SheetStore } from './sheets.js'
import { fetchImage, holdSheets, releaseSheets, sheetsOf } from './sheets.js'
import { addChunk, type Chunks, createChunks, syncChunks } from './tile-chunks.js'
import type { Placed } from './tile-displays.js'
import { drawImage, drawObject } from './tile-displays.js'
import type { Style } from './tile-layers.js'
import { hasParallax, PLAIN, styleMaps } from './tile-layers.js'
import { looksAmong, looksOf } from './tile-looks.js'

export interface TileMapOptions<Sprite = unknown> {
  /** The names of the layers that sort with actors. One object layer does by default: the top one with tile objects. */
  ySort?: readonly string[]
  /** Kinds that the game defines, whose tile objects are drawn all the same. */
  kinds?: readonly string[]
  /** Blends texels, as painted art needs. Default false, for pixel art. */
  smooth?: boolean
  /** Texels for each pixel of an image, for SVG on dense screens. Default 1. */
  resolution?: number
  /** Default: an `Image` from the address that the map gives. */
  loadImage?: ImageLoader
  /** Fills each map's box with its background colour. Default false. */
  background?: boolean
  /** Draws LDtk's IntGrid values in their colours, under their layer's tiles. Default false. */
  intGrid?: boolean
  /** Told of each tile object's sprite, whose origin is at its feet. */
  onDraw?(eid: number, sprite: Sprite, object: StreamObject<TiledObjectData>): void
}

type Data = TiledChunkData | TileImageData | TiledObjectData

/** One call of `drawTileMap`. */
interface Call {
  readonly store: SheetStore
  readonly options: TileMapOptions<never>
}

/** All that one attached world draws. */
interface Drawing {
  readonly world: World
  /** By map's name. */
  readonly maps: Map<string | undefined, { call: Call; styles: Style[] }>
  readonly regions: WeakMap<TiledRegionData, Call>
  readonly scrollers: Map<string, Scroller>
  /** The definition of the kinds that the game leaves to the map. */
  hooks: Kind<Sheet[], Data> | undefined
  /** The scrollers' kinds that have their definition. */
  readonly defined: Set<string>
  readonly animated: Placed[]
  /** The entities that were spawned by the hooks here. */
  readonly Drawn: object
  readonly guests: Guests
  /** The maps from `addTileMap`, with the keys of what was added to draw them. */
  readonly live: Set<{ eid: number; map: object; call: Call; keys: string[] }>
  chunks: Chunks | undefined
  /** For an object from a save, whose map may not have been read. */
  latest: Call
}

const OPTIONS = ['ySort', 'kinds', 'smooth', 'resolution', 'loadImage', 'background', 'intGrid', 'onDraw']
const BEHIND: Style = { ...PLAIN, index: BACKGROUND, layer: 'under' }
/** By a world's components, which are new each time that it is attached. */
const drawings = new WeakMap<Components, Drawing>()

function learn({ maps }: Drawing, call: Call, map: TileMap): void {
  for (const [name, styles] of styleMaps(map, call.options.ySort ?? [])) maps.set(name, { call, styles })
}

function lookUp(drawing: Drawing, { map, layerIndex = 0 }: Data): [Call, Style] {
  const { maps, latest, world } = drawing
  // What lies outside a world's maps may spawn before the region whose layers it has.
  for (const { eid, call } of maps.has(map) ? [] : drawing.live)
    for (const read of componentsOf(world).TileMap.read[eid] ?? []) learn(drawing, call, read)
  const known = maps.get(map)
  return [known?.call ?? latest, layerIndex === BACKGROUND ? BEHIND : (known?.styles[layerIndex] ?? PLAIN)]
}

/** An object of a parallax layer is drawn by a copy, which is of its scroller's kind. */
function isToBeDrawn(drawing: Drawing, { kind, data }: StreamObject<Data>): boolean {
  if (!(data && typeof data === 'object' && ('gids' in data || 'picture' in data))) return false
  const [, style] = lookUp(drawing, data)
  return ('visible' in data ? data.visible : style.visible) && (!hasParallax(style) || drawing.scrollers.has(kind))
}

/** A chunk, and under it the one that shows its IntGrid values. */
function chunksFor({ options }: Call, { grid }: Style, data: TiledChunkData): TiledChunkData[] {
  return options.intGrid && grid?.valueColours && data.values ? [valuesOf(data, grid.valueColours), data] : [data]
}

function sheetsFor(drawing: Drawing, object: StreamObject<Data>): Sheet[] {
  if (!isToBeDrawn(drawing, object)) return []
  const { data } = object
  const [call, style] = lookUp(drawing, data)
  const { store } = call
  const sheets = new Set<Sheet>()
  const take = (some: Sheet[]): void => {
    for (let i = 0; i < some.length; i++) sheets.add(some[i])
  }
  if ('gids' in data)
    for (const chunk of chunksFor(call, style, data))
      for (const look of looksAmong(looksOf(store, chunk), chunk.gids)) take(look.sheets)
  else if (data.picture) take(sheetsOf(store, data.picture, 'repeat' in data && (data.repeat.x || data.repeat.y)))
  return [...sheets]
}

/** Where a parallax layer's objects lie in the world, from where they lie in the file. */
const movedBy = ({ parallax: { x, y, originX, originY } }: Style): number[] => [originX * (x - 1), originY * (y - 1)]

function draw(drawing: Drawing, eid: number, object: StreamObject<Data>): void {
  const { world } = drawing
  if (!isToBeDrawn(drawing, object) || !hasStage(world)) return
  const stage = stageOf<Group>(world)
  const { data, kind } = object
  const [call, style] = lookUp(drawing, data)
  const { store, options } = call
  const { position } = stage.ties.options
  const [movedX, movedY] = movedBy(style)
  // A tile object goes wherever its entity has gone. The rest must lie exactly, whatever the store rounds.
  const isObject = 'anchor' in data
  const [x, y] = [position.x[eid] - movedX, position.y[eid] - movedY]
  const shift = drawing.scrollers.get(kind)?.shift
  stage.syncTiles ??= () => sync(drawing, stage)
  const bind = (placed: Placed): void => {
    const { display, depth } = placed
    display.alpha *= style.alpha
    if (!isObject) display.eventMode = 'none'
    addBinding(
      stage,
      { eid, display, offsetX: placed.x - x, offsetY: placed.y - y, fixedDepth: depth, shift },
      style.layer,
    )
    if (placed.animate) drawing.animated.push(placed)
    if (isObject) options.onDraw?.(eid, display as never, object as StreamObject<TiledObjectData>)
  }
  if (isObject) drawObject(store, data, x, y, style).forEach(bind)
  else if (!('gids' in data)) drawImage(store, data, boxes.get(data) ?? data.area, style).forEach(bind)
  else {
    if (drawing.chunks?.stage !== stage) drawing.chunks = createChunks(stage, drawing.guests)
    const point = { x: position.x[eid], y: position.y[eid], z: object.z }
    stage.project(point)
    const [offsetX, offsetY] = [point.x - position.x[eid] + movedX, point.y - position.y[eid] + movedY]
    for (const chunk of chunksFor(call, style, data))
      addChunk(drawing.chunks, { eid, object, data: chunk, store, style, shift, offsetX, offsetY, bind })
  }
}

function dropRemoved({ world, live }: Drawing): void {
  const { TileMap } = componentsOf(world)
  for (const one of live) {
    if (hasComponent(world, one.eid, TileMap) && TileMap.map[one.eid] === one.map) continue
    live.delete(one)
    for (const key of one.keys) removeObject(world, key)
  }
}

function sync(drawing: Drawing, { scene, ties }: Stage<Group>): void {
  const { world, animated, scrollers, guests } = drawing
  const now = ties.options.now()
  if (scrollers.size > 0) followScreen(world, scrollers.values(), scene)
  if (drawing.live.size > 0) dropRemoved(drawing)
  serveGuests(guests, now)
  if (drawing.chunks) syncChunks(drawing.chunks, now)
  let kept = 0
  for (let i = 0; i < animated.length; i++) {
    if (animated[i].display.destroyed) continue
    animated[kept++] = animated[i]
    animated[i].animate?.(now)
  }
  animated.length = kept
}

function hooksOf(drawing: Drawing): Kind<Sheet[], Data> {
  return {
    assetKey: (object) => `tiled-sheets:${sheetsFor(drawing, object).map(({ id }) => id)}`,
    load: (object) => holdSheets(drawing.world, sheetsFor(drawing, object)),
    spawn(eid, object) {
      addComponent(drawing.world, eid, drawing.Drawn)
      draw(drawing, eid, object)
    },
    release: releaseSheets,
  }
}

/** Each image layer's box in the file, along which it repeats. */
const boxes = new WeakMap<TileImageData, TileRectangle>()
let lastKey = 0
/** Longer than any map. */
const ENDLESS = 1e12

/** Defines a map's kinds. Returns its own entries, and those that only drawing needs. */
function contentsOf(drawing: Drawing, call: Call, map: TileMap, z: number, layer?: string): ObjectInput[][] {
  const { world } = drawing
  learn(drawing, call, map)
  const { images = [] } = map
  for (const { data, x, y, size } of images)
    boxes.set(data, { x: x - size[0] / 2, y: y - size[1] / 2, width: size[0], height: size[1] })
  const entries: TiledEntry<Data>[] = [...map.chunks, ...images, ...map.objects]
  const contents: ObjectInput[] = []
  const depths = new Map(call.options.background ? entries.map(({ data, layer }) => [data.map, layer]) : [])
  for (const one of call.options.background ? (map.maps ?? []) : []) {
    const { x, y, width, height, background } = one
    const place = {
      x: x + width / 2,
      y: y + height / 2,
      z,
      size: [width, height],
      layer: layer ?? depths.get(one.name),
    }
    if (background) contents.push({ kind: 'tiled-image', ...place, data: backgroundOf(one) })
  }
  for (const { key: _, ...entry } of entries.filter(({ data }) => hasParallax(lookUp(drawing, data)[1]))) {
    const { data, size } = entry
    if (!('gids' in data || 'picture' in data)) continue
    const [, style] = lookUp(drawing, data)
    const [movedX, movedY] = movedBy(style)
    const spans = 'repeat' in data ? [data.repeat.x ? ENDLESS : size[0], data.repeat.y ? ENDLESS : size[1]] : size
    const { kind } = scrollerFor(world, drawing.scrollers, style.parallax)
    contents.push({ ...entry, kind, x: entry.x + movedX, y: entry.y + movedY, size: spans })
  }
  drawing.hooks ??= hooksOf(drawing)
  for (const kind of new Set([...entries, ...contents].map((one) => one.kind))) {
    if (!drawing.scrollers.has(kind)) defineDefaultKind(world, kind, drawing.hooks)
    else if (!drawing.defined.has(kind)) {
      drawing.defined.add(kind)
      defineKind(world, kind, { ...drawing.hooks, moves: false })
    }
  }
  return [entries, contents]
}

function drawingOf(world: World, call: Call): Drawing {
  const known = drawings.get(componentsOf(world))
  if (known) return Object.assign(known, { latest: call })
  const guests = createGuests(world)
  const drawing: Drawing = {
    world,
    maps: new Map(),
    regions: new WeakMap(),
    scrollers: new Map(),
    hooks: undefined,
    defined: new Set(),
    animated: [],
    Drawn: {},
    guests,
    live: new Set(),
    chunks: undefined,
    latest: call,
  }
  for (const kind of ['tiled-chunk', 'tiled-image']) defineKind(world, kind, { ...hooksOf(drawing), moves: false })
  defineKind<TileMap, TiledRegionData>(world, 'tiled-map', {
    load: ({ data }, signal) => data.load(signal),
    contents: (map, { data, z, layer }) =>
      contentsOf(drawing, drawing.regions.get(data) ?? drawing.latest, map, z, layer).flat(),
    spawn() {},
    moves: false,
  })
  const components = componentsOf(world)
  drawings.set(components, drawing)
  const stop = observe(world, onAdd(Spawned), (eid: number) => {
    if (componentsOf(world) !== components) return stop()
    const object = objectOf<Data>(world, eid)
    if (!object || hasComponent(world, eid, drawing.Drawn) || !isToBeDrawn(drawing, object)) return
    if (lookUp(drawing, object.data)[0].options.kinds?.includes(object.kind))
      addGuest(guests, eid, object, sheetsFor(drawing, object), () => draw(drawing, eid, object))
  })
  return drawing
}

/** The map's own name, with a number after it if another map has that. */
function freeNameFor(world: World, file: TileMap | TileRegions): string {
  const { TileMap } = componentsOf(world)
  const taken = new Set(Array.from(query(world, [TileMap]), (eid) => TileMap.name[eid]))
  const own = (file as TileMap).name || 'map'
  let name = own
  for (let number = 2; taken.has(name); number++) name = `${own} ${number}`
  return name
}

export function drawMap(
  painter: Painter,
  world: World,
  source: TileMap | TileRegions | number,
  options: TileMapOptions<never> = {},
): number {
  const stage = stageOf<Group>(world)
  checkOptions('drawTileMap', options, OPTIONS)
  const { TileMap: store } = componentsOf(world)
  const isAdded = typeof source === 'number' && hasComponent(world, source, store)
  const file = (isAdded ? store.map[source] : source) as TileMap | TileRegions
  if (!Array.isArray(file?.objects) || !Array.isArray(file.chunks))
    refuse('map', file, 'an entity from addTileMap, or what readTiled or readLdtk gave, after await')
  if (stage.ties.options.up !== 'z') misuse("a tile map lies along x and y. Attach this world with up: 'z'")
  const { ySort = [], kinds = [], smooth = false, resolution = 1, loadImage = fetchImage, onDraw } = options
  checkNames('ySort', ySort)
  checkNames('kinds', kinds)
  if (onDraw !== undefined) checkFunction('onDraw', onDraw)
  const layers = (file as TileMap).maps?.flatMap((one) => one.layers.map(({ name }) => name))
  for (const name of layers ? ySort : []) checkChoice('a name in ySort', name, [...new Set(layers)])
  const sampling = { smooth, resolution: checkInteger('resolution', resolution, 1) }
  const sheets: SheetStore = {
    painter,
    sampling,
    loadImage: withColours(checkFunction('loadImage', loadImage)),
    gpuSide: stageOf(world).scene.gpuSide,
    byKey: new Map(),
    byPicture: new WeakMap(),
  }
  const call = { store: sheets, options: { ...options } }
  const eid = isAdded ? source : addTileMap(world, file, { name: freeNameFor(world, file) })
  const map = store.map[eid] as TileMap | TileRegions
  const drawing = drawingOf(world, call)
  for (const { kind, data } of map.objects) if (kind === 'tiled-map') drawing.regions.set(data as TiledRegionData, call)
  if ([...drawing.live].some((one) => one.map === map))
    misuse(`tile map ${eid} is drawn already. Call drawTileMap once for it`)
  const [, extras] = contentsOf(drawing, call, map as TileMap, store.z[eid])
  const keyed = extras.map((extra) => ({ ...extra, key: `${store.name[eid]}#drawn:${++lastKey}` }))
  drawing.live.add({ eid, map, call, keys: keyed.map(({ key }) => key) })
  addObjects(world, keyed)
  stage.syncTiles = () => sync(drawing, stage)
  stage.syncTiles()
  return eid
}
