import { getAllEntities, removeEntity } from 'bitecs'
import {
  addDetector,
  addGrid,
  addObjects,
  addViewer,
  defineKind,
  destroyObject,
  entityOf,
  explainObject,
  objectOf,
  progressOf,
  streamStats,
  updateNearlands,
} from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'
import { look } from '../support/geometry.ts'
import { createScene } from '../support/scene.ts'

test('nested regions open at once, and close from the inside out within the budget', async () => {
  const scene = createScene({ budget: { spawns: 1 } })
  scene.define('land', { load: () => 'land', contents: () => [{ key: 'town', kind: 'town', x: 0, y: 0, size: 50 }] })
  scene.define('town', { load: () => 'town', contents: () => [{ key: 'well', kind: 'well', x: 0, y: 0 }] })
  scene.define('well')
  scene.place('land', { land: 0 })
  const done = []
  for (let i = 0; i < 3; i++) done.push(progressOf(scene.world, scene.detector).done, await scene.step(0))
  expect([done.filter(Boolean), progressOf(scene.world, scene.detector)]).toEqual([
    [],
    { wanted: 3, spawned: 3, failed: 0, done: true },
  ])
  for (const left of [2, 1, 0]) {
    await scene.goTo(900)
    expect(scene.spawned()).toHaveLength(left)
  }
  expect(scene.log.slice(3)).toEqual(['despawn well', 'despawn town', 'release town', 'despawn land', 'release land'])
  expect(streamStats(scene.world).objects).toBe(1)
})

const wells = (count) => Array.from({ length: count }, (_, i) => ({ key: `well${i}`, kind: 'well', x: 0, y: 0 }))

test.each(['removeEntity', 'destroyObject'])(
  'an inner region whose entity was removed is emptied before the outer one is released: %s',
  async (verb) => {
    const scene = createScene({ budget: { spawns: 1 } })
    scene.define('land', { load: () => 'land', contents: () => [{ key: 'town', kind: 'town', x: 0, y: 0 }] })
    scene.define('town', { contents: () => wells(3) })
    scene.define('well')
    scene.place('land', { land: 0 })
    await scene.settle()
    removeEntity(scene.world, entityOf(scene.world, 'town'))
    expect(scene.spawned()).toEqual(['land'])
    if (verb === 'removeEntity') removeEntity(scene.world, entityOf(scene.world, 'land'))
    else destroyObject(scene.world, 'land')
    await scene.settle()
    expect([scene.log.at(-1), scene.spawned()]).toEqual(['release land', []])
  },
)

test.each(['town', undefined])(
  'a region whose entity was removed goes with its contents, and fills again when it comes back: key %s',
  async (key) => {
    const scene = createScene({ budget: { spawns: 1 } })
    let town = 0
    scene.define('town', { spawn: (eid) => (town = eid), contents: () => wells(6) })
    scene.define('well')
    addObjects(scene.world, [{ key, kind: 'town', x: 0, y: 0 }])
    await scene.settle()
    removeEntity(scene.world, town)
    expect(scene.log.filter((line) => line.startsWith('despawn'))).toHaveLength(7)
    await scene.goTo(900)
    await scene.goTo(0)
    await scene.settle()
    expect([streamStats(scene.world).spawned, scene.errors]).toEqual([7, []])
  },
)

test('a region that has moved away fills while its old home closes', async () => {
  const scene = createScene({ budget: { spawns: 1 } })
  scene.define('port', { contents: () => [...wells(3), { key: 'ship', kind: 'ship', x: 0, y: 0, size: 2000 }] })
  scene.define('ship', { moves: true, contents: () => [{ key: 'mast', kind: 'well', x: 500, y: 0 }] })
  scene.define('well')
  scene.place('port', { port: 0 })
  await scene.settle()
  scene.Position.x[entityOf(scene.world, 'ship')] = 1
  removeEntity(scene.world, entityOf(scene.world, 'port'))
  await scene.goTo(500)
  await scene.settle()
  expect(scene.spawned()).toEqual(['mast', 'ship'])
})

test('a bad object among its contents is left out and reported, and takes neither its region nor the rest', async () => {
  const scene = createScene()
  const rock = { kind: 'rock', x: 0, y: 0 }
  const contents = [{ key: 'taken' }, { key: 1 }, { key: 1 }, { key: 2, x: NaN }, { key: 3 }]
  scene.define('rock')
  scene.define('land', { contents: () => contents.map((fields) => ({ ...rock, ...fields })) })
  scene.place('land', { land: 0 })
  scene.place('rock', { taken: 5000 })
  await scene.settle()
  expect(scene.spawned()).toEqual([1, 3, 'land'])
  expect(scene.messages()).toEqual([
    expect.stringMatching(/"taken", which is taken/),
    expect.stringMatching(/3 objects/),
  ])
})

test.each(['z', 'y'])('grid cells are named by column and row, at any height: %s up', async (up) => {
  const scene = createScene({ up }, { radius: 1, kinds: [] })
  scene.define('cell')
  addGrid(scene.world, { kind: 'cell', cellSize: 100 })
  addDetector(scene.world, { at: { x: -5, y: 50, z: 50, [up]: 1e6 }, radius: 10 })
  await scene.settle()
  expect(scene.spawned()).toEqual(['cell:-1,0', 'cell:0,0'])
  expect(objectOf(scene.world, entityOf(scene.world, 'cell:-1,0'))).toMatchObject({
    x: -50,
    data: { column: -1, row: 0 },
  })
  destroyObject(scene.world, 'cell:0,0')
  await scene.settle()
  expect(['cell:0,0', 'cell:9,9', 'x'].map((key) => explainObject(scene.world, key).state)).toEqual([
    'destroyed',
    'dormant',
    'unknown',
  ])
  expect(scene.spawned()).toEqual(['cell:-1,0'])
})

test('a detector that spans too many cells is refused, once', async () => {
  const scene = createScene({}, { kinds: [] })
  addGrid(scene.world, { kind: 'cell', cellSize: 1 })
  addDetector(scene.world, { viewer: addViewer(scene.world, look([0, 0, 9], [9, 0, 0], { far: 1e7 }).viewpoint) })
  await scene.goTo(1)
  await scene.goTo(2)
  expect(scene.messages()).toEqual([expect.stringMatching(/more than 262144 cells/)])
})

test('a mover is found where it went, outlives its region, and is not doubled', async () => {
  const scene = createScene()
  scene.define('den', { contents: () => ['roams', 'sleeps'].map((key) => ({ key, kind: 'wolf', x: 0, y: 0 })) })
  scene.define('wolf', { moves: true })
  scene.place('den', { den: 0 })
  await scene.settle()
  for (const x of [80, 160, 240, 320]) {
    scene.Position.x[entityOf(scene.world, 'roams')] = x
    await scene.goTo(x)
  }
  expect([scene.spawned(), streamStats(scene.world).objects]).toEqual([['roams'], 2])
  await scene.goTo(0)
  await scene.settle()
  expect(scene.spawned()).toEqual(['den', 'sleeps'])
  await scene.goTo(320)
  expect([scene.Position.x[entityOf(scene.world, 'roams')], scene.errors]).toEqual([320, []])
})

test('walking 100,000 cells in a line leaves heap, rows, nodes and entities flat', () => {
  const { world, clock, addEntityAt, moveTo, errors } = createTestWorld({ cache: { max: 8 } })
  const contents = (_asset, { x, y, data }) =>
    [0, 1, 2].map((i) => ({ key: i ? data.column * 4 + i : `s${data.column}`, kind: 'deer', x: x + i, y, data: { i } }))
  defineKind(world, 'cell', { load: () => new Array(50).fill(0), contents, spawn() {} })
  defineKind(world, 'deer', { moves: true, spawn() {}, save: () => undefined })
  addGrid(world, { kind: 'cell', cellSize: 100 })
  addObjects(world, [{ kind: 'deer', x: 0, y: 0 }])
  const player = addEntityAt({ x: 0, y: 50 })
  addDetector(world, { follow: player, size: [300, 10] })
  const walk = (from, to) => {
    const most = { objects: 0, nodes: 0, entities: 0 }
    for (let cell = from; cell < to; cell++) {
      moveTo(player, { x: cell * 100, y: 50 })
      clock.advance(100)
      updateNearlands(world)
      const now = { ...streamStats(world), entities: Math.max(...getAllEntities(world)) }
      for (const name in most) most[name] = Math.max(most[name], now[name])
    }
    globalThis.gc()
    return { most, bytes: process.memoryUsage().heapUsed + process.memoryUsage().arrayBuffers }
  }
  const early = walk(0, 10_000)
  const late = walk(10_000, 100_000)
  expect([late.most, errors]).toEqual([early.most, []])
  expect(early.most.objects).toBeGreaterThan(12)
  // One leaked number for each cell would be 720 kB.
  expect(late.bytes - early.bytes).toBeLessThan(300_000)
})
