import { setLayer } from 'nearlands'
import type { Game } from '../game/state.js'
import { ease } from '../maths.js'

/** In seconds of play. */
const DAY = 360
const DUSK = 250

const hourOf = ({ progress }: Game): number => (progress.seconds + progress.rested) % DAY

export const isNight = (game: Game): boolean => hourOf(game) >= DUSK

/** Sleeps until the next dusk or dawn. */
export function rest(game: Game): void {
  game.progress.rested += (isNight(game) ? DAY : DUSK) - hourOf(game) + 1
  game.news.push(isNight(game) ? 'You wake in the dark. The wisps are out' : 'You wake with the sun')
}

/** The night's creatures are a layer, so one switch brings or takes them all, loaded or not. */
export function turnDay(game: Game): void {
  setLayer(game, 'night', isNight(game))
  setLayer(game, 'day', !isNight(game))
  game.night = game.journey ? +isNight(game) : ease(game.night, +isNight(game), 0.7, game.delta)
}
