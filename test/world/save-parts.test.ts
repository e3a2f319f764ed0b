// Version 3 as it was first written, with every part that players can change. It must open whole in every release.
import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import * as near from '../../src/index.ts'
import { createTestWorld } from '../../src/testing.ts'
import { mapOf, readFiles } from '../support/tiles.ts'

test('a save of version 3 brings back its tiles, stamps, paint and plants, and is written again unchanged', async () => {
  const save = JSON.parse(readFileSync(new URL('../fixtures/save-v3-parts.json', import.meta.url), 'utf8'))
  const { world, settle, errors } = createTestWorld()
  near.loadState(world, save)
  const map = near.addTileMap(world, await readFiles({ 'farm.tmj': mapOf(4, { ground: () => 1 }) }))
  const land = near.addLandscape(world, { heights: ({ samples }) => new Float32Array(samples ** 2) })
  const soil = near.addGroundTexture(world, land, { name: 'soil' })
  const pines = near.addScatter(world, land, {
    batch: 'pine',
    box: [-1, -1, 0, 1, 1, 8],
    density: 1e-4,
    lodDistances: [99],
  })
  near.addDetector(world, { at: { x: 0, y: 0 }, radius: 40, kinds: ['landscape', 'soil', 'pine'] })
  await settle()
  expect([near.getTile(world, map, 'ground', 1, 2), near.getTile(world, map, 'ground', -70, 9)]).toEqual([
    0, 0x80000003,
  ])
  expect(near.heightAt(world, { x: 15, y: 20 })).toBe(3)
  expect([15, 5].map((x) => near.groundTextureAt(world, soil, { x, y: x + 5 }))).toEqual([
    [255, 0, 0, 0],
    [0, 90, 0, 0],
  ])
  expect(near.findPlants(world, { at: { x: 3, y: 4 }, radius: 0.1 })).toMatchObject([
    { scatter: pines, scale: 2, turn: 1 },
  ])
  expect([near.saveState(world), errors]).toEqual([{ ...save, version: 4 }, []])
})
