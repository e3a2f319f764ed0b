import { Position } from '../game/components.js'
import type { Game } from '../game/state.js'

/** Metres that the hero may stray from the paint's centre, where it is finest. */
const STRAY = 800

/** Keeps the ground's paint centred near the hero, or on where a journey leads. */
export function repaint(game: Game): void {
  const { paint, journey, hero } = game
  const [x, y] = journey ? [journey.to.x, journey.to.y] : [Position.x[hero], Position.y[hero]]
  if (game.painting || (paint && Math.abs(x - paint.centre.x) < STRAY && Math.abs(y - paint.centre.y) < STRAY)) return
  const centre = { x, y }
  game.painting = centre
  game.builder.run('paint', centre).then(
    (pixels) => Object.assign(game, { paint: { centre, pixels }, painting: undefined }),
    () => Object.assign(game, { painting: undefined }),
  )
}
