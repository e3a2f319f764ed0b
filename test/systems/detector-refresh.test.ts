import { addDetector, componentsOf, detectorRefresh } from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'

test('marks a detector once it has moved and refreshMs has passed', () => {
  const { world, clock, addEntityAt, moveTo } = createTestWorld({ refreshMs: 100 })
  const { Detector } = componentsOf(world)
  const player = addEntityAt({ x: 0, y: 0 })
  const detector = addDetector(world, { follow: player, radius: 50 })
  detectorRefresh(world)
  expect(Detector.needsRefresh[detector]).toBe(1)
  Detector.needsRefresh[detector] = 0 // as markOutOfBounds would

  moveTo(player, { x: 10, y: 0 })
  detectorRefresh(world)
  expect([Detector.x[detector], Detector.needsRefresh[detector]]).toEqual([10, 0])

  clock.advance(100)
  detectorRefresh(world)
  expect(Detector.needsRefresh[detector]).toBe(1)
})
