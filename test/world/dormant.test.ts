// Reading and changing objects, whether they are spawned or not.
import { addComponent, removeEntity } from 'bitecs'
import * as N from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'
import { seeded } from '../support/random.ts'

function createTown(options = {}) {
  const kit = createTestWorld({ cache: { max: 0 }, ...options })
  const [log, moods] = [[], []]
  const hooks = {
    load: ({ key }) => log.push(`load ${key}`),
    spawn(eid, { key, data }, _, saved) {
      moods[eid] = saved
      log.push(`spawn ${key} ${saved} ${data}`)
    },
    save: (eid) => moods[eid],
  }
  N.defineKind(kit.world, '*', hooks)
  N.defineKind(kit.world, 'house', {
    spawn() {},
    contents: (_, { x, data }) => [{ key: 'ann', kind: 'villager', x, y: 0, data }],
  })
  const player = kit.addEntityAt({ x: 0, y: 0 })
  N.addDetector(kit.world, { follow: player, radius: 50 })
  const go = (x) => kit.moveTo(player, { x, y: 0 }) ?? kit.settle()
  return { ...kit, log, moods, hooks, go }
}

test.each([false, true])('findObjects and raycast agree with brute force (flat: %s)', async (flat) => {
  const random = seeded(4)
  const { world, settle } = createTestWorld({ flat, budget: { spawns: Infinity } })
  const point = () => ({ x: random.between(-99, 99), y: random.between(-99, 99), z: flat ? 0 : random.between(-9, 9) })
  const objects = Array.from({ length: 1500 }, (_, key) => ({
    key,
    kind: random.pick(['a', 'b', 'c']),
    ...point(),
    size: random() * 4,
  }))
  N.defineKind(world, '*', { spawn() {} })
  N.addObjects(world, objects)
  N.addDetector(world, { at: { x: 0, y: 0 }, radius: 60 })
  await settle()
  const hidden = objects.filter(({ key }) => key % 5 === 0 && N.entityOf(world, key))
  for (const { key } of hidden) addComponent(world, N.entityOf(world, key), N.Hidden)
  let hits = 0
  for (let i = 0; i < 150; i++) {
    const [at, direction, kinds] = [point(), point(), random.pick([undefined, ['a'], ['b', 'c', 'none'], ['*']])]
    const [radius, limit] = [random.pick([Infinity, 20]), random.pick([Infinity, 0, 1, 10])]
    const fitting = objects.filter(({ kind }) => !kinds || kinds.includes(kind) || kinds[0] === '*')
    const gap = (object) =>
      Math.hypot(...[...'xyz'].map((axis) => Math.max(Math.abs(object[axis] - at[axis]) - object.size / 2, 0)))
    const nearest = fitting
      .map(gap)
      .filter((d) => d <= radius)
      .sort((a, b) => a - b)
      .slice(0, limit)
    expect(N.findObjects(world, { at, radius, kinds, limit }).map(gap)).toEqual(nearest)

    const length = Math.hypot(direction.x, direction.y, direction.z)
    const entry = (object) => {
      const spans = [...(flat ? 'xy' : 'xyz')].map((axis) =>
        [-1, 1].map((side) => ((object[axis] + (side * object.size) / 2 - at[axis]) / direction[axis]) * length),
      )
      const enter = Math.max(0, ...spans.map((span) => Math.min(...span)))
      return enter <= Math.min(radius, ...spans.map((span) => Math.max(...span))) ? enter : Infinity
    }
    const first = Math.min(
      ...fitting.filter((object) => N.entityOf(world, object.key) && !hidden.includes(object)).map(entry),
    )
    const hit = N.raycast(world, at, direction, { kinds, maxDistance: radius })
    expect(hit?.distance ?? Infinity).toBeCloseTo(first)
    if (hit) expect(entry(N.objectOf(world, hit.entity))).toBeCloseTo(first)
    hits += +!!hit
  }
  expect(hits).toBeGreaterThan(5)
})

test('a villager who is moved, spawned or not, keeps her state, and is found there after loading', async () => {
  const { world, go, moods, Position, log } = createTown()
  N.addObjects(world, [{ key: 'home', kind: 'house', x: 10, y: 0 }])
  expect([N.getObject(world, 'ann'), N.moveObject(world, 'ann', { x: 1, y: 1 })]).toEqual([undefined, false])
  await go(0)
  const eid = N.entityOf(world, 'ann')
  moods[eid] = 'glad'
  N.moveObject(world, 'ann', { x: 30, y: 5 })
  expect([Position.x[eid], N.queryNear(world, { x: 30, y: 5 }, 1).count, N.savedOf(world, 'ann')]).toEqual([
    30,
    1,
    'glad',
  ])
  await go(1000)
  N.moveObject(world, 'ann', { x: 2000, y: 0, z: 3 })
  await go(2000)
  expect(log.at(-1)).toBe('spawn ann glad undefined')
  const next = createTown()
  N.loadState(next.world, N.saveState(world))
  expect(N.getObject(next.world, 'ann')).toMatchObject({ x: 2000, z: 3 })
})

test('setSaved reaches an object in a closed region, and a spawned one at once, without loading it again', async () => {
  const { world, go, log } = createTown()
  N.addObjects(world, [{ key: 'home', kind: 'house', x: 10, y: 0 }])
  N.setSaved(world, 'ann', 'sad')
  await go(0)
  for (const mood of ['glad', 'glad', undefined]) N.setSaved(world, 'ann', mood)
  await go(0)
  expect(log).toEqual([
    'load ann',
    'spawn ann sad undefined',
    'spawn ann glad undefined',
    'spawn ann undefined undefined',
  ])
  N.destroyObject(world, 'ann')
  N.setSaved(world, 'ann', 1)
  expect(N.saveState(world).saved).toEqual([])
  expect(() => N.setSaved(world, 'home', new Map())).toThrow(/"home" must be JSON/)
})

test("a pin keeps an object and its region, and opens a grid's cell, until the last pin goes", async () => {
  const { world, go } = createTown()
  N.addGrid(world, { kind: 'cell', cellSize: 100 })
  N.addObjects(world, [{ key: 'home', kind: 'house', x: 10, y: 0 }])
  const pins = ['ann', 'ann', 'cell:70,70'].map((key) => N.pinObject(world, key))
  const there = () =>
    ['home', 'ann', 'cell:70,70'].map((key) => +(N.explainObject(world, key).state === 'spawned')).join('')
  await go(0)
  for (const expected of ['111', '111', '001', '000']) {
    await go(1000)
    expect(there()).toBe(expected)
    if (pins.length > 0) removeEntity(world, pins.shift())
  }
})

test.each(['before', 'after', 'region'])(
  'what has moved takes the present data of a map that is added %s',
  async (when) => {
    const fill = (world, data) =>
      N.addObjects(world, [
        when === 'region'
          ? { key: 'home', kind: 'house', x: 9, y: 0, data }
          : { key: 'ann', kind: 'villager', x: 9, y: 0, data },
      ])
    const old = createTown()
    fill(old.world, 'helo')
    await old.go(0)
    N.moveObject(old.world, 'ann', { x: 500, y: 0 })
    const { world, go, log } = createTown()
    if (when === 'before') fill(world, 'hello')
    N.loadState(world, N.saveState(old.world))
    N.pinObject(world, 'ann')
    await go(500)
    if (when !== 'before') fill(world, 'hello')
    await go(0)
    expect(N.getObject(world, 'ann')).toMatchObject({ x: 500, data: 'hello' })
    await go(500)
    expect(log.at(-1)).toBe('spawn ann undefined hello')
  },
)

test('loot that is added in reach spawns in the next update', async () => {
  const { world, go, step } = createTown()
  await go(0)
  for (let key = 0; key < 3; key++) {
    N.addObjects(world, [{ key, kind: 'loot', x: 3, y: 0 }])
    await step(1)
    expect(N.explainObject(world, key).state).toBe('spawned')
  }
})

test('redefineKind saves by the old hooks and spawns by the new, and a bad definition changes nothing', async () => {
  const { world, go, moods, hooks, step } = createTown()
  N.defineKind(world, 'villager', hooks)
  N.addObjects(world, [{ key: 'home', kind: 'house', x: 10, y: 0 }])
  await go(0)
  const [home, seen] = [N.entityOf(world, 'home'), []]
  moods[N.entityOf(world, 'ann')] = 'glad'
  expect(() => N.redefineKind(world, 'villager', {})).toThrow(/spawn/)
  N.redefineKind(world, 'villager', { spawn: (_, { key }, __, saved) => seen.push([key, saved]) })
  await step(1)
  expect([seen, N.entityOf(world, 'home')]).toEqual([[['ann', 'glad']], home])
})

test('a pin opens its region again after a layer or a new definition has closed it', async () => {
  const { world, go } = createTown()
  N.addObjects(world, [{ key: 'home', kind: 'house', x: 10, y: 0, layer: 'town' }])
  N.pinObject(world, 'ann')
  await go(0)
  await go(1000)
  N.setLayer(world, 'town', false)
  await go(1000)
  expect(N.streamStats(world).spawned).toBe(0)
  N.setLayer(world, 'town', true)
  await go(1000)
  N.redefineKind(world, 'house', {
    spawn() {},
    contents: () => ['ann', 'bo'].map((key) => ({ key, kind: 'villager', x: 10, y: 0 })),
  })
  await go(1000)
  expect(['ann', 'bo'].map((key) => N.explainObject(world, key).state)).toEqual(['spawned', 'dormant'])
})
