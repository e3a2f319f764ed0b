// What a newcomer gets wrong, and is told.
import {
  addDetector,
  addGrid,
  ClusterTree,
  entitiesSeenBy,
  InstanceSet,
  loadState,
  queryNear,
  removeObject,
  SpatialTree,
  saveState,
  streamStats,
  Viewpoint,
} from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'
import { createScene } from '../support/scene.ts'

const BOX = [0, 0, 0, 1, 1, 1]
const ORIGIN = { x: 0, y: 0 }

test('the error of an async hook goes to onError', async () => {
  const { define, place, goTo, step, messages } = createScene()
  const reject = (message) => () => Promise.reject(new Error(message))
  define('chest', { load: () => 1, spawn: reject('spawn'), despawn: reject('despawn'), release: reject('release') })
  define('room', { contents: async () => [] })
  place('chest', { chest: 0 })
  place('room', { room: 5 })
  await step()
  await goTo(1000)
  await step()
  expect(messages().sort()).toEqual(['despawn', expect.stringMatching(/only load may be async/), 'release', 'spawn'])
})

test('every query makes a list when it is given none, and refuses an array', async () => {
  const { world, detector, define, place, settle } = createScene()
  define('chest')
  place('chest', { chest: 0 })
  await settle()
  const tree = new SpatialTree()
  tree.insert(0, BOX)
  const view = new Viewpoint().setRect(0, 0, 1, 1, 100)
  const set = new InstanceSet({ transforms: [0, 0, 0, 1, 0], layout: 'point', box: BOX })
  const queries = [
    (hits) => tree.queryBox(BOX, hits),
    (hits) => tree.querySphere(ORIGIN, 1, hits),
    (hits) => tree.queryView(view, hits),
    (hits) => new ClusterTree(BOX).cull(view, hits),
    (hits) => new ClusterTree(BOX).cullRanges(view, hits),
    (hits) => set.queryNear(ORIGIN, 1, hits),
    (hits) => queryNear(world, ORIGIN, 1, hits),
    (hits) => entitiesSeenBy(world, detector, hits),
  ]
  expect(queries.map((find) => find().count)).toEqual([1, 1, 1, 1, 2, 1, 1, 1])
  for (const find of queries) expect(() => find([])).toThrow(/hits must be an IdList/)
})

test('a viewpoint for a viewer, and no save at all, are named as such', () => {
  const { world } = createTestWorld()
  expect(() => addDetector(world, { viewer: new Viewpoint() })).toThrow(/viewer must be an entity from addViewer/)
  expect(() => loadState(world, null)).toThrow(/it is null/)
})

test("a test world takes the game's position, but keeps its own time", () => {
  const position = { x: new Float32Array(9), y: new Float32Array(9) }
  expect(position.x[createTestWorld({ position }).addEntityAt({ x: 7, y: 0 })]).toBe(7)
  expect(() => createTestWorld({ now: () => 0 })).toThrow(/use its clock/)
})

test('wildlife that is removed as it despawns does not grow the save', async () => {
  const { world, Position, define, goTo, errors } = createScene()
  define('cell', { contents: (_, { key, x, y }) => [{ key: `sheep of ${key}`, kind: 'sheep', x, y }] })
  define('sheep', { moves: true, spawn: (eid) => Position.x[eid]++, despawn: (_, { key }) => removeObject(world, key) })
  addGrid(world, { kind: 'cell', cellSize: 100 })
  for (let x = 0; x < 10_000; x += 25) await goTo(x)
  expect(saveState(world).objects.length).toBeGreaterThan(0)
  expect(streamStats(world).objects).toBeLessThan(25)
  expect(errors).toEqual([])
})
