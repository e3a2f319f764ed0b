import { defineKind, updateNearlands } from 'nearlands'
import { attachClient, receiveUpdate } from 'nearlands/net'
import { addCamera, attachPixi, bindDisplay, drawTileMap, syncDisplays } from 'nearlands/pixi'
import { Application, Graphics } from 'pixi.js'
import { addMeadow, KEYS, Player, Position, TILE, world } from './meadow.js'

const app = new Application()
await app.init({ resizeTo: window })
document.body.append(app.canvas)
app.stage.addChild(attachPixi(world))
drawTileMap(world, await addMeadow('.'), { smooth: true })
app.ticker.add(() => syncDisplays(updateNearlands(world)))

defineKind(world, 'wall', {
  spawn(eid) {
    const stone = new Graphics().roundRect(-TILE / 2, -TILE / 2, TILE, TILE, 6)
    bindDisplay(world, eid, stone.fill('slategrey').stroke({ color: 'darkslategrey', width: 2 }))
  },
})

let myId = 0
function spawn(eid: number): void {
  const isMine = Player.id[eid] === myId
  const figure = new Graphics().circle(0, 0, 14).fill(isMine ? 'tomato' : 'blueviolet')
  bindDisplay(world, eid, figure.stroke('white'))
  if (isMine) addCamera(world, app.screen, { follow: eid })
}
attachClient(world, { components: { Position, Player }, spawn })

function connect(): WebSocket {
  const opened = new WebSocket(location.origin.replace('http', 'ws'))
  opened.binaryType = 'arraybuffer'
  opened.onmessage = ({ data }) => {
    if (typeof data === 'string') myId = Number(data)
    else receiveUpdate(world, data)
  }
  opened.onclose = () => {
    setTimeout(() => {
      socket = connect()
    }, 1000)
  }
  return opened
}
let socket = connect()

let keys = 0
function onKey({ code, type, repeat }: KeyboardEvent): void {
  if (!KEYS.includes(code) || repeat) return
  const bit = 1 << KEYS.indexOf(code)
  keys = type === 'keydown' ? keys | bit : keys & ~bit
  if (socket.readyState === WebSocket.OPEN) socket.send(Uint8Array.of(keys))
}
addEventListener('keydown', onKey)
addEventListener('keyup', onKey)
