// Keys and the pointer set a walker's goal.
import type { Container } from 'pixi.js'
import { Position, Walker } from './components.js'

/** Further than one step. */
const REACH = 10

/** Listens, and returns the system that steers the player. */
export function createControls(canvas: HTMLCanvasElement, view: Container, player: number): () => void {
  const keys = new Set<string>()
  const held = (...codes: string[]): number => Number(codes.some((code) => keys.has(code)))
  let byKeys = false
  let pointer: PointerEvent | undefined

  const aim = ({ clientX, clientY }: PointerEvent): void => {
    const goal = view.toLocal({ x: clientX, y: clientY })
    Walker.goalX[player] = goal.x
    Walker.goalY[player] = goal.y
    byKeys = false
  }

  // macOS sends no keyup for a key that was pressed with Command.
  addEventListener('keydown', (event) => event.metaKey || keys.add(event.code))
  addEventListener('keyup', (event) => keys.delete(event.code))
  addEventListener('blur', () => keys.clear())
  canvas.addEventListener('pointerdown', (event) => {
    if (event.button !== 0) return
    canvas.setPointerCapture(event.pointerId)
    pointer = event
    aim(event)
  })
  canvas.addEventListener('pointermove', (event) => {
    pointer &&= event
  })
  canvas.addEventListener('lostpointercapture', () => {
    pointer = undefined
  })

  let floor = Position.z[player]
  return () => {
    // Through a door, the same place on the screen is another place in the world.
    if (floor !== Position.z[player]) pointer = undefined
    floor = Position.z[player]
    const across = held('KeyD', 'ArrowRight') - held('KeyA', 'ArrowLeft')
    const down = held('KeyS', 'ArrowDown') - held('KeyW', 'ArrowUp')
    if (across || down || byKeys) {
      Walker.goalX[player] = Position.x[player] + across * REACH
      Walker.goalY[player] = Position.y[player] + down * REACH
      byKeys = across !== 0 || down !== 0
    } else if (pointer) aim(pointer)
  }
}
