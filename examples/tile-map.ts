import { createWorld } from 'bitecs'
import { addDetector, attachNearlands, updateNearlands } from 'nearlands'
import { readTiled } from 'nearlands/formats'
import { attachPixi, drawTileMap, syncDisplays } from 'nearlands/pixi'
import { Application } from 'pixi.js'

const app = new Application()
await app.init({ resizeTo: window })
document.body.append(app.canvas)
const world = attachNearlands(createWorld(), { position: { x: [], y: [] } })
app.stage.addChild(attachPixi(world)).position.set(innerWidth / 2 - 1900, innerHeight / 2 - 1300)
drawTileMap(world, await readTiled('village/map/village.tmj'))
addDetector(world, { at: { x: 1900, y: 1300 }, size: [innerWidth, innerHeight] })
app.ticker.add(() => syncDisplays(updateNearlands(world)))
