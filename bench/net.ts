// 1,000 clients that each see about 50 of the moving entities, against @colyseus/schema with a StateView for each.
// The peer gets its enters and leaves for nothing, from our detectors. Both sides send two float32 for each entity.
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { Decoder, Encoder, StateView, schema, t } from '@colyseus/schema'
import { addComponent, addEntity, createWorld, query } from 'bitecs'
import { Level } from 'level'
import {
  addDetector,
  addObjects,
  addSpatialBounds,
  attachNearlands,
  defineKind,
  detachNearlands,
  updateNearlands,
} from 'nearlands'
import {
  addClient,
  applyInputs,
  attachClient,
  attachServer,
  Networked,
  receiveInput,
  receiveUpdate,
  sendUpdates,
} from 'nearlands/net'
import { attachStore, flushStore } from 'nearlands/store'
import { seeded } from '../test/support/random.js'
import { checkSame, duration, median, type Row, ratioRow, time } from './measure.js'

const CLIENTS = 1000
const SIGHT = 80
const TICKS = 24
const Mover = schema({ x: t.float32(), y: t.float32() }, 'Mover')
const State = schema({ movers: t.map(Mover).view() }, 'State')
Encoder.BUFFER_SIZE = 2 ** 25

function createPeer() {
  const [state, mirror] = [new State(), new State()]
  const [encoder, decoder] = [new Encoder(state), new Decoder(mirror)]
  const views = Array.from({ length: CLIENTS }, () => new StateView())
  /** As a room's serializer does it. Returns the bytes of all, and the first client's message. */
  const encode = (): [number, Uint8Array] => {
    const cursor = { offset: 0 }
    let [bytes, first] = [0, new Uint8Array(0)]
    encoder.encode(cursor)
    const shared = cursor.offset
    for (const view of views) {
      const message = encoder.encodeView(view, shared, cursor)
      bytes += message.length
      if (view === views[0]) first = message.slice()
    }
    encoder.discardChanges()
    return [bytes, first]
  }
  return { state, mirror, decoder, views, encode }
}

function compare(count: number): Row[] {
  const random = seeded(4)
  const side = SIGHT * Math.sqrt((Math.PI * count) / 50)
  const createSide = () => {
    const Position = { x: new Float32Array(count + 3 * CLIENTS), y: new Float32Array(count + 3 * CLIENTS) }
    return {
      Position,
      world: attachNearlands(createWorld(), { position: Position, refreshMs: 0, budget: { ms: Infinity } }),
    }
  }
  const [{ world, Position }, client, peer] = [createSide(), createSide(), createPeer()]
  attachServer(world, { components: { Position } })
  attachClient(client.world, { components: { Position: client.Position } })
  const movers = Array.from({ length: count }, () => {
    const [eid, turn, theirs] = [addEntity(world), random() * 7, new Mover()]
    Position.x[eid] = random() * side
    Position.y[eid] = random() * side
    for (const component of [Position, Networked]) addComponent(world, eid, component)
    addSpatialBounds(world, eid, { size: 0 })
    peer.state.movers.set(`${eid}`, theirs)
    return { eid, theirs, dx: Math.cos(turn) * 0.8, dy: Math.sin(turn) * 0.8 }
  })
  const crossings: number[] = []
  let [bytes, first]: [number, Uint8Array | undefined] = [0, undefined]
  for (let i = 0; i < CLIENTS; i++) {
    const hooks = {
      onEnter: (eid: number) => crossings.push(i, eid, 1),
      onLeave: (eid: number) => crossings.push(i, eid, 0),
    }
    const send = (message: Uint8Array): void => {
      bytes += message.length
      if (i === 0) first = message
    }
    addClient(world, {
      detectors: [addDetector(world, { follow: movers[i].eid, radius: SIGHT, margin: 0, ...hooks })],
      send,
    })
  }
  const ticks = Array.from({ length: TICKS }, () => {
    for (const { eid, dx, dy } of movers) {
      Position.x[eid] += dx
      Position.y[eid] += dy
    }
    crossings.length = bytes = 0
    const [detect, ours] = [time(() => updateNearlands(world)), time(() => sendUpdates(world))]
    const marking = time(() => {
      for (const { eid, theirs } of movers) {
        theirs.x = Position.x[eid]
        theirs.y = Position.y[eid]
      }
      for (let i = 0; i < crossings.length; i += 3)
        peer.views[crossings[i]][crossings[i + 2] ? 'add' : 'remove'](movers[crossings[i + 1] - 1].theirs)
    })
    let sent: [number, Uint8Array] = [0, new Uint8Array(0)]
    const theirs = time(() => {
      sent = peer.encode()
    })
    receiveUpdate(client.world, first as Uint8Array)
    peer.decoder.decode(sent[1])
    return { detect, ours, marking, theirs, bytes, theirBytes: sent[0] }
  }).slice(TICKS / 4)
  const ourView = Array.from(query(client.world, [Networked]), (eid) => client.Position.x[eid])
  checkSame(
    "A client's entities",
    ourView,
    Array.from(peer.mirror.movers.values(), ({ x }) => x as number),
  )
  const of = (read: (tick: (typeof ticks)[number]) => number): number => median(ticks.map(read))
  const [work, name, stated] = [
    `1,000 clients among ${count.toLocaleString('en')} movers`,
    '@colyseus/schema',
    count === 10_000,
  ]
  const [ours, theirs] = [of((tick) => tick.bytes), of((tick) => tick.theirBytes)].map((all) =>
    Math.round(all / CLIENTS),
  )
  const whole = of((tick) => tick.detect + tick.ours)
  return [
    ratioRow(
      `sendUpdates, ${work}`,
      name,
      of((tick) => tick.ours),
      of((tick) => tick.theirs),
      stated ? 30 : undefined,
    ),
    {
      work: 'Bytes for a client in a tick',
      peer: name,
      ours: `${ours} B`,
      theirs: `${theirs} B`,
      value: ours / theirs,
      unit: '× the bytes',
      atMost: stated ? 1 : undefined,
    },
    ratioRow(
      'The whole tick, with detection',
      name,
      whole,
      of((tick) => tick.detect + tick.marking + tick.theirs),
    ),
  ]
}

/** A game's whole tick on default options: every player sends an input, and a share of them builds. */
async function play(count: number, building: number): Promise<Row[]> {
  const random = seeded(5)
  const side = SIGHT * Math.sqrt((Math.PI * count) / 50)
  const Position = { x: new Float64Array(count + 3 * CLIENTS), y: new Float64Array(count + 3 * CLIENTS) }
  let now = 0
  const world = attachNearlands(createWorld(), { position: Position, now: () => now })
  const folder = await mkdtemp(join(tmpdir(), 'nearlands-bench-'))
  const database = new Level(folder)
  await attachStore(world, database)
  defineKind(world, 'wall', { shared: true, spawn() {} })
  function step(player: number, input: unknown): void {
    const { x, y, build } = input as { x: number; y: number; build: boolean }
    Position.x[player] += x
    Position.y[player] += y
    const place = { x: Position.x[player], y: Position.y[player] }
    if (build) addObjects(world, [{ key: `${player} ${now}`, kind: 'wall', ...place, persistent: true }])
  }
  attachServer(world, { components: { Position }, step, precision: { Position: 1 / 16 } })
  const movers = Array.from({ length: count }, () => {
    const [eid, turn] = [addEntity(world, Position, Networked), random() * 7]
    Position.x[eid] = random() * side
    Position.y[eid] = random() * side
    addSpatialBounds(world, eid, { size: 0 })
    return { eid, x: Math.cos(turn) * 0.8, y: Math.sin(turn) * 0.8 }
  })
  let [bytes, seen] = [0, 0]
  const clients = movers.slice(0, CLIENTS).map(({ eid }) => {
    const hooks = { onEnter: () => seen++, onLeave: () => seen-- }
    const detectors = [addDetector(world, { follow: eid, radius: SIGHT, kinds: [], ...hooks })]
    return addClient(world, { detectors, player: eid, send: ({ length }) => (bytes += length) })
  })
  const [ticks, costs]: number[][] = [[], []]
  for (let tick = 1; tick <= 100; tick++) {
    const jsonOf = (i: number) => JSON.stringify({ x: movers[i].x, y: movers[i].y, build: random() < building })
    const inputs = clients.map((_, i) => Uint8Array.of(3, tick, ...Buffer.from(jsonOf(i))))
    for (const { eid, x, y } of movers.slice(CLIENTS)) {
      Position.x[eid] += x
      Position.y[eid] += y
    }
    now += 50
    bytes = 0
    const start = performance.now()
    for (const [i, client] of clients.entries()) receiveInput(world, client, inputs[i])
    sendUpdates(updateNearlands(applyInputs(world)))
    // The store's writes start between ticks.
    await setImmediate()
    ticks.push(performance.now() - start)
    costs.push(bytes / seen)
  }
  await flushStore(world)
  detachNearlands(world)
  await database.close()
  await rm(folder, { recursive: true })
  const mean = (values: number[]): number => values.slice(20).reduce((sum, value) => sum + value) / 80
  const work = `A whole tick of 1,000 players with inputs and a store, among ${count.toLocaleString('en')}`
  if (building > 0) return [{ work, ours: duration(mean(ticks)), value: mean(ticks) / 50, unit: ' of a tick' }]
  return [
    {
      work: 'With a precision, all bytes for each mover in sight',
      ours: '',
      value: mean(costs),
      unit: ' B',
      atMost: 5,
    },
  ]
}

export async function run(): Promise<Row[]> {
  return [
    ...compare(10_000),
    ...compare(100_000),
    ...(await play(10_000, 0.01)),
    ...(await play(100_000, 0.01)),
    ...(await play(10_000, 0)),
  ]
}
