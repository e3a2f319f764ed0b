import { query } from 'bitecs'
import { addLandscape, addScatter, addViewer, componentsOf, findPlants, plantScatters, Viewpoint } from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'

test('plants the cells that the camera sees, as clusters, and drops them when it has gone', () => {
  const { world } = createTestWorld()
  const { Cluster } = componentsOf(world)
  const land = addLandscape(world, { heights: ({ samples }) => new Array(samples ** 2).fill(7) })
  addScatter(world, land, { batch: 'pine', density: 0.1, box: [-1, -1, 0, 1, 1, 5] })
  const viewpoint = new Viewpoint().setRect(0, 0, 20, 20, 720)
  addViewer(world, viewpoint)
  const plantsNearOrigin = () => findPlants(world, { at: { x: 10, y: 10 }, radius: 10 })

  for (let frame = 0; frame < 3; frame++) plantScatters(world)

  expect(query(world, [Cluster]).length).toBeGreaterThan(0)
  expect(plantsNearOrigin().length).toBeGreaterThan(15)
  expect(plantsNearOrigin().every(({ z }) => z === 7)).toBe(true)

  viewpoint.setRect(50_000, 0, 20, 20, 720)
  plantScatters(world)
  expect(plantsNearOrigin()).toEqual([])
})
