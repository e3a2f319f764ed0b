import { entityExists, query, removeEntity } from 'bitecs'
import {
  addDetector,
  addLandscape,
  addScatter,
  addStamp,
  componentsOf,
  editLandscape,
  heightAt,
  heightfieldOf,
  loadState,
  observeChanges,
  raycastTerrain,
  saveState,
} from 'nearlands'
import { expect, test } from 'vitest'
import { createLand, mountains, PINE, plantsOf, sourceOf } from '../support/landscape.ts'
import { seeded } from '../support/random.ts'
import { nearestOf, randomStamp, stampedBy } from '../support/stamps.ts'

async function held(options = {}, worldOptions = {}) {
  const kit = createLand({ reach: 500, ...options }, worldOptions)
  addDetector(kit.world, { at: kit.point(0, 0), radius: 120, kinds: ['landscape'] })
  await kit.settle()
  return { ...kit, at: (u, v) => heightAt(kit.world, kit.point(u, v)) }
}
const viaJson = (world) => JSON.parse(JSON.stringify(saveState(world)))
const disc = (z, more = {}) => ({ points: [{ x: 0, y: 0, z }], width: 10, ...more })

test.each(['z', 'y'])('with %s up, the ground is what brute force says as stamps come and go', async (up) => {
  const { world, land, point, at, box, step, errors } = await held({}, { up })
  const random = seeded(up.charCodeAt(0))
  const stamps = new Map()
  const heard = []
  observeChanges(world, (change) => heard.push(change.box))
  const places = Array.from({ length: 300 }, () => [random.int(160) - 80, random.int(160) - 80])
  const rightAt = (u, v) => {
    const ordered = [...stamps.values()].sort((a, b) => a.persistent - b.persistent)
    return stampedBy(ordered, mountains(u, v, 1), u, v, up)
  }
  for (let round = 0; round < 40; round++) {
    const before = places.map((place) => at(...place))
    const stamp = { ...randomStamp(random, point), persistent: random() < 0.4 }
    const gone = random() < 0.3 && random.pick([...stamps.keys()])
    if (gone && stamps.delete(gone)) removeEntity(world, gone)
    else stamps.set(addStamp(world, land, stamp), stamp)
    expect(Math.max(...places.map((place) => Math.abs(at(...place) - rightAt(...place))))).toBeLessThan(1e-3)
    heard.length = 0
    await step()
    const across = up === 'z' ? 1 : 2
    const isTold = ([u, v]) => heard.some((to) => to[0] <= u && u <= to[3] && to[across] <= v && v <= to[across + 3])
    expect(places.filter((place, i) => at(...place) !== before[i] && !isTold(place))).toEqual([])
  }
  for (const [u, v] of places.slice(0, 20)) {
    expect(raycastTerrain(world, point(u, v, 900), point(0, 0, -1)).distance).toBeCloseTo(900 - rightAt(u, v), 2)
    // This one is read from the source, since no tile there is loaded.
    expect((await heightfieldOf(world, land, box(u, v, u + 1, v + 1))).heights[0]).toBeCloseTo(rightAt(u, v), 3)
  }
  addStamp(world, land, { points: [point(9000, 0, 7)], width: 9 })
  expect([...(await heightfieldOf(world, land, box(9000, 0, 9001, 1))).heights]).toEqual([7, 7, 7, 7])
  expect(errors).toEqual([])
})

const ROAD = {
  width: 8,
  clear: true,
  persistent: true,
  points: Array.from({ length: 200 }, (_, i) => {
    const [x, y] = [i * 100.123456789 - 3000.1, Math.sin(i * 0.7) * 40 + 20]
    return { x, y, z: mountains(x, y, 64) + 6 }
  }),
}

test.each([1, 2])('a road of 20 km is drawn within the pixel error, with no crack in load order %i', async (seed) => {
  const [random, source] = [seeded(seed), sourceOf((u, v) => mountains(u, v, 128))]
  const heights = (grid) =>
    new Promise((resolve) => kit.clock.setTimer(() => resolve(source(grid)), random.between(0, 600)))
  const kit = createLand({ heights, reach: 1500, extent: [-2048, -1024, 0, 2048, 1024, 0] })
  const { world, land, viewpoint } = kit
  const eye = [0, -40, mountains(0, -40, 128) + 60]
  kit.aim(...eye)
  const isOnRim = (edge) => edge.every(([u, v]) => Math.abs(u) === 2048 || Math.abs(v) === 1024)
  for (let step = 0; step < 60; step++) {
    if (step === seed * 14) addStamp(world, land, ROAD)
    await kit.step(60)
    if (step % 12 === 11 && step > 20)
      expect(
        kit
          .surface()
          .openEdges()
          .filter((edge) => !isOnRim(edge)),
      ).toEqual([])
  }
  await kit.settle()
  const pixels = Array.from({ length: 3000 }, () => {
    const [x, y] = [random.between(-1400, 1400), random.between(-40, 80)]
    const right = stampedBy([ROAD], mountains(x, y, 128), x, y)
    const away = Math.hypot(x - eye[0], y - eye[1], right - eye[2])
    return (Math.abs(heightAt(world, { x, y }, 'drawn') - right) * viewpoint.pixelScale) / away
  })
  expect(Math.max(...pixels)).toBeLessThan(4)
  expect(JSON.stringify(saveState(world)).length).toBeLessThan(10_000)
})

test.each(['level', 'keep'])('no plant stands on a road that %ss the heights, and all come back', async (heights) => {
  const { world, land, aim, settle } = createLand()
  addScatter(world, land, { ...PINE, lodDistances: [900], density: 0.01 })
  aim(0, 0, 200)
  await settle()
  const names = () => plantsOf(world).map(({ name }) => name)
  const before = plantsOf(world)
  const road = addStamp(world, land, { ...ROAD, heights })
  const off = before.filter(({ x, y }) => nearestOf(ROAD, x, y)[0] > 4).map(({ name }) => name)
  expect(before.length - off.length).toBeGreaterThan(100)
  await settle()
  expect(names().sort()).toEqual(off.sort())
  for (const u of [9000, 0]) {
    aim(u, 0, 200)
    await settle()
    expect(plantsOf(world).filter(({ x, y }) => nearestOf(ROAD, x, y)[0] < 3.999)).toEqual([])
  }
  removeEntity(world, road)
  await settle()
  expect(names().sort()).toEqual(before.map(({ name }) => name).sort())
  expect(saveState(world).scatters).toEqual([])
})

test('an edit is a difference from the stamped ground, so a pit stays a pit', async () => {
  const { world, land, at, box } = await held()
  const [natural, stamp] = [at(0, 0), addStamp(world, land, disc(50))]
  await editLandscape(world, land, box(0, 0, 0, 0), (_, point) => point.z - 2)
  expect(at(0, 0)).toBe(48)
  removeEntity(world, stamp)
  expect(at(0, 0)).toBeCloseTo(natural - 2, 4)
})

test('persistent stamps come back in their order, over the rest, and loading twice or a key does not double one', async () => {
  const first = await held()
  addStamp(first.world, first.land, disc(10, { persistent: true, key: 'yard' }))
  addStamp(first.world, first.land, disc(20, { persistent: true, width: 2, falloff: 0 }))
  addStamp(first.world, first.land, disc(99))
  const save = viaJson(first.world)
  expect([save.version, save.stamps.length]).toEqual([4, 2])
  const { world, land, at } = await held()
  for (const _ of [1, 2]) loadState(world, save)
  addStamp(world, land, disc(99))
  addStamp(world, land, disc(10, { persistent: true, key: 'yard' }))
  expect([at(0, 0), at(3, 0), viaJson(world)]).toEqual([20, 10, save])
  const { Stamp, Landscape } = componentsOf(world)
  const stamps = [...query(world, [Stamp])]
  expect(stamps.map((eid) => Stamp.key[eid]).sort()).toEqual(['yard', undefined, undefined])
  Landscape.reach[land] = 300
  expect([...(await heightfieldOf(world, land, [0, 0, 0, 1, 1, 0])).heights]).toEqual([20, 20, 20, 10])
  removeEntity(world, land)
  expect([stamps.filter((eid) => entityExists(world, eid)), viaJson(world)]).toEqual([[], save])
  addLandscape(world, { heights: sourceOf(mountains) })
  expect(query(world, [Stamp])).toHaveLength(2)
})

test.each([
  [{ points: [] }, /number of points must be 1 or more, but is 0/],
  [{ points: 'road' }, /points must be an array/],
  [{ points: [{ x: 0, y: 0 }] }, /points\[0\].z must be a finite number, but is undefined/],
  [
    {
      points: [
        { x: 0, y: 0, z: 0 },
        { x: NaN, y: 0, z: 0 },
      ],
    },
    /points\[1\].x .* but is NaN/,
  ],
  [{ points: new Array(10_001) }, /10001 points, more than 10000. Cut/],
  [{ closed: true }, /3 or more in an outline/],
  [{ width: 0 }, /width must be a number above 0/],
  [{ falloff: -1 }, /falloff must be .* but is -1/],
  [{ heights: 'flat' }, /"level" or "lower"/],
  [{ clear: 'pine' }, /clear must be an array of names/],
  [{ paint: { soil: [0, 0, 300, 0] } }, /paint of "soil" must be four numbers from 0 to 255/],
  [{ key: 0.5 }, /key must be/],
  [{ wide: 1 }, /no option "wide"/],
])('%j is refused, in a call and in a save', (bad, message) => {
  const { world, land } = createLand()
  expect(() => addStamp(world, land, disc(1, bad))).toThrow(message)
  expect(query(world, [componentsOf(world).Stamp])).toHaveLength(0)
  addStamp(world, land, disc(1, { persistent: true }))
  const save = viaJson(world)
  Object.assign(save.stamps[0], bad)
  if (!bad.wide) expect(() => loadState(world, save)).toThrow(/damaged/)
})

test.each([
  [
    'a right angle',
    [
      [-60, 0, 0],
      [0, 0, 6],
      [0, 60, 12],
    ],
    (x, y) => x < 0 && Math.abs(y) <= 4,
    0.5,
  ],
  [
    'a hairpin',
    [
      [-60, 0, 0],
      [0, 0, 6],
      [0, 20, 8],
      [-60, 20, 14],
    ],
    (_, y) => y > 0 && y < 20,
    4,
  ],
])('a climbing road has no wall at %s', async (_, corners, isTested, steepest) => {
  const { world, land, at } = await held({ heights: sourceOf(() => 6) })
  addStamp(world, land, { points: corners.map(([x, y, z]) => ({ x, y, z })), width: 9, falloff: 14 })
  for (let x = -60; x < 10; x++)
    for (let y = -10; y < 30; y++) {
      const rise = Math.max(Math.abs(at(x + 1, y) - at(x, y)), Math.abs(at(x, y + 1) - at(x, y)))
      if (isTested(x, y)) expect(rise).toBeLessThan(steepest)
    }
})

test('coarse ground that is stamped bit by bit is that which had all stamps from the start', async () => {
  const random = seeded(11)
  const [gradual, whole] = [createLand(), createLand()]
  const stamps = new Map()
  for (const { aim } of [gradual, whole]) aim(-900, -270, mountains(-900, -270) + 300)
  for (let round = 0; round < 30; round++) {
    await gradual.settle()
    const stamp = randomStamp(random, gradual.point)
    const gone = round % 4 === 3 && random.pick([...stamps.keys()])
    if (gone && stamps.delete(gone)) removeEntity(gradual.world, gone)
    else stamps.set(addStamp(gradual.world, gradual.land, stamp), stamp)
  }
  for (const stamp of stamps.values()) addStamp(whole.world, whole.land, stamp)
  const places = Array.from({ length: 2000 }, () => ({ x: random.between(-120, 120), y: random.between(-120, 120) }))
  const heights = []
  for (const { world, settle, aim } of [gradual, whole]) {
    await settle()
    // From far enough, both have let go of all finer tiles.
    aim(-2500, -750, 2000)
    await settle()
    heights.push(places.map((place) => heightAt(world, place)))
  }
  expect(heights[0]).toEqual(heights[1])
})
