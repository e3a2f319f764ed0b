import { readFileSync } from 'node:fs'
import {
  addObjects,
  destroyObject,
  entityOf,
  loadState,
  objectOf,
  removeObject,
  saveState,
  streamStats,
} from 'nearlands'
import { expect, test } from 'vitest'
import { createScene, fail } from '../support/scene.ts'

const fixture = () => JSON.parse(readFileSync(new URL('../fixtures/save-v1.json', import.meta.url), 'utf8'))
/** The same, as it is written today. */
const migrated = () => ({ ...fixture(), version: 4, destroyedAt: expect.any(Array), landscapes: [], scatters: [] })

function game() {
  const scene = createScene()
  const values = new Map()
  scene.define('chest', {
    spawn: (_eid, { key }, _asset, saved) => values.set(key, saved),
    save: (_eid, { key }) => values.get(key),
  })
  scene.define('wolf', { moves: true })
  const fill = () =>
    addObjects(
      scene.world,
      ['__proto__', '7', 7, 'tree', 'wolf'].map((key) => ({ key, kind: key === 'wolf' ? key : 'chest', x: 0, y: 0 })),
    )
  return { ...scene, values, fill }
}

test('what the player changed is what the version 1 fixture holds', async () => {
  const { world, values, fill, settle, Position } = game()
  fill()
  await settle()
  values.set('__proto__', { open: true }).set('7', null)
  destroyObject(world, 'tree')
  destroyObject(world, 7)
  Position.x[entityOf(world, 'wolf')] = 40
  await settle()
  addObjects(world, [
    { key: 'loot', kind: 'chest', x: 5, y: 6, z: 7, size: [1, 2], data: { gold: 3 }, persistent: true },
  ])
  const save = saveState(world)
  save.saved.sort(([a], [b]) => (a < b ? 1 : -1))
  expect(save).toStrictEqual(migrated())
})

test.each(['before', 'after'])('the version 1 fixture opens whole, %s the objects are added', async (when) => {
  const { world, values, fill, settle, spawned, Position } = game()
  if (when === 'after') fill()
  loadState(world, fixture())
  if (when === 'before') fill()
  const save = saveState(world)
  expect({ ...save, destroyed: new Set(save.destroyed) }).toEqual({ ...migrated(), destroyed: new Set(['tree', 7]) })
  await settle()
  expect(spawned()).toEqual(['7', '__proto__', 'loot', 'wolf'])
  expect([values.get('__proto__'), values.get('7'), Position.x[entityOf(world, 'wolf')]]).toEqual([
    { open: true },
    null,
    40,
  ])
  expect(objectOf(world, entityOf(world, 'loot')).data).toEqual({ gold: 3 })
  expect(() => addObjects(world, [{ key: 'wolf', kind: 'wolf', x: 0, y: 0 }])).toThrow(/taken/)
  expect(() => loadState(world, fixture())).toThrow(/has spawned/)
})

test.each([
  [null, /it is null/],
  [{ level: 3 }, /did not come from saveState/],
  ['{}', /JSON.parse/],
  [{ ...fixture(), version: 5 }, /version is 5, newer than 4/],
  [{ ...fixture(), version: 2 }, /damaged \(landscapes/],
  [{ ...fixture(), destroyedAt: [[2, 5, 0, 1, 0]] }, /damaged \(destroyedAt/],
  [{ ...fixture(), version: '1' }, /damaged/],
  [{ ...fixture(), saved: undefined }, /damaged \(saved is undefined/],
  [{ ...fixture(), saved: [['a']] }, /damaged \(saved entry 0/],
  [{ ...fixture(), destroyed: [1.5] }, /damaged \(destroyed holds 1.5/],
  [{ ...fixture(), destroyed: ['wolf'] }, /"wolf", which stands twice/],
  [
    { ...fixture(), objects: [...fixture().objects, { key: 'z', kind: 'wolf', x: null, y: 0 }] },
    /damaged \(x of object 2/,
  ],
])('a bad save is refused with its cause, and changes nothing: %#', (save, cause) => {
  const { world, fill } = game()
  fill()
  const before = [saveState(world), streamStats(world)]
  expect(() => loadState(world, save)).toThrow(cause)
  expect([saveState(world), streamStats(world)]).toEqual(before)
})

test('undefined erases a saved value; a throw, or what is not JSON, keeps the earlier one', async () => {
  const scene = createScene()
  let save = () => ({ n: 1 })
  scene.define('chest', { save: () => save() })
  scene.place('chest', { a: 0 })
  await scene.step()
  for (const next of [save, fail('oops'), () => ({ n: NaN }), () => ({ bag: new Map() })]) {
    save = next
    expect(saveState(scene.world).saved).toEqual([['a', { n: 1 }]])
  }
  expect(scene.messages()).toEqual([
    'oops',
    expect.stringMatching(/"n" is NaN/),
    expect.stringMatching(/"bag" is a Map/),
  ])
  save = () => undefined
  expect(saveState(scene.world).saved).toEqual([])
})

test('destroyObject is for good and removeObject forgets; neither saves', async () => {
  const scene = createScene()
  scene.define('chest', { save: fail('save') })
  scene.place('chest', { a: 0, b: 1 })
  await scene.step()
  destroyObject(scene.world, 'a')
  removeObject(scene.world, 'b')
  expect([scene.log.slice(2), scene.errors]).toEqual([['despawn a', 'despawn b'], []])
  scene.place('chest', { a: 0, b: 1 })
  await scene.step()
  expect(scene.spawned()).toEqual(['b'])
})
