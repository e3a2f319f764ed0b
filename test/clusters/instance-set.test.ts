import { entityExists, removeEntity } from 'bitecs'
import fc from 'fast-check'
import {
  addCluster,
  addViewer,
  clusterCull,
  componentsOf,
  drawRanges,
  drawSlots,
  IdList,
  InstanceSet,
  Viewpoint,
} from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { Box3, Matrix4, Quaternion, Vector3 } from 'three'
import { expect, test } from 'vitest'
import { buildInstances } from '../../src/kernels/clusters/instance-build.ts'
import { gapTo, listOf, look, slotsOf, sorted } from '../support/geometry.ts'
import { seeded } from '../support/random.ts'

const BOX = [-1, -0.5, 0, 2, 0.5, 4]
const LODS = [30, 70, 140]
const pointOf = (r) =>
  [r.between(-120, 120), r.between(-120, 120), r.between(-20, 20), r.between(0.5, 2), r() * 7].map(Math.fround)
const matrixOf = ([x, y, z, scale, turn], up) =>
  new Matrix4().compose(
    new Vector3(x, y, z),
    new Quaternion().setFromAxisAngle(new Vector3(0, +(up === 'y'), +(up === 'z')), turn),
    new Vector3(scale, scale, scale),
  )
const forestOf = (count, options) => {
  const random = seeded(count)
  return new InstanceSet({
    transforms: Array.from({ length: count }, () => pointOf(random)).flat(),
    layout: 'point',
    box: BOX,
    ...options,
  })
}

/** A builder whose rebuilds finish on command. */
function slowBuilder() {
  const waiting = []
  const rebuildInstances = (source) => new Promise((resolve) => waiting.push(() => resolve(buildInstances(source))))
  const finish = async () => {
    waiting.shift()?.()
    await new Promise(setImmediate)
  }
  return { rebuildInstances, waiting, finish }
}

test('culls, detail levels and nearby instances equal brute force through edits and rebuilds', async () => {
  const check = async (seed, count, layout, up, density) => {
    const random = seeded(seed)
    const floats = (point) => (layout === 'point' ? point : matrixOf(point, up).elements)
    const model = new Map(Array.from({ length: count }, (_, handle) => [handle, pointOf(random)]))
    const origin = { x: 8, y: 16, z: 0 }
    const options = { layout, up, density, origin, box: BOX, lodDistances: LODS, customStride: 1 }
    const set = new InstanceSet({
      ...options,
      transforms: [...model.values()].flatMap(floats),
      custom: [...model.keys()],
    })
    const thinning = new InstanceSet({
      layout: 'point',
      box: BOX,
      density,
      transforms: new Float32Array((count + 400) * 5),
    })
    const { world } = createTestWorld({ up })
    const builder = slowBuilder()
    const cluster = addCluster(world, set, { builder })
    const viewpoints = [new Viewpoint(), new Viewpoint()]
    const viewers = viewpoints.map((viewpoint) => addViewer(world, viewpoint))
    let nextHandle = count
    const freed = []

    for (let frame = 0; frame < 8; frame++) {
      for (let edit = 0; frame > 0 && edit < 50; edit++) {
        const [handle, point, roll] = [random.int(nextHandle), pointOf(random), random()]
        if (roll < 0.3) {
          if (model.has(handle)) freed.push(handle)
          expect(set.remove(handle)).toBe(model.delete(handle))
        } else if (roll < 0.6 && model.has(handle)) set.move(handle, floats(model.set(handle, point).get(handle)))
        else model.set(set.add(floats(point), [freed.pop() ?? nextHandle++]), point)
      }
      if (random() < 0.4) await builder.finish()
      const views = viewpoints.map((viewpoint) => look(pointOf(random).slice(0, 3), [0, 0, 0], { up, viewpoint }))
      clusterCull(world)

      const kept = [...model.keys()].filter((handle) => thinning.slots[handle] >= 0)
      const boxes = new Map(
        kept.map((h) => [
          h,
          new Box3()
            .setFromArray(BOX)
            .applyMatrix4(matrixOf(model.get(h), up))
            .translate(origin),
        ]),
      )
      const where = (keep) =>
        sorted(kept.filter((h) => keep([...boxes.get(h).min.toArray(), ...boxes.get(h).max.toArray()], h)))
      const levelOf = (h) =>
        LODS.findIndex((d) => boxes.get(h).getCenter(new Vector3()).distanceTo(views[0].camera.position) <= d)
      const handlesOf = (slots) => sorted(slots.map((slot) => set.order[slot]))
      expect(set.count).toBe(kept.length)
      expect(
        kept.filter(
          (h) =>
            set.custom[set.slots[h]] !== h ||
            set.transforms[set.slots[h] * set.stride] !== Math.fround(floats(model.get(h))[0]),
        ),
      ).toEqual([])
      expect(sorted(set.queryNear({ x: 5, y: 5, z: 5 }, 25, new IdList()))).toEqual(
        where((box) => gapTo(box, [5, 5, 5]) <= 25),
      )
      views.forEach((view, v) => {
        const drawn = new Set()
        LODS.forEach((_, lod) => {
          const exact = where((box, h) => view.sees(box) && levelOf(h) === lod)
          expect(handlesOf(listOf(drawSlots(world, cluster, lod, viewers[v])))).toEqual(exact)
          const slots = slotsOf(drawRanges(world, cluster, lod, viewers[v]))
          expect(slots.filter((slot) => set.slots[set.order[slot]] !== slot || drawn.has(set.order[slot]))).toEqual([])
          for (const handle of handlesOf(slots)) drawn.add(handle)
          expect(exact.filter((handle) => !drawn.has(handle))).toEqual([])
        })
      })
    }
  }
  const choices = [
    fc.constantFrom(0, 1, 700),
    fc.constantFrom('point', 'matrix'),
    fc.constantFrom('y', 'z'),
    fc.constantFrom(0, 0.5, 1, 1),
  ]
  await fc.assert(fc.asyncProperty(fc.nat(), ...choices, check), { seed: 2, numRuns: 24 })
})

test('constant editing cannot starve a rebuild, and a failed one is done on the spot', async () => {
  const { world, errors } = createTestWorld()
  const set = forestOf(100)
  const builder = slowBuilder()
  addCluster(world, set, { builder })
  const plant = (count) => Array.from({ length: count }, () => set.add([1, 2, 3, 1, 0]))
  for (const count of [100, 5]) clusterCull(plant(count) && world)
  expect([builder.waiting.length, set.tree.order.length]).toEqual([1, 100])
  await builder.finish()
  expect([set.tree.order.length, set.count]).toEqual([200, 205])
  builder.rebuildInstances = () => Promise.reject(new Error('gone'))
  clusterCull(plant(100) && world)
  await builder.finish()
  clusterCull(world)
  expect([errors.length, set.tree.order.length]).toEqual([1, 305])
})

test('a rebuild of an unedited set changes nothing', () => {
  const set = forestOf(3000, { density: 0.5 })
  const before = [set.order, set.transforms].map((array) => [...array])
  set.rebuild()
  expect([set.order, set.transforms].map((array) => [...array])).toEqual(before)
})

test('each node knows its least and greatest scale', () => {
  const { tree, scaleRanges, transforms } = forestOf(500)
  tree.nodes.slotStart.forEach((start, node) => {
    const scales = transforms.subarray(start * 5, tree.nodes.slotEnd[node] * 5).filter((_, i) => i % 5 === 3)
    expect([scaleRanges[node * 2], scaleRanges[node * 2 + 1]]).toEqual([Math.min(...scales), Math.max(...scales)])
  })
})

test('an orthographic view takes its level from its zoom', () => {
  const set = forestOf(500, { lodDistances: [100, 300] })
  const used = (height) =>
    set.cull(new Viewpoint().setRect(-40, -40, height, height, 720), []).map((list) => list.count > 0)
  expect([used(80), used(200), used(400)]).toEqual([
    [true, false],
    [false, true],
    [false, false],
  ])
})

test('an occlusion test is asked once for each node of the layer in view, and its answer holds', () => {
  const { world } = createTestWorld()
  const set = forestOf(4000)
  const asked = []
  let hiding = false
  const cluster = addCluster(world, set, {
    occluded: (_world, box) => asked.push(String(box)) && hiding && box[0] > -10,
  })
  addViewer(world, new Viewpoint().setRect(-500, -500, 1000, 1000, 720))
  clusterCull(world)
  expect([asked.length, new Set(asked).size, listOf(drawRanges(world, cluster, 0))]).toEqual([16, 16, [0, 4000]])
  hiding = true
  clusterCull(world)
  expect([slotsOf(drawRanges(world, cluster, 0)).length, drawSlots(world, cluster, 0).count]).toEqual([2000, 2000])
})

test('versions rise only when they must, and a cluster goes with its owner', () => {
  const { world, addEntityAt } = createTestWorld()
  const { Cluster } = componentsOf(world)
  const set = forestOf(500)
  const owner = addEntityAt({ x: 0, y: 0 })
  const cluster = addCluster(world, set, { owner })
  const viewpoint = new Viewpoint().setRect(0, 0, 50, 50, 720)
  addViewer(world, viewpoint)
  const versionsAfter = (change) =>
    clusterCull(change() && world) && [Cluster.version[cluster], Cluster.drawVersion[cluster]]
  const changes = [() => 1, () => 1, () => viewpoint.setRect(-90, 0, 50, 50, 720), () => set.remove(3)]
  expect(changes.map(versionsAfter)).toEqual([
    [1, 1],
    [1, 1],
    [1, 2],
    [2, 3],
  ])
  expect(() => drawRanges(world, cluster, 1)).toThrow(/from 0 to 0/)
  removeEntity(world, owner)
  expect([entityExists(world, cluster), Cluster.instances[cluster]]).toEqual([false, undefined])
})

test('bad transforms throw with the index, and a bad edit changes nothing', () => {
  const make = (transforms, custom) => () =>
    new InstanceSet({ transforms, custom, layout: 'point', box: BOX, density: 0 })
  expect(make([0, 0, 0, 1, 0, 0, 0, 0, 1, NaN])).toThrow(/instance 1/)
  expect(make([0, 0, 0, 1, 0, 1e60, 0, 0, 1, 0])).toThrow(/instance 1/)
  expect(make(new Float32Array(12))).toThrow(/instance 2 has 2 of its 5/)
  expect(make(new Float32Array(15), [1, 2])).toThrow(/end at instance 2 of 3/)
  const set = forestOf(3)
  expect(() => set.add([0, 0, Infinity, 1, 0])).toThrow(/instance 3/)
  expect(() => set.move(1, [0, 0, 0])).toThrow(/instance 1/)
  expect(() => set.move(9, [0, 0, 0, 1, 0])).toThrow(/9 is no instance/)
  expect([set.version, set.count, set.add([0, 0, 0, 1, 0])]).toEqual([1, 3, 3])
})

test('an orthographic view exactly as high as a distance is within it', () => {
  const set = forestOf(50, { lodDistances: [700] })
  // 720 / (720 / 700) is just over 700.
  expect(set.cull(new Viewpoint().setRect(-350, -350, 700, 700, 720), [])[0].count).toBe(50)
})

test('lists that served a set with more levels keep nothing of it', () => {
  const { viewpoint } = look([0, 0, 400], [1, 1, 0])
  for (const method of ['cull', 'cullRanges']) {
    const lists = forestOf(50, { lodDistances: [10, 900] })[method](viewpoint, [])
    expect(lists[1].count).toBeGreaterThan(0)
    expect(forestOf(50)[method](viewpoint, lists)[1].count).toBe(0)
  }
})

test('one list or one distance, in place of an array of them, is refused', () => {
  expect(() => forestOf(5).cull(new Viewpoint(), new IdList())).toThrow(/lists must be an array/)
  expect(() => forestOf(5, { lodDistances: 100 })).toThrow(/lodDistances must be an array.*100/)
})

test('drawVersion rises when the ranges go with the last viewer', () => {
  const { world } = createTestWorld()
  const cluster = addCluster(world, forestOf(50))
  const viewer = addViewer(world, new Viewpoint().setRect(-500, -500, 1000, 1000, 720))
  const after = () => [
    componentsOf(clusterCull(world)).Cluster.drawVersion[cluster],
    listOf(drawRanges(world, cluster)),
  ]
  expect(after()).toEqual([1, [0, 50]])
  removeEntity(world, viewer)
  expect([after(), after()]).toEqual([
    [2, []],
    [2, []],
  ])
})
