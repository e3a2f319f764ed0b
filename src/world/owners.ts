// Entities that go when another one goes. bitECS relations would register a component for each owner.
import { addComponent, removeEntity } from 'bitecs'
import { watch } from './entities.js'
import { addToSet, createEntitySet, type EntitySet, removeFromSet } from './entity-set.js'
import type { WorldState } from './state.js'

/** Marks an entity whose removal the library must hear of. */
export const Owner: object = {}

export interface Owners {
  readonly watched: EntitySet
  readonly dependents: Map<number, Set<number>>
  readonly ownerOf: Map<number, number>
}

export const createOwners = (): Owners => ({ watched: createEntitySet(), dependents: new Map(), ownerOf: new Map() })

export function tieToOwner({ world, owners }: WorldState, eid: number, owner: number | undefined): void {
  if (owner === undefined) return
  owners.ownerOf.set(eid, owner)
  owners.dependents.set(owner, (owners.dependents.get(owner) ?? new Set<number>()).add(eid))
  addToSet(owners.watched, owner)
  addComponent(world, owner, Owner)
}

/** A dependent calls this as it goes, so that its recycled id is not removed with its old owner. */
export function untie({ owners }: WorldState, eid: number): void {
  const owner = owners.ownerOf.get(eid)
  if (owner !== undefined) owners.dependents.get(owner)?.delete(eid)
  owners.ownerOf.delete(eid)
}

export function observeOwners(state: WorldState): void {
  const { owners } = state
  watch(state, Owner, undefined, (owner) => {
    removeFromSet(owners.watched, owner)
    for (const eid of owners.dependents.get(owner) ?? []) removeEntity(state.world, eid)
    owners.dependents.delete(owner)
  })
}
