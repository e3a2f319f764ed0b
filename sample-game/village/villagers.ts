// Villagers are agents. They stroll from door to door, and find their way round whatever the player builds.
import { addComponent, query, type World } from 'bitecs'
import { componentsOf, type Point } from 'nearlands'
import { AgentState, addAgent, setGoal } from 'nearlands/agents'
import type { Texture } from 'pixi.js'
import { FEET, Villager, Walker } from './components.js'
import { addFigure } from './figures.js'

const SPEED = 85
const REST_MS = 3000

/** Each has frames of its own. */
export function addVillagers(world: World, map: number, places: Point[], looks: Texture[][]): void {
  for (const [i, frames] of looks.entries()) {
    const eid = addFigure(world, map, places[i], frames, SPEED)
    addAgent(world, eid, { on: map, size: FEET.size, speed: SPEED })
    addComponent(world, eid, Villager)
    Villager.places[eid] = places
    Villager.restsUntil[eid] = i * 900
  }
}

export function stroll(world: World, time: number, seconds: number): void {
  const { Agent } = componentsOf(world)
  for (const eid of query(world, [Villager])) {
    const speed = Math.hypot(Agent.velocityX[eid], Agent.velocityY[eid])
    const isMoving = speed > SPEED / 10
    if (isMoving) Walker.heading[eid] = Math.atan2(Agent.velocityY[eid], Agent.velocityX[eid])
    Walker.walked[eid] = isMoving ? Walker.walked[eid] + speed * seconds : 0

    if (isMoving || Agent.state[eid] === AgentState.Planning) Villager.restsUntil[eid] = time + REST_MS
    if (time < Villager.restsUntil[eid]) continue
    const places = Villager.places[eid]
    setGoal(world, eid, places[Math.floor(Math.random() * places.length)])
    Villager.restsUntil[eid] = time + REST_MS
  }
}
