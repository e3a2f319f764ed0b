import { removeEntity, setComponent } from 'bitecs'
import fc from 'fast-check'
import {
  addCluster,
  addViewer,
  clusterCull,
  componentsOf,
  drawBatch,
  drawSlots,
  InstanceSet,
  raycastClusters,
  Viewpoint,
} from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { Box3, Ray, Vector3 } from 'three'
import { expect, test } from 'vitest'
import { buildInstances } from '../../src/kernels/clusters/instance-build.ts'
import { listOf, look } from '../support/geometry.ts'
import { seeded } from '../support/random.ts'

const LEVELS = { lodDistances: [40, 90, 200, 400], lodKeep: [1, 1, 1 / 4, 1 / 16] }
const SHAPE = { layout: 'point', box: [-1, -1, 0, 1, 1, 4] }
const plantOf = (random) => [random() * 100, random() * 100, random() * 5, random.between(0.5, 2), 0]

function createForest(random, options, count = 1500) {
  const { world, errors } = createTestWorld()
  const sets = new Map()
  for (let i = 0; i < 9; i++) {
    const transforms = Array.from({ length: count }, () => plantOf(random)).flat()
    const set = new InstanceSet({
      ...SHAPE,
      ...LEVELS,
      ...options,
      transforms,
      origin: { x: (i % 3) * 100, y: Math.floor(i / 3) * 100 },
    })
    sets.set(addCluster(world, set, { batch: 'pine' }), set)
  }
  const living = () =>
    [...sets].flatMap(([eid, set]) =>
      Array.from(set.slots.entries()).flatMap(([handle, slot]) => {
        if (slot < 0) return []
        const [u, v, z, scale] = set.transforms.subarray(slot * 5)
        const [x, y] = [u + set.origin.x, v + set.origin.y]
        return {
          eid,
          handle,
          slot,
          scale,
          centre: [x, y, z + scale * 2],
          box: [x - scale, y - scale, z, x + scale, y + scale, z + scale * 4],
        }
      }),
    )
  const edit = () => {
    const set = [...sets.values()][random.int(sets.size)]
    for (let i = random.int(70); i > 0; i--) set.remove(random.int(count)) && set.add(plantOf(random))
  }
  return { world, errors, sets, living, edit }
}

function listed(world, lod, viewer) {
  const [list, names] = [listOf(drawBatch(world, 'pine', lod, viewer)), []]
  for (let i = 0; i < list.length; i += 4)
    for (let k = 0; k < list[i + 2]; k++) names.push(list[i] * 1e5 + list[i + 1] + k * list[i + 3])
  return names
}

test('a batch lists all that is in view, once, and exact slots equal brute force, for every viewer', () => {
  const check = (seed, lodFade, lodBy) => {
    const random = seeded(seed)
    const { world, sets, living, edit } = createForest(random, { lodFade, lodBy })
    const viewpoints = [0, 1, 2].map(() => new Viewpoint())
    const viewers = viewpoints.map((viewpoint, i) => addViewer(world, viewpoint, { detail: i === 2 }))
    let views = []
    for (let round = 0; round < 4; round++) {
      if (round !== 2)
        views = viewpoints.map((viewpoint) =>
          look([random.between(-200, 500), random() * 300, 20], [random() * 300, random() * 300, 0], { viewpoint }),
        )
      edit()
      clusterCull(world)
      const all = living()
      const alive = new Set(all.map(({ eid, slot }) => eid * 1e5 + slot))
      for (const [v, viewer] of viewers.entries()) {
        const { eye } = views[v === 2 ? 2 : 0]
        const seen = all.filter(({ box }) => views[v].sees(box))
        const names = LEVELS.lodKeep.map((_, lod) => listed(world, lod, viewer))
        const levels = names.map((list) => new Set(list))
        expect(levels.map(({ size }) => size)).toEqual(names.map(({ length }) => length))
        expect(names.flat().every((name) => alive.has(name))).toBe(true)
        if (!lodFade) expect(new Set(names.flat()).size).toBe(names.flat().length)
        for (const [lod, limit] of LEVELS.lodDistances.entries()) {
          const wanted = seen
            .filter(({ centre, scale, slot }) => {
              const distance = Math.hypot(...centre.map((along, i) => along - eye[i])) / (lodBy === 'size' ? scale : 1)
              return (
                distance <= limit &&
                distance > (LEVELS.lodDistances[lod - 1] ?? 0) * (1 - lodFade) &&
                (slot * LEVELS.lodKeep[lod]) % 1 === 0
              )
            })
            .map(({ eid, slot }) => eid * 1e5 + slot)
          const exact = [...sets.keys()].flatMap((eid) =>
            listOf(drawSlots(world, eid, lod, viewer)).map((slot) => eid * 1e5 + slot),
          )
          expect(exact.sort().join()).toBe(wanted.sort().join())
          // With a fade each level has all that it can show, so a camera that sways over a node's limit changes nothing seen.
          const candidates = lodFade ? [levels[lod]] : levels.slice(0, lod + 1)
          expect(wanted.filter((name) => !candidates.some((level) => level.has(name)))).toEqual([])
        }
      }
    }
  }
  fc.assert(fc.property(fc.nat(), fc.constantFrom(0, 0.2), fc.constantFrom('distance', 'size'), check), { numRuns: 10 })
})

test('a thinned level is an even sample of the one before', () => {
  const { world, living } = createForest(seeded(1), { lodDistances: [1, 1e4], lodKeep: [1, 1 / 16] }, 8000)
  addViewer(world, look([150, 149, 900], [150, 150, 0]).viewpoint)
  clusterCull(world)
  const names = new Set(listed(world, 1))
  const squares = new Array(36).fill(0)
  for (const { eid, slot, centre } of living())
    if (names.has(eid * 1e5 + slot)) squares[Math.floor(centre[0] / 50) * 6 + Math.floor(centre[1] / 50)]++
  expect(names.size).toBe(4500)
  // Chance alone would stray by 11 in the mean.
  expect(Math.max(...squares.map((count) => Math.abs(count - 125)))).toBeLessThan(14)
})

test('raycastClusters equals brute force, before any cull and after edits', () => {
  const random = seeded(2)
  const { world, living, edit } = createForest(random, {}, 300)
  let hits = 0
  for (let round = 0; round < 80; round++) {
    if (round % 4 === 3) edit()
    if (round % 16 === 15) clusterCull(world)
    const from = new Vector3(random.between(-50, 350), random.between(-50, 350), 15)
    const ray = new Ray(from, new Vector3(random.between(-1, 1), random.between(-1, 1), -random() / 4).normalize())
    const distances = living().map((plant) => ({
      ...plant,
      distance: ray.intersectBox(new Box3().setFromArray(plant.box), new Vector3())?.distanceTo(from) ?? Infinity,
    }))
    const first = distances.reduce((a, b) => (b.distance < a.distance ? b : a))
    const wanted =
      first.distance <= 120
        ? { cluster: first.eid, handle: first.handle, distance: expect.closeTo(first.distance, 6) }
        : undefined
    expect(raycastClusters(world, from, ray.direction, { maxDistance: 120 })).toEqual(wanted)
    hits += +!!wanted
  }
  expect(hits).toBeGreaterThan(15)
})

test('a batch follows removals and setComponent, and refuses a cluster with other levels', () => {
  const { world, sets } = createForest(seeded(3), {}, 50)
  const { Cluster } = componentsOf(world)
  const [first, second] = sets.keys()
  const clustersDrawn = () =>
    new Set([0, 1, 2, 3].flatMap((lod) => listed(world, lod)).map((name) => Math.floor(name / 1e5))).size
  addViewer(world, look([150, 149, 300], [150, 150, 0]).viewpoint)
  clusterCull(world)
  removeEntity(world, first)
  expect(clustersDrawn()).toBe(8)
  setComponent(world, second, Cluster, { batch: 'oak' })
  clusterCull(world)
  expect([clustersDrawn(), drawBatch(world, 'oak', 3).count > 0, drawBatch(world, 'elm').count]).toEqual([7, true, 0])
  expect(() => addCluster(world, new InstanceSet({ ...SHAPE, transforms: [] }), { batch: 'pine' })).toThrow(
    /lodDistances.*"pine"/,
  )
  for (const lodKeep of [[1], [1, 0.3, 0.25, 0.25], [0.5, 1, 1, 1], [1, 1, 1, 0]])
    expect(() => new InstanceSet({ ...SHAPE, ...LEVELS, lodKeep, transforms: [] })).toThrow(/lodKeep/)
})

test.each([1, 0.5])('with the density %d, a set that churns does not grow', (density) => {
  const set = new InstanceSet({ ...SHAPE, transforms: new Float32Array(500), density })
  for (let i = 0; i < 5000; i++) {
    expect([set.remove(i % 100), set.has(i % 100), set.add([i, 0, 0, 1, 0]), set.has(i % 100)]).toEqual([
      true,
      false,
      i % 100,
      true,
    ])
    if (set.needsRebuild) set.rebuild()
  }
  expect(set.slots.length).toBe(100)
})

test('a large set goes to its builder in slices, edits meanwhile are kept, and a builder that failed is used again', async () => {
  const random = seeded(4)
  const { world, errors } = createTestWorld()
  const set = new InstanceSet({ ...SHAPE, transforms: new Float32Array(120_000 * 5).map(() => random() * 100) })
  const wanted = new Map()
  let calls = 0
  const builder = {
    rebuildInstances: async (source) => (++calls === 1 ? Promise.reject(new Error('died')) : buildInstances(source)),
  }
  addCluster(world, set, { builder })
  const move = (count) => {
    for (let i = 0; i < count; i++) {
      const [handle, x] = [random.int(120_000), random.int(1000)]
      set.move(handle, [x, 0, 0, 1, 0])
      wanted.set(handle, x)
    }
  }
  for (const round of [0, 1]) {
    const { tree } = set
    move(8000)
    clusterCull(world)
    expect(calls).toBe(round)
    while (set.tree === tree) {
      move(5)
      await new Promise((resolve) => setTimeout(resolve))
      clusterCull(world)
    }
  }
  expect([calls, errors.length, set.count]).toEqual([2, 1, 120_000])
  expect([...wanted].filter(([handle, x]) => set.transforms[set.slots[handle] * 5] !== x)).toEqual([])
})

test('an occlusion test cannot run the cull again', () => {
  const { world, errors } = createTestWorld()
  const set = new InstanceSet({ ...SHAPE, transforms: new Float32Array(10_000).fill(1) })
  addCluster(world, set, { occluded: () => !clusterCull(world) })
  addViewer(world, look([-50, 0, 0], [0, 0, 0]).viewpoint)
  clusterCull(world)
  expect(errors).toHaveLength(16)
})
