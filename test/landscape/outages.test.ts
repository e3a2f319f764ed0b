import * as near from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'
import { createLand, mountains, PINE, plantsOf, sourceOf } from '../support/landscape.ts'

const flat = sourceOf(() => 5)
const kinds = ['landscape', 'pine']
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms))

test('after an outage, retryFailed brings back ground and plants, which have counts of their own', async () => {
  const { world, settle } = createTestWorld({ retry: { attempts: 1 } })
  let online = false
  const land = near.addLandscape(world, {
    heights: async (grid) => (online ? flat(grid) : Promise.reject(new Error('offline'))),
  })
  near.addScatter(world, land, PINE)
  const detector = near.addDetector(world, { at: { x: 100, y: 100 }, radius: 20, kinds })
  await settle()
  expect(near.progressOf(world, detector)).toMatchObject({ done: true, spawned: 0 })
  expect(near.streamStats(world)).toMatchObject({ failed: 0, plantCells: { failed: 1 } })
  online = true
  near.retryFailed(world)
  await settle()
  expect(near.progressOf(world, detector)).toMatchObject({ done: true, failed: 0 })
  expect(near.heightAt(world, { x: 100, y: 100 })).toBe(5)
  expect(new Set(plantsOf(world).map(({ z }) => z))).toEqual(new Set([5]))
})

test('a hung read is tried again, and holds up no edit elsewhere', async () => {
  const { world, step } = createTestWorld({ retry: { stallMs: 500 } })
  const signals = []
  const land = near.addLandscape(world, {
    heights: async (grid, signal) => (signals.push(signal) === 1 ? new Promise(() => {}) : flat(grid)),
  })
  const order = []
  const dig = (x) => near.editLandscape(world, land, [x, 1, 0, x + 3, 4, 0], () => 0).then(() => order.push(x))
  for (const x of [1, 900, 2]) dig(x)
  for (let i = 0; i < 20; i++) await step()
  expect([order, signals[0].aborted]).toEqual([[900, 1, 2], true])
})

test.each([
  ['tiles', { radius: 1e5, kinds: ['landscape'] }],
  ['plants', { radius: 1e6, kinds: ['pine'] }],
])('a detector that wants too many %s fails alone, and is reported once', async (_, greedy) => {
  const { world, settle, errors } = createTestWorld()
  near.addScatter(world, near.addLandscape(world, { heights: flat }), PINE)
  const [bad, good] = [greedy, { radius: 20, kinds }].map((options) =>
    near.addDetector(world, { at: { x: 0, y: 0 }, ...options }),
  )
  await settle()
  expect(errors.map(({ reason }) => reason)).toEqual(['limit'])
  expect([bad, good].map((eid) => near.progressOf(world, eid))).toMatchObject([
    { done: true, failed: 1 },
    { done: true, failed: 0 },
  ])
  expect(near.heightAt(world, { x: 3, y: 3 })).toBe(5)
})

test('a viewer that wants too many plants gets none, and counts as failed', async () => {
  const { world, land, aim, settle, errors } = createLand({ heights: flat, reach: 20_000 })
  const wood = near.addScatter(world, land, { ...PINE, density: 1, lodDistances: [8000] })
  aim(0, 0, 50)
  await settle()
  expect(errors).toMatchObject([{ reason: 'limit', message: expect.stringMatching(/pine.*Lower the density/) }])
  expect([near.progressOf(world, wood), plantsOf(world)]).toMatchObject([{ done: true, failed: 1 }, []])
})

test("a detector's progress counts its own reach, while another's loads hang", async () => {
  const { world, step } = createTestWorld({ retry: { stallMs: Infinity }, budget: { loads: 64 } })
  const heights = async (grid) => (grid.origin.x > 50_000 ? new Promise(() => {}) : flat(grid))
  near.addScatter(world, near.addLandscape(world, { heights }), PINE)
  const detectors = [100, 100_000].map((x) => near.addDetector(world, { at: { x, y: 100 }, radius: 20, kinds }))
  for (let i = 0; i < 60; i++) await step()
  expect(detectors.map((eid) => near.progressOf(world, eid).done)).toEqual([true, false])
})

test('land and plants get their turn behind a long queue of objects', async () => {
  const { world, step } = createTestWorld({ budget: { loads: 4 } })
  near.defineKind(world, 'rock', { load: async () => 1, spawn() {} })
  near.addObjects(
    world,
    Array.from({ length: 5000 }, (_, key) => ({ key, kind: 'rock', x: 100, y: 100 })),
  )
  near.addScatter(world, near.addLandscape(world, { heights: async (grid) => flat(grid) }), PINE)
  near.addDetector(world, { at: { x: 100, y: 100 }, radius: 20, kinds: [...kinds, 'rock'] })
  for (let i = 0; i < 60; i++) await step()
  expect(near.streamStats(world)).toMatchObject({ plantCells: { loaded: 1 }, tiles: { queued: 0, loading: 0 } })
  expect(near.streamStats(world).queued).toBeGreaterThan(4000)
})

test('a first view, and the view after a jump, take their shape while the clock is paused', async () => {
  const { aim, step, done, world } = createLand({ heights: async (grid) => sourceOf(mountains)(grid) })
  for (const u of [0, 50_000]) {
    aim(u, 0, mountains(u, 0) + 10)
    let frames = 0
    do await step(0)
    while (++frames < 500 && !done())
    expect(done()).toBe(true)
    expect(near.heightAt(world, { x: u, y: 0 }, 'drawn')).toBeCloseTo(near.heightAt(world, { x: u, y: 0 }), 0)
    await step(16)
  }
})

test('a removed landscape rejects the edit that waits for it', async () => {
  const { world } = createTestWorld()
  const land = near.addLandscape(world, { heights: () => new Promise(() => {}) })
  const edit = near.editLandscape(world, land, [0, 0, 0, 1, 1, 0], () => 0)
  await pause(1)
  near.detachNearlands(world)
  await expect(edit).rejects.toThrow()
})

test('a large edit spares a host that is down, and keeps to its slots when that is back', async () => {
  const { world } = createTestWorld({ budget: { loads: 4 }, retry: { ms: 5 } })
  const count = { asked: 0, open: 0, most: 0, failures: Infinity }
  const heights = async (grid) => {
    count.most = Math.max(count.most, ++count.open)
    const fails = count.asked++ < count.failures
    await pause(fails ? 0 : 3)
    count.open--
    if (fails) throw new Error('offline')
    return flat(grid)
  }
  const land = near.addLandscape(world, { heights })
  const dig = () => near.editLandscape(world, land, [0, 0, 0, 255, 255, 0], () => 0)
  await expect(dig()).rejects.toThrow(/offline/)
  expect(count.asked).toBeLessThanOrEqual(4 * 3)
  await pause(10)
  count.failures = count.asked + 8
  await dig()
  expect(count.most).toBe(4)
})

test("a detector's list of kinds cannot be changed in place, where that would not be seen", async () => {
  const { world, settle } = createTestWorld()
  near.addScatter(world, near.addLandscape(world, { heights: flat }), PINE)
  const detector = near.addDetector(world, { at: { x: 100, y: 100 }, radius: 20, kinds: ['landscape'] })
  await settle()
  expect(() => near.componentsOf(world).Detector.kinds[detector].push('pine')).toThrow(TypeError)
  await settle()
  expect(near.progressOf(world, detector).done).toBe(true)
})
