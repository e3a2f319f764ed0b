import { readFile } from 'node:fs/promises'
import type { IncomingMessage, Server } from 'node:http'
import { resolve } from 'node:path'
import { addEntity, removeEntity } from 'bitecs'
import { Level } from 'level'
import * as lands from 'nearlands'
import { addClient, attachServer, Networked, sendUpdates } from 'nearlands/net'
import { attachStore, flushStore } from 'nearlands/store'
import { build, preview } from 'vite'
import { type WebSocket, WebSocketServer } from 'ws'
import { addMeadow, KEYS, Player, Position, TILE, world } from './meadow.js'

const { HOST = '127.0.0.1', PORT = '8080', STORE = 'meadow' } = process.env
const publicDir = resolve(process.argv[2] ?? 'public')

await attachStore(world, new Level(STORE))
const meadow = await addMeadow(publicDir, readFile)
lands.defineKind(world, 'wall', { shared: true, spawn() {} })
attachServer(world, { components: { Position, Player } })

/** By player: the keys that are down, and a count of recent messages. */
const inputs = new Map<number, { keys: number; messages: number }>()

function join(socket: WebSocket, { headers }: IncomingMessage): void {
  socket.on('error', () => socket.terminate())
  // A browser lets any site open a socket to any address.
  const isForeign = headers.origin !== undefined && headers.origin.split('//')[1] !== headers.host
  if (isForeign || inputs.size >= 100) {
    socket.close()
    return
  }

  const player = addEntity(world, Position, Player, Networked)
  Position.x[player] = 0
  Position.y[player] = 0
  Player.id[player] = player
  lands.addSpatialBounds(world, player, { size: 28 })
  socket.send(`${player}`)
  const detector = lands.addDetector(world, { follow: player, radius: 1500, kinds: [] })
  const send = (bytes: Uint8Array): unknown => socket.bufferedAmount < 65_536 && socket.send(bytes)
  const client = addClient(world, { detectors: [detector], send })

  // A page says only which keys are down, so it can neither jump nor build from afar.
  const input = { keys: 0, messages: 0 }
  inputs.set(player, input)
  socket.on('message', ([keys]: Buffer) => {
    input.messages++
    if (keys < 2 ** KEYS.length && input.messages < 50) input.keys = keys
    else socket.terminate()
  })
  socket.on('close', () => {
    inputs.delete(player)
    removeEntity(world, client)
    removeEntity(world, player)
  })
}

function buildWall(column: number, row: number): void {
  const key = `wall ${column},${row}`
  if (lands.getObject(world, key)) return
  const middle = { x: (column + 0.5) * TILE, y: (row + 0.5) * TILE }
  lands.addObjects(world, [{ key, kind: 'wall', ...middle, size: TILE, persistent: true }])
}

function tick(): void {
  for (const [player, input] of inputs) {
    const [left, right, up, down, tills, builds] = KEYS.map((_, bit) => (input.keys >> bit) & 1)
    lands.moveAndSlide(world, meadow, player, { x: (right - left) * 8, y: (down - up) * 8 }, { size: 28 })
    const column = Math.floor(Position.x[player] / TILE)
    const row = Math.floor(Position.y[player] / TILE)
    if (tills) lands.setTile(world, meadow, 'soil', column, row, 'soil')
    if (builds) buildWall(column, row + 1)
    input.messages = Math.max(input.messages - 1, 0)
  }
  lands.updateNearlands(world)
  sendUpdates(world)
}
setInterval(tick, 33)

async function stop(): Promise<void> {
  await flushStore(world)
  process.exit()
}

const root = import.meta.dirname
await build({ root, publicDir, logLevel: 'error' })
const site = await preview({ root, preview: { host: HOST, port: Number(PORT), strictPort: true } })
new WebSocketServer({ server: site.httpServer as Server, maxPayload: 1 }).on('connection', join)
process.on('SIGINT', stop)
process.on('SIGTERM', stop)
console.log(`Open http://${HOST}:${PORT}/ twice.`)
