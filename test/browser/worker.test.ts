import { afterAll, expect } from 'vitest'
import { visit } from '../examples/pages.ts'
import { serveBuilt } from '../support/browser.ts'
import { testWithChromium } from '../support/needs.ts'

let site
afterAll(async () => (await site)?.close())

async function open() {
  site ??= serveBuilt('test/fixtures/browser', ['index.html'])
  return visit((await site).url)
}

/** Runs in the page: builds in a worker and on the spot, and gives both as text, with every typed array's bytes. */
async function buildBothWays(script) {
  const wave = (length) => Float32Array.from({ length }, (_, i) => Math.sin(i * i) * 50)
  const ground = () => ({ heights: wave(65 * 65), spacing: 2, up: 'y' })
  const forest = () => ({ transforms: wave(10_000), layout: 'point', box: [0, 0, 0, 1, 1, 1], density: 0.9 })
  const asBytes = (_key, value) =>
    ArrayBuffer.isView(value) ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength).join() : value

  const builder = createBuilder(workers[script])
  const handedOver = ground()
  const there = [await builder.buildTerrain(handedOver, { transfer: true }), await builder.buildInstances(forest())]
  const here = [new Terrain(ground()), new InstanceSet(forest())]
  const built = [there, here].map((results) => JSON.stringify(results, asBytes))
  for (const [, set] of [there, here]) set.add([9, 9, 9, 1, 0])
  await Promise.all([there[1].rebuild(builder), here[1].rebuild()])
  return {
    built,
    // A rebuild in a worker leaves room for more.
    rebuilt: [there, here].map(([, { tree, slots, transforms, slotCount }]) =>
      JSON.stringify([tree.order, tree.nodes, slots.subarray(0, 2001), transforms.subarray(0, slotCount * 5)], asBytes),
    ),
    classes: [there[0] instanceof Terrain, there[1] instanceof InstanceSet],
    heightsLeft: handedOver.heights.length,
  }
}

for (const [name, script] of [
  ['the default worker', undefined],
  ["a game's own script", 'jobs'],
]) {
  testWithChromium(`${name} gives the same bytes as the main thread`, async () => {
    const { page, errors } = await open()
    const { built, rebuilt, classes, heightsLeft } = await page.evaluate(buildBothWays, script)
    expect(page.workers()).toHaveLength(1)
    expect(built[0].length).toBeGreaterThan(100_000)
    expect(built[0] === built[1]).toBe(true)
    expect(rebuilt[0] === rebuilt[1]).toBe(true)
    expect({ classes, heightsLeft, errors }).toEqual({ classes: [true, true], heightsLeft: 0, errors: [] })
  })
}

testWithChromium('an aborted job rejects at once, even one that never ends, and the worker serves on', async () => {
  const { page, errors } = await open()
  const results = await page.evaluate(async () => {
    const builder = createBuilder(workers.jobs)
    const controller = new AbortController()
    const endless = outcome(builder.run('forever', 0, { signal: controller.signal }))
    await builder.run('count')
    controller.abort()
    const late = outcome(builder.run('count', 0, { signal: controller.signal }))
    return [await endless, await late, await builder.run('count')]
  })
  expect(results).toEqual([expect.stringMatching(/^AbortError/), expect.stringMatching(/^AbortError/), 2])
  expect(errors).toEqual([])
})

testWithChromium('a worker that throws at its start, or whose script is missing, rejects every job', async () => {
  const { page } = await open()
  const tryTwice = async (script) => {
    const builder = createBuilder(workers[script])
    return [await outcome(builder.run('count')), await outcome(builder.run('count'))]
  }
  const twice = (pattern) => Array(2).fill(expect.stringMatching(pattern))
  expect(await page.evaluate(tryTwice, 'broken')).toEqual(twice(/worker died.*broken at the start/))
  expect(await page.evaluate(tryTwice, 'missing')).toEqual(twice(/worker died.*did not load/))
})

for (const death of ['close', 'crash', 'terminate']) {
  testWithChromium(`a worker that dies rejects its jobs, and the next job starts another: ${death}`, async () => {
    const { page } = await open()
    const results = await page.evaluate(async (death) => {
      let worker
      const builder = createBuilder(() => (worker = workers.jobs()))
      const waiting = outcome(builder.run('forever'))
      await builder.run('count')
      if (death === 'terminate') worker.terminate()
      else await outcome(builder.run(death))
      return [await waiting, await builder.run('count')]
    }, death)
    expect(results).toEqual([expect.stringMatching(/worker died/), 1])
  })
}

testWithChromium('a terminated builder rejects its jobs, now and later', async () => {
  const { page } = await open()
  const results = await page.evaluate(async () => {
    const builder = createBuilder(workers.jobs)
    const waiting = outcome(builder.run('forever'))
    builder.terminate()
    return [await waiting, await outcome(builder.run('count'))]
  })
  expect(results).toEqual([expect.stringMatching(/terminated before/), expect.stringMatching(/Create another/)])
})

testWithChromium('a script that awaits before it serves gets its first jobs, as they were when given', async () => {
  const { page } = await open()
  const results = await page.evaluate(async () => {
    const builder = createBuilder(workers.late)
    const numbers = Uint8Array.of(1)
    const jobs = [builder.run('first', numbers), builder.run('first', numbers.fill(2), { transfer: true })]
    return [numbers.length, ...(await Promise.all(jobs))]
  })
  expect(results).toEqual([0, 1, 2])
})

testWithChromium('a worker that ends before it is ready rejects its jobs', async () => {
  const { page } = await open()
  const result = await page.evaluate(() => {
    let worker
    const job = outcome(createBuilder(() => (worker = workers.late()), { startMs: 200 }).run('first', [1]))
    worker.terminate()
    return job
  })
  expect(result).toMatch(/had not called serveJobs after 200 ms/)
})
