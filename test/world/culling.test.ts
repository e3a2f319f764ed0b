import { observe, onAdd, onRemove, query, removeComponent, removeEntity } from 'bitecs'
import {
  addSpatialBounds,
  addViewer,
  componentsOf,
  entitiesSeenBy,
  entityOf,
  queryNear,
  updateNearlands,
  Viewpoint,
  Visible,
} from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'
import { boxAround, gapTo, look, sorted } from '../support/geometry.ts'
import { seeded } from '../support/random.ts'
import { createScene } from '../support/scene.ts'

test.each(['quadtree', 'octree'])(
  'Visible equals brute force in the same frame, and changes only on transitions: %s',
  (tree) => {
    const random = seeded(9)
    const { world, addEntityAt, moveTo, Position } = createTestWorld({ tree })
    const point = () => ({ x: random.between(-200, 200), y: random.between(-200, 200), z: random.between(-50, 50) })
    const halves = new Map()
    const add = () => {
      const eid = addEntityAt(point())
      halves.set(eid, random() ** 4 * 50)
      addSpatialBounds(world, eid, { size: halves.get(eid) * 2, offset: { z: 3 } })
    }
    const where = (keep) =>
      sorted(
        [...halves.keys()].filter((e) =>
          keep(boxAround(Position.x[e], Position.y[e], Position.z[e] + 3, halves.get(e))),
        ),
      )
    for (let i = 0; i < 500; i++) add()
    let main = look([0, 0, 20], [1, 0, 20])
    const other = look([0, 0, 300], [0, 1, 0], { zoom: 100 })
    addViewer(world, main.viewpoint)
    const minimap = addViewer(world, other.viewpoint)
    let events = 0
    for (const hook of [onAdd, onRemove]) observe(world, hook(Visible), () => events++)
    for (let frame = 0; frame < 60; frame++) {
      for (let i = 0; i < frame % 4; i++) {
        const [gone, moved] = [random.pick([...halves.keys()]), random.pick([...halves.keys()])]
        moveTo(moved, point())
        if (random() < 0.5) removeEntity(world, gone)
        else removeComponent(world, gone, componentsOf(world).SpatialBounds)
        halves.delete(gone)
        add()
      }
      if (frame % 3 === 0) main = look(Object.values(point()), [0, 0, 0], { viewpoint: main.viewpoint })
      const before = sorted(query(world, [Visible]))
      events = 0
      updateNearlands(world)
      const after = where(main.sees)
      expect(sorted(query(world, [Visible]))).toEqual(after)
      expect(events).toBe(
        before.filter((e) => !after.includes(e)).length + after.filter((e) => !before.includes(e)).length,
      )
      expect(sorted(entitiesSeenBy(world, minimap))).toEqual(where(other.sees))
      expect(sorted(queryNear(world, { x: 9, y: 9, z: 9 }, 70))).toEqual(where((box) => gapTo(box, [9, 9, 9]) <= 70))
    }
  },
)

test('a spawned object is visible in its first frame, and the next viewer takes over from a removed one', async () => {
  const scene = createScene()
  const viewers = [-10, 40].map((x) => addViewer(scene.world, new Viewpoint().setRect(x, -10, 20, 20, 100)))
  scene.define('rock')
  scene.place('rock', { a: 0, b: 50 })
  for (const keys of [['a'], ['b'], []]) {
    await scene.step()
    expect(query(scene.world, [Visible])).toEqual(keys.map((key) => entityOf(scene.world, key)))
    if (viewers.length > 0) removeEntity(scene.world, viewers.shift())
  }
})

test('a position that is not finite is reported once, and the rest goes on', async () => {
  const scene = createScene()
  const lost = scene.addEntityAt({ x: 0, y: 0 })
  addSpatialBounds(scene.world, lost)
  scene.Position.x[lost] = NaN
  await scene.settle()
  expect([scene.errors.length, queryNear(scene.world, { x: 0, y: 0 }, 1).count]).toEqual([1, 1])
})
