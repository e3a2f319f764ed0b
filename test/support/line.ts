// A server at 20 ticks a second and pages at 60 frames, over a line with a round trip of 150 ms and 30 ms of jitter each way.
import { addComponent, addEntity, createWorld } from 'bitecs'
import * as lands from '../../src/index.ts'
import * as net from '../../src/net.ts'
import { seeded } from './random.ts'
import { mapOf, readFiles } from './tiles.ts'

const file = await readFiles({ 'map.tmj': mapOf(40, { Walls: (x, y) => +(y === 20 && x > 3), soil: () => 0 }) })
export const STEP = 5.3

function createSide(clock, isServer) {
  const Position = { x: [], y: [] }
  const components = { Position, Bag: { gold: [] } }
  const errors = []
  const options = {
    position: Position,
    now: () => clock.now,
    refreshMs: 0,
    onError: (error) => errors.push(error.message),
  }
  const world = lands.attachNearlands(createWorld(), options)
  const map = lands.addTileMap(world, file, { walls: ['Walls'], blockers: ['wall'] })
  const side = { world, map, Position, components, errors, replays: 0, walls: [], refuses: false, acts: {} }
  lands.defineKind(world, 'wall', {
    shared: isServer,
    spawn: (_, { key }) => side.walls.push(`+${key}`),
    despawn: (_, { key }) => side.walls.push(`-${key}`),
  })
  side.step = (player, { x = 0, y = 0, build, pull, jumpTo, act }, { replay }) => {
    side.replays += +replay
    lands.moveAndSlide(world, map, player, { x: x * STEP, y: y * STEP }, { size: 10 })
    if (jumpTo !== undefined) Position.x[player] = jumpTo
    if (pull && !replay && lands.removeObject(world, pull)) components.Bag.gold[player] += 10
    if (act && !replay) side.acts[act]?.()
    if (!build || replay || side.refuses || lands.getObject(world, build)) return
    lands.addObjects(world, [{ key: build, kind: 'wall', x: 100 + build * 16, y: 60, size: 16, persistent: true }])
    lands.setTile(world, map, 'soil', build, 1, 1)
  }
  return side
}

export function createMatch(seed, serverOptions = {}) {
  const random = seeded(seed)
  const clock = { now: 0, stalledUntil: 0 }
  const server = createSide(clock, true)
  const { components, step } = server
  net.attachServer(server.world, {
    components,
    step,
    precision: { Position: 1 / 16 },
    ownerOnly: ['Bag'],
    ...serverOptions,
  })
  const [pages, pipes] = [[], []]
  function createPipe(deliver) {
    const pipe = { queue: [], deliver }
    pipes.push(pipe)
    return (bytes) => void pipe.queue.push({ bytes, at: clock.now + 45 + random() * 60 })
  }
  function join(x, y) {
    const page = Object.assign(createSide(clock, false), {
      input: {},
      isHidden: false,
      events: [],
      received: [],
      drops: 0,
    })
    page.connect = () => {
      const player = addEntity(server.world, server.Position)
      server.Position.x[player] = x
      server.Position.y[player] = y
      addComponent(server.world, player, components.Bag)
      components.Bag.gold[player] = 1234.5 + x
      lands.addSpatialBounds(server.world, player, { size: 10 })
      const send = createPipe((bytes) => {
        if (page.drops-- > 0 || page.client !== client) return
        page.received.push(bytes)
        net.receiveUpdate(page.world, bytes)
      })
      const client = net.addClient(server.world, {
        detectors: [lands.addDetector(server.world, { follow: player, radius: 5000, kinds: [] })],
        send,
        player,
      })
      Object.assign(page, {
        player,
        client,
        send: createPipe((bytes) => page.client === client && net.receiveInput(server.world, client, bytes)),
      })
    }
    const onEvent = (event, near) => page.events.push({ event, near, at: clock.now })
    net.attachClient(page.world, {
      components: page.components,
      step: page.step,
      send: (bytes) => page.send(bytes),
      onEvent,
    })
    page.detector = lands.addDetector(page.world, { at: { x: 0, y: 0 }, radius: 2000 })
    page.connect()
    pages.push(page)
    return page
  }
  /** Runs so many milliseconds, and calls `each` after every frame. */
  function run(ms, each = () => {}) {
    for (const end = clock.now + ms; clock.now < end; ) {
      clock.now++
      for (const { queue, deliver } of clock.now >= clock.stalledUntil ? pipes : [])
        while (queue[0]?.at <= clock.now) deliver(queue.shift().bytes)
      if (clock.now % 50 === 7) net.sendUpdates(lands.updateNearlands(net.applyInputs(server.world)))
      if (![0, 17, 33].includes(clock.now % 50)) continue
      for (const page of pages.filter(({ isHidden }) => !isHidden)) {
        net.sendInput(page.world, page.input)
        lands.updateNearlands(net.smoothEntities(page.world))
      }
      each()
    }
  }
  return { clock, server, join, run }
}
