import type { World } from 'bitecs'
import { componentsOf } from 'nearlands'
import type { Application, Container } from 'pixi.js'
import { pixi } from './art.js'
import { Position } from './components.js'
import { addEntityAt, putAt } from './figures.js'

/** The most that a screen shows from corner to corner, in the map's pixels. */
const DIAGONAL = 1470

/** Returns the system that keeps the player in the middle of the screen, where no button is. */
export function followPlayer(world: World, app: Application, overlay: Container, player: number): () => void {
  const focus = addEntityAt(world, { x: Position.x[player], y: Position.y[player] })
  const screen = { width: app.screen.width, height: app.screen.height }
  const camera = pixi.addCamera(world, screen, { follow: focus })
  // Dims the art while the overlay shows. `visible` is the adapter's to write, so this hides by `renderable`.
  const veil = Object.assign(new pixi.Sprite(pixi.Texture.WHITE), { tint: 0x23303a, alpha: 0.55 })
  veil.width = veil.height = DIAGONAL * 4
  veil.anchor.set(0.5)
  pixi.bindDisplay(world, focus, veil, { layer: 'overlay' })
  return () => {
    const { width, height } = app.screen
    // The overlay shrinks the camera's screen, to show the edge of what is loaded.
    const share = overlay.visible ? 0.4 : 1
    Object.assign(screen, { width: width * share, height: height * share })
    app.stage.position.set((width - screen.width) / 2, (height - screen.height) / 2)
    componentsOf(world).Camera.zoom[camera] = Math.max(0.8, Math.hypot(width, height) / DIAGONAL) * share
    veil.renderable = overlay.visible
    putAt(focus, { x: Position.x[player], y: Position.y[player] - 30, z: Position.z[player] })
  }
}
