import { query } from 'bitecs'
import { Visible } from 'nearlands'
import { isTree, Sprite } from '../art/sprites.js'
import { Animal, Beacon, House, Look, Position, placeOf, Tree } from '../game/components.js'
import { isDug } from '../game/soil.js'
import { type Game, HITS_TO_FELL } from '../game/state.js'
import { SWING_SECONDS } from './chop.js'

const FALL_SECONDS = 0.9
const HERO_FRAMES = 7

/** A pit of an older save may be as deep as the sea. */
export const isAfloat = (game: Game): boolean => Position.z[game.hero] < 0.03 && !isDug(game, placeOf(game.hero))

function heroSprite(game: Game): number {
  const { time, swingAt, pose } = game
  if (swingAt >= 0) return Sprite.chop + Math.min(Math.floor(((time - swingAt) / SWING_SECONDS) ** 2 * 4), 2)
  const step = pose.steps > 0 && !isAfloat(game) ? 1 + (Math.floor(pose.steps) % 6) : 0
  return Sprite.hero + pose.view * HERO_FRAMES + step
}

/** Chooses the pictures of what is in view. */
export function animate(game: Game): void {
  const { time, hero } = game
  Look.sprite[hero] = heroSprite(game)
  for (const eid of query(game, [Animal, Visible])) {
    const resting = +(Math.sin(time * 0.7 + eid) > 0)
    Look.sprite[eid] =
      Sprite[Animal.species[eid]] + (Animal.speed[eid] > 0.2 ? 2 + (Math.floor(time * 6 + eid) % 2) : resting)
    if (Animal.species[eid] === 'wisp') Look.lift[eid] = 0.7 + Math.sin(time * 2 + eid) * 0.3
  }
  for (const eid of query(game, [House, Visible])) Look.sprite[eid] = (game.night > 0.5 ? House.night : House.day)[eid]
  for (const eid of query(game, [Beacon, Visible]))
    Look.sprite[eid] = Sprite.beacon + +game.progress.lit[Beacon.index[eid]]
  for (const eid of query(game, [Tree, Visible])) {
    if (!isTree(Look.sprite[eid])) continue
    const since = Math.min(time - Tree.struckAt[eid], FALL_SECONDS)
    const away = Position.x[eid] < Position.x[hero] ? -1 : 1
    if (Tree.hits[eid] < HITS_TO_FELL) Look.tilt[eid] = Math.sin(since * 30) * 0.05 * (1 - since / FALL_SECONDS) ** 3
    else if (since < FALL_SECONDS) Look.tilt[eid] = away * 1.5 * (since / FALL_SECONDS) ** 2.5
    else {
      Look.sprite[eid] = Sprite.stump
      Look.tilt[eid] = 0
    }
  }
}
