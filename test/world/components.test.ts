// The components are the state: bitECS's own calls do what the library's functions do.
import {
  addComponent,
  addEntity,
  addPrefab,
  entityExists,
  IsA,
  query,
  removeEntity,
  resetWorld,
  setComponent,
} from 'bitecs'
import * as near from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { expect, test } from 'vitest'
import { listOf } from '../support/geometry.ts'
import { createScene } from '../support/scene.ts'

test('a cluster, a patch and a viewer that are added by hand are processed, and go with their owner', () => {
  const { world } = createTestWorld()
  const { Cluster, TerrainPatch, Viewer } = near.componentsOf(world)
  // Past the length that the arrays start with.
  const [owner] = Array.from({ length: 300 }, () => addEntity(world))
  const [cluster, patch, viewer] = [Cluster, TerrainPatch, Viewer].map((component) => addEntity(world, component))
  Viewer.viewpoint[viewer] = new near.Viewpoint().setRect(0, 0, 100, 100, 720)
  const update = () => near.lodMorph(near.clusterCull(near.updateNearlands(world)))
  update()
  Cluster.instances[cluster] = new near.InstanceSet({
    transforms: [10, 10, 0, 1, 0],
    layout: 'point',
    box: [0, 0, 0, 1, 1, 1],
  })
  TerrainPatch.terrain[patch] = new near.Terrain({ heights: new Float32Array(81).fill(3) })
  Cluster.owner[cluster] = TerrainPatch.owner[patch] = owner
  update()
  expect([
    listOf(near.drawRanges(world, cluster)),
    TerrainPatch.version[patch],
    near.heightAt(world, { x: 1, y: 1 }),
  ]).toEqual([[0, 1], 1, 3])
  removeEntity(world, owner)
  expect([cluster, patch].map((eid) => entityExists(world, eid))).toEqual([false, false])
})

test('what a detector follows and takes are its fields', async () => {
  const scene = createScene()
  const { Detector } = near.componentsOf(scene.world)
  scene.define('*')
  scene.place('rock', { rock: 500 })
  scene.place('tree', { tree: 500 })
  const other = scene.addEntityAt({ x: 500, y: 0 })
  Detector.follow[scene.detector] = other
  for (const [kinds, spawned] of [
    [['tree'], ['tree']],
    [['*'], ['rock', 'tree']],
    [['rock'], ['rock']],
  ]) {
    Detector.kinds[scene.detector] = kinds
    await scene.settle()
    expect(scene.spawned()).toEqual(spawned)
  }
  removeEntity(scene.world, scene.player)
  expect(entityExists(scene.world, scene.detector)).toBe(true)
  removeEntity(scene.world, other)
  expect(entityExists(scene.world, scene.detector)).toBe(false)
})

test('an instance inherits the bounds of its prefab, which itself is nowhere; setComponent changes them', () => {
  const { world, addEntityAt } = createTestWorld()
  const prefab = addPrefab(world)
  near.addSpatialBounds(world, prefab, { size: 40, offset: { x: 5 }, moves: false })
  const eid = addEntityAt({ x: 100, y: 0 })
  addComponent(world, eid, IsA(prefab))
  const at = (x) => listOf(near.queryNear(near.updateNearlands(world), { x, y: 0 }, 0))
  expect([0, 84, 86, 124, 126].map(at)).toEqual([[], [], [eid], [eid], []])
  setComponent(world, eid, near.componentsOf(world).SpatialBounds, { sizeX: 400 })
  expect(at(0)).toEqual([eid])
})

test.each(['detach first', 'attach at once'])(
  "resetWorld costs the new game no entity, and the old one's assets are released: %s",
  async (how) => {
    const scene = createScene()
    const { world, Position } = scene
    scene.define('hut', { load: () => 'hut', contents: () => [{ key: 'bed', kind: 'bed', x: 0, y: 0 }] })
    scene.define('bed')
    scene.place('hut', { hut: 0 })
    near.addViewer(world, new near.Viewpoint().setRect(-5, -5, 10, 10, 10))
    await scene.settle()
    resetWorld(world)
    const own = Array.from({ length: 9 }, () => addEntity(world, Position))
    expect(() => near.updateNearlands(world)).toThrow(/resetWorld.*attachNearlands/)
    if (how === 'detach first') near.detachNearlands(world)
    near.updateNearlands(near.attachNearlands(world, { position: Position }))
    expect([query(world, [Position]), scene.log.slice(2), scene.errors]).toEqual([own, ['release hut'], []])
  },
)

test('errors are told apart by their reason', () => {
  const { world } = createTestWorld()
  const reasonOf = (call) => {
    try {
      call()
    } catch (error) {
      return error instanceof near.NearlandsError && error.reason
    }
  }
  const kinds = Array.from({ length: 65_537 }, (_, key) => ({ key, kind: `k${key}`, x: 0, y: 0 }))
  const save = { format: 'nearlands', version: 1, destroyed: [], saved: [], objects: kinds }
  const calls = [() => near.addGrid(world, {}), () => near.addObjects(world, kinds), () => near.loadState(world, save)]
  expect(calls.map(reasonOf)).toEqual(['misuse', 'limit', 'save'])
  // Neither refusal has used up the room for kinds.
  near.addObjects(world, kinds.slice(1))
})
