import { addDetector, addObjects, addViewer, debugLines, defineKind, Viewpoint } from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'

/** By colour and alpha, the box around all that was drawn: left, top, right, bottom. */
function drawn(world, second = 1) {
  const boxes = {}
  for (const { points, colour, alpha } of debugLines(world)) {
    const axes = [0, second].map((axis) => points.filter((_, i) => i % 3 === axis))
    boxes[`${colour.toString(16)}/${alpha}`] = [Math.min, Math.max].flatMap((end) =>
      axes.map((values) => Math.round(end(...values))),
    )
  }
  return boxes
}
const [DETECTOR, MARGIN, OCCUPIED] = ['e879f9/1', 'e879f9/0.5', '38bdf8/0.7']
const [SPAWNED, LOADING, CACHED] = ['4ade80/1', 'facc15/1', 'f87171/1']

test('each flag has its colour, and a point has a mark', async () => {
  const { world, step, addEntityAt, moveTo } = createTestWorld({ flat: true })
  defineKind(world, 'ready', { spawn() {} })
  defineKind(world, 'slow', { load: () => new Promise(() => {}), spawn() {} })
  addObjects(world, [
    { kind: 'ready', x: 10, y: 10, size: 10 },
    { kind: 'ready', x: 150, y: 10, size: [20, 10] },
    { kind: 'slow', x: 200, y: 30 },
  ])
  const player = addEntityAt({ x: 10, y: 10 })
  addDetector(world, { follow: player, radius: 80 })
  await step()
  moveTo(player, { x: 170, y: 10 })
  await step()
  await step()
  const boxes = drawn(world)
  expect(boxes).toMatchObject({ [CACHED]: [5, 5, 15, 15], [SPAWNED]: [140, 5, 160, 15], [LOADING]: [198, 28, 202, 32] })
  expect(boxes[OCCUPIED][2]).toBeGreaterThanOrEqual(200)
})

test.each([
  ['sphere', () => ({ at: { x: 100, y: 50 }, radius: 20 }), [80, 30, 120, 70]],
  ['box', () => ({ at: { x: 100, y: 50 }, size: [40, 20] }), [80, 40, 120, 60]],
  ['view', (world) => ({ viewer: addViewer(world, new Viewpoint().setRect(80, 40, 40, 20, 20)) }), [80, 40, 120, 60]],
])('a %s detector is drawn with its margin around it', async (_, shape, box) => {
  const { world, step } = createTestWorld({ flat: true })
  addDetector(world, { ...shape(world), margin: 5 })
  await step()
  expect(drawn(world)).toEqual({ [DETECTOR]: box, [MARGIN]: box.map((side, i) => side + (i < 2 ? -5 : 5)) })
})

test('with y up, the outlines lie along x and z', async () => {
  const { world, step } = createTestWorld({ up: 'y' })
  addDetector(world, { at: { x: 100, y: 7, z: 50 }, radius: 20 })
  await step()
  expect(drawn(world, 2)[DETECTOR]).toEqual([80, 30, 120, 70])
})

test('with a viewer, the lines are those of its view, however much lies outside it', async () => {
  const countWith = async (side) => {
    const { world, settle } = createTestWorld({ flat: true, budget: { spawns: Infinity } })
    defineKind(world, 'rock', { spawn() {} })
    addObjects(
      world,
      Array.from({ length: side * side }, (_, i) => ({
        kind: 'rock',
        x: (i % side) * 4 + 1,
        y: Math.floor(i / side) * 4 + 1,
      })),
    )
    addDetector(world, { at: { x: 0, y: 0 }, radius: 1e4 })
    addViewer(world, new Viewpoint().setRect(0, 0, 40, 40, 100))
    await settle()
    return Object.fromEntries(debugLines(world).map(({ style, points }) => [style, points.length / 24]))
  }
  const [small, large] = [await countWith(16), await countWith(128)]
  expect([small.spawned, large.spawned, large.occupiedNode]).toEqual([100, 100, small.occupiedNode])
})
