// A layer with parallax is seen where the game's detectors are not. So each speed has a kind and a detector of its own,
// which stands where the screen is for that layer.
import type { World } from 'bitecs'
import { addDetector, componentsOf } from '../../api/index.js'
import type { Scene } from './backend.js'
import type { Group } from './painter.js'
import type { Style } from './tile-layers.js'

export interface Scroller {
  readonly kind: string
  readonly x: number
  readonly y: number
  readonly detector: number
  /** From where its objects lie in the world to where they are drawn. */
  readonly shift: { x: number; y: number }
}

/** The detector reaches this far past the screen, as a share of it: it follows a frame late, and loading takes time. */
const SPARE = 1.5

export function scrollerFor(world: World, scrollers: Map<string, Scroller>, { x, y }: Style['parallax']): Scroller {
  const kind = `tiled-parallax:${x},${y}`
  const scroller = scrollers.get(kind) ?? {
    kind,
    x,
    y,
    shift: { x: 0, y: 0 },
    detector: addDetector(world, { at: { x: 0, y: 0 }, size: [1, 1], kinds: [kind] }),
  }
  scrollers.set(kind, scroller)
  return scroller
}

export function followScreen(world: World, scrollers: Iterable<Scroller>, { view, screen }: Scene<Group>): void {
  const { Detector } = componentsOf(world)
  const { width, height } = screen
  const centre = view.toLocal({ x: width / 2, y: height / 2 })
  const corners = [view.toLocal({ x: 0, y: 0 }), view.toLocal({ x: width, y: 0 })]
  const [across, down] = (['x', 'y'] as const).map(
    (axis) => 2 * Math.max(...corners.map((corner) => Math.abs(corner[axis] - centre[axis]))),
  )
  for (const { x, y, shift, detector } of Number.isFinite(across + down) ? scrollers : []) {
    shift.x = centre.x * (1 - x)
    shift.y = centre.y * (1 - y)
    Detector.x[detector] = centre.x * x
    Detector.y[detector] = centre.y * y
    Detector.sizeX[detector] = across * SPARE
    Detector.sizeY[detector] = down * SPARE
  }
}
