import { Worker } from 'node:worker_threads'
import { query, removeEntity } from 'bitecs'
import {
  addDetector,
  addScatter,
  componentsOf,
  drawBatch,
  editLandscape,
  heightAt,
  loadState,
  progressOf,
  raycastClusters,
  saveState,
  scatter,
} from 'nearlands'
import { createBuilder } from 'nearlands/worker'
import { expect, onTestFinished, test } from 'vitest'
import { look } from '../support/geometry.ts'
import { createLand, mountains, sourceOf } from '../support/landscape.ts'

const startWorker = () => new Worker(new URL('../fixtures/jobs-worker.mjs', import.meta.url), { execArgv: [] })
const gridAt = (x, y, samples, height = mountains) => {
  const grid = { origin: { x, y, z: 0 }, spacing: 4, samples, up: 'z' }
  return { ...grid, heights: sourceOf((u, v) => height(u, v))(grid) }
}
const rowsOf = (transforms, { x, y, z }) =>
  Array.from({ length: transforms.length / 5 }, (_, i) =>
    [...transforms.subarray(i * 5, i * 5 + 5)].map((value, k) => value + ([x, y, z][k] ?? 0)),
  )
const scattered = (grid, options) => rowsOf(scatter(grid, options), grid.origin)
const inOrder = (rows) => rows.sort((a, b) => a[4] - b[4] || a[3] - b[3])
const close = (rows) => inOrder(rows).map((row) => row.map((value) => expect.closeTo(value, 3)))

test('four grids give what the one grid over them gives, and another seed gives others', () => {
  const options = { density: 0.03, seed: 5, slope: [5, 30], scale: [1, 2], mask: ({ x }) => (x + 64) / 128 }
  const whole = scattered(gridAt(-64, -64, 33), options)
  const parts = [-64, 0].flatMap((x) => [-64, 0].flatMap((y) => scattered(gridAt(x, y, 17), options)))
  expect(whole.length).toBeGreaterThan(50)
  expect(inOrder(parts)).toEqual(close(whole))
  expect(inOrder(scattered(gridAt(-64, -64, 33), { ...options, seed: 6 }))).not.toEqual(close(whole))
})

test('density, slope, height, scale and mask hold on a bowl', () => {
  const bowl = gridAt(-200, -200, 101, (x, y) => (x * x + y * y) / 400)
  const radii = (options) => scattered(bowl, { density: 0.1, ...options }).map(([x, y]) => Math.hypot(x, y))
  const span = (values) => [Math.min(...values), Math.max(...values)]
  const near = (...values) => values.map((value) => expect.closeTo(value, -1))
  expect(radii({}).length / 16_000).toBeCloseTo(1, 1)
  expect(span(radii({ slope: [Math.atan(0.25) * 57.3, Math.atan(0.75) * 57.3] }))).toEqual(near(50, 150))
  expect(span(radii({ height: [25, 100] }))).toEqual(near(100, 200))
  expect(radii({ mask: ({ x }) => (x > 0 ? 0.5 : 0) }).length / 4000).toBeCloseTo(1, 1)
  expect(span(scattered(bowl, { density: 0.1, scale: [2, 3] }).map((row) => row[3]))).toEqual([
    expect.closeTo(2),
    expect.closeTo(3),
  ])
  for (const bad of [{ density: 0 }, { density: 1e9 }, { slope: [3, 1] }, { scale: [0, 1] }, { mask: () => NaN }])
    expect(() => scatter(bowl, { density: 1, ...bad })).toThrow(new RegExp(Object.keys(bad)[0]))
})

function createWood(up, more = {}, save = undefined) {
  const kit = createLand({}, { up, retry: { stallMs: Infinity } })
  if (save) loadState(kit.world, JSON.parse(JSON.stringify(save)))
  const box = up === 'z' ? [-1, -1, 0, 1, 1, 9] : [-1, 0, -1, 1, 9, 1]
  const wood = addScatter(kit.world, kit.land, { batch: 'pine', box, density: 0.02, lodDistances: [100, 500], ...more })
  const { Cluster } = componentsOf(kit.world)
  const goTo = async (u) => {
    kit.aim(u, 0, mountains(u, 0) + 20)
    do await kit.step()
    while (!kit.done() || !progressOf(kit.world, wood).done)
  }
  const plants = () =>
    Array.from(query(kit.world, [Cluster])).flatMap((eid) => {
      const { transforms, origin, slots, order } = Cluster.instances[eid]
      return rowsOf(transforms, origin).filter((_, slot) => slots[order[slot]] === slot)
    })
  const worstGap = () =>
    Math.max(...plants().map(([x, y, z]) => Math.abs(heightAt(kit.world, { x, y, z }) - (up === 'z' ? z : y))))
  return { ...kit, wood, Cluster, goTo, plants, worstGap }
}

test.each(['z', 'y'])(
  'with %s up, plants stand on the ground, also in the frame after an edit, and none over a hole',
  async (up) => {
    const { world, land, box, goTo, plants, worstGap, step, errors, wood } = createWood(up)
    await goTo(0)
    await goTo(150)
    await editLandscape(world, land, box(140, -30, 220, 30), (height) => height - 9)
    // A finer tile may come in that frame, before or after the plants have followed.
    const groundBefore = new Map(plants().map(([x, y, z]) => [x, heightAt(world, { x, y, z })]))
    await step()
    const near = plants().filter(([x, y, z]) => Math.hypot(x - 180, up === 'z' ? y : z) < 60)
    expect(near.length).toBeGreaterThan(150)
    for (const [x, y, z] of near) {
      const gaps = [groundBefore.get(x), heightAt(world, { x, y, z })].map((ground) => ground - (up === 'z' ? z : y))
      expect(Math.min(...gaps.map(Math.abs))).toBeLessThan(0.05)
    }
    const before = plants().length
    await editLandscape(world, land, box(140, -20, 180, 20), () => NaN)
    await goTo(150)
    expect(before - plants().length).toBeGreaterThan(20)
    expect(worstGap()).toBeLessThan(3)
    expect(drawBatch(world, 'pine', 1).count).toBeGreaterThan(0)
    expect([errors, saveState(world).scatters]).toEqual([[], []])
    await editLandscape(world, land, box(140, -20, 180, 20), (_, point) => point[up])
    await goTo(150)
    expect(plants()).toHaveLength(before)
    removeEntity(world, land)
    await step()
    expect(plants()).toEqual([])
    expect(() => progressOf(world, wood)).toThrow()
  },
)

test('a felled tree stays felled through unloading and saving, and the worker plants the same', async () => {
  const first = createWood('z')
  await first.goTo(0)
  const [x, y] = first.plants().find(([u, v]) => Math.hypot(u, v) < 20)
  const pick = ({ world }) => raycastClusters(world, { x, y, z: 1000 }, { x: 0, y: 0, z: -1 })
  const { cluster, handle } = pick(first)
  first.Cluster.instances[cluster].remove(handle)
  const left = inOrder(first.plants())
  await first.goTo(5000)
  expect(Math.min(...first.plants().map(([u]) => u))).toBeGreaterThan(3000)
  const save = saveState(first.world)
  await first.goTo(0)
  expect(pick(first)).toBeUndefined()
  const builder = createBuilder(startWorker)
  onTestFinished(builder.terminate)
  const second = createWood('z', { builder }, save)
  await second.goTo(0)
  const places = (rows) => rows.map(([u, v]) => `${u},${v}`).join()
  expect(places(inOrder(second.plants()))).toBe(places(left))
})

test('a detector that names the batch gets its plants, with no viewer', async () => {
  const { world, viewer, step, plants, worstGap } = createWood('z', { density: 9, lodDistances: [30] })
  removeEntity(world, viewer)
  const detector = addDetector(world, { at: { x: 500, y: 500 }, radius: 5, kinds: ['pine', 'landscape'] })
  while (!progressOf(world, detector).done) await step()
  expect(plants().filter(([x, y]) => Math.hypot(x - 500, y - 500) < 5).length / (Math.PI * 25 * 9)).toBeCloseTo(1, 1)
  expect(worstGap()).toBeLessThan(0.01)
})

test('a tilted orthographic view gets the plants that it sees, and a moved plant follows the ground', async () => {
  const { world, land, box, viewpoint, wood, step, Cluster, plants } = createWood('z', { lodDistances: [200] })
  look([100, 100, mountains(0, 0) + 100], [0, 0, mountains(0, 0)], { zoom: 100, far: 2000, viewpoint })
  do await step()
  while (!progressOf(world, wood).done || !progressOf(world, land).done)
  const [x, y] = plants().find(([u, v]) => Math.hypot(u, v) < 20)
  const pick = () => raycastClusters(world, { x, y, z: 1000 }, { x: 0, y: 0, z: -1 })
  const set = Cluster.instances[pick().cluster]
  set.move(pick().handle, set.transforms.slice(set.slots[pick().handle] * 5).subarray(0, 5))
  await editLandscape(world, land, box(-60, -60, 60, 60), () => 500)
  await step()
  expect(pick().distance).toBeCloseTo(491, 0)
})

test('a land smaller than a cell is planted, though its source has no level that coarse', async () => {
  const flat = sourceOf(() => 3)
  const { world, land, aim, step } = createLand({
    extent: [0, 0, 0, 64, 64, 0],
    heights: (grid) => (grid.level > 1 ? undefined : flat(grid)),
  })
  const wood = addScatter(world, land, { batch: 'pine', box: [0, 0, 0, 1, 1, 1], density: 0.02 })
  aim(0, 0, 20)
  while (!progressOf(world, wood).done) await step()
  const { Cluster } = componentsOf(world)
  expect(Cluster.instances[query(world, [Cluster])[0]].count / (64 * 64 * 0.02)).toBeCloseTo(1, 0)
})
