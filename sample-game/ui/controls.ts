// Keys, mouse and fingers, turned into the game's intent.
import type { IsPainted, Picked } from '../game/pick.js'
import { headFor, pick } from '../game/pick.js'
import type { Game } from '../game/state.js'
import { element } from './dom.js'

export interface Controlled {
  game(): Game | undefined
  isPainted: IsPainted
  toggleInspector(): void
  /** Returns true to keep the hero from walking there. */
  clicked(picked: Picked): boolean
}

function listenToKeys({ game, toggleInspector }: Controlled): void {
  const held = new Set<string>()
  const isHeld = (...codes: string[]): number => +codes.some((code) => held.has(code))
  const steer = (): void => {
    const east = isHeld('KeyD', 'ArrowRight') - isHeld('KeyA', 'ArrowLeft')
    Object.assign(game()?.intent ?? {}, { east, north: isHeld('KeyW', 'ArrowUp') - isHeld('KeyS', 'ArrowDown') })
  }
  const press = ({ code, key, repeat, target, ctrlKey, metaKey }: KeyboardEvent): void => {
    const now = game()
    if (!now || ctrlKey || metaKey || (target as Element).closest?.('dialog, input[type=text], input[type=number]'))
      return
    held.add(code)
    steer()
    if (!repeat && (code === 'KeyE' || (code === 'Space' && target === document.body))) now.intent.act = true
    if (code === 'KeyQ' && !repeat) now.intent.dig = true
    if (code === 'KeyI' && !repeat) toggleInspector()
    if ('+=-'.includes(key)) now.camera.zoom *= key === '-' ? 1.3 : 1 / 1.3
  }
  // On the way down, since the inspector's panel lets no key bubble out of it.
  addEventListener('keydown', press, { capture: true })
  addEventListener('keyup', ({ code }) => held.delete(code) && steer(), { capture: true })
  // A held Enter would press a button that has the focus again and again.
  addEventListener('keydown', (event) => event.repeat && event.key === 'Enter' && event.preventDefault())
  // A clicked button would keep the focus, and the space bar would press it again.
  addEventListener('mousedown', (event) => (event.target as Element).closest?.('button') && event.preventDefault())
  addEventListener('blur', () => {
    held.clear()
    steer()
  })
}

function listenToPointers({ game, clicked, isPainted }: Controlled): void {
  const canvas = element('view')
  const pointers = new Map<number, PointerEvent>()
  let pinching = false
  const zoomBy = (factor: number): void => {
    const camera = game()?.camera
    if (camera && Number.isFinite(factor)) camera.zoom *= factor
  }
  const spread = (): number => {
    const [first, second] = pointers.values()
    return Math.hypot(first.x - second.x, first.y - second.y)
  }
  const walkTo = ({ x, y, type }: PointerEvent): void => {
    const now = game()
    const picked = now && pick(now, x, y, type === 'pointermove' ? undefined : isPainted)
    if (picked && !clicked(picked)) headFor(now, picked)
  }

  canvas.addEventListener('pointerdown', (event) => {
    // The context menu swallows the right button's release, which would leave the hero chasing the mouse.
    if (event.button !== 0) return
    canvas.setPointerCapture(event.pointerId)
    pinching = pointers.set(event.pointerId, event).size > 1
  })
  canvas.addEventListener('pointermove', (event) => {
    if (!pointers.has(event.pointerId)) return
    const before = pointers.size > 1 ? spread() : 0
    pointers.set(event.pointerId, event)
    if (before > 0) zoomBy((before / spread()) ** 2)
    else if (!pinching && event.pointerType === 'mouse') walkTo(event)
  })
  canvas.addEventListener('pointerup', (event) => pointers.delete(event.pointerId) && !pinching && walkTo(event))
  canvas.addEventListener('pointercancel', (event) => pointers.delete(event.pointerId))
  const turnWheel = (event: WheelEvent): void => {
    event.preventDefault()
    // A wheel counts in pixels or in lines, and a pinch on a touchpad comes as a wheel with the control key.
    zoomBy(Math.exp(event.deltaY * (event.deltaMode ? 0.06 : event.ctrlKey ? 0.02 : 0.002)))
  }
  canvas.addEventListener('wheel', turnWheel, { passive: false })
}

/** The hints speak of what was last used, and no pinch on a panel zooms the page. */
function followPointer(): void {
  const use = (touch: boolean): unknown => document.body.classList.toggle('touch', touch)
  use(matchMedia('(pointer: coarse)').matches)
  addEventListener('pointerdown', ({ pointerType }) => use(pointerType !== 'mouse'), { capture: true })
  addEventListener('keydown', () => use(false), { capture: true })
  addEventListener('wheel', (event) => event.ctrlKey && event.preventDefault(), { passive: false })
  addEventListener('gesturestart', (event) => event.preventDefault())
}

export function listenToControls(controlled: Controlled): void {
  followPointer()
  element('dig').onclick = () => Object.assign(controlled.game()?.intent ?? {}, { dig: true })
  listenToKeys(controlled)
  listenToPointers(controlled)
  element('act').onclick = () => Object.assign(controlled.game()?.intent ?? {}, { act: true })
  element('inspect').onclick = controlled.toggleInspector
}
