import { addEntity, createWorld, pipe } from 'bitecs'
import * as lands from 'nearlands'

const Position = { x: [] as number[], y: [] as number[] }
const world = lands.attachNearlands(createWorld(), { position: Position, refreshMs: 0, cache: { max: 0 } })

lands.defineKind(world, 'tree', {
  spawn: (eid) => console.log(`a tree comes at ${Position.x[eid]}`),
  despawn: (eid) => console.log(`a tree goes at ${Position.x[eid]}`),
})
lands.addObjects(world, [
  { kind: 'tree', x: 50, y: 0 },
  { kind: 'tree', x: 900, y: 0 },
])

const player = addEntity(world)
Position.x[player] = 0
Position.y[player] = 0
lands.addDetector(world, { follow: player, radius: 100 })

const stream = pipe(lands.detectorRefresh, lands.treeTrigger, lands.markOutOfBounds, lands.spawnDespawn)
for (let frame = 0; frame < 100; frame++) {
  Position.x[player] += 9
  stream(world)
}
