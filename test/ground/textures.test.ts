import { entityExists, removeEntity } from 'bitecs'
import {
  addDetector,
  addGroundTexture,
  addStamp,
  groundTextureAt,
  loadState,
  observeChanges,
  paintGround,
  progressOf,
  saveState,
} from 'nearlands'
import { GroundTextureBuffers, LandscapeBuffers } from 'nearlands/gpu'
import { expect, test } from 'vitest'
import { createLand, sourceOf } from '../support/landscape.ts'
import { seeded } from '../support/random.ts'
import { nearestOf, randomStamp, weightOf } from '../support/stamps.ts'

/** Red and green name the place, and blue the level. */
const colourAt = (u, v, level) => [u & 255, v & 255, level * 20, 255]
function texels({ origin, spacing, samples, level, up }) {
  const out = new Uint8Array(samples * samples * 4)
  const first = up === 'z' ? origin.y : origin.z
  for (let at = 0; at < samples * samples; at++)
    out.set(colourAt(origin.x + (at % samples) * spacing, first + Math.floor(at / samples) * spacing, level), at * 4)
  return out
}

function painted(options = {}, worldOptions = {}) {
  const kit = createLand({ heights: sourceOf(() => 0), reach: 1500 }, { pixelError: 64, ...worldOptions })
  const soil = addGroundTexture(kit.world, kit.land, { name: 'soil', texels, size: 256, ...options })
  return { ...kit, soil, at: (u, v) => groundTextureAt(kit.world, soil, kit.point(u, v)) }
}

test.each(['z', 'y'])('with %s up, stamps and strokes give what brute force says, also from a save', async (up) => {
  const kit = painted({}, { up })
  const { world, soil, point } = kit
  const detector = addDetector(world, { at: point(0, 0), radius: 130, kinds: ['soil'] })
  expect([kit.at(0, 0), progressOf(world, detector).done]).toEqual([undefined, false])
  await kit.settle()
  const [random, stamps, strokes, heard] = [seeded(5), [], [], []]
  observeChanges(world, (change) => change.type === 'texture' && heard.push(change.entity))
  for (let i = 0; i < 6; i++) {
    const paint = { soil: [0, 0, 0, 0].map(() => random.int(256)) }
    stamps.push({ ...randomStamp(random, point), heights: 'keep', paint, persistent: true })
    addStamp(world, kit.land, stamps[i])
  }
  for (let i = 0; i < 6; i++) {
    const [u, v, channel, value] = [random.int(120) - 80, random.int(120) - 80, random.int(4), random.int(256)]
    strokes.push({ u, v, channel, value })
    paintGround(world, soil, kit.box(u, v, u + 30, v + 30), (rgba, { x }) => rgba.set([value + x - u], channel))
  }
  await kit.settle()
  const rightAt = (u, v) => {
    const rgba = Uint8ClampedArray.from(colourAt(u, v, 0))
    for (const stamp of stamps) {
      const weight = weightOf(stamp, nearestOf(stamp, u, v, up)[0])
      rgba.set(rgba.map((value, k) => value + (stamp.paint.soil[k] - value) * weight))
    }
    for (const one of strokes)
      if (u >= one.u && u <= one.u + 30 && v >= one.v && v <= one.v + 30) rgba[one.channel] = one.value + u - one.u
    return [...rgba]
  }
  const again = painted({}, { up })
  const save = JSON.parse(JSON.stringify(saveState(world)))
  loadState(again.world, save)
  addDetector(again.world, { at: point(0, 0), radius: 130, kinds: ['soil'] })
  await again.settle()
  for (let i = 0; i < 2000; i++) {
    const place = [random.int(170) - 85, random.int(170) - 85]
    expect([kit.at(...place), again.at(...place)]).toEqual([rightAt(...place), rightAt(...place)])
  }
  expect([new Set(heard), kit.errors, saveState(again.world)]).toEqual([new Set([soil]), [], save])
  await expect(
    paintGround(world, soil, kit.box(0, 0, 9, 9), (rgba, { x }) => (x < 5 ? rgba.fill(1) : rgba.no())),
  ).rejects.toThrow()
  removeEntity(world, kit.land)
  expect([entityExists(world, soil), saveState(world)]).toEqual([false, save])
})

test('in flight with late tiles there is no gap, memory stays fixed, and a median frame uploads under 64 kB', async () => {
  const random = seeded(1)
  const late = (grid) => new Promise((done) => kit.clock.setTimer(() => done(texels(grid)), random.between(0, 900)))
  const kit = painted({ texels: late, size: 512 })
  const buffers = new GroundTextureBuffers(kit.world, kit.soil)
  kit.aim(0, 0, 30)
  await kit.settle()
  buffers.update()
  const [{ data, changes, layers }, uploads] = [buffers.texels, []]
  for (let frame = 0; frame < 900; frame++) {
    changes.count = buffers.table.changes.count = 0
    kit.aim(frame, -frame / 3, 30)
    await kit.step(16.7)
    buffers.update()
    const widths = buffers.table.changes.ids.subarray(0, buffers.table.changes.count).filter((_, i) => i % 3 === 2)
    uploads.push((changes.count / 3) * 64 * 64 * 4 + widths.reduce((sum, width) => sum + width * 16, 0))
    expect(kit.at(frame + random.between(-1500, 1500), random.between(-1500, 1500) - frame / 3)).toBeDefined()
    expect(progressOf(kit.world, kit.soil).wanted).toBeLessThanOrEqual(layers * 64)
  }
  expect([buffers.texels.data === data, data.length]).toEqual([true, 4 * 2 ** 20])
  expect(uploads.reduce((sum, bytes) => sum + bytes) / uploads.length).toBeLessThan(64_000)
  expect(uploads.sort((a, b) => a - b)[450]).toBeLessThan(64_000)
  await kit.settle()
  buffers.update()
  const at = ((-300 & 511) * 512 + (900 & 511)) * 4
  expect([kit.at(900, -300), [...data.subarray(at, at + 4)]]).toEqual([colourAt(900, -300, 0), colourAt(900, -300, 0)])
})

test('a level loads only once the next is larger than a pixel', async () => {
  const { aim, settle, at } = painted()
  for (const [height, level] of [
    [3000, 3],
    [700, 1],
    [50, 0],
    [4000, 3],
  ]) {
    aim(0, 0, height)
    await settle()
    expect(at(0, 0)[2] / 20).toBe(level)
  }
})

test.each([
  ['fails', () => Promise.reject(new Error('down')), /down/],
  [
    'is too short',
    () => new Uint8Array(9),
    /level 0 .* must be an array of 65² × 4 = 16900 bytes.* but is an array of 9/,
  ],
  ['has nothing', () => undefined, undefined],
])('where a source %s, the coarser level stays', async (_, answer, message) => {
  const { aim, settle, at, errors } = painted({ texels: (grid) => (grid.level > 0 ? texels(grid) : answer()) })
  aim(0, 0, 20)
  await settle()
  expect(at(10, 20)).toEqual(colourAt(10, 20, 1))
  if (message) expect(errors[0].message).toMatch(message)
  else expect([errors, at(11, 21)]).toEqual([[], colourAt(11, 21, 1)])
})

test.each([
  [{ name: 'soil' }, /has the name "soil" already/],
  [{ name: 3 }, /name must be a string/],
  [{ spacing: 0 }, /spacing must be a number above 0/],
  [{ spacing: 1e-9 }, /large enough for 24 levels/],
  [{ size: 300 }, /size must be 256/],
  [{ texels: [] }, /texels must be a function/],
])('%j is refused', (bad, message) => {
  const { world, land } = painted()
  expect(() => addGroundTexture(world, land, { name: 'other', ...bad })).toThrow(message)
})

test.each(['z', 'y'])('with %s up, the nodes that come first have no paint', async (up) => {
  const { world, land, soil, point, aim, settle, at, box } = painted({ texels: undefined }, { up, pixelError: 0.5 })
  const random = seeded(4)
  const [buffers, texture] = [new LandscapeBuffers(world, land), new GroundTextureBuffers(world, soil)]
  const spots = []
  aim(0, 0, 30)
  for (let round = 0; round < 12; round++) {
    const [u, v] = [random.int(300) + 40, random.int(100)]
    spots.push([u, v])
    if (round % 2) await paintGround(world, soil, box(u - 1, v - 1, u + 1, v + 1), (rgba) => rgba.fill(255))
    else addStamp(world, land, { points: [point(u, v)], width: 3, heights: 'keep', paint: { soil: [255, 0, 0, 0] } })
    await settle()
    texture.update()
    buffers.update(texture)
    const { records, count, blank, origin } = buffers.recordsFor()
    const isUnder = (node, [u, v]) => {
      const [left, near, cell] = records.data.subarray(4 + node * 8)
      const offsets = [u - origin.x - left, v - (up === 'z' ? origin.y : origin.z) - near]
      return offsets.every((offset) => offset >= 0 && offset <= cell * 16)
    }
    for (const spot of spots) {
      expect(at(...spot)[0]).toBeGreaterThan(0)
      for (let node = 0; node < blank; node++) expect(isUnder(node, spot)).toBe(false)
    }
    expect([blank > 0, blank < count]).toEqual([true, true])
    const nearSighted = new LandscapeBuffers(world, land)
    nearSighted.update(texture, 0.01)
    expect(nearSighted.recordsFor().blank).toBe(count)
  }
})
