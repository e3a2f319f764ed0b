import { query } from 'bitecs'
import { heightAt, type Vector } from 'nearlands'
import { Animal, distanceTo, Look, moveTo, Position, placeOf } from '../game/components.js'
import type { Game } from '../game/state.js'
import { isSteep } from './cliffs.js'

/** An animal that has moved is saved where it went, so those far from the hero stay put. */
const STIRRING = 90
const here: Vector = { x: 0, y: 0, z: 0 }
const next: Vector = { x: 0, y: 0, z: 0 }

/** Animals stroll and graze, or trot after a new friend. The library follows them from one region to the next. */
export function wander(game: Game): void {
  const { hero, time } = game
  for (const eid of query(game, [Animal])) {
    const distance = distanceTo(eid, Position.x[hero], Position.y[hero])
    if (distance > STIRRING) Animal.speed[eid] = 0
    else if (time < Animal.loyal[eid]) {
      Animal.heading[eid] = Math.atan2(Position.y[hero] - Position.y[eid], Position.x[hero] - Position.x[eid])
      Animal.speed[eid] = Math.min(Math.max(distance - 2.5 - (eid % 4), 0) * 2.5, 14)
    } else if (time >= Animal.restless[eid]) {
      Animal.heading[eid] = Math.random() * 2 * Math.PI
      Animal.speed[eid] = Math.random() < 0.5 ? 0 : 1 + Math.random()
      Animal.restless[eid] = time + 2 + Math.random() * 4
    }
    if (Animal.speed[eid] === 0) continue

    const east = Math.cos(Animal.heading[eid])
    placeOf(eid, next)
    next.x += east * Animal.speed[eid] * game.delta
    next.y += Math.sin(Animal.heading[eid]) * Animal.speed[eid] * game.delta
    next.z = heightAt(game, next)
    // One that strayed onto a cliff could not be reached. A friend that was led onto one may walk off it.
    const mayClimb = time < Animal.loyal[eid] || (Animal.met[eid] && isSteep(game, placeOf(eid, here)))
    const isBarred = !mayClimb && isSteep(game, next)
    if (next.z > 0.5 && !isBarred) moveTo(eid, next)
    else Animal.speed[eid] = 0
    Look.facing[eid] = east < 0 ? -1 : 1
  }
}
