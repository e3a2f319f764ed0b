import { componentsOf, heightAt, type Vector } from 'nearlands'
import { AgentState, setGoal } from 'nearlands/agents'
import { Look, moveTo, placeOf } from '../game/components.js'
import { hasGift } from '../game/gifts.js'
import { isPath } from '../game/soil.js'
import type { Game } from '../game/state.js'
import { SPACING } from '../land/land.js'
import { isCliff } from './cliffs.js'
import { wayAlongPath } from './follow-path.js'
import { solidsNear } from './solids.js'

type Goal = Game['intent']['goal']

export const View = { Front: 0, Back: 1, Side: 2 }
const next: Vector = { x: 0, y: 0, z: 0 }

/** Metres a second. The further out the camera, the longer the stride, so that the beacons are minutes apart. */
function speedOf(game: Game): number {
  const { camera, time, hasteUntil, stood } = game
  const help = (time < hasteUntil ? 1.7 : 1) * (isPath(game, stood) ? 1.4 : 1) * (hasGift(game, 'boots') ? 1.2 : 1)
  return Math.min(5 + camera.distance * 0.13, 70) * help
}

function stopAtCliff(game: Game): true {
  if (game.time > game.stoppedAt + 4) game.news.push('Too steep to climb. Go round, or dig steps')
  game.stoppedAt = game.time
  return true
}

/** Shorter than any solid is wide, so that none is leapt. In metres. */
const STRIDE = 0.4

/** Moves `next` along a direction, and round what is in the way. Returns whether it has come as near its goal as it can. */
function advance(game: Game, goal: Goal, east: number, north: number, metres: number): boolean {
  const solids = solidsNear(game, next, metres)
  for (let left = metres; left > 0; left -= STRIDE) {
    const stride = Math.min(left, STRIDE)
    if (isCliff(game, next, east * stride, north * stride)) return stopAtCliff(game)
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

/** Tells the hero's agent of the place that was clicked. `moveAgents` then takes a step on the way round the cliffs. */
export function chooseWay(game: Game): void {
  const { hero, intent } = game
  if (intent.east || intent.north) intent.goal = undefined
  placeOf(hero, game.stood)
  componentsOf(game).Agent.speed[hero] = speedOf(game)
  if (intent.goal !== game.way.goal) {
    const points = intent.goal && wayAlongPath(game.survey.paths, game.stood, intent.goal)
    game.way = { goal: intent.goal, points }
  }
  setGoal(game, hero, game.journey || game.way.points ? undefined : intent.goal)
}

/** Moves the hero by the keys, or as its agent would. The agent knows nothing of trunks and steps, so the last word is here. */
export function walk(game: Game): void {
  const { hero, intent, pose, stood } = game
  const waypoint = game.way.points?.at(-1)
  const goal: Goal = waypoint ?? intent.goal
  const { Agent } = componentsOf(game)
  const left = goal ? Math.hypot(goal.x - stood.x, goal.y - stood.y) - (goal.within ?? 0) : Infinity
  const isGuided =
    Agent.state[hero] === AgentState.Walking &&
    left > SPACING &&
    Agent.velocityX[hero] ** 2 + Agent.velocityY[hero] ** 2 > 0
  let { east, north } = intent
  if (isGuided) {
    east = Agent.velocityX[hero]
    north = Agent.velocityY[hero]
  } else if (goal) {
    east = goal.x - stood.x
    north = goal.y - stood.y
  }
  const length = Math.hypot(east, north)
  const isWaiting = game.journey !== undefined || Agent.state[hero] === AgentState.Planning
  const step = isWaiting ? 0 : Math.min((isGuided ? length : Agent.speed[hero]) * game.delta, Math.max(left, 0))

  moveTo(hero, stood)
  placeOf(hero, next)
  const arrived = length > 0 && advance(game, goal, east / length, north / length, step)
  next.z = heightAt(game, next)
  // No height means that the land there has not come yet, and on a journey it may be coarse.
  if (!Number.isNaN(next.z) && !game.journey) moveTo(hero, next)
  if (waypoint && (arrived || length === 0)) game.way.points?.pop()
  else if (goal && (arrived || length === 0)) {
    intent.reached = goal.thing
    intent.goal = undefined
  }

  const moving = length > 0 && step > 0
  pose.steps = moving ? pose.steps + game.delta * 12 : 0
  if (!moving) return
  game.swingAt = -1
  pose.view = Math.abs(east) > Math.abs(north) * 0.9 ? View.Side : north > 0 ? View.Back : View.Front
  Look.facing[hero] = pose.view === View.Side && east < 0 ? -1 : 1
}
