import { heightAt, type Point } from 'nearlands'
import { FURTHEST_ZOOM, NEAREST_ZOOM, writeMatrix } from '../game/camera.js'
import { Position } from '../game/components.js'
import type { Game } from '../game/state.js'
import { clamp, ease, mix, smoothstep } from '../maths.js'

const STEEPEST = 1.1
const matrix = new Float64Array(16)
const behind: Point = { x: 0, y: 0 }

/** Almost level at the shoulder, steep for play, lower again to show the peaks, and steeper for the whole land. */
function pitchAt(distance: number): number {
  const play = mix(0.14, 0.62, smoothstep(Math.log(7), Math.log(36), Math.log(distance)))
  return play - smoothstep(70, 420, distance) * 0.27 + smoothstep(500, 2600, distance) * 0.2
}

/** The least pitch at which no hill stands between the eye and the hero. */
function pitchOverHills(game: Game): number {
  const { focus, distance } = game.camera
  let pitch = 0
  for (let share = 0.2; share < 1.1; share += 0.1) {
    behind.x = focus.x
    behind.y = focus.y - distance * share
    const rise = heightAt(game, behind) + 0.5 + distance * share * 0.12 - focus.z
    if (rise > 0) pitch = Math.max(pitch, Math.atan2(rise, distance * share))
  }
  return Math.min(pitch, STEEPEST)
}

/** Follows the hero, and hands the library the view to cull for. */
export function aimCamera(game: Game): void {
  const { camera, hero, delta, settings } = game
  const { focus, eye } = camera
  camera.zoom = clamp(camera.zoom, NEAREST_ZOOM, FURTHEST_ZOOM)
  camera.distance = Math.exp(ease(Math.log(camera.distance), Math.log(camera.zoom), 7, delta))
  focus.x = ease(focus.x, Position.x[hero], 9, delta)
  focus.y = ease(focus.y, Position.y[hero], 9, delta)
  focus.z = ease(focus.z, Position.z[hero] + 1.7, 9, delta)

  const { distance } = camera
  const pitch = pitchAt(distance)
  const least = settings.fromAbove ? STEEPEST : pitchOverHills(game)
  camera.raised = ease(camera.raised, Math.max(least - pitch, 0), 6, delta)
  const orbit = pitch + camera.raised
  // It looks a little over the hero's head, to show more of what lies ahead.
  camera.pitch = orbit - mix(0.1, 0.04, smoothstep(0.35, 0.62, pitch))
  eye.x = focus.x
  eye.y = focus.y - Math.cos(orbit) * distance
  eye.z = focus.z + Math.sin(orbit) * distance
  camera.near = distance * 0.08
  camera.far = distance + settings.radius * 1.1

  if (settings.frozen) return
  writeMatrix(camera, eye, matrix)
  game.viewpoint.set(matrix, camera.height)
}
