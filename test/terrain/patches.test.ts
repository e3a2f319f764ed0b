import { entityExists, removeEntity } from 'bitecs'
import {
  addDetector,
  addGrid,
  addTerrainPatch,
  addViewer,
  componentsOf,
  cutHeightmap,
  defineKind,
  heightAt,
  hiddenByTerrain,
  lodMorph,
  normalAt,
  raycastTerrain,
  Terrain,
  TerrainMesh,
  Viewpoint,
} from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { Ray, Triangle, Vector3 } from 'three'
import { expect, test } from 'vitest'
import { boxAround, look } from '../support/geometry.ts'
import { testWithSamples } from '../support/needs.ts'
import { seeded } from '../support/random.ts'
import { gridOf, hills, openEdges, realHeights, trianglesOf } from '../support/terrains.ts'

const cutOf = (shape, options) =>
  cutHeightmap({ width: 65, height: 65, heights: gridOf(65, shape) }, { samples: 33, spacing: 10, ...options })
const quartet = (cut) => [0, 1, 2, 3].map((i) => new Terrain(cut.patch(i & 1, i >> 1)))

function checkSeams(shape) {
  const random = seeded(1)
  // This spacing and origin make a patch's far edge and its neighbour's origin round differently.
  const [spacing, x] = [9.1, 1e7 + 0.3]
  const patches = quartet(cutOf(shape, { spacing, origin: { x, y: 0.7 } }))
  for (let i = 0; i < 30; i++) {
    const eye = [x + random.between(-200, 800), random.between(-200, 800), patches[0].box[5] + random() ** 3 * 900]
    const { viewpoint } = look(eye, [x, 0, 0], { zoom: i % 5 ? undefined : random.between(100, 4000) })
    const pixelError = random.pick([10, 60])
    const triangles = patches.flatMap((patch, p) =>
      trianglesOf(patch.mesh(viewpoint, new TerrainMesh(), { pixelError })).map((triangle) =>
        triangle.map(([u, v, h]) => [
          Math.round(u / spacing) + (p & 1) * 32,
          Math.round(v / spacing) + (p >> 1) * 32,
          h,
        ]),
      ),
    )
    const outer = ([a, b]) => [0, 1].some((axis) => a[axis] === b[axis] && a[axis] % 64 === 0)
    expect(openEdges(triangles).filter((edge) => !outer(edge))).toEqual([])
  }
}

test('patches built apart meet bit for bit, without gaps or T-junctions', () => checkSeams(hills))
test('a flat patch meets a rough one', () => checkSeams((x, y) => (x <= 32 ? 0 : hills(x, y) * 4)))
testWithSamples('real patches meet', () => checkSeams(realHeights()))

test('a neighbour that disagrees gets an error that says how', () => {
  const { world } = createTestWorld()
  addTerrainPatch(world, new Terrain({ heights: new Float32Array(25) }))
  const beside = (options) => () =>
    addTerrainPatch(world, new Terrain({ heights: new Float32Array(25), origin: { x: 4, y: 0 }, ...options }))
  expect(beside({ heights: new Float32Array(25).fill(7, 10, 11) })).toThrow(/sample 2 of their border is 7, against 0/)
  expect(beside({ heights: new Float32Array(9) })).toThrow(/samples is 3, against 5/)
  expect(beside({ spacing: 2 })).toThrow(/spacing is 2, against 1/)
  expect(beside({ minResolution: 8 })).toThrow(/minResolution/)
  expect(beside({ origin: { x: 4, y: 1 } })).toThrow(/shifted by 1/)
  expect(beside({ origin: { x: 0, y: -4, z: 1 } })).toThrow(/height is 1/)
  expect(beside({ up: 'y' })).toThrow(/up must be "z"/)
  expect(heightAt(world, { x: 6, y: 2 })).toBeNaN()
})

test('a grid streams patches, and a neighbour that arrives changes no mesh', async () => {
  const { world, settle, addEntityAt, moveTo, errors } = createTestWorld({ cache: { max: 0 } })
  const { TerrainPatch } = componentsOf(world)
  const cut = cutOf(hills)
  const patches = []
  defineKind(world, 'ground', {
    load: async ({ data }) => new Terrain(cut.patch(data.column, data.row)),
    spawn: (owner, _object, terrain) => patches.push(addTerrainPatch(world, terrain, { owner })),
  })
  addGrid(world, { kind: 'ground', cellSize: cut.patchSize })
  addViewer(world, look([0, 160, 200], [320, 160, 0]).viewpoint)
  const player = addEntityAt({ x: 160, y: 160 })
  addDetector(world, { follow: player, radius: 50 })
  const [versions, alive] = [[], []]
  for (const x of [160, 320, 480]) {
    moveTo(player, { x, y: 160 })
    await settle()
    versions.push(TerrainPatch.version[patches[0]])
    alive.push(patches.map((patch) => entityExists(world, patch)))
  }
  expect([versions, alive, errors]).toEqual([[1, 1, 0], [[true], [true, true], [false, true]], []])
})

test('lodMorph remeshes only what some viewer sees, for a new primary view or pixelError, in the same buffers', () => {
  const { world } = createTestWorld()
  const { TerrainPatch, Viewer } = componentsOf(world)
  const [seen, , , unseen] = quartet(cutOf(hills)).map((terrain) => addTerrainPatch(world, terrain, { cull: true }))
  const viewer = addViewer(world, new Viewpoint().setRect(0, 0, 100, 100, 720))
  const minimap = new Viewpoint().setRect(500, 500, 50, 50, 100)
  const after = (change) => lodMorph(change() && world) && [TerrainPatch.version[seen], TerrainPatch.version[unseen]]
  expect(after(() => 1)).toEqual([1, 0])
  const { positions, indexCount } = TerrainPatch.mesh[seen]
  expect(after(() => (Viewer.pixelError[viewer] = 3))).toEqual([2, 0])
  expect(TerrainPatch.mesh[seen].positions).toBe(positions)
  let second
  expect(after(() => (second = addViewer(world, minimap)))).toEqual([3, 1])
  expect(TerrainPatch.mesh[seen].indexCount).toBeGreaterThan(indexCount)
  expect(after(() => minimap.setRect(510, 500, 50, 50, 100))).toEqual([3, 1])
  expect([TerrainPatch.visible[seen], TerrainPatch.visible[unseen]]).toEqual([1, 0])
  removeEntity(world, second)
  expect(after(() => 1)).toEqual([4, 1])
})

function landscape(up, shape = hills) {
  const { world } = createTestWorld({ up })
  const terrains = quartet(cutOf(shape, { up, origin: { x: 0, y: 0, z: 0, [up]: 7 } }))
  const patches = terrains.map((terrain) => addTerrainPatch(world, terrain))
  const at = (u, v, h) => (up === 'z' ? new Vector3(u, v, h) : new Vector3(u, h, v))
  const inWorld = (terrain, mesh) =>
    trianglesOf(mesh, up).map((corners) => new Triangle(...corners.map((p) => at(...p).add(terrain.origin))))
  const closeUp = new Viewpoint().setRect(0, 0, 1, 1, 720)
  return {
    world,
    terrains,
    patches,
    at,
    inWorld,
    full: terrains.flatMap((t) => inWorld(t, t.mesh(closeUp, new TerrainMesh()))),
  }
}

function firstHit(triangles, from, direction) {
  const ray = new Ray(from, direction.clone().normalize())
  const point = new Vector3()
  let best = { distance: Infinity }
  for (const triangle of triangles) {
    if (
      ray.intersectTriangle(triangle.a, triangle.b, triangle.c, false, point) &&
      point.distanceTo(from) < best.distance
    )
      best = { distance: point.distanceTo(from), triangle }
  }
  return best
}

test.each(['z', 'y'])('heights and normals are those of the triangles, full and drawn: %s up', (up) => {
  const random = seeded(5)
  const { world, terrains, patches, at, inWorld, full } = landscape(up)
  addViewer(world, look(at(-200, -100, 300).toArray(), at(300, 300, 0).toArray(), { up }).viewpoint, { pixelError: 25 })
  lodMorph(world)
  const drawn = terrains.flatMap((terrain, i) => inWorld(terrain, componentsOf(world).TerrainPatch.mesh[patches[i]]))
  expect(drawn.length).toBeLessThan(full.length / 2)
  for (let i = 0; i < 150; i++) {
    const point = at(random() * 640, random() * 640, 500)
    for (const [surface, triangles] of [
      ['full', full],
      ['drawn', drawn],
    ]) {
      const { distance, triangle } = firstHit(triangles, point, at(0, 0, -1))
      expect(heightAt(world, point, surface)).toBeCloseTo(500 - distance, 4)
      expect(triangle.getNormal(new Vector3()).distanceTo(normalAt(world, point, surface))).toBeLessThan(1e-5)
    }
  }
  expect([heightAt(world, at(-1, 5, 0)), normalAt(world, at(5, 641, 0)), heightAt(world, at(640, 640, 0))]).toEqual([
    NaN,
    undefined,
    Math.fround(hills(64, 64)) + 7,
  ])
})

test.each(['z', 'y'])('a ray cast across patches equals brute force: %s up', (up) => {
  const random = seeded(6)
  const { world, at, full } = landscape(up)
  for (let i = 0; i < 200; i++) {
    const from = at(random.between(-100, 740), random.between(-100, 740), random.between(-30, 90))
    const direction = at(
      i % 9 ? random.between(-3, 3) : 0,
      random.between(-3, 3),
      i % 7 ? random.between(-0.6, 0.2) : 0,
    )
    expect(raycastTerrain(world, from, direction)?.distance ?? Infinity).toBeCloseTo(
      firstHit(full, from, direction).distance,
      5,
    )
  }
  expect(raycastTerrain(world, at(320, 320, 100), at(0, 0, -2))[up]).toBeCloseTo(hills(32, 32) + 7, 4)
  expect(raycastTerrain(world, at(320, 320, 100), at(0, 0, -2), 10)).toBeUndefined()
})

test.each(['z', 'y'])('nothing that a ray can reach is ever hidden, even with a patch missing: %s up', (up) => {
  const random = seeded(7)
  const { world, terrains, patches, at } = landscape(
    up,
    (x, y) => hills(x, y) + 150 * Math.exp(-((x - 30) ** 2 + (y - 36) ** 2) / 200),
  )
  const counts = [0, 0]
  for (let i = 0; i < 3000; i++) {
    if (i === 1500) removeEntity(world, patches[1])
    const eye = at(random.between(-100, 740), random.between(-100, 740), random.between(-20, 120))
    const centre = at(random.between(-100, 740), random.between(-100, 740), random.between(-20, 90))
    const half = random() * 25
    const box = boxAround(...centre.toArray(), half)
    const { viewpoint } = look(eye.toArray(), centre.toArray(), { up })
    const answers = [hiddenByTerrain(world, box, viewpoint), terrains[2].hides(box, viewpoint)]
    for (let k = 0; answers.includes(true) && k < 20; k++) {
      const offset = [0, 1, 2].map((axis) => half * (k < 8 ? ((k >> axis) & 1) * 2 - 1 : random.between(-1, 1)))
      const direction = new Vector3(...offset).add(centre).sub(eye)
      expect(raycastTerrain(world, eye, direction, direction.length())).toBeDefined()
    }
    for (const k of [0, 1]) counts[k] += +answers[k]
  }
  expect(Math.min(...counts)).toBeGreaterThan(100)
})

test('normals for lighting follow the slope, and match across a seam', () => {
  const [west, east] = quartet(cutOf(hills)).map((terrain) => terrain.normals())
  for (let row = 0; row < 33; row++)
    expect(west.subarray((row * 33 + 32) * 3, (row + 1) * 99)).toEqual(east.subarray(row * 99, row * 99 + 3))
  const ramp = new Terrain({ heights: gridOf(3, (_x, y) => y * 3), spacing: 4, up: 'y' }).normals()
  expect([...ramp]).toEqual(new Array(9).fill([0, 0.8, -0.6].map(Math.fround)).flat())
})

test('any grid is cut without loss: extent, flipped rows, cells that are not square, and voids', () => {
  const plane = (x, y) => 3 * x + 5 * y
  const heights = Float32Array.from({ length: 21 * 12 }, (_, i) => plane(i % 21, Math.floor(i / 21)))
  for (const at of [66, 67, 87, 88]) heights[at] = NaN
  const cut = cutHeightmap({ width: 21, height: 12, heights, cellSize: { x: 2, y: 3 } }, { samples: 9, flipRows: true })
  expect([cut.columns, cut.rows, cut.extent, cut.patch(3, 0), heights[66]]).toEqual([
    3,
    3,
    { x: 40, y: 33 },
    undefined,
    NaN,
  ])
  const { world } = createTestWorld()
  for (let i = 0; i < 9; i++) addTerrainPatch(world, new Terrain(cut.patch(i % 3, Math.floor(i / 3))))
  for (let y = 0; y < 32; y++)
    for (let x = 0; x <= 40; x++) expect(heightAt(world, { x, y })).toBeCloseTo(plane(x / 2, 11 - y / 3), 2)
  expect([...cutHeightmap({ width: 1, height: 1, heights: [4] }, { samples: 3 }).patch(0, 0).heights]).toEqual(
    new Array(9).fill(4),
  )
  expect(() => cutHeightmap({ width: 1, height: 2, heights: [NaN, NaN] })).toThrow(/every height/)
})

test('null is a void, and rounding in the cell size adds no patches', () => {
  const { heights } = cutHeightmap({ width: 3, height: 1, heights: [900, null, 902] }, { samples: 3 }).patch(0, 0)
  expect(heights[1]).toBe(901)
  const map = { width: 2, height: 9, heights: new Float32Array(18), cellSize: { x: 0.7, y: 2.1 } }
  expect(cutHeightmap(map, { samples: 9 }).rows).toBe(3)
})

test('a ray straight down hits wherever there is a height, even on an edge that rounds', () => {
  const terrain = new Terrain({ heights: new Float32Array(9).fill(5), spacing: 0.001, origin: { x: 1e7, y: 0 } })
  const point = { x: 1e7 + 0.002, y: 0.001, z: 8 }
  expect([terrain.heightAt(point), terrain.raycast(point, { x: 0, y: 0, z: -1 })]).toEqual([5, 3])
})

test.each([11, 9])('a raised patch that does not join the ground hides nothing below its edge: x = %d', (x) => {
  const { world } = createTestWorld()
  const flat = (x, height) =>
    new Terrain({ heights: new Float32Array(9).fill(height), spacing: 5, origin: { x, y: 0 } })
  addTerrainPatch(world, flat(0, 0))
  addTerrainPatch(world, flat(x, 50))
  const eye = { x: 5, y: 5, z: 2 }
  expect(raycastTerrain(world, eye, { x: 1, y: 0, z: 0 })).toBeUndefined()
  expect(hiddenByTerrain(world, boxAround(40, 5, 2, 1), look([5, 5, 2], [40, 5, 2]).viewpoint)).toBe(false)
})
