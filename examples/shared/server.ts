// The server: it keeps the meadow in a store, runs the players' inputs, and sets geese on them.
import { readFile } from 'node:fs/promises'
import type { IncomingMessage, Server } from 'node:http'
import { resolve } from 'node:path'
import { addEntity, query, removeEntity } from 'bitecs'
import { Level } from 'level'
import * as lands from 'nearlands'
import { addAgent, moveAgents, setGoal } from 'nearlands/agents'
import * as net from 'nearlands/net'
import { attachStore, flushStore } from 'nearlands/store'
import { build, preview } from 'vite'
import { type WebSocket, WebSocketServer } from 'ws'
import { addMeadow, components, Facing, Farmer, Goose, Position, SIZE, step, world } from './meadow.js'

const { HOST = '127.0.0.1', PORT = '8080', STORE = 'meadow', GEESE = '4' } = process.env
const publicDir = resolve(process.argv[2] ?? 'public')
const TICK_MS = 50

await attachStore(world, new Level(STORE))
const meadow = await addMeadow(publicDir, readFile)
lands.defineKind(world, 'wall', { shared: true, spawn() {} })
net.attachServer(world, { components, step, tickMs: TICK_MS, precision: { Position: 1 / 16 } })

/** Puts an entity on free ground, at least this far from the middle. */
function place(eid: number, distance: number): void {
  for (let further = 0; ; further += 4) {
    const angle = Math.random() * Math.PI * 2
    const at = { x: Math.cos(angle) * (distance + further), y: Math.sin(angle) * (distance + further) }
    const isTaken = query(world, [Farmer]).some(
      (other) => other !== eid && Math.hypot(Position.x[other] - at.x, Position.y[other] - at.y) < SIZE * 2,
    )
    if (isTaken || lands.isBlocked(world, meadow, at, { size: SIZE })) continue
    Position.x[eid] = at.x
    Position.y[eid] = at.y
    return
  }
}

function join(socket: WebSocket, { headers, url = '' }: IncomingMessage): void {
  socket.on('error', () => socket.terminate())
  // A browser lets any site open a socket to any address.
  const isForeign = headers.origin !== undefined && headers.origin.split('//')[1] !== headers.host
  if (isForeign || query(world, [Farmer]).length >= 100) {
    socket.close()
    return
  }

  const player = addEntity(world, Position, Farmer, Facing)
  const name = new URLSearchParams(url.split('?')[1]).get('name') || 'Farmer'
  Farmer.name[player] = name.slice(0, 16)
  Farmer.hue[player] = Math.floor(Math.random() * 360)
  Farmer.tilled[player] = 0
  Facing.x[player] = 0
  Facing.y[player] = 1
  place(player, 60)
  lands.addSpatialBounds(world, player, { size: SIZE })

  // #region client
  const detector = lands.addDetector(world, { follow: player, radius: 1500 })
  function send(bytes: Uint8Array): boolean {
    // A page that cannot keep up is passed over. A later message makes up for this one.
    if (socket.bufferedAmount > 65_536) return false
    socket.send(bytes)
    return true
  }
  const client = net.addClient(world, { detectors: [detector], send, player })
  socket.on('message', (bytes: Buffer) => {
    try {
      net.receiveInput(world, client, bytes)
    } catch {
      socket.terminate()
    }
  })
  socket.on('close', () => {
    removeEntity(world, client)
    removeEntity(world, player)
  })
  // #endregion
  net.sendEvent(world, `${Farmer.name[player]} has come.`)
}

for (let i = 0; i < Number(GEESE); i++) {
  const goose = addEntity(world, Position, Goose, net.Networked)
  place(goose, 900)
  lands.addSpatialBounds(world, goose, { size: SIZE })
  addAgent(world, goose, { on: meadow, size: SIZE, speed: 90 + i * 15 })
}

/** A goose goes for the nearest farmer who has tilled anything. Its peck costs half of that, and it flies off. */
function chase(goose: number): void {
  const gapTo = (eid: number): number =>
    Math.hypot(Position.x[eid] - Position.x[goose], Position.y[eid] - Position.y[goose])
  const farmers = [...query(world, [Farmer])].filter((eid) => Farmer.tilled[eid] > 0)
  const nearest = farmers.sort((a, b) => gapTo(a) - gapTo(b)).at(0)
  setGoal(world, goose, nearest)
  if (nearest === undefined || gapTo(nearest) > SIZE * 1.25) return
  Farmer.tilled[nearest] = Math.floor(Farmer.tilled[nearest] / 2)
  net.sendEvent(world, `A goose has pecked ${Farmer.name[nearest]}!`, { near: nearest })
  place(goose, 900)
}

function tick(): void {
  net.applyInputs(world)
  for (const goose of query(world, [Goose])) chase(goose)
  moveAgents(world)
  lands.updateNearlands(world)
  net.sendUpdates(world)
}
setInterval(tick, TICK_MS)

async function stop(): Promise<void> {
  await flushStore(world)
  process.exit()
}

const root = import.meta.dirname
await build({ root, publicDir, logLevel: 'error' })
const site = await preview({ root, preview: { host: HOST, port: Number(PORT), strictPort: true } })
new WebSocketServer({ server: site.httpServer as Server, maxPayload: 2048 }).on('connection', join)
process.on('SIGINT', stop)
process.on('SIGTERM', stop)
console.log(`Open http://${HOST}:${PORT}/ twice.`)
