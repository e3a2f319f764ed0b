import { query } from 'bitecs'
import { addDetector, addObjects, defineKind, Spawned, spawnDespawn, treeTrigger } from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'

test('spawns the nearest first, within the budget', () => {
  const { world, Position } = createTestWorld({ budget: { spawns: 2 } })
  defineKind(world, 'chest', { spawn() {} })
  addObjects(
    world,
    [30, 10, 20].map((x) => ({ kind: 'chest', x, y: 0 })),
  )
  addDetector(world, { at: { x: 0, y: 0 }, radius: 50 })
  treeTrigger(world) // fills the queue: what is queued has no entity yet

  spawnDespawn(world)

  expect(query(world, [Spawned]).map((eid) => Position.x[eid])).toEqual([10, 20])
})
