// Props through every sort of change, on a server and its client. The oracle lists the objects, and works each out alone.
import RAPIER from '@dimforge/rapier3d-compat'
import { addComponent, hasComponent, removeComponent, removeEntity } from 'bitecs'
import * as N from 'nearlands'
import { addClient, attachClient, attachServer, receiveUpdate, sendUpdates } from 'nearlands/net'
import { attachRapier, ownerOfCollider } from 'nearlands/rapier'
import { createTestWorld } from 'nearlands/testing'
import { Euler, Matrix4, Quaternion, Vector3 } from 'three'
import { expect, test } from 'vitest'
import { mountains, sourceOf } from '../support/landscape.ts'
import { BOX, matricesOf } from '../support/props.ts'
import { seeded } from '../support/random.ts'

await RAPIER.init()
const REACH = 90
const KINDS = ['house', 'cart', 'lamp']

/** Houses stand on the land and are only drawn; carts also spawn, and move; lamps hang in the air, and some are tilted. */
function poseOf({ kind, data = 0 }, up) {
  if (kind !== 'lamp' || data % 7 > 0) return { turn: data, scale: 1 + (data % 3) }
  return {
    quaternion: new Quaternion().setFromEuler(new Euler(data, 1, 2)).toArray(),
    scale: { x: -1, y: 2, z: up === 'z' ? 3 : 1 },
  }
}

function createSide(up, things, prepare = () => {}) {
  const kit = createTestWorld({ up, cache: { max: 0 }, budget: { spawns: 1000 } })
  const { world } = kit
  const point = (u, v, h = 0) => (up === 'z' ? { x: u, y: v, z: h } : { x: u, y: h, z: v })
  prepare(world)
  const land = N.addLandscape(world, { heights: sourceOf(mountains), spacing: 2, reach: 400 })
  N.defineKind(world, 'cart', { spawn() {}, shared: true })
  N.defineKind(world, 'yard', { spawn() {}, contents: () => things.filter(({ key }) => key % 5 === 0) })
  // Some objects come before their props, and some after.
  N.addObjects(
    world,
    things.filter(({ key }) => key % 5 === 1),
  )
  for (const kind of KINDS)
    N.addProps(world, { kind, box: BOX, on: kind === 'lamp' ? undefined : land, pose: (object) => poseOf(object, up) })
  N.addObjects(world, [
    ...things.filter(({ key }) => key % 5 > 1),
    { key: 'yard', kind: 'yard', ...point(0, 0), size: 9 },
  ])
  const physics = new RAPIER.World(point(0, 0))
  const props = Object.fromEntries(KINDS.map((kind) => [kind, () => RAPIER.ColliderDesc.ball(1)]))
  attachRapier(world, physics, { rapier: RAPIER, landscape: land, props })
  const detector = N.addDetector(world, {
    at: point(0, 0),
    size: [REACH * 2 + 64, REACH * 2 + 64],
    kinds: ['*', 'colliders'],
  })
  return { ...kit, up, point, land, physics, detector }
}

function check({ world, up, point, physics, Position, errors }, layersOff) {
  const across = up === 'z' ? 'y' : 'z'
  const isInReach = (place) => Math.max(Math.abs(place.x), Math.abs(place[across])) < REACH
  const objects = N.findObjects(world, { at: point(0, 0), radius: 1e6, kinds: KINDS }).filter(
    (object) => isInReach(object) && !layersOff.has(object.layer),
  )
  const footOf = (object) => ({
    ...object,
    [up]: object[up] + (object.kind === 'lamp' ? 0 : N.heightAt(world, object)),
  })
  const colliders = new Map(
    physics.colliders.getAll().map((collider) => [ownerOfCollider(world, collider).key, collider]),
  )
  const drawn = new Map(KINDS.map((kind) => [kind, matricesOf(world, kind)]))
  const wrong = []
  let shown = 0
  for (const object of objects) {
    const { turn, quaternion, scale } = poseOf(object, up)
    const rotation = quaternion
      ? new Quaternion().fromArray(quaternion)
      : new Quaternion().setFromAxisAngle(point(0, 0, 1), turn)
    const foot = new Vector3().copy(footOf(object))
    const right = new Matrix4().compose(foot, rotation, scale.x ? scale : new Vector3().setScalar(scale))
    const eid = N.entityOf(world, object.key)
    const collider = colliders.get(object.key)
    const isDrawn = drawn
      .get(object.kind)
      .some(({ elements }) => elements.every((value, i) => Math.abs(value - right.elements[i]) < 0.01))
    const isHidden = eid !== undefined && hasComponent(world, eid, N.Hidden)
    if (isDrawn === isHidden) wrong.push(['instance', object])
    if (!collider || foot.distanceTo(collider.translation()) > 0.01) wrong.push(['collider', object])
    else if (rotation.angleTo(new Quaternion().copy(collider.rotation())) > 0.01) wrong.push(['rotation', object])
    if ((eid !== undefined) !== (object.kind === 'cart')) wrong.push(['entity', object])
    else if (eid && Math.abs(Position[up][eid] - foot[up]) > 0.01) wrong.push(['position', object])
    shown += +!isHidden
  }
  const instances = [...drawn.values()]
    .flat()
    .filter((matrix) => isInReach(new Vector3().setFromMatrixPosition(matrix)))
  const solid = physics.colliders
    .getAll()
    .filter((collider) => 'key' in ownerOfCollider(world, collider) && isInReach(collider.translation()))
  expect([wrong.slice(0, 3), instances.length, solid.length, errors]).toEqual([[], shown, objects.length, []])
  return objects.map(({ key }) => key).sort()
}

test.each([1, 2, 3, 4])('instances, colliders and entities are those of brute force: seed %i', async (seed) => {
  const random = seeded(seed)
  const up = seed % 2 ? 'y' : 'z'
  const point = (u, v, h = 0) => (up === 'z' ? { x: u, y: v, z: h } : { x: u, y: h, z: v })
  const somewhere = (most = 80) => point(random.between(-most, most), random.between(-most, most), random.int(3))
  // Enough houses for their cell to split. In half of the games, no lamp is tilted at first.
  const things = Array.from({ length: 1500 }, (_, key) => ({
    key,
    kind: key < 300 ? random.pick(KINDS) : 'house',
    ...somewhere(key < 300 ? 80 : 400),
    data: seed < 3 ? random.int(100) : random.int(10) * 7 + 1,
    layer: random.pick([undefined, undefined, 'night']),
  }))
  const server = createSide(up, things, (world) => attachServer(world, { components: {} }))
  const client = createSide(up, things, (world) => attachClient(world, { components: {} }))
  const { world, land, Position } = server
  const { Detector } = N.componentsOf(world)
  const post = N.addDetector(world, { at: point(0, 0), size: [400, 400], kinds: ['nothing'] })
  addClient(world, { detectors: [post], send: (bytes) => receiveUpdate(client.world, bytes) })
  const off = new Set()
  const anyKey = () => (random() < 0.3 ? `built ${random.int(9)}` : random.int(300))
  const anyCart = () =>
    random.pick(
      N.findObjects(world, { at: point(0, 0), radius: 80, kinds: ['cart'] }).map(({ key }) => N.entityOf(world, key)),
    )
  const changes = [
    () => {
      const corner = somewhere()
      return N.editLandscape(
        world,
        land,
        [corner.x, corner.y, corner.z, corner.x + 40, corner.y + 40, corner.z + 40],
        (height) => height - 2,
      )
    },
    () => N.addStamp(world, land, { points: [somewhere()], width: 30, key: random.pick(['a', 'b']), persistent: true }),
    () => N.moveObject(world, anyKey(), somewhere()),
    () => N.destroyObject(world, anyKey()),
    () => N.restoreObject(world, anyKey()),
    () => {
      const key = `built ${random.int(9)}`
      N.removeObject(world, key)
      N.addObjects(world, [{ key, kind: random.pick(KINDS), ...somewhere(), data: random.int(30), persistent: true }])
    },
    () => {
      if (!off.delete('night')) off.add('night')
      for (const side of [server, client]) N.setLayer(side.world, 'night', !off.has('night'))
    },
    () => {
      const eid = anyCart()
      if (eid) Position.x[eid] += random.between(-5, 5)
    },
    () => {
      const eid = anyCart()
      if (eid) (random() < 0.6 ? addComponent : removeComponent)(world, eid, N.Hidden)
    },
    async () => {
      Detector.x[server.detector] = 5000
      await server.settle()
      Detector.x[server.detector] = 0
    },
  ]
  for (let round = 0; round < 8; round++) {
    for (let step = 0; step < 12; step++) {
      await random.pick(changes)()
      if (random() < 0.5) await server.step()
    }
    await server.settle()
    for (let tick = 0; tick < 3; tick++) sendUpdates(world)
    await client.settle()
    const keys = check(server, off)
    expect(keys.length).toBeGreaterThan(150)
    check(client, off)
    const loaded = createSide(up, things, (other) => N.loadState(other, JSON.parse(JSON.stringify(N.saveState(world)))))
    await loaded.settle()
    expect(check(loaded, off)).toEqual(keys)
  }
  removeEntity(world, land)
  await server.step()
  expect([matricesOf(world, 'house'), matricesOf(world, 'cart')]).toEqual([[], []])
})
