import { hasComponent, query } from 'bitecs'
import type { Vector } from 'nearlands'
import { heightAt, raycastTerrain, Visible } from 'nearlands'
import { FOOT, FRAMES } from '../art/sprites.js'
import type { Camera } from './camera.js'
import { rayThrough } from './camera.js'
import { Beacon, distanceTo, Look, Position, placeOf, Spark } from './components.js'
import { forEachTreeNear } from './land-kinds.js'
import { woodsReach } from './scatters.js'
import type { Game } from './state.js'

// What is under the pointer. A picture is no box, so the ray is laid on the plane that each one is drawn in, and on its paint.

export interface Picked extends Vector {
  /** An entity; the region of a tree that is still an instance; or 0 for the ground. */
  eid: number
  /** -1 unless it is such a tree. */
  handle: number
  /** From the eye, through the pointer. */
  ray: Vector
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

export type IsPainted = (sprite: number, across: number, up: number) => boolean

/** The wind's waves, in radians for each metre. They repeat with the ground's patterns. */
export const WIND_WAVE = Math.PI / 32

/** The shaders' sum: how far the wind takes a tree's top, for each metre that it sways. */
function windAt({ time }: Game, { x, y }: Vector, tint: number): number {
  const phase = (x + y * 0.5) * WIND_WAVE
  return Math.sin(time * 1.3 + phase) + Math.sin(time * 2.9 + phase * 4 + tint * 40) * 0.4
}

/** Whether a ray goes through the hole that the shaders cut into the trees in front of the hero. */
function isInPeephole({ camera: { eye, pitch, distance }, hero }: Game, ray: Vector): boolean {
  const [x, y, z] = [Position.x[hero] - eye.x, Position.y[hero] - eye.y, Position.z[hero] + 1.2 - eye.z]
  const depth = y * Math.cos(pitch) - z * Math.sin(pitch)
  return Math.hypot(ray.x - x / depth, ray.y - y / depth, ray.z - z / depth) * distance < (2.6 + distance * 0.03) * 0.91
}

/** `x` and `y` are in CSS pixels. Without `isPainted` it finds only the ground. */
export function pick(game: Game, x: number, y: number, isPainted?: IsPainted): Picked | undefined {
  const { camera, hero, target } = game
  const { eye } = camera
  const ray = rayThrough(camera, x, y)
  const [sin, cos] = [Math.sin(leanOf(camera)), Math.cos(leanOf(camera))]
  const ground = raycastTerrain(game, eye, ray, camera.far)
  let picked = ground && { x: ground.x, y: ground.y, z: ground.z, eid: 0, handle: -1, ray }
  let nearest = ground ? (ground.distance * 1.012 + 0.5) / Math.hypot(ray.x, ray.y, ray.z) : Infinity
  if (!isPainted) return picked

  type Picture = Vector & { sprite: number; scale: number }
  const offer = (foot: Picture, eid: number, handle: number, facing: number, lift: number, wind: number): void => {
    const { width, height, sway } = FRAMES[foot.sprite]
    const steps = ((foot.y - eye.y) * cos - (foot.z - eye.z) * sin) / (ray.y * cos - ray.z * sin)
    const up = ((eye.z + ray.z * steps - foot.z) / cos - lift) / (height * foot.scale) + FOOT
    const across = ((eye.x + ray.x * steps - foot.x) / foot.scale - wind * sway * up) / (width * facing) + 0.5
    const inside = across > 0 && across < 1 && up > 0 && up < 1 && steps > camera.near && steps < nearest
    if (!inside || !isPainted(foot.sprite, across, up)) return
    nearest = steps
    picked = { x: foot.x, y: foot.y, z: foot.z, eid, handle, ray }
  }
  for (const eid of query(game, [Look, Visible])) {
    if (eid === hero || hasComponent(game, eid, Spark)) continue
    const foot = { ...placeOf(eid), sprite: Look.sprite[eid], scale: scaleOf(game, eid) }
    offer({ ...foot, z: heightAt(game, foot, 'drawn') || foot.z }, eid, -1, Look.facing[eid], Look.lift[eid], 0)
  }
  const peeps = isInPeephole(game, ray)
  forEachTreeNear(game, eye, woodsReach(game), (tree) => {
    const yields = tree.y < Position.y[hero] - 0.5 && !(target.action === 'chop' && tree.handle === target.handle)
    if (yields && (peeps || Math.hypot(tree.x - eye.x, tree.y - eye.y, tree.z + 6 - eye.z) < CLEAR_SIGHT)) return
    offer(tree, tree.region, tree.handle, 1, 0, windAt(game, tree, tree.tint))
  })
  return picked
}

/** Sends the hero to a place, or up to a thing. */
export function headFor({ intent }: Game, { x, y, eid, handle }: Picked): void {
  intent.goal = eid ? { x, y, within: 1.2, thing: { eid, handle } } : { x, y }
}
