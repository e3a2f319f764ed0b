// #region map
import { addEntity, createWorld } from 'bitecs'
import { Level } from 'level'
import * as lands from 'nearlands'
import { addAgent, moveAgents, setGoal } from 'nearlands/agents'
import { readTiled } from 'nearlands/formats'
import { addCamera, attachPixi, bindDisplay, drawTileMap, syncDisplays } from 'nearlands/pixi'
import { attachStore } from 'nearlands/store'
import { Application, Graphics } from 'pixi.js'

const app = new Application()
await app.init({ resizeTo: window })
document.body.append(app.canvas)

const Position = { x: [] as number[], y: [] as number[] }
const world = lands.attachNearlands(createWorld(), { position: Position })
await attachStore(world, new Level('farm'))
app.stage.addChild(attachPixi(world))

const TILE = 48
const GRASS = 123

/** A pattern of values from -1 to 1. */
function wave(x: number, y: number): number {
  return Math.sin(x / 3 + Math.sin(y / 5) * 2) * Math.sin(y / 4 + Math.sin(x / 7))
}

const file = await readTiled('village/map/meadow.tmj')
const farm = lands.addTileMap(world, file, {
  generate: {
    grass: (column, row) => GRASS + Math.round(2 * wave(column * 9, row * 7)),
    meadow: (column, row) => (wave(row, column) > 0.3 ? 'meadow' : 0),
    water: (column, row) => (wave(column, row) > 0.7 ? 'water' : 0),
  },
  walls: ['water'],
})
drawTileMap(world, farm, { smooth: true })

function ball(colour: string, radius: number): Graphics {
  return new Graphics().circle(0, 0, radius).fill(colour).stroke({ color: 'white', width: 2 })
}

const player = addEntity(world)
Position.x[player] = 0
Position.y[player] = 0
bindDisplay(world, player, ball('tomato', 14))
addCamera(world, app.screen, { follow: player })

// The later steps add their systems to this list.
const systems: ((seconds: number) => void)[] = []
app.ticker.add(({ deltaMS }) => {
  for (const system of systems) system(deltaMS / 1000)
  lands.updateNearlands(world)
  syncDisplays(world)
})
// #endregion

// #region walk
const keys = new Set<string>()
addEventListener('keydown', (event) => keys.add(event.code))
addEventListener('keyup', (event) => keys.delete(event.code))
addEventListener('blur', () => keys.clear())

/** In pixels a second. */
const SPEED = 250

function walk(seconds: number): void {
  const move = { x: 0, y: 0 }
  if (keys.has('ArrowLeft')) move.x -= SPEED * seconds
  if (keys.has('ArrowRight')) move.x += SPEED * seconds
  if (keys.has('ArrowUp')) move.y -= SPEED * seconds
  if (keys.has('ArrowDown')) move.y += SPEED * seconds
  lands.moveAndSlide(world, farm, player, move, { size: 28 })
}

function till(): void {
  if (!keys.has('Space')) return
  const column = Math.floor(Position.x[player] / TILE)
  const row = Math.floor(Position.y[player] / TILE)
  // The first 'soil' is the layer, and the second is the terrain.
  lands.setTile(world, farm, 'soil', column, row, 'soil')
}

systems.push(walk, till)
// #endregion

// #region coins
lands.defineKind(world, 'coin', {
  spawn: (eid) => bindDisplay(world, eid, ball('gold', 8)),
})
lands.defineKind(world, 'field', {
  spawn() {},
  contents(_asset, { key, x, y }) {
    if (lands.isBlocked(world, farm, { x, y })) return []
    return [{ key: `coin of ${key}`, kind: 'coin', x, y, size: 16 }]
  },
})
lands.addGrid(world, { kind: 'field', cellSize: 5 * TILE })

function takeCoins(): void {
  const at = { x: Position.x[player], y: Position.y[player] }
  for (const coin of lands.findObjects(world, { at, radius: 14, kinds: ['coin'] })) {
    if (coin.key !== undefined) lands.destroyObject(world, coin.key)
  }
}

systems.push(takeCoins)
// #endregion

// #region dog
const dog = addEntity(world)
Position.x[dog] = -40
Position.y[dog] = -40
bindDisplay(world, dog, ball('black', 10))
addAgent(world, dog, { on: farm, size: 20, speed: 200 })
setGoal(world, dog, player)

systems.push(() => moveAgents(world))
// #endregion
