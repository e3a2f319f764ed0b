// The buffers on a GPU whose textures are as small as WebGL2 allows.
import { addCluster, addDetector, addViewer, InstanceSet, progressOf, Viewpoint } from 'nearlands'
import { BatchBuffers, LandscapeBuffers } from 'nearlands/gpu'
import { createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'
import { createLand, sourceOf } from '../support/landscape.ts'

const LIMIT = { maxTextureSize: 2048 }
const ramp = sourceOf((u) => u / 8)

/** Whether each node's row holds the height of the node's own first corner. */
function rowsAreRight({ heights }, { records, count, origin }) {
  return Array.from({ length: count }, (_, i) => records.data.subarray(4 + i * 8)).every(
    ([u, , , node]) => heights.data[((node >> 2) * heights.width + (node & 1) * 16) * 4] === (origin.x + u) / 8,
  )
}

test('only tiles in view take rows, however many are held or have been passed', async () => {
  const { world, land, aim, step, errors } = createLand({ heights: ramp }, { budget: { spawns: 1000 } })
  const buffers = new LandscapeBuffers(world, land, LIMIT)
  const detector = addDetector(world, { at: { x: 0, y: 0 }, radius: 800, kinds: ['landscape'] })
  for (let u = -800; u < 800 || !progressOf(world, detector).done; u += 20) {
    aim(u, Math.sin(u) * 700, u / 8 + 3)
    await step(300)
    buffers.update()
    expect(rowsAreRight(buffers, buffers.recordsFor())).toBe(true)
  }
  expect([progressOf(world, detector).wanted > 2048, buffers.heights.height, errors]).toEqual([true, 256, []])
})

test('a view of more tiles than fit is reported once, and what is drawn is right', async () => {
  const { world, land, viewpoint, settle, errors } = createLand({ heights: ramp }, { budget: { spawns: 1000 } })
  const buffers = new LandscapeBuffers(world, land, LIMIT)
  viewpoint.setRect(0, 0, 1600, 1600, 200_000)
  await settle()
  for (const _ of [1, 2]) buffers.update()
  expect([buffers.heights.height, rowsAreRight(buffers, buffers.recordsFor())]).toEqual([2048, true])
  expect(errors.map(({ message }) => message)).toEqual([expect.stringMatching(/2048 rows.*Raise pixelError/)])
})

test('instances stay inside the limit: a full texture starts afresh, and too many at once are reported', async () => {
  const { world, step, errors } = createTestWorld()
  const viewpoint = new Viewpoint()
  addViewer(world, viewpoint)
  // Each takes a quarter of the texture, but the first, which takes half.
  for (const [x, count] of [
    [0, 20_000],
    [100, 10_000],
    [110, 10_000],
    [120, 10_000],
    [130, 10_000],
  ]) {
    const options = {
      layout: 'point',
      box: [0, 0, 0, 1, 1, 1],
      origin: { x, y: 0 },
      custom: new Float32Array(count * 240),
    }
    addCluster(world, new InstanceSet({ ...options, transforms: new Float32Array(count * 5).fill(1) }), { batch: 'b' })
  }
  const buffers = new BatchBuffers(world, 'b', LIMIT)
  const drawn = async (x, width) => {
    viewpoint.setRect(x, 0, width, 10, 100)
    await step()
    buffers.update()
    return [buffers.recordsFor(0).count, errors.length]
  }
  expect([await drawn(0, 50), await drawn(90, 50)]).toEqual([
    [20_000, 0],
    [40_000, 0],
  ])
  expect([await drawn(0, 150), buffers.instances.height]).toEqual([[40_000, 1], 2048])
})
