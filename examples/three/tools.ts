// A click digs, or after B builds a house. A click on a house pulls it down, and a drag with Shift paints.
import type { World } from 'bitecs'
import {
  addStamp,
  destroyObject,
  editLandscape,
  findObjects,
  paintGround,
  raycastClusters,
  raycastTerrain,
  type Vector,
} from 'nearlands'
import { MathUtils, type Ray, Raycaster, Vector2 } from 'three'
import { camera } from './camera.js'
import { build } from './village.js'

interface Game {
  world: World
  ground: { land: number; soil: number }
  figure: { place(): Vector }
  say(what: unknown): void
}

/** A house needs this much room around its middle. */
const ROOM = 7

function rayAt({ x, y }: MouseEvent): Ray {
  const picker = new Raycaster()
  picker.setFromCamera(new Vector2((x / innerWidth) * 2 - 1, 1 - (y / innerHeight) * 2), camera)
  return picker.ray
}

/** Where a ray meets the ground, with a brush that looks as large near as far. */
function brushAt(world: World, ray: Ray) {
  const hit = raycastTerrain(world, ray.origin, ray.direction)
  if (!hit) return undefined
  const radius = MathUtils.clamp(hit.distance / 10, 2.5, 40)
  const share = (point: Vector): number =>
    1 - MathUtils.smoothstep(Math.hypot(point.x - hit.x, point.z - hit.z), 0, radius)
  return { hit, radius, share, box: [hit.x - radius, 0, hit.z - radius, hit.x + radius, 0, hit.z + radius] }
}

function paint({ world, ground, say }: Game, ray: Ray): void {
  const brush = brushAt(world, ray)
  if (!brush) return
  // #region brush
  const { box, share, hit, radius } = brush
  paintGround(world, ground.soil, box, (rgba, point) => {
    rgba[0] = Math.max(rgba[0], share(point) * 500)
  }).catch(say)
  addStamp(world, ground.land, { points: [hit], width: radius, heights: 'keep', clear: ['grass'] })
  // #endregion
}

function dig({ world, ground, say }: Game, ray: Ray): void {
  const brush = brushAt(world, ray)
  if (!brush) return
  const { box, share, radius } = brush
  editLandscape(world, ground.land, box, (height, point) => height - radius * 0.4 * share(point)).catch(say)
}

function buildHouse({ world, ground, figure, say }: Game, ray: Ray): void {
  const plot = raycastTerrain(world, ray.origin, ray.direction)
  if (!plot) return
  const { x, z } = figure.place()
  const neighbours = findObjects(world, { at: plot, radius: ROOM * 1.5, kinds: ['house'] })
  if (plot.y < 0.5) say('A house needs dry ground.')
  else if (neighbours.length > 0 || Math.hypot(plot.x - x, plot.z - z) < ROOM) say('There is no room for a house here.')
  else build(world, ground.land, plot, figure.place())
}

// #region pick
/** Returns whether the ray met a house before the ground. */
function pullDown(world: World, { origin, direction }: Ray): boolean {
  const maxDistance = raycastTerrain(world, origin, direction)?.distance
  const hit = raycastClusters(world, origin, direction, { maxDistance, batches: ['house'] })
  return hit?.key !== undefined && destroyObject(world, hit.key)
}
// #endregion

export function addTools(game: Game): void {
  const pressed = new Vector2()
  let isBuilding = false
  addEventListener('keydown', ({ code, repeat }) => {
    if (code !== 'KeyB' || repeat) return
    isBuilding = !isBuilding
    game.say(isBuilding ? 'A click builds a house now.' : 'A click digs now.')
  })
  addEventListener('pointermove', (event) => {
    if (event.buttons && event.shiftKey) paint(game, rayAt(event))
  })
  addEventListener('pointerdown', (event) => {
    pressed.set(event.x, event.y)
    if (event.shiftKey) paint(game, rayAt(event))
  })
  addEventListener('click', (event) => {
    const isDrag = pressed.distanceTo(new Vector2(event.x, event.y)) > 5
    if (event.shiftKey || isDrag || pullDown(game.world, rayAt(event))) return
    if (isBuilding) buildHouse(game, rayAt(event))
    else dig(game, rayAt(event))
  })
}
