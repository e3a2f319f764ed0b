// 2,000 monsters chase a player, who builds fences. Those that have no way turn grey.
import { addEntity, createWorld, query } from 'bitecs'
import * as lands from 'nearlands'
import { AgentState, addAgent, moveAgents, setGoal } from 'nearlands/agents'
import { readTiled } from 'nearlands/formats'
import { addCamera, attachPixi, bindDisplay, drawTileMap, syncDisplays } from 'nearlands/pixi'
import { Application, Graphics, Sprite } from 'pixi.js'

const TILE = 48
const MONSTERS = 2000
/** The gid of a fence that joins its four neighbours. */
const FENCE = 216

const app = new Application()
await app.init({ resizeTo: window })
document.body.append(app.canvas)
const Position = { x: [] as number[], y: [] as number[] }
const world = lands.attachNearlands(createWorld(), { position: Position })
const view = app.stage.addChild(attachPixi(world))

const village = await readTiled('village/map/village.tmj')
const map = lands.addTileMap(world, village, { walls: ['fences'], blockers: ['wall', 'prop'] })
drawTileMap(world, map, { smooth: true, ySort: ['props', 'fences'] })

const player = addEntity(world)
Position.x[player] = 41.5 * TILE
Position.y[player] = 36.5 * TILE
bindDisplay(world, player, new Graphics().circle(0, 0, 16).fill('tomato').stroke({ color: 'white', width: 4 }))
addCamera(world, app.screen, { follow: player, zoom: 0.6 })

const face = new Graphics().roundRect(0, 0, 22, 20, 9).fill('white').stroke({ color: '#333', width: 2 })
face.circle(7, 8, 2.5).circle(15, 8, 2.5).fill('black')
const texture = app.renderer.generateTexture(face)
const sprites: Sprite[] = []

function addMonster(x: number, y: number): void {
  const monster = addEntity(world)
  Position.x[monster] = x
  Position.y[monster] = y
  sprites[monster] = bindDisplay(world, monster, new Sprite({ texture, anchor: 0.5 }))
  // #region chase
  addAgent(world, monster, { on: map, size: 20, speed: 80 + Math.random() * 50 })
  setGoal(world, monster, player)
  // #endregion
}

let count = 0
while (count < MONSTERS) {
  const place = { x: Math.random() * village.width, y: Math.random() * village.height }
  const distance = Math.hypot(place.x - Position.x[player], place.y - Position.y[player])
  if (distance < 900 || lands.isBlocked(world, map, place, { size: 20 })) continue
  addMonster(place.x, place.y)
  count++
}

function build(event: PointerEvent): void {
  if (event.buttons === 0) return
  const { x, y } = view.toLocal({ x: event.clientX, y: event.clientY })
  const column = Math.floor(x / TILE)
  const row = Math.floor(y / TILE)
  lands.setTile(world, map, 'fences', column, row, event.shiftKey ? 0 : FENCE)
}
app.canvas.addEventListener('pointerdown', build)
app.canvas.addEventListener('pointermove', build)

const keys = new Set<string>()
addEventListener('keydown', (event) => keys.add(event.code))
addEventListener('keyup', (event) => keys.delete(event.code))
addEventListener('blur', () => keys.clear())

const { Agent } = lands.componentsOf(world)

app.ticker.add(({ deltaMS }) => {
  const x = Number(keys.has('ArrowRight')) - Number(keys.has('ArrowLeft'))
  const y = Number(keys.has('ArrowDown')) - Number(keys.has('ArrowUp'))
  lands.moveAndSlide(world, map, player, { x: x * deltaMS * 0.3, y: y * deltaMS * 0.3 }, { size: 28 })
  // #region frame
  moveAgents(world)
  lands.updateNearlands(world)
  for (const eid of query(world, [Agent])) {
    sprites[eid].tint = Agent.state[eid] === AgentState.Blocked ? 0x9a94a3 : 0xb06ae6
  }
  // #endregion
  syncDisplays(world)
})
