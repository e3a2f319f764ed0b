import { normalAt, type Point, type Vector } from 'nearlands'
import { isAtCrag } from '../game/errands.js'
import { isDug, isPath } from '../game/soil.js'
import type { Game } from '../game/state.js'
import { STEEPEST_DEGREES } from '../land/land.js'

const LEAST_UPRIGHT = Math.cos((STEEPEST_DEGREES * Math.PI) / 180)
const normal: Vector = { x: 0, y: 0, z: 1 }
const ahead: Vector = { x: 0, y: 0, z: 0 }

export function isSteep(game: Game, place: Point): boolean {
  return normalAt(game, place, 'full', normal) !== undefined && normal.z < LEAST_UPRIGHT
}

/** Whether a step is barred. The hero slides down a cliff, but climbs one only where steps are cut: on a path, or with the spade. */
export function isCliff(game: Game, from: Point, east: number, north: number): boolean {
  ahead.x = from.x + east
  ahead.y = from.y + north
  if (!isSteep(game, ahead)) return false
  const isUphill = normal.x * east + normal.y * north < 0
  const hasSteps = isDug(game, ahead) || (isPath(game, ahead) && !isAtCrag(game, ahead))
  return isUphill && !hasSteps
}
