import { Terrain, TerrainMesh } from 'nearlands'
import { expect, test } from 'vitest'
import { look } from '../support/geometry.ts'
import { testWithSamples } from '../support/needs.ts'
import { seeded } from '../support/random.ts'
import {
  doubleArea,
  gridOf,
  hills,
  openEdges,
  rasterise,
  realHeights,
  SHAPES,
  trianglesOf,
} from '../support/terrains.ts'

const N = 65
const SPACING = 10
const SIZE = (N - 1) * SPACING
const terrainOf = (shape, options) =>
  new Terrain({ heights: gridOf(N, shape), samples: N, spacing: SPACING, ...options })
const meshOf = (terrain, view, options) => terrain.mesh(view.viewpoint, new TerrainMesh(), options)
const eyeOver = (terrain, r) => [
  r.between(-300, 900),
  r.between(-300, 900),
  r.between(terrain.box[2], terrain.box[5]) + r() ** 3 * 2000,
]

/** The width of the smallest node over each pair of cells, from where the mesh has nodes' centres. */
function nodeWidths(mesh) {
  const widths = new Array(32 * 32).fill(64)
  for (let v = 0; v < mesh.vertexCount; v++) {
    const [x, y] = [0, 1].map((axis) => mesh.positions[v * 3 + axis] / SPACING)
    const half = x & -x
    if (half !== (y & -y) || half === 64) continue
    for (let j = y - half; j < y + half; j += 2)
      for (let i = x - half; i < x + half; i += 2) widths[j * 16 + i / 2] = Math.min(widths[j * 16 + i / 2], half * 2)
  }
  return widths
}

function checkMeshes(shape) {
  const random = seeded(1)
  for (const minResolution of [2, 4]) {
    const terrain = terrainOf(shape, { minResolution })
    for (let i = 0; i < 16; i++) {
      const view = look(eyeOver(terrain, random), [0, 0, 0], { zoom: i % 4 ? undefined : random.between(50, 5000) })
      const mesh = meshOf(terrain, view, { pixelError: random.pick([8, 30, 200]) })
      const triangles = trianglesOf(mesh)
      const onOneBorder = ([a, b]) => [0, 1].some((axis) => a[axis] === b[axis] && a[axis] % SIZE === 0)
      expect(openEdges(triangles).filter((edge) => !onOneBorder(edge))).toEqual([])
      expect(triangles.filter((triangle) => doubleArea(triangle) < 0)).toEqual([])
      expect(triangles.reduce((sum, triangle) => sum + doubleArea(triangle), 0)).toBe(2 * SIZE * SIZE)
      const widths = nodeWidths(mesh)
      const tooFar = (a, b) => Math.max(a, b) > 2 * Math.min(a, b)
      expect(
        widths.some((width, at) => (at % 32 < 31 && tooFar(width, widths[at + 1])) || tooFar(width, widths[at + 32])),
      ).toBe(false)
    }
  }
}

/** Narrows down, between two eyes, the instant at which the mesh changes, and compares the surfaces on both sides of it. */
function checkNoPops(shape) {
  const random = seeded(2)
  const terrain = terrainOf(shape)
  let splits = 0
  for (let i = 0; i < 30; i++) {
    const [from, to] = [eyeOver(terrain, random), eyeOver(terrain, random)]
    const at = (t) =>
      meshOf(
        terrain,
        look(
          from.map((v, k) => v + (to[k] - v) * t),
          [0, 0, 0],
        ),
        { pixelError: 40 },
      )
    let [low, high] = [0, 1]
    const count = at(low).indexCount
    if (count === at(high).indexCount) continue
    while (high - low > 1e-9) {
      if (at((low + high) / 2).indexCount === count) low = (low + high) / 2
      else high = (low + high) / 2
    }
    const [before, after] = [low, high].map((t) => rasterise(trianglesOf(at(t)), N, SPACING))
    expect(Math.max(...before.map((height, k) => Math.abs(height - after[k])))).toBeLessThan(0.002)
    splits++
  }
  expect(splits).toBeGreaterThan(20)
}

for (const [name, check] of [
  ['is watertight, with neighbours at most one level apart', checkMeshes],
  ['does not jump when a node splits', checkNoPops],
]) {
  test.each(Object.keys(SHAPES))(`the mesh ${name}: %s`, (shape) => check(SHAPES[shape]))
  testWithSamples(`the mesh ${name}: real`, () => check(realHeights()))
}

test('zooming an orthographic view refines it continuously, up to the full data', () => {
  const terrain = terrainOf(hills)
  let last
  for (let zoom = 60_000; zoom > 30; zoom *= 0.985) {
    const mesh = meshOf(terrain, look([0, 0, 900], [1, 1, 0], { zoom }), { pixelError: 8 })
    const now = {
      count: mesh.vertexCount,
      heights: Array.from({ length: 64 }, (_, i) => terrain.heightAt({ x: i * 10, y: (i * 70) % 640 }, mesh)),
    }
    expect(now.count).toBeGreaterThanOrEqual(last?.count ?? 9)
    if (last) expect(Math.max(...now.heights.map((height, i) => Math.abs(height - last.heights[i])))).toBeLessThan(3)
    last = now
  }
  expect(last).toEqual({ count: N * N, heights: last.heights.map((_, i) => terrain.heights[((i * 7) % 64) * N + i]) })
})

test('y up is z up with two axes swapped, and still counter-clockwise from above', () => {
  const zUp = trianglesOf(meshOf(terrainOf(hills), look([100, 200, 90], [0, 0, 0]), { pixelError: 30 }))
  const yUp = trianglesOf(
    meshOf(terrainOf(hills, { up: 'y' }), look([100, 90, 200], [0, 0, 0], { up: 'y' }), { pixelError: 30 }),
    'y',
  )
  expect(yUp.map(([a, b, c]) => [a, c, b])).toEqual(zUp)
})

test.each(['hills', 'spike', 'cliff'])(
  'culling drops triangles, but changes none and drops no visible one: %s',
  (shape) => {
    const random = seeded(3)
    const terrain = terrainOf(SHAPES[shape], { origin: { x: 0, y: 0, z: 50 } })
    let dropped = 0
    for (let i = 0; i < 25; i++) {
      const view = look(eyeOver(terrain, random), eyeOver(terrain, random).with(2, 50), { fov: 25 })
      const [all, culled] = [false, true].map((cull) => trianglesOf(meshOf(terrain, view, { cull, pixelError: 60 })))
      const kept = new Set(culled.map(String))
      const missing = all.filter((triangle) => !kept.delete(String(triangle)))
      const boxOf = (triangle) =>
        ['min', 'max'].flatMap((end) =>
          [0, 1, 2].map((k) => Math[end](...triangle.map((p) => p[k])) + (k === 2 ? 50 : 0)),
        )
      expect([kept.size, missing.filter((triangle) => view.sees(boxOf(triangle)))]).toEqual([0, []])
      dropped += missing.length
    }
    expect(dropped).toBeGreaterThan(500)
  },
)

test('it is as precise 10,000 km from the origin', () => {
  const [near, far] = [0, 1e7].map((x) =>
    meshOf(terrainOf(hills, { origin: { x, y: -x } }), look([x + 99.3, 70.1 - x, 80], [x, -x, 0]), { pixelError: 20 }),
  )
  expect(far.indices).toEqual(near.indices)
  expect(Math.max(...far.positions.map((value, i) => Math.abs(value - near.positions[i])))).toBeLessThan(1e-4)
})

testWithSamples('on real terrain the error on screen stays within twice pixelError', () => {
  const random = seeded(4)
  const terrain = new Terrain({ heights: gridOf(257, realHeights()), spacing: 80 })
  for (let i = 0; i < 12; i++) {
    const [x, y] = [random() * 20_000, random() * 20_000]
    const view = look([x, y, terrain.heightAt({ x, y }) + 50 + random() ** 2 * 3000], [0, 0, 0])
    const pixelError = random.pick([1, 2, 4, 8])
    const drawn = rasterise(trianglesOf(meshOf(terrain, view, { pixelError })), 257, 80)
    const worst = terrain.heights.reduce(
      (most, h, k) =>
        Math.max(
          most,
          Math.abs(drawn[k] - h) / Math.hypot((k % 257) * 80 - x, Math.floor(k / 257) * 80 - y, h - view.eye[2]),
        ),
      0,
    )
    expect(worst * view.viewpoint.pixelScale).toBeLessThan(2 * pixelError)
  }
})

test('bad heights and sizes are refused, and the helper is named', () => {
  expect(() => new Terrain({ heights: new Float32Array(100), samples: 10 })).toThrow(/2ⁿ \+ 1.*has 10.*cutHeightmap/)
  expect(() => new Terrain({ heights: new Float32Array(10), samples: 3 })).toThrow(/cutHeightmap/)
  expect(() => new Terrain({ heights: new Float32Array(9).fill(NaN, 5) })).toThrow(/column 2, row 1.*NaN.*cutHeightmap/)
  expect(() => new Terrain({ heights: new Float32Array(9), minResolution: 1 })).toThrow(/minResolution/)
  expect(() => new Terrain({ heights: new Float32Array(9), samples: '3' })).toThrow(/but has "3"/)
})
