import { addComponent, addEntity, createWorld } from 'bitecs'
import { addDetector, addObjects, attachNearlands, defineKind, updateNearlands } from 'nearlands'

// Your game's world, position component and player.
const world = createWorld()
const Position = { x: new Float32Array(10_000), y: new Float32Array(10_000) }
const player = addEntity(world)
addComponent(world, player, Position)

// By default, what goes out of reach stays spawned in a cache for five seconds. Here it goes at once.
attachNearlands(world, { position: Position, cache: { max: 0 } })

// How a chest comes and goes.
defineKind(world, 'chest', {
  load: async () => 'chest.png',
  spawn: (eid, object, image) => console.log(`spawn ${object.key} at x = ${Position.x[eid]} with ${image}`),
  despawn: (_eid, object) => console.log(`despawn ${object.key}`),
})

// 100,000 chests. Only those in reach become entities.
const chests = Array.from({ length: 100_000 }, (_, i) => ({ key: `chest-${i}`, kind: 'chest', x: i * 200, y: 0 }))
addObjects(world, chests)
addDetector(world, { follow: player, radius: 120 })

// Your game's loop.
for (let frame = 0; frame < 80; frame++) {
  Position.x[player] += 5
  updateNearlands(world)
  await new Promise((resolve) => setTimeout(resolve, 16))
}
