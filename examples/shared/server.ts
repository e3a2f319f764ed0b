import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import type { Server } from 'node:http'
import { resolve } from 'node:path'
import { addComponents, addEntity, removeEntity } from 'bitecs'
import * as lands from 'nearlands'
import { addClient, attachServer, Networked, sendUpdates } from 'nearlands/net'
import { build, preview } from 'vite'
import { WebSocketServer } from 'ws'
import { addMeadow, KEYS, Player, Position, world } from './meadow.js'

const { HOST: host = '127.0.0.1', PORT = '8080', SAVE = 'meadow.json' } = process.env
const publicDir = resolve(process.argv[2] ?? 'public')
const meadow = await addMeadow(publicDir, readFile)
if (existsSync(SAVE)) lands.loadState(world, JSON.parse(readFileSync(SAVE, 'utf8')))
attachServer(world, { components: { Position, Player } })

await build({ root: import.meta.dirname, publicDir, logLevel: 'error' })
const site = await preview({ root: import.meta.dirname, preview: { host, port: +PORT, strictPort: true } })
console.log(`Open http://${host}:${PORT}/ twice.`)

const inputs = new Map<number, { keys: number; messages: number }>()
new WebSocketServer({ server: site.httpServer as Server, maxPayload: 1 }).on('connection', (socket, { headers }) => {
  socket.on('error', () => socket.terminate())
  // A browser lets any site open a socket to any address.
  if (inputs.size >= 100 || (headers.origin && headers.origin.split('//')[1] !== headers.host)) return socket.close()
  const [player, input] = [addEntity(world), { keys: 0, messages: 0 }]
  addComponents(world, player, Position, Player, Networked)
  ;[Position.x[player], Position.y[player], Player.id[player]] = [0, 0, player]
  lands.addSpatialBounds(world, player, { size: 28 })
  inputs.set(player, input)
  socket.send(`${player}`)
  const detectors = [lands.addDetector(world, { follow: player, radius: 1500, kinds: [] })]
  const client = addClient(world, { detectors, send: (bytes) => socket.bufferedAmount < 65_536 && socket.send(bytes) })
  // A page says only which keys are down, in one byte, so it can neither jump nor till from afar.
  socket.on('message', ([keys]: Buffer) =>
    keys < 2 ** KEYS.length && ++input.messages < 50 ? Object.assign(input, { keys }) : socket.terminate(),
  )
  socket.on('close', () => inputs.delete(player) && [client, player].map((eid) => removeEntity(world, eid)))
})

setInterval(() => {
  for (const [player, input] of inputs) {
    const [left, right, up, down, tills] = KEYS.map((_, bit) => (input.keys >> bit) & 1)
    lands.moveAndSlide(world, meadow, player, { x: (right - left) * 8, y: (down - up) * 8 }, { size: 28 })
    const [column, row] = [Position.x[player], Position.y[player]].map((at) => Math.floor(at / 48))
    if (tills) lands.setTile(world, meadow, 'soil', column, row, 'soil')
    input.messages = Math.max(input.messages - 1, 0)
  }
  sendUpdates(lands.updateNearlands(world))
}, 33)

/** A rename is whole or not at all, so a crash leaves the last save as it was. */
function save(): void {
  writeFileSync(`${SAVE}.new`, JSON.stringify(lands.saveState(world)), { flush: true })
  renameSync(`${SAVE}.new`, SAVE)
}
setInterval(save, 10_000)
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(save() ?? 0))
