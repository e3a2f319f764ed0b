// Every sort of change, in any order with flushes, restarts, reconnects and the rest. The oracle is a twin of the server
// that gets the same changes, and never saves, sends or lets go of anything.
import { query, removeEntity } from 'bitecs'
import { Level } from 'level'
import * as N from 'nearlands'
import { addClient, attachClient, attachServer, receiveUpdate, sendUpdates } from 'nearlands/net'
import { attachStore, flushStore } from 'nearlands/store'
import { expect, test } from 'vitest'
import {
  addGround,
  addThings,
  createSide,
  lookAround,
  removeGround,
  THINGS,
  temporaryFolder,
  VILLAGES,
} from '../support/changes.ts'
import { seeded } from '../support/random.ts'

const SEEDS = Array.from({ length: Number(process.env.NEARLANDS_STORE_SEEDS ?? 6) }, (_, i) => i + 1)

/** Each makes up one change, as a function that applies it to any side. */
function changesOf(random) {
  const somewhere = (middle = random.pick(VILLAGES)) => ({
    x: middle + random.int(120) - 60,
    y: middle + random.int(120) - 60,
  })
  const boxAt = ({ x, y }) => [x, y, 0, x + 20, y + 20, 0]
  const built = () => `built ${random.int(8)}`
  const anyKey = () => random.pick(THINGS).key
  return [
    () => {
      const { x, y } = somewhere()
      const [layer, tile] = [random.pick(['ground', 'top']), random.int(3)]
      return ({ world, map }) => N.setTile(world, map, layer, x >> 4, y >> 4, tile)
    },
    () => {
      const [box, edit] = [boxAt(somewhere()), random.pick([(height) => height - 1.3, (_, { z }) => z, () => NaN])]
      return ({ world, land }) => N.editLandscape(world, land, box, edit)
    },
    () => {
      const [box, value] = [boxAt(somewhere()), random.pick([0, 77])]
      return ({ world, soil }) => N.paintGround(world, soil, box, (rgba) => rgba.fill(value))
    },
    () => {
      const middle = random.pick(VILLAGES)
      const points = [0, 1].map(() => ({ ...somewhere(middle), z: random.int(40) }))
      const stamp = {
        points,
        width: 9,
        key: random.pick([undefined, 'a', 'b']),
        clear: true,
        paint: { soil: [random.int(256), 0, 0, 9] },
      }
      return ({ world, land }) => N.addStamp(world, land, { ...stamp, persistent: true })
    },
    () => {
      const key = random.pick(['a', 'b'])
      return ({ world }) => {
        const { Stamp } = N.componentsOf(world)
        const eid = query(world, [Stamp]).find((one) => Stamp.key[one] === key && Stamp.persistent[one])
        if (eid) removeEntity(world, eid)
      }
    },
    () => {
      const at = somewhere()
      const place = { x: at.x & ~15, y: at.y & ~15, z: 0 }
      return ({ world, pines }) => N.addPlant(world, pines, place)
    },
    () => {
      const { x, y } = somewhere()
      const id = random() < 0.5 ? `pine@${x & ~15},${y & ~15}` : `pine:${Math.floor(x / 10)},${Math.floor(y / 10)}`
      return ({ world, pines }) => N.removePlant(world, { scatter: pines, id })
    },
    ...[N.destroyObject, N.restoreObject].map((verb) => () => {
      const key = anyKey()
      return ({ world }) => verb(world, key)
    }),
    () => {
      const object = {
        key: built(),
        kind: random.pick(['wall', 'loot']),
        ...somewhere(),
        data: { owner: random.int(9) },
        persistent: true,
      }
      return ({ world }) => {
        N.removeObject(world, object.key)
        N.addObjects(world, [structuredClone(object)])
      }
    },
    () => {
      const key = built()
      return ({ world }) => N.removeObject(world, key)
    },
    () => {
      const [key, to] = [
        random() < 0.5 ? built() : random.pick(THINGS.filter(({ kind }) => kind === 'cart')).key,
        somewhere(),
      ]
      return ({ world }) => N.moveObject(world, key, to)
    },
    () => {
      const [key, value] = [anyKey(), random.pick([undefined, random.int(99)])]
      return ({ world }) => N.setSaved(world, key, value)
    },
  ]
}

test.each(SEEDS)('the server, its clients, the reopened store and a save all agree: seed %i', async (seed) => {
  const random = seeded(seed)
  const folder = temporaryFolder()
  const changes = changesOf(random)
  const twin = createSide()
  addThings(twin)
  addGround(twin)
  const players = [0, 1].map(() => {
    const client = createSide()
    attachClient(client.world, { components: {} })
    addThings(client)
    addGround(client)
    return { client, middle: random.pick(VILLAGES), isSlow: false, hasEdited: false }
  })

  let server
  const connect = (player) => {
    if (player.server === server) for (const eid of [player.eid, player.detector]) removeEntity(server.world, eid)
    const send = (bytes) => {
      expect(new TextDecoder().decode(bytes)).not.toContain('"loot"')
      return !player.isSlow && receiveUpdate(player.client.world, bytes)
    }
    player.server = server
    player.hasEdited = false
    player.detector = N.addDetector(server.world, { at: { x: player.middle, y: player.middle }, radius: 140 })
    player.eid = addClient(server.world, { detectors: [player.detector], send })
  }
  const start = async () => {
    server = createSide()
    server.database = new Level(folder)
    // The game may add its world before the store opens, or after.
    const steps = [addThings, addGround, () => attachStore(server.world, server.database, { everyMs: Infinity })]
    steps.push(() => attachServer(server.world, { components: {} }))
    while (steps.length > 0) await steps.splice(random.int(steps.length), 1)[0](server)
    for (const player of players) connect(player)
  }
  const stop = async () => {
    await flushStore(server.world)
    await server.database.close()
    expect(server.errors).toEqual([])
  }
  const events = [
    () => flushStore(server.world),
    () => stop().then(start),
    () => connect(random.pick(players)),
    () => {
      const side = random.pick([server, ...players.map(({ client }) => client)])
      removeGround(side)
      if (side === server) sendUpdates(server.world)
      addGround(side)
    },
    () => Object.assign(random.pick(players), { isSlow: random() < 0.5 }),
    () => {
      const player = random.pick(players)
      const { Detector } = N.componentsOf(server.world)
      player.middle = random.pick(VILLAGES)
      Detector.x[player.detector] = Detector.y[player.detector] = player.middle
    },
    () => {
      const player = random.pick(players)
      player.hasEdited = true
      return random.pick(changes)()(player.client)
    },
  ]

  await start()
  for (let round = 0; round < 5; round++) {
    for (let step = 0; step < 50; step++) {
      if (random() < 0.25) await random.pick(events)()
      else {
        const change = random.pick(changes)()
        for (const side of [server, twin]) await change(side)
      }
      if (random() < 0.5) continue
      await server.step()
      sendUpdates(server.world)
    }
    for (const player of players) {
      player.isSlow = false
      if (player.hasEdited) connect(player)
    }
    await server.settle()
    for (let tick = 0; tick < 3; tick++) sendUpdates(server.world)
    const loaded = createSide()
    N.loadState(loaded.world, JSON.parse(JSON.stringify(N.saveState(server.world))))
    addThings(loaded)
    addGround(loaded)
    for (const middle of VILLAGES) {
      const right = await lookAround(twin, middle)
      expect(await lookAround(server, middle)).toEqual(right)
      expect(await lookAround(loaded, middle)).toEqual(right)
    }
    for (const { client, middle } of players) {
      expect(await lookAround(client, middle, true)).toEqual(await lookAround(twin, middle, true))
      expect(client.errors).toEqual([])
    }
  }
  await stop()
  await start()
  for (const middle of VILLAGES) expect(await lookAround(server, middle)).toEqual(await lookAround(twin, middle))
  await stop()
})
