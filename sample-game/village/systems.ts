import { Not, query, type World } from 'bitecs'
import { moveAndSlide, Visible } from 'nearlands'
import { FEET, Figure, Position, Prop, Villager, Walker } from './components.js'

/** The figure's sheet has a row for each way to face: one frame that stands, then those that walk. */
const SHEET = { down: 0, up: 9, sideways: 18, walkFrames: 8, pixelsPerFrame: 13 }

/** Only what is taller than this, in pixels, can hide a figure. */
const FIGURE_HEIGHT = 64

export function walk(world: World, seconds: number): void {
  for (const eid of query(world, [Walker, Position, Not(Villager)])) {
    const [x, y, step] = [Position.x[eid], Position.y[eid], Walker.speed[eid] * seconds]
    const [dx, dy] = [Walker.goalX[eid] - x, Walker.goalY[eid] - y]
    const share = Math.min(1, step / (Math.hypot(dx, dy) || 1))
    moveAndSlide(world, Walker.map[eid], eid, { x: dx * share, y: dy * share }, FEET)
    const moved = Math.hypot(Position.x[eid] - x, Position.y[eid] - y)
    if (Math.hypot(dx, dy) > 1) Walker.heading[eid] = Math.atan2(dy, dx)
    Walker.walked[eid] = moved > step * 0.1 ? Walker.walked[eid] + moved : 0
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
  for (const eid of query(world, [Prop, Visible]))
    Prop.sprite[eid].skew.x = Prop.sway[eid] * Math.sin(ms / 700 + Position.x[eid] / 90)
}

/** Fades whatever stands before the player. */
export function revealPlayer(world: World, player: number, seconds: number): void {
  for (const eid of query(world, [Prop, Visible])) {
    const sprite = Prop.sprite[eid]
    const [across, behind] = [Math.abs(sprite.x - Position.x[player]), sprite.y - Position.y[player]]
    const hides =
      sprite.height > FIGURE_HEIGHT && across < sprite.width / 2 && behind > 0 && behind < sprite.height - 24
    sprite.alpha += ((hides ? 0.4 : 1) - sprite.alpha) * Math.min(1, seconds * 10)
  }
}
