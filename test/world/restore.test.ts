import * as near from 'nearlands'
import { expect, test } from 'vitest'
import { createScene } from '../support/scene.ts'

test('a destroyed object comes back as the game added it, wherever it had gone', async () => {
  const { world, define, step, spawned } = createScene()
  define('tree')
  near.addObjects(world, [{ key: 'oak', kind: 'tree', x: 5, y: 0, size: [2, 3], data: { rings: 80 }, layer: 'woods' }])
  const before = near.getObject(world, 'oak')
  near.moveObject(world, 'oak', { x: 50, y: 0 })
  near.destroyObject(world, 'oak')
  expect([near.getObject(world, 'oak'), near.streamStats(world).objects]).toEqual([undefined, 0])
  expect([near.restoreObject(world, 'oak'), near.restoreObject(world, 'oak')]).toEqual([true, false])
  await step()
  expect([near.getObject(world, 'oak'), spawned()]).toEqual([before, ['oak']])
  expect(near.saveState(world)).toMatchObject({ destroyed: [], objects: [] })
})

test.each(['open', 'closed'])(
  "one of a region's contents comes back, and goes with it, if that was %s",
  async (state) => {
    const { world, define, place, goTo, settle, spawned } = createScene()
    define('town', { contents: () => [{ key: 'well', kind: 'well', x: 0, y: 0 }] })
    define('well')
    place('town', { town: 0 })
    await settle()
    near.destroyObject(world, 'well')
    if (state === 'closed') await goTo(1000)
    near.restoreObject(world, 'well')
    expect(near.getObject(world, 'well') !== undefined).toBe(state === 'open')
    await goTo(0)
    await settle()
    expect(spawned()).toEqual(['town', 'well'])
    await goTo(1000)
    expect(near.getObject(world, 'well')).toBeUndefined()
  },
)

test("so does a grid's cell, and one that a save had destroyed before the game added it", async () => {
  const first = createScene()
  for (const key of ['oak', 'field:0,0']) near.destroyObject(first.world, key)
  const { world, define, settle, spawned } = createScene({}, { radius: 1, offset: { x: 5, y: 5 } })
  near.loadState(world, near.saveState(first.world))
  define('*')
  near.addObjects(world, [{ key: 'oak', kind: 'tree', x: 5, y: 5, size: 2 }])
  near.addGrid(world, { kind: 'field', cellSize: 10 })
  await settle()
  // The oak has shown where its key belongs.
  expect([spawned(), near.saveState(world).destroyedAt]).toEqual([[], [[1], [1, 4, 4, 6, 6]]])
  for (const key of ['oak', 'field:0,0']) near.restoreObject(world, key)
  await settle()
  expect(spawned()).toEqual(['field:0,0', 'oak'])
})

test('observeChanges tells of each object that comes, goes or is moved, by its key and its place', async () => {
  const { world, define, place, step } = createScene()
  const heard = []
  near.observeChanges(world, ({ type, key, box }) => heard.push(`${type} ${key} ${box[0]}`))
  define('*')
  place('tree', { oak: 5 })
  near.destroyObject(world, 'oak')
  near.restoreObject(world, 'oak')
  near.addObjects(world, [{ key: 'wall', kind: 'wall', x: 7, y: 0, persistent: true }])
  near.moveObject(world, 'wall', { x: 8, y: 0 })
  near.removeObject(world, 'wall')
  expect(heard).toEqual([])
  await step()
  expect(heard).toEqual(['objects oak 5', 'objects oak 5', 'objects wall 7', 'objects wall 8', 'objects wall 8'])
})
