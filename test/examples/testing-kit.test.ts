// A game's own tests, written with nearlands/testing.

import { addDetector, addLandscape, addObjects, defineKind, explainObject, streamStats } from 'nearlands'
import { addAgent, addWalkGrid, moveAgents, setGoal } from 'nearlands/agents'
import { createFlakyLoader, createManualLoader, createTestWorld } from 'nearlands/testing'
import { expect, test, vi } from 'vitest'

// #region world
test('a chest spawns when the player comes near', async () => {
  const { world, addEntityAt, moveTo, settle } = createTestWorld()
  defineKind(world, 'chest', { spawn() {} })
  addObjects(world, [{ key: 'chest-1', kind: 'chest', x: 500, y: 0 }])
  const player = addEntityAt({ x: 0, y: 0 })
  addDetector(world, { follow: player, radius: 100 })
  await settle()
  expect(explainObject(world, 'chest-1').state).toBe('dormant')

  moveTo(player, { x: 450, y: 0 })
  await settle()
  expect(explainObject(world, 'chest-1').state).toBe('spawned')
})
// #endregion

// #region manual
test('a model that arrives after the player has left is released, and never shown', async () => {
  const { world, addEntityAt, moveTo, step } = createTestWorld()
  const loader = createManualLoader<string>()
  const [spawn, release] = [vi.fn(), vi.fn()]
  defineKind(world, 'tower', { load: loader.load, spawn, release })
  addObjects(world, [{ key: 'tower-1', kind: 'tower', x: 0, y: 0 }])
  const player = addEntityAt({ x: 0, y: 0 })
  addDetector(world, { follow: player, radius: 100 })
  await step()

  moveTo(player, { x: 1000, y: 0 })
  await step()
  expect(loader.of('tower-1').signal.aborted).toBe(true)

  loader.of('tower-1').resolve('tower.glb')
  await step()
  expect(spawn).not.toHaveBeenCalled()
  expect(release).toHaveBeenCalledExactlyOnceWith('tower.glb', expect.objectContaining({ key: 'tower-1' }))
})
// #endregion

// #region flaky
test('the whole village arrives over a bad connection', async () => {
  const { world, clock, errors, settle } = createTestWorld({ retry: { attempts: 10 } })
  const load = vi.fn(createFlakyLoader(clock, { seed: 7, maxMs: 2000, failureRate: 0.3 }))
  defineKind(world, 'house', { load, spawn() {} })
  const houses = Array.from({ length: 40 }, (_, i) => ({ kind: 'house', x: i, y: 0 }))
  addObjects(world, houses)
  addDetector(world, { at: { x: 0, y: 0 }, radius: 100 })
  await settle()

  expect(streamStats(world)).toMatchObject({ spawned: 40, failed: 0 })
  expect(load.mock.calls.length).toBeGreaterThan(40)
  expect(errors).toEqual([])
})
// #endregion

test('each step runs the systems that the world was given', async () => {
  const { world, Position, addEntityAt, step, errors } = createTestWorld({ systems: [moveAgents] })
  const land = addLandscape(world, { heights: ({ samples }) => new Float32Array(samples * samples) })
  const dog = addAgent(world, addEntityAt({ x: 0, y: 0 }), { on: addWalkGrid(world, land), size: 1, speed: 5 })
  setGoal(world, dog, { x: 9, y: 0 })
  for (let i = 0; i < 50; i++) await step()
  expect([Position.x[dog], errors]).toEqual([9, []])
})
