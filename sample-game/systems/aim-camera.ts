import { heightAt, type Point } from 'nearlands'
import { FURTHEST_ZOOM, NEAREST_ZOOM, writeMatrix } from '../game/camera.js'
import { Position } from '../game/components.js'
import type { Game } from '../game/state.js'
import { clamp, ease, mix, smoothstep } from '../maths.js'

const matrix = new Float64Array(16)
const behind: Point = { x: 0, y: 0 }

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
  return Math.min(pitch, 1.2)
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

  // Level with the horizon at the shoulder, steep for play, and lower again to show the far land.
  const { distance } = camera
  const pitch =
    mix(0.15, 0.66, smoothstep(1.8, 3.7, Math.log(distance))) - smoothstep(4.5, 6.5, Math.log(distance)) * 0.1
  camera.raised = ease(camera.raised, Math.max(pitchOverHills(game) - pitch, 0), 6, delta)
  camera.pitch = pitch + camera.raised
  eye.x = focus.x
  eye.y = focus.y - Math.cos(camera.pitch) * distance
  eye.z = focus.z + Math.sin(camera.pitch) * distance
  camera.near = distance * 0.08
  camera.far = distance + settings.radius * 1.1

  if (settings.frozen) return
  writeMatrix(camera, eye, matrix)
  game.viewpoint.set(matrix, camera.height)
}
