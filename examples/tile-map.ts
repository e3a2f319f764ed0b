import { addEntity, createWorld } from 'bitecs'
import { attachNearlands, updateNearlands } from 'nearlands'
import { readTiled } from 'nearlands/formats'
import { addCamera, attachPixi, drawTileMap, syncDisplays } from 'nearlands/pixi'
import { Application } from 'pixi.js'

const app = new Application()
await app.init({ resizeTo: window })
document.body.append(app.canvas)

const Position = { x: [] as number[], y: [] as number[] }
const world = attachNearlands(createWorld(), { position: Position })
app.stage.addChild(attachPixi(world))
drawTileMap(world, await readTiled('village/map/village.tmj'))

const player = addEntity(world)
Position.x[player] = 1900
Position.y[player] = 1300
addCamera(world, app.screen, { follow: player })

app.ticker.add(() => {
  updateNearlands(world)
  syncDisplays(world)
})
