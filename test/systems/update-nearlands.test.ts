import { addComponent, addEntity } from 'bitecs'
import * as near from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { expect, onTestFinished, test, vi } from 'vitest'
import { PINE, sourceOf } from '../support/landscape.ts'

const STREAMING = [near.detectorRefresh, near.treeTrigger, near.markOutOfBounds, near.spawnDespawn]

test('a component whose system never runs is reported once, with the fix', () => {
  const { world, errors } = createTestWorld()
  addComponent(world, addEntity(world), near.componentsOf(world).Cluster)
  for (let frame = 0; frame < 20; frame++) near.updateNearlands(world)
  expect(errors.map(({ message }) => message)).toEqual([expect.stringMatching(/Cluster.*Call clusterCull\(world\)/)])
})

test('so is a system that a game leaves out of its own list', () => {
  const { world, errors } = createTestWorld()
  near.addScatter(world, near.addLandscape(world, { heights: sourceOf(() => 0) }), PINE)
  for (let frame = 0; frame < 20; frame++) near.lodMorph(near.clusterCull(world))
  expect(errors.map(({ message }) => message)).toEqual([expect.stringMatching(/Call plantScatters\(world\)/)])
})

test('a spread of the components starts no node entities, and taking SpatialNode does', () => {
  const { world } = createTestWorld()
  near.defineKind(world, 'rock', { spawn() {} })
  near.addObjects(world, [{ kind: 'rock', x: 0, y: 0 }])
  near.addDetector(world, { at: { x: 0, y: 0 }, radius: 9 })
  const components = { ...near.componentsOf(world) }
  near.updateNearlands(world)
  const before = addEntity(world)
  expect([components.Detector, before]).toEqual([near.componentsOf(world).Detector, 3])
  expect(near.componentsOf(world).SpatialNode.count[before + 1]).toBe(1)
})

test.each([
  ['updateNearlands', [near.updateNearlands]],
  ['the game', [...STREAMING, near.lodMorph]],
])('systems that %s runs in turn share one budget', (_, systems) => {
  let realTime = 0
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => realTime)
  onTestFinished(() => clock.mockRestore())
  const { world } = createTestWorld({ budget: { ms: 10, spawns: 1000 } })
  const flat = sourceOf(() => 0)
  near.defineKind(world, 'rock', { spawn: () => void realTime++ })
  near.addObjects(
    world,
    Array.from({ length: 100 }, (_, x) => ({ kind: 'rock', x, y: 0 })),
  )
  near.addLandscape(world, {
    reach: 32,
    heights(grid) {
      realTime++
      return flat(grid)
    },
  })
  near.addDetector(world, { at: { x: 0, y: 0 }, radius: 300, kinds: ['rock', 'landscape'] })
  for (let frame = 0; frame < 5; frame++) {
    const start = realTime
    for (const system of systems) system(world)
    // Each of the two always takes one step.
    expect(realTime - start).toBeGreaterThanOrEqual(10)
    expect(realTime - start).toBeLessThanOrEqual(12)
  }
})
