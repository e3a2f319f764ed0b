import { heightAt, type Point } from 'nearlands'
import { FOCUS_HEIGHT, FURTHEST_ZOOM, NEAREST_ZOOM, writeMatrix } from '../game/camera.js'
import { Position } from '../game/components.js'
import { tierFor } from '../game/scatters.js'
import type { Game } from '../game/state.js'
import { clamp, ease, mix, smoothstep } from '../maths.js'

const FROM_ABOVE = 1.1
const STEEPEST = 1.5
const matrix = new Float64Array(16)
const behind: Point = { x: 0, y: 0 }

/** Almost level at the shoulder, steep for play, lower again to show the peaks, and the horizon. */
function pitchAt(distance: number): number {
  const play = mix(0.14, 0.62, smoothstep(Math.log(7), Math.log(36), Math.log(distance)))
  return play - smoothstep(70, 420, distance) * 0.27 + smoothstep(500, 2600, distance) * 0.05
}

/** The least pitch at which no hill stands between the eye and the hero. */
function pitchOverHills(game: Game): number {
  const { focus, distance } = game.camera
  let pitch = 0
  for (let share = 0.1; share < 1.1; share += 0.1) {
    behind.x = focus.x
    behind.y = focus.y - distance * share
    const rise = heightAt(game, behind) + 0.5 + distance * share * 0.12 - focus.z
    if (rise > 0) pitch = Math.max(pitch, Math.atan2(rise, distance * share))
  }
  return Math.min(pitch, STEEPEST)
}

/** The least height of an eye at `y`, for which the corners of the near plane stay out of the ground too. */
function leastHeightAt(game: Game, y: number): number {
  const { focus, near } = game.camera
  let highest = 0
  for (let corner = 0; corner < 6; corner++) {
    behind.x = focus.x + ((corner % 3) - 1) * near
    behind.y = y + (corner < 3 ? 0 : near)
    highest = Math.max(highest, heightAt(game, behind) || 0, heightAt(game, behind, 'drawn') || 0)
  }
  return highest + near * 1.5 + 0.3
}

/** Follows the hero, and hands the library the view to cull for. */
export function aimCamera(game: Game): void {
  const { camera, hero, delta, settings } = game
  const { focus, eye } = camera
  camera.zoom = clamp(camera.zoom, NEAREST_ZOOM / settings.pullBack, FURTHEST_ZOOM)
  camera.distance = Math.exp(
    ease(Math.log(camera.distance), Math.log(Math.min(camera.zoom * settings.pullBack, FURTHEST_ZOOM)), 7, delta),
  )
  focus.x = ease(focus.x, Position.x[hero], 9, delta)
  focus.y = ease(focus.y, Position.y[hero], 9, delta)
  focus.z = ease(focus.z, Position.z[hero] + FOCUS_HEIGHT, 9, delta)

  const { distance } = camera
  const pitch = pitchAt(distance)
  const least = Math.max(settings.fromAbove ? FROM_ABOVE : 0, pitchOverHills(game))
  camera.raised = ease(camera.raised, Math.max(least - pitch, 0), 6, delta)
  camera.near = distance * 0.08
  // Easing would let the eye dip into a slope, so here it rises at once.
  let orbit = pitch + camera.raised
  let floor = leastHeightAt(game, focus.y - Math.cos(orbit) * distance)
  while (orbit < STEEPEST && focus.z + Math.sin(orbit) * distance < floor) {
    orbit += 0.01
    floor = leastHeightAt(game, focus.y - Math.cos(orbit) * distance)
  }
  camera.raised = orbit - pitch
  // It looks a little over the hero's head, to show more of what lies ahead.
  camera.pitch = orbit - mix(0.1, 0.04, smoothstep(0.35, 0.62, pitch))
  eye.x = focus.x
  eye.y = focus.y - Math.cos(orbit) * distance
  eye.z = Math.max(focus.z + Math.sin(orbit) * distance, floor)
  camera.far = distance + tierFor(settings).sight

  aimUnderfoot(game)
  if (settings.frozen) return
  writeMatrix(camera, eye, matrix)
  game.viewpoint.set(matrix, camera.height)
}

/** At any quality, the ground around the hero is as sharp as the screen shows it. It moves in steps, so it seldom changes. */
function aimUnderfoot({ camera, underfoot }: Game): void {
  const side = 32
  const left = Math.round(camera.focus.x / 16) * 16 - side / 2
  const top = Math.round(camera.focus.y / 16) * 16 - side / 2
  const pixels = 2 ** Math.floor(Math.log2((camera.height * side) / camera.distance))
  underfoot.viewpoint.setRect(left, top, side, side, Math.min(pixels, 1024))
}
