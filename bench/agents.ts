// Agents chase four moving players among walls, at 60 ticks a second and on default options.
import { addEntity } from 'bitecs'
import { componentsOf, moveAndSlide } from 'nearlands'
import { addAgent, moveAgents, setGoal } from 'nearlands/agents'
import { Crowd, init, NavMeshQuery } from 'recast-navigation'
import { generateSoloNavMesh } from 'recast-navigation/generators'
import { seeded } from '../test/support/random.js'
import { duration, garbageOf, type Row, ratioRow, time } from './measure.js'
import { TILE, worldOf } from './walking.js'

const TICKS = 600
const TURN = 30
/** In pixels, and pixels a second. */
const SIZE = 9
const SPEED = 84
/** The peer is told where the players are this often, in ticks, since it plans afresh each time. */
const TELL_TICKS = 30
const SEPARATION = 4

/** Walls of eight cells, and one round the map. A room is 12 cells across. */
function layOut(side: number, hasRooms: boolean) {
  const random = seeded(3)
  const grid = Array.from({ length: side }, (_, y) =>
    Array.from({ length: side }, (_, x) => Number(Math.min(x, y, side - 1 - x, side - 1 - y) === 0)),
  )
  for (let wall = 0; wall < side ** 2 / 136; wall++) {
    const [x, y, isFlat] = [random.int(side - 8), random.int(side - 8), random() < 0.5]
    for (let i = 0; i < 8; i++) grid[isFlat ? y : y + i][isFlat ? x + i : x] = 1
  }
  const homes = [0, 1, 2, 3].map((i) => ({ x: (side >> 2) * (i & 1 ? 3 : 1), y: (side >> 2) * (i & 2 ? 3 : 1) }))
  const ringOf = (x: number, y: number): number =>
    Math.min(...homes.map((home) => Math.max(Math.abs(home.x - x), Math.abs(home.y - y))))
  for (const [y, row] of grid.entries())
    for (const x of row.keys()) if (ringOf(x, y) <= 7) row[x] = Number(hasRooms && ringOf(x, y) === 7)
  function freeCell(): { x: number; y: number } {
    const [x, y] = [random.int(side), random.int(side)]
    return grid[y][x] || ringOf(x, y) <= 7 ? freeCell() : { x, y }
  }
  return { grid, homes, freeCell }
}

async function createChase(count: number, side: number, hasRooms: boolean) {
  let now = 0
  const { grid, homes, freeCell } = layOut(side, hasRooms)
  const { world, map, position } = await worldOf(grid, count + 8, () => now)
  function addAt({ x, y }: { x: number; y: number }): number {
    const eid = addEntity(world)
    position.x[eid] = (x + 0.5) * TILE
    position.y[eid] = (y + 0.5) * TILE
    return eid
  }
  const players = homes.map(addAt)
  const agents = Array.from({ length: count }, () => addAt(freeCell()))
  for (const [i, eid] of agents.entries())
    setGoal(world, addAgent(world, eid, { on: map, size: SIZE, speed: SPEED }), players[i & 3])
  const [move, box] = [{ x: 0.5, y: 0.5 }, { size: SIZE }]
  /** Each player runs in a circle of five cells. */
  function tick(): void {
    now += 1000 / 60
    move.x = Math.cos(now / 450) * 1.5
    move.y = Math.sin(now / 450) * 1.5
    for (let i = 0; i < 4; i++) moveAndSlide(world, map, players[i], move, box)
    moveAgents(world)
  }
  const placeOf = (eid: number) => ({ x: position.x[eid] / TILE, y: 0, z: position.y[eid] / TILE })
  const awayOf = (i: number, { x, z } = placeOf(agents[i])): number =>
    Math.hypot(x - placeOf(players[i & 3]).x, z - placeOf(players[i & 3]).z)
  return { world, grid, players, agents, placeOf, awayOf, tick }
}

/** The same floor, in cells. */
function createPeer({ grid, players, agents, placeOf }: Awaited<ReturnType<typeof createChase>>) {
  const cells = grid.flatMap((row, z) => row.flatMap((wall, x) => (wall ? [] : [{ x, z }])))
  const corners = cells.flatMap(({ x, z }) => [x, 0, z, x, 0, z + 1, x + 1, 0, z + 1, x + 1, 0, z])
  const triangles = cells.flatMap((_, i) => [0, 1, 2, 0, 2, 3].map((corner) => i * 4 + corner))
  const { navMesh } = generateSoloNavMesh(corners, triangles, { cs: 0.25, ch: 0.25, walkableRadius: 1 })
  if (!navMesh) throw new Error('the peer has no mesh')
  const radius = SIZE / 2 / TILE
  const crowd = new Crowd(navMesh, { maxAgents: agents.length, maxAgentRadius: radius })
  const query = new NavMeshQuery(navMesh)
  const options = {
    radius,
    maxSpeed: SPEED / TILE,
    maxAcceleration: 60,
    collisionQueryRange: radius * 4,
    updateFlags: SEPARATION,
  }
  const members = agents.map((eid) => crowd.addAgent(placeOf(eid), options))
  let ticks = 0
  function tick(): void {
    const goals = players.map((eid) => query.findNearestPoly(placeOf(eid)).nearestPoint)
    for (let i = ticks++ % TELL_TICKS; i < members.length; i += TELL_TICKS) members[i].requestMoveTarget(goals[i & 3])
    crowd.update(1 / 60)
  }
  return { members, tick }
}

const meanOf = (values: number[]): number => values.reduce((sum, value) => sum + value) / values.length

export async function run(): Promise<Row[]> {
  await init()
  const open = await createChase(2000, 128, false)
  const [shut, large] = [await createChase(2000, 128, true), await createChase(20_000, 405, false)]
  const peer = createPeer(open)
  const before = meanOf(open.agents.map((_, i) => open.awayOf(i)))
  const sides = [open.tick, shut.tick, large.tick, peer.tick]
  const times: number[][] = sides.map(() => [])
  for (let first = 0; first < TICKS; first += TURN)
    for (const [side, tick] of sides.entries()) for (let i = 0; i < TURN; i++) times[side].push(time(tick))
  const after = meanOf(open.agents.map((_, i) => open.awayOf(i)))
  if (after > before * 0.5) throw new Error(`the agents have come only from ${before} to ${after} cells`)
  const [ours, walledIn, many, theirs] = times.map((all) => meanOf(all.slice(TURN * 2)))
  const timesRow = (work: string, ms: number, atMost: number): Row => ({
    ...ratioRow(work, '2,000 in the open', ms, ours),
    value: ms / ours,
    unit: '× the time',
    atMost,
  })
  const slow = times[0].slice(TURN * 2).sort((a, b) => b - a)[5]
  const planning = componentsOf(large.world).Agent.state.filter((state) => state === 1).length
  const garbage = garbageOf(open.tick, 100)
  return [
    ratioRow('2,000 agents chase four players: the mean tick', "recast-navigation's Crowd", ours, theirs, 2),
    { work: 'Its 99th percentile', ours: duration(slow), value: slow / ours, unit: '× the mean' },
    timesRow('With the players walled in', walledIn, 1.5),
    timesRow(`20,000 agents, of which ${planning} are left planning`, many, 12),
    { work: 'Garbage of a tick of 2,000', ours: `${garbage} B`, value: garbage / 2000, unit: ' B each' },
  ]
}
