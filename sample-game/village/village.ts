// The world: a Tiled map in an endless meadow, a room, and those who walk in them.

import { createWorld, type World } from 'bitecs'
import {
  addObjects,
  addTileMap,
  attachNearlands,
  observeChanges,
  type Point,
  retryFailed,
  streamStats,
  updateNearlands,
} from 'nearlands'
import { moveAgents } from 'nearlands/agents'
import { readTiled, type TileMap } from 'nearlands/formats'
import type { Application, Container } from 'pixi.js'
import { loadFigure, pixi, SHARPNESS } from './art.js'
import { followPlayer } from './camera.js'
import { Position, TILE } from './components.js'
import { createControls } from './controls.js'
import { createDoors, ROOM_FLOOR, useDoors } from './doors.js'
import { cellFor, growCrops, type Tool, useTool } from './farming.js'
import { addEntityAt, addFigure, placeOf, putAt } from './figures.js'
import { addHen, type Basket, feedStray } from './hens.js'
import { addWilds, generate, isInMeadow, wallsOfSpring } from './meadow.js'
import { dressProp } from './props.js'
import { openFarm } from './save.js'
import { animateFigures, revealPlayer, sway, walk } from './systems.js'
import { addVillagers, stroll } from './villagers.js'

export interface Village {
  readonly world: World
  readonly app: Application
  readonly view: Container
  readonly overlay: Container
  readonly player: number
  readonly outdoors: number
  readonly basket: Basket
  /** Runs every system once. */
  update(ms: number): void
  /** On the cell in front of the player. */
  use(tool: Tool): void
  save(): void
  isLoaded(): boolean
  /** Something in reach did not load. It is asked for again every few seconds. */
  isCutOff(): boolean
  isFarFromHome(): boolean
  goHome(): void
}

/** In pixels a second. */
const SPEED = 190
const RETRY_MS = 3000
const GROW_MS = 6000
const SAVE_MS = 1000
const LOOK_MS = 100
const CLOAKS = ['#d8432f', '#3f7fc4', '#8a5bb8', '#e0a12c', '#2f9c8a']

function addMaps(world: World, village: TileMap, room: TileMap): [number, number] {
  const outdoors = addTileMap(world, village, { blockers: ['wall', 'prop'], generate })
  const indoors = addTileMap(world, room, { z: ROOM_FLOOR, walls: ['walls'] })
  const looks = { smooth: true, resolution: SHARPNESS }
  pixi.drawTileMap(world, indoors, { ...looks, ySort: ['furniture'] })
  pixi.drawTileMap(world, outdoors, {
    ...looks,
    ySort: ['props', 'fences'],
    onDraw: (eid, sprite, object) => dressProp(world, eid, sprite, object),
  })
  addObjects(world, wallsOfSpring())
  addWilds(world, village)
  return [outdoors, indoors]
}

export async function createVillage(canvas: HTMLCanvasElement, say: (message: string) => void): Promise<Village> {
  let time = 0
  const world = attachNearlands(createWorld(), {
    position: Position,
    now: () => time,
    onError: (error) => console.warn(error),
  })
  const app = await pixi.createApp(canvas, Math.min(devicePixelRatio, 2))
  const view = app.stage.addChild(pixi.attachPixi(world))
  const overlay = Object.assign(pixi.addDebugOverlay(world), { visible: false })
  const [map, room] = (await Promise.all(
    ['village', 'room'].map((name) => readTiled(`map/${name}.tmj`, { chunkSize: 8 })),
  )) as TileMap[]
  const [frames, ...looks] = await Promise.all(CLOAKS.map(loadFigure))
  const start = map.objects.find(({ data }) => data.name === 'start')
  if (!start) throw new Error('the map has no object named "start"')

  const farm = await openFarm(world, say)
  const saved = farm.farmer
  const basket = { pumpkins: saved?.pumpkins ?? 0, hens: saved?.hens ?? 0 }
  const [outdoors, indoors] = addMaps(world, map, room)
  const doors = createDoors(world, map, outdoors, indoors, saved?.outside ?? start)
  for (let nth = 0; nth < basket.hens; nth++) addHen(world, map, start, nth)
  const away = ({ x, y }: Point): number => Math.hypot(x - start.x, y - start.y)
  const doorsteps = doors.places.map(({ x, y }) => ({ x, y: y + 30 })).sort((a, b) => away(a) - away(b))
  addVillagers(world, outdoors, doorsteps.slice(0, 8), looks)
  const player = addFigure(world, outdoors, saved?.player ?? start, frames, SPEED)
  const steer = createControls(canvas, view, player)
  const aim = followPlayer(world, app, overlay, player)
  const marker = addEntityAt(world, start)
  const square = Object.assign(new pixi.Sprite(pixi.Texture.WHITE), { width: TILE - 6, height: TILE - 6, alpha: 0.22 })
  pixi.bindDisplay(world, marker, square, { layer: 'shadow' })

  const home = { x: start.x, y: start.y }
  let changed = false
  let failedAt = NaN
  let lastHint: string | undefined
  observeChanges(world, () => {
    changed = true
  })
  function save(): void {
    farm.save({ player: placeOf(player), outside: placeOf(doors.outside), ...basket })
    changed = false
  }
  function meetStrays(): void {
    const hint = feedStray(world, map, home, basket, placeOf(player))
    if (hint && hint !== lastHint) say(hint)
    lastHint = hint
  }
  const isLoaded = (): boolean => {
    const { queued, loading, pending } = streamStats(world)
    return time > 0 && queued + loading + pending === 0
  }
  function mendFailures(): void {
    if (streamStats(world).failed === 0) failedAt = isLoaded() ? NaN : failedAt
    else if (!(time < failedAt + RETRY_MS) && retryFailed(world)) failedAt = time
  }

  function update(ms: number): void {
    const passes = (period: number): boolean => Math.floor((time + ms) / period) > Math.floor(time / period)
    if (passes(GROW_MS)) growCrops(world, outdoors, placeOf(doors.outside))
    if (passes(SAVE_MS)) changed = true
    if (passes(LOOK_MS)) meetStrays()
    time += ms
    steer()
    moveAgents(world)
    stroll(world, time, ms / 1000)
    useDoors(doors, player)
    walk(world, ms / 1000)
    const [column, row] = cellFor(world, outdoors, player)
    putAt(marker, { x: column * TILE + 3, y: row * TILE + 3 })
    aim()
    updateNearlands(world)
    mendFailures()
    animateFigures(world)
    sway(world, time)
    revealPlayer(world, player, ms / 1000)
    pixi.syncDisplays(world)
    if (changed) save()
  }

  function use(tool: Tool): void {
    const cell = cellFor(world, outdoors, player)
    const message = Position.z[player] ? 'Not indoors.' : useTool(world, outdoors, tool, cell, basket)
    if (message) say(message)
  }

  return {
    world,
    app,
    view,
    overlay,
    player,
    outdoors,
    basket,
    update,
    use,
    save,
    isLoaded,
    isCutOff: () => failedAt >= 0,
    isFarFromHome: () => isInMeadow(placeOf(doors.outside)),
    goHome: () => putAt(player, home),
  }
}
