// The arrow keys walk, and the space bar tills. The server does both, and this page shows what it says.
import { updateNearlands } from 'nearlands'
import { readTiled } from 'nearlands/formats'
import { attachClient, receiveUpdate } from 'nearlands/net'
import { addCamera, attachPixi, bindDisplay, drawTileMap, syncDisplays } from 'nearlands/pixi'
import { Application, Graphics } from 'pixi.js'
import { addMeadow, KEYS, Player, Position, world } from './meadow.js'

const app = new Application()
await app.init({ resizeTo: window })
document.body.append(app.canvas)
app.stage.addChild(attachPixi(world))
drawTileMap(world, addMeadow(await readTiled('village/map/meadow.tmj')), { smooth: true })
app.ticker.add(() => syncDisplays(updateNearlands(world)))

let [me, keys] = [0, 0]
let socket: WebSocket
connect()
attachClient(world, {
  components: { Position, Player },
  spawn(eid) {
    bindDisplay(
      world,
      eid,
      new Graphics()
        .circle(0, 0, 14)
        .fill(Player.id[eid] === me ? 'tomato' : 'blueviolet')
        .stroke('white'),
    )
    if (Player.id[eid] === me) addCamera(world, app.screen, { follow: eid })
  },
})

function connect(): void {
  socket = Object.assign(new WebSocket(location.origin.replace('http', 'ws')), { binaryType: 'arraybuffer' })
  socket.onmessage = ({ data }) => {
    if (typeof data === 'string') me = +data
    else receiveUpdate(world, data)
  }
  socket.onclose = () => setTimeout(connect, 1000)
}
window.onkeydown = window.onkeyup = ({ code, type, repeat }) => {
  const bit = KEYS.includes(code) && !repeat ? 1 << KEYS.indexOf(code) : 0
  keys = type === 'keydown' ? keys | bit : keys & ~bit
  if (bit && socket.readyState === WebSocket.OPEN) socket.send(Uint8Array.of(keys))
}
