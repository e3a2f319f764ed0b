// A client is sent the changes that lie near it, in messages of a bounded size.
import { addEntity, removeEntity } from 'bitecs'
import * as N from 'nearlands'
import { addClient, attachClient, attachServer, receiveUpdate, sendUpdates } from 'nearlands/net'
import { createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'
import { PINE, sourceOf } from '../support/landscape.ts'
import { mapOf, readFiles } from '../support/tiles.ts'

const file = await readFiles({ 'map.tmj': mapOf(1, { ground: () => 0 }) })

function createSide() {
  const side = createTestWorld({ flat: true })
  N.defineKind(side.world, 'tree', { spawn() {} })
  N.defineKind(side.world, 'wall', { spawn() {}, shared: true })
  return { ...side, map: N.addTileMap(side.world, file, { generate: { ground: () => 1 }, blockers: ['wall'] }) }
}

function connect(server, radius, client = createSide()) {
  attachServer(server.world, { components: {} })
  attachClient(client.world, { components: {} })
  const link = { client, sizes: [], takes: true }
  link.detector = N.addDetector(server.world, { at: { x: 0, y: 0 }, radius, kinds: [] })
  function send(bytes) {
    link.sizes.push(bytes.length)
    if (link.takes) receiveUpdate(client.world, bytes)
    return link.takes
  }
  link.join = () => addClient(server.world, { detectors: [link.detector], send })
  link.eid = link.join()
  link.tick = () => [sendUpdates(N.updateNearlands(server.world)), N.updateNearlands(client.world)]
  return link
}

const treesAt = (x, count) =>
  Array.from({ length: count }, (_, i) => ({ key: `tree ${x} ${i}`, kind: 'tree', x: x + (i % 200) * 9, y: i / 20 }))

function fell(world, trees) {
  N.addObjects(world, trees)
  for (const { key } of trees) N.destroyObject(world, key)
}

test('a join holds nothing of what lies far away', () => {
  const server = createSide()
  fell(server.world, treesAt(1e6, 5000))
  N.addObjects(server.world, [{ key: 'far', kind: 'wall', x: 1e6, y: 0, persistent: true }])
  N.setTile(server.world, server.map, 'ground', 60_000, 0, 2)
  const { sizes, tick } = connect(server, 1000)
  tick()
  expect(sizes).toEqual([24])
})

test('a large join comes nearest first, in messages of at most 64 kB', () => {
  const server = createSide()
  const trees = treesAt(0, 20_000)
  fell(server.world, trees)
  const { client, sizes, tick } = connect(server, 3000)
  N.addObjects(client.world, trees)
  tick()
  expect([trees[0], trees.at(-1)].map(({ key }) => N.getObject(client.world, key) === undefined)).toEqual([true, false])
  for (let i = 0; i < 10; i++) tick()
  expect(sizes.length).toBeGreaterThan(4)
  expect(Math.max(...sizes)).toBeLessThan(64_100)
  expect(N.saveState(client.world).destroyed.length).toBe(20_000)
})

test('a client that takes nothing is offered little, and gets all once it takes again', () => {
  const server = createSide()
  fell(server.world, treesAt(0, 20_000))
  const link = connect(server, 3000)
  link.takes = false
  for (let i = 0; i < 30; i++) link.tick()
  expect(Math.max(...link.sizes.slice(1))).toBeLessThan(3000)
  link.takes = true
  for (let i = 0; i < 12; i++) link.tick()
  expect(N.saveState(link.client.world).destroyed.length).toBe(20_000)
})

test('a client forgets what it has left far behind, and has it again on its way back', () => {
  const server = createSide()
  for (let i = 0; i < 400; i++) {
    N.setTile(server.world, server.map, 'ground', i * 16, 0, 2)
    N.addObjects(server.world, [{ key: i, kind: 'wall', x: i * 256, y: 100, persistent: true }])
  }
  const { client, detector, tick } = connect(server, 1000)
  const held = []
  for (const step of [...Array(101).keys(), 0]) {
    N.componentsOf(server.world).Detector.x[detector] = step * 1000
    tick()
    held.push(N.streamStats(client.world).objects)
  }
  expect(Math.max(...held)).toBeLessThan(40)
  expect([0, 390].map((i) => N.getTile(client.world, client.map, 'ground', i * 16, 0))).toEqual([2, 1])
  expect([0, 390].map((key) => N.getObject(client.world, key)?.x)).toEqual([0, undefined])
})

test("a reconnect takes back a client's own changes, and what an earlier server had changed", () => {
  const server = createSide()
  const link = connect(server, 1000)
  const { world, map } = link.client
  const [oak] = treesAt(0, 1)
  for (const side of [server, link.client]) N.addObjects(side.world, [oak])
  N.destroyObject(server.world, oak.key)
  link.tick()
  N.setTile(world, map, 'ground', 20, 1, 3)
  removeEntity(server.world, link.eid)
  N.restoreObject(server.world, oak.key)
  expect(N.getObject(world, oak.key)).toBeUndefined()
  link.join()
  link.tick()
  expect([N.getTile(world, map, 'ground', 20, 1), N.getObject(world, oak.key)?.key]).toEqual([1, oak.key])
})

test('a wall that the server builds blocks on a client until it is removed, and no other data is sent', () => {
  const server = createSide()
  const { client, tick } = connect(server, 1000)
  const walker = addEntity(client.world)
  function walk() {
    tick()
    client.Position.x[walker] = client.Position.y[walker] = 40
    N.moveAndSlide(client.world, client.map, walker, { x: 100, y: 0 }, { size: 10 })
    return Math.round(client.Position.x[walker])
  }
  N.addObjects(server.world, [
    { key: 'wall', kind: 'wall', x: 100, y: 40, size: 20, data: { owner: 'ann' }, persistent: true },
    { key: 'secret', kind: 'tree', x: 0, y: 0, data: 'gold', persistent: true },
  ])
  expect(walk()).toBe(85)
  expect(['wall', 'secret'].map((key) => N.getObject(client.world, key)?.data)).toEqual([{ owner: 'ann' }, undefined])
  N.removeObject(server.world, 'wall')
  expect(walk()).toBe(140)
})

test('one more plant costs a small record, however many were added beside it', async () => {
  const server = createSide()
  const land = N.addLandscape(server.world, { heights: sourceOf(() => 0), reach: 300 })
  const pines = N.addScatter(server.world, land, PINE)
  const { sizes, tick } = connect(server, 300)
  for (let i = 0; i < 2000; i++) N.addPlant(server.world, pines, { x: (i % 50) * 4, y: Math.floor(i / 50) * 4, z: 0 })
  for (let i = 0; i < 3; i++) tick()
  N.addPlant(server.world, pines, { x: 1, y: 1, z: 0 })
  tick()
  expect(sizes.at(-1)).toBeLessThan(1500)
})
