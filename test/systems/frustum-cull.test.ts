import { query, removeComponent } from 'bitecs'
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

test('sees movement, and gives a tag back that was taken away', () => {
  const { world, addEntityAt, moveTo } = createTestWorld()
  const [leaves, stays] = [10, 20].map((x) => addEntityAt({ x, y: 50 }))
  for (const eid of [leaves, stays]) addSpatialBounds(world, eid)
  addViewer(world, new Viewpoint().setRect(0, 0, 100, 100, 720))
  frustumCull(world)

  moveTo(leaves, { x: 500, y: 50 })
  frustumCull(world)
  expect(query(world, [Visible])).toEqual([stays])

  removeComponent(world, stays, Visible)
  frustumCull(world)
  expect(query(world, [Visible])).toEqual([stays])
})
