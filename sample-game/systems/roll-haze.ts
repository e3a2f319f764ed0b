import { heightAt, type Point } from 'nearlands'
import { Position } from '../game/components.js'
import type { Game } from '../game/state.js'
import { REGION_SIZE } from '../land/land.js'
import { ease } from '../maths.js'

const LEAST_HAZE = 150
const middle: Point = { x: 0, y: 0 }

/** Keeps the haze just short of the nearest region that has not come, so that no edge of the land is ever seen. */
export function rollHaze(game: Game): void {
  const { hero, settings } = game
  const [x, y] = [Position.x[hero] / REGION_SIZE, Position.y[hero] / REGION_SIZE]
  const span = Math.ceil(settings.radius / REGION_SIZE)
  let clear = settings.radius
  for (let row = Math.floor(y) - span; row <= y + span; row++) {
    for (let column = Math.floor(x) - span; column <= x + span; column++) {
      const gap =
        Math.sqrt(Math.max(column - x, x - column - 1, 0) ** 2 + Math.max(row - y, y - row - 1, 0) ** 2) * REGION_SIZE
      middle.x = (column + 0.5) * REGION_SIZE
      middle.y = (row + 0.5) * REGION_SIZE
      if (gap < clear && Number.isNaN(heightAt(game, middle))) clear = gap
    }
  }
  game.haze = ease(game.haze, Math.max(clear, LEAST_HAZE), clear < game.haze ? 8 : 1.5, game.delta)
}
