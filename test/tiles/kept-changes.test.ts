// Changed tiles keep to their own map and level, and leave nothing once they are undone.
import * as N from 'nearlands'
import { readLdtk } from 'nearlands/formats'
import { createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'
import { mapOf, readFiles } from '../support/tiles.ts'

function house() {
  const walls = { __identifier: 'Walls', __type: 'IntGrid', __cWid: 2, __cHei: 1, __gridSize: 16, layerDefUid: 1 }
  const levels = [0, -1].map((worldDepth) => ({
    iid: `at${worldDepth}`,
    identifier: `At${worldDepth}`,
    worldX: 0,
    worldY: 0,
    worldDepth,
    pxWid: 32,
    pxHei: 16,
    layerInstances: [{ ...walls, intGridCsv: [1, 1] }],
  }))
  const defs = { tilesets: [], entities: [], layers: [{ uid: 1, intGridValues: [{ value: 1, color: '#000000' }] }] }
  const json = { jsonVersion: '1.5.3', iid: 'house', worldLayout: 'Free', defs, levels }
  return readLdtk('house.ldtk', { read: () => Buffer.from(JSON.stringify(json)) })
}

test('LDtk levels that lie over each other have their own changes, in a save too', async () => {
  const [played, opened] = [createTestWorld({ flat: true }).world, createTestWorld({ flat: true }).world]
  const maps = [N.addTileMap(played, await house()), N.addTileMap(opened, await house())]
  function goTo(world, depth) {
    for (const one of [0, -1]) N.setLayer(world, `depth:${one}`, one === depth)
  }
  goTo(played, -1)
  N.setTile(played, maps[0], 'Walls', 0, 0, 0)
  N.loadState(opened, N.saveState(played))
  for (const [i, world] of [played, opened].entries()) {
    const walls = [0, -1].map((depth) => {
      goTo(world, depth)
      return N.getTile(world, maps[i], 'Walls', 0, 0)
    })
    expect(walls).toEqual([1, 0])
  }
})

async function play(name, save, options) {
  const { world, errors } = createTestWorld({ flat: true })
  if (save) N.loadState(world, save)
  const map = N.addTileMap(world, await readFiles({ [name]: mapOf(2, { ground: () => 1 }) }, options))
  return { world, map, errors }
}

test.each([
  ['farm-B3xk9QaZ.tmj', 'farm-Dq71mLc0.tmj', true],
  ['farm.9f86d081.tmj', 'farm.60303ae2.tmj', true],
  ['farm.tmj', 'farm-Dq71mLc0.tmj', true],
  ['level-dungeon1.tmj', 'level-dungeon2.tmj', false],
])('changes for %s, in a game that has %s, are reported: %s', async (former, name, isReported) => {
  const first = await play(former)
  N.setTile(first.world, first.map, 'ground', 0, 0, 2)
  const second = await play(name, N.saveState(first.world))
  const report = expect.stringMatching(new RegExp(`${former}.*${name}.*pass { name: .${former}. }`))
  expect(second.errors.map(({ message }) => message)).toEqual(isReported ? [report] : [])
  const third = await play(name, N.saveState(second.world), { name: former })
  expect([N.getTile(third.world, third.map, 'ground', 0, 0), third.errors]).toEqual([2, []])
})

test('a tile that is set and set back leaves no chunk and no record', async () => {
  const { world } = createTestWorld({ flat: true })
  const file = await readFiles({ 'map.tmj': mapOf(1, { ground: () => 0 }) })
  const map = N.addTileMap(world, file, { generate: { ground: () => 1 } })
  const before = N.streamStats(N.updateNearlands(world)).objects
  for (let i = 1; i < 50; i++) for (const tile of [2, 1]) N.setTile(world, map, 'ground', i * 16, 0, tile)
  expect([N.streamStats(N.updateNearlands(world)).objects, N.saveState(world).tileMaps]).toEqual([before, undefined])
})
