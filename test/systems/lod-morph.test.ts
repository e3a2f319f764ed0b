import { addTerrainPatch, addViewer, componentsOf, lodMorph, Terrain, Viewpoint } from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'

test('refines a patch when the camera zooms in, and only then', () => {
  const { world } = createTestWorld()
  const { TerrainPatch } = componentsOf(world)
  const patch = addTerrainPatch(world, new Terrain({ heights: new Float32Array(17 * 17) }))
  const viewpoint = new Viewpoint().setRect(0, 0, 1000, 1000, 720)
  addViewer(world, viewpoint)

  lodMorph(world)
  lodMorph(world)
  expect([TerrainPatch.version[patch], TerrainPatch.mesh[patch].vertexCount]).toEqual([1, 9])

  viewpoint.setRect(0, 0, 4, 4, 720)
  lodMorph(world)
  expect([TerrainPatch.version[patch], TerrainPatch.mesh[patch].vertexCount]).toEqual([2, 17 * 17])
})
