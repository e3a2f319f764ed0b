import { addComponent, createWorld, removeEntity } from 'bitecs'
import * as N from 'nearlands'
import { addClient, attachClient, attachServer, Networked, receiveUpdate, sendUpdates } from 'nearlands/net'
import { expect, test } from 'vitest'
import { addGround, createClient, createServer } from '../support/net.ts'
import { seeded } from '../support/random.ts'

function connect(server, at = { x: 0, y: 0 }, options = {}) {
  const [messages, detector] = [[], N.addDetector(server.world, { at, radius: 100, ...options })]
  const link = { messages, refusing: false, detector }
  link.eid = addClient(server.world, { detectors: [detector], send: (bytes) => !link.refusing && messages.push(bytes) })
  return link
}
const tick = (server) => server.step().then(() => sendUpdates(server.world))

/** Two messages with every sort of record. */
async function record() {
  const server = createServer()
  const { world, components } = server
  const [{ land, soil, pines, map }, { messages }] = [addGround(server), connect(server, undefined, { kinds: [] })]
  const eids = [0, 1, 2].map((x) => server.add(x, 0))
  await tick(server)
  for (const name of ['Stats', 'Friends', 'Tag']) addComponent(world, eids[0], components[name])
  Object.assign(components.Stats.bag, { [eids[0]]: [[1, 2], [3]] })
  removeEntity(world, eids[1])
  server.add(5, 5)
  N.setTile(world, map, 'top', 1, 1, 2)
  N.addStamp(world, land, { points: [{ x: 0, y: 0, z: 1 }], width: 3, persistent: true })
  N.removePlant(world, { scatter: pines, id: 'pine:1,1' })
  N.addPlant(world, pines, { x: 1, y: 1 })
  N.destroyObject(world, 'chest')
  await N.editLandscape(world, land, [0, 0, 0, 4, 0, 0], () => 3)
  await N.paintGround(world, soil, [0, 0, 0, 0, 0, 0], (rgba) => rgba.set([9]))
  await tick(server)
  return messages
}
const stateOf = (client) => JSON.stringify([client.all(), N.saveState(client.world)])

test('the wire format is as the manual says, byte for byte', async () => {
  const position = { x: new Float32Array(9), y: new Float32Array(9) }
  let now = 0
  const world = N.attachNearlands(createWorld(), { position, refreshMs: 0, now: () => now })
  attachServer(world, { components: { Position: position } })
  const { messages, detector } = connect({ world })
  for (const component of [position, Networked]) addComponent(world, detector, component)
  N.addSpatialBounds(world, detector, { size: 1 })
  for (const y of [1, 2]) {
    position.y[detector] = y
    now += 20
    sendUpdates(N.updateNearlands(world))
  }
  expect([detector, ...messages[0].subarray(0, 2), ...messages[0].subarray(18)]).toEqual([
    1, 3, 0, 0, 0, 20, 0, 10, 0, 7, 1, 0, 0, 0, 0, 0, 0, 128, 63, 0, 0,
  ])
  expect([...messages[1]]).toEqual([3, 1, 20, 20, 0, 4, 4, 0, 0, 0, 64, 0, 0])
})

test('a message that is cut, out of turn, or of another version or other components throws its cause, and changes nothing', async () => {
  const [[first, second], client] = [await record(), createClient()]
  addGround(client)
  expect(() => receiveUpdate(client.world, second)).toThrow(/number 1, out of turn for 0/)
  receiveUpdate(client.world, first.slice().buffer)
  const before = stateOf(client)
  for (let length = 0; length < second.length; length++)
    expect(() => receiveUpdate(client.world, second.subarray(0, length))).toThrow(/cut short/)
  expect(() => receiveUpdate(client.world, first)).toThrow(/out of turn/)
  expect(() => receiveUpdate(client.world, second.with(0, 1))).toThrow(/version is 1/)
  expect(() => receiveUpdate(client.world, Uint8Array.of(...second, 0))).toThrow(/1 bytes follow its end/)
  expect(() => receiveUpdate(client.world, 'text')).toThrow(/binaryType/)
  expect(stateOf(client)).toBe(before)
  receiveUpdate(client.world, second)
  expect(Object.keys(N.saveState(client.world))).toEqual(
    expect.arrayContaining(['stamps', 'paint', 'plants', 'tileMaps']),
  )
  const other = N.attachNearlands(createWorld(), { position: client.Position })
  attachClient(other, { components: { ...client.components, Secret: new Int8Array(9) } })
  expect(() => receiveUpdate(other, first)).toThrow(/other names, fields or types/)
})

test('seeded damage is taken whole or refused whole, and no length in it is trusted', async () => {
  const [[first, second], random, client] = [await record(), seeded(9), createClient()]
  addGround(client)
  const HUGE = [255, 255, 255, 255, 127]
  let refused = 0
  for (let round = 0; round < 2500; round++) {
    const bytes = [...second]
    for (let left = 1 + random.int(3); left > 0; left--)
      bytes.splice(
        2 + random.int(bytes.length - 2),
        random.int(3),
        ...random.pick([[random.int(256)], [48 + random.int(10)], HUGE, [57, 101, 57]]),
      )
    // A new beginning undoes the last round.
    new DataView(first.buffer).setUint32(2, round)
    receiveUpdate(client.world, first)
    const before = stateOf(client)
    try {
      receiveUpdate(client.world, Uint8Array.from(bytes))
    } catch (error) {
      expect([error.reason, stateOf(client)]).toEqual(['network', before])
      refused++
    }
  }
  expect([refused > 1800, refused < 2500, client.errors.filter(({ reason }) => reason !== 'save')]).toEqual([
    true,
    true,
    [],
  ])
})

test('a far change is not sent until a client comes, and a new connection undoes what the server no longer has', async () => {
  const [server, client] = [createServer(), createClient()]
  const [{ map, pines }, own] = [addGround(server), addGround(client)]
  N.addDetector(client.world, { at: { x: 1400, y: 1400 }, radius: 50, kinds: ['pine'] })
  await client.settle()
  const [tree] = N.findPlants(client.world, { at: { x: 1400, y: 1400 }, radius: 50 })
  const link = connect(server, undefined, { kinds: [] })
  const look = async (from, { messages }) => {
    await tick(from)
    for (const bytes of messages.splice(0)) receiveUpdate(client.world, bytes)
    await client.settle()
    return [
      N.getTile(client.world, own.map, 'top', 88, 88),
      N.findPlants(client.world, { at: tree, radius: 0.1 }).length,
    ]
  }
  N.setTile(server.world, map, 'top', 88, 88, 2)
  N.removePlant(server.world, { ...tree, scatter: pines })
  expect(await look(server, link)).toEqual([0, 1])
  const { Detector } = N.componentsOf(server.world)
  Detector.x[link.detector] = Detector.y[link.detector] = 1400
  expect(await look(server, link)).toEqual([2, 0])
  const restarted = createServer()
  expect(await look(restarted, connect(restarted))).toEqual([0, 1])
})

test("the server's memory does not grow while a client takes nothing, and it then catches up", async () => {
  const [server, client] = [createServer(), createClient()]
  const [link, eid] = [connect(server), server.add(0, 0)]
  N.destroyObject(server.world, 'early')
  await tick(server)
  link.refusing = true
  N.removeObject(server.world, 'early')
  const heapAfter = (from, to) => {
    for (let i = from; i < to; i++) {
      server.Position.x[eid] = i % 50
      N.removeObject(server.world, i - 1)
      N.destroyObject(server.world, i)
      sendUpdates(N.updateNearlands(server.world))
    }
    gc()
    return process.memoryUsage().heapUsed
  }
  const settled = heapAfter(0, 5000)
  expect(heapAfter(5000, 25_000) - settled).toBeLessThan(1e6)
  link.refusing = false
  await tick(server)
  for (const bytes of link.messages) receiveUpdate(client.world, bytes)
  expect([link.messages.length, N.saveState(client.world).destroyed, client.all()[0][1]]).toEqual([
    2,
    [24_999],
    [49, 0, 0],
  ])
})

test("a detector's hooks stay the game's, and mistakes are named", async () => {
  const [server, entered] = [createServer(), []]
  const { world } = server
  const link = connect(server, undefined, { onEnter: (eid) => entered.push(eid) })
  const eid = server.add(1, 1)
  addComponent(world, server.addEntityAt({ x: 0, y: 0 }), Networked)
  server.Position.z[eid] = 0
  server.components.Name.text[eid] = 7
  addClient(world, { detectors: [link.detector], send: () => link.no() })
  await tick(server)
  expect([entered, link.messages.length]).toEqual([[eid], 1])
  expect(server.errors.map(({ message }) => message)).toEqual(
    [/addSpatialBounds/, /Name.text holds 7/, /no is not/].map((part) => expect.stringMatching(part)),
  )
  expect(() => addClient(world, { detectors: [eid], send() {} })).toThrow(/is no detector/)
  expect(() => attachServer(world, { components: {} })).toThrow(/a server already/)
  expect(() => attachClient(world, { components: { Deep: { inner: {} } } })).toThrow(/Deep.inner must be an array/)
  expect(() => sendUpdates(createClient().world)).toThrow(/Call attachServer/)
})
