import { readFile } from 'node:fs/promises'
import { removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { AgentState, addAgent, setGoal } from '../../src/agents.ts'
import { readTiled } from '../../src/formats.ts'
import * as lands from '../../src/index.ts'
import { centreOf, createCrowd, crowdOn, gapOf } from '../support/agents.ts'
import { samplePath, testWithSamples } from '../support/needs.ts'
import { seeded } from '../support/random.ts'

const { Idle, Planning, Walking, Arrived, Blocked } = AgentState

/** Each agent has a goal of its own. `tilesAt` on the file, which shares no code with the sweep, says what is a wall. */
function checkWalks({ world, map, file, agentAt, at, tick, Agent, errors }, random, size, count, ticks) {
  const isInWall = ({ x, y }, side) =>
    lands
      .tilesAt(file, { x: x - side / 2, y: y - side / 2, width: side, height: side })
      .some(({ layer, shapes, key }) => layer === 'Walls' || (shapes.length > 0 && key === undefined))
  const isOnMap = (point) => lands.tilesAt(file, { ...point, width: 0, height: 0 }).length > 0
  function freePlace() {
    const place = { x: file.x + random() * file.width, y: file.y + random() * file.height }
    const corners = [-1, 1].flatMap((i) => [-1, 1].map((j) => ({ x: place.x + i * size, y: place.y + j * size })))
    return isInWall(place, size + 0.01) || !corners.every(isOnMap) ? freePlace() : place
  }
  const walks = Array.from({ length: count }, () => {
    const [from, to] = [freePlace(), freePlace()]
    const hasWay = lands.findPath(world, map, from, to, { size }) !== undefined
    return { to, hasWay, eid: agentAt(from, { on: map, size, speed: 120 }, to), hasCome: false }
  })
  const inWalls = []
  tick(ticks, () => {
    for (const walk of walks) {
      if (isInWall(at(walk.eid), size - 0.02)) inWalls.push(JSON.stringify(at(walk.eid)))
      walk.hasCome ||= Agent.state[walk.eid] === Arrived && gapOf(at(walk.eid), walk.to) < size
      // One who has come makes room, as in a door.
      if (walk.hasCome) setGoal(world, walk.eid, undefined)
    }
  })
  const wrong = walks.filter(({ hasWay, hasCome, eid }) => !hasCome && (hasWay || Agent.state[eid] !== Blocked))
  const told = wrong.map(({ eid, to, hasWay }) => JSON.stringify([at(eid), to, hasWay, Agent.state[eid]]))
  expect([...inWalls.slice(0, 3), ...told, ...errors].join()).toBe('')
  expect(walks.filter(({ hasCome }) => hasCome).length).toBeGreaterThan(count / 5)
}

test.each([
  [1, 6, 0.3, 0, Float64Array, {}],
  [2, 16, 0.25, 0, Float32Array, {}],
  [3, 22, 0.07, 0, Float64Array, {}],
  [4, 9, 0.12, 0.2, Float32Array, {}],
  [5, 13, 0.05, 0.15, Float64Array, {}],
  [6, 7, 0.15, 0, Float64Array, { orientation: 'isometric', tilewidth: 32 }],
])(
  'random map %i, size %i: none is in a wall, and each that has a way arrives',
  async (seed, size, walls, things, Store, more) => {
    const random = seeded(seed)
    const layers = {
      Floor: () => 1,
      Walls: () => +(random() < walls),
      Things: () => (random() < things ? (2 + random.int(5)) | (random.int(8) << 29) : 0),
    }
    checkWalks(await crowdOn(32, layers, {}, { Store, more }), random, size, 25, 500)
  },
)

for (const name of ['Dust2.tmx', 'Desert_Tilemap_800x800.tmx']) {
  testWithSamples(`on ${name}, none is in a wall, and each that has a way arrives`, async () => {
    const game = createCrowd()
    const file = await readTiled(samplePath(`walls/${name}`), { read: readFile })
    checkWalks({ ...game, file, map: lands.addTileMap(game.world, file) }, seeded(1), 10, 25, 900)
  })
}

const ring = (x, y, low, high) =>
  Math.min(x, y) >= low && Math.max(x, y) <= high && [x, y].some((at) => at === low || at === high)

test('a crowd gets through a door, keeps apart, and walks the same way each time', async () => {
  async function walk() {
    const { map, agentAt, at, tick, Agent, bodyAt, world } = await crowdOn(60, {
      Walls: (x, y) => +(x === 25 && y !== 30),
    })
    const player = bodyAt(45 * 16, 20 * 16)
    const options = { on: map, size: 10, speed: 100 }
    const agents = Array.from({ length: 300 }, () => agentAt(centreOf(10, 10), options, player))
    let inWalls = 0
    tick(700, () => (inWalls += agents.filter((eid) => lands.isBlocked(world, map, at(eid), { size: 9.99 })).length))
    return { places: agents.map(at), inWalls, arrived: agents.filter((eid) => Agent.state[eid] === Arrived).length }
  }
  const { places, inWalls, arrived } = await walk()
  const gaps = places.map((a) => Math.min(...places.map((b) => (a === b ? Infinity : gapOf(a, b)))))
  expect([inWalls, arrived, places.filter(({ x }) => x < 26 * 16)]).toEqual([0, 300, []])
  expect(Math.min(...gaps)).toBeGreaterThan(8)
  expect((await walk()).places).toEqual(places)
})

test.each([
  ['the goal', centreOf(-30, 5), centreOf(17, 12), centreOf(21, 12), [20, 15]],
  ['the agent', centreOf(12, 18), centreOf(60, 12), centreOf(19, 12), [10, 15]],
])(
  'with %s walled in on an endless map, it goes as near as it can, and on when a way opens',
  async (_, from, to, nearest, door) => {
    const generate = { Walls: (x, y) => +ring(x, y, 10, 20) }
    const { world, map, agentAt, at, tick, Agent } = await crowdOn(1, { Walls: () => 0 }, { generate })
    const goal = to.x === centreOf(17, 12).x ? centreOf(19, 15) : to
    const eid = agentAt(from, { on: map, size: 10, speed: 200 }, goal)
    tick(200)
    expect(Agent.state[eid]).toBe(Blocked)
    expect(gapOf(at(eid), goal === to ? nearest : centreOf(21, 15))).toBeLessThan(1)
    lands.setTile(world, map, 'Walls', ...door, 0)
    tick(200)
    expect([Agent.state[eid], at(eid)]).toEqual([Arrived, goal])
  },
)

test('it goes round a wall and an object that come while it walks, and through when the object goes', async () => {
  const layers = { Walls: (x, y) => +(x === 20 && y !== 5 && y !== 30) }
  const { world, map, agentAt, at, tick, Agent } = await crowdOn(40, layers, { blockers: ['gate'] })
  const eid = agentAt(centreOf(2, 5), { on: map, size: 12, speed: 100 }, centreOf(38, 5))
  tick(10)
  expect([Agent.state[eid], Agent.velocityX[eid], Agent.velocityY[eid]]).toEqual([Walking, expect.closeTo(100), 0])
  lands.setTile(world, map, 'Walls', 20, 5, 1)
  tick(60)
  expect([Agent.state[eid], at(eid).y > 200]).toEqual([Walking, true])
  lands.addObjects(world, [{ key: 'gate', kind: 'gate', ...centreOf(20, 30), size: 16 }])
  tick(150)
  expect([Agent.state[eid], gapOf(at(eid), centreOf(19, 5)) < 20]).toEqual([Blocked, true])
  lands.moveObject(world, 'gate', centreOf(3, 3))
  tick(300)
  expect(Agent.state[eid]).toBe(Arrived)
})

test('a long search is spread over updates, and a goal that runs is caught', async () => {
  const layers = { Walls: (x, y) => +(x % 8 === 4 && (x % 16 === 4 ? y > 1 : y < 118)) }
  const { map, agentAt, at, tick, Agent, bodyAt, place } = await crowdOn(120, layers, {}, { budget: { ms: 0.3 } })
  const player = bodyAt(1900, 20)
  const eid = agentAt(centreOf(0, 100), { on: map, size: 8, speed: 1000 }, player)
  tick(5)
  expect(Agent.state[eid]).toBe(Planning)
  let turn = 0
  tick(1200, () => place(player, 1900, 900 + 800 * Math.sin(turn++ / 60)))
  tick(20)
  expect([Agent.state[eid], gapOf(at(eid), at(player)) < 10]).toEqual([Arrived, true])
})

test('a goal or a map that is removed stops its agents, and bad input names its value', async () => {
  const { world, map, agentAt, at, tick, Agent, bodyAt, errors } = await crowdOn(30, { Walls: () => 0 })
  const [player, options] = [bodyAt(400, 400), { on: map, size: 8, speed: 50 }]
  const [eid, other] = [agentAt(centreOf(1, 1), options, player), agentAt(centreOf(9, 20), options, centreOf(-50, 20))]
  tick(5)
  removeEntity(world, player)
  bodyAt(0, 400)
  const stopped = at(eid)
  tick(100)
  expect([Agent.state[eid], at(eid), Agent.state[other], at(other).x >= 0]).toEqual([Idle, stopped, Blocked, true])
  for (const [bad, message] of [
    [{ size: 0 }, /size.*above 0/],
    [{ size: [1, NaN] }, /size.*NaN/],
    [{ speed: -3 }, /speed.*-3/],
    [{ on: eid }, /no ground.*addTileMap/],
  ])
    expect(() => addAgent(world, eid, { ...options, ...bad })).toThrow(message)
  for (const goal of [{ x: NaN, y: 1 }, { x: 1 }, null, 'home', 9999, eid])
    expect(() => setGoal(world, eid, goal)).toThrow(/goal/)
  expect(() => setGoal(world, map, undefined)).toThrow(/addAgent/)
  Agent.speed[eid] = NaN
  tick(2)
  removeEntity(world, map)
  tick(2)
  expect([Agent.state[other], errors]).toEqual([Idle, [expect.stringMatching(/speed of NaN/)]])
})

test('an agent that is a streamed object despawns where it has walked to', async () => {
  const { world, map, tick, bodyAt } = await crowdOn(60, { Walls: () => 0 }, { blockers: ['sheep'] })
  let isSpawned = false
  lands.defineKind(world, 'sheep', {
    spawn(eid) {
      isSpawned = true
      setGoal(world, addAgent(world, eid, { on: map, size: 8, speed: 100 }), centreOf(58, 2))
    },
    despawn: () => (isSpawned = false),
  })
  lands.addObjects(world, [{ key: 1, kind: 'sheep', ...centreOf(2, 2), size: 8 }])
  lands.addDetector(world, { follow: bodyAt(0, 0), radius: 200 })
  tick(5)
  expect(isSpawned).toBe(true)
  tick(200)
  const [{ x }] = lands.findObjects(world, { at: { x: 0, y: 0 }, radius: 2000, kinds: ['sheep'] })
  expect([isSpawned, x > 200 && x < 500]).toEqual([false, true])
})

test('agents arrive beside a goal that blocks, unless that is walled in', async () => {
  const isRing = (x, y) => Math.max(Math.abs(x - 30), Math.abs(y - 30)) === 2
  const Walls = (x, y) => +isRing(x, y)
  const { world, map, agentAt, at, tick, Agent } = await crowdOn(40, { Walls }, { blockers: ['tower'] })
  lands.defineKind(world, 'tower', { spawn() {} })
  const towers = [10, 30].map((cell) => ({ key: cell, kind: 'tower', ...centreOf(cell, cell), size: 48 }))
  lands.addObjects(world, towers)
  for (const { key } of towers) lands.pinObject(world, key)
  tick(2)
  const options = { on: map, size: 10, speed: 120 }
  const [open, shut] = towers.map(({ key }) => agentAt(centreOf(1, 20), options, lands.entityOf(world, key)))
  tick(200)
  expect([Agent.state[open], Agent.state[shut]]).toEqual([Arrived, Blocked])
  expect(gapOf(at(open), towers[0])).toBeLessThan(24 + 16)
})

test('a search that gives up says so, once', async () => {
  const Walls = (x) => +(x === 10)
  const { map, agentAt, tick, Agent, errors } = await crowdOn(1, { Walls: () => 0 }, { generate: { Walls } })
  const eid = agentAt(centreOf(0, 0), { on: map, size: 10, speed: 100 }, centreOf(30, 0))
  tick(400)
  expect([Agent.state[eid], errors]).toEqual([Blocked, [expect.stringMatching(/262144 cells.*given up/)]])
})
