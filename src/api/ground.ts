// Questions about the ground, across all loaded patches.

import type { World } from 'bitecs'
import { contextOf } from '../core/context.js'
import { use } from '../core/features.js'
import { type Patches, patching, takeUpPatches } from '../landscape/patches.js'
import { acrossAxis, upAxis } from '../spatial/axes.js'
import { type Box, type Point, readBox, type Vector } from '../spatial/box.js'
import { checkViewpoint, type Viewpoint } from '../spatial/viewpoint.js'
import { castRay, entersAbove, passesUnder } from '../terrain/rays.js'
import { EDGE_TOLERANCE, probe, probeAt, probedNormal, readPlace } from '../terrain/surface.js'
import { checkRay, type Terrain } from '../terrain/terrain.js'
import type { TerrainData } from '../terrain/terrain-data.js'
import { checkChoice } from '../util/checks.js'
import { IdList } from '../util/id-list.js'
import { membersOf } from '../util/id-set.js'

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
const spot = new Float64Array(3)

const patchesIn = (world: World): Patches => takeUpPatches(use(contextOf(world), patching))

/** The patch under x, y, z, or 0. Of several, the highest. */
function patchAt(patches: Patches, point: Float64Array): number {
  for (let axis = 0; axis < 3; axis++) area[axis] = area[axis + 3] = point[axis]
  const { ids, count } = patches.tree.queryBox(area, under)
  if (count === 1) return ids[0]
  let best = 0
  let highest = -Infinity
  for (let i = 0; i < count; i++) {
    if (!probeAt(patches.TerrainPatch.terrain[ids[i]].data, point) || probe.height <= highest) continue
    best = ids[i]
    highest = probe.height
  }
  return best
}

/** Fills `probe` from the patch under a point, if there is one. A patch that was never drawn answers from its full data. */
function probeGround(world: World, point: Point, surface: Surface): TerrainData | undefined {
  const patches = patchesIn(world)
  const drawn = checkChoice('surface', surface, SURFACES) === 'drawn'
  const place = readPlace(point)
  const patch = patchAt(patches, place)
  if (!patch) return undefined
  const { terrain, mesh, version } = patches.TerrainPatch
  const { data } = terrain[patch]
  return probeAt(data, place, drawn && version[patch] > 0 ? mesh[patch].lod : undefined) ? data : undefined
}

/** The ground's height at a point, or NaN where no patch is loaded. */
export function heightAt(world: World, point: Point, surface: Surface = 'full'): number {
  // Short enough to be inlined, and with one way out, so that its result needs no box.
  if (!probeGround(world, point, surface)) probe.height = NaN
  return probe.height
}

/** The ground's unit normal at a point, written to `out`, or undefined where no patch is loaded. */
export function normalAt(world: World, point: Point, surface: Surface = 'full', out?: Vector): Vector | undefined {
  const data = probeGround(world, point, surface)
  return data && probedNormal(data, out)
}

/** Where a ray first meets the full data of any loaded patch. */
export function raycastTerrain(
  world: World,
  from: Point,
  direction: Point,
  maxDistance = Infinity,
): TerrainHit | undefined {
  const patches = patchesIn(world)
  checkRay(from, direction, maxDistance)
  let distance = maxDistance
  let patch = 0
  for (const eid of membersOf(patches.members)) {
    const found = castRay(patches.TerrainPatch.terrain[eid].data, from, direction, distance)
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
function groundLeadsTo(patches: Patches, eye: Float64Array, { data }: Terrain): boolean {
  const across = acrossAxis(data.up)
  const size = (data.samples - 1) * data.spacing
  const columns = Math.floor((eye[0] - data.originU) / size)
  const rows = Math.floor((eye[across] - data.originV) / size)
  const { terrain } = patches.TerrainPatch
  const below = patchAt(patches, eye)
  if (!below || !probeAt(terrain[below].data, eye) || eye[3 - across] <= probe.height) return false
  spot[3 - across] = 0
  for (let column = Math.min(columns, 0); column <= Math.max(columns, 0); column++) {
    for (let row = Math.min(rows, 0); row <= Math.max(rows, 0); row++) {
      spot[0] = data.originU + (column + 0.5) * size
      spot[across] = data.originV + (row + 0.5) * size
      const patch = patchAt(patches, spot)
      if (!patch) return false
      // Only patches on one grid are known to join: a line could slip in under any other's edge.
      const other = terrain[patch].data
      const shift = Math.abs(other.originU + size / 2 - spot[0]) + Math.abs(other.originV + size / 2 - spot[across])
      if (other.spacing * (other.samples - 1) !== size || shift > data.spacing * EDGE_TOLERANCE) return false
    }
  }
  return true
}

/** True only if the loaded terrain hides all of a box from the eye. It fits `addCluster`'s `occluded`. */
export function hiddenByTerrain(world: World, box: Box, viewpoint: Viewpoint): boolean {
  const patches = patchesIn(world)
  const { eye, orthographic } = checkViewpoint(viewpoint)
  readBox('box', box, target)
  if (orthographic) return false
  for (let axis = 0; axis < 3; axis++) {
    area[axis] = Math.min(target[axis], eye[axis])
    area[axis + 3] = Math.max(target[axis + 3], eye[axis])
  }
  const up = upAxis(patches.context.settings.up)
  // No line from the eye to the box's top comes lower, so most patches need no closer look.
  const lowest = Math.min(eye[up], target[up + 3])
  const { ids, count } = patches.tree.queryBox(area, between)
  for (let i = 0; i < count; i++) {
    const terrain = patches.TerrainPatch.terrain[ids[i]]
    if (terrain.box[up + 3] <= lowest || !passesUnder(terrain.data, eye, target)) continue
    if (entersAbove(terrain.data, target) && isBeside(eye, terrain)) return true
    if (groundLeadsTo(patches, eye, terrain)) return true
  }
  return false
}

function isBeside(eye: Float64Array, { box, up }: Terrain): boolean {
  const across = acrossAxis(up)
  return eye[0] < box[0] || eye[0] > box[3] || eye[across] < box[across] || eye[across] > box[across + 3]
}
