// For the adapters of physics engines. It is no export of the package.

import type { World } from 'bitecs'
import { streamColliders } from '../../systems/stream-colliders.js'
import { report } from '../core/context.js'
import { use } from '../core/features.js'
import type { Physics } from '../features/colliders/cells.js'
import { attach, colliding, kindOfCells, lookAgain } from '../features/colliders/colliders.js'
import type { Volume } from '../features/detectors/state.js'
import { landOf } from '../features/landscape/lands.js'
import { findKind } from '../features/objects/kinds.js'
import { createGrid } from '../features/objects/parts/grids.js'
import { TILE_CELLS } from '../kernels/terrain/pyramid/pyramid.js'
import { refuse, show } from '../util/checks.js'
import { misuse } from '../util/error.js'
import { redefineKind } from './kinds.js'
import { streamingOf } from './streaming.js'

/** Streams colliders for the detectors whose `kinds` name `kind`. Returns an entity, whose removal ends that. */
export function attachColliders<Collider>(
  world: World,
  { kind, landscape, batches }: { kind: string; landscape: number; batches: readonly string[] },
  engine: Physics<Collider>,
): number {
  const streaming = streamingOf(world)
  const { context } = streaming
  const colliders = use(context, colliding)
  const land = landOf(context, landscape)
  const isAttached = (): boolean => colliders.list.some((other) => other.kind === kind)
  if (typeof kind !== 'string' || kind === land.kind) refuse('kind', kind, "a string, and not the landscape's")
  if (isAttached() || (!colliders.grids.has(kind) && findKind(streaming.table.kinds, kind)?.definedBy === 'name'))
    misuse(`kind ${show(kind)} is in use. Give these colliders a kind of their own`)
  // A plant's collider comes from the game's code.
  const addPlant: typeof engine.addPlant = (plant, batch) => {
    try {
      return engine.addPlant(plant, batch)
    } catch (error) {
      report(context, error)
      return undefined
    }
  }
  const takes = ({ kindNames }: Volume): boolean => kindNames?.includes(kind) === true && isAttached()
  if (!colliders.grids.has(kind))
    colliders.grids.set(kind, createGrid(streaming, kind, TILE_CELLS * land.pyramid.spacing, takes))
  const attachment = attach(colliders, { kind, landscape, batches, physics: { ...engine, addPlant } })
  redefineKind(world, kind, kindOfCells(colliders, attachment, land))
  lookAgain(colliders, kind)
  context.systems.streamColliders = streamColliders
  return attachment.eid
}
