import RAPIER from '@dimforge/rapier3d-compat'
import { addDetector, addLandscape, editLandscape, lodMorph, streamColliders, updateNearlands } from 'nearlands'
import { attachRapier } from 'nearlands/rapier'
import { createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'

test('has the colliders follow an edit of the ground, which no other system does', async () => {
  await RAPIER.init()
  const { world, settle } = createTestWorld()
  const physics = new RAPIER.World({ x: 0, y: 0, z: -9.8 })
  const landscape = addLandscape(world, { heights: ({ samples }) => new Array(samples ** 2).fill(10) })
  attachRapier(world, physics, { rapier: RAPIER, landscape })
  addDetector(world, { at: { x: 10, y: 10 }, radius: 5, kinds: ['colliders'] })
  await settle()
  const solidHeight = () => {
    physics.step()
    const ray = new RAPIER.Ray({ x: 10.3, y: 10.4, z: 100 }, { x: 0, y: 0, z: -1 })
    return 100 - physics.castRay(ray, 200, true).timeOfImpact
  }
  await editLandscape(world, landscape, [5, 5, 0, 15, 15, 0], () => 4)
  lodMorph(world)
  expect(solidHeight()).toBeCloseTo(10)

  streamColliders(world)

  expect(solidHeight()).toBeCloseTo(4)
})

test("reports a detector whose kinds misspell the colliders' name", async () => {
  await RAPIER.init()
  const { world, errors } = createTestWorld()
  const landscape = addLandscape(world, { heights: ({ samples }) => new Array(samples ** 2).fill(10) })
  attachRapier(world, new RAPIER.World({ x: 0, y: 0, z: -9.8 }), { rapier: RAPIER, landscape })
  addDetector(world, { at: { x: 10, y: 10 }, radius: 5, kinds: ['Collider', 'cellar'] })

  updateNearlands(world)

  expect(errors.map(({ message }) => message)).toEqual([expect.stringMatching(/"Collider".*Write "colliders"/)])
})
