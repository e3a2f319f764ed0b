import { addComponent, hasComponent, query, removeComponent, removeEntity } from 'bitecs'
import * as N from 'nearlands'
import { addClient, Networked, NetworkedEverywhere, receiveUpdate, sendUpdates } from 'nearlands/net'
import { expect, test } from 'vitest'
import { addGround, createClient, createServer, describe } from '../support/net.ts'
import { seeded } from '../support/random.ts'

const RADIUS = 110
/** Two villages, far enough apart that no piece of the one is in reach of the other. */
const VILLAGES = [150, 1300]

test.each([1, 2, 3])('each client has exactly what brute force says, with seed %i', async (seed) => {
  const [random, server] = [seeded(seed), createServer()]
  const { world, components, Position } = server
  const [ground, own, stamps, plants] = [addGround(server), [], [], []]
  const somewhere = (middle = random.pick(VILLAGES)) => ({
    x: middle + random.int(120) - 60,
    y: middle + random.int(120) - 60,
  })
  const crates = Array.from({ length: 30 }, (_, i) => ({ key: i % 2 ? i : `${i}`, kind: 'crate', ...somewhere() }))
  N.defineKind(world, 'crate', {
    spawn(eid) {
      server.name(eid)
      addComponent(world, eid, Networked)
    },
    save: () => 'the loot is secret',
  })
  N.addObjects(world, crates)

  const players = []
  const connect = (player) => {
    const sees = (eid) => !hasComponent(world, eid, components.Secret) || components.Secret[eid] === player.team
    const send = (bytes) => {
      const text = new TextDecoder().decode(bytes)
      const allowed = visibleTo(player).map((eid) => `«name ${components.Name.serial[eid]}»`)
      expect([text.match(/«name \d+»/g)?.filter((name) => !allowed.includes(name)) ?? [], /loot/.test(text)]).toEqual([
        [],
        false,
      ])
      if (player.slow) return false
      player.bytes += bytes.length
      receiveUpdate(player.client.world, bytes)
    }
    Object.assign(player, { sees, eid: addClient(world, { detectors: [player.detector], send, sees }) })
  }
  const join = () => {
    const [body, client] = [server.addEntityAt(somewhere()), createClient()]
    const kinds = ['crate', 'landscape', 'soil', 'pine']
    const player = { body, client, kinds, team: random.int(2), bytes: 0 }
    player.detector = N.addDetector(world, { follow: body, radius: RADIUS, margin: 0, kinds })
    players.push(player)
    connect(player)
  }
  const visibleTo = ({ body, sees }) => {
    const isNear = (eid) => Math.hypot(Position.x[eid] - Position.x[body], Position.y[eid] - Position.y[body]) <= RADIUS
    const all = new Set([...[...query(world, [Networked])].filter(isNear), ...query(world, [NetworkedEverywhere])])
    return [...all].filter(sees)
  }
  const boxAt = ({ x, y }) => [x, y, 0, x + 20, y + 20, 0]
  const fill = {
    Stats: ({ a, b, c, d, bag }, eid) => {
      ;[a[eid], b[eid], c[eid], d[eid]] = [
        random.int(999) - 500,
        random.pick([0.5, NaN, -0]),
        -random.int(99),
        random.int(65_000),
      ]
      if (bag[eid]?.[0] && random() < 0.5) bag[eid][0].push(random.int(9))
      else bag[eid] = random.pick([undefined, [], [[1, 2], []]])
    },
    Friends: ({ best, all }, eid) => {
      best[eid] = random.pick(own)
      all[eid] = [random.pick(own), players[0].body]
    },
    Secret: (component, eid) => component.fill(random.int(2), eid, eid + 1),
    Tag: () => {},
  }
  const withOne = (act) => () => own.length > 0 && act(random.pick(own), random.pick(Object.keys(fill)))
  const withPlayer = (act) => () => act(random.pick(players))
  const takeOne = (list) => list.splice(random.int(list.length), 1)[0]
  const actions = [
    ...[0, 1, 2].map(
      () => () => own.push(server.add(...Object.values(somewhere()), random() < 0.1 ? NetworkedEverywhere : Networked)),
    ),
    () => own.length > 0 && removeEntity(world, takeOne(own)),
    ...[0, 1, 2].map(() => withOne((eid) => server.moveTo(eid, somewhere()))),
    ...[0, 1, 2].map(() =>
      withOne((eid, name) => {
        addComponent(world, eid, components[name])
        fill[name](components[name], eid)
      }),
    ),
    withOne((eid, name) => removeComponent(world, eid, components[name])),
    withOne((eid) => (random() < 0.5 ? removeComponent : addComponent)(world, eid, Networked)),
    () => players.length < 4 && random() < 0.2 && join(),
    withPlayer(({ body }) => server.moveTo(body, somewhere())),
    withPlayer((player) => Object.assign(player, { slow: random() < 0.4 })),
    withPlayer((player) => random() < 0.3 && [removeEntity(world, player.eid), connect(player)]),
    () =>
      N.setTile(
        world,
        ground.map,
        random.pick(['ground', 'top']),
        ...Object.values(somewhere()).map((at) => (at >> 6) << 2),
        random.int(3),
      ),
    () =>
      N.editLandscape(
        world,
        ground.land,
        boxAt(somewhere()),
        random.pick([(height) => height - 1.3, (_, { z }) => z, () => NaN]),
      ),
    () => N.paintGround(world, ground.soil, boxAt(somewhere()), (rgba) => rgba.fill(random.pick([0, 77]))),
    () => {
      const points = [0, 1].map(() => ({ ...somewhere(), z: random.int(40) }))
      const more = { key: random.pick([undefined, 'a', 'b']), clear: true, paint: { soil: [random.int(256), 0, 0, 9] } }
      if (stamps.length > 4) removeEntity(world, random.pick([...query(world, [N.componentsOf(world).Stamp])]) ?? 0)
      stamps.push(N.addStamp(world, ground.land, { points, width: 9, persistent: true, ...more }))
    },
    () =>
      plants.push(
        N.addPlant(world, ground.pines, somewhere()),
        ...N.findPlants(world, { at: somewhere(), radius: 30, limit: 1 }),
      ),
    () => plants.length > 0 && N.removePlant(world, takeOne(plants)),
    () => N.destroyObject(world, random.pick(crates).key),
    () => random() < 0.5 && N.removeObject(world, random.pick(crates).key),
  ]
  const groundAround = (side, { map, soil }, at) => {
    const places = Array.from({ length: 169 }, (_, i) => ({
      x: at.x + (i % 13) * 11 - 66,
      y: at.y + Math.floor(i / 13) * 11 - 66,
    }))
    return [
      places.map((place) => [N.heightAt(side.world, place), N.groundTextureAt(side.world, soil, place)]),
      places.map(({ x, y }) => ['ground', 'top'].map((layer) => N.getTile(side.world, map, layer, x >> 4, y >> 4))),
      N.findPlants(side.world, { at, radius: 90 })
        .map(({ id }) => id)
        .sort(),
    ]
  }

  join()
  let compared = 0
  for (let round = 0; round < 14; round++) {
    for (let tick = 0; tick < 8; tick++) {
      for (let i = 0; i < 7; i++) await random.pick(actions)()
      await server.step()
      sendUpdates(world)
    }
    for (const player of players) player.slow = false
    await server.settle()
    // A client that had stalled is offered little at first.
    for (let tick = 0; tick < 3; tick++) sendUpdates(world)
    const sent = players.map(({ bytes }) => bytes)
    sendUpdates(N.updateNearlands(world))
    expect(players.map(({ bytes }) => bytes)).toEqual(sent)
    for (const player of players) {
      const { client, body, kinds } = player
      const right = describe(server, visibleTo(player), (eid) => N.objectOf(world, eid))
      expect(client.all()).toEqual(right)
      compared += right.length
      // It adds its ground only now, so what came before that has had to wait.
      player.ground ??= addGround(client)
      const at = { x: Position.x[body], y: Position.y[body] }
      const detector = N.addDetector(client.world, { at, radius: RADIUS, kinds })
      await client.settle()
      expect(groundAround(client, player.ground, at)).toEqual(groundAround(server, ground, at))
      removeEntity(client.world, detector)
      expect([client.errors, client.objects.size]).toEqual([[], right.length])
    }
  }
  expect([server.errors, compared > 300, players.length > 1]).toEqual([[], true, true])
})
