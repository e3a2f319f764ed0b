import RAPIER from '@dimforge/rapier3d-compat'
import { removeEntity } from 'bitecs'
import {
  addDetector,
  addLandscape,
  addObjects,
  addPlant,
  addScatter,
  addStamp,
  defineKind,
  detachNearlands,
  editLandscape,
  heightAt,
  removePlant,
} from 'nearlands'
import { attachRapier } from 'nearlands/rapier'
import { createFlakyLoader, createTestWorld } from 'nearlands/testing'
import { beforeAll, expect, test } from 'vitest'
import { PINE, sourceOf } from '../support/landscape.ts'
import { seeded } from '../support/random.ts'

beforeAll(() => RAPIER.init())
const hills = sourceOf((u, v) => Math.sin(u / 40) * 6 + Math.cos(v / 17 + u / 90) * 2)

function createGame(up, { flaky = false, density = 1e-7, ...landOptions } = {}) {
  const kit = createTestWorld({ up, retry: { attempts: 9, ms: 20 } })
  const { world } = kit
  const point = (u, v, h = 0) => (up === 'z' ? { x: u, y: v, z: h } : { x: u, y: h, z: v })
  const load = createFlakyLoader(kit.clock, { maxMs: 200, failureRate: 0.25 })
  const heights = flaky ? (grid) => load({}).then(() => hills(grid)) : hills
  const landscape = addLandscape(world, { heights, reach: 400, ...landOptions })
  const scatter = addScatter(world, landscape, { ...PINE, density })
  const physics = new RAPIER.World(point(0, 0, -9.8))
  const body = physics.createCollider(RAPIER.ColliderDesc.ball(0.5))
  const trunk = RAPIER.ColliderDesc.cuboid(0.3, 4, 2)
  const attach = () => attachRapier(world, physics, { rapier: RAPIER, landscape, plants: { pine: () => trunk } })
  const player = kit.addEntityAt(point(0, 0))
  const detector = addDetector(world, { follow: player, radius: 40, kinds: ['colliders'] })
  const controller = physics.createCharacterController(0.02)
  controller.setUp(point(0, 0, 1))
  controller.setMaxSlopeClimbAngle(1.3)
  const place = (to) => {
    body.setTranslation(to)
    kit.moveTo(player, to)
  }
  return {
    ...kit,
    ...{ point, landscape, scatter, physics, body, player, detector, attach, place, colliders: attach() },
    box: (u0, v0, u1, v1) => [point(u0, v0), point(u1, v1)].flatMap(({ x, y, z }) => [x, y, z]),
    stand: (u, v) => place(point(u, v, heightAt(world, point(u, v)) + 0.8)),
    /** The character moves right after the update, before Rapier's next step has seen what that did. */
    async walk(stride) {
      physics.step()
      await kit.step(50)
      controller.computeColliderMovement(body, point(stride, 0, -0.4))
      const [from, by] = [body.translation(), controller.computedMovement()]
      place({ x: from.x + by.x, y: from.y + by.y, z: from.z + by.z })
    },
    groundAt: (u, v) => {
      const hit = physics.castRay(new RAPIER.Ray(point(u, v, 100), point(0, 0, -1)), 200, true, 0, undefined, body)
      return hit ? 100 - hit.timeOfImpact : NaN
    },
  }
}

test('a character walks 5 km through a flaky source and past digs, never falls through, and leaves no collider', async () => {
  const game = createGame('y', { flaky: true })
  const { world, physics, body } = game
  await game.settle()
  game.stand(0, 0.3)
  let most = 0
  for (let step = 0; body.translation().x < 5000; step++) {
    const { x, z } = body.translation()
    const dig = (height, point) => height - Math.max(1 - Math.hypot(point.x - x - 4, point.z - z) / 6, 0)
    if (step % 100 === 50) editLandscape(world, game.landscape, game.box(x - 3, z - 7, x + 11, z + 7), dig)
    await game.walk(0.8)
    expect(body.translation().y - heightAt(world, body.translation())).toBeGreaterThan(0.3)
    expect(step).toBeLessThan(9000)
    most = Math.max(most, physics.colliders.len())
  }
  expect(most).toBeLessThan(30)
  removeEntity(world, game.detector)
  await game.settle()
  // They linger in the cache, as any object does.
  await game.step(60_000)
  expect([physics.colliders.len(), game.errors]).toEqual([1, []])
})

test.each(['z', 'y'])('with %s up, a trunk stops it until it is felled, and a hole lets it fall', async (up) => {
  const game = createGame(up)
  const { world, body, point } = game
  await game.settle()
  game.stand(0, 0)
  const tree = addPlant(world, game.scatter, point(6, 0))
  await editLandscape(world, game.landscape, game.box(-9, -9, 40, 9), () => 0)
  const walk = async () => {
    for (let step = 0; step < 60; step++) await game.walk(0.2)
    return body.translation()
  }
  expect((await walk()).x).toBeCloseTo(5.2, 1)
  removePlant(world, tree)
  expect((await walk()).x).toBeGreaterThan(15)
  await editLandscape(world, game.landscape, game.box(21, -2, 26, 2), () => NaN)
  expect((await walk())[up]).toBeLessThan(-5)
})

test.each([
  ['z', {}],
  ['y', {}],
  ['y', { spacing: 0.7, extent: [-20.3, -31.1, -31.1, 25, 300, 300] }],
])('with %s up and %j, rays agree with heightAt', async (up, options) => {
  const game = createGame(up, options)
  const { world, point, landscape } = game
  const random = seeded(2)
  game.place(point(0, 0, -50))
  await game.settle()
  addStamp(world, landscape, { points: [point(-30, -9, 3), point(30, 20, 8)], width: 5 })
  await editLandscape(world, landscape, game.box(-4, -4, 3, 9), (height) => (random() < 0.2 ? NaN : height + random()))
  await game.step()
  game.physics.step()
  const pairs = Array.from({ length: 1500 }, () => [random.between(-20, 24), random.between(-27, 27)]).map((place) => [
    game.groundAt(...place),
    heightAt(world, point(...place)),
  ])
  expect(pairs.filter(([ray, right]) => !Object.is(ray, right) && !(Math.abs(ray - right) < 1e-3))).toEqual([])
  expect(pairs.filter(([ray]) => Number.isNaN(ray)).length).toBeGreaterThan(5)
})

test('a crate comes after its ground, and wakes when that is dug away', async () => {
  const game = createGame('y', { flaky: true })
  const { world, physics } = game
  let crate = null
  defineKind(world, 'crate', {
    after: ['colliders'],
    spawn(_, { x, z }) {
      expect(physics.colliders.len()).toBeGreaterThan(1)
      const y = heightAt(world, { x, z }) + 1
      crate = physics.createRigidBody(RAPIER.RigidBodyDesc.dynamic().setTranslation(x, y, z))
      physics.createCollider(RAPIER.ColliderDesc.cuboid(0.5, 0.5, 0.5), crate)
    },
  })
  removeEntity(world, game.detector)
  addStamp(world, game.landscape, { points: [{ x: 910, y: 2, z: 10 }], width: 30 })
  addObjects(world, [{ kind: 'crate', x: 910, y: 0, z: 10, size: 1 }])
  addDetector(world, { at: { x: 910, y: 0, z: 10 }, radius: 900 })
  await game.settle()
  for (let step = 0; step < 400; step++) physics.step()
  // A detector that does not name them brings no colliders but those under the crate.
  expect([crate.isSleeping(), physics.colliders.len(), game.errors]).toEqual([true, 3, []])
  await editLandscape(world, game.landscape, game.box(905, 5, 915, 15), () => -1)
  await game.step()
  for (let step = 0; step < 200; step++) physics.step()
  expect(crate.translation().y).toBeCloseTo(-0.5, 1)
})

test('removing the entity, the landscape or nearlands takes all colliders out, and it can be attached again', async () => {
  const game = createGame('z', { density: 0.02 })
  const { world, physics } = game
  await game.settle()
  const count = physics.colliders.len()
  expect(count).toBeGreaterThan(100)
  expect(game.attach).toThrow(/kind "colliders" is in use/)
  expect(() => attachRapier(world, physics, { rapier: {}, landscape: game.landscape })).toThrow(/3D builds/)
  removeEntity(world, game.colliders)
  await game.settle()
  expect(physics.colliders.len()).toBe(1)
  game.attach()
  await game.settle()
  expect(physics.colliders.len()).toBe(count)
  removeEntity(world, game.landscape)
  expect([physics.colliders.len(), game.errors]).toEqual([1, []])
  const other = createGame('y')
  await other.settle()
  detachNearlands(other.world)
  expect(other.physics.colliders.len()).toBe(1)
})
