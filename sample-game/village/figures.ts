import { addComponent, addEntity, type World } from 'bitecs'
import type { Point } from 'nearlands'
import type { Texture } from 'pixi.js'
import { pixi, shadowOf, standing } from './art.js'
import { Figure, Position, Walker } from './components.js'

export function addEntityAt(world: World, at: Point): number {
  const eid = addEntity(world)
  addComponent(world, eid, Position)
  putAt(eid, at)
  return eid
}

export const placeOf = (eid: number): Point => ({ x: Position.x[eid], y: Position.y[eid], z: Position.z[eid] })

/** It stands there, wherever it was heading. */
export function putAt(eid: number, { x, y, z = 0 }: Point): void {
  Position.x[eid] = Walker.goalX[eid] = x
  Position.y[eid] = Walker.goalY[eid] = y
  Position.z[eid] = z
}

export function addFigure(world: World, map: number, at: Point, frames: Texture[], speed: number): number {
  const eid = addEntityAt(world, at)
  addComponent(world, eid, Walker)
  Walker.map[eid] = map
  Walker.speed[eid] = speed
  Walker.heading[eid] = Math.PI / 2
  Walker.walked[eid] = 0
  addComponent(world, eid, Figure)
  Figure.frames[eid] = frames
  Figure.sprites[eid] = [
    pixi.bindDisplay(world, eid, standing(frames[0])),
    pixi.bindDisplay(world, eid, shadowOf(frames[0]), { layer: 'shadow' }),
  ]
  return eid
}
