// after, Hidden and cache.bytes, each by itself. living-model.test.ts mixes them.
import { addComponent, hasComponent, removeComponent } from 'bitecs'
import * as N from 'nearlands'
import { createFlakyLoader, createManualLoader, createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'
import { look } from '../support/geometry.ts'
import { createLand, mountains, sourceOf } from '../support/landscape.ts'

test('a creature waits for the cell under it, which no detector wants, and says so', async () => {
  const { world, step, settle, errors } = createTestWorld({ retry: { attempts: 1 } })
  const ground = createManualLoader()
  N.defineKind(world, 'ground', { load: ground.load, spawn() {} })
  N.defineKind(world, 'deer', { after: ['ground'], spawn() {} })
  N.addGrid(world, { kind: 'ground', cellSize: 100 })
  N.addObjects(
    world,
    [50, 150].map((x) => ({ key: x, kind: 'deer', x, y: 50 })),
  )
  N.addDetector(world, { at: { x: 0, y: 0 }, radius: 500, kinds: ['deer'] })
  await step()
  expect(ground.pending.length).toBe(2)
  expect(N.explainObject(world, 50)).toMatchObject({ state: 'queued', reason: expect.stringContaining('"ground:0,0"') })
  ground.of('ground:0,0').resolve()
  ground.of('ground:1,0').reject()
  await settle()
  expect([N.streamStats(world).spawned, errors.length]).toEqual([3, 1])
  expect(() => N.redefineKind(world, 'ground', { after: ['deer'], spawn() {} })).toThrow(/after itself/)
})

test.each(['z', 'y'])(
  'with %s up, a creature spawns on the finest ground of a landscape, which then goes with it',
  async (up) => {
    const { world, clock, point, settle, errors } = createLand(
      { heights: async (grid) => sourceOf(mountains)(grid), kind: 'land', spacing: 2 },
      { up },
    )
    const heights = []
    N.defineKind(world, 'deer', { after: ['land'], spawn: (_, object) => heights.push(N.heightAt(world, object)) })
    N.addObjects(world, [{ key: 1, kind: 'deer', ...point(-90_002, 40_064) }])
    const detector = N.addDetector(world, { at: point(-90_000, 40_000), radius: 100, kinds: ['deer'] })
    await settle()
    expect([heights, errors]).toEqual([[expect.closeTo(mountains(-90_002, 40_064, 2), 3)], []])
    expect(N.streamStats(world).bytes).toBeGreaterThan(0)
    N.componentsOf(world).Detector.x[detector] = 0
    clock.advance(10_000)
    await settle()
    expect(N.streamStats(world).bytes).toBe(0)
  },
)

test('what is Hidden is not Visible, and hides the clusters and patches that it owns', async () => {
  const { world, addEntityAt, step } = createTestWorld()
  const owner = addEntityAt({ x: 0, y: 0 })
  N.addSpatialBounds(world, owner, { size: 2 })
  N.addViewer(world, look([-20, 0, 10], [0, 0, 0]).viewpoint)
  const cluster = N.addCluster(
    world,
    new N.InstanceSet({ layout: 'point', box: [-1, -1, 0, 1, 1, 1], transforms: Float32Array.of(0, 0, 0, 1, 0) }),
    { owner },
  )
  N.addTerrainPatch(world, new N.Terrain({ heights: new Float32Array(25), spacing: 1 }), { owner })
  const shown = async () =>
    (await step()) ?? [
      +hasComponent(world, owner, N.Visible),
      N.drawSlots(world, cluster).count,
      N.patchesSeenBy(world).count,
    ]
  expect(await shown()).toEqual([1, 1, 1])
  addComponent(world, owner, N.Hidden)
  expect(await shown()).toEqual([0, 0, 0])
  removeComponent(world, owner, N.Hidden)
  expect(await shown()).toEqual([1, 1, 1])
})

function createRoad(bytes, radius) {
  const kit = createTestWorld({ cache: { bytes, ms: Infinity }, budget: { loads: 2 } })
  const slow = createFlakyLoader(kit.clock, { maxMs: 150, failureRate: 0 })
  const [loaded, held] = [[], new Set()]
  N.defineKind(kit.world, 'statue', {
    assetKey: ({ x }) => x,
    load: (object, signal) => slow(object, signal).then(() => loaded.push(object.x) && held.add(object.x)),
    bytes: () => 100,
    spawn() {},
    release: (_, { x }) => held.delete(x),
  })
  N.addObjects(
    kit.world,
    Array.from({ length: 400 }, (_, key) => ({ key, kind: 'statue', x: (key >> 1) * 10, y: 0 })),
  )
  const player = kit.addEntityAt({ x: 0, y: 0 })
  N.addDetector(kit.world, { follow: player, radius })
  return { ...kit, player, loaded, held }
}

test('a walk holds no more than cache.bytes and the loads in flight, and loads each asset once', async () => {
  const { world, moveTo, player, step, settle, loaded, held } = createRoad(1500, 40)
  for (let x = 0; x < 1500; x += 4) {
    moveTo(player, { x, y: 0 })
    await step()
    expect(N.streamStats(world).bytes).toBe(held.size * 100)
    expect(held.size).toBeLessThanOrEqual(15 + 2)
  }
  await settle()
  expect([new Set(loaded).size, held.size]).toEqual([loaded.length, 15])
  expect(N.progressOf(world, player + 1).done).toBe(true)
})

test('with too small a limit the nearest load, once, and the rest say why they wait', async () => {
  const { world, step, settle, loaded } = createRoad(500, 300)
  for (let i = 0; i < 60; i++) await step()
  expect([6, 7]).toContain(loaded.length)
  expect(loaded.toSorted((a, b) => a - b)).toEqual(loaded.map((_, i) => i * 10))
  expect(N.streamStats(world).waitingForRoom).toBe(62 - loaded.length * 2)
  expect(N.explainObject(world, 40).reason).toMatch(/cache.bytes is 500/)
  N.tuneNearlands(world, { cache: { bytes: Infinity } })
  await settle()
  expect(loaded.length).toBe(31)
})

test("a landscape's tiles count, and wait for room", async () => {
  const { world, aim, step } = createLand({}, { cache: { bytes: 50_000 } })
  aim(0, 0, 200)
  for (let i = 0; i < 20; i++) await step()
  expect(N.streamStats(world).bytes).toBe(11 * 35 * 35 * 4)
  expect(N.streamStats(world).waitingForRoom).toBeGreaterThan(0)
})

test('a save holds the switches of layers, and one that says nothing of them leaves the game its own', () => {
  const [a, b] = [createTestWorld().world, createTestWorld().world]
  N.setLayer(b, 'night', false)
  N.loadState(b, N.saveState(a))
  expect([N.saveState(a).layersOff, N.saveState(b).layersOff]).toEqual([undefined, ['night']])
  for (const on of [false, true]) N.setLayer(a, 'night', on)
  N.loadState(b, N.saveState(a))
  expect(N.saveState(b).layersOff).toEqual([])
  expect(() => N.loadState(b, { ...N.saveState(a), layersOff: [1] })).toThrow(/layersOff/)
})
