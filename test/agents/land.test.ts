import { query, removeEntity } from 'bitecs'
import { expect, test } from 'vitest'
import { AgentState, addWalkGrid } from '../../src/agents.ts'
import * as lands from '../../src/index.ts'
import { createCrowd, gapOf } from '../support/agents.ts'
import { sourceOf } from '../support/landscape.ts'
import { seeded } from '../support/random.ts'

const { Idle, Arrived, Blocked } = AgentState

test('on a server with no viewer, an agent walks 5 km round a lake, through a flaky source, in flat memory', async () => {
  const random = seeded(1)
  const ground = (x, y) => Math.min((Math.hypot(x, y) - 1500) / 20, 6) + 1.5 * Math.sin(x / 23) * Math.sin(y / 31)
  const heights = async (request) => {
    if (random() < 0.3) throw new Error('the source is busy')
    return sourceOf(ground)(request)
  }
  const { world, agentAt, at, tick, position, Agent } = createCrowd()
  const on = addWalkGrid(world, lands.addLandscape(world, { heights }), { height: [0, Infinity] })
  const eid = agentAt({ x: -1900, y: 0 }, { on, size: 0.6, speed: 12 }, { x: 1900, y: 40 })
  const { LandscapeTile } = lands.componentsOf(world)
  let [walked, lowest, furthestOff, blocked] = [0, Infinity, 0, 0]
  const tiles = []
  for (let i = 0; i < 40_000 && Agent.state[eid] !== Arrived; i++) {
    const before = at(eid)
    tick()
    for (let k = 0; k < 6; k++) await null
    const { x, y } = at(eid)
    walked += gapOf(before, { x, y })
    blocked += +(Agent.state[eid] === Blocked)
    if (walked === 0) continue
    lowest = Math.min(lowest, position.z[eid])
    furthestOff = Math.max(furthestOff, Math.abs(position.z[eid] - ground(x, y)))
    if (i % 100 === 0) tiles.push(query(world, [LandscapeTile]).length)
  }
  expect([Agent.state[eid], at(eid), blocked, lowest >= 0]).toEqual([Arrived, { x: 1900, y: 40 }, 0, true])
  expect(walked).toBeGreaterThan(5000)
  expect(walked).toBeLessThan(5800)
  expect(furthestOff).toBeLessThan(0.02)
  expect(Math.max(...tiles)).toBeLessThan(tiles[5] + 100)
}, 60_000)

test.each(['z', 'y'])('with %s up, agents keep off steep ground, trunks and turned houses, and arrive', (up) => {
  const random = seeded(2)
  const ground = (u, v) => 9 * Math.exp(-((u - 60) ** 2 + (v - 60) ** 2) / 120) + Math.sin(u / 9)
  const { world, position, agentAt, tick, Agent, errors } = createCrowd(Float64Array, { up })
  const across = up === 'z' ? 'y' : 'z'
  const land = lands.addLandscape(world, { heights: sourceOf(ground) })
  lands.addScatter(world, land, { batch: 'pine', density: 0.02, box: [-1, -1, -1, 1, 1, 1], lodDistances: [100] })
  const houses = Array.from({ length: 12 }, (_, key) => ({
    key,
    kind: 'house',
    x: 15 + key * 8,
    [across]: 20 + (key % 3) * 9,
  }))
  const box = up === 'z' ? [-3, -1, 0, 3, 1, 4] : [-3, 0, -1, 3, 4, 1]
  lands.addProps(world, { kind: 'house', on: land, box, lodDistances: [100], pose: ({ key }) => ({ turn: key }) })
  lands.addObjects(
    world,
    houses.map((house) => ({ y: 0, z: 0, ...house })),
  )
  const on = addWalkGrid(world, land, { slope: [0, 25], plants: { pine: 0.5 }, props: ['house'] })
  const agents = Array.from({ length: 30 }, (_, i) => {
    const eid = agentAt(
      { x: 10 + i * 3.3, y: 0 },
      { on, size: 0.6, speed: 4 },
      { x: 110 - i * 3.3, [across]: 110 + random() },
    )
    position[across][eid] = 0
    return eid
  })
  const trail = []
  tick(1400, () =>
    trail.push(...agents.map((eid) => [position.x[eid], position[across][eid]]).filter(([, v]) => v > 3)),
  )
  lands.addDetector(world, { follow: agents[15], radius: 200, kinds: ['pine'] })
  tick(200)
  const pines = lands.findPlants(world, { at: { x: 60, y: 0, z: 0, [across]: 60 }, radius: 100 })
  const isInPine = ([u, v]) => pines.some((pine) => Math.hypot(pine.x - u, pine[across] - v) < 0.5 * pine.scale + 0.29)
  const isInHouse = ([u, v]) =>
    houses.some((house) => {
      const [du, dv, turn] = [u - house.x, v - house[across], up === 'z' ? house.key : -house.key]
      const [along, aside] = [du * Math.cos(turn) + dv * Math.sin(turn), dv * Math.cos(turn) - du * Math.sin(turn)]
      return Math.abs(along) < 3.2 && Math.abs(aside) < 1.2
    })
  const isSteep = ([u, v]) =>
    Math.hypot(ground(u + 0.5, v) - ground(u - 0.5, v), ground(u, v + 0.5) - ground(u, v - 0.5)) > 0.49
  expect([pines.length > 100, errors]).toEqual([true, []])
  expect([isInPine, isInHouse, isSteep].map((is) => trail.filter(is).length)).toEqual([0, 0, 0])
  // A goal may lie in a trunk.
  const done = agents.filter((eid) => [Arrived, Blocked].includes(Agent.state[eid]) && position[across][eid] > 107)
  expect([done.length, agents.filter((eid) => Agent.state[eid] === Arrived).length > 24]).toEqual([30, true])
})

test('a dig, a hole and a felled tree change the way, and the grid goes with its land', async () => {
  const { world, agentAt, at, tick, Agent } = createCrowd()
  const land = lands.addLandscape(world, { heights: sourceOf(() => 0), extent: [0, 0, 0, 64, 3, 0] })
  const scatter = lands.addScatter(world, land, {
    batch: 'oak',
    density: 1e-6,
    box: [-1, -1, 0, 1, 1, 9],
    lodDistances: [100],
  })
  const on = addWalkGrid(world, land, { plants: { oak: 1.4 } })
  const eid = agentAt({ x: 2, y: 1.5 }, { on, size: 0.6, speed: 4 }, { x: 62, y: 1.5 })
  tick(20)
  const oak = lands.addPlant(world, scatter, { x: 20, y: 1.5 })
  await lands.editLandscape(world, land, [40, 0, 0, 40, 3, 0], () => NaN)
  tick(200)
  expect([Agent.state[eid], at(eid).x]).toEqual([Blocked, 17.5])
  lands.removePlant(world, oak)
  tick(200)
  expect([Agent.state[eid], at(eid).x]).toEqual([Blocked, 38.5])
  await lands.editLandscape(world, land, [40, 0, 0, 40, 3, 0], () => 0.2)
  tick(200)
  expect(Agent.state[eid]).toBe(Arrived)
  for (const bad of [{ cellSize: 0 }, { slope: [40, 10] }, { plants: { oak: -1 } }, { props: 'house' }, { height: 3 }])
    expect(() => addWalkGrid(world, land, bad)).toThrow(Object.keys(bad)[0])
  removeEntity(world, land)
  tick()
  expect([Agent.state[eid], Agent.on[eid]]).toEqual([Idle, 0])
})

function villageOf(props = ['house']) {
  const crowd = createCrowd()
  const { world } = crowd
  const land = lands.addLandscape(world, { heights: sourceOf(() => 0) })
  const pose = ({ data }) => ({ turn: data })
  lands.addProps(world, { kind: 'house', on: land, box: [-4, -3, 0, 4, 3, 5], lodDistances: [100], pose })
  lands.defineKind(world, 'house', { spawn() {} })
  return { ...crowd, land, on: addWalkGrid(world, land, { props }) }
}

test.each([30, 300])('agents who are sent to a house %i m away walk up to its wall, and have arrived', (x) => {
  const { world, on, agentAt, at, tick, Agent, errors } = villageOf()
  lands.addObjects(world, [{ key: 'inn', kind: 'house', x, y: 0, data: 0.5 }])
  lands.pinObject(world, 'inn')
  tick(20)
  const inn = lands.entityOf(world, 'inn')
  const agents = [-20, 0, 20].map((y) => agentAt({ x: 0, y }, { on, size: 0.6, speed: 12 }, inn))
  const states = new Set()
  tick(800, () => agents.map((eid) => states.add(Agent.state[eid])))
  expect([agents.map((eid) => Agent.state[eid]), states.has(Blocked), errors]).toEqual([
    [Arrived, Arrived, Arrived],
    false,
    [],
  ])
  expect(Math.max(...agents.map((eid) => gapOf(at(eid), { x, y: 0 })))).toBeLessThan(5.5)
})

test.each([0.6, 1.2])('an agent of size %d arrives at a thin post', (size) => {
  const { world, land, agentAt, tick, Agent } = villageOf()
  lands.addProps(world, { kind: 'post', on: land, box: [-0.15, -0.15, 0, 0.15, 0.15, 2], lodDistances: [100] })
  lands.defineKind(world, 'post', { spawn() {} })
  lands.addObjects(world, [{ key: 'post', kind: 'post', x: 12, y: 3 }])
  lands.pinObject(world, 'post')
  tick(20)
  const on = addWalkGrid(world, land, { props: ['post'] })
  const eid = agentAt({ x: 0, y: 0 }, { on, size, speed: 6 }, lands.entityOf(world, 'post'))
  tick(100)
  expect(Agent.state[eid]).toBe(Arrived)
})

test('a name that is nearly that of a prop is reported once, and one that may yet come is not', () => {
  const { on, agentAt, tick, errors } = villageOf(['houses', 'well'])
  agentAt({ x: 0, y: 0 }, { on, size: 0.6, speed: 1 }, { x: 9, y: 0 })
  tick(100)
  expect(errors).toEqual([expect.stringMatching(/props names "houses".*Write "house"/)])
})
