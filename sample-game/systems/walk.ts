import { heightAt, type Vector } from 'nearlands'
import { distanceTo, Look, moveTo, Position, placeOf } from '../game/components.js'
import type { Game } from '../game/state.js'

export const View = { Front: 0, Back: 1, Side: 2 }
const next: Vector = { x: 0, y: 0, z: 0 }

/** Metres a second. The further out the camera, the longer the stride, so that the beacons are minutes apart. */
function speedOf({ camera, time, hasteUntil }: Game): number {
  return Math.min(5 + camera.distance * 0.13, 70) * (time < hasteUntil ? 1.7 : 1)
}

/** Moves the hero by the keys, or towards the place that was clicked. */
export function walk(game: Game): void {
  const { hero, intent, pose } = game
  if (intent.east || intent.north) intent.goal = undefined
  const { goal } = intent
  const east = goal ? goal.x - Position.x[hero] : intent.east
  const north = goal ? goal.y - Position.y[hero] : intent.north
  const length = Math.sqrt(east * east + north * north)
  const step = game.journey ? 0 : Math.min(speedOf(game) * game.delta, goal ? length : Infinity)

  placeOf(hero, next)
  next.x += (east / (length || 1)) * step
  next.y += (north / (length || 1)) * step
  next.z = heightAt(game, next)
  // No height means that the land there has not come yet.
  if (!Number.isNaN(next.z)) moveTo(hero, next)
  if (goal && distanceTo(hero, goal.x, goal.y) < 0.01) intent.goal = undefined

  const moving = length > 0 && step > 0
  pose.steps = moving ? pose.steps + game.delta * 12 : 0
  if (!moving) return
  game.swingAt = -1
  pose.view = Math.abs(east) > Math.abs(north) * 0.9 ? View.Side : north > 0 ? View.Back : View.Front
  Look.facing[hero] = pose.view === View.Side && east < 0 ? -1 : 1
}
