import { hasComponent, query } from 'bitecs'
import type { Vector } from 'nearlands'
import { raycastTerrain, Visible } from 'nearlands'
import { FOOT, FRAMES, isTree } from '../art/sprites.js'
import type { Camera } from './camera.js'
import { rayThrough } from './camera.js'
import { Beacon, distanceTo, Look, Position, placeOf, Spark } from './components.js'
import { forEachTreeNear } from './land-kinds.js'
import { woodsReach } from './scatters.js'
import type { Game } from './state.js'

// What is under the pointer. A picture is no box, so the ray is laid on the plane that each one is drawn in.

export interface Picked extends Vector {
  /** An entity; the region of a tree that is still an instance; or 0 for the ground. */
  eid: number
  /** -1 unless it is such a tree. */
  handle: number
}

/** A tree in front of the hero is not drawn nearer to the eye than this. */
export const CLEAR_SIGHT = 19

/** Pictures lean back part of the way to the camera, so that they neither look flat nor lie down. In radians. */
export const leanOf = ({ pitch }: Camera): number => pitch * 0.6

/** From far out, the hero, the beacons and the hamlets are drawn larger than life. */
export function scaleOf(game: Game, eid: number): number {
  const { distance, eye } = game.camera
  let larger = eid === game.hero ? distance / 48 : hasComponent(game, eid, Beacon) ? distance / 150 : 1
  if (FRAMES[Look.sprite[eid]].name === 'roofs') larger = Math.min(distanceTo(eid, eye.x, eye.y) / 1300, 2.6)
  return Look.scale[eid] * Math.max(larger, 1)
}

/** `x` and `y` are in CSS pixels. */
export function pick(game: Game, x: number, y: number, groundOnly = false): Picked | undefined {
  const { camera, hero } = game
  const { eye } = camera
  const ray = rayThrough(camera, x, y)
  const [sin, cos] = [Math.sin(leanOf(camera)), Math.cos(leanOf(camera))]
  const ground = raycastTerrain(game, eye, ray, camera.far)
  let picked = ground && { x: ground.x, y: ground.y, z: ground.z, eid: 0, handle: -1 }
  let nearest = ground ? (ground.distance * 1.012 + 0.5) / Math.hypot(ray.x, ray.y, ray.z) : Infinity
  if (groundOnly) return picked

  const offer = (foot: Vector, sprite: number, scale: number, eid: number, handle: number): void => {
    const steps = ((foot.y - eye.y) * cos - (foot.z - eye.z) * sin) / (ray.y * cos - ray.z * sin)
    const across = Math.abs(eye.x + ray.x * steps - foot.x) / (FRAMES[sprite].width * scale)
    const up = (eye.z + ray.z * steps - foot.z) / (FRAMES[sprite].height * scale * cos)
    const inside = isTree(sprite) ? across < 0.1 || Math.hypot(across, up - 0.55) < 0.44 : across < 0.45
    if (!(inside && up > -FOOT && up < 1 - FOOT && steps > camera.near && steps < nearest)) return
    nearest = steps
    picked = { x: foot.x, y: foot.y, z: foot.z, eid, handle }
  }
  for (const eid of query(game, [Look, Visible]))
    if (eid !== hero && !hasComponent(game, eid, Spark))
      offer(placeOf(eid), Look.sprite[eid], scaleOf(game, eid), eid, -1)
  forEachTreeNear(game, eye, woodsReach(game), (tree) => {
    const faded =
      tree.y < Position.y[hero] - 0.5 && Math.hypot(tree.x - eye.x, tree.y - eye.y, tree.z + 6 - eye.z) < CLEAR_SIGHT
    if (!faded || tree.handle === game.target.handle) offer(tree, tree.sprite, tree.scale, tree.region, tree.handle)
  })
  return picked
}

/** Sends the hero to a place, or up to a thing. */
export function headFor({ intent }: Game, { x, y, eid }: Picked): void {
  intent.goal = { x, y, within: eid ? 1.2 : 0 }
}
