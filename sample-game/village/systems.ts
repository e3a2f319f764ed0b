import { hasComponent, query, type World } from 'bitecs'
import { IdList, queryNear, Visible } from 'nearlands'
import { Figure, Position, Solid, Sway, Walker } from './components.js'

/** Pixels a second. */
const SPEED = 190
/** Half the width and half the depth of a walker's feet. */
const FEET = { x: 10, y: 4 }
/** The figure's sheet has a row for each way to face: one frame that stands, then those that walk. */
const SHEET = { down: 0, up: 9, sideways: 18, walkFrames: 8, pixelsPerFrame: 13 }

const near = new IdList()

function isFree(world: World, x: number, y: number): boolean {
  const { ids, count } = queryNear(world, { x, y }, FEET.x + FEET.y, near)
  return !ids.subarray(0, count).some((eid) => {
    if (!hasComponent(world, eid, Solid)) return false
    const across = x + FEET.x > Solid.left[eid] && x - FEET.x < Solid.right[eid]
    return across && y + FEET.y > Solid.top[eid] && y - FEET.y < Solid.bottom[eid]
  })
}

/** Takes each axis by itself, so that a walker slides along a wall. */
export function walk(world: World, seconds: number): void {
  for (const eid of query(world, [Walker, Position])) {
    const [x, y] = [Position.x[eid], Position.y[eid]]
    const [dx, dy] = [Walker.goalX[eid] - x, Walker.goalY[eid] - y]
    const share = Math.min(1, (SPEED * seconds) / (Math.hypot(dx, dy) || 1))
    // On a slow network, a house can arrive where somebody stands.
    const trapped = !isFree(world, x, y)
    if (trapped || isFree(world, x + dx * share, y)) Position.x[eid] += dx * share
    if (trapped || isFree(world, Position.x[eid], y + dy * share)) Position.y[eid] += dy * share
    const moved = Math.hypot(Position.x[eid] - x, Position.y[eid] - y)
    if (Math.hypot(dx, dy) > 1) Walker.heading[eid] = Math.atan2(dy, dx)
    Walker.walked[eid] = moved > SPEED * seconds * 0.1 ? Walker.walked[eid] + moved : 0
  }
}

export function animateFigures(world: World): void {
  for (const eid of query(world, [Walker, Figure])) {
    const [across, down] = [Math.cos(Walker.heading[eid]), Math.sin(Walker.heading[eid])]
    const row = Math.abs(across) > 0.6 ? SHEET.sideways : down > 0 ? SHEET.down : SHEET.up
    const walked = Walker.walked[eid]
    const column = walked && 1 + (Math.floor(walked / SHEET.pixelsPerFrame) % SHEET.walkFrames)
    for (const sprite of Figure.sprites[eid]) {
      sprite.texture = Figure.frames[eid][row + column]
      sprite.scale.x = across < -0.6 ? -1 : 1
    }
  }
}

export function sway(world: World, ms: number): void {
  for (const eid of query(world, [Sway, Visible]))
    Sway.sprite[eid].skew.x = Sway.angle[eid] * Math.sin(ms / 700 + Position.x[eid] / 90)
}
