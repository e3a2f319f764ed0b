import { query } from 'bitecs'
import { OutOfBounds, streamStats, tuneNearlands } from 'nearlands'
import { expect, test } from 'vitest'
import { createScene } from '../support/scene.ts'

function sceneOf(options, places) {
  const scene = createScene(options, { margin: 0 })
  scene.define('rock')
  scene.place('rock', places)
  return { ...scene, tagged: () => query(scene.world, [OutOfBounds]).length }
}

test('turning back costs nothing', async () => {
  const scene = sceneOf({ cache: {} }, { a: 0 })
  for (const [x, cached] of [
    [0, 0],
    [500, 1],
    [501, 1],
    [0, 0],
    [500, 1],
  ]) {
    await scene.goTo(x)
    expect([streamStats(scene.world).cached, scene.tagged()]).toEqual([cached, cached])
  }
  expect(scene.log).toEqual(['spawn a'])
})

test('past max it is cut to min: the lowest weight first, then the longest out', async () => {
  const scene = sceneOf({ cache: { min: 2, max: 3 } }, { heavy: 0, first: 1000, second: 2000, third: 3000 })
  for (const x of [0, 1, 2, 1000, 2000, 3000, 4000]) await scene.goTo(x)
  expect([scene.log.slice(4), scene.tagged()]).toEqual([['despawn first', 'despawn second'], 2])
})

test('above min, old entries go while nothing moves; min is clamped to max', async () => {
  const scene = sceneOf({ cache: { min: 1, ms: 1000 } }, { heavy: -50, light: 120 })
  for (const x of [0, 1, 2, 40, 900]) await scene.goTo(x)
  await scene.step(1000)
  expect(scene.spawned()).toEqual(['heavy', 'light'])
  await scene.step(1)
  await scene.step(9000)
  expect(scene.spawned()).toEqual(['heavy'])
  tuneNearlands(scene.world, { cache: { max: 0 } })
  await scene.step()
  expect(scene.spawned()).toEqual([])
})

test('one that is evicted and waits for budget stays if it is wanted again', async () => {
  const scene = sceneOf({ budget: { spawns: 1 } }, { a: 1, b: 2, c: 3 })
  await scene.settle()
  await scene.goTo(900)
  expect(streamStats(scene.world)).toMatchObject({ spawned: 2, cached: 0 })
  await scene.goTo(0)
  await scene.settle()
  expect(scene.log.map((line) => line.split(' ')[0]).slice(3)).toEqual(['despawn', 'spawn'])
})
