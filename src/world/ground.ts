// Questions about the ground, across all loaded patches.
import type { World } from 'bitecs'
import { type Box, checkPoint, type Point, readBox, type Vector } from '../spatial/box.js'
import { checkChoice } from '../spatial/checks.js'
import { IdList } from '../spatial/id-list.js'
import { checkViewpoint, type Viewpoint } from '../spatial/viewpoint.js'
import { castRay, entersAbove, passesUnder } from '../terrain/rays.js'
import { checkRay, type Terrain } from '../terrain/terrain.js'
import type { TerrainMesh } from '../terrain/terrain-mesh.js'
import { stateOf, type WorldState } from './state.js'

/** 'full' never changes, so it suits game logic. 'drawn' is the morphed mesh, for what must neither float nor sink. */
export type Surface = 'full' | 'drawn'

export interface TerrainHit extends Vector {
  distance: number
  patch: number
}

const SURFACES: readonly Surface[] = ['full', 'drawn']
const area = new Float64Array(6)
const target = new Float64Array(6)
const under = new IdList()
const between = new IdList()
const spot: Vector = { x: 0.5, y: 0.5, z: 0.5 }

/** The patch under a point, or 0. Of several, the highest. */
function patchAt({ patches, components }: WorldState, point: Point): number {
  checkPoint('point', point)
  if (!patches) return 0
  area[0] = area[3] = point.x
  area[1] = area[4] = point.y
  area[2] = area[5] = point.z ?? 0
  const { ids, count } = patches.tree.queryBox(area, under)
  const { terrain } = components.TerrainPatch
  let best = count > 0 ? ids[0] : 0
  for (let i = 1; i < count; i++) {
    const height = terrain[ids[i]].heightAt(point)
    if (!Number.isNaN(height) && !(height <= terrain[best].heightAt(point))) best = ids[i]
  }
  return best
}

/** A patch that has never been drawn answers from its full data. */
function meshFor(
  { components: { TerrainPatch } }: WorldState,
  patch: number,
  surface: Surface,
): TerrainMesh | undefined {
  const drawn = checkChoice('surface', surface, SURFACES) === 'drawn'
  return drawn && TerrainPatch.version[patch] > 0 ? TerrainPatch.mesh[patch] : undefined
}

/** The ground's height at a point, or NaN where no patch is loaded. */
export function heightAt(world: World, point: Point, surface: Surface = 'full'): number {
  const state = stateOf(world)
  const patch = patchAt(state, point)
  return patch ? state.components.TerrainPatch.terrain[patch].heightAt(point, meshFor(state, patch, surface)) : NaN
}

/** The ground's unit normal at a point, written to `out`, or undefined where no patch is loaded. */
export function normalAt(world: World, point: Point, surface: Surface = 'full', out?: Vector): Vector | undefined {
  const state = stateOf(world)
  const patch = patchAt(state, point)
  return patch
    ? state.components.TerrainPatch.terrain[patch].normalAt(point, out, meshFor(state, patch, surface))
    : undefined
}

/** Where a ray first meets the full data of any loaded patch. */
export function raycastTerrain(
  world: World,
  from: Point,
  direction: Point,
  maxDistance = Infinity,
): TerrainHit | undefined {
  const { patches, components } = stateOf(world)
  checkRay(from, direction, maxDistance)
  let distance = maxDistance
  let patch = 0
  for (const { eid } of patches?.list ?? []) {
    const found = castRay(components.TerrainPatch.terrain[eid].data, from, direction, distance)
    if (found === Infinity) continue
    distance = found
    patch = eid
  }
  if (!patch) return undefined
  const steps = distance / Math.hypot(direction.x, direction.y, direction.z ?? 0)
  const z = (from.z ?? 0) + (direction.z ?? 0) * steps
  return { x: from.x + direction.x * steps, y: from.y + direction.y * steps, z, distance, patch }
}

/** Whether the eye is above ground, and that ground is loaded without a gap all the way to `terrain`. */
function groundLeadsTo(state: WorldState, eye: Float64Array, { data }: Terrain): boolean {
  const across = data.up === 'z' ? 'y' : 'z'
  const size = (data.samples - 1) * data.spacing
  const columns = Math.floor((eye[0] - data.originU) / size)
  const rows = Math.floor((eye[data.up === 'z' ? 1 : 2] - data.originV) / size)
  const { terrain } = state.components.TerrainPatch
  spot.x = eye[0]
  spot.y = eye[1]
  spot.z = eye[2]
  const below = patchAt(state, spot)
  if (!below || !(spot[data.up] > terrain[below].heightAt(spot))) return false
  for (let column = Math.min(columns, 0); column <= Math.max(columns, 0); column++) {
    for (let row = Math.min(rows, 0); row <= Math.max(rows, 0); row++) {
      spot.x = data.originU + (column + 0.5) * size
      spot[across] = data.originV + (row + 0.5) * size
      const patch = patchAt(state, spot)
      if (!patch || terrain[patch].spacing * (terrain[patch].samples - 1) !== size) return false
    }
  }
  return true
}

/** True only if the loaded terrain hides all of a box from the eye. It fits `addCluster`'s `occluded`. */
export function hiddenByTerrain(world: World, box: Box, viewpoint: Viewpoint): boolean {
  const state = stateOf(world)
  const { eye, orthographic } = checkViewpoint(viewpoint)
  readBox('box', box, target)
  if (!state.patches || orthographic) return false
  for (let axis = 0; axis < 3; axis++) {
    area[axis] = Math.min(target[axis], eye[axis])
    area[axis + 3] = Math.max(target[axis + 3], eye[axis])
  }
  const { ids, count } = state.patches.tree.queryBox(area, between)
  for (let i = 0; i < count; i++) {
    const terrain = state.components.TerrainPatch.terrain[ids[i]]
    if (!passesUnder(terrain.data, eye, target)) continue
    if (entersAbove(terrain.data, target) && isBeside(eye, terrain)) return true
    if (groundLeadsTo(state, eye, terrain)) return true
  }
  return false
}

function isBeside(eye: Float64Array, { box, up }: Terrain): boolean {
  const across = up === 'z' ? 1 : 2
  return eye[0] < box[0] || eye[0] > box[3] || eye[across] < box[across] || eye[across] > box[across + 3]
}
