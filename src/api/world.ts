import type { World } from 'bitecs'
import { streamFlagComponent } from '../core/components.js'
import { type Context, contextOf, contexts, createContext, internalsOf, wasReset } from '../core/context.js'
import { featuresBefore, use } from '../core/features.js'
import { runAfterHooks, withHooks } from '../core/hooks.js'
import {
  DEFAULT_LIMITS,
  type Limits,
  type NearlandsOptions,
  readLimits,
  readSettings,
  type Settings,
  TUNING_OPTIONS,
  type Tuning,
} from '../core/options.js'
import { checkOptions, refuse } from '../util/checks.js'
import { misuse } from '../util/error.js'
import { emit } from '../util/listeners.js'

export function attachNearlands<W extends World>(world: W, options: NearlandsOptions): W {
  const internals = world && internalsOf(world)
  if (!internals) refuse('world', world, "a world from bitECS 0.4's createWorld")
  if (internals.entityIndex.versioning)
    misuse('this world uses withVersioning, with which bitECS 0.4 loses live entities. Create the world without it')
  const old = contexts.get(world)
  if (old && wasReset(old)) detachNearlands(world)
  if (contexts.has(world)) misuse('this world is attached already. Call detachNearlands(world) first')
  const context = createContext(world, readSettings(options), readLimits(options, DEFAULT_LIMITS))
  contexts.set(world, context)
  // bitECS tells its observers in the order of their queries. This one saves an entity, so it comes before any that may clear one.
  use(context, streamFlagComponent).observe()
  for (const feature of featuresBefore(world)) use(context, feature)
  return world
}

/** Changes limits while the game runs. What is left out stays as it is. */
export function tuneNearlands(world: World, tuning: Tuning): void {
  const context = contextOf(world)
  checkOptions('tuneNearlands', tuning, TUNING_OPTIONS)
  context.limits = readLimits(tuning, context.limits)
}

/** The options that a world runs with now, defaults included. Change them with `tuneNearlands`, not here. */
export function optionsOf(world: World): Settings & Limits {
  const { settings, limits } = contextOf(world)
  const { refreshMs, budget, cache, retry } = limits
  return { ...settings, refreshMs, budget: { ...budget }, cache: { ...cache }, retry: { ...retry } }
}

/**
 * Despawns and releases everything, and removes the library's own entities. Called from a hook, it takes effect as
 * the call that ran the hook ends.
 */
export function detachNearlands(world: World): void {
  const context = contexts.get(world) ?? contextOf(world)
  withHooks(context, askToDetach, context)
}

function askToDetach(context: Context): void {
  context.detach ??= () => {
    emit(context.beforeDetach, context)
    runAfterHooks(context, false)
    // Hooks run here too, and may use a feature for the first time.
    while (context.teardown.length > 0) context.teardown.pop()?.()
    runAfterHooks(context, false)
    context.detached = true
    contexts.delete(context.world)
  }
}
