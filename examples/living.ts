// A village that goes on while it is unloaded: a schedule, a minimap, a door with its switch, a night, and a cellar.
import { addComponent, addEntity, createWorld } from 'bitecs'
import {
  addDetector,
  addObjects,
  attachNearlands,
  defineKind,
  explainObject,
  findObjects,
  getObject,
  moveObject,
  savedOf,
  setLayer,
  setSaved,
  updateNearlands,
} from 'nearlands'

const Position = { x: [] as number[], y: [] as number[], z: [] as number[] }
const world = attachNearlands(createWorld(), {
  position: Position,
  refreshMs: 0,
  budget: { ms: Infinity },
  cache: { max: 0 },
})
const player = addEntity(world)
addComponent(world, player, Position)
function goTo(x: number, z: number): void {
  Position.x[player] = x
  Position.y[player] = 0
  Position.z[player] = z
  updateNearlands(world)
}
goTo(0, 0)
defineKind(world, '*', { spawn: (_eid, { key }) => console.log(`${key} is here`) })
addObjects(world, [
  { key: 'baker', kind: 'villager', x: 900, y: 0 },
  { key: 'bed', kind: 'furniture', x: 510, y: 0 },
  { key: 'bakery', kind: 'shop', x: 905, y: 0 },
  { key: 'smithy', kind: 'shop', x: 700, y: 0 },
  { key: 'gate', kind: 'door', x: 520, y: 0 },
  { key: 'ghost', kind: 'ghost', x: 530, y: 0, layer: 'night' },
])

// #region floors
// Floors lie 1,000 apart in z. Three numbers give the box a height, and its margin is far less than a floor.
addDetector(world, { follow: player, size: [200, 200, 10], margin: 20 })
addObjects(world, [{ key: 'rat', kind: 'rat', x: 500, y: 0, z: -1000 }])
// #endregion

// #region schedule
function setHour(hour: number): void {
  const night = hour < 6 || hour >= 22
  const place = getObject(world, night ? 'bed' : 'bakery')
  if (place) moveObject(world, 'baker', place)
  setLayer(world, 'night', night)
}
// #endregion

// #region minimap
const at = { x: Position.x[player], y: Position.y[player] }
for (const { key, x, y } of findObjects(world, { at, kinds: ['shop'], radius: 1000, limit: 10 }))
  console.log(`the map shows ${key} at ${x}, ${y}`)
// #endregion

// #region door
interface Door {
  open: boolean
}

defineKind<undefined, undefined, Door>(world, 'door', {
  spawn: (_eid, { key }, _asset, saved) => console.log(`${key} is ${saved?.open ? 'open' : 'shut'}`),
})

function pullLever(): void {
  const wasOpen = savedOf<Door>(world, 'gate')?.open ?? false
  setSaved(world, 'gate', { open: !wasOpen })
}
// #endregion

pullLever()
setHour(12)
goTo(500, 0)
console.log(explainObject(world, 'ghost').reason)
pullLever()
setHour(23)
goTo(500, 0)
goTo(500, -1000)
