// With no time at all, every large job goes by its least slice. So these count work, and never time it.
import { getAllEntities, query, removeEntity } from 'bitecs'
import * as near from 'nearlands'
import { expect, test } from 'vitest'
import { createScene } from '../support/scene.ts'

const field = (side) =>
  Array.from({ length: side * side }, (_, i) => ({
    key: `rock-${i}`,
    kind: 'rock',
    x: (i % side) - side / 2,
    y: Math.floor(i / side) - side / 2,
  }))

/** The largest change of a statistic in one update, until `done`. */
async function largestStep({ world, step }, name, done) {
  let [most, last] = [0, near.streamStats(world)[name]]
  while (!done(near.streamStats(world))) {
    await step()
    most = Math.max(most, Math.abs(near.streamStats(world)[name] - last))
    last = near.streamStats(world)[name]
  }
  return most
}

test('a large region opens and closes in slices, is not done before it is whole, and can return while it closes', async () => {
  const scene = createScene({ budget: { ms: 0 } }, { radius: 1 })
  scene.define('rock')
  scene.define('land', { contents: () => field(100).reverse() })
  near.addObjects(scene.world, [{ key: 'land', kind: 'land', x: 0, y: 0, size: 100 }])
  await scene.step()
  expect(near.progressOf(scene.world, scene.detector).done).toBe(false)
  expect(await largestStep(scene, 'objects', ({ objects }) => objects > 10_000)).toBeLessThan(600)
  await scene.settle()
  expect(scene.spawned()).toHaveLength(6)
  scene.moveTo(scene.player, { x: 900, y: 0 })
  expect(await largestStep(scene, 'objects', ({ objects }) => objects < 8000)).toBeLessThan(600)
  expect(near.explainObject(scene.world, 'rock-9999').state).toBe('unknown')
  await scene.goTo(0)
  await scene.settle()
  expect([scene.spawned().length, near.streamStats(scene.world).objects, scene.errors]).toEqual([6, 10_001, []])
})

test.each(['objects', 'cells'])(
  'a large reach is queued in slices, nearest first, and ends up whole: %s',
  async (what) => {
    const scene = createScene({ budget: { ms: 0 } }, { radius: 90, margin: 0 })
    const places = []
    scene.define('rock', { spawn: (_, { x, y }) => places.push(Math.hypot(x, y)) })
    if (what === 'cells') near.addGrid(scene.world, { kind: 'rock', cellSize: 1 })
    else near.addObjects(scene.world, field(200))
    expect(await largestStep(scene, 'queued', ({ queued }) => queued > 12_000)).toBeLessThan(64 * 64 + 1)
    expect(Math.max(...places)).toBeLessThan(8)
    await scene.goTo(30)
    near.tuneNearlands(scene.world, { budget: { ms: Infinity, spawns: Infinity } })
    await scene.settle()
    const { wanted, done } = near.progressOf(scene.world, scene.detector)
    expect([query(scene.world, [near.Spawned]).length, done, wanted > 20_000]).toEqual([wanted, true, true])
  },
)

test('a flood of departures follows in slices beside the arrivals, and a return before its end loses nothing', async () => {
  const scene = createScene({ budget: { ms: Infinity, spawns: Infinity }, cache: { max: 1e6, ms: Infinity } })
  const { world } = scene
  const counts = () => [near.streamStats(world).spawned, near.streamStats(world).cached]
  scene.define('rock')
  near.addObjects(world, field(140))
  await scene.settle()
  for (let i = 0; i < 19_600; i += 980) removeEntity(world, near.entityOf(world, `rock-${i}`))
  near.tuneNearlands(world, { budget: { ms: 0 } })
  await scene.goTo(5000)
  expect(counts()[1]).toBeGreaterThan(0)
  expect(counts()[1]).toBeLessThan(4096)
  await scene.goTo(0)
  await scene.settle()
  expect([counts(), query(world, [near.OutOfBounds]).length, scene.log.length]).toEqual([[19_600, 0], 0, 19_640])
  await scene.goTo(5000)
  await scene.settle()
  expect([counts(), query(world, [near.OutOfBounds]).length]).toEqual([[19_600, 19_600], 19_600])
})

test('while the detector walks, each spawn is the nearest that is left', async () => {
  const scene = createScene({ budget: { spawns: 3 }, refreshMs: 0 }, { radius: 500 })
  const left = new Map(field(30).map((object) => [object.key, object]))
  const away = ({ x, y }) => Math.hypot(x - scene.Position.x[scene.player], y)
  const spawn = (_, object) => {
    expect(away(object)).toBeCloseTo(Math.min(...Array.from(left.values(), away)), 9)
    left.delete(object.key)
  }
  scene.define('rock', { spawn })
  near.addObjects(scene.world, [...left.values()])
  for (let frame = 0; frame < 100; frame++) await scene.goTo(15 * Math.sin(frame / 7))
  expect([left.size, scene.errors]).toEqual([600, []])
})

test('the SpatialNode entities are the occupied nodes in reach, through moves and edits', async () => {
  const scene = createScene({ refreshMs: 0, budget: { spawns: 1 } }, { radius: 20, margin: 0 })
  const { world } = scene
  const { SpatialNode } = near.componentsOf(world)
  scene.define('rock')
  near.addObjects(world, field(80))
  for (let x = -40; x < 40; x += 3) {
    for (let i = 0; i < 80; i++) near.removeObject(world, `rock-${i * 80 + x + 40}`)
    near.addObjects(
      world,
      Array.from({ length: 70 }, (_, i) => ({ kind: 'rock', x: x + i / 70, y: 3 })),
    )
    await scene.goTo(x)
    const expected = []
    near.forEachTreeNode(world, ({ box, count }) => {
      if (count && Math.hypot(Math.max(box[0] - x, 0, x - box[3]), Math.max(box[1], 0, -box[4])) <= 20)
        expected.push(`${box[0]},${box[4]}:${count}`)
    })
    const found = Array.from(
      query(world, [SpatialNode]),
      (eid) => `${SpatialNode.minX[eid]},${SpatialNode.maxY[eid]}:${SpatialNode.count[eid]}`,
    )
    expect(found.sort()).toEqual(expected.sort())
  }
})

test('budget.tags slices the tag, while the flag is right at once, going out and coming back', async () => {
  const scene = createScene({ budget: { spawns: Infinity, tags: 100 }, cache: { max: 1000 } })
  const { world } = scene
  const { StreamFlag } = near.componentsOf(world)
  const count = () => [
    query(world, [StreamFlag]).filter((eid) => StreamFlag.state[eid] === near.StreamState.OutOfBounds).length,
    query(world, [near.OutOfBounds]).length,
  ]
  scene.define('rock')
  near.addObjects(world, field(16))
  await scene.step()
  const seen = []
  for (const x of [900, 900, 900, 0, 0, 0]) seen.push(count(await scene.goTo(x, 1)))
  expect(seen.join(' ')).toBe('256,100 256,200 256,256 0,156 0,56 0,0')
})

test('SpatialNode entities exist from the moment that a game takes the component, and not before', async () => {
  const scene = createScene()
  scene.define('rock')
  near.addObjects(scene.world, field(3))
  await scene.step()
  expect(getAllEntities(scene.world)).toHaveLength(2 + 9)
  const { SpatialNode } = near.componentsOf(scene.world)
  expect(Array.from(query(scene.world, [SpatialNode]), (eid) => SpatialNode.count[eid])).toEqual([9])
})

test('a mover that has left the tree is still found, counted, pictured and hit', async () => {
  const scene = createScene({ refreshMs: 0 })
  const { world } = scene
  scene.define('wolf', { moves: true })
  near.addObjects(world, [{ key: 'wolf', kind: 'wolf', x: 0, y: 0, size: 2 }])
  await scene.step()
  const entity = near.entityOf(world, 'wolf')
  for (const x of [10, 20]) await scene.step(scene.moveTo(entity, { x, y: 0 }))
  const at = { x: 20, y: 0 }
  const pictured = []
  for (const tree of ['objects', 'bounds']) near.forEachTreeNode(world, ({ box }) => pictured.push(box[0]), { tree })
  expect([near.findObjects(world, { at, radius: 1 }).length, near.queryNear(world, at, 1).count]).toEqual([1, 1])
  expect([near.progressOf(world, scene.detector).spawned, pictured]).toEqual([1, [19, 19]])
  expect(near.raycast(world, { x: 0, y: 0 }, { x: 1, y: 0 })).toEqual({ entity, distance: 19 })
})
