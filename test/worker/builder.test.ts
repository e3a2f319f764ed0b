// These run on the built package, since Node starts a worker from a file of plain JavaScript.
import { execFileSync } from 'node:child_process'
import { Worker } from 'node:worker_threads'
import { expect, onTestFinished, test, vi } from 'vitest'
import { InstanceSet, Terrain } from '../../dist/src/index.js'
import { createBuilder } from '../../dist/src/worker.js'
import { seeded } from '../support/random.ts'
import { gridOf, hills } from '../support/terrains.ts'

function builderOf(start) {
  const builder = createBuilder(start)
  onTestFinished(() => builder.terminate())
  return builder
}
const withJobs = () => builderOf(() => new Worker(new URL('../fixtures/jobs-worker.mjs', import.meta.url)))
const forest = () => ({
  transforms: Float32Array.from({ length: 2000 * 5 }, seeded(1)),
  custom: Float32Array.from({ length: 2000 }, seeded(2)),
  layout: 'point',
  box: [0, 0, 0, 1, 1, 1],
  density: 0.9,
  lodDistances: [5, 9],
})

test('the worker gives the same bytes as the main thread, and can take its input by transfer', async () => {
  const builder = builderOf()
  const ground = { heights: gridOf(65, hills), spacing: 2 }
  const expected = new Terrain({ ...ground, heights: ground.heights.slice() })
  expect(await builder.buildTerrain(ground)).toStrictEqual(expected)
  expect(await builder.buildTerrain(ground, { transfer: true })).toStrictEqual(expected)
  expect(ground.heights).toHaveLength(0)
  const partsOf = ({ transforms, order, slots, scaleRanges, tree }) => [
    transforms,
    order,
    slots,
    scaleRanges,
    tree.nodes,
  ]
  expect(partsOf(await builder.buildInstances(forest()))).toStrictEqual(partsOf(new InstanceSet(forest())))
})

test('a rebuild in the worker equals one on the spot, with the edits made meanwhile', async () => {
  const [there, here] = [new InstanceSet(forest()), new InstanceSet(forest())]
  for (const set of [there, here]) set.add([9, 9, 9, 1, 0], [4])
  const rebuilt = there.rebuild(builderOf())
  here.rebuild()
  const moved = here.order[5]
  for (const set of [there, here]) set.move(moved, [3, 3, 3, 1, 0])
  await rebuilt
  expect([there.tree.nodes, there.order, there.transforms]).toEqual([here.tree.nodes, here.order, here.transforms])
  expect(there.transforms[there.slots[moved] * 5]).toBe(3)
})

test("a game's own job can return terrain, and an error comes back with its message", async () => {
  const builder = withJobs()
  expect((await builder.run('cell', 6)).ground[0].heightAt({ x: 1, y: 1 })).toBe(6)
  await expect(builder.buildTerrain({ heights: new Float32Array(16) })).rejects.toThrow(/cutHeightmap/)
  await expect(builder.run('toString')).rejects.toThrow(/no job "toString"/)
  await expect(builder.run('count', () => {})).rejects.toThrow(/cloned/)
})

test('an aborted job rejects at once, and never runs', async () => {
  const builder = withJobs()
  const gate = new Int32Array(new SharedArrayBuffer(4))
  const controller = new AbortController()
  builder.run('block', gate)
  const aborted = builder.run('count', 0, { signal: controller.signal })
  controller.abort()
  await expect(aborted).rejects.toMatchObject({ name: 'AbortError' })
  await expect(builder.run('count', 0, { signal: controller.signal })).rejects.toMatchObject({ name: 'AbortError' })
  Atomics.store(gate, 0, 1)
  Atomics.notify(gate, 0)
  expect(await builder.run('count')).toBe(1)
})

test('a job that is aborted before the worker is ready is never sent', async () => {
  const worker = new Worker(new URL('../fixtures/jobs-worker.mjs', import.meta.url))
  const sent = vi.spyOn(worker, 'postMessage')
  const builder = builderOf(() => worker)
  const controller = new AbortController()
  const aborted = builder.run('exit', 0, { signal: controller.signal })
  controller.abort()
  await expect(aborted).rejects.toMatchObject({ name: 'AbortError' })
  expect(await builder.run('count')).toBe(1)
  expect(sent.mock.calls.map(([{ job }]) => job)).toEqual(['count'])
})

test('an input with a cycle is taken before the worker is ready, as it is afterwards', async () => {
  const builder = withJobs()
  const ring = { next: {} }
  ring.next = ring
  expect([await builder.run('count', ring), await builder.run('count', ring)]).toEqual([1, 2])
})

test.each(['exit', 'crash'])(
  'a worker that dies rejects its jobs, and the next job starts another: %s',
  async (death) => {
    const builder = withJobs()
    const results = await Promise.allSettled([builder.run(death), builder.run('crash')])
    expect(results.map(({ reason }) => reason.message)).toEqual([
      expect.stringMatching(/worker died/),
      expect.stringMatching(/worker died/),
    ])
    expect(await builder.run('count')).toBe(1)
    const last = builder.run('count')
    builder.terminate()
    await expect(last).rejects.toThrow(/terminated/)
  },
)

test('an idle worker lets Node exit', () => {
  const script = `import { createBuilder } from './dist/src/worker.js'
    console.log((await createBuilder().buildTerrain({ heights: new Float32Array(9) })).samples)`
  expect(
    execFileSync(process.execPath, ['--input-type=module', '-e', script], {
      encoding: 'utf8',
      timeout: 60_000,
      env: {},
    }),
  ).toBe('3\n')
})

test("a game's own messages on the same port disturb no job", async () => {
  const script = `import { parentPort } from 'node:worker_threads'
    import { serveJobs } from ${JSON.stringify(new URL('../../dist/src/worker.js', import.meta.url))}
    const chatter = () => ['ready', null, { id: 0, progress: 0.5 }].forEach((note) => parentPort.postMessage(note))
    serveJobs({ double: (value) => chatter() ?? value * 2 })`
  const worker = new Worker(new URL(`data:text/javascript,${encodeURIComponent(script)}`))
  const doubled = builderOf(() => worker).run('double', 21)
  for (const note of ['hello', null, { cancel: 0 }]) worker.postMessage(note)
  expect(await doubled).toBe(42)
})

test('a controller in place of its signal is refused', async () => {
  const job = builderOf().buildTerrain({ heights: new Float32Array(9) }, { signal: new AbortController() })
  await expect(job).rejects.toThrow(/signal must be an AbortSignal/)
})

test.each(['aborted', 'stalled'])(
  'a job that never ends is %s, and the jobs behind it run in a new worker',
  async (how) => {
    const script = `import { serveJobs } from ${JSON.stringify(new URL('../../dist/src/worker.js', import.meta.url))}
    serveJobs({ spin() { for (;;); }, twice: (value) => value * 2 })`
    const start = () => new Worker(new URL(`data:text/javascript,${encodeURIComponent(script)}`), { execArgv: [] })
    const builder = createBuilder(start, { stallMs: 1000 })
    await builder.run('twice', 1)
    const stuck = builder
      .run('spin', 0, how === 'aborted' ? { signal: AbortSignal.timeout(300) } : {})
      .catch((error) => error)
    expect(await builder.run('twice', 21)).toBe(42)
    expect(await stuck).toMatchObject(how === 'aborted' ? { name: 'TimeoutError' } : { reason: 'stalled' })
    builder.terminate()
  },
)
