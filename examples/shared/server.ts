// Serves the page, moves the players, and keeps the meadow across restarts. It listens on this machine alone, unless HOST is set.
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import { addComponent, addEntity, removeEntity } from 'bitecs'
import * as lands from 'nearlands'
import { readTiled } from 'nearlands/formats'
import { addClient, attachServer, Networked, sendUpdates } from 'nearlands/net'
import { WebSocketServer } from 'ws'
import { addMeadow, KEYS, Player, Position, world } from './meadow.js'
import { servePage } from './site.js'

const { HOST = '127.0.0.1', PORT = '8080', SAVE = 'meadow.json' } = process.env
const meadow = addMeadow(await readTiled('sample-game/public/village/map/meadow.tmj', { read: readFile }))
if (existsSync(SAVE)) lands.loadState(world, JSON.parse(readFileSync(SAVE, 'utf8')))
attachServer(world, { components: { Position, Player } })

const http = createServer(await servePage()).listen(+PORT, HOST, () =>
  console.log(`Open http://${HOST}:${PORT}/ twice.`),
)
const sockets = new WebSocketServer({ server: http, maxPayload: 1 })
const inputs = new Map<number, { keys: number; messages: number }>()
sockets.on('connection', (socket, { headers: { origin, host } }) => {
  socket.on('error', () => socket.terminate())
  // A browser lets any site open a socket to any address.
  if (inputs.size >= 100 || (origin && origin.split('//')[1] !== host)) return socket.close(1008)
  const [player, input] = [addEntity(world), { keys: 0, messages: 0 }]
  for (const component of [Position, Player, Networked]) addComponent(world, player, component)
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
    if (tills)
      lands.setTile(
        world,
        meadow,
        'soil',
        Math.floor(Position.x[player] / 48),
        Math.floor(Position.y[player] / 48),
        'soil',
      )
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
