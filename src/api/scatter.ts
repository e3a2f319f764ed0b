import type { World } from 'bitecs'
import { clusterCull } from '../../systems/cluster-cull.js'
import { plantScatters } from '../../systems/plant-scatters.js'
import { scatterComponent } from '../core/components.js'
import { contextOf } from '../core/context.js'
import { use } from '../core/features.js'
import { addOwnEntity } from '../core/tracking.js'
import { landOf } from '../features/landscape/lands.js'
import { readPlanting, scattering, speciesOf } from '../features/scatter/plantings.js'
import type { LandscapeScatterOptions } from '../features/scatter/state.js'
import { LEVEL_OPTIONS } from '../kernels/clusters/levels.js'
import { SCATTER_OPTIONS } from '../kernels/clusters/scatter.js'
import { checkOptions } from '../util/checks.js'

export type { LandscapeScatterOptions }

/** Returns a new entity, which goes with its landscape. It streams plants out to the last of `lodDistances`. */
export function addScatter(world: World, land: number, options: LandscapeScatterOptions): number {
  const context = contextOf(world)
  checkOptions('addScatter', options, [
    'batch',
    'box',
    'builder',
    'occluded',
    'accept',
    'lean',
    ...SCATTER_OPTIONS,
    ...LEVEL_OPTIONS,
  ])
  const plantings = use(context, scattering)
  const { rule, set, batch, builder, occluded, accept, lean } = speciesOf(plantings, landOf(context, land), options)
  context.systems.plantScatters = plantScatters
  context.systems.clusterCull = clusterCull
  const eid = addOwnEntity(use(context, scatterComponent), {
    ...rule,
    ...set,
    seed: options.seed,
    landscape: land,
    batch,
    builder,
    occluded,
    accept,
    lean,
  })
  readPlanting(plantings, eid)
  return eid
}
