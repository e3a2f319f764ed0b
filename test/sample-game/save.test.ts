import { readFileSync } from 'node:fs'
import { query } from 'bitecs'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { Animal, Cell, Chest, Position, placeOf, Tree } from '../../sample-game/game/components.ts'
import { regionAt } from '../../sample-game/game/land-kinds.ts'
import { readSave, writeSave } from '../../sample-game/game/save.ts'
import { buildGround } from '../../sample-game/land/ground.ts'
import { createLand } from '../../sample-game/land/land.ts'
import { buildRegion } from '../../sample-game/land/region.ts'
import { beginChop } from '../../sample-game/systems/chop.ts'
import { entityOf, explainObject, IdList, objectOf } from '../../src/index.ts'
import { createHeadlessGame, settleGame } from '../support/headless-game.ts'

const text = readFileSync(new URL('../fixtures/game-save-v1.json', import.meta.url), 'utf8')

describe('a version 1 save', () => {
  test('opens whole, and is written again with nothing lost', async () => {
    const save = readSave(text)
    const game = createHeadlessGame({ seed: save.seed }, 400, readSave(text))
    await settleGame(game)
    expect(placeOf(game.hero)).toEqual({ ...save.hero, z: expect.closeTo(save.hero.z, 1) })
    expect(game.progress).toMatchObject({ wood: 5, felled: 1, opened: 1, met: 1 })
    expect(Chest.open[entityOf(game, 'welcome:0')]).toBe(true)
    expect(Animal.met[entityOf(game, 'welcome:3')]).toBe(true)
    expect(explainObject(game, 'welcome:4').state).toBe('destroyed')
    const [stump] = query(game, [Tree])
    const { woods } = Cell.region[regionAt(game, Position.x[stump], Position.y[stump])]
    expect([Tree.hits[stump], woods.has(objectOf(game, stump).data.handle)]).toEqual([3, false])
    expect(readSave(writeSave(game)).world.saved.sort()).toEqual(save.world.saved.sort())
  })

  // A save holds only a seed, keys and handles. Changing the generator would move the land under it.
  test('still finds the same land, with its tree where its stump is', () => {
    const { seed, hero, world } = readSave(text)
    const { x, y, data } = world.objects.find(({ kind }) => kind === 'tree')
    const { woods, objects } = buildRegion(createLand({ seed }), {
      column: Math.floor(x / 512),
      row: Math.floor(y / 512),
    })
    const at = woods.slots[data.handle] * woods.stride
    expect([woods.origin.x + woods.transforms[at], woods.origin.y + woods.transforms[at + 1]]).toEqual([x, y])
    expect(buildGround(createLand({ seed }), -3072, -5120, 512).terrain.heightAt(hero)).toBe(hero.z)
    expect(objects[0]).toMatchInlineSnapshot(`
      {
        "data": undefined,
        "key": "chest:-6,-10:0",
        "kind": "chest",
        "layer": undefined,
        "size": 4,
        "x": -2712.9605472311378,
        "y": -5031.386877425015,
        "z": 10.693174593832579,
      }
    `)
    expect(createHeadlessGame({ seed }, 400).survey.beacons.map(({ x, y }) => `${x},${y}`)).toMatchInlineSnapshot(`
      [
        "-2608,-5076",
        "-1780,-4600",
        "-2564,-3620",
        "-3496,-3716",
        "-3712,-5236",
      ]
    `)
  })
})

test('a save that is cut short, or has any part replaced, is refused', async () => {
  const paths = (value) =>
    typeof value === 'object'
      ? Object.keys(value).flatMap((key) => [[key], ...paths(value[key]).map((path) => [key, ...path])])
      : []
  fc.assert(
    fc.property(fc.nat(text.trimEnd().length - 1), (length) => {
      expect(() => readSave(text.slice(0, length))).toThrow('it is damaged')
    }),
    { seed: 1 },
  )
  const opened = paths(JSON.parse(text)).filter((path) => {
    const save = JSON.parse(text)
    path.slice(0, -1).reduce((part, key) => part[key], save)[path.at(-1)] = { wrong: true }
    try {
      return readSave(JSON.stringify(save))
    } catch {
      return false
    }
  })
  // Only the value of a flag is free: that it is there says all.
  expect(opened.filter((path) => path[1] !== 'saved' || path[3] !== '1')).toEqual([])
  expect(() => readSave(text.replace('"version":1', '"version":3'))).toThrow('newer version')
})

test('a save from the moment between raising the axe and the tree spawning leaves one tree, not two', async () => {
  const before = createHeadlessGame({ seed: 4 }, 400)
  await settleGame(before)
  const eid = regionAt(before, Position.x[before.hero], Position.y[before.hero])
  const { woods } = Cell.region[eid]
  const { x, y } = before.survey.start
  const handle = woods.queryNear(before.survey.start, 30, new IdList()).ids[0]
  Object.assign(before.target, { action: 'chop', eid, handle, x, y })
  beginChop(before)

  const game = createHeadlessGame({ seed: 4 }, 400, readSave(writeSave(before)))
  await settleGame(game)
  expect(query(game, [Tree])).toHaveLength(1)
  expect(Cell.region[regionAt(game, x, y)].woods.has(handle)).toBe(false)
})
