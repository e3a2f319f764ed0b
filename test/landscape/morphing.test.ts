import { getAllEntities, query, removeEntity } from 'bitecs'
import * as near from 'nearlands'
import { expect, test } from 'vitest'
import { look } from '../support/geometry.ts'
import { createLand, mountains, sourceOf } from '../support/landscape.ts'
import { seeded } from '../support/random.ts'

const [WIDTH, DEPTH] = [2048, 1700.5]
const onRim = ([a, b]) => [0, 1].some((k) => a[k] === b[k] && (a[k] === 0 || a[k] === [WIDTH, DEPTH][k]))

test.each([
  [1, 'z'],
  [2, 'y'],
  [3, 'z'],
])(
  'no crack and no pop through flights, zooms and jumps, with late, failing and missing tiles: seed %d, %s up',
  async (seed, up) => {
    const random = seeded(seed)
    const heights = async (grid) => {
      const { x } = grid.origin
      if (grid.level < 2 && x > 1200 && x < 1400) return undefined
      const late = grid.level > 4 ? 0 : random() ** 4 * 1500
      await new Promise((resolve) => kit.clock.setTimer(resolve, late))
      if (grid.level < 5 && random() < 0.15) throw new Error('planned')
      return sourceOf(mountains)(grid)
    }
    const extent = [0, 0, 0, WIDTH, DEPTH, DEPTH]
    const kit = createLand({ heights, extent }, { up, pixelError: 3, retry: { attempts: 2, ms: 50 } })
    const { world, point, viewpoint } = kit
    const eye = { u: 900, v: 800, fov: 60 }
    const aim = () => kit.aim(eye.u, eye.v, mountains(eye.u, eye.v) + 40, { fov: eye.fov })
    let [worstStep, easing] = [0, 0]
    for (let leg = 0; leg < 3; leg++) {
      aim()
      await kit.step(16)
      // After a jump the land grows in from afar, which is no flight. Its seams are checked all the same.
      for (let frame = 0; leg === 0 && frame < 5; frame++) await kit.step(16)
      for (let frame = 0; frame < 4; frame++) {
        expect(
          kit
            .surface()
            .openEdges()
            .filter((edge) => !onRim(edge)),
        ).toEqual([])
        for (let i = 0; i < 15; i++) await kit.step(16)
      }
      await kit.settle()
      const heading = random() * 6.28
      for (let frame = 0; frame < 240; frame++) {
        const spots = Array.from({ length: 300 }, () => {
          const [away, angle] = [10 ** random.between(0.5, 3), random() * 6.28]
          return point(eye.u + away * Math.cos(angle), eye.v + away * Math.sin(angle))
        })
        const before = spots.map((spot) => near.heightAt(world, spot, 'drawn'))
        Object.assign(eye, {
          u: eye.u + Math.cos(heading),
          v: eye.v + Math.sin(heading),
          fov: 60 - 15 * Math.sin(frame / 76.4),
        })
        aim()
        await kit.step(16)
        for (const [i, spot] of spots.entries()) {
          const height = near.heightAt(world, spot, 'drawn')
          const distance = Math.hypot(
            ...Object.values({ ...spot, [up]: height }).map((value, axis) => value - viewpoint.eye[axis]),
          )
          worstStep = Math.max(worstStep, (Math.abs(height - before[i]) / distance) * viewpoint.pixelScale || 0)
        }
        if (frame % 12 !== 0) continue
        const surface = kit.surface()
        easing += +surface.mesh.blends.subarray(0, surface.mesh.vertexCount).some((weight) => weight > 0 && weight < 1)
        expect(surface.openEdges().filter((edge) => !onRim(edge))).toEqual([])
        expect(surface.area() / (WIDTH * DEPTH)).toBeCloseTo(1, 6)
      }
      Object.assign(eye, { u: random.between(400, 1600), v: random.between(400, 1300) })
    }
    expect(worstStep).toBeGreaterThan(0.02)
    expect(worstStep).toBeLessThan(0.5)
    expect(easing).toBeGreaterThan(30)
    expect(new Set(kit.errors.map((error) => error.message))).toEqual(new Set(['planned']))
  },
)

test.each([
  [0, 'z'],
  [1e6, 'y'],
])(
  'once settled, the error on screen is within 1.5 pixel errors, and drawn heights are the mesh: at %d, %s up',
  async (far, up) => {
    const kit = createLand({ spacing: 0.7 }, { up, pixelError: 2 })
    const { world, point, viewpoint } = kit
    const random = seeded(5)
    kit.aim(far + 5, far - 9, mountains(far + 5, far - 9) + 15)
    await kit.settle()
    const surface = kit.surface()
    let worst = 0
    for (let i = 0; i < 20_000; i++) {
      const [away, angle] = [10 ** random.between(0, 3.4), random() * 6.28]
      const [u, v] = [Math.cos(angle), Math.sin(angle)].map((along) => Math.round((far + away * along) / 0.7) * 0.7)
      const [drawn, truth] = [near.heightAt(world, point(u, v), 'drawn'), mountains(u, v, 0.7)]
      const distance = Math.hypot(
        ...Object.values(point(u, v, truth)).map((value, axis) => value - viewpoint.eye[axis]),
      )
      worst = Math.max(worst, (Math.abs(drawn - truth) / distance) * viewpoint.pixelScale)
      if (i < 25)
        expect(near.heightAt(world, point(u + 0.3, v + 0.1), 'drawn')).toBeCloseTo(
          surface.heightAt(u + 0.3, v + 0.1),
          3,
        )
    }
    expect(worst).toBeLessThan(3)
    expect([worst > 0.5, kit.done(), kit.errors]).toEqual([true, true, []])
  },
)

test.each([1, 4])(
  'a lone crag on a plain is drawn within 1.5 pixel errors too, at a spacing of %d',
  async (spacing) => {
    const random = seeded(2)
    const pixelError = 4 + spacing
    let worst = 0
    for (let crag = 0; crag < 40; crag++) {
      const kit = createLand({ heights: sourceOf(() => 0), reach: 1000, spacing }, { pixelError })
      const [x, y] = [random.int(64) * spacing, random.int(64) * spacing]
      const [width, falloff] = [random.between(2, 4) * spacing, random.between(0.5, 6)]
      near.addStamp(kit.world, kit.land, { points: [{ x, y, z: 10 }], width, falloff })
      const away = random.between(45, 300)
      kit.aim(x - away, y, 10)
      await kit.settle()
      for (let i = 0; i < 21 * 21; i++) {
        const [east, north] = [((i % 21) - 10) * spacing, (Math.floor(i / 21) - 10) * spacing]
        const point = { x: x + east, y: y + north }
        const off = Math.abs(near.heightAt(kit.world, point) - near.heightAt(kit.world, point, 'drawn'))
        worst = Math.max(worst, (off * kit.viewpoint.pixelScale) / Math.hypot(away + east, north, 5) / pixelError)
      }
    }
    expect(worst).toBeGreaterThan(0.5)
    expect(worst).toBeLessThan(1.5)
  },
)

test('a camera that drifts by micrometres has its land as soon as one that stands still', async () => {
  async function framesWith(drift) {
    const kit = createLand()
    const aimAt = (u) => kit.aim(u, 0, mountains(u, 0) + 5)
    aimAt(0)
    await kit.settle()
    let frames = 0
    do {
      aimAt(60 + frames++ * drift)
      await kit.step(16)
    } while (!kit.done())
    return frames
  }
  expect(await framesWith(5e-6)).toBe(await framesWith(0))
})

test('tiles are entities that come and go with the view, and all go with the landscape', async () => {
  const kit = createLand()
  const { world } = kit
  const { LandscapeTile } = near.componentsOf(world)
  const counts = []
  for (const u of [0, 50_000, 100_000]) {
    kit.aim(u, 0, 200)
    expect(kit.done()).toBe(false)
    await kit.settle()
    counts.push(query(world, [LandscapeTile]).length)
  }
  expect(Math.max(...counts)).toBeLessThan(Math.min(...counts) * 1.5)
  expect(near.heightAt(world, { x: 0, y: 0 })).toBeNaN()
  expect(query(world, [LandscapeTile]).every((eid) => LandscapeTile.landscape[eid] === kit.land)).toBe(true)
  removeEntity(world, kit.land)
  expect(getAllEntities(world)).toEqual([kit.viewer])
})

test('an orthographic view refines only near itself, and a viewer with detail adds its own wants', async () => {
  const kit = createLand()
  const exact = (x) => Math.abs(near.heightAt(kit.world, { x, y: 7 }, 'drawn') - mountains(x, 7)) < 0.05
  kit.viewpoint.setRect(-10, -10, 20, 20, 2000)
  const other = look([2003, 7, mountains(2003, 7) + 2], [2100, 0, 0]).viewpoint
  const second = near.addViewer(kit.world, other)
  await kit.settle()
  expect([3, 1003, 2003].map(exact)).toEqual([true, false, false])
  near.componentsOf(kit.world).Viewer.detail[second] = 1
  await kit.settle()
  expect([3, 2003].map(exact)).toEqual([true, true])
})

test('a detector alone keeps the finest heights in its reach, and its progress waits for them', async () => {
  const kit = createLand({ heights: async (grid) => sourceOf(mountains)(grid) })
  const { world } = kit
  removeEntity(world, kit.viewer)
  const detector = near.addDetector(world, { at: { x: 777, y: -55 }, radius: 60, kinds: ['landscape'] })
  for (let steps = 0; !near.progressOf(world, detector).done; steps++) {
    expect(steps).toBeLessThan(40)
    await kit.step()
  }
  for (const x of [718, 777, 836]) expect(near.heightAt(world, { x, y: -55 })).toBe(Math.fround(mountains(x, -55, 1)))
  removeEntity(world, detector)
  await kit.settle()
  expect(getAllEntities(world)).toEqual([kit.land])
})

test('tiles and objects share the slots, and neither starves; a tile that is left behind is aborted', async () => {
  const asked = []
  const kit = createLand(
    { heights: (_grid, signal) => new Promise(() => asked.push(signal)) },
    { budget: { loads: 4 }, retry: { stallMs: 1000, attempts: 1 } },
  )
  near.defineKind(kit.world, 'hut', {
    load: () => new Promise((resolve) => kit.clock.setTimer(resolve, 50)),
    spawn() {},
  })
  near.addObjects(
    kit.world,
    Array.from({ length: 500 }, () => ({ kind: 'hut', x: 0, y: 0 })),
  )
  near.addDetector(kit.world, { at: { x: 0, y: 0 }, radius: 5 })
  kit.aim(0, 0, 100)
  for (let i = 0; i < 4; i++) await kit.step()
  expect([asked.length > 0, near.streamStats(kit.world).inFlight]).toEqual([true, 4])
  await kit.step(1000)
  expect(kit.errors[0].reason).toBe('stalled')
  const last = asked.at(-1)
  kit.aim(1e6, 0, 100)
  await kit.step()
  expect(last.aborted).toBe(true)
})

test.each([
  [
    (grid) => sourceOf(mountains)(grid).fill(NaN, 40, 41),
    /sample 40 of the result of heights at level 1 from .* but is NaN/,
  ],
  [() => new Float32Array(9), /must be an array of 35² = 1225 numbers.* but is an array of 9/],
  [() => 'hills', /but is "hills"/],
  [() => new Array(1225).fill('3'), /but is "3"/],
])('a bad answer fails its tile with a message, and the coarser ground stays: %#', async (bad, message) => {
  const kit = createLand({ heights: (grid) => (grid.level < 2 ? bad : sourceOf(mountains))(grid) })
  kit.aim(0, 0, mountains(0, 0) + 3)
  await kit.settle()
  expect(kit.errors[0].message).toMatch(message)
  expect(near.heightAt(kit.world, { x: 4, y: 8 }, 'drawn')).toBeCloseTo(mountains(4, 8, 4), 3)
  expect(near.progressOf(kit.world, kit.land)).toMatchObject({ done: true, failed: kit.errors.length })
})

test('tiles that disagree on a shared row are reported once, and still join', async () => {
  const random = seeded(1)
  const kit = createLand(
    { heights: sourceOf((u, v) => mountains(u, v) + random()), extent: [0, 0, 0, WIDTH, DEPTH, 0] },
    { pixelError: 20 },
  )
  kit.aim(500, 500, mountains(500, 500) + 20)
  await kit.settle()
  expect(
    kit
      .surface()
      .openEdges()
      .filter((edge) => !onRim(edge)),
  ).toEqual([])
  expect(kit.errors.map((error) => error.message)).toEqual([
    expect.stringMatching(/differ by .* on a row that they share/),
  ])
})
