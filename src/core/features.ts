// A feature owns its state, which is made on first use. A game that never calls it bundles none of its code.

import type { World } from 'bitecs'
import type { Context } from './context.js'

export interface Feature<State> {
  readonly slot: number
  readonly create: (context: Context) => State
}

let slotCount = 0

export const defineFeature = <State>(create: (context: Context) => State): Feature<State> => ({
  slot: slotCount++,
  create,
})

/** A feature's state, if this world has used it. */
export const peek = <State>({ slots }: Context, { slot }: Feature<State>): State | undefined =>
  slot < slots.length ? (slots[slot] as State | undefined) : undefined

export function use<State>(context: Context, feature: Feature<State>): State {
  const known = peek(context, feature)
  if (known) return known
  const state = feature.create(context)
  context.slots[feature.slot] = state
  return state
}

const lastingFeatures = new WeakMap<World, Set<Feature<unknown>>>()

/** Has a feature begin again whenever this world is attached again. */
export function keepAcrossAttaches(world: World, feature: Feature<unknown>): void {
  lastingFeatures.set(world, (lastingFeatures.get(world) ?? new Set()).add(feature))
}

export const featuresBefore = (world: World): Iterable<Feature<unknown>> => lastingFeatures.get(world) ?? []
