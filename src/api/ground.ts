// Questions about the ground, across all patches and landscapes. Where several lie over each other, the highest counts.

import type { World } from 'bitecs'
import { type Context, contextOf } from '../core/context.js'
import { peek, use } from '../core/features.js'
import { takeUpStamps } from '../features/landscape/changes.js'
import type { Land } from '../features/landscape/land.js'
import { landscaping } from '../features/landscape/lands.js'
import { castRayOnPatches, patchAt, patchesHide } from '../features/patches/ground.js'
import { type Patches, patching, takeUpPatches } from '../features/patches/patches.js'
import { UNBOUNDED, upAxis } from '../kernels/spatial/axes.js'
import { type Box, type GroundPoint, type Point, readBox, type Vector } from '../kernels/spatial/box.js'
import { checkRay } from '../kernels/spatial/ray.js'
import { checkViewpoint, type Viewpoint } from '../kernels/spatial/viewpoint.js'
import type { Pyramid } from '../kernels/terrain/pyramid/pyramid.js'
import { castRayOnPyramid, pyramidHides } from '../kernels/terrain/pyramid/rays.js'
import { probePyramid } from '../kernels/terrain/pyramid/surface.js'
import { probe, probeAt, probedNormal, readPlace } from '../kernels/terrain/surface.js'
import type { TerrainData } from '../kernels/terrain/terrain-data.js'
import { checkChoice } from '../util/checks.js'

/** 'full' is the finest that is loaded, which suits game logic. 'drawn' is the morphed mesh, for what must neither float nor sink. */
export type Surface = 'full' | 'drawn'

export interface TerrainHit extends Vector {
  distance: number
  /** The patch or the landscape. */
  entity: number
}

const SURFACES: readonly Surface[] = ['full', 'drawn']
const NO_LANDS: Land[] = []
const area = new Float64Array(6)
const target = new Float64Array(6)
/** The height and the two slopes of the highest ground so far. */
const best = new Float64Array(3)

const patchesIn = (context: Context): Patches => takeUpPatches(use(context, patching))

function landsIn(context: Context): Land[] {
  const lands = peek(context, landscaping)?.list ?? NO_LANDS
  for (let i = 0; i < lands.length; i++) if (lands[i].restamped.length > 0) takeUpStamps(lands[i])
  return lands
}

function keepProbe(): void {
  best[0] = probe.height
  best[1] = probe.slopeU
  best[2] = probe.slopeV
}

/** Fills `probe` from the ground under a point, if there is any. A patch that was never drawn answers from its full data. */
function probeGround(world: World, point: GroundPoint, surface: Surface): TerrainData | Pyramid | undefined {
  const context = contextOf(world)
  const drawn = checkChoice('surface', surface, SURFACES) === 'drawn'
  const place = readPlace(point, context.settings.up)
  const patches = patchesIn(context)
  const lands = landsIn(context)
  const patch = patches.members.count && patchAt(patches, place)
  const { terrain, mesh, version } = patches.TerrainPatch
  let found: TerrainData | Pyramid | undefined
  if (patch && probeAt(terrain[patch].data, place, drawn && version[patch] > 0 ? mesh[patch].lod : undefined))
    found = terrain[patch].data
  for (let i = 0; i < lands.length; i++) {
    keepProbe()
    if (probePyramid(lands[i].pyramid, place, drawn) && !(found && probe.height <= best[0])) found = lands[i].pyramid
    else {
      probe.height = best[0]
      probe.slopeU = best[1]
      probe.slopeV = best[2]
    }
  }
  return found
}

/** The ground's height at a point, or NaN where none is loaded, and in a hole. */
export function heightAt(world: World, point: GroundPoint, surface: Surface = 'full'): number {
  // Short enough to be inlined, and with one way out, so that its result needs no box.
  if (!probeGround(world, point, surface)) probe.height = NaN
  return probe.height
}

/** The ground's unit normal at a point, written to `out`, or undefined where there is no height. */
export function normalAt(
  world: World,
  point: GroundPoint,
  surface: Surface = 'full',
  out?: Vector,
): Vector | undefined {
  const ground = probeGround(world, point, surface)
  return ground && probedNormal(ground, out)
}

/** Where a ray first meets the finest ground that is loaded. */
export function raycastTerrain(
  world: World,
  from: Point,
  direction: Point,
  maxDistance = Infinity,
): TerrainHit | undefined {
  const context = contextOf(world)
  checkRay(from, direction, maxDistance)
  let { patch: entity, distance } = castRayOnPatches(patchesIn(context), from, direction, maxDistance)
  for (const { pyramid, eid } of landsIn(context)) {
    const found = castRayOnPyramid(pyramid, from, direction, distance)
    if (found === Infinity) continue
    entity = eid
    distance = found
  }
  if (!entity) return undefined
  const steps = distance / Math.hypot(direction.x, direction.y, direction.z ?? 0)
  const z = (from.z ?? 0) + (direction.z ?? 0) * steps
  return { x: from.x + direction.x * steps, y: from.y + direction.y * steps, z, distance, entity }
}

/** True only if the loaded terrain hides all of a box from the eye. It fits `addCluster`'s `occluded`. */
export function hiddenByTerrain(world: World, box: Box, viewpoint: Viewpoint): boolean {
  const context = contextOf(world)
  const { eye, orthographic } = checkViewpoint(viewpoint)
  const up = upAxis(context.settings.up)
  readBox('box', box, target)
  if (orthographic) return false
  for (let axis = 0; axis < 3; axis++) {
    area[axis] = Math.min(target[axis], eye[axis])
    area[axis + 3] = Math.max(target[axis + 3], eye[axis])
  }
  area[up] = -UNBOUNDED
  area[up + 3] = UNBOUNDED
  const lands = landsIn(context)
  for (let i = 0; i < lands.length; i++) if (pyramidHides(lands[i].pyramid, eye, target, area)) return true
  return patchesHide(patchesIn(context), eye, target, area)
}
