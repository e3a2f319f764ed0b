// One bad thing takes no other with it, and nothing stalls for good.
import { createWorld, Not, observe, onRemove, query, removeComponent, removeEntity } from 'bitecs'
import * as near from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { Matrix4, Plane, Vector3, Vector4 } from 'three'
import { expect, test } from 'vitest'
import { look } from '../support/geometry.ts'
import { seeded } from '../support/random.ts'
import { createScene, fail } from '../support/scene.ts'

const row = (count, kind) => Array.from({ length: count }, (_, key) => ({ key, kind, x: key / count, y: 0 }))

test('a stalled load gives up its slot; the first try to succeed is used, and the other released', async () => {
  const scene = createScene({ budget: { loads: 1 }, retry: { stallMs: 1000 } })
  scene.define('hut', { load: scene.loader.load })
  scene.place('hut', { a: 0 })
  await scene.step()
  await scene.step(999)
  expect(scene.loader.pending).toHaveLength(1)
  await scene.step(1)
  const [first, second] = scene.loader.pending
  expect([first.signal.aborted, second.signal.aborted]).toEqual([false, false])
  first.resolve('slow')
  await scene.step()
  second.resolve('spare')
  await scene.step()
  expect([scene.log, scene.errors]).toEqual([['spawn a', 'release spare'], []])
})

test('loads that never answer are reported and fail, and those behind them go on', async () => {
  const scene = createScene({ budget: { loads: 2 }, retry: { attempts: 2, stallMs: 1000 } })
  scene.define('hung', { load: () => new Promise(() => {}) })
  scene.define('fine', { load: async () => 1 })
  scene.place('hung', { a: 0, b: 1 })
  scene.place('fine', { c: 2 })
  await scene.settle()
  expect([scene.spawned(), scene.errors.map(({ reason }) => reason)]).toEqual([['c'], ['stalled', 'stalled']])
  expect(near.progressOf(scene.world, scene.detector)).toEqual({ wanted: 3, spawned: 1, failed: 2, done: true })
})

test.each([-3_600_000, NaN, Infinity])(
  'a clock that jumps by %d once holds up neither retries nor the cache',
  (jump) => {
    let [now, tries] = [3_600_000, 0]
    const world = near.attachNearlands(createWorld(), {
      position: { x: [], y: [] },
      now: () => now,
      budget: { ms: Infinity },
    })
    near.defineKind(world, 'flaky', { load: () => ++tries > 1 || fail('once')(), spawn() {} })
    near.defineKind(world, 'rock', { spawn() {} })
    near.addObjects(world, [
      { key: 'flaky', kind: 'flaky', x: 0, y: 0 },
      { key: 'rock', kind: 'rock', x: 900, y: 0 },
    ])
    const [, far] = [0, 900].map((x) => near.addDetector(world, { at: { x, y: 0 }, radius: 5 }))
    near.updateNearlands(world)
    removeEntity(world, far)
    now += jump
    near.updateNearlands(world)
    if (!Number.isFinite(now)) now = 3_600_000
    for (let i = 0; i < 60; i++, now += 100) near.updateNearlands(world)
    expect(['flaky', 'rock'].map((key) => near.explainObject(world, key).state)).toEqual(['spawned', 'dormant'])
  },
)

test('a chain of 5,000 despawn hooks that each destroy the next ends within the call', async () => {
  const { world, define, settle, errors } = createScene({ budget: { spawns: Infinity } })
  define('fuse', { despawn: (_, { key }) => near.destroyObject(world, key + 1) })
  near.addObjects(world, row(5000, 'fuse'))
  await settle()
  near.destroyObject(world, 0)
  expect([query(world, [near.Spawned]).length, near.streamStats(world).objects, errors]).toEqual([0, 0, []])
})

test('a region that holds itself stops at the limit, which counts as a failure', async () => {
  const { world, define, place, settle, errors, detector } = createScene()
  define('map', { contents: () => [{ kind: 'map', x: 0, y: 0 }] })
  place('map', { top: 0 })
  await settle()
  expect([near.progressOf(world, detector), errors.map(({ reason }) => reason)]).toEqual([
    { wanted: 65, spawned: 64, failed: 1, done: true },
    ['limit'],
  ])
})

test('data that is no JSON is reported and left out, and the rest is saved', async () => {
  const { world, messages } = createScene()
  const [good, bad] = [{}, {}]
  near.addObjects(
    world,
    [good, bad].map((data, key) => ({ key, kind: 'loot', x: 0, y: 0, data, persistent: true })),
  )
  bad.bag = new Map()
  expect([near.saveState(world).objects.map(({ key }) => key), messages()]).toEqual([
    [0],
    [expect.stringMatching(/object 1.*Map/)],
  ])
})

test('each overrun of a grid is reported and counts as failed; a detector removed from onError takes no other', async () => {
  let remove = false
  const { world, define, settle, errors, log } = createScene({ onError: () => remove && removeEntity(world, wide) })
  const { Detector } = near.componentsOf(world)
  define('cell')
  near.addGrid(world, { kind: 'cell', cellSize: 50 })
  const wide = near.addDetector(world, { at: { x: 0, y: 0 }, radius: 1e6 })
  await settle()
  expect(near.progressOf(world, wide).failed).toBe(1)
  for (const radius of [5, 1e6]) {
    remove = radius > 5
    Detector.radius[wide] = radius
    await settle()
  }
  expect([errors.length, log.filter((line) => line.startsWith('despawn'))]).toEqual([2, []])
})

test('OutOfBounds is true in the frame of a teleport, and in the frame of a return between refreshes', async () => {
  const scene = createScene({ cache: { max: 100 } }, { margin: 0 })
  const { world } = scene
  scene.define('rock')
  near.addObjects(world, row(2000, 'rock'))
  await scene.settle()
  await scene.goTo(102)
  expect(query(world, [near.Spawned, Not(near.OutOfBounds)]).length).toBe(0)
  await scene.goTo(99, 1)
  expect([query(world, [near.OutOfBounds]).length, query(world, [near.Spawned]).length]).toEqual([0, 2000 - 64])
  await scene.goTo(102, 1)
  await scene.step()
  expect(query(world, [near.Spawned, Not(near.OutOfBounds)]).length).toBe(0)
})

test.each(['entity', 'position'])(
  "a mover is saved where it last stood, though the game's observer clears its %s",
  (what) => {
    const [world, Position] = [createWorld(), { x: [], y: [] }]
    observe(world, onRemove(Position), (eid) => void (Position.x[eid] = Position.y[eid] = 0))
    near.attachNearlands(world, { position: Position })
    near.defineKind(world, 'wolf', { moves: true, spawn() {} })
    near.addObjects(world, [{ key: 'wolf', kind: 'wolf', x: 5000, y: 5000 }])
    near.addDetector(world, { at: { x: 5000, y: 5000 }, radius: 50 })
    const eid = near.entityOf(near.updateNearlands(world), 'wolf')
    Position.x[eid] = 5001
    near.updateNearlands(world)
    if (what === 'entity') removeEntity(world, eid)
    else removeComponent(world, eid, Position)
    expect(near.saveState(world).objects).toMatchObject([{ x: 5001, y: 5000 }])
  },
)

test("a viewer's detector opens every cell that a mirror's camera sees, or says that it cannot", async () => {
  const random = seeded(6)
  const outcomes = new Set()
  for (let round = 0; round < 30; round++) {
    const { camera } = look([0, 0, 40], [30, random.between(-20, 20), 0], { far: 200 })
    // Lengyel's oblique near plane.
    const normal = new Vector3(1, random.between(-2, 2), random.between(-2, 0)).normalize()
    const mirror = new Plane()
      .setFromNormalAndCoplanarPoint(normal, new Vector3(20, 0, 10))
      .applyMatrix4(camera.matrixWorldInverse)
    const clip = new Vector4(...mirror.normal, mirror.constant)
    const corner = new Vector4(Math.sign(clip.x), Math.sign(clip.y), 1, 1).applyMatrix4(camera.projectionMatrixInverse)
    const matrix = camera.projectionMatrix.clone()
    for (const [i, value] of clip
      .multiplyScalar(2 / clip.dot(corner))
      .toArray()
      .entries())
      matrix.elements[i * 4 + 2] = value - matrix.elements[i * 4 + 3]
    const whole = new Matrix4().multiplyMatrices(matrix, camera.matrixWorldInverse)
    const { world, settle, errors } = createTestWorld({ budget: { spawns: Infinity } })
    near.defineKind(world, 'cell', { spawn() {} })
    near.addGrid(world, { kind: 'cell', cellSize: 40 })
    near.addDetector(world, { viewer: near.addViewer(world, new near.Viewpoint().set(whole.elements, 720)) })
    await settle()
    outcomes.add(errors[0]?.reason)
    for (let i = 0; i < 3000 && errors.length === 0; i++) {
      const [x, y, z] = [0, 1, 2].map(() => random.between(-1, 1) * 10 ** random.between(1, 3))
      const { x: u, y: v, z: depth, w } = new Vector4(x, y, z, 1).applyMatrix4(whole)
      if (Math.max(Math.abs(u), Math.abs(v), Math.abs(depth)) < w)
        expect(near.explainObject(world, `cell:${Math.floor(x / 40)},${Math.floor(y / 40)}`).state).toBe('spawned')
    }
  }
  expect(outcomes).toEqual(new Set([undefined, 'limit']))
})
