// Things of a renderer's that belong to entities: every adapter ties them, shows them and ends them in this way.
import { $internal, addComponent, hasComponent, type InternalWorld, observe, onRemove, type World } from 'bitecs'
import { type Components, componentsOf, Hidden, OutOfBounds, optionsOf, type Settings, Visible } from '../api/index.js'
import { show } from '../util/checks.js'
import { misuse } from '../util/error.js'

export interface Ties<Thing> {
  readonly world: World
  /** Marks an entity that has things, so that bitECS tells of its removal. */
  readonly tag: object
  readonly byEntity: Map<number, Thing[]>
  readonly end: (thing: Thing) => void
  /** bitECS's table of the world's entities, which `resetWorld` replaces as it drops every observer. */
  entities: unknown
  unobserve: (() => void) | undefined
  /** As of the last look; the world may have been detached since. */
  options: Settings
  components: Components
}

function endThingsOf<Thing>(ties: Ties<Thing>, eid: number): void {
  const things = ties.byEntity.get(eid) ?? []
  ties.byEntity.delete(eid)
  for (const thing of things) {
    // This runs inside bitECS's removeEntity, which a throwing listener would leave half done.
    try {
      ties.end(thing)
    } catch (error) {
      try {
        ties.options.onError(error, undefined)
      } catch (second) {
        console.error(error, second)
      }
    }
  }
}

export function endAll<Thing>(ties: Ties<Thing>): void {
  ties.unobserve?.()
  for (const eid of [...ties.byEntity.keys()]) endThingsOf(ties, eid)
}

export const isCurrent = <Thing>({ world, entities }: Ties<Thing>): boolean =>
  (world as InternalWorld)[$internal].entityComponents === entities

/** Call it before using the ties. After `resetWorld` the old ids are a new game's, so all that was tied to them ends. */
export function renew<Thing>(ties: Ties<Thing>): Ties<Thing> {
  const { world } = ties
  const entities = (world as InternalWorld)[$internal].entityComponents
  const components = componentsOf(world)
  if (components !== ties.components) ties.options = optionsOf(world)
  ties.components = components
  if (entities === ties.entities) return ties
  endAll(ties)
  ties.entities = entities
  ties.unobserve = observe(world, onRemove(ties.tag), (eid: number) => endThingsOf(ties, eid))
  return ties
}

export function createTies<Thing>(world: World, end: (thing: Thing) => void): Ties<Thing> {
  const [options, components] = [optionsOf(world), componentsOf(world)]
  return renew({
    world,
    tag: {},
    byEntity: new Map(),
    end,
    entities: undefined,
    unobserve: undefined,
    options,
    components,
  })
}

export function checkLive(world: World, eid: number): void {
  if (!(world as InternalWorld)[$internal].entityComponents.has(eid))
    misuse(`eid is ${show(eid)}, which is no entity of this world. Pass a live id from addEntity`)
}

/** `keep` picks those of the entity's earlier things that are still alive. */
export function tie<Thing>(ties: Ties<Thing>, eid: number, thing: Thing, keep: (earlier: Thing) => boolean): void {
  ties.byEntity.set(eid, [...(ties.byEntity.get(eid) ?? []).filter(keep), thing])
  addComponent(ties.world, eid, ties.tag)
}

/** `Visible` decides wherever it can be given. Without a viewer all is shown that is not hidden, since a cached object still keeps its stand-in hidden. */
export function isShown(
  { world, components }: Pick<Ties<unknown>, 'world' | 'components'>,
  eid: number,
  hasViewer: boolean,
  neverCulled = false,
): boolean {
  if (hasComponent(world, eid, Hidden)) return false
  if (hasComponent(world, eid, Visible)) return true
  if (!hasViewer) return true
  const culled = !neverCulled && hasComponent(world, eid, components.SpatialBounds)
  return !culled && !hasComponent(world, eid, OutOfBounds)
}
