// An object follows its entity, whether or not its kind says that it moves.
import { addComponent, createWorld, query, removeEntity } from 'bitecs'
import * as near from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'
import { listOf } from '../support/geometry.ts'
import { sourceOf } from '../support/landscape.ts'
import { createScene } from '../support/scene.ts'

async function createWalk(hooks) {
  const scene = createScene()
  scene.define('dog', hooks)
  scene.place('dog', { rex: 5 })
  await scene.settle()
  return { ...scene, rex: near.entityOf(scene.world, 'rex') }
}

test.each([undefined, true])(
  'with moves %s, a dog that walks beside the player stays, and is found and saved there',
  async (moves) => {
    const { world, rex, moveTo, goTo, log } = await createWalk({ moves })
    for (let x = 0; x <= 1000; x += 20) {
      moveTo(rex, { x: x + 5, y: 0 })
      await goTo(x)
    }
    expect(log).toEqual(['spawn rex'])
    expect(listOf(near.queryNear(world, { x: 1005, y: 0 }, 1))).toEqual([rex])
    expect(near.saveState(world).objects).toMatchObject([{ key: 'rex', x: 1005 }])
    await goTo(0)
    await goTo(1000)
    expect(log).toEqual(['spawn rex', 'despawn rex', 'spawn rex'])
  },
)

test('with moves false, it stays where the map has it', async () => {
  const { world, rex, moveTo, step, log } = await createWalk({ moves: false })
  moveTo(rex, { x: 5000, y: 0 })
  await step()
  expect([log, near.saveState(world).objects]).toEqual([['spawn rex'], []])
})

test('a lift that only rises stays with its rider, and does not fill the save', async () => {
  const { world, rex, player, moveTo, step, log } = await createWalk()
  for (let z = 0; z <= 1000; z += 50) {
    moveTo(rex, { x: 5, y: 0, z })
    moveTo(player, { x: 0, y: 0, z })
    await step()
  }
  expect([log, near.saveState(world).objects]).toEqual([['spawn rex'], []])
  expect(listOf(near.queryNear(world, { x: 5, y: 0, z: 1000 }, 1))).toEqual([rex])
})

test('a move in the frame of removeEntity is kept', async () => {
  const { world, rex, moveTo } = await createWalk()
  moveTo(rex, { x: 50, y: 0 })
  removeEntity(world, rex)
  expect(near.getObject(world, 'rex').x).toBe(50)
})

test('an offset that spawn adds does not pile up from visit to visit', async () => {
  const { world, define, place, Position, goTo, step } = createScene()
  const spawnedAt = []
  define('dog', {
    spawn(eid) {
      Position.x[eid] += 8
      spawnedAt.push(Position.x[eid])
    },
  })
  place('dog', { rex: 0 })
  for (let visit = 0; visit < 3; visit++) {
    await goTo(0)
    Position.x[near.entityOf(world, 'rex')] += 1
    await step()
    await goTo(1000)
  }
  expect(spawnedAt).toEqual([8, 9, 10])
})

test('a despawn that adds a component inside removeEntity leaves no dead entity in a query', () => {
  const world = createWorld()
  const Dead = {}
  query(world, [Dead])
  near.attachNearlands(world, { position: { x: [], y: [] } })
  near.defineKind(world, 'dog', { spawn() {}, despawn: (eid) => addComponent(world, eid, Dead) })
  near.addObjects(world, [{ key: 'rex', kind: 'dog', x: 0, y: 0 }])
  near.addDetector(world, { at: { x: 0, y: 0 }, radius: 9 })
  removeEntity(world, near.entityOf(near.updateNearlands(world), 'rex'))
  expect(query(world, [Dead])).toHaveLength(0)
})

test('a write to the bounds of an entity at rest is seen', async () => {
  const { world, rex, step } = await createWalk()
  const far = () => listOf(near.queryNear(world, { x: 50, y: 0 }, 1))
  expect(far()).toEqual([])
  near.componentsOf(world).SpatialBounds.sizeX[rex] = 100
  await step()
  expect(far()).toEqual([rex])
})

test.each(['kind', 'landscape'])(
  'a name in after that is nothing is reported once, and a %s of that name mends it',
  async (what) => {
    const { world, define, place, settle, spawned, messages } = createScene()
    define('house', { after: ['land'], load: () => 'bricks' })
    place('house', { a: 0, b: 5 })
    await settle()
    expect([spawned(), messages()]).toEqual([
      [],
      [expect.stringMatching(/"land" stands in an after, but has no definition/)],
    ])
    if (what === 'kind') define('land')
    else near.addLandscape(world, { kind: 'land', heights: sourceOf(() => 0) })
    await settle()
    expect([spawned(), messages().length]).toEqual([['a', 'b'], 1])
  },
)

test('detectors that come and go leave nothing behind', () => {
  const { world } = createTestWorld()
  near.defineKind(world, 'rock', { spawn() {} })
  near.addObjects(world, [{ kind: 'rock', x: 0, y: 0 }])
  const bytesAfter = (ticks) => {
    for (let tick = 0; tick < ticks; tick++) {
      const detectors = Array.from({ length: 50 }, (_, i) =>
        near.addDetector(world, { at: { x: i * 100, y: 0 }, radius: 50 }),
      )
      near.updateNearlands(world)
      for (const eid of detectors) removeEntity(world, eid)
      near.updateNearlands(world)
    }
    gc()
    gc()
    return process.memoryUsage().heapUsed + process.memoryUsage().arrayBuffers
  }
  const before = bytesAfter(20)
  // Each that stayed would keep about 3 kB.
  expect((bytesAfter(100) - before) / 5000).toBeLessThan(300)
})

test('a layer that is no string is refused', () => {
  const { world } = createTestWorld()
  expect(() => near.addObjects(world, [{ kind: 'rock', x: 0, y: 0, layer: 2 }])).toThrow(/layer of object 0.*a string/)
})
