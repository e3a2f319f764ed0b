// Who has which component. Observers keep these sets in step with bitECS, so the systems never call `query`, which
// makes garbage and commits removals under a loop of the game's.

import {
  addComponent,
  addEntity,
  observe,
  onAdd,
  onGet,
  onRemove,
  onSet,
  removeComponent,
  removeEntity,
  type World,
} from 'bitecs'
import { growStore, resetFields } from '../../components/store.js'
import { addToSet, createIdSet, type IdSet, inSet, membersOf, removeFromSet } from '../util/id-set.js'
import { type Context, wasReset } from './context.js'
import { defineFeature, type Feature } from './features.js'
import type { ExpectedSystem } from './frame.js'
import { expectSystem } from './systems.js'

type Observer = (eid: number) => void
type Fields = Record<string, unknown[]>

export interface Tracked<Component extends object> {
  readonly context: Context
  readonly component: Component
  readonly members: IdSet
  /** The members that the library made. A detach removes these, and takes only the component from the rest. */
  readonly own: IdSet
  /** Each observed component costs every `removeEntity`, so that begins with `watch`, or when the game takes it. */
  observed: boolean
  observe(): void
  /** The owning feature's observers. `removed` runs inside bitECS's `removeEntity`. */
  added: Observer | undefined
  removed: Observer | undefined
  /** Hears of bitECS's `setComponent`, and of what an instance takes from its prefab. */
  written: Observer | undefined
}

/** A world that attaches again gets the same components, so that the game's queries and references still hold. */
const componentsByWorld = new WeakMap<World, Map<Feature<unknown>, object>>()

function observeComponent(tracked: Tracked<object>, defaults: object | undefined): (() => void)[] {
  const { context, component, members } = tracked
  const { world } = context
  const fields = component as Fields
  return [
    observe(world, onAdd(component), (eid: number) => {
      if (inSet(members, eid)) return
      resetFields(component, eid)
      if (defaults) writeFields(component, eid, defaults)
      addToSet(members, eid)
      tracked.added?.(eid)
    }),
    observe(world, onRemove(component), (eid: number) => {
      removeFromSet(members, eid)
      if (tracked.own.count > 0) removeFromSet(tracked.own, eid)
      tracked.removed?.(eid)
    }),
    // `IsA` copies a prefab's data through these two alone.
    observe(world, onGet(component), (eid: number) =>
      Object.fromEntries(Object.keys(fields).map((name) => [name, fields[name][eid]])),
    ),
    observe(world, onSet(component), (eid: number, values: object | undefined) => {
      writeFields(component, eid, values ?? {})
      if (inSet(members, eid)) tracked.written?.(eid)
    }),
  ]
}

export function writeFields(component: object, eid: number, values: object): void {
  growStore(component, eid)
  for (const [name, value] of Object.entries(values)) {
    if (name in component) (component as Fields)[name][eid] = value
  }
}

interface ComponentOptions {
  /** The fields that start as other than 0. */
  defaults?: object
  /** The system without which it does nothing. */
  system?: Pick<ExpectedSystem, 'name' | 'neededBy' | 'installedBy'>
}

/** A component of which each world has its own. */
export function defineComponent<Component extends object>(
  create: () => Component,
  { defaults, system }: ComponentOptions = {},
): Feature<Tracked<Component>> {
  const feature = defineFeature((context): Tracked<Component> => {
    const { world } = context
    const known = componentsByWorld.get(world) ?? new Map()
    const component: Component = known.get(feature) ?? create()
    componentsByWorld.set(world, known.set(feature, component))
    const [members, own] = [createIdSet(), createIdSet()]
    const tracked: Tracked<Component> = {
      context,
      component,
      members,
      own,
      observed: false,
      observe() {},
      added: undefined,
      removed: undefined,
      written: undefined,
    }
    const observers: (() => void)[] = []
    tracked.observe = () => {
      if (!tracked.observed) observers.push(...observeComponent(tracked, defaults))
      tracked.observed = true
    }
    if (system) expectSystem(context, { ...system, isNeeded: () => members.count > 0 })
    context.teardown.push(() => {
      for (const eid of wasReset(context) ? [] : membersOf(members)) {
        if (inSet(own, eid)) removeEntity(world, eid)
        else if (inSet(members, eid)) removeComponent(world, eid, component)
      }
      for (const stop of observers) stop()
    })
    return tracked
  })
  return feature
}

/** Sets a component's observers, and tells `added` of the entities that have it already, which bitECS would not. */
export function watch(tracked: Tracked<object>, added: Observer, removed: Observer): void {
  tracked.observe()
  tracked.added = added
  tracked.removed = removed
  for (const eid of membersOf(tracked.members)) added(eid)
}

/** A new entity of the library's own, with these fields. */
export function addOwnEntity(tracked: Tracked<object>, fields: object): number {
  const { context, component } = tracked
  tracked.observe()
  const eid = addEntity(context.world)
  addToSet(tracked.own, eid)
  addComponent(context.world, eid, component)
  writeFields(component, eid, fields)
  return eid
}
