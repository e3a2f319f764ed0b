// The page: its buttons and its loop. The game starts in village.ts.
import { findObjects, getTile, streamStats } from 'nearlands'
import { version } from './art.js'
import { Position, Villager, Walker } from './components.js'
import { placeOf } from './figures.js'
import { createVillage } from './village.js'

const element = <E extends HTMLElement>(selector: string): E => document.querySelector(selector) as E
const status = element('#status')
const inspect = element('#inspect')
const other = version === 7 ? 8 : 7
Object.assign(element('#version'), { href: `?pixi=${other}`, textContent: `Switch to Pixi ${other}` })

let hush = 0
function say(message: string): void {
  const news = Object.assign(element('#news'), { hidden: false, textContent: message })
  clearTimeout(hush)
  hush = window.setTimeout(() => Object.assign(news, { hidden: true }), 1200 + message.length * 60)
}

const village = await createVillage(element('canvas'), say).catch((error: Error) => {
  status.textContent = `The village cannot start: ${error.message}`
  addEventListener('online', () => location.reload())
  throw error
})

inspect.addEventListener('click', () => {
  village.overlay.visible = !village.overlay.visible
  inspect.ariaPressed = String(village.overlay.visible)
})
addEventListener('keydown', ({ code, repeat, ctrlKey, metaKey }) => {
  if (!repeat && !ctrlKey && !metaKey)
    document.querySelector<HTMLElement>(`[data-key="${code}"]:not([hidden])`)?.click()
})
for (const tool of ['till', 'plant', 'fence'] as const) element(`#${tool}`).onclick = () => village.use(tool)
element('#home').onclick = village.goHome
for (const type of ['pagehide', 'blur']) addEventListener(type, village.save)
document.addEventListener('visibilitychange', village.save)

function step(ms = 1000 / 60): void {
  village.update(ms)
  village.app.render()
  const { pumpkins, hens } = village.basket
  const basket = `Pumpkins: ${pumpkins} · Hens brought home: ${hens}`
  if (element('#basket').textContent !== basket) element('#basket').textContent = basket
  element('#home').hidden = !village.isFarFromHome()
  if (village.isCutOff()) Object.assign(status, { hidden: false, textContent: 'The connection is lost. Trying again…' })
  else status.hidden ||= village.isLoaded()
}

if (new URLSearchParams(location.search).has('manual')) {
  const tileAt = (layer: string, column: number, row: number) =>
    getTile(village.world, village.outdoors, layer, column, row)
  const near = (kind: string) => findObjects(village.world, { at: placeOf(village.player), radius: 900, kinds: [kind] })
  Object.assign(window, {
    village: { ...village, step, near, Position, Villager, Walker, tileAt, stats: () => streamStats(village.world) },
  })
} else {
  let last = performance.now()
  requestAnimationFrame(function frame(now) {
    step(Math.max(0, Math.min(now - last, 50)))
    last = now
    requestAnimationFrame(frame)
  })
}
