import { addObjects, addProps, clusterCull, placeProps, raycastClusters } from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'

test('gives a dormant object an instance, which no other system does', () => {
  const { world } = createTestWorld()
  addProps(world, { kind: 'house', box: [-4, -3, 0, 4, 3, 6] })
  addObjects(world, [{ key: 'inn', kind: 'house', x: 10, y: 20 }])
  const pick = () => raycastClusters(world, { x: 10, y: 20, z: 50 }, { x: 0, y: 0, z: -1 })
  clusterCull(world)
  expect(pick()).toBeUndefined()

  placeProps(world)

  expect(pick()).toMatchObject({ key: 'inn', distance: 44 })
})
