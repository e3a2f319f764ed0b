import type { World } from 'bitecs'
import { type Context, contextOf } from '../core/context.js'
import { refuseEntity } from '../core/entities.js'
import { use } from '../core/features.js'
import { idOfAdded, type Plant } from '../features/scatter/plant.js'
import { readPlanting, scattering } from '../features/scatter/plantings.js'
import { fell, plantsIn, putAdded, removeAdded } from '../features/scatter/single-plants.js'
import type { Planting } from '../features/scatter/state.js'
import { acrossAxis, coordinateOf, fromGround } from '../kernels/spatial/axes.js'
import type { GroundPoint } from '../kernels/spatial/box.js'
import { grow, rectangleAt } from '../kernels/spatial/rectangle.js'
import { probePyramid } from '../kernels/terrain/pyramid/surface.js'
import { checkMeasure } from '../kernels/terrain/stamp-checks.js'
import { probe, readPlace } from '../kernels/terrain/surface.js'
import { checkFinite, checkLimit, checkNames, checkOptions, checkPositive, refuse, show } from '../util/checks.js'
import { inSet, membersOf } from '../util/id-set.js'

export type { Plant }

export interface FindPlantsOptions {
  at: GroundPoint
  /** Along the ground, to a plant's foot. */
  radius: number
  /** Default all. */
  batches?: readonly string[]
  /** Default no limit. */
  limit?: number
}

/** The plants that are loaded near a point, nearest first. */
export function findPlants(world: World, options: FindPlantsOptions): Plant[] {
  const context = contextOf(world)
  const plantings = use(context, scattering)
  checkOptions('findPlants', options, ['at', 'radius', 'batches', 'limit'])
  const [radius, limit] = [checkFinite('radius', options.radius, 0), checkLimit('limit', options.limit ?? Infinity)]
  const across = acrossAxis(context.settings.up)
  const { 0: u, [across]: v } = readPlace(options.at, context.settings.up)
  const all = membersOf(plantings.members).flatMap((eid) => readPlanting(plantings, eid) ?? [])
  const known = all.map(({ species }) => species.batch)
  for (const batch of checkNames('batches', options.batches ?? []))
    if (!known.includes(batch)) refuse('a name in batches', batch, `a scatter's batch (${known.map(show).join(', ')})`)
  const away = (plant: Plant): number => Math.hypot(plant.x - u, coordinateOf(plant, across) - v)
  const chosen = all.filter(({ species }) => options.batches?.includes(species.batch) ?? true)
  return chosen
    .flatMap((planting) => plantsIn(plantings, planting, grow(rectangleAt(u, v), radius)))
    .filter((plant) => away(plant) <= radius)
    .sort((a, b) => away(a) - away(b))
    .slice(0, limit)
}

function plantingOf(context: Context, eid: number): Planting {
  const plantings = use(context, scattering)
  return (inSet(plantings.members, eid) && readPlanting(plantings, eid)) || refuseEntity('scatter', eid, 'addScatter')
}

/** Removes a plant for good, whether or not it is loaded. Returns false if it had been removed before. */
export function removePlant(world: World, plant: Pick<Plant, 'scatter' | 'id'>): boolean {
  const context = contextOf(world)
  const planting = plantingOf(context, (plant ?? refuse('plant', plant, 'a result of findPlants')).scatter)
  const { batch } = planting.species
  const [, name, mark, ...texts] = /^(.*)([:@])([^,:@]+),([^,:@]+)$/s.exec(`${plant.id}`) ?? []
  const [first, second] = texts.map(Number)
  if (name !== batch || ![first, second].every(mark === ':' ? Number.isSafeInteger : Number.isFinite))
    refuse("the plant's id", plant.id, `one that findPlants or addPlant gave for ${show(batch)}`)
  const plantings = use(context, scattering)
  return mark === ':' ? fell(plantings, planting, first, second) : removeAdded(plantings, planting, [first, second])
}

/** Sets a plant on the ground, and returns it. It outlasts unloading, is saved, and takes the place of one added there before. Its own height counts only until the ground has loaded. */
export function addPlant(world: World, scatter: number, plant: GroundPoint & { scale?: number; turn?: number }): Plant {
  const context = contextOf(world)
  const planting = plantingOf(context, scatter)
  const { pyramid } = planting.land
  const { up, originU, originV, spacing, width, depth } = pyramid
  const place = readPlace(plant, up)
  const [u, v] = [checkMeasure('x', place[0]) + 0, checkMeasure('the place', place[acrossAxis(up)]) + 0]
  const { scale = 1, turn = 0 } = plant
  const given = checkMeasure('the height', coordinateOf(plant, 3 - acrossAxis(up)))
  if (
    width < Infinity &&
    (u < originU || v < originV || u >= originU + width * spacing || v >= originV + depth * spacing)
  )
    refuse('the place of a plant', [u, v], "inside the landscape's extent")
  const height = Math.fround(probePyramid(pyramid, place, false, true) ? probe.height : given)
  const added = [u, v, height, checkMeasure('scale', checkPositive('scale', scale)), checkMeasure('turn', turn)]
  putAdded(use(context, scattering), planting, [added])
  return { scatter, id: idOfAdded(planting, added), ...fromGround(up, u, v, height), scale, turn }
}
