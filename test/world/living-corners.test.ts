// Where the features of a living world meet hooks, removals by hand and tight limits.
import { hasComponent, query, removeEntity } from 'bitecs'
import * as N from 'nearlands'
import { createManualLoader, createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'

const at = { x: 0, y: 0 }
const spawn = () => {}
const stateOf = (world, key) => N.explainObject(world, key).state

test('under a tight limit, the nearest creature gets its ground of a landscape', async () => {
  const { world, step } = createTestWorld({ cache: { bytes: 1e6 } })
  N.addLandscape(world, { heights: async ({ samples }) => new Float32Array(samples ** 2) })
  N.defineKind(world, 'deer', { after: ['landscape'], spawn })
  N.addObjects(
    world,
    Array.from({ length: 300 }, (_, key) => ({
      key,
      kind: 'deer',
      x: Math.cos(key) * key * 9,
      y: Math.sin(key) * key * 9,
    })),
  )
  N.addDetector(world, { at, radius: 3000 })
  for (let i = 0; i < 60; i++) await step()
  expect([stateOf(world, 0), stateOf(world, 299)]).toEqual(['spawned', 'queued'])
})

test('far loads leave room for a near one that waits for its ground', async () => {
  const { world, step } = createTestWorld({ cache: { bytes: 10 } })
  const ground = createManualLoader()
  const heavy = { load: () => 0, bytes: () => 1, spawn }
  N.defineKind(world, 'ground', { load: ground.load, spawn })
  N.defineKind(world, 'rock', heavy)
  N.defineKind(world, 'guard', { ...heavy, after: ['ground'] })
  const rocks = Array.from({ length: 30 }, (_, key) => ({ key, kind: 'rock', x: 500, y: key }))
  N.addObjects(world, [...rocks, ...['ground', 'guard'].map((key) => ({ key, kind: key, ...at, size: 5 }))])
  N.addDetector(world, { at, radius: 600 })
  await step()
  ground.of('ground').resolve()
  for (let i = 0; i < 2; i++) await step()
  expect([stateOf(world, 'guard'), N.streamStats(world).bytes]).toEqual(['spawned', 11])
})

test('ground that comes later is held by what stands on it, and regions do not hold each other for ever', async () => {
  const { world, settle } = createTestWorld({ cache: { max: 0 } })
  N.defineKind(world, 'floor', { spawn })
  N.defineKind(world, 'house', {
    after: ['floor'],
    spawn,
    contents: (_, { key }) => [{ key: `${key}/floor`, kind: 'floor', ...at, size: 9 }],
  })
  N.addObjects(
    world,
    ['a', 'b'].map((key) => ({ key, kind: 'house', ...at, size: 9 })),
  )
  const detector = N.addDetector(world, { at, radius: 50, kinds: ['house'] })
  await settle()
  expect(N.streamStats(world).spawned).toBe(4)
  removeEntity(world, detector)
  await settle()
  expect(N.streamStats(world).spawned).toBe(0)
})

test('setSaved from onLeave is kept, and from a despawn during a detach it spawns nothing', async () => {
  const { world, settle } = createTestWorld({ cache: { max: 0 } })
  N.defineKind(world, 'lever', { spawn, despawn: () => N.setSaved(world, 'door', 'reset') })
  N.defineKind(world, 'door', { spawn, save: () => 'own' })
  N.addObjects(
    world,
    ['lever', 'door'].map((key, x) => ({ key, kind: key, x, y: 0 })),
  )
  N.addDetector(world, { at, radius: 50 })
  await settle()
  const { StreamFlag } = N.componentsOf(world)
  const listener = N.addDetector(world, {
    at,
    radius: 50,
    kinds: ['door'],
    onLeave: () => N.setSaved(world, 'door', 'left'),
  })
  await settle()
  N.redefineKind(world, 'door', { spawn, save: () => 'own' })
  expect(N.savedOf(world, 'door')).toBe('left')
  removeEntity(world, listener)
  await settle()
  N.detachNearlands(world)
  expect(query(world, [StreamFlag]).length).toBe(0)
})

test('a place that is taken away between updates, or by hand, swaps with its stand-in at once', async () => {
  const { world, settle, step } = createTestWorld({ budget: { spawns: 1 } })
  N.defineKind(world, '*', { spawn })
  N.defineKind(world, 'town', {
    whole: true,
    spawn,
    contents: () => [1, 2, 3, 4].map((key) => ({ key, kind: 'house', ...at })),
  })
  N.addObjects(world, [
    { key: 'town', kind: 'town', ...at },
    { key: 'far', kind: 'far', ...at, standsFor: 'town' },
  ])
  N.addDetector(world, { at, radius: 50 })
  const shown = () =>
    ['far', 1, 2, 3, 4].filter(
      (key) => N.entityOf(world, key) && !hasComponent(world, N.entityOf(world, key), N.Hidden),
    )
  await settle()
  N.setSaved(world, 'town', 1)
  expect(shown()).toEqual(['far'])
  await settle()
  expect(shown()).toEqual([1, 2, 3, 4])
  removeEntity(world, N.entityOf(world, 'town'))
  await step()
  expect(shown()).toEqual(['far'])
})

test('a layer that blinks does not hold up the switch of another, and a pin finds a cell of a later grid', async () => {
  const { world, step } = createTestWorld({ budget: { ms: 1e6, spawns: Infinity } })
  N.defineKind(world, '*', { spawn })
  N.pinObject(world, 'cell:90,90')
  N.addGrid(world, { kind: 'cell', cellSize: 10 })
  N.addObjects(
    world,
    Array.from({ length: 3000 }, (_, key) => ({ kind: 'ghost', x: key, y: 0, layer: 'night' })),
  )
  N.addDetector(world, { at, radius: 5000, kinds: ['ghost'] })
  N.setLayer(world, 'night', false)
  await step()
  N.setLayer(world, 'night', true)
  for (let i = 0; i < 9; i++) await (N.setLayer(world, 'lamp', i % 2 === 1) ?? step())
  expect(N.streamStats(world).spawned).toBe(3001)
})

test('redefineKind loads a shared asset anew, though a user was removed by hand', async () => {
  const { world, settle } = createTestWorld()
  const seen = []
  const kind = (asset) => ({ assetKey: () => 'oak', load: () => asset, spawn: (_, __, got) => seen.push(got) })
  N.defineKind(world, 'tree', kind('old'))
  N.addObjects(
    world,
    [1, 2].map((key) => ({ key, kind: 'tree', ...at })),
  )
  N.addDetector(world, { at, radius: 50 })
  await settle()
  removeEntity(world, N.entityOf(world, 1))
  N.redefineKind(world, 'tree', kind('new'))
  await settle()
  expect(seen).toEqual(['old', 'old', 'new'])
})

test('setSaved spawns nothing over ground that is loading again', async () => {
  const { world, step } = createTestWorld()
  const [ground, saved] = [createManualLoader(), []]
  N.defineKind(world, 'ground', { spawn })
  N.defineKind(world, 'deer', { after: ['ground'], spawn: (_eid, _object, _asset, state) => void saved.push(state) })
  N.addObjects(
    world,
    ['ground', 'deer'].map((key) => ({ key, kind: key, ...at, size: 5 })),
  )
  N.addDetector(world, { at, radius: 50 })
  await step()
  N.redefineKind(world, 'ground', { load: ground.load, spawn })
  for (let i = 0; i < 2; i++) await step()
  N.setSaved(world, 'deer', 'fed')
  await step()
  expect(saved).toEqual([undefined])
  ground.of('ground').resolve()
  for (let i = 0; i < 2; i++) await step()
  expect(saved).toEqual([undefined, 'fed'])
})

function createHamlets(ghost) {
  const kit = createTestWorld({ cache: { max: 0 } })
  const contents = (_, { key }) => [0, 1].map((i) => ({ key: `${key}/${i}`, kind: 'ghost', ...at, layer: 'night' }))
  N.defineKind(kit.world, 'hamlet', { spawn, contents })
  N.defineKind(kit.world, 'ghost', { spawn, ...ghost })
  N.addObjects(
    kit.world,
    ['a', 'b'].map((key) => ({ key, kind: 'hamlet', ...at, size: 9 })),
  )
  return { ...kit, detector: N.addDetector(kit.world, { at, radius: 50 }) }
}

test('pins in a layer that is off let their regions close for good', async () => {
  const { world, settle, detector } = createHamlets()
  await settle()
  for (const key of ['a/0', 'b/0']) N.pinObject(world, key)
  N.setLayer(world, 'night', false)
  removeEntity(world, detector)
  await settle()
  expect(['a', 'b'].map((key) => N.explainObject(world, key).reason)).toEqual(
    Array(2).fill(expect.stringMatching(/^No detector/)),
  )
})

test('a pin that is made as its region closes opens it again', async () => {
  const { world, settle, detector } = createHamlets({
    despawn: (_, { key }) => void (key === 'a/1' && N.pinObject(world, 'a/0')),
  })
  await settle()
  removeEntity(world, detector)
  await settle()
  expect(['a', 'a/0', 'b'].map((key) => stateOf(world, key))).toEqual(['spawned', 'spawned', 'dormant'])
})

test('a pin that is made as its grid cell closes opens it again', async () => {
  const { world, settle } = createTestWorld({ cache: { max: 0 } })
  const contents = (_, { key, x, y }) => [0, 1].map((i) => ({ key: `${key}/${i}`, kind: 'ghost', x, y }))
  N.defineKind(world, 'cell', { spawn, contents })
  N.defineKind(world, 'ghost', {
    spawn,
    despawn: (_, { key }) => void (key === 'cell:0,0/1' && N.pinObject(world, 'cell:0,0/0')),
  })
  N.addGrid(world, { kind: 'cell', cellSize: 100 })
  const detector = N.addDetector(world, { at: { x: 50, y: 50 }, radius: 10 })
  await settle()
  removeEntity(world, detector)
  await settle()
  expect(['cell:0,0', 'cell:0,0/0'].map((key) => stateOf(world, key))).toEqual(['spawned', 'spawned'])
})

test('ground that is moved away is no longer held by what stood on it', async () => {
  const { world, settle } = createTestWorld({ cache: { max: 0, min: 0 } })
  N.defineKind(world, 'raft', { spawn() {} })
  N.defineKind(world, 'crate', { after: ['raft'], spawn() {} })
  N.addObjects(world, [
    { key: 'raft', kind: 'raft', x: 0, y: 0, size: 30 },
    { key: 'crate', kind: 'crate', x: 0, y: 0 },
  ])
  N.addDetector(world, { at: { x: 0, y: 0 }, radius: 50 })
  await settle()
  N.moveObject(world, 'raft', { x: 5000, y: 0 })
  await settle()
  expect(N.explainObject(world, 'raft').state).toBe('dormant')
})

test('a stand-in for a plain object shows exactly while that is not spawned', async () => {
  const { world, settle, step, errors } = createTestWorld({ cache: { ms: 0 } })
  N.defineKind(world, '*', { spawn })
  N.addObjects(world, [
    { key: 'far', kind: 'far', ...at, standsFor: 'house' },
    { key: 'house', kind: 'house', ...at },
  ])
  const shown = () =>
    ['far', 'house'].filter((key) => N.entityOf(world, key) && !hasComponent(world, N.entityOf(world, key), N.Hidden))
  const near = () => N.addDetector(world, { at, radius: 5, kinds: ['house'] })
  N.addDetector(world, { at, radius: 50, kinds: ['far'] })
  const detectors = []
  for (const [change, right] of [
    [() => {}, 'far'],
    [() => detectors.push(near()), 'house'],
    [() => removeEntity(world, detectors.pop()), 'far'],
    [near, 'house'],
    [() => removeEntity(world, N.entityOf(world, 'house')), 'far'],
  ]) {
    change()
    await step()
    expect(shown()).toHaveLength(1)
    await settle()
    expect(shown()).toEqual([right])
  }
  expect(errors).toEqual([])
})
