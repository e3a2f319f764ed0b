import { query } from 'bitecs'
import { heightAt } from 'nearlands'
import { Sprite } from '../art/sprites.js'
import { distanceTo, Folk, Look, Position, placeOf } from '../game/components.js'
import type { Game } from '../game/state.js'

/** In metres, and radians a second. */
const GREEN = 7
const PACE = 0.16
const EARSHOT = 4

/** A hamlet's people walk round its green, and stop for the hero. */
export function stroll(game: Game): void {
  for (const eid of query(game, [Folk])) {
    const isListening = distanceTo(game.hero, Position.x[eid], Position.y[eid]) < EARSHOT
    if (!isListening) Folk.angle[eid] += PACE * game.delta
    const angle = Folk.angle[eid]
    Position.x[eid] = Folk.greenX[eid] + Math.cos(angle) * GREEN
    Position.y[eid] = Folk.greenY[eid] + Math.sin(angle) * GREEN * 0.7
    Position.z[eid] = heightAt(game, placeOf(eid)) || Position.z[eid]
    Look.facing[eid] = Math.sin(angle) > 0 ? -1 : 1
    Look.sprite[eid] = Sprite.folk + Folk.coat[eid] * 3 + (isListening ? 0 : 1 + (Math.floor(game.time * 3.5) % 2))
  }
}
