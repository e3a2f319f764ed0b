// A game with every sort of thing that players can change, and what a visitor would find around a place.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { removeEntity } from 'bitecs'
import * as N from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { onTestFinished } from 'vitest'
import { mountains, PINE, sourceOf } from './landscape.ts'
import { mapOf, readFiles } from './tiles.ts'

export const VILLAGES = [150, 1300]
const file = await readFiles({ 'map.tmj': mapOf(96, { ground: (column) => column % 3, top: () => 0 }) })

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'nearlands-store-'))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  return folder
}

export const createSide = () => createTestWorld({ cache: { max: 0 }, budget: { spawns: 1000 } })

/** Crates stand in the map, and barrels come with a region. Carts are shared, and so are the walls that players build. */
export const THINGS = VILLAGES.flatMap((middle) =>
  ['crate', 'cart', 'barrel'].flatMap((kind, row) =>
    [0, 1, 2].map((i) => ({
      key: `${kind} ${middle} ${i}`,
      kind,
      x: middle - 40 + i * 40,
      y: middle - 20 + row * 20,
      size: 4,
    })),
  ),
)

export function addThings({ world }) {
  for (const kind of ['crate', 'barrel', 'loot']) N.defineKind(world, kind, { spawn() {} })
  for (const kind of ['cart', 'wall']) N.defineKind(world, kind, { spawn() {}, shared: true })
  N.defineKind(world, 'yard', {
    spawn() {},
    contents: (_, { x }) => THINGS.filter((thing) => thing.kind === 'barrel' && Math.abs(thing.x - x) < 100),
  })
  N.addObjects(world, [
    ...THINGS.filter(({ kind }) => kind !== 'barrel'),
    ...VILLAGES.map((middle) => ({ key: `yard ${middle}`, kind: 'yard', x: middle, y: middle, size: 100 })),
  ])
}

export function addGround(side, pines = {}) {
  const { world } = side
  side.land = N.addLandscape(world, { heights: sourceOf(mountains), spacing: 4, reach: 300 })
  side.soil = N.addGroundTexture(world, side.land, { name: 'soil' })
  side.pines = N.addScatter(world, side.land, { ...PINE, density: 0.01, ...pines })
  side.map = N.addTileMap(world, file, { generate: { top: () => 0 } })
  N.addStamp(world, side.land, { key: 'a', points: [{ x: 150, y: 150, z: 5 }], width: 20 })
}

export function removeGround({ world, land, map }) {
  removeEntity(world, land)
  removeEntity(world, map)
}

/** With `isClient`, it leaves out what a server keeps to itself. */
export async function lookAround(side, middle, isClient = false) {
  const { world } = side
  const at = { x: middle, y: middle }
  const detector = N.addDetector(world, { at, radius: 130, kinds: ['*', 'landscape', 'soil', 'pine'] })
  await side.settle()
  const places = Array.from({ length: 169 }, (_, i) => ({
    x: middle + (i % 13) * 11 - 66,
    y: middle + Math.floor(i / 13) * 11 - 66,
  }))
  const kinds = ['crate', 'barrel', 'cart', 'wall', ...(isClient ? [] : ['loot'])]
  const objects = N.findObjects(world, { at, radius: 125, kinds }).sort((a, b) => (a.key < b.key ? -1 : 1))
  const seen = {
    heights: places.map((place) => N.heightAt(world, place)),
    paint: places.map((place) => N.groundTextureAt(world, side.soil, place)),
    tiles: places.map(({ x, y }) =>
      ['ground', 'top'].map((layer) => N.getTile(world, side.map, layer, x >> 4, y >> 4)),
    ),
    plants: N.findPlants(world, { at, radius: 90 })
      .map(({ id }) => id)
      .sort(),
    objects: objects.map(({ key, kind, x, y, data }) => [key, kind, x, y, data]),
    saved: isClient ? undefined : objects.map(({ key }) => N.savedOf(world, key)),
  }
  removeEntity(world, detector)
  return seen
}
