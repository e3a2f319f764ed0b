import { addCluster, addViewer, clusterCull, drawRanges, InstanceSet, Viewpoint } from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'

test('lists the run of slots that the camera sees', () => {
  const { world } = createTestWorld()
  const transforms = [500, 10, 20].flatMap((x) => [x, 50, 0, 1, 0]) // x, y, z, scale, turn
  const trees = new InstanceSet({ transforms, layout: 'point', box: [-1, -1, 0, 1, 1, 5] })
  const forest = addCluster(world, trees)
  addViewer(world, new Viewpoint().setRect(0, 0, 100, 100, 720))

  clusterCull(world)

  const { ids, count } = drawRanges(world, forest, 0)
  expect(count).toBe(2)
  expect([...trees.order.subarray(ids[0], ids[1])]).toEqual([1, 2])
})
