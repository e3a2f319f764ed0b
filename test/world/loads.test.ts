import { getAllEntities, hasComponent, removeEntity } from 'bitecs'
import {
  addObjects,
  destroyObject,
  detachNearlands,
  entityOf,
  explainObject,
  Loading,
  progressOf,
  saveState,
  streamStats,
  updateNearlands,
} from 'nearlands'
import { createFlakyLoader } from 'nearlands/testing'
import { expect, test } from 'vitest'
import { createScene, fail } from '../support/scene.ts'

function loadingScene(options, hooks) {
  const scene = createScene(options)
  scene.define('hut', { load: scene.loader.load, ...hooks })
  return { ...scene, pending: () => scene.loader.pending.map(({ object }) => object.key) }
}

test('loads go nearest first, and an aborted one holds its slot until its late result is released', async () => {
  const scene = loadingScene({ budget: { loads: 2 } })
  scene.place('hut', { c: 30, a: 10, b: 20, far: 1000 })
  await scene.step()
  expect(scene.pending()).toEqual(['a', 'b'])
  expect(hasComponent(scene.world, entityOf(scene.world, 'a'), Loading)).toBe(true)
  expect(explainObject(scene.world, 'c')).toMatchObject({
    state: 'queued',
    queuePosition: 0,
    detectors: [scene.detector],
  })
  await scene.goTo(1000)
  expect([scene.pending(), scene.loader.of('a').signal.aborted]).toEqual([['a', 'b'], true])
  scene.loader.of('a').resolve('late')
  scene.loader.of('b').reject()
  await scene.step()
  expect([scene.pending(), scene.log, scene.errors]).toEqual([['far'], ['release late'], []])
})

test('what needs no promise never waits behind loads', async () => {
  const scene = loadingScene({ budget: { loads: 1 } }, { assetKey: ({ key }) => key[0] })
  scene.define('plain')
  scene.define('sync', { load: () => 'now' })
  scene.place('sync', { s1: 0 })
  scene.place('hut', { a1: 1 })
  await scene.step()
  scene.loader.of('a1').resolve('A')
  scene.place('hut', { b1: 2, c1: 3 })
  await scene.step()
  scene.place('hut', { a2: 50 })
  scene.place('sync', { s2: 60 })
  scene.place('plain', { p: 70 })
  await scene.step()
  expect([scene.pending(), scene.spawned()]).toEqual([['b1'], ['a1', 'a2', 'p', 's1', 's2']])
})

test('a shared asset has one load, is aborted only when none wants it, and is released after the last despawn', async () => {
  const scene = loadingScene({}, { assetKey: () => 'hut.png' })
  scene.place('hut', { a: -90, b: 90, c: 400 })
  await scene.step()
  await scene.goTo(50)
  expect(scene.loader.pending.map(({ signal }) => signal.aborted)).toEqual([false])
  scene.loader.pending[0].resolve('png')
  await scene.step()
  await scene.goTo(400)
  await scene.goTo(900)
  expect(scene.log).toEqual(['spawn b', 'despawn b', 'spawn c', 'despawn c', 'release png'])
})

test('retries wait twice as long each time, then the object is failed until it has left and come back', async () => {
  const tries = []
  const scene = createScene()
  scene.define('hut', { load: () => fail('offline')(tries.push(scene.clock.now())) })
  scene.place('hut', { a: 0 })
  await scene.step(0)
  expect(explainObject(scene.world, 'a')).toMatchObject({ state: 'retrying', error: 'offline' })
  for (let i = 0; i < 60; i++) await scene.goTo(i % 2, 50)
  expect([tries, scene.messages()]).toEqual([[0, 250, 750], ['offline']])
  expect(progressOf(scene.world, scene.detector)).toEqual({ wanted: 1, spawned: 0, failed: 1, done: true })
  await scene.goTo(1000)
  await scene.goTo(0)
  expect(tries).toHaveLength(4)
})

test('a slow and flaky network still fills the world, and the same way for the same seed', async () => {
  const run = async () => {
    const scene = createScene({ retry: { attempts: 20, ms: 1 } })
    scene.define('hut', { load: createFlakyLoader(scene.clock, { seed: 7, failureRate: 0.5 }) })
    addObjects(
      scene.world,
      Array.from({ length: 40 }, (_, key) => ({ key, kind: 'hut', x: key, y: 0 })),
    )
    await scene.settle()
    return scene.log
  }
  const log = await run()
  expect(log).toHaveLength(40)
  expect(await run()).toEqual(log)
})

test('settle says so when a load never comes', async () => {
  const scene = loadingScene()
  scene.place('hut', { a: 0 })
  await expect(scene.settle(5)).rejects.toThrow(/not settled in 5 steps.*"loading":1/)
})

test('with no time at all, an update still takes one step of each', async () => {
  const scene = loadingScene({ budget: { ms: 0 } })
  scene.define('rock')
  scene.place('rock', { a: 1, b: 2, c: 1001, d: 1002 })
  scene.place('hut', { e: 1003, f: 1004 })
  await scene.settle()
  await scene.goTo(1000)
  expect([scene.log.slice(2), scene.pending()]).toEqual([[expect.stringMatching(/^despawn/), 'spawn c'], ['e']])
})

test('a throwing spawn fails its object and releases its asset; other throws stop nothing', async () => {
  const scene = createScene({ onError: undefined })
  scene.define('bad', { load: () => 'asset', spawn: fail('spawn') })
  scene.define('rude', { load: () => 1, save: fail('save'), despawn: fail('despawn'), release: fail('release') })
  scene.place('bad', { a: 0 })
  scene.place('rude', { b: 1 })
  await scene.settle()
  expect([streamStats(scene.world).failed, scene.log.sort()]).toEqual([1, ['release asset', 'spawn b']])
  await scene.goTo(1000)
  expect([scene.messages(), scene.spawned()]).toEqual([['spawn', 'save', 'despawn', 'release'], []])
})

test('an entity that the game removes is saved and despawned, and stays away until it has left and come back', async () => {
  const scene = createScene()
  const found = []
  scene.define('hut', { load: () => 'asset', spawn: (_eid, _hut, _asset, saved) => found.push(saved), save: () => 7 })
  scene.place('hut', { a: 0 })
  await scene.step()
  removeEntity(scene.world, entityOf(scene.world, 'a'))
  expect(scene.log).toEqual(['despawn a'])
  await scene.goTo(5)
  expect([scene.log, explainObject(scene.world, 'a').state]).toEqual([['despawn a', 'release asset'], 'removed'])
  await scene.goTo(1000)
  await scene.goTo(0)
  expect([scene.spawned(), found, scene.errors]).toEqual([['a'], [undefined, 7], []])
})

test.each(['onLeave', 'save', 'despawn'])('an entity that its own %s removes gets each hook once', async (when) => {
  const calls = []
  const hook = (name) => (eid) => {
    calls.push(name)
    if (name === when) removeEntity(scene.world, eid)
  }
  const scene = createScene({}, { onLeave: hook('onLeave') })
  scene.define('hut', { save: hook('save'), despawn: hook('despawn') })
  scene.place('hut', { a: 0 })
  await scene.step()
  await scene.goTo(1000)
  expect([calls, scene.spawned(), scene.errors]).toEqual([['onLeave', 'save', 'despawn'], [], []])
})

test('a spawn hook that destroys its own object gets one despawn after it returns', async () => {
  const scene = createScene()
  const spawn = (_eid, { key }) => {
    destroyObject(scene.world, key)
    saveState(scene.world)
    scene.log.push('returned')
  }
  scene.define('hut', { load: () => 'asset', spawn })
  scene.place('hut', { a: 0 })
  await scene.settle()
  expect([scene.log, scene.errors]).toEqual([['returned', 'despawn a', 'release asset'], []])
})

test('a hook may detach, but not run the systems', async () => {
  const scene = createScene()
  scene.define('loop', { spawn: () => updateNearlands(scene.world) })
  scene.define('end', { spawn: () => detachNearlands(scene.world) })
  scene.place('loop', { a: 0 })
  scene.place('end', { b: 1, c: 2 })
  await scene.step()
  expect([scene.log, getAllEntities(scene.world)]).toEqual([['despawn b'], [scene.player]])
  expect(scene.messages()).toEqual([expect.stringMatching(/a hook ran a streaming system/)])
})

test('detaching aborts loads in flight, and releases each whenever it comes', async () => {
  const scene = loadingScene()
  scene.place('hut', { a: 1, b: 2, c: 3 })
  await scene.step()
  scene.loader.of('a').resolve('A')
  await scene.step()
  scene.loader.of('b').resolve('B')
  await Promise.resolve()
  detachNearlands(scene.world)
  expect([scene.loader.of('c').signal.aborted, getAllEntities(scene.world)]).toEqual([true, [scene.player]])
  scene.loader.of('c').resolve('C')
  await Promise.resolve()
  expect(scene.log.sort()).toEqual(['despawn a', 'release A', 'release B', 'release C', 'spawn a'])
})

test('a kind without a definition is reported once, and spawns when it is defined', async () => {
  const scene = createScene()
  scene.place('ghost', { a: 1, b: 2 })
  await scene.settle()
  expect([streamStats(scene.world).failed, scene.messages()]).toEqual([
    2,
    [expect.stringMatching(/"ghost" has no definition/)],
  ])
  scene.define('*')
  await scene.step(0)
  expect(scene.spawned()).toEqual(['a', 'b'])
})

test('objects that waited for a slot share the tries of one load', async () => {
  let tries = 0
  const scene = loadingScene({ budget: { loads: 1 }, retry: { attempts: 1 } })
  scene.define('tent', { assetKey: () => 'tent', load: () => Promise.reject(new Error(`try ${++tries}`)) })
  scene.place('hut', { hut: 0 })
  scene.place('tent', { a: 1, b: 2, c: 3 })
  await scene.step()
  scene.loader.of('hut').resolve()
  await scene.settle()
  expect([scene.messages(), streamStats(scene.world).failed]).toEqual([['try 1'], 3])
})

test("a kind that waited for a slot as '*' stops waiting when its own definition needs none", async () => {
  const scene = createScene({ budget: { loads: 1 } })
  scene.define('*', { load: scene.loader.load })
  scene.place('hut', { hut: 0 })
  scene.place('rock', { rock: 5 })
  await scene.step()
  scene.define('rock')
  await scene.step()
  expect(scene.spawned()).toEqual(['rock'])
})
