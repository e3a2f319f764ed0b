import { addDetector, addGroundTexture, addLandscape, groundTextureAt, lodMorph, streamGroundTextures } from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'

test("loads the texels in a detector's reach, which no other system does", () => {
  const { world } = createTestWorld()
  const land = addLandscape(world, { heights: ({ samples }) => new Array(samples ** 2).fill(0) })
  const soil = addGroundTexture(world, land, {
    name: 'soil',
    texels: ({ samples }) => new Uint8Array(samples ** 2 * 4).fill(200),
  })
  addDetector(world, { at: { x: 30, y: 30 }, radius: 5, kinds: ['soil'] })
  lodMorph(world)
  expect(groundTextureAt(world, soil, { x: 30, y: 30 })).toBeUndefined()

  streamGroundTextures(world)

  expect(Array.from(groundTextureAt(world, soil, { x: 30, y: 30 }))).toEqual([200, 200, 200, 200])
  expect(groundTextureAt(world, soil, { x: 9000, y: 30 })).toBeUndefined()
})
