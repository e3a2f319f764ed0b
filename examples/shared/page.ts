import { updateNearlands } from 'nearlands'
import { attachClient, receiveUpdate } from 'nearlands/net'
import { addCamera, attachPixi, bindDisplay, drawTileMap, syncDisplays } from 'nearlands/pixi'
import { Application, Graphics } from 'pixi.js'
import { addMeadow, KEYS, Player, Position, world } from './meadow.js'

const app = new Application()
await app.init({ resizeTo: window })
document.body.append(app.canvas)
app.stage.addChild(attachPixi(world))
drawTileMap(world, await addMeadow('.'), { smooth: true })
app.ticker.add(() => syncDisplays(updateNearlands(world)))

let [me, keys] = [0, 0]
function spawn(eid: number): void {
  const colour = Player.id[eid] === me ? 'tomato' : 'blueviolet'
  bindDisplay(world, eid, new Graphics().circle(0, 0, 14).fill(colour).stroke('white'))
  if (Player.id[eid] === me) addCamera(world, app.screen, { follow: eid })
}
attachClient(world, { components: { Position, Player }, spawn })

function connect(): void {
  const socket = Object.assign(new WebSocket(location.origin.replace('http', 'ws')), { binaryType: 'arraybuffer' })
  socket.onmessage = ({ data }) => {
    if (typeof data === 'string') me = +data
    else receiveUpdate(world, data)
  }
  socket.onclose = () => setTimeout(connect, 1000)
  window.onkeydown = window.onkeyup = ({ code, type, repeat }) => {
    const bit = KEYS.includes(code) && !repeat ? 1 << KEYS.indexOf(code) : 0
    keys = type === 'keydown' ? keys | bit : keys & ~bit
    if (bit && socket.readyState === WebSocket.OPEN) socket.send(Uint8Array.of(keys))
  }
}
connect()
