import { readFileSync } from 'node:fs'
import { Level } from 'level'
import * as N from 'nearlands'
import { attachStore, flushStore } from 'nearlands/store'
import { expect, onTestFinished, test, vi } from 'vitest'
import { SENT_TYPES } from '../../src/net/sent-types.ts'
import { keyOfEntry, readEntry, valueOfEntry } from '../../src/store/entries.ts'
import { journalOf } from '../../src/store/journal.ts'
import { addGround, addThings, createSide, lookAround, temporaryFolder } from '../support/changes.ts'
import { seeded } from '../support/random.ts'

const fixture = (name) => JSON.parse(readFileSync(new URL(`../fixtures/${name}.json`, import.meta.url), 'utf8'))

function newDatabase() {
  const database = new Level(temporaryFolder())
  onTestFinished(() => database.close())
  return database
}

async function open(database, options = { everyMs: Infinity }) {
  const side = createSide()
  await attachStore(side.world, database, options)
  return side
}

/** Another world on the same database, as after a restart. */
async function restart({ world }, database) {
  await flushStore(world)
  N.detachNearlands(world)
  return open(database)
}

const entriesOf = (database) => database.iterator({ valueEncoding: 'view' }).all()

/** A save, without the order of what has none. */
function sorted(save) {
  const byText = (list) => list.map((item) => JSON.stringify(item)).sort()
  return {
    ...save,
    destroyed: byText(save.destroyed),
    destroyedAt: byText(save.destroyedAt ?? []),
    saved: byText(save.saved),
    objects: byText(save.objects),
    paint: byText(save.paint ?? []),
    tileMaps: save.tileMaps?.map((map) => ({ ...map, layers: new Set(map.layers) })),
  }
}

async function changeAll(side, pines = {}) {
  const { world } = side
  addThings(side)
  addGround(side, pines)
  N.setTile(world, side.map, 'ground', 9, 9, 2)
  await N.editLandscape(world, side.land, [140, 140, 0, 150, 150, 0], (height) => height - 2)
  await N.paintGround(world, side.soil, [140, 140, 0, 150, 150, 0], (rgba) => rgba.fill(9))
  N.addStamp(world, side.land, { points: [{ x: 120, y: 120, z: 3 }], width: 5, persistent: true })
  N.addPlant(world, side.pines, { x: 100.1, y: 100, z: 0 })
  N.removePlant(world, { scatter: side.pines, id: 'pine:15,15' })
  N.destroyObject(world, 'crate 150 0')
  N.addObjects(world, [{ key: 'wall', kind: 'wall', x: 150, y: 150, data: { owner: 'ann' }, persistent: true }])
  N.setSaved(world, 'crate 150 1', { gold: 3 })
  N.setLayer(world, 'night', false)
}

test.each(['save-v1', 'save-v2', 'save-v3', 'save-v3-parts', 'save-v4'])(
  '%s moves into a store, and out of it whole',
  async (name) => {
    const database = newDatabase()
    const side = await open(database)
    N.loadState(side.world, fixture(name))
    const { world, errors } = await restart(side, database)
    const { version, ...rest } = sorted(fixture(name))
    const save = sorted(N.saveState(world))
    expect([save, errors]).toEqual([
      {
        landscapes: [],
        scatters: [],
        ...rest,
        destroyedAt: version < 4 ? save.destroyedAt : rest.destroyedAt,
        version: 4,
      },
      [],
    ])
  },
)

test('the store of version 1 opens whole', async () => {
  const database = newDatabase()
  for (const [key, value] of fixture('store-v1'))
    await database.put(key, Buffer.from(value, 'base64'), { valueEncoding: 'view' })
  const [opened, played] = [await open(database), createSide()]
  addThings(opened)
  addGround(opened)
  await changeAll(played, { seed: 0 })
  expect([await lookAround(opened, 150), opened.errors]).toEqual([await lookAround(played, 150), []])
  expect(N.saveState(opened.world).layersOff).toEqual(['night'])
})

test('a flush writes only what has changed, and an undone change leaves no entry', async () => {
  const database = newDatabase()
  const side = await open(database)
  await changeAll(side)
  await flushStore(side.world)
  const before = await entriesOf(database)
  const batch = vi.spyOn(database, 'batch')
  await flushStore(side.world)
  for (const tile of [2, 0]) {
    N.setTile(side.world, side.map, 'top', 50, 50, tile)
    await flushStore(side.world)
  }
  expect(batch.mock.calls.map(([operations, { sync }]) => [operations.map(({ type }) => type), sync])).toEqual([
    [['put'], true],
    [['del'], true],
  ])
  expect(await entriesOf(database)).toEqual(before)
})

test('a flush holds what the save hooks and the data of spawned objects say then, and so does a detach', async () => {
  const database = newDatabase()
  const side = await open(database)
  let gold = 5
  N.defineKind(side.world, 'chest', { spawn() {}, save: () => gold })
  N.addObjects(side.world, [{ key: 'chest', kind: 'chest', x: 0, y: 0, data: { name: 'old' }, persistent: true }])
  N.addDetector(side.world, { at: { x: 0, y: 0 }, radius: 9 })
  await side.settle()
  await flushStore(side.world)
  N.getObject(side.world, 'chest').data.name = 'new'
  const flushed = flushStore(side.world)
  gold = 6
  await flushed
  const texts = (await entriesOf(database)).map(([, value]) => Buffer.from(value).toString()).join()
  expect([texts.includes('"chest","5"'), texts.includes('"new"')]).toEqual([true, true])
  N.detachNearlands(side.world)
  expect(N.savedOf((await open(database)).world, 'chest')).toBe(6)
})

test('it flushes by the clock', async () => {
  const database = newDatabase()
  const { world } = await open(database, { everyMs: 5 })
  N.setSaved(world, 'bag', 1)
  await vi.waitFor(async () => expect(await entriesOf(database)).toHaveLength(2))
  N.detachNearlands(world)
})

test('a write that fails goes to onError and rejects, and the next one makes up for it', async () => {
  const database = newDatabase()
  const side = await open(database.sublevel('farm'))
  vi.spyOn(database, 'batch').mockRejectedValueOnce(new Error('No space left on device'))
  N.setSaved(side.world, 'bag', 1)
  await expect(flushStore(side.world)).rejects.toThrow(/could not be written \(No space left on device\)/)
  N.setSaved(side.world, 'purse', 2)
  const { world } = await restart(side, database.sublevel('farm'))
  expect([N.savedOf(world, 'bag'), N.savedOf(world, 'purse'), side.errors.length]).toEqual([1, 2, 1])
})

test('a damaged entry is reported and kept, even once its cell is written again, and the rest opens', async () => {
  const database = newDatabase()
  const first = await open(database)
  await changeAll(first)
  await flushStore(first.world)
  const [key, value] = (await entriesOf(database)).find(([key]) => key.includes('"tiles"'))
  value[value.length - 1] ^= 1
  await database.put(key, value, { valueEncoding: 'view' })
  const side = await restart(first, database)
  addGround(side)
  expect(side.errors.map(({ message }) => message)).toEqual([expect.stringContaining(`${key} is damaged`)])
  expect([N.getTile(side.world, side.map, 'ground', 9, 9), N.getObject(side.world, 'wall').data]).toEqual([
    0,
    { owner: 'ann' },
  ])
  N.setTile(side.world, side.map, 'ground', 8, 8, 1)
  const { errors } = await restart(side, database)
  expect([errors, (await entriesOf(database)).filter(([, other]) => Buffer.from(other).equals(value)).length]).toEqual([
    [],
    1,
  ])
})

test('a newer store, a second world, a late call and bad arguments are refused, and change nothing', async () => {
  const database = newDatabase()
  await database.put('nearlands/version', '2')
  await expect(open(database)).rejects.toThrow(/version is 2, newer than 1/)
  expect(await database.iterator().all()).toEqual([['nearlands/version', '2']])
  await database.clear()
  const { world } = await open(database)
  await expect(open(database)).rejects.toThrow(/another world has it/)
  await expect(attachStore(world, newDatabase())).rejects.toThrow(/has a store already/)
  await expect(open('farm')).rejects.toThrow(/abstract-level database/)
  await expect(open(newDatabase(), { everyMs: 0 })).rejects.toThrow(/everyMs/)
  const late = createSide()
  await expect(flushStore(late.world)).rejects.toThrow(/has no store/)
  addThings(late)
  N.addDetector(late.world, { at: { x: 150, y: 150 }, radius: 99 })
  await late.settle()
  await expect(attachStore(late.world, newDatabase())).rejects.toThrow(/has spawned/)
})

test('what the world held before the store opened joins what the store holds', async () => {
  const database = newDatabase()
  const first = await open(database)
  N.addObjects(first.world, [{ key: 'old', kind: 'wall', x: 0, y: 0, persistent: true }])
  await flushStore(first.world)
  N.detachNearlands(first.world)
  const second = createSide()
  N.addObjects(
    second.world,
    ['old', 'new'].map((key) => ({ key, kind: 'wall', x: 5, y: 0, persistent: true })),
  )
  await attachStore(second.world, database)
  const { world } = await restart(second, database)
  expect([N.getObject(world, 'old').x, N.getObject(world, 'new').x, N.saveState(world).objects.length]).toEqual([
    0, 5, 2,
  ])
})

test('seeded damage under a right checksum is read or reported, and never stops a world', async () => {
  const source = newDatabase()
  const played = await open(source)
  await changeAll(played)
  await flushStore(played.world)
  const entries = (await entriesOf(source)).filter(([key]) => key !== 'nearlands/version')
  const random = seeded(3)
  const damage = (record) => {
    const bytes = Uint8Array.from(random() < 0.3 ? record.subarray(0, 1 + random.int(record.length)) : record)
    for (let i = random.int(3); i >= 0; i--)
      bytes[random.int(bytes.length)] = random.pick([random.int(256), 255, 48 + random.int(10)])
    return bytes
  }
  let refused = 0
  for (let run = 0; run < Number(process.env.NEARLANDS_FUZZ_RUNS ?? 5000); run++) {
    const { type, cell, record } = readEntry(...random.pick(entries))
    const read = SENT_TYPES.get(type === 'objects' ? 'shared' : type)
    try {
      read?.(cell, damage(record))
    } catch (error) {
      expect(error).not.toBeInstanceOf(RangeError)
      refused++
    }
  }
  expect(refused).toBeGreaterThan(1000)

  for (let run = 0; run < 60; run++) {
    const damaged = entries.map(([key, value]) => [
      key,
      random() < 0.4 ? valueOfEntry(key, damage(readEntry(key, value).record)) : value,
    ])
    const side = await open({
      open: async () => {},
      iterator: () => ({ all: async () => damaged }),
      batch: async () => {},
    })
    addThings(side)
    addGround(side)
    await lookAround(side, 150, true)
    N.loadState(createSide().world, N.saveState(side.world))
    expect(side.errors.filter((error) => !(error instanceof N.NearlandsError))).toEqual([])
  }
})

test("a page's journal is read as the store opens and written by the next flush, and a damaged one is set aside", async () => {
  const key = keyOfEntry('layers', '', '')
  const journal = journalOf([{ type: 'put', key, value: valueOfEntry(key, Buffer.from('["night"]')) }])
  const found = []
  for (const value of [journal.value, journal.value.slice(0, -1)]) {
    const database = newDatabase()
    await database.put(journal.key, value, { valueEncoding: 'view' })
    const { world, errors } = await open(database)
    await flushStore(world)
    found.push([N.saveState(world).layersOff ?? [], await database.keys().all(), errors.length])
  }
  expect(found).toEqual([
    [['night'], [key, 'nearlands/version'], 0],
    [[], ['nearlands/damaged/nearlands/journal', 'nearlands/version'], 1],
  ])
})
