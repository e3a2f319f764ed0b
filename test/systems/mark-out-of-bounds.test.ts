import { addEntity, hasComponent } from 'bitecs'
import {
  addDetector,
  componentsOf,
  detectorRefresh,
  entityOf,
  explainObject,
  markOutOfBounds,
  OutOfBounds,
  StreamState,
  treeTrigger,
} from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'
import { createScene } from '../support/scene.ts'

// #region flags
test('turns New into Old, and Old into OutOfBounds', () => {
  const { world } = createTestWorld()
  const { StreamFlag } = componentsOf(world)
  const reached = addEntity(world, StreamFlag)
  const left = addEntity(world, StreamFlag)
  StreamFlag.state[reached] = StreamState.New
  StreamFlag.state[left] = StreamState.Old
  addDetector(world, { at: { x: 0, y: 0 }, radius: 50 }) // a new detector asks for a refresh

  markOutOfBounds(world)

  expect(StreamFlag.state[reached]).toBe(StreamState.Old)
  expect(StreamFlag.state[left]).toBe(StreamState.OutOfBounds)
  expect(hasComponent(world, left, OutOfBounds)).toBe(true)
})
// #endregion

test('caches what is spawned, aborts what is loading, and ends the refresh', async () => {
  const { world, define, place, step, loader, detector, moveTo, player } = createScene({
    budget: { loads: 1 },
    cache: {},
  })
  const { Detector } = componentsOf(world)
  define('rock')
  define('hut', { load: loader.load })
  place('rock', { spawned: 0 })
  place('hut', { loading: 1, queued: 2 })
  await step()
  moveTo(player, { x: 1000, y: 0 })
  treeTrigger(detectorRefresh(world))
  const states = () => ['spawned', 'loading', 'queued'].map((key) => explainObject(world, key).state)
  expect([states(), loader.of('loading').signal.aborted]).toEqual([['spawned', 'loading', 'dormant'], false])

  markOutOfBounds(world)

  expect([states(), loader.of('loading').signal.aborted]).toEqual([['cached', 'dormant', 'dormant'], true])
  expect([hasComponent(world, entityOf(world, 'spawned'), OutOfBounds), Detector.needsRefresh[detector]]).toEqual([
    true,
    0,
  ])
})
