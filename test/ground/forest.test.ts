// How a forest comes to be: its rules on the true ground, its seed, and its first view.
import { query, removeEntity } from 'bitecs'
import * as N from 'nearlands'
import { addClient, attachClient, attachServer, receiveUpdate, sendUpdates } from 'nearlands/net'
import { createTestWorld } from 'nearlands/testing'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createLand, mountains, PINE, plantsOf, sourceOf } from '../support/landscape.ts'
import { seeded } from '../support/random.ts'
import { randomStamp } from '../support/stamps.ts'

const ORIGIN = { x: 0, y: 0 }
const idsOf = (plants) => plants.map(({ id }) => id).sort()

/** A wood with a detector and no camera. */
async function createWood(options = {}, prepare = () => {}) {
  const kit = createTestWorld()
  const { world } = kit
  prepare(world)
  const land = N.addLandscape(world, { heights: sourceOf(mountains) })
  const wood = N.addScatter(world, land, { ...PINE, ...options })
  const detector = N.addDetector(world, { at: ORIGIN, radius: 120, kinds: ['pine', 'landscape'] })
  await kit.settle()
  return { ...kit, land, wood, detector, near: () => N.findPlants(world, { at: ORIGIN, radius: 100 }) }
}

const MIDDLE = mountains(0, 0, 1)
const isDry = ({ z }) => z >= MIDDLE

test.each([{ height: [MIDDLE, Infinity] }, { accept: isDry }])(
  'as stamps come and go, %o holds on the finest ground, as if they had been there from the start',
  async (rules) => {
    const { world, land, near, settle, errors } = await createWood(rules)
    const random = seeded(5)
    const stamps = new Map()
    const counts = new Set()
    for (let round = 0; round < 12; round++) {
      const gone = round % 3 === 2 && random.pick([...stamps.keys()])
      const stamp = randomStamp(random, (x, y, z) => ({ x, y, z: MIDDLE + ((z ?? 0) % 20) - 10 }))
      if (gone && stamps.delete(gone)) removeEntity(world, gone)
      else stamps.set(N.addStamp(world, land, stamp), stamp)
      await settle()
      for (const plant of near()) expect(N.heightAt(world, plant)).toBeGreaterThan(MIDDLE - 1e-3)
      counts.add(near().length)
    }
    const fresh = createTestWorld()
    const freshLand = N.addLandscape(fresh.world, { heights: sourceOf(mountains) })
    for (const stamp of stamps.values()) N.addStamp(fresh.world, freshLand, stamp)
    N.addScatter(fresh.world, freshLand, { ...PINE, ...rules })
    N.addDetector(fresh.world, { at: ORIGIN, radius: 120, kinds: ['pine'] })
    await fresh.settle()
    expect(idsOf(near())).toEqual(idsOf(N.findPlants(fresh.world, { at: ORIGIN, radius: 100 })))
    expect([counts.size > 3, errors]).toEqual([true, []])
  },
)

test('trees grow on an island that a stamp raises, and a dig uproots none', async () => {
  const { world, land, near, settle } = await createWood({ height: [1000, 2000] })
  expect(near()).toEqual([])
  N.addStamp(world, land, { points: [{ ...ORIGIN, z: 1500 }], width: 80 })
  await settle()
  const grown = idsOf(near())
  expect(grown.length).toBeGreaterThan(70)
  await N.editLandscape(world, land, [-99, -99, 0, 99, 99, 0], () => 0)
  await settle()
  expect([idsOf(near()), new Set(near().map(({ z }) => z))]).toEqual([grown, new Set([0])])
})

test('what a detector finds does not depend on the camera', async () => {
  const rules = { density: 0.004, height: [MIDDLE, Infinity], slope: [0, 35], lodDistances: [3000] }
  const right = (await createWood(rules)).near()
  expect(right.length).toBeGreaterThan(10)
  const { world, land, aim, settle } = createLand()
  N.addScatter(world, land, { ...PINE, ...rules })
  N.addDetector(world, { at: ORIGIN, radius: 120, kinds: ['pine'] })
  for (const u of [-2000, 0, -600]) {
    aim(u, 0, mountains(u, 0) + 30)
    await settle()
    const found = N.findPlants(world, { at: ORIGIN, radius: 100 })
    expect(found.map(({ id, z }) => [id, z])).toEqual(right.map(({ id, z }) => [id, z]))
  }
})

test.each([{}, { lean: 0.7 }])('with %o, every plant lies in the boxes that hold it', async (options) => {
  const { world, land, near, settle } = await createWood({ ...options, scale: [0.5, 3], box: [-2, -1, -1, 1, 3, 8] })
  await N.editLandscape(world, land, [-40, -40, 0, 40, 40, 0], (height) => height + 25)
  await settle()
  for (const plant of near()) {
    // A ray that is cast at a model's middle passes the boxes of its leaf and of all above it.
    const middle = { x: plant.x, y: plant.y, z: plant.z + plant.scale * 0.5 }
    const hit = N.raycastClusters(world, { ...middle, z: 5000 }, { x: 0, y: 0, z: -1 })
    expect(hit?.distance).toBeLessThan(5000 - middle.z)
  }
})

test('a cell holds the plants that `scatter` gives for the same ground', async () => {
  const options = { density: 0.02, seed: 3, scale: [1, 2] }
  const { world } = await createWood(options)
  const grid = { origin: { x: -64, y: -64, z: 0 }, spacing: 1, samples: 129, up: 'z' }
  const points = N.scatter({ ...grid, heights: sourceOf(mountains)(grid) }, options)
  const right = Array.from({ length: points.length / 5 }, (_, i) => [points[i * 5] - 64, points[i * 5 + 1] - 64])
  const found = plantsOf(world).filter(({ x, y }) => Math.max(Math.abs(x), Math.abs(y)) < 64)
  const byPlace = (a, b) => a[0] - b[0]
  expect(found.map(({ x, y }) => [x, y]).sort(byPlace)).toEqual(
    right.sort(byPlace).map((place) => place.map((value) => expect.closeTo(value, 3))),
  )
})

const placesOf = ({ near }) => near().map(({ x, y }) => `${x},${y}`)

test('two species without a seed stand apart', async () => {
  const { world, land, near, settle } = await createWood()
  N.addScatter(world, land, { ...PINE, batch: 'oak' })
  N.addDetector(world, { at: ORIGIN, radius: 120, kinds: ['oak'] })
  const pines = near().length
  await settle()
  expect(new Set(placesOf({ near })).size).toBeGreaterThan(pines * 1.9)
})

test('the seed of a save stands, whenever it is loaded, and on a client that is far from every stump', async () => {
  const old = await createWood({ seed: 0 })
  N.removePlant(old.world, old.near()[0])
  const save = JSON.parse(JSON.stringify(N.saveState(old.world)))
  const [early, late] = [await createWood({}, (world) => N.loadState(world, save)), await createWood()]
  expect(placesOf(late)).not.toEqual(placesOf(old))
  N.loadState(late.world, save)
  await late.settle()
  for (const side of [early, late]) expect([placesOf(side), side.errors]).toEqual([placesOf(old), []])

  const client = await createWood({}, (world) => attachClient(world, { components: {} }))
  attachServer(late.world, { components: {} })
  const detectors = [N.addDetector(late.world, { at: { x: 9000, y: 0 }, radius: 10 })]
  addClient(late.world, { detectors, send: (bytes) => receiveUpdate(client.world, bytes) })
  await late.settle()
  sendUpdates(late.world)
  await client.settle()
  expect([placesOf(client).slice(1), client.errors]).toEqual([placesOf(old), []])
  expect(N.saveState(late.world)).toEqual(save)
})

function createView(heights, options = {}) {
  const kit = createLand({ heights }, options)
  N.addScatter(kit.world, kit.land, { ...PINE, lodDistances: [900] })
  kit.aim(0, 0, MIDDLE + 20)
  const framesUntilDone = async () => {
    let frames = 0
    do await kit.step()
    while (++frames < 9000 && !N.progressOf(kit.world).done)
    return frames
  }
  return { ...kit, framesUntilDone }
}

test('a first view, and one after a jump, may take `firstViewMs`', async () => {
  // Each reading of the clock takes as long, so frames count work and not this machine's speed.
  let now = 0
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 0.25))
  onTestFinished(() => clock.mockRestore())
  const frames = []
  for (const firstViewMs of [2, 12]) {
    const { framesUntilDone, aim } = createView(sourceOf(mountains), { budget: { ms: 2, firstViewMs } })
    const first = await framesUntilDone()
    aim(20_000, 0, mountains(20_000, 0) + 20)
    frames.push([first, await framesUntilDone()])
  }
  for (const view of [0, 1]) expect(frames[1][view]).toBeLessThan(frames[0][view] * 0.7)
})

test.each([
  ['at once', sourceOf(mountains)],
  ['by promise', async (grid) => sourceOf(mountains)(grid)],
])('with heights %s, plants come inside a system and after their ground, and `done` stays', async (_, heights) => {
  const { world, step, clock } = createView(heights)
  const { Cluster } = N.componentsOf(world)
  const clusters = () => query(world, [Cluster]).length
  while (!N.progressOf(world).done) {
    const before = clusters()
    clock.advance(16)
    await new Promise(setImmediate)
    expect(clusters()).toBe(before)
    N.updateNearlands(world)
    if (clusters() > before)
      expect(plantsOf(world).filter((plant) => !Number.isFinite(N.heightAt(world, plant)))).toEqual([])
  }
  const [progress, count] = [N.progressOf(world), clusters()]
  expect([progress.spawned, count > 10]).toEqual([progress.wanted, true])
  for (let frame = 0; frame < 100; frame++) {
    await step()
    expect([N.progressOf(world), clusters()]).toEqual([progress, count])
  }
})

test('a detector gets its plants while a view still waits for its ground', async () => {
  const source = sourceOf(mountains)
  const isLate = ({ level, origin }) => level === 2 && origin.x > 100
  const { world, step } = createView((grid) => (isLate(grid) ? new Promise(() => {}) : source(grid)), {
    budget: { loads: 500 },
  })
  const detector = N.addDetector(world, { at: { x: 40, y: 40 }, radius: 20, kinds: ['pine'] })
  for (let frame = 0; frame < 40; frame++) await step()
  expect([N.progressOf(world, detector).done, N.progressOf(world).done]).toEqual([true, false])
})
