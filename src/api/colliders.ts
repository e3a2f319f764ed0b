// For the adapters of physics engines. It is no export of the package.

import type { World } from 'bitecs'
import { streamColliders } from '../../systems/stream-colliders.js'
import { report } from '../core/context.js'
import { use } from '../core/features.js'
import type { Physics } from '../features/colliders/cells.js'
import { attach, colliding, kindOfCells, lacksGround, lookAgain } from '../features/colliders/colliders.js'
import type { Volume } from '../features/detectors/state.js'
import { landOf } from '../features/landscape/lands.js'
import { findKind } from '../features/objects/kinds.js'
import { createGrid } from '../features/objects/parts/grids.js'
import { TILE_CELLS } from '../kernels/terrain/pyramid/pyramid.js'
import { refuse, show } from '../util/checks.js'
import { misuse } from '../util/error.js'
import { redefineKind } from './kinds.js'
import { streamingOf } from './streaming.js'

/** Streams colliders for the detectors whose `kinds` name `kind`. The removal of `eid` ends that. */
export function attachColliders<Collider>(
  world: World,
  fields: { kind: string; landscape: number; batches: readonly string[]; propKinds: readonly string[] },
  engine: Physics<Collider>,
): { eid: number; lacksGround(u: number, v: number): boolean } {
  const { kind, landscape } = fields
  const streaming = streamingOf(world)
  const { context } = streaming
  const colliders = use(context, colliding)
  const land = landOf(context, landscape)
  const isAttached = (): boolean => colliders.list.some((other) => other.kind === kind)
  if (typeof kind !== 'string' || kind === land.kind) refuse('kind', kind, "a string, and not the landscape's")
  if (isAttached() || (!colliders.grids.has(kind) && findKind(streaming.table.kinds, kind)?.definedBy === 'name'))
    misuse(`kind ${show(kind)} is in use. Give these colliders a kind of their own`)
  // Each description comes from the game's code.
  function guarded(make: () => Collider | undefined): Collider | undefined {
    try {
      return make()
    } catch (error) {
      report(context, error)
      return undefined
    }
  }
  const physics: Physics<Collider> = {
    ...engine,
    setGround: (old, ground) => guarded(() => engine.setGround(old, ground)),
    addPlant: (plant, batch) => guarded(() => engine.addPlant(plant, batch)),
    addProp: (prop) => guarded(() => engine.addProp(prop)),
  }
  const takes = ({ kindNames }: Volume): boolean => kindNames?.includes(kind) === true && isAttached()
  if (!colliders.grids.has(kind))
    colliders.grids.set(kind, createGrid(streaming, kind, TILE_CELLS * land.pyramid.spacing, takes))
  const attachment = attach(colliders, { ...fields, physics })
  redefineKind(world, kind, kindOfCells(colliders, attachment, land))
  lookAgain(colliders, kind)
  context.systems.streamColliders = streamColliders
  return { eid: attachment.eid, lacksGround: (u, v) => lacksGround(colliders, attachment, u, v) }
}
