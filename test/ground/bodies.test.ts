// What Rapier's bodies do on streamed ground, with default options.
import { removeEntity } from 'bitecs'
import { addScatter, editLandscape, findPlants } from 'nearlands'
import { attachRapier, ownerOfCollider, shiftOrigin } from 'nearlands/rapier'
import { expect, test } from 'vitest'
import { PINE } from '../support/landscape.ts'
import { createField, RAPIER } from '../support/physics.ts'

const { ColliderDesc, RigidBodyDesc } = RAPIER
const crate = () => ColliderDesc.cuboid(0.5, 0.5, 0.5)
const ball = () => ColliderDesc.ball(0.5)

test.each([
  ['y', 'ball', false],
  ['z', 'ball', false],
  ['y', 'crate', false],
  ['z', 'crate', false],
  ['y', 'ball', true],
  ['z', 'crate', true],
])('with %s up, a %s glides over level ground and its seams; with a hole nearby: %s', async (up, shape, hasHole) => {
  const { world, landscape, box, point, addBody, run } = await createField({
    up,
    ground: (desc) => desc.setFriction(0),
  })
  if (hasHole) await editLandscape(world, landscape, box(10, 25, 12, 27), () => NaN)
  const glider = { ball, crate }[shape]().setFriction(0)
  const body = addBody(glider, -40, -7.3, 0.5)
  await run(30)
  const resting = body.translation()[up]
  body.setLinvel(point(20, 4), true)
  let hop = 0
  await run(240, () => {
    hop = Math.max(hop, Math.abs(body.translation()[up] - resting))
  })
  expect(hop).toBeLessThan(0.005)
  expect(body.translation()).toMatchObject({
    x: expect.closeTo(40, 1),
    [up === 'z' ? 'y' : 'z']: expect.closeTo(8.7, 1),
  })
})

test.each(['y', 'z'])('with %s up, rising ground lifts what rests on it, and nothing else', async (up) => {
  const { world, landscape, box, addBody, run, physics, point } = await createField({ up, heightAt: (u) => u * 0.05 })
  const stack = [0.6, 1.6, 2.6].map((h) => addBody(crate(), 0, 0.2 - h / 10, h))
  const walker = addBody(ball(), 5, 5, 0.77, RigidBodyDesc.kinematicPositionBased())
  const inCave = addBody(ball(), -5, -5, -4, RigidBodyDesc.dynamic().setGravityScale(0))
  const onRoof = addBody(crate(), -5, 5, 9)
  physics.createCollider(Object.assign(crate(), { translation: point(-5, 5, 8) }))
  await run(200)
  const bodies = [...stack, walker, inCave, onRoof]
  const before = bodies.map((body) => body.translation()[up])
  await editLandscape(world, landscape, box(-10, -10, 10, 10), (height) => height + 3)
  await run(1)
  const rises = () => bodies.map((body, i) => body.translation()[up] - before[i])
  const right = [3, 3, 3, 3, 0, 0].map((rise) => expect.closeTo(rise, 1))
  expect(rises()).toEqual(right)
  await run(100)
  expect(rises()).toEqual(right)
})

test('bodies wait without their ground, joined ones together, and go on as they went', async () => {
  const { addBody, run, moveTo, player, point, physics } = await createField({ ground: (desc) => desc.setFriction(0) })
  const [front, back] = [0, -3].map((u) =>
    addBody(ball().setFriction(0), u, 0, 0.5, RigidBodyDesc.dynamic().setGravityScale(2)),
  )
  physics.createImpulseJoint(
    RAPIER.JointData.fixed(point(-3, 0), front.rotation(), point(0, 0), front.rotation()),
    front,
    back,
    true,
  )
  const early = addBody(crate(), 300, 0, 5)
  const balloon = addBody(ball(), 500, 0, 5, RigidBodyDesc.dynamic().setGravityScale(0).setLinvel(0, 1, 0))
  for (const body of [front, back]) body.setLinvel(point(30, 0), true)
  await run(300)
  const waitsAt = front.translation()
  expect([waitsAt.x - back.translation().x, waitsAt.y, early.translation().y]).toEqual(
    [3, 0.5, 5].map((value) => expect.closeTo(value, 1)),
  )
  expect([waitsAt.x < 100, balloon.translation().y]).toEqual([true, expect.closeTo(10, 1)])
  moveTo(player, point(110, 0))
  await run(30)
  expect([front.linvel().x, front.gravityScale(), front.translation().x > waitsAt.x]).toEqual([
    expect.closeTo(30, 1),
    2,
    true,
  ])
  moveTo(player, point(300, 0))
  await run(200)
  expect(early.translation().y).toBeCloseTo(0.5, 1)
})

test('a body falls off the edge of a bounded land, and none waits once the colliders are gone', async () => {
  const { world, addBody, run, colliders } = await createField({ land: { extent: [-20, 0, -20, 500, 0, 20] } })
  const [beside, far] = [addBody(ball(), -25, 0, 1), addBody(ball(), 400, 0, 1)]
  await run(60)
  expect([beside.translation().y < -3, far.isEnabled()]).toEqual([true, false])
  removeEntity(world, colliders)
  expect([far.isEnabled(), far.gravityScale()]).toEqual([true, 1])
})

test('a world from a snapshot holds no stale ground, and its waiting bodies go on', async () => {
  const field = await createField()
  const { world, addBody, run, landscape, box, moveTo, player, point } = field
  const [near, far] = [addBody(crate(), 15, 15, 0.5), addBody(crate(), 300, 0, 2)]
  const own = field.physics.createCollider(crate().setTranslation(0, 9, 0))
  await run(100)
  const count = field.physics.colliders.len()
  field.physics = RAPIER.World.restoreSnapshot(field.physics.takeSnapshot())
  removeEntity(world, field.colliders)
  const colliders = field.attach()
  await editLandscape(world, landscape, box(10, 10, 20, 20), () => -3)
  await run(150)
  const heightOf = ({ handle }) => field.physics.getRigidBody(handle).translation().y
  expect([field.physics.colliders.len(), heightOf(near)]).toEqual([count, expect.closeTo(-2.5, 1)])
  moveTo(player, point(300, 0))
  await run(150)
  shiftOrigin(world, colliders, point(300, 0))
  expect([heightOf(far), field.physics.getCollider(own.handle).translation().x]).toEqual([expect.closeTo(0.5, 1), -300])
})

test.each([0.05, 30])('40 km out, a body at %f m/s goes as far as at the origin', async (speed) => {
  const distances = []
  for (const out of [0, 40_000]) {
    const origin = { x: out, y: 0, z: out }
    const { addBody, run } = await createField({ at: [out, out], origin, ground: (desc) => desc.setFriction(0) })
    const body = addBody(
      ball().setFriction(0),
      -30,
      3.3,
      0.5,
      RigidBodyDesc.dynamic().setCanSleep(false).setLinvel(speed, 0, 0),
    )
    await run(120)
    distances.push(body.translation().x + 30)
    expect(body.translation().y).toBeCloseTo(0.5, 1)
  }
  expect(distances[1] / distances[0]).toBeCloseTo(1, 3)
  expect(distances[1] / (speed * 2)).toBeCloseTo(1, 1)
})

test('a car drives 60 km with shiftOrigin, and feels no jolt', async () => {
  const { world, physics, addBody, step, moveTo, player, colliders, errors } = await createField()
  const chassis = addBody(
    ColliderDesc.cuboid(2, 0.3, 1).setMass(1000),
    0,
    0.3,
    0.9,
    RigidBodyDesc.dynamic().setCanSleep(false),
  )
  const car = physics.createVehicleController(chassis)
  for (const x of [-1.5, 1.5])
    for (const z of [-1, 1]) {
      car.addWheel({ x, y: 0, z }, { x: 0, y: -1, z: 0 }, { x: 0, y: 0, z: 1 }, 0.6, 0.4)
      car.setWheelSuspensionStiffness(car.numWheels() - 1, 30)
    }
  let [origin, shifts, worst, last] = [0, 0, 0, undefined]
  for (let frame = 0; origin < 60_000 && frame < 80_000; frame++) {
    chassis.setLinvel({ ...chassis.linvel(), x: 60, z: 0 }, true)
    car.updateVehicle(1 / 60, RAPIER.QueryFilterFlags.EXCLUDE_DYNAMIC)
    physics.step()
    const { x, y, z } = chassis.translation()
    if (frame > 600) worst = Math.max(worst, Math.abs(y - last.y), Math.abs(origin + x - last.x - 1))
    last = { x: origin + x, y }
    if (x > 500) {
      origin += 500.25
      shifts++
      shiftOrigin(world, colliders, { x: origin, y: 0, z: 0 })
    }
    if (frame % 3 > 0) continue
    moveTo(player, { x: last.x, y, z })
    await step()
  }
  expect([shifts, errors]).toEqual([120, []])
  expect(worst).toBeLessThan(0.002)
}, 120_000)

test('shiftOrigin changes nothing for a stack, a body in flight, a moving platform or one that waits', async () => {
  const ends = []
  for (const shift of [0, 1000.3]) {
    const { world, colliders, addBody, run } = await createField()
    const stack = [0.5, 1.5, 2.5].map((h) => addBody(crate(), 3, 3, h, RigidBodyDesc.dynamic().setCanSleep(false)))
    const platform = addBody(crate(), -9, 0, 3, RigidBodyDesc.kinematicPositionBased())
    const bodies = [...stack, platform, addBody(ball(), 9, 9, 60), addBody(ball(), 400, 0, 5)]
    await run(60)
    platform.setNextKinematicTranslation({ x: -8, y: 3, z: 0 })
    if (shift) shiftOrigin(world, colliders, { x: shift, y: 0, z: 0 })
    await run(3)
    ends.push(bodies.flatMap((body) => [body.translation().x + shift, body.translation().y, body.linvel().y]))
  }
  expect(ends[1]).toEqual(ends[0].map((value) => expect.closeTo(value, 2)))
})

test('a collider tells what it stands for', async () => {
  const plants = { pine: () => ColliderDesc.cuboid(0.2, 9, 0.2) }
  const { world, physics, landscape, settle, run } = await createField({ up: 'z', plants })
  addScatter(world, landscape, PINE)
  await settle()
  const own = physics.createCollider(ball().setTranslation(0, 0, 50))
  await run(1)
  const ownerAt = ({ x, y }, z) =>
    ownerOfCollider(world, physics.castRay(new RAPIER.Ray({ x, y, z }, { x: 0, y: 0, z: -1 }), 99, true).collider)
  const [plant] = findPlants(world, { at: { x: 9, y: 9 }, radius: 20 })
  expect([ownerAt(plant, 20), ownerAt({ x: plant.x + 0.5, y: plant.y }, 20)]).toEqual([{ plant }, { landscape }])
  expect(ownerOfCollider(world, own)).toBeUndefined()
})

test('bad options are refused with the value and the fix', async () => {
  const { world, physics, landscape, colliders } = await createField()
  const attach = (options) => () =>
    attachRapier(world, physics, { rapier: RAPIER, landscape, kind: 'more', ...options })
  expect(attach({ rapier: { ...RAPIER, HeightFieldFlags: undefined } })).toThrow(/version of Rapier.*Use 0\./)
  expect(attach({ origin: { x: 5, y: 0, z: 0 } })).toThrow(/origin must be \[0, 0, 0\].*\[5, 0, 0\]/)
  expect(attach({ props: { house: 3 } })).toThrow(/props\["house"\] must be a function/)
  expect(() => shiftOrigin(world, colliders, { x: NaN, y: 0, z: 0 })).toThrow(/x of the origin.*NaN/)
  expect(() => shiftOrigin(world, landscape, { x: 0, y: 0, z: 0 })).toThrow(/entity from attachRapier/)
})
