import { query } from 'bitecs'
import {
  addDetector,
  addGroundTexture,
  addPlant,
  addScatter,
  addStamp,
  componentsOf,
  editLandscape,
  findPlants,
  heightAt,
  loadState,
  normalAt,
  observeChanges,
  progressOf,
  removePlant,
  saveState,
  tuneNearlands,
} from 'nearlands'
import { Matrix4, Quaternion, Vector3 } from 'three'
import { expect, test } from 'vitest'
import { createLand, PINE, plantsOf } from '../support/landscape.ts'
import { seeded } from '../support/random.ts'

async function wood(options = {}, worldOptions = {}, save = undefined) {
  const kit = createLand({ reach: 500 }, worldOptions)
  if (save) loadState(kit.world, JSON.parse(JSON.stringify(save)))
  const scatter = addScatter(kit.world, kit.land, { ...PINE, scale: [0.5, 2], ...options })
  const player = kit.addEntityAt(kit.point(0, 0))
  addDetector(kit.world, { follow: player, radius: 150, kinds: ['landscape', 'pine'] })
  await kit.settle()
  const go = (u) => {
    kit.moveTo(player, kit.point(u, 0))
    return kit.settle()
  }
  return { ...kit, scatter, go, near: (radius = 100) => findPlants(kit.world, { at: kit.point(0, 0), radius }) }
}
const ids = (plants) => plants.map(({ id }) => id)

test('findPlants lists what brute force does, nearest first', async () => {
  const { world } = await wood()
  const [random, all] = [seeded(3), plantsOf(world)]
  for (let i = 0; i < 50; i++) {
    const [x, y, radius, limit] = [
      random.between(-90, 90),
      random.between(-90, 90),
      random.between(0, 60),
      random.int(99),
    ]
    const away = (plant) => Math.hypot(plant.x - x, plant.y - y)
    const right = all.filter((plant) => away(plant) <= radius).sort((a, b) => away(a) - away(b))
    const found = findPlants(world, { at: { x, y }, radius, limit, batches: ['pine'] })
    expect(found.map(({ x, y, z }) => [x, y, z])).toEqual(right.slice(0, limit).map(({ x, y, z }) => [x, y, z]))
  }
  expect(() => findPlants(world, { at: { x: 0, y: 0 }, radius: 1, batches: ['oak'] })).toThrow(
    /\("pine"\), but is "oak"/,
  )
})

test.each([
  ['z', {}],
  ['y', { lean: 0.5 }],
  ['z', { height: [9e3, 1e4] }],
])('with %s up and %j, added and removed plants outlast unloading and a save', async (up, options) => {
  const { world, scatter, point, near, go, errors, step } = await wood(options, { up })
  const [random, model, heard] = [seeded(7), new Map(near().map((plant) => [plant.id, plant])), []]
  observeChanges(world, ({ type }) => heard.push(type))
  for (let round = 0; round < 60; round++) {
    if (round % 15 === 7) await go(round % 2 ? 5000 : 0)
    const victim = random() < 0.5 && random.pick([...model.values()].slice(-20))
    if (victim && model.delete(victim.id))
      expect([removePlant(world, victim), removePlant(world, victim)]).toEqual([true, false])
    else {
      const plant = addPlant(world, scatter, { ...point(random.int(9) * 7 - 30, random.int(3)), scale: 3, turn: 1 })
      model.set(plant.id, plant)
    }
    heard.length = 0
    await step()
    expect(heard).toContain('plants')
  }
  await go(0)
  const again = await wood(options, { up }, saveState(world))
  for (const found of [near(), again.near()]) {
    expect(ids(found).sort()).toEqual([...model.keys()].sort())
    for (const plant of found) {
      expect(plant[up]).toBeCloseTo(heightAt(world, plant), 2)
      expect([plant.scale, plant.turn]).toEqual(
        ['scale', 'turn'].map((name) => expect.closeTo(model.get(plant.id)[name], 3)),
      )
    }
  }
  expect([errors, saveState(again.world)]).toEqual([[], saveState(world)])
  expect(() => removePlant(world, { scatter, id: 'oak:1,2' })).toThrow(/gave for "pine", but is "oak:1,2"/)
  expect(() => addPlant(world, scatter, { ...point(0, 0), scale: 0 })).toThrow(/scale must be/)
})

test('a plant can be added in a clearing, and a stamp refuses a name that no scatter has', async () => {
  const { world, land, scatter, point, step } = await wood()
  const clearing = { points: [point(0, 0)], width: 60, heights: 'keep' }
  const before = addPlant(world, scatter, point(1, 2))
  addStamp(world, land, { ...clearing, clear: ['pine'] })
  const after = addPlant(world, scatter, point(5, 2))
  await step()
  expect(ids(findPlants(world, { at: point(0, 0), radius: 29 }))).toEqual([before.id, after.id])
  expect(() => addStamp(world, land, { ...clearing, clear: ['pnie'] })).toThrow(/clear.*"pine".*"pnie"/)
  addGroundTexture(world, land, { name: 'soil' })
  expect(() => addStamp(world, land, { ...clearing, paint: { siol: [1, 0, 0, 0] } })).toThrow(/paint.*"soil".*"siol"/)
})

test('accept is asked once about each foot, a slice at a time, and renames none', async () => {
  const [plain, asked] = [await wood(), []]
  const accept = ({ x, y, z }) => asked.push(`${x},${y},${z}`) > 0 && Math.abs(y) > 4
  const { world, near, step, scatter, go } = await wood({ accept })
  expect(near()).toEqual(plain.near().filter(({ y }) => Math.abs(y) > 4))
  expect([new Set(asked).size, saveState(world).scatters]).toEqual([asked.length, []])
  expect(new Set(asked.map((foot) => foot.split(',', 2).join())).size).toBe(plantsOf(plain.world).length)
  await go(5000)
  tuneNearlands(world, { budget: { ms: 0 } })
  const before = asked.length
  addDetector(world, { at: { x: 0, y: 0 }, radius: 1, kinds: ['pine'] })
  // The first frame is for the ground.
  for (let i = 0; i < 6; i++) await step()
  expect([asked.length - before, progressOf(world, scatter).done]).toEqual([5 * 16, false])
})

test('an accept that throws is reported, and the world settles', async () => {
  const { errors, near } = await wood({ accept: (point) => point.no() })
  expect([errors.length > 0, near()]).toEqual([true, []])
})

test.each(['z', 'y'])('with %s up, a plant takes its share of the slope, also after an edit', async (up) => {
  const [upright, { world, land, near, box, point, settle }] = [
    await wood({}, { up }),
    await wood({ lean: 0.5 }, { up }),
  ]
  expect(ids(near())).toEqual(ids(upright.near()))
  await editLandscape(world, land, box(-20, -20, 20, 20), (_, { x }) => x)
  addStamp(world, land, { points: [point(40, 0, 5)], width: 20 })
  await settle()
  const { Cluster } = componentsOf(world)
  const axis = new Vector3().copy(point(0, 0, 1))
  const turns = new Map(upright.near().map(({ x, turn }) => [x, turn]))
  let checked = 0
  for (const { transforms, origin, slotCount } of Array.from(
    query(world, [Cluster]),
    (eid) => Cluster.instances[eid],
  )) {
    for (let slot = 0; slot < slotCount; slot++) {
      const [foot, rotation] = [new Vector3(), new Quaternion()]
      new Matrix4().fromArray(transforms, slot * 16).decompose(foot, rotation, new Vector3())
      if (!turns.has(foot.add(origin).x)) continue
      const whole = new Quaternion().setFromUnitVectors(axis, new Vector3().copy(normalAt(world, foot)))
      const right = new Quaternion()
        .slerp(whole, 0.5)
        .multiply(new Quaternion().setFromAxisAngle(axis, turns.get(foot.x)))
      expect(rotation.normalize().angleTo(right)).toBeLessThan(0.01)
      checked++
    }
  }
  expect(checked).toBeGreaterThan(400)
})
