import { addComponent, addEntity, query, removeEntity } from 'bitecs'
import { addSpatialBounds, type Vector } from 'nearlands'
import { addLook, Look, moveTo, Position, Spark } from '../game/components.js'
import type { Game } from '../game/state.js'

/** Throws up a few small pictures, from `lift` metres above a place. */
export function addSparks(game: Game, place: Vector, sprite: number, count: number, lift: number, gravity = 14): void {
  for (let i = 0; i < count; i++) {
    const eid = addEntity(game)
    addComponent(game, eid, Position)
    moveTo(eid, place)
    addLook(game, eid, sprite)
    Look.lift[eid] = lift
    addSpatialBounds(game, eid, { size: 20 })
    addComponent(game, eid, Spark)
    Spark.x[eid] = (Math.random() - 0.5) * 5
    Spark.y[eid] = Math.random() * -2
    Spark.rise[eid] = (0.7 + Math.random()) * Math.sqrt(gravity) * 1.3
    Spark.gravity[eid] = gravity
    Spark.life[eid] = 1 + Math.random() * 0.5
  }
}

export function moveSparks(game: Game): void {
  const { delta } = game
  for (const eid of query(game, [Spark])) {
    Spark.life[eid] -= delta
    Spark.rise[eid] -= Spark.gravity[eid] * delta
    Position.x[eid] += Spark.x[eid] * delta
    Position.y[eid] += Spark.y[eid] * delta
    Look.lift[eid] = Math.max(Look.lift[eid] + Spark.rise[eid] * delta, 0)
    Look.scale[eid] = Math.min(Spark.life[eid] * 3, 1)
    if (Spark.life[eid] <= 0) removeEntity(game, eid)
  }
}
