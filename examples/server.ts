// A headless server: one detector for each player decides what is spawned, and what that player is told about.
import { addComponent, addEntity, createWorld } from 'bitecs'
import {
  addDetector,
  addObjects,
  addSpatialBounds,
  attachNearlands,
  defineKind,
  objectOf,
  streamStats,
  updateNearlands,
} from 'nearlands'

export const SIGHT = 60
export const MARGIN = 6
const TICK_MS = 50
const world = createWorld()
export const Position: { x: number[]; y: number[] } = { x: [], y: [] }
let time = 0

// #region attach
// A server has no frame to protect, so it refreshes in every tick and spawns all that is due.
attachNearlands(world, {
  position: Position,
  now: () => time,
  refreshMs: 0,
  budget: { spawns: Infinity, ms: Infinity },
})
// #endregion

export const ores = Array.from({ length: 40_000 }, (_, i) => ({
  key: `ore-${i}`,
  kind: 'ore',
  x: (i % 200) * 50,
  y: Math.floor(i / 200) * 50,
}))
defineKind(world, 'ore', { spawn() {} })
addObjects(world, ores)

const names = new Map<number, string>()

// #region players
function join(name: string, x: number, y: number) {
  const eid = addEntity(world)
  addComponent(world, eid, Position)
  Position.x[eid] = x
  Position.y[eid] = y
  addSpatialBounds(world, eid) // so that the others see this player
  names.set(eid, name)

  // What this player's client has been told of. A real server would send a message in each hook.
  const known = new Set<string>()
  const nameOf = (other: number): string => String(objectOf(world, other)?.key ?? names.get(other))
  addDetector(world, {
    follow: eid,
    radius: SIGHT,
    margin: MARGIN,
    onEnter: (other) => known.add(nameOf(other)),
    onLeave: (other) => known.delete(nameOf(other)),
  })
  return { name, eid, known }
}
// #endregion

export const players = Array.from({ length: 1000 }, (_, i) =>
  join(`player-${i}`, 2000 + (i % 40) * 90, 2000 + Math.floor(i / 40) * 90),
)

export function tick(): void {
  time += TICK_MS
  for (const [heading, { eid }] of players.entries()) {
    Position.x[eid] += Math.cos(heading) * 3
    Position.y[eid] += Math.sin(heading) * 3
  }
  updateNearlands(world)
}

for (let i = 0; i < 40; i++) tick()
for (const { name, known } of players.slice(0, 5)) console.log(`${name} sees ${[...known].sort().join(', ')}`)
console.log(`${streamStats(world).spawned} of ${ores.length} objects are entities`)
