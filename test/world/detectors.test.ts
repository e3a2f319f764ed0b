import { entityExists, pipe, query, removeEntity } from 'bitecs'
import fc from 'fast-check'
import {
  addDetector,
  addObjects,
  addViewer,
  componentsOf,
  defineKind,
  detectorRefresh,
  entitiesSeenBy,
  entityOf,
  explainObject,
  markOutOfBounds,
  objectOf,
  Spawned,
  StreamState,
  spawnDespawn,
  streamStats,
  treeTrigger,
  Viewpoint,
} from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'
import { boxAround, gapTo, listOf, look, sorted, touches } from '../support/geometry.ts'
import { seeded } from '../support/random.ts'
import { createScene } from '../support/scene.ts'

function scatter(world, random) {
  const objects = Array.from({ length: 1500 }, (_, key) => {
    const [x, y, z] = [0, 1, 2].map(() => random.between(-150, 150))
    return { key, kind: key % 2 ? 'odd' : 'even', x, y, z, size: random() ** 3 * 40 }
  })
  defineKind(world, '*', { spawn() {} })
  addObjects(world, objects)
  return (keep) => objects.filter((o) => keep(boxAround(o.x, o.y, o.z, o.size / 2), o)).map((o) => o.key)
}
const keysOf = (world, eids) => sorted(Array.from(eids, (eid) => objectOf(world, eid).key))

test('several detectors of every shape spawn what brute force gives', async () => {
  const check = async (seed, up, tree) => {
    const random = seeded(seed)
    const { world, settle } = createTestWorld({ up, tree, budget: { spawns: Infinity } })
    const where = scatter(world, random)
    const [x, y, z] = [0, 1, 2].map(() => random.between(-80, 80))
    const view = look([x, y, z], [0, 0, 0], { up, far: 90 })
    const sphere = addDetector(world, { at: { x, y, z }, radius: 60, offset: { x: 30 } })
    addDetector(world, { at: { x: -x, y, z: 0 }, size: [50, 20, 90], kinds: ['odd'] })
    addDetector(world, { at: { x: 100, y: 100, z: 100 }, size: [20, 40] })
    addDetector(world, { viewer: addViewer(world, view.viewpoint) })
    await settle()
    const inSphere = (box) => gapTo(box, [x + 30, y, z]) <= 60
    const column = up === 'z' ? [90, 80, -1e9, 110, 120, 1e9] : [90, -1e9, 80, 110, 1e9, 120]
    const inBox = (box, { kind }) => kind === 'odd' && touches(box, [-x - 25, y - 10, -45, 25 - x, y + 10, 45])
    expect(keysOf(world, query(world, [Spawned]))).toEqual(
      where((b, o) => inSphere(b) || inBox(b, o) || touches(b, column) || view.sees(b)),
    )
    expect(keysOf(world, listOf(entitiesSeenBy(world, sphere)))).toEqual(where(inSphere))
  }
  await fc.assert(fc.asyncProperty(fc.nat(), fc.constantFrom('y', 'z'), fc.constantFrom('quadtree', 'octree'), check), {
    seed: 1,
    numRuns: 12,
  })
})

test.each(['radius', 'size'])('look-ahead sweeps the shape along its velocity, and shrinks back: %s', async (shape) => {
  const { world, step, settle, addEntityAt, moveTo } = createTestWorld({
    cache: { max: 0 },
    budget: { spawns: Infinity },
  })
  const where = scatter(world, seeded(5))
  const player = addEntityAt({ x: -12, y: -9, z: -4 })
  addDetector(world, { follow: player, [shape]: 40, margin: 0, lookAheadMs: 1000 })
  await step()
  moveTo(player, { x: 0, y: 0, z: 0 })
  await step(100)
  const reaches = (box, t) =>
    shape === 'radius'
      ? gapTo(box, [120 * t, 90 * t, 40 * t]) <= 40
      : touches(box, boxAround(120 * t, 90 * t, 40 * t, 20))
  const times = Array.from({ length: 801 }, (_, i) => i / 800)
  expect(keysOf(world, query(world, [Spawned]))).toEqual(where((box) => times.some((t) => reaches(box, t))))
  await settle()
  expect(keysOf(world, query(world, [Spawned]))).toEqual(where((box) => reaches(box, 0)))
})

test('a jump is no velocity, and does not wait for the throttle', async () => {
  const scene = createScene({}, { lookAheadMs: 1000 })
  scene.define('rock')
  scene.place('rock', { there: 500, beyond: 900 })
  await scene.step()
  await scene.goTo(500, 1)
  await scene.step(100)
  expect(scene.log).toEqual(['spawn there'])
})

test('the margin keeps an object from thrashing at the border', async () => {
  const scene = createScene()
  scene.define('rock')
  scene.place('rock', { edge: 105 })
  for (const x of [0, 5, 0, 5, -5]) await scene.goTo(x)
  expect(scene.log).toEqual(['spawn edge'])
  for (const x of [-6, 0, 4]) await scene.goTo(x)
  expect(scene.log).toEqual(['spawn edge', 'despawn edge'])
})

test('flags go Old, New, Old, and nothing refreshes when nothing changed', async () => {
  const scene = createScene()
  const { StreamFlag } = componentsOf(scene.world)
  scene.define('rock')
  scene.place('rock', { a: 0 })
  await scene.settle()
  const eid = entityOf(scene.world, 'a')
  const flag = () => [StreamFlag.state[eid], StreamFlag.weight[eid]]
  expect(flag()).toEqual([StreamState.Old, 0])
  addDetector(scene.world, { at: { x: 0, y: 0 }, radius: 5 })
  pipe(detectorRefresh, treeTrigger)(scene.world)
  expect(flag()).toEqual([StreamState.New, 1])
  pipe(markOutOfBounds, spawnDespawn)(scene.world)
  await scene.settle()
  expect(flag()).toEqual([StreamState.Old, 1])
})

test('a resize refreshes and takes the default margin along; a bad one is reported once', async () => {
  const scene = createScene()
  const { Detector } = componentsOf(scene.world)
  scene.define('rock')
  scene.place('rock', { far: 250 })
  await scene.step()
  Detector.radius[scene.detector] = 300
  await scene.step()
  expect([scene.spawned(), Detector.margin[scene.detector]]).toEqual([['far'], 30])
  Detector.radius[scene.detector] = NaN
  await scene.settle()
  expect([scene.spawned(), scene.messages()]).toEqual([
    ['far'],
    [expect.stringMatching(/radius of detector \d+ is NaN/)],
  ])
})

test('a turn and a zoom refresh a viewer detector, which goes with its viewer', async () => {
  const scene = createScene({}, { radius: 1 })
  const viewpoint = new Viewpoint()
  const viewer = addViewer(scene.world, viewpoint)
  const detector = addDetector(scene.world, { viewer })
  scene.define('rock')
  scene.place('rock', { east: 50, west: -50 })
  for (const [x, expected] of [
    [1, 'east'],
    [-1, 'west'],
  ]) {
    look([0, 0, 1], [x, 0, 1], { far: 100, viewpoint })
    await scene.step()
    expect(scene.spawned()).toEqual([expected])
  }
  for (const [half, count] of [
    [10, 0],
    [60, 2],
  ]) {
    viewpoint.setRect(-half, -half, half * 2, half * 2, 500)
    await scene.step()
    expect(scene.spawned()).toHaveLength(count)
  }
  removeEntity(scene.world, viewer)
  expect(entityExists(scene.world, detector)).toBe(false)
})

test('a detector goes with what it follows, and its objects and nodes go too', async () => {
  const scene = createScene()
  scene.define('rock')
  scene.place('rock', { a: 0 })
  await scene.step()
  removeEntity(scene.world, scene.player)
  scene.addEntityAt({ x: 0, y: 0 }) // takes a recycled id
  await scene.step()
  expect([scene.spawned(), query(scene.world, [componentsOf(scene.world).SpatialNode])]).toEqual([[], []])
})

test('priority goes before distance, and distance is from where the detector is now', async () => {
  const scene = createScene({ budget: { spawns: 1 } })
  scene.define('rock')
  scene.place('rock', { left: -10, right: 60, middle: 0, urgent: 5000 })
  addDetector(scene.world, { at: { x: 5090, y: 0 }, radius: 100, priority: 1 })
  await scene.step()
  await scene.step(1)
  await scene.goTo(50, 1)
  expect(scene.log).toEqual(['spawn urgent', 'spawn middle', 'spawn right'])
})

test('a flat world ignores height', async () => {
  const scene = createScene({ flat: true, up: 'y' })
  scene.define('rock')
  addObjects(scene.world, [
    { kind: 'rock', x: 0, y: 90, z: 9000 },
    { kind: 'rock', x: 0, y: 200 },
  ])
  await scene.step()
  expect(streamStats(scene.world).spawned).toBe(1)
})

test("a detector that the game's system adds after treeTrigger sends nothing out of bounds", async () => {
  const scene = createScene()
  scene.define('rock')
  scene.place('rock', { here: 0, there: 900 })
  await scene.settle()
  const gameSystem = (world) => {
    addDetector(world, { at: { x: 900, y: 0 }, radius: 1 })
    return world
  }
  pipe(detectorRefresh, treeTrigger, gameSystem, markOutOfBounds, spawnDespawn)(scene.world)
  await scene.step(0)
  expect(scene.log).toEqual(['spawn here', 'spawn there'])
})

test('explainObject goes by where the detectors are now', async () => {
  const scene = createScene()
  scene.place('rock', { rock: 900 })
  await scene.step()
  scene.moveTo(scene.player, { x: 900, y: 0 })
  expect(explainObject(scene.world, 'rock')).toMatchObject({ state: 'dormant', detectors: [scene.detector] })
})

test('with refreshMs at Infinity, only a jump refreshes', async () => {
  const scene = createScene({ refreshMs: Infinity })
  scene.define('rock')
  scene.place('rock', { rock: 150 })
  for (const x of [0, 60]) await scene.goTo(x)
  expect(scene.spawned()).toEqual([])
  await scene.goTo(120)
  expect(scene.spawned()).toEqual(['rock'])
})
