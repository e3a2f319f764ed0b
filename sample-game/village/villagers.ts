// Villagers stroll from door to door, and find their way round whatever the player builds.
import { addComponent, query, type World } from 'bitecs'
import { findPath, observeChanges, type Point } from 'nearlands'
import type { Texture } from 'pixi.js'
import { FEET, Position, Villager, Walker } from './components.js'
import { addFigure } from './figures.js'

const SPEED = 85
/** A search for a place that is fenced in would cover the endless meadow. */
const SEARCH = { ...FEET, limit: 5000 }

// #region path
function plan(world: World, eid: number): void {
  const from = { x: Position.x[eid], y: Position.y[eid] }
  Villager.points[eid] = findPath(world, Walker.map[eid], from, Villager.goal[eid], SEARCH) ?? []
}
// #endregion

/** Each has frames of its own. Returns their system. */
export function addVillagers(world: World, map: number, places: Point[], looks: Texture[][]): (time: number) => void {
  for (const [i, frames] of looks.entries()) {
    const eid = addFigure(world, map, places[i], frames, SPEED)
    addComponent(world, eid, Villager)
    Villager.points[eid] = []
    Villager.restsUntil[eid] = i * 900
  }
  observeChanges(world, () => {
    for (const eid of query(world, [Villager])) if (Villager.points[eid].length > 0) plan(world, eid)
  })
  return (time) => {
    for (const eid of query(world, [Villager])) {
      const points = Villager.points[eid]
      if (points[0] && Math.hypot(points[0].x - Position.x[eid], points[0].y - Position.y[eid]) < 0.5) points.shift()
      Walker.goalX[eid] = points[0]?.x ?? Position.x[eid]
      Walker.goalY[eid] = points[0]?.y ?? Position.y[eid]
      if (points.length > 0) Villager.restsUntil[eid] = time + 3000
      else if (time > Villager.restsUntil[eid]) {
        Villager.goal[eid] = places[Math.floor(Math.random() * places.length)]
        Villager.restsUntil[eid] = time + 3000
        plan(world, eid)
      }
    }
  }
}
