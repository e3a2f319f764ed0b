// A headless server: one detector for each player decides what is spawned, and what that player is told about.
import { addComponent, addEntity, createWorld } from 'bitecs'
import {
  addDetector,
  addObjects,
  addSpatialBounds,
  attachNearlands,
  defineKind,
  entitiesSeenBy,
  IdList,
  objectOf,
  streamStats,
  updateNearlands,
} from 'nearlands'

export const SIGHT = 60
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

// #region players
interface Player {
  name: string
  eid: number
  detector: number
}

function join(name: string, x: number, y: number): Player {
  const eid = addEntity(world)
  addComponent(world, eid, Position)
  Position.x[eid] = x
  Position.y[eid] = y
  addSpatialBounds(world, eid) // so that the others see this player
  return { name, eid, detector: addDetector(world, { follow: eid, radius: SIGHT }) }
}

const hits = new IdList()

/** The names of the objects and the other players in sight. */
export function seenBy(player: Player): string[] {
  const { ids, count } = entitiesSeenBy(world, player.detector, hits)
  const others = Array.from(ids.subarray(0, count)).filter((eid) => eid !== player.eid)
  return others.map((eid) => String(objectOf(world, eid)?.key ?? names.get(eid)))
}
// #endregion

export const players = Array.from({ length: 50 }, (_, i) => join(`player-${i}`, 5000 + i * 7, 5000))
const names = new Map(players.map(({ eid, name }) => [eid, name]))

export function tick(): void {
  time += TICK_MS
  for (const [heading, { eid }] of players.entries()) {
    Position.x[eid] += Math.cos(heading) * 3
    Position.y[eid] += Math.sin(heading) * 3
  }
  updateNearlands(world)
}

for (let i = 0; i < 40; i++) tick()
for (const player of players) console.log(`${player.name} sees ${seenBy(player).sort().join(', ')}`)
console.log(`${streamStats(world).spawned} of ${ores.length} objects are entities`)
