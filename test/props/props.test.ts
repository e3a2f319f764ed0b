import { addComponent, getAllEntities, removeEntity } from 'bitecs'
import * as N from 'nearlands'
import { createTestWorld } from 'nearlands/testing'
import { Box3, Euler, Quaternion, Ray, Vector3 } from 'three'
import { expect, test } from 'vitest'
import { createLand, PINE, sourceOf } from '../support/landscape.ts'
import { BOX, matricesOf } from '../support/props.ts'
import { seeded } from '../support/random.ts'

const placesOf = (world, kind = 'house') =>
  matricesOf(world, kind).map((matrix) => new Vector3().setFromMatrixPosition(matrix).toArray().map(Math.round))
const house = (key, x, y, more = {}) => ({ key, kind: 'house', x, y, ...more })
const DOWN = { x: 0, y: 0, z: -1 }

test('dormant props cost no entity, and a change shows in the next frame whatever the budget', async () => {
  const { world, step, settle, errors } = createTestWorld({ budget: { ms: 0, firstViewMs: 0 } })
  const random = seeded(1)
  const props = N.addProps(world, { kind: 'house', box: BOX })
  N.addObjects(
    world,
    Array.from({ length: 20_000 }, (_, key) => house(key, random.int(9000), random.int(9000))),
  )
  N.addDetector(world, { at: { x: 4000, y: 4000 }, radius: 500 })
  await step()
  expect(N.progressOf(world, props).done).toBe(false)
  await settle()
  expect([placesOf(world).length, getAllEntities(world).length < 100, N.progressOf(world).done]).toEqual([
    20_000,
    true,
    true,
  ])
  expect(N.explainObject(world, 5).reason).toMatch(/only drawn/)
  N.addObjects(world, [house('new', -7, -7)])
  N.moveObject(world, 1, { x: -40_000, y: 3 })
  N.destroyObject(world, 2)
  await step()
  const places = placesOf(world)
  expect([places.length, places.filter(([x]) => x < 0).sort(), errors]).toEqual([
    20_000,
    [
      [-40_000, 3, 0],
      [-7, -7, 0],
    ],
    [],
  ])
})

test('cells that empty leave nothing behind, and many props may stand on one spot', async () => {
  const { world, settle } = createTestWorld()
  N.addProps(world, { kind: 'house', box: BOX })
  const before = getAllEntities(world).length
  N.addObjects(
    world,
    Array.from({ length: 5000 }, (_, key) => house(key, key < 2000 ? 1 : key, 1)),
  )
  await settle()
  expect(placesOf(world)).toHaveLength(5000)
  for (let key = 0; key < 5000; key++) N.removeObject(world, key)
  await settle()
  expect(getAllEntities(world)).toHaveLength(before)
})

test('a far prop needs no fine ground, and none is drawn before its ground', async () => {
  const levels = []
  const heights = (grid) => {
    if (grid.origin.x > 1000) levels.push(grid.level)
    return sourceOf(() => 700)(grid)
  }
  const { world, land, aim, settle, step } = createLand({ heights })
  N.addProps(world, { kind: 'house', box: BOX, on: land })
  N.addObjects(world, [house(1, 2000, 0, { z: 2 }), house(2, 90_000, 0)])
  aim(0, 0, 720)
  await step()
  expect(placesOf(world)).toEqual([])
  await settle()
  expect([placesOf(world), Math.min(9, ...levels) > 2]).toEqual([[[2000, 0, 702]], true])
})

test('a prop with hooks spawns on a mountain, at the height at which it is drawn, and is no larger than it is', async () => {
  const { world, settle, Position } = createTestWorld()
  const land = N.addLandscape(world, { heights: sourceOf((x) => 900 + x / 10) })
  const heights = []
  N.addProps(world, { kind: 'house', box: BOX, on: land })
  N.addObjects(world, [house('a', 10, 0, { z: 1, size: 4 })])
  N.addDetector(world, { at: { x: 0, y: 0, z: 900 }, radius: 20 })
  await settle()
  N.defineKind(world, 'house', { spawn: (eid) => heights.push(Position.z[eid]) })
  await settle()
  const eid = N.entityOf(world, 'a')
  expect([heights, placesOf(world)]).toEqual([[902], [[10, 0, 902]]])
  expect(N.raycast(world, { x: 10, y: 0, z: 2000 }, DOWN)).toMatchObject({ entity: eid, distance: 1096 })
  await N.editLandscape(world, land, [0, -9, 0, 20, 9, 0], () => 880)
  await settle()
  expect([Position.z[eid], N.saveState(world).objects]).toEqual([881, []])
  addComponent(world, eid, N.Hidden)
  await settle()
  expect(placesOf(world)).toEqual([])
  removeEntity(world, eid)
  await settle()
  expect(placesOf(world)).toEqual([[10, 0, 881]])
})

test.each([
  [{ turn: NaN }, /"bad" has no pose.*turn must be a finite number, but is NaN/],
  [{ scale: 0 }, /scale must be a finite number other than 0.*but is 0/],
  [{ scale: [1, 2] }, /one for each of x, y and z, but is \[1, 2\]/],
  [{ quaternion: [0, 0, 0, 0] }, /quaternion must be.*not all 0/],
  [{ turn: 1, quaternion: [0, 0, 0, 1] }, /both turn and quaternion/],
  [{ rotation: 1 }, /no option "rotation"/],
  [undefined, /a pose must be an object, but is undefined/],
])('the pose %o is reported, and the other props stay', async (data, message) => {
  const { world, settle, errors } = createTestWorld()
  N.addProps(world, { kind: 'house', box: BOX, pose: (object) => object.data })
  N.addObjects(world, [house('good', 1, 0, { data: {} }), house('bad', 2, 0, { data })])
  await settle()
  expect([placesOf(world), errors.map(String)]).toEqual([[[1, 0, 0]], [expect.stringMatching(message)]])
})

test('bad options throw and add nothing, and a prop outside its land is reported', async () => {
  const { world, settle, errors } = createTestWorld()
  const land = N.addLandscape(world, { heights: sourceOf(() => 5), extent: [0, 0, 0, 64, 64, 0] })
  const add = (options) => () => N.addProps(world, { kind: 'house', box: BOX, ...options })
  expect(add({ box: [1, 0, 0, 0, 0, 0] })).toThrow(/box must be.*\[1, 0, 0, 0, 0, 0\]/)
  expect(add({ on: 999 })).toThrow(/999.*addLandscape/)
  expect(add({ lodDistances: [9, 3] })).toThrow(/ascending/)
  expect(add({ pose: {} })).toThrow(/pose must be a function/)
  add({ on: land })()
  expect(add({})).toThrow(/"house" has props already/)
  N.addObjects(world, [house('in', 1, 1), house('out', 100, 1)])
  N.addDetector(world, { at: { x: 0, y: 0 }, radius: 9, kinds: ['landscape'] })
  await settle()
  expect([placesOf(world), errors.map(String)]).toEqual([
    [[1, 1, 5]],
    [expect.stringMatching(/"out" stands at 100, 1, outside/)],
  ])
})

test('a pose may remove props, and a changed field places them afresh', async () => {
  const { world, settle, errors } = createTestWorld()
  const pose = ({ key }) => {
    if (key === 5) for (const other of [4, 6]) N.removeObject(world, other)
    return {}
  }
  const props = N.addProps(world, { kind: 'house', box: BOX, pose })
  N.addObjects(
    world,
    [4, 5, 6].map((key) => house(key, key, 0)),
  )
  await settle()
  N.componentsOf(world).Props.pose[props] = () => ({ scale: 3 })
  await settle()
  expect([placesOf(world), matricesOf(world, 'house')[0].getMaxScaleOnAxis(), errors]).toEqual([[[5, 0, 0]], 3, []])
})

test.each(['upright', 'tilted'])('a ray picks the %s prop that three.js picks, also by another box', async (sort) => {
  const { world, settle } = createTestWorld()
  const random = seeded(2)
  const anywhere = () => new Vector3(random.between(0, 90), random.between(0, 90), random.between(0, 9))
  const poseOf = (turn) =>
    sort === 'upright'
      ? { turn, scale: 1.5 }
      : { quaternion: new Quaternion().setFromEuler(new Euler(turn, turn * 2, 1)), scale: [-1, 2, 0.5] }
  N.addProps(world, { kind: 'house', box: BOX, pose: ({ key }) => poseOf(key) })
  const objects = Array.from({ length: 300 }, (_, key) => ({ key, kind: 'house', ...anywhere() }))
  N.addObjects(world, objects)
  await settle()
  const matrices = matricesOf(world, 'house')
  let hits = 0
  for (let i = 0; i < 300; i++) {
    const box = [BOX, [0, 0, 0, 1, 1, 1], [-5, -5, -5, 5, 5, 5]][i % 3]
    const local = new Box3().setFromArray(box)
    const ray = new Ray(anywhere(), anywhere().sub(anywhere()).normalize())
    const [right] = matrices
      .flatMap((matrix) => {
        const inModel = ray.clone().applyMatrix4(matrix.clone().invert())
        const point = !local.containsPoint(inModel.origin) && inModel.intersectBox(local, new Vector3())
        const place = new Vector3().setFromMatrixPosition(matrix)
        const { key } = objects.find((object) => place.distanceTo(object) < 0.01)
        return point ? [{ key, distance: point.applyMatrix4(matrix).distanceTo(ray.origin) }] : []
      })
      .sort((a, b) => a.distance - b.distance)
    const hit = N.raycastClusters(world, ray.origin, ray.direction, { boxes: i % 3 ? { house: box } : {} })
    expect([hit?.key, hit?.distance ?? 0]).toEqual([right?.key, expect.closeTo(right?.distance ?? 0, 3)])
    hits += +!!hit
  }
  expect(hits).toBeGreaterThan(100)
})

test('a hit names its plant, passes the crown that it starts in, and keeps to its batches', async () => {
  const { world, settle } = createTestWorld()
  const land = N.addLandscape(world, { heights: sourceOf(() => 0) })
  N.addScatter(world, land, { ...PINE, density: 0.001 })
  N.addDetector(world, { at: { x: 0, y: 0 }, radius: 99, kinds: ['pine'] })
  await settle()
  const [plant] = N.findPlants(world, { at: { x: 0, y: 0 }, radius: 99 })
  const from = (z) => ({ x: plant.x, y: plant.y, z })
  expect(N.raycastClusters(world, from(20), DOWN)).toMatchObject({ plant, distance: 12 })
  const misses = [
    [4, {}],
    [20, { batches: ['oak'] }],
    [20, { maxDistance: 11 }],
  ]
  for (const [z, options] of misses) expect(N.raycastClusters(world, from(z), DOWN, options)).toBeUndefined()
  expect(() => N.raycastClusters(world, from(20), DOWN, 11)).toThrow(/options of raycastClusters must be an object/)
})

test("among props, a detector is not done before its grid's cells are", async () => {
  const { world, settle, addEntityAt, moveTo } = createTestWorld()
  N.addProps(world, { kind: 'house', box: BOX })
  N.addObjects(world, [house(1, 0, 0)])
  N.defineKind(world, 'cell', { spawn() {} })
  N.addGrid(world, { kind: 'cell', cellSize: 10 })
  const player = addEntityAt({ x: 5, y: 5 })
  const detector = N.addDetector(world, { follow: player, radius: 1 })
  await settle()
  moveTo(player, { x: 505, y: 5 })
  expect(N.progressOf(world, detector)).toEqual({ wanted: 1, spawned: 0, failed: 0, done: false })
})
