import { readFileSync } from 'node:fs'
import RAPIER from '@dimforge/rapier3d-compat'
import { removeEntity } from 'bitecs'
import * as near from 'nearlands'
import { heightmapSource } from 'nearlands/formats'
import { createTestWorld } from 'nearlands/testing'
import { Ray, Vector3 } from 'three'
import { expect, test } from 'vitest'
import { createLand, mountains, sourceOf } from '../support/landscape.ts'
import { seeded } from '../support/random.ts'

const DOWN = { x: 0, y: 0, z: -1 }

test('an edit shows at once and at every level, cracks nothing, and outlasts unloading and a save', async () => {
  const options = { extent: [0, 0, 0, 4096, 4096, 0], reach: 4000 }
  const kit = createLand(options)
  const { world, land, box } = kit
  kit.aim(500, 500, mountains(500, 500) + 20)
  await kit.settle()
  await near.editLandscape(world, land, box(400, 400, 700, 700), (height) => height + 50)
  await near.editLandscape(world, land, box(490, 490, 510, 510), () => 333)
  await near.editLandscape(world, land, box(520, 520, 524, 524), () => NaN)
  const check = (other) => {
    expect(near.heightAt(other, { x: 500, y: 500 })).toBeCloseTo(333, 3)
    expect(near.heightAt(other, { x: 530, y: 500 })).toBeCloseTo(mountains(530, 500, 1) + 50, 3)
    expect([
      near.heightAt(other, { x: 522, y: 522 }),
      near.raycastTerrain(other, { x: 522, y: 522, z: 900 }, DOWN),
    ]).toEqual([NaN, undefined])
  }
  const detector = near.addDetector(world, { at: { x: 500, y: 500 }, radius: 50, kinds: ['landscape'] })
  await kit.settle()
  check(world)
  const inner = kit
    .surface()
    .openEdges()
    .filter(([[u, v]]) => u % 4096 !== 0 && v % 4096 !== 0)
  expect(inner.filter(([[u, v]]) => Math.abs(u - 522) > 3 || Math.abs(v - 522) > 3)).toEqual([])
  expect(inner.length).toBeGreaterThan(10)
  removeEntity(world, detector)

  kit.aim(4000, 4000, 3000)
  await kit.settle()
  expect(near.heightAt(world, { x: 608, y: 608 }, 'drawn') - mountains(608, 608, 16)).toBeGreaterThan(40)
  const save = JSON.parse(JSON.stringify(near.saveState(world)))
  for (const when of ['before', 'after']) {
    const other = createTestWorld()
    if (when === 'before') near.loadState(other.world, save)
    if (when === 'before') expect(near.saveState(other.world)).toEqual(save)
    near.addLandscape(other.world, { heights: sourceOf(mountains), ...options })
    near.addDetector(other.world, { at: { x: 500, y: 500 }, radius: 50, kinds: ['landscape'] })
    await other.settle()
    if (when === 'after') near.loadState(other.world, save)
    check(other.world)
  }
})

test('the version 2 fixture opens whole, and is what those edits write; a save follows what was edited', async () => {
  const fixture = JSON.parse(readFileSync(new URL('../fixtures/save-v2.json', import.meta.url), 'utf8'))
  const flat = () => createLand({ heights: sourceOf(() => 10) })
  const kit = flat()
  await near.editLandscape(kit.world, kit.land, kit.box(-500, -500, 500, 500), (height, { x, y }) =>
    y !== 4 ? height : x === 3 ? 7.5 : x === 4 ? NaN : height,
  )
  expect(near.saveState(kit.world)).toEqual({ ...fixture, version: 4, scatters: [] })
  const other = flat()
  near.loadState(other.world, fixture)
  other.aim(3, 4, 12)
  await other.settle()
  expect([2.9, 4].map((x) => near.heightAt(other.world, { x, y: 4 }))).toEqual([7.75, NaN])
  expect(near.saveState(other.world)).toEqual({ ...fixture, version: 4 })
  await near.editLandscape(kit.world, kit.land, kit.box(0, 0, 9, 9), (_height, { z }) => z)
  expect(near.saveState(kit.world).landscapes).toEqual([])
})

test('a bad edit changes nothing, and one where the source has nothing fine still shows', async () => {
  const kit = createLand({ heights: (grid) => (grid.level < 3 ? undefined : sourceOf(() => 10)(grid)) })
  const { world, land, box } = kit
  await expect(near.editLandscape(world, land, box(0, 0, 9, 9), (_, { x }) => (x < 5 ? 0 : undefined))).rejects.toThrow(
    /edit at \(5, 0, 10\)/,
  )
  await expect(near.editLandscape(world, land, box(0, 0, 1e4, 1e4), () => 0)).rejects.toMatchObject({ reason: 'limit' })
  expect(near.saveState(world).landscapes).toEqual([])
  await near.editLandscape(world, land, box(3, 3, 3, 3), (height) => height - 4)
  kit.aim(0, 0, 20)
  await kit.settle()
  expect([3, 5].map((x) => near.heightAt(world, { x, y: 3 }, 'drawn'))).toEqual([6, 10])
})

test.each(['z', 'y'])('rays, normals and occlusion agree with the triangles: %s up', async (up) => {
  const kit = createLand(
    { extent: [0, 0, 0, 96, 80, 80], heights: sourceOf((u, v) => mountains(u * 9, v * 9) / 4) },
    { up, pixelError: 0.001 },
  )
  const { world, point, viewpoint } = kit
  await near.editLandscape(world, kit.land, kit.box(70, 60, 80, 70), () => NaN)
  kit.aim(5, 5, mountains(45, 45) / 4 + 2)
  await kit.settle()
  const triangles = []
  kit
    .surface()
    .forEachTriangle((...corners) => triangles.push(corners.map((corner) => new Vector3().copy(point(...corner)))))
  const random = seeded(8)
  const spot = () => new Vector3().copy(point(random.between(-9, 105), random.between(-9, 90), random.between(-40, 40)))
  const nearest = (ray) =>
    Math.min(
      ...triangles.map(
        ([a, b, c]) => ray.intersectTriangle(a, b, c, false, new Vector3())?.distanceTo(ray.origin) ?? Infinity,
      ),
    )
  const [outcomes, eye] = [new Set(), new Vector3(...viewpoint.eye)]
  for (let i = 0; i < 120; i++) {
    const ray = new Ray(spot()).lookAt(spot())
    const [hit, distance] = [near.raycastTerrain(world, ray.origin, ray.direction), nearest(ray)]
    expect(hit?.distance ?? Infinity).toBeCloseTo(distance, 3)
    if (hit) {
      const normal = near.normalAt(world, hit)
      const slope = (near.heightAt(world, { ...hit, x: hit.x + 1e-6 }) - hit[up]) / 1e-6
      expect(-normal.x / normal[up]).toBeCloseTo(slope, 2)
    }
    const target = spot()
    const hidden = near.hiddenByTerrain(
      world,
      [...target.clone().subScalar(0.3), ...target.clone().addScalar(0.3)],
      viewpoint,
    )
    if (hidden) expect(nearest(new Ray(eye).lookAt(target))).toBeLessThan(eye.distanceTo(target))
    outcomes.add(`hit ${Boolean(hit)}`).add(`hidden ${hidden}`)
  }
  expect(outcomes.size).toBe(4)
})

test.each(['z', 'y'])('Rapier gets the same surface to a millimetre: %s up', async (up) => {
  await RAPIER.init()
  const kit = createLand({ spacing: 1.5 }, { up })
  const { world, point } = kit
  near.addDetector(world, { at: point(-20, 40), radius: 90, kinds: ['landscape'] })
  await near.editLandscape(world, kit.land, kit.box(-30, 30, -10, 50), (height, { x }) => height + (x % 3))
  await kit.settle()
  const { rows, columns, heights, scale, position, rotation } = await near.heightfieldOf(
    world,
    kit.land,
    kit.box(-61, 11, 20, 66),
  )
  const physics = new RAPIER.World({ x: 0, y: 0, z: 0 })
  const ground = physics.createCollider(
    RAPIER.ColliderDesc.heightfield(rows, columns, heights, scale)
      .setTranslation(position.x, position.y, position.z)
      .setRotation(rotation),
  )
  const random = seeded(2)
  for (let i = 0; i < 300; i++) {
    const from = point(random.between(-61, 20), random.between(11, 66), 200)
    const depth = ground.castRay(new RAPIER.Ray(from, point(0, 0, -1)), 1000, true)
    expect(Math.abs(200 - depth - near.heightAt(world, from))).toBeLessThan(0.001)
  }
})

test.each(['z', 'y'])('a heightmap is a source, with its edges as the extent: %s up', async (up) => {
  const map = {
    width: 70,
    height: 41,
    cellSize: { x: 3.3, y: 3.3 },
    heights: Array.from({ length: 70 * 41 }, (_, at) => at),
  }
  const kit = createLand(heightmapSource(map, { heightScale: 2 }), { up })
  near.addDetector(kit.world, { at: kit.point(0, 0), radius: 500, kinds: ['landscape'] })
  await kit.settle()
  const at = (column, row) => near.heightAt(kit.world, kit.point(column * 3.3, row * 3.3))
  expect([at(0, 0), at(69, 40), at(32, 33), at(69.1, 0), at(0, -0.1)].map(Math.round)).toEqual([
    0,
    5738,
    4684,
    NaN,
    NaN,
  ])
  expect(kit.errors).toEqual([])
})
