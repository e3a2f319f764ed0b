import { query } from 'bitecs'
import {
  addDetector,
  addObjects,
  componentsOf,
  entityOf,
  OutOfBounds,
  StreamState,
  streamStats,
  treeTrigger,
} from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'
import { createScene } from '../support/scene.ts'

test('queues what a detector reaches, and gives its node an entity', () => {
  const { world } = createTestWorld()
  const { SpatialNode } = componentsOf(world)
  addObjects(world, [
    { kind: 'chest', x: 10, y: 0 },
    { kind: 'chest', x: 900, y: 0 },
  ])
  addDetector(world, { at: { x: 0, y: 0 }, radius: 50 })

  treeTrigger(world)

  const [node] = query(world, [SpatialNode])
  expect([SpatialNode.minX[node], SpatialNode.maxX[node], SpatialNode.count[node]]).toEqual([10, 900, 2])
  expect(streamStats(world).queued).toBe(1)
})

test('flags what is still in reach as New, and takes back what is cached', async () => {
  const { world, define, place, step, goTo } = createScene({ cache: {} })
  const { StreamFlag } = componentsOf(world)
  define('rock')
  place('rock', { cached: 0, near: 1000 })
  await step()
  await goTo(1000)
  const entities = ['cached', 'near'].map((key) => entityOf(world, key))
  addDetector(world, { at: { x: 0, y: 0 }, radius: 5 })

  treeTrigger(world)

  expect(entities.map((eid) => [StreamFlag.state[eid], StreamFlag.weight[eid]])).toEqual([
    [StreamState.New, 0],
    [StreamState.New, 1],
  ])
  expect(query(world, [OutOfBounds])).toEqual([])
})
