// Patches and cells as cameras see them.
import { query } from 'bitecs'
import * as near from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'
import { look, sorted } from '../support/geometry.ts'
import { gridOf, hills } from '../support/terrains.ts'

const patchAt = (world, x) =>
  near.addTerrainPatch(world, new near.Terrain({ heights: gridOf(65, hills), origin: { x, y: 0 } }))

test('turning remeshes nothing, and a step does', () => {
  const { world } = createTestWorld()
  const [patch, { viewpoint }] = [patchAt(world, 0), look([-50, 30, 60], [30, 30, 0])]
  near.addViewer(world, viewpoint)
  const versions = [
    [-50, 30],
    [-50, 37],
    [-49.99, 37],
  ].map(([x, y]) => {
    look([x, 30, 60], [30, y, 0], { viewpoint })
    return near.componentsOf(near.lodMorph(world)).TerrainPatch.version[patch]
  })
  expect(versions).toEqual([1, 1, 2])
})

test("a shadow viewer lists what it alone sees, with the primary viewer's mesh; one with detail has its own", () => {
  const { world } = createTestWorld()
  const [first, second] = [patchAt(world, 0), patchAt(world, 9000)]
  near.addViewer(world, look([-50, 30, 60], [30, 30, 0], { far: 500 }).viewpoint)
  const { viewpoint } = look([8950, 30, 60], [9030, 30, 0], { far: 500 })
  const [shadow, player] = [false, true].map((detail) => near.addViewer(world, viewpoint, { detail }))
  near.lodMorph(world)
  expect([undefined, shadow, player].map((viewer) => sorted(near.patchesSeenBy(world, viewer)))).toEqual([
    [first],
    [second],
    [second],
  ])
  expect(near.patchMesh(world, second, shadow)).toBe(near.componentsOf(world).TerrainPatch.mesh[second])
  expect(near.patchMesh(world, second, player).indexCount).toBe(near.patchMesh(world, first).indexCount)
  expect(near.patchMesh(world, second, shadow).indexCount).toBeLessThan(near.patchMesh(world, first).indexCount / 4)
})

test('with y up, a height needs only x and z', () => {
  const { world } = createTestWorld({ up: 'y' })
  near.addTerrainPatch(world, new near.Terrain({ up: 'y', heights: gridOf(9, (_, row) => row) }))
  expect([{}, { y: NaN }].map((rest) => near.heightAt(world, { x: 1, z: 5, ...rest }))).toEqual([5, 5])
})

test('a canvas without a size leaves the view as it was', () => {
  const { viewpoint, camera } = look([0, 0, 9], [9, 0, 0])
  camera.aspect = 0
  camera.updateProjectionMatrix()
  viewpoint.set(camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse).elements, 600)
  viewpoint.set(new Array(16).fill(NaN), 0).setRect(0, 0, 0, 600, 600).setRect(0, 0, NaN, 0, 0)
  expect(viewpoint.version).toBe(1)
})

test('under a tilted camera, a cell is Visible only if the camera sees some height of it', async () => {
  const { world, settle } = createTestWorld({ budget: { spawns: Infinity } })
  const view = look([3, 4, 50], [60, 45, 0], { far: 150 })
  near.defineKind(world, 'cell', { spawn() {} })
  near.addGrid(world, { kind: 'cell', cellSize: 20 })
  near.addDetector(world, { at: { x: 0, y: 0 }, radius: 250 })
  near.addViewer(world, view.viewpoint)
  await settle()
  const visible = query(world, [near.Visible])
  const steps = Array.from({ length: 21 }, (_, i) => i - 10)
  for (const eid of query(world, [near.Spawned])) {
    const { x, y } = near.objectOf(world, eid)
    const sees = (grow) =>
      steps.some((i) => steps.some((j) => steps.some((k) => view.seesPoint([x + i * grow, y + j * grow, k * 9 - 30]))))
    if (Math.hypot(x, y) < 200) expect(visible.includes(eid) ? sees(2) : !sees(1)).toBe(true)
  }
  expect(visible.length).toBeGreaterThan(20)
})
