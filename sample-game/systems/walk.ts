import { heightAt, type Vector } from 'nearlands'
import { Look, moveTo, Position, placeOf } from '../game/components.js'
import type { Game } from '../game/state.js'
import { solidsNear } from './solids.js'

export const View = { Front: 0, Back: 1, Side: 2 }
const next: Vector = { x: 0, y: 0, z: 0 }

/** Metres a second. The further out the camera, the longer the stride, so that the beacons are minutes apart. */
function speedOf({ camera, time, hasteUntil }: Game): number {
  return Math.min(5 + camera.distance * 0.13, 70) * (time < hasteUntil ? 1.7 : 1)
}

/** Shorter than any solid is wide, so that none is leapt. In metres. */
const STRIDE = 0.4

/** Moves `next` along a direction, and round what is in the way. Returns whether it has come as near its goal as it can. */
function advance(game: Game, east: number, north: number, metres: number): boolean {
  const { goal } = game.intent
  const solids = solidsNear(game, next, metres)
  for (let left = metres; left > 0; left -= STRIDE) {
    const stride = Math.min(left, STRIDE)
    next.x += east * stride
    next.y += north * stride
    for (let i = 0; i < solids.length; i += 3) {
      const [x, y, radius] = [solids[i], solids[i + 1], solids[i + 2]]
      if (Math.hypot(next.x - x, next.y - y) >= radius) continue
      const holdsGoal = goal !== undefined && Math.hypot(goal.x - x, goal.y - y) < radius
      // Met head on, it is passed on one side rather than pushed against.
      const side = holdsGoal ? 0 : (next.y - y) * east - (next.x - x) * north < 0 ? -0.7 : 0.7
      const angle = Math.atan2(next.y - y + east * stride * side, next.x - x - north * stride * side)
      next.x = x + Math.cos(angle) * radius
      next.y = y + Math.sin(angle) * radius
      if (holdsGoal) return true
    }
  }
  return goal !== undefined && !game.journey && Math.hypot(goal.x - next.x, goal.y - next.y) < (goal.within ?? 0) + 0.01
}

/** Moves the hero by the keys, or towards the place that was clicked. */
export function walk(game: Game): void {
  const { hero, intent, pose } = game
  if (intent.east || intent.north) intent.goal = undefined
  const { goal } = intent
  const east = goal ? goal.x - Position.x[hero] : intent.east
  const north = goal ? goal.y - Position.y[hero] : intent.north
  const length = Math.sqrt(east * east + north * north)
  const step = game.journey
    ? 0
    : Math.min(speedOf(game) * game.delta, goal ? Math.max(length - (goal.within ?? 0), 0) : Infinity)

  placeOf(hero, next)
  const arrived = length > 0 && advance(game, east / length, north / length, step)
  next.z = heightAt(game, next)
  // No height means that the land there has not come yet, and on a journey it may be coarse.
  if (!Number.isNaN(next.z) && !game.journey) moveTo(hero, next)
  if (goal && (arrived || length === 0)) intent.goal = undefined

  const moving = length > 0 && step > 0
  pose.steps = moving ? pose.steps + game.delta * 12 : 0
  if (!moving) return
  game.swingAt = -1
  pose.view = Math.abs(east) > Math.abs(north) * 0.9 ? View.Side : north > 0 ? View.Back : View.Front
  Look.facing[hero] = pose.view === View.Side && east < 0 ? -1 : 1
}
