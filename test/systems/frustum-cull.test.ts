import { query } from 'bitecs'
import { addSpatialBounds, addViewer, frustumCull, Viewpoint, Visible } from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'

test('tags what the camera sees, even if its centre is off screen', () => {
  const { world, addEntityAt } = createTestWorld()
  const castle = addEntityAt({ x: 140, y: 50 })
  const pebble = addEntityAt({ x: 140, y: 50 })
  addSpatialBounds(world, castle, { size: 100 })
  addSpatialBounds(world, pebble, { size: 1 })
  addViewer(world, new Viewpoint().setRect(0, 0, 100, 100, 720))

  frustumCull(world)

  expect(query(world, [Visible])).toEqual([castle])
})
