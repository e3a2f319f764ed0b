// An endless meadow with ponds. The arrow keys walk, and the space bar tills.
import { addEntity, createWorld } from 'bitecs'
import * as lands from 'nearlands'
import { readTiled } from 'nearlands/formats'
import { addCamera, attachPixi, bindDisplay, drawTileMap, syncDisplays } from 'nearlands/pixi'
import { Application, Graphics } from 'pixi.js'
import { createNoise2D } from 'simplex-noise'

const app = new Application()
await app.init({ resizeTo: window })
document.body.append(app.canvas)
const Position = { x: [] as number[], y: [] as number[] }
const world = lands.attachNearlands(createWorld(), { position: Position })
app.stage.addChild(attachPixi(world))

const noise = createNoise2D(() => 0.42)
const patches = (name: string, size: number, least: number) => (x: number, y: number) =>
  noise(x / size, y / size) > least ? name : 0
const grass = (x: number, y: number): number => 123 + Math.round(noise(x, y) * 2)
const generate = { grass, meadow: patches('meadow', 7, 0.2), water: patches('water', 15, 0.55) }
const farm = lands.addTileMap(world, await readTiled('village/map/meadow.tmj'), { generate, walls: ['water'] })
drawTileMap(world, farm, { smooth: true })
if (localStorage.farm) lands.loadState(world, JSON.parse(localStorage.farm))
lands.observeChanges(world, () => localStorage.setItem('farm', JSON.stringify(lands.saveState(world))))

const player = addEntity(world)
Position.x[player] = Position.y[player] = 0
bindDisplay(world, player, new Graphics().circle(0, 0, 14).fill('tomato').stroke({ color: 'white', width: 3 }))
addCamera(world, app.screen, { follow: player })

const keys: Record<string, number> = { ArrowLeft: 0, ArrowRight: 0, ArrowUp: 0, ArrowDown: 0, Space: 0 }
window.onkeydown = window.onkeyup = ({ code, type }) => Object.assign(keys, { [code]: +(type === 'keydown') })
app.ticker.add(({ deltaMS }) => {
  const [x, y] = [keys.ArrowRight - keys.ArrowLeft, keys.ArrowDown - keys.ArrowUp].map((way) => (way * deltaMS) / 4)
  lands.moveAndSlide(world, farm, player, { x, y }, { size: 28 })
  const [column, row] = [Position.x[player], Position.y[player]].map((at) => Math.floor(at / 48))
  if (keys.Space) lands.setTile(world, farm, 'soil', column, row, 'soil')
  syncDisplays(lands.updateNearlands(world))
})
