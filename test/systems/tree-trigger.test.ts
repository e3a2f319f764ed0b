import { query } from 'bitecs'
import { addDetector, addObjects, componentsOf, streamStats, treeTrigger } from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'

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
