import { addEntity, hasComponent } from 'bitecs'
import { addDetector, componentsOf, markOutOfBounds, OutOfBounds, StreamState } from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'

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
