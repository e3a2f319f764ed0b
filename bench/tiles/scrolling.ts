// Runs in the browser: ways to scroll a map of three layers on Pixi 8.
import { Tilemap } from '@pixi/tilemap'
import { addEntity, createWorld } from 'bitecs'
import { addDetector, addTileMap, attachNearlands, setTile, streamStats, updateNearlands } from 'nearlands'
import { readTiled } from 'nearlands/formats'
import { addCamera, attachPixi, drawTileMap, syncDisplays } from 'nearlands/pixi'
import { Container, Rectangle, Sprite, Texture, WebGLRenderer } from 'pixi.js'

const [WIDTH, HEIGHT, TILE] = [1280, 720, 16]
const [COLUMNS, ROWS] = [WIDTH / TILE + 1, HEIGHT / TILE + 1]
const LAYERS = [0, 1, 2]
const NAMES = LAYERS.map(String)

interface Scroller {
  view: Container
  /** Brings the view's content to a corner, in pixels. */
  scroll(x: number, y: number): void
  isReady?(): boolean
}

const canvas = Object.assign(document.createElement('canvas'), { width: TILE * 8, height: TILE })
canvas.getContext('2d')?.fillRect(0, 0, TILE * 8, TILE)
const tileAt = (layer: number, column: number, row: number): number => (column * 3 + row * 5 + layer) & 7
const textures = (): Texture[] =>
  Array.from(
    { length: 8 },
    (_, i) => new Texture({ source: Texture.from(canvas).source, frame: new Rectangle(i * TILE, 0, TILE, TILE) }),
  )

async function packLayer(layer: number, side: number): Promise<string> {
  const gids = new Uint32Array(side * side).map((_, at) => 1 + tileAt(layer, at % side, Math.floor(at / side)))
  const packed = await new Response(
    new Blob([gids]).stream().pipeThrough(new CompressionStream('deflate')),
  ).arrayBuffer()
  return btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(''))
}

async function withNearlands(side: number, { changes = 0, hasCamera = true } = {}): Promise<Scroller> {
  const size = { width: side, height: side, tilewidth: TILE, tileheight: TILE }
  const layers = []
  for (const id of LAYERS)
    layers.push({
      type: 'tilelayer',
      id,
      name: `${id}`,
      ...size,
      encoding: 'base64',
      compression: 'zlib',
      data: await packLayer(id, side),
    })
  const tilesets = [
    {
      firstgid: 1,
      ...size,
      image: canvas.toDataURL(),
      imagewidth: TILE * 8,
      imageheight: TILE,
      columns: 8,
      tilecount: 8,
    },
  ]
  const file = new TextEncoder().encode(
    JSON.stringify({ type: 'map', orientation: 'orthogonal', ...size, layers, tilesets }),
  )
  const position = { x: [0, 0], y: [0, 0] }
  let now = 0
  const world = attachNearlands(createWorld(), { position, now: () => now })
  const [camera, view] = [addEntity(world), attachPixi(world)]
  const map = addTileMap(world, await readTiled('map.tmj', { read: () => file }))
  drawTileMap(world, map)
  let seed = 1
  const below = (count: number): number => {
    seed = (seed * 48271) % 2147483647
    return seed % count
  }

  if (hasCamera) addCamera(world, { width: WIDTH, height: HEIGHT }, { follow: camera })
  else addDetector(world, { follow: camera, size: [WIDTH + 128, HEIGHT + 128] })
  return {
    view,
    scroll(x, y) {
      now += 1000 / 60
      position.x[camera] = x + WIDTH / 2
      position.y[camera] = y + HEIGHT / 2
      for (let i = 0; i < changes; i++)
        setTile(world, map, NAMES[i % 3], (x >> 4) + below(COLUMNS), (y >> 4) + below(ROWS), 1 + below(8))
      syncDisplays(updateNearlands(world))
    },
    isReady: () => streamStats(world).spawned > 0 && streamStats(world).queued + streamStats(world).loading === 0,
  }
}

/** They wrap round the view, and only those that have wrapped are touched. In a render group, Pixi skips the rest too. */
function withSprites(isRenderGroup: boolean): Scroller {
  const [view, frames] = [new Container({ isRenderGroup }), textures()]
  const sprites = Array.from({ length: LAYERS.length * COLUMNS * ROWS }, () => view.addChild(new Sprite()))
  let [left, top] = [-COLUMNS, -ROWS]
  return {
    view,
    scroll(x, y) {
      const [first, upper] = [Math.floor(x / TILE), Math.floor(y / TILE)]
      for (let row = upper; row < upper + ROWS && (first !== left || upper !== top); row++) {
        for (
          let column = row < top + ROWS ? Math.max(left + COLUMNS, first) : first;
          column < first + COLUMNS;
          column++
        ) {
          for (const layer of LAYERS) {
            const sprite = sprites[(layer * ROWS + (row % ROWS)) * COLUMNS + (column % COLUMNS)]
            sprite.texture = frames[tileAt(layer, column, row)]
            sprite.position.set(column * TILE, row * TILE)
          }
        }
      }
      left = first
      top = upper
    },
  }
}

/** It lists the tiles again only when the view has left a margin of 16. */
function withTilemap(): Scroller {
  const frames = textures()
  const view = new Tilemap([frames[0].source])
  let [left, top] = [-Infinity, -Infinity]
  return {
    view,
    scroll(x, y) {
      if (x / TILE < left + 16 && y / TILE < top + 16) return
      left = Math.floor(x / TILE)
      top = Math.floor(y / TILE)
      view.clear()
      for (const layer of LAYERS)
        for (let row = top; row < top + ROWS + 16; row++)
          for (let column = left; column < left + COLUMNS + 16; column++)
            view.tile(frames[tileAt(layer, column, row)], column * TILE, row * TILE)
    },
  }
}

const WAYS = {
  sprites: () => withSprites(false),
  grouped: () => withSprites(true),
  tilemap: withTilemap,
  ours: () => withNearlands(2048),
  larger: () => withNearlands(6480),
  changing: () => withNearlands(2048, { changes: 100 }),
  unculled: () => withNearlands(2048, { hasCamera: false }),
  empty: () => ({ view: new Container(), scroll() {} }),
}

/** The mean script time of a frame for each way. They take turns, and the drawing is waited for outside the time. */
async function timeScrolling(names: (keyof typeof WAYS)[]): Promise<number[]> {
  const scrollers: Scroller[] = []
  for (const name of names) scrollers.push(await WAYS[name]())
  const renderer = new WebGLRenderer()
  await renderer.init({ width: WIDTH, height: HEIGHT, resolution: 0.1 })
  const { gl } = renderer
  const roots = scrollers.map(({ view }) => new Container({ children: [view] }))
  const totals = scrollers.map(() => 0)
  const [warmUp, frames] = [300, 900]
  for (const { scroll, isReady } of scrollers)
    for (; isReady && !isReady(); scroll(0, 0)) await new Promise((resolve) => setTimeout(resolve))
  for (let frame = 0; frame < warmUp + frames; frame++) {
    for (const [i, { view, scroll }] of scrollers.entries()) {
      const start = performance.now()
      scroll(frame * 8, frame * 5)
      view.position.set(-frame * 8, -frame * 5)
      renderer.render(roots[i])
      if (frame >= warmUp) totals[i] += (performance.now() - start) / frames
      gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4))
    }
  }
  return totals
}

Object.assign(window, { timeScrolling })
