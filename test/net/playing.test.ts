import { addEntity, createWorld, query, removeEntity } from 'bitecs'
import { f32, str } from 'bitecs/serialization'
import { expect, test } from 'vitest'
import { contextOf } from '../../src/core/context.ts'
import { peek } from '../../src/core/features.ts'
import * as lands from '../../src/index.ts'
import { receiving } from '../../src/net/client-state.ts'
import * as net from '../../src/net.ts'
import { createMatch, STEP } from '../support/line.ts'
import { seeded } from '../support/random.ts'
import { createGame } from '../support/tiles.ts'

const placeOf = ({ Position }, eid) => [Position.x[eid], Position.y[eid]]
const ownPlace = (page) => placeOf(page, net.playerOf(page.world))
const othersOf = ({ world }) => [...query(world, [net.Networked])].filter((eid) => eid !== net.playerOf(world))

test('one’s own player moves within a tick of the key, and along walls it is never corrected', () => {
  const { server, join, run, clock } = createMatch(1)
  const page = join(330.123, 290)
  const random = seeded(1)
  run(1000)
  for (let press = 0; press < 30; press++) {
    const [[before], pressedAt] = [ownPlace(page), clock.now]
    let movedAt = 0
    page.input = { x: press % 2 ? -1 : 1, y: 1 }
    run(300 + random.int(300), () => (movedAt ||= ownPlace(page)[0] === before ? 0 : clock.now))
    expect(movedAt - pressedAt).toBeLessThanOrEqual(50)
    page.input = {}
    run(150 + random.int(100))
  }
  run(500)
  expect([page.replays, ownPlace(page), ownPlace(page)[1]]).toEqual([
    0,
    placeOf(server, page.player),
    expect.closeTo(315),
  ])
})

test.each([1, 2, 3])('seed %i: another who walks steadily is within 30% of its speed in 98% of frames', (seed) => {
  const { join, run, clock } = createMatch(seed)
  const [walker, watcher] = [join(0, 10), join(2000, 40)]
  walker.input = { x: 1 }
  run(1500)
  const [other] = othersOf(watcher)
  const speeds = []
  let last = [watcher.Position.x[other], NaN]
  run(30_000, () => {
    speeds.push((watcher.Position.x[other] - last[0]) / (clock.now - last[1]) / (STEP / 50))
    last = [watcher.Position.x[other], clock.now]
  })
  expect(speeds.filter((speed) => Math.abs(speed - 1) < 0.3).length / speeds.length).toBeGreaterThan(0.98)
})

test('a push is eased away, a jump is not smeared, and a spawn and an event wait for their moment', () => {
  const { server, join, run } = createMatch(4)
  const [walker, watcher] = [join(0, 10), join(200, 40)]
  walker.input = { x: 1 }
  run(2000)
  const [other] = othersOf(watcher)
  const [own, seen] = [[], []]
  server.Position.y[walker.player] += 20
  run(1000, () => own.push(ownPlace(walker)[1]))
  expect([own.at(-1), Math.max(...own.slice(1).map((y, i) => y - own[i])) < 5]).toEqual([expect.closeTo(30, 2), true])
  server.Position.y[walker.player] = 900
  net.sendEvent(server.world, { hop: '<b>' }, { near: walker.player })
  net.sendEvent(server.world, 'secret', { to: walker.client })
  const chest = addEntity(server.world, server.Position, net.NetworkedEverywhere)
  server.Position.x[chest] = server.Position.y[chest] = 1
  run(1000, () => seen.push(`${watcher.Position.y[other]} ${watcher.events.length} ${othersOf(watcher).length}`))
  expect([...new Set(seen)]).toEqual(['30 0 1', '900 1 2'])
  expect([watcher.events[0], walker.events.map(({ event }) => event)]).toMatchObject([
    { event: { hop: '<b>' }, near: other },
    [{ hop: '<b>' }, 'secret'],
  ])
})

test('a wall shows at once, does not flicker when the server agrees, and goes when it refuses', () => {
  const { server, join, run } = createMatch(5)
  const [page, other] = [join(0, 10), join(0, 200)]
  const soilOf = ({ world, map }, column) => lands.getTile(world, map, 'soil', column, 1)
  function build(key) {
    const shown = []
    const look = () => shown.push(`${+!!lands.getObject(page.world, key)}${soilOf(page, key)}`)
    page.input = { build: key }
    other.input = { build: key + 8 }
    run(50)
    page.input = other.input = {}
    look()
    run(600, look)
    return shown.filter((state, i) => state !== shown[i - 1])
  }
  run(1000)
  expect([build(1), build(2)]).toEqual([['11'], ['11']])
  server.refuses = true
  expect(build(3)).toEqual(['11', '00'])
  expect(page.walls).toEqual(['+1', '+9', '+2', '+10', '+3', '-3'])
  expect([[1, 2, 3, 9, 11].map((column) => soilOf(other, column)), page.errors]).toEqual([[1, 1, 0, 1, 0], []])
})

/** An input that is given for one tick. */
function once(input) {
  const inputs = [input]
  return () => inputs.pop() ?? {}
}

const withoutRepeats = (states) => states.filter((state, i) => state !== states[i - 1])

test.each([50, 100, 150, 200])('a wall that is pulled down %i ms after it was built stays down', (ms) => {
  const { server, join, run } = createMatch(ms)
  const page = join(0, 10)
  run(1000)
  page.input = once({ build: 1 })
  run(ms)
  page.input = once({ pull: 1 })
  run(1000)
  expect([page.walls, lands.getObject(server.world, 1)]).toEqual([['+1', '-1'], undefined])
})

test('a plant that is set and felled within a round trip does not come back', () => {
  const { server, join, run } = createMatch(3)
  const page = join(0, 10)
  const at = { x: 30, y: 30 }
  for (const side of [server, page]) {
    const { world } = side
    const land = lands.addLandscape(world, { heights: ({ samples }) => new Float32Array(samples * samples) })
    const pines = { batch: 'pine', box: [-1, -1, 0, 1, 1, 8], density: 1e-4, mask: () => 0, lodDistances: [99] }
    const scatter = lands.addScatter(world, land, pines)
    lands.addDetector(world, { at, radius: 20, kinds: ['pine'] })
    side.acts.plant = () => lands.addPlant(world, scatter, at)
    side.acts.fell = () => lands.removePlant(world, lands.findPlants(world, { at, radius: 5 })[0])
  }
  const counts = []
  const count = () => counts.push(lands.findPlants(page.world, { at, radius: 5 }).length)
  run(2000, count)
  page.input = once({ act: 'plant' })
  run(100, count)
  page.input = once({ act: 'fell' })
  run(1000, count)
  expect([withoutRepeats(counts), page.errors, server.errors]).toEqual([[0, 1, 0], [], []])
})

test('what an input has earned stays through a correction, and an action is sent once, after a long frame or a full socket', () => {
  const { server, join, run } = createMatch(2)
  const page = join(0, 10)
  page.input = { build: 1 }
  run(1000)
  page.input = {}
  run(500)
  const golds = []
  const look = () => golds.push(page.components.Bag.gold[net.playerOf(page.world)])
  look()
  server.Position.y[page.player] += 3
  server.components.Bag.gold[page.player] += 100
  run(40)
  page.input = once({ pull: 1 })
  run(1000, look)
  expect([withoutRepeats(golds), page.replays > 0]).toEqual([[1234.5, 1244.5, 1344.5], true])

  let acts = 0
  server.acts.count = () => acts++
  page.isHidden = true
  run(200)
  Object.assign(page, { isHidden: false, input: once({ act: 'count' }) })
  run(500)
  expect(acts).toBe(1)

  const { send } = page
  Object.assign(page, { send: () => false, input: once({ act: 'count' }) })
  run(200)
  page.send = send
  run(500)
  expect(acts).toBe(2)
})

test('a page has not loaded until the changes around it have come, at a join and after a jump', () => {
  const { server, join, run } = createMatch(3)
  const walls = Array.from({ length: 6000 }, (_, i) => ({
    key: `wall ${i}`,
    kind: 'wall',
    x: (i % 2) * 50_000 + (i % 77),
    y: 700 + i / 9,
    persistent: true,
  }))
  lands.addObjects(server.world, walls)
  const page = join(0, 10)
  removeEntity(page.world, page.detector)
  lands.addDetector(page.world, { at: { x: 0, y: 0 }, radius: 300, kinds: [] })
  function countWhenLoaded(x) {
    for (let frames = 0; !lands.progressOf(page.world).done && frames < 200; frames++) run(17)
    return lands.findObjects(page.world, { at: { x, y: 0 }, radius: 3000, kinds: ['wall'] }).length
  }
  expect(countWhenLoaded(0)).toBe(3000)
  page.input = once({ jumpTo: 50_000 })
  run(50)
  expect([ownPlace(page)[0], countWhenLoaded(50_000), lands.progressOf(page.world).done]).toEqual([50_000, 3000, true])
})

const TROUBLES = {
  'a stall'({ clock, run }) {
    clock.stalledUntil = clock.now + 2000
    run(2000)
  },
  'a hidden tab'({ run }, page) {
    page.isHidden = true
    run(20_000)
    expect(peek(contextOf(page.world), receiving).receiver.moments.length).toBeLessThan(25)
    page.isHidden = false
  },
  'a reconnect'({ server }, page) {
    for (const eid of [page.client, page.player]) removeEntity(server.world, eid)
    page.connect()
  },
  'a lost message'(_, page) {
    page.drops = 1
  },
}

test.each(Object.keys(TROUBLES))('after %s, play goes on, and nothing is left waiting', (trouble) => {
  const match = createMatch(6)
  const { server, join, run } = match
  const [page, other] = [join(0, 10), join(0, 40)]
  page.input = other.input = { x: 0.2 }
  run(1000)
  for (let round = 0; round < 3; round++) {
    TROUBLES[trouble](match, page)
    run(3000)
    const [before, replays] = [server.Position.x[page.player], page.replays]
    run(2000)
    expect(Math.abs(server.Position.x[page.player] - before - STEP * 8)).toBeLessThan(STEP)
    expect([page.replays, Math.abs(ownPlace(page)[0] - server.Position.x[page.player]) < STEP * 2]).toEqual([
      replays,
      true,
    ])
    expect(server.Position.x[other.player] - page.Position.x[othersOf(page)[0]]).toBeLessThan(STEP * 2)
  }
  const { moments, prediction, held, playback } = peek(contextOf(page.world), receiving).receiver
  const lengths = [
    moments,
    prediction.unanswered,
    held,
    ...held.map(({ track }) => track.places.filter((_, i) => i % 4 === 0)),
  ]
  expect(Math.max(...lengths.map(({ length }) => length))).toBeLessThan(12)
  expect([playback.arrivals.length < 200, page.errors, server.errors]).toEqual([true, [], []])
})

const inputOf = (number, json) => Uint8Array.of(3, (number & 127) | 128, number >> 7, ...Buffer.from(json))

test('a client that sends twice as fast goes no further, and bad bytes throw and change nothing', () => {
  const { server, join, run } = createMatch(7)
  const [honest, cheat] = [join(0, 10), join(0, 40)]
  honest.input = { x: 1 }
  cheat.isHidden = true
  let number = 0
  const offer = (bytes) => () => net.receiveInput(server.world, cheat.client, bytes)
  for (let i = 0; i < 800; i++) {
    offer(inputOf(++number, '{"x":1}'))()
    run(25)
  }
  expect(server.Position.x[cheat.player]).toBeLessThanOrEqual(STEP * 402)
  expect(server.Position.x[honest.player]).toBeGreaterThan(STEP * 390)
  expect(offer(inputOf(number + 1, `"${'a'.repeat(2000)}"`))).toThrow(/2002 bytes.*1024/)
  expect(offer(inputOf(number + 1, '{"x":'))).toThrow(/Nothing was changed/)
  expect(offer(inputOf(number, '1'))).toThrow(/comes after/)
  expect(offer(Uint8Array.of(9))).toThrow(/version is 9/)
  expect(() => Array.from({ length: 300 }, () => offer(inputOf(++number, '{}'))())).toThrow(/more than 256/)
})

test('neither decoder does more than throw its own error for damaged bytes', () => {
  const { server, join, run } = createMatch(8)
  const [page, other] = [join(0, 10), join(0, 40)]
  page.input = other.input = { x: 1, build: 2 }
  run(300)
  net.sendEvent(server.world, ['hello'], { near: other.player })
  run(300)
  const random = seeded(8)
  const damage = (bytes) =>
    bytes
      .map((byte) => (random() < 2 / bytes.length ? random.int(256) : byte))
      .slice(0, random() < 0.1 ? random.int(bytes.length) : undefined)
  const reasons = new Set()
  function attempt(work) {
    try {
      work()
      reasons.add('taken')
    } catch (error) {
      reasons.add(error.reason ?? error)
    }
  }
  for (let round = 0; round < 1500; round++) {
    const Position = { x: [], y: [] }
    const world = lands.attachNearlands(createWorld(), { position: Position, onError() {} })
    net.attachClient(world, { components: { Position, Bag: { gold: [] } } })
    const at = random.int(page.received.length)
    for (const [i, bytes] of page.received.entries())
      attempt(() => net.receiveUpdate(world, i === at ? damage(bytes) : bytes))
    net.smoothEntities(world)
    attempt(() => net.receiveInput(server.world, page.client, damage(inputOf(100 + round, '{"x":1,"y":[0]}'))))
    net.sendUpdates(net.applyInputs(server.world))
  }
  expect([...reasons].sort()).toEqual(['network', 'taken'])
})

test('a mover costs at most 5 bytes and never drifts, and what is ownerOnly is in no other client’s bytes', () => {
  const { server, join, run } = createMatch(9)
  const [page, other] = [join(0, 10), join(7, 40)]
  const random = seeded(9)
  for (let i = 0; i < 20_000; i++) addEntity(server.world)
  const movers = Array.from({ length: 200 }, () => {
    const eid = addEntity(server.world, server.Position, net.NetworkedEverywhere)
    server.Position.x[eid] = server.Position.y[eid] = random() * 1e6
    return { eid, turn: random() * 7 }
  })
  function walk() {
    for (const mover of movers) {
      mover.turn += random() < 0.01 ? 2 : 0.01
      server.Position.x[mover.eid] += Math.cos(mover.turn) * 3.3
      server.Position.y[mover.eid] += Math.sin(mover.turn) * 3.3
    }
  }
  run(10_000, walk)
  const steady = page.received.slice(-100)
  expect(steady.reduce((sum, { length }) => sum + length, 0) / 100 / 200).toBeLessThan(5)
  server.Position.x[movers[0].eid] = 1e300
  run(1000)
  const sorted = (side, eids) => eids.map((eid) => side.Position.x[eid]).sort((a, b) => a - b)
  const rounded = sorted(server, [other.player, ...movers.map(({ eid }) => eid)]).map((x) => Math.round(x * 16) / 16)
  expect(sorted(page, othersOf(page))).toEqual(rounded)
  const goldOf = (x) => Buffer.from(Float64Array.of(1234.5 + x).buffer)
  const { Bag } = page.components
  expect([0, 7].map((x) => Buffer.concat(page.received).includes(goldOf(x)))).toEqual([true, false])
  expect([...query(page.world, [Bag])].map((eid) => Bag.gold[eid])).toEqual([1234.5])
})

test('bad options, an array of structs and a column that is too short are named', () => {
  const attach = (options) => () =>
    net.attachServer(createGame().world, { components: { Health: { hp: [] }, Tag: {} }, ...options })
  expect(attach({ precision: { Helth: 1 } })).toThrow(/Helth/)
  expect(attach({ precision: { Health: 0 } })).toThrow(/precision.Health/)
  expect(attach({ precision: { Tag: 1 } })).toThrow(/no field of floats/)
  expect(attach({ ownerOnly: ['Bag'] })).toThrow(/Bag/)
  expect(attach({ tickMs: 0 })).toThrow(/tickMs/)
  expect(attach({ components: { Player: Object.assign([], { name: str(), hp: f32() }) } })).toThrow(/array of structs/)
  const { world, errors } = createGame()
  const Health = { hp: new Float32Array(1) }
  net.attachServer(world, { components: { Health } })
  addEntity(world, Health, net.NetworkedEverywhere)
  net.addClient(world, { detectors: [], send() {} })
  net.sendUpdates(world)
  expect(errors).toEqual([expect.stringMatching(/Health.hp has room for 1 /)])
  expect(() => net.sendEvent(world, 'psst', { to: undefined })).toThrow(/client/)
  expect(() => net.sendEvent(world, undefined)).toThrow(/JSON/)
})
