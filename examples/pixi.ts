// The smallest game on Pixi 8. On Pixi 7, import the same names from 'nearlands/pixi-layers'.
import { addComponent, addEntity, createWorld } from 'bitecs'
import { addDetector, addObjects, attachNearlands, defineKind, updateNearlands } from 'nearlands'
import { attachPixi, bindDisplay, syncDisplays } from 'nearlands/pixi'
import { Application, Graphics } from 'pixi.js'

const app = new Application()
await app.init({ background: 'darkseagreen', resizeTo: window })
document.body.append(app.canvas)

const Position = { x: new Float32Array(10_000), y: new Float32Array(10_000) }
const world = attachNearlands(createWorld(), { position: Position })

// #region bind
const view = app.stage.addChild(attachPixi(world))

// A display follows its entity, and is destroyed with it.
defineKind(world, 'bush', {
  spawn: (eid) => bindDisplay(world, eid, new Graphics().circle(0, -20, 20).fill('green')),
})
// #endregion

const bushes = Array.from({ length: 10_000 }, (_, i) => ({ kind: 'bush', x: i * 30, y: Math.sin(i) * 150 }))
addObjects(world, bushes)

const player = addEntity(world)
addComponent(world, player, Position)
bindDisplay(world, player, new Graphics().rect(-8, -32, 16, 32).fill('red'))
addDetector(world, { follow: player, radius: 250 })

// #region loop
app.ticker.add(({ deltaMS }) => {
  Position.x[player] += deltaMS * 0.1
  view.position.set(app.screen.width / 2 - Position.x[player], app.screen.height / 2 - Position.y[player])
  updateNearlands(world)
  syncDisplays(world)
})
// #endregion
