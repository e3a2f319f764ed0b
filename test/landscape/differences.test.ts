// What the game did to land and plants, when the options change and when it is saved.
import { readFileSync } from 'node:fs'
import { addComponent, addEntity } from 'bitecs'
import * as near from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'
import { PINE, plantsOf, sourceOf } from '../support/landscape.ts'

const AT = { x: 100, y: 100 }

async function start({ land: landOptions = {}, pine = {}, save = undefined } = {}) {
  const kit = createTestWorld()
  const { world } = kit
  if (save) near.loadState(world, JSON.parse(JSON.stringify(save)))
  const land = near.addLandscape(world, { heights: sourceOf(() => 10), ...landOptions })
  const wood = near.addScatter(world, land, { ...PINE, ...pine })
  near.addDetector(world, { at: AT, radius: 60, kinds: ['pine', 'landscape'] })
  await kit.settle()
  const close = () => plantsOf(world).filter(({ x, y }) => Math.hypot(x - AT.x, y - AT.y) < 50)
  const edit = (low, high, height) => near.editLandscape(world, land, [low, low, 0, high, high, 0], height)
  return {
    ...kit,
    land,
    wood,
    close,
    edit,
    names: () =>
      close()
        .map(({ name }) => name)
        .sort(),
  }
}

test.each([{ extent: [-3001, -777, 0, 900, 900, 0] }, { spacing: 2 }, { spacing: 0.3 }])(
  'felled plants stay felled with %o',
  async (land) => {
    const first = await start({ land: { extent: [0, 0, 0, 500, 500, 0] } })
    for (const plant of first.close().slice(0, 40)) plant.fell()
    const second = await start({ land, save: near.saveState(first.world) })
    expect([second.names(), second.errors]).toEqual([first.names(), []])
  },
)

test.each([{ density: 0.03 }, { seed: 9 }])('with %o they are reported, and kept for the old options', async (pine) => {
  const first = await start()
  for (const plant of first.close().slice(0, 40)) plant.fell()
  const second = await start({ pine, save: near.saveState(first.world) })
  expect(second.errors).toMatchObject([{ reason: 'save' }])
  expect(second.names()).toEqual((await start({ pine })).names())
  expect((await start({ save: near.saveState(second.world) })).names()).toEqual(first.names())
})

test('saves of version 2 and 3 remove the same plants, and are written with their numbering', async () => {
  const fixture = JSON.parse(readFileSync(new URL('../fixtures/save-v3.json', import.meta.url), 'utf8'))
  const old = { ...fixture, version: 2, scatters: [{ ...fixture.scatters[0], numbering: undefined }] }
  const all = plantsOf((await start({ pine: { seed: 0 } })).world).length
  for (const save of [fixture, old]) {
    const { world } = await start({ save })
    expect([plantsOf(world).length, near.saveState(world)]).toEqual([all - 2, { ...fixture, version: 4 }])
  }
})

test('a dig shows in its place on another spacing, and comes back exactly on the first', async () => {
  const first = await start()
  await first.edit(90, 110, (height, { x }) => height - 4 - (x % 2))
  const second = await start({ land: { spacing: 2 }, save: near.saveState(first.world) })
  expect(second.errors).toMatchObject([{ reason: 'save', message: expect.stringMatching(/lie 1 apart.*resampled/) }])
  expect(near.heightAt(second.world, AT)).toBeLessThan(6.01)
  expect(near.heightAt(second.world, { x: 130, y: 100 })).toBe(10)
  const third = await start({ save: near.saveState(second.world) })
  expect([100, 101].map((x) => near.heightAt(third.world, { x, y: 100 }))).toEqual([6, 5])
})

test('loadState adds to the edits that the world holds', async () => {
  const [first, second] = [await start(), await start()]
  await first.edit(90, 95, () => 1)
  await second.edit(105, 110, () => 2)
  near.loadState(second.world, near.saveState(first.world))
  await second.step()
  expect([92, 107].map((x) => near.heightAt(second.world, { x, y: x }))).toEqual([1, 2])
})

test('an edit past the limit on coordinates is refused, and leaves a save that opens', async () => {
  const { world, edit } = await start()
  await expect(edit(1e17, 1e17 + 2, () => 0)).rejects.toMatchObject({ reason: 'limit' })
  await edit(2 ** 39, 2 ** 39 + 2, () => 0)
  const save = near.saveState(world)
  expect(near.saveState((await start({ save })).world)).toEqual(save)
})

test('a hole takes only the plants over it, and filling it keeps what the game added', async () => {
  const { world, land, edit, settle, close } = await start()
  const before = plantsOf(world).length
  const over = close().filter(({ x, y }) => Math.max(Math.abs(x - 100), Math.abs(y - 100)) < 11).length
  close()[0].set.add([300, 300, 100, 1, 0])
  await edit(80, 120, (height) => height - 5)
  await edit(90, 110, () => NaN)
  await settle()
  expect(Math.abs(before + 1 - over - plantsOf(world).length)).toBeLessThan(2)
  const { heights } = await near.heightfieldOf(world, land, [85, 85, 0, 115, 115, 0])
  expect(Math.max(...heights)).toBeLessThanOrEqual(5)
  await edit(80, 120, (_, { z }) => z)
  await settle()
  expect(plantsOf(world)).toHaveLength(before + 1)
  expect(plantsOf(world).filter(({ z }) => z !== 10)).toMatchObject([{ x: 300, y: 300, z: 100 }])
})

test('a Scatter added by hand plants the same through plantScatters, and afresh when a field changes', async () => {
  const { world, settle } = createTestWorld()
  const landscape = near.addLandscape(world, { heights: sourceOf(() => 10) })
  near.addDetector(world, { at: AT, radius: 60, kinds: ['pine', 'landscape'] })
  await settle()
  const { Scatter } = near.componentsOf(world)
  const eid = addEntity(world)
  addComponent(world, eid, Scatter)
  for (const [field, value] of Object.entries({ ...PINE, landscape })) Scatter[field][eid] = value
  const names = (of) => plantsOf(of).map(({ name }) => name)
  for (const density of [0.02, 0.015]) {
    Scatter.density[eid] = density
    for (let i = 0; i < 5; i++) near.plantScatters(world)
    expect(names(world)).toEqual(names((await start({ pine: { density } })).world))
  }
})

test('observeChanges tells of edits, felling and loadState in the next update, and not of loading', async () => {
  const { world, land, wood, edit, step, settle, close, errors } = await start()
  const heard = []
  const stop = near.observeChanges(world, (change) => heard.push(change))
  const take = async () => {
    expect(heard).toEqual([])
    await step()
    return heard.splice(0).map(({ type, entity, box }) => {
      expect(box[3] - box[0]).toBeLessThan(40)
      return { type, entity, covers: (x, y) => box[0] <= x && x <= box[3] && box[1] <= y && y <= box[4] }
    })
  }
  near.addDetector(world, { at: { x: 900, y: 0 }, radius: 60, kinds: ['pine', 'landscape'] })
  await settle()
  await edit(90, 100, () => 0)
  const dug = await take()
  expect(dug.map(({ type, entity, covers }) => [type, entity, covers(89.5, 100.5)]).sort()).toEqual([
    ['heights', land, true],
    ['plants', wood, true],
  ])
  const [plant] = close()
  plant.fell()
  expect((await take()).map(({ type, covers }) => [type, covers(plant.x, plant.y)])).toEqual([['plants', true]])
  const other = await start()
  await other.edit(20, 22, () => 0)
  near.loadState(world, near.saveState(other.world))
  expect((await take()).filter(({ type, covers }) => type === 'heights' && covers(21, 21))).toHaveLength(1)
  stop()
  near.observeChanges(world, () => JSON.parse('{'))
  close()[0].fell()
  expect([await take(), errors.length]).toEqual([[], 1])
})

test('new options are a change everywhere, but another reach leaves the heights as they are', async () => {
  const { world, land, wood, step } = await start()
  const { Landscape, Scatter } = near.componentsOf(world)
  const heard = new Set()
  near.observeChanges(world, ({ type, box }) => box[3] > 1e12 && heard.add(type))
  const after = async (write) => {
    heard.clear()
    write()
    await step()
    return [...heard].sort()
  }
  expect(await after(() => (Scatter.density[wood] = 0.01))).toEqual(['plants'])
  expect(await after(() => (Landscape.reach[land] = 900))).not.toContain('heights')
  expect(await after(() => (Landscape.heights[land] = sourceOf(() => 50)))).toEqual(['heights', 'plants'])
})

test('what does not fit is reported once, and is not doubled by loading a save again', async () => {
  const first = await start()
  await first.edit(90, 95, () => 1)
  first.close()[0].fell()
  const { world, land, step, errors } = await start({
    land: { spacing: 2 },
    pine: { seed: 3 },
    save: near.saveState(first.world),
  })
  const save = near.saveState(world)
  for (const reach of [900, 800]) {
    near.componentsOf(world).Landscape.reach[land] = reach
    near.loadState(world, near.saveState(world))
    await step()
  }
  expect([near.saveState(world), errors.length]).toEqual([save, 2])
})

test('a plant that was moved into another cell goes over a hole there', async () => {
  const { world, close, edit, step } = await start()
  const [{ set }] = close()
  set.move(0, [700.5, 700.5, 10, 1, 0])
  await edit(695, 705, () => NaN)
  await step()
  expect(plantsOf(world).filter(({ x }) => x > 600)).toEqual([])
})
