// The world: a Tiled map that streams in around a camera, and a figure to walk through it.

import { addComponent, addEntity, createWorld, type World } from 'bitecs'
import { addDetector, addViewer, attachNearlands, progressOf, retryFailed, updateNearlands, Viewpoint } from 'nearlands'
import { readTiled } from 'nearlands/formats'
import type { Application, Container } from 'pixi.js'
import { framesOf, loadTexture, pixi, SHARPNESS, shadowOf, standing } from './art.js'
import { Figure, Position, Walker } from './components.js'
import { createControls } from './controls.js'
import { dressProp } from './props.js'
import { animateFigures, revealPlayer, sway, walk } from './systems.js'

export interface Village {
  readonly world: World
  readonly app: Application
  readonly view: Container
  readonly overlay: Container
  readonly player: number
  /** Runs every system once. `ms` must be short enough that a step cannot cross a fence: 50 at most. */
  update(ms: number): void
  isLoaded(): boolean
  /** Something in reach did not load. It is asked for again every few seconds. */
  isCutOff(): boolean
}

/** In the map's pixels: the most that a screen shows from corner to corner, and the longest shadow. */
const DIAGONAL = 1470
const SHADOW = 170
const RETRY_MS = 3000

const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(value, most))

function addEntityAt(world: World, { x, y }: { x: number; y: number }): number {
  const eid = addEntity(world)
  addComponent(world, eid, Position)
  Position.x[eid] = x
  Position.y[eid] = y
  return eid
}

async function addFigure(world: World, at: { x: number; y: number }): Promise<number> {
  const frames = framesOf(await loadTexture('figure.svg'), 48, 64)
  const eid = addEntityAt(world, at)
  addComponent(world, eid, Walker)
  Walker.goalX[eid] = at.x
  Walker.goalY[eid] = at.y
  Walker.heading[eid] = Math.PI / 2
  Walker.walked[eid] = 0
  addComponent(world, eid, Figure)
  Figure.frames[eid] = frames
  Figure.sprites[eid] = [
    pixi.bindDisplay(world, eid, standing(frames[0])),
    pixi.bindDisplay(world, eid, shadowOf(frames[0]), { layer: 'shadow' }),
  ]
  return eid
}

export async function createVillage(canvas: HTMLCanvasElement): Promise<Village> {
  let time = 0
  const world = attachNearlands(createWorld(), {
    position: Position,
    now: () => time,
    onError: (error) => console.warn(error),
  })
  const app = await pixi.createApp(canvas, Math.min(devicePixelRatio, 2))
  const view = app.stage.addChild(pixi.attachPixi(world))
  const overlay = pixi.addDebugOverlay(world)
  overlay.visible = false

  const map = await readTiled('map/village.tmj', { chunkSize: 8 })
  const start = map.objects.find(({ data }) => data.name === 'start')
  if (!start) throw new Error('the map has no object named "start"')
  pixi.drawTileMap(
    world,
    { ...map, objects: map.objects.filter((object) => object !== start) },
    {
      smooth: true,
      resolution: SHARPNESS,
      onDraw: (eid, sprite, object) => dressProp(world, eid, sprite, object),
    },
  )

  const player = await addFigure(world, start)
  const steer = createControls(canvas, view, player)
  const camera = addEntityAt(world, start)
  const detector = addDetector(world, { follow: camera, radius: DIAGONAL / 2 + SHADOW })
  const viewpoint = new Viewpoint()
  addViewer(world, viewpoint)
  // Dims the art while the overlay shows. `visible` is the adapter's to write, so this hides by `renderable`.
  const veil = Object.assign(new pixi.Sprite(pixi.Texture.WHITE), { tint: 0x23303a, alpha: 0.55 })
  veil.width = veil.height = DIAGONAL * 4
  veil.anchor.set(0.5)
  pixi.bindDisplay(world, camera, veil, { layer: 'overlay' })

  function followPlayer(): void {
    const { width, height } = app.screen
    const zoom = Math.max(0.8, Math.hypot(width, height) / DIAGONAL)
    // The overlay steps back, to show the edge of what is loaded.
    const scale = overlay.visible ? zoom * 0.4 : zoom
    veil.renderable = overlay.visible
    const x = clamp(Position.x[player], width / zoom / 2, map.width - width / zoom / 2)
    const y = clamp(Position.y[player] - 56, height / zoom / 2, map.height - height / zoom / 2)
    Position.x[camera] = x
    Position.y[camera] = y
    view.scale.set(scale)
    view.position.set(width / 2 - x * scale, height / 2 - y * scale)
    // A shadow is culled with its object, which may stand beyond the left edge.
    viewpoint.setRect(-view.x / scale - SHADOW, -view.y / scale, width / scale + SHADOW, height / scale, height)
  }

  let failedAt: number | undefined
  function mendFailures(): void {
    const { failed, done } = progressOf(world, detector)
    if (failed === 0 && done) failedAt = undefined
    if (failed === 0 || time < (failedAt ?? -Infinity) + RETRY_MS) return
    failedAt = time
    retryFailed(world)
  }

  function update(ms: number): void {
    time += ms
    steer()
    walk(world, ms / 1000)
    // The whole figure stays on the map, and so on the screen.
    Position.x[player] = clamp(Position.x[player], 24, map.width - 24)
    Position.y[player] = clamp(Position.y[player], 72, map.height - 8)
    followPlayer()
    updateNearlands(world)
    mendFailures()
    animateFigures(world)
    sway(world, time)
    revealPlayer(world, player, ms / 1000)
    pixi.syncDisplays(world)
  }

  return {
    world,
    app,
    view,
    overlay,
    player,
    update,
    isLoaded: () => progressOf(world, detector).done,
    isCutOff: () => failedAt !== undefined,
  }
}
