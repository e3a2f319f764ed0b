// The page: it sends the keys, moves its own farmer at once, and shows the others a little late.
import { defineKind, updateNearlands } from 'nearlands'
import * as net from 'nearlands/net'
import { addCamera, attachPixi, drawTileMap, syncDisplays } from 'nearlands/pixi'
import { Application } from 'pixi.js'
import { drawFigure, drawWall, updateFarmers } from './figures.js'
import { addMeadow, components, type Input, step, world } from './meadow.js'

const news = document.querySelector('#news') as HTMLElement
const nameField = document.querySelector('#name') as HTMLInputElement
const lagSwitch = document.querySelector('#lag') as HTMLInputElement
nameField.value = sessionStorage.getItem('name') ?? `Farmer ${Math.ceil(Math.random() * 99)}`

const app = new Application()
await app.init({ resizeTo: window })
document.body.append(app.canvas)
app.stage.addChild(attachPixi(world))
drawTileMap(world, await addMeadow('.'), { smooth: true })
defineKind(world, 'wall', { spawn: drawWall })

/** With the switch on, each message takes 75 ms more. They stay in their order. */
let line = Promise.resolve()
function afterLag(action: () => void): void {
  const ms = lagSwitch.checked ? 75 : 0
  const wait = ms > 0 ? new Promise((resolve) => setTimeout(resolve, ms)) : undefined
  line = Promise.all([line, wait]).then(action).catch(console.error)
}

function connect(): WebSocket {
  const name = encodeURIComponent(nameField.value)
  const opened = new WebSocket(`${location.origin.replace('http', 'ws')}/?name=${name}`)
  opened.binaryType = 'arraybuffer'
  opened.onmessage = ({ data }) => afterLag(() => net.receiveUpdate(world, data))
  opened.onclose = () => {
    news.textContent = 'The server is away. Trying again…'
    setTimeout(() => {
      socket = connect()
    }, 1000)
  }
  return opened
}
let socket = connect()

nameField.addEventListener('change', () => {
  sessionStorage.setItem('name', nameField.value)
  nameField.blur()
  socket.close()
})
lagSwitch.addEventListener('change', () => lagSwitch.blur())

function send(bytes: Uint8Array<ArrayBuffer>): boolean {
  const to = socket
  if (to.readyState !== WebSocket.OPEN) return false
  afterLag(() => {
    if (to.readyState === WebSocket.OPEN) to.send(bytes)
  })
  return true
}

// #region attach
net.attachClient(world, {
  components,
  step,
  send,
  spawn(eid) {
    drawFigure(eid)
    if (eid === net.playerOf(world)) addCamera(world, app.screen, { follow: eid })
  },
  onEvent(event) {
    news.textContent = String(event)
  },
})
// #endregion

/** The keys that are down, and those that were pressed since the last tick, however briefly. */
const held = new Set<string>()
const pressed = new Set<string>()
const isOn = (code: string): boolean => held.has(code) || pressed.has(code)
addEventListener('keydown', (event) => {
  if (event.target === nameField) return
  held.add(event.code)
  pressed.add(event.code)
})
addEventListener('keyup', (event) => held.delete(event.code))
addEventListener('blur', () => held.clear())

// #region frame
function readInput(): Input {
  const input = {
    x: Number(isOn('ArrowRight')) - Number(isOn('ArrowLeft')),
    y: Number(isOn('ArrowDown')) - Number(isOn('ArrowUp')),
    till: isOn('Space'),
    build: isOn('KeyB'),
    pull: isOn('KeyX'),
  }
  pressed.clear()
  return input
}

app.ticker.add(() => {
  net.sendInput(world, readInput)
  net.smoothEntities(world)
  updateNearlands(world)
  updateFarmers()
  syncDisplays(world)
})
// #endregion
