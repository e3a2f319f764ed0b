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

const wave = (x: number, y: number): number => Math.sin(x / 3 + Math.sin(y / 5) * 2) * Math.sin(y / 4 + Math.sin(x / 7))
const farm = lands.addTileMap(world, await readTiled('village/map/meadow.tmj'), {
  generate: {
    grass: (column, row) => 123 + Math.round(2 * wave(column * 9, row * 7)),
    meadow: (column, row) => (wave(row, column) > 0.3 ? 'meadow' : 0),
    water: (column, row) => (wave(column, row) > 0.7 ? 'water' : 0),
  },
  walls: ['water'],
})
drawTileMap(world, farm, { smooth: true })

const ball = (colour: string, radius: number): Graphics =>
  new Graphics().circle(0, 0, radius).fill(colour).stroke({ color: 'white', width: 2 })
const player = addEntity(world)
Position.x[player] = Position.y[player] = 0
bindDisplay(world, player, ball('tomato', 14))
addCamera(world, app.screen, { follow: player })
app.ticker.add(() => syncDisplays(lands.updateNearlands(world)), undefined, -1)
// #endregion

// #region walk
const keys: Record<string, number> = { ArrowLeft: 0, ArrowRight: 0, ArrowUp: 0, ArrowDown: 0, Space: 0 }
window.onkeydown = window.onkeyup = ({ code, type }) => Object.assign(keys, { [code]: +(type === 'keydown') })
const placeOf = (eid: number): lands.Point => ({ x: Position.x[eid], y: Position.y[eid] })

app.ticker.add(({ deltaMS }) => {
  const [x, y] = [keys.ArrowRight - keys.ArrowLeft, keys.ArrowDown - keys.ArrowUp].map((way) => (way * deltaMS) / 4)
  lands.moveAndSlide(world, farm, player, { x, y }, { size: 28 })
  const [column, row] = [Position.x[player], Position.y[player]].map((at) => Math.floor(at / 48))
  if (keys.Space) lands.setTile(world, farm, 'soil', column, row, 'soil')
})
// #endregion

// #region coins
lands.defineKind(world, 'coin', { spawn: (eid) => bindDisplay(world, eid, ball('gold', 8)) })
lands.defineKind<undefined, lands.GridCell>(world, 'field', {
  spawn() {},
  contents: (_asset, { key, x, y }) =>
    lands.getTile(world, farm, 'water', Math.floor(x / 48), Math.floor(y / 48))
      ? []
      : [{ key: `coin of ${key}`, kind: 'coin', x, y, size: 16 }],
})
lands.addGrid(world, { kind: 'field', cellSize: 240 })

app.ticker.add(() => {
  for (const { key } of lands.findObjects(world, { at: placeOf(player), radius: 14, kinds: ['coin'] }))
    if (key !== undefined) lands.destroyObject(world, key)
})
// #endregion

// #region dog
const dog = addEntity(world)
Position.x[dog] = Position.y[dog] = -40
bindDisplay(world, dog, ball('black', 10))
addAgent(world, dog, { on: farm, size: 20, speed: 200 })
setGoal(world, dog, player)
app.ticker.add(() => moveAgents(world))
// #endregion
