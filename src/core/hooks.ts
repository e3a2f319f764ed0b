// The guard around the game's hooks, which can call back in.

import { hasComponent, type World } from 'bitecs'
import { misuse } from '../util/error.js'
import { type Context, contextOf, report } from './context.js'
import type { StreamObject } from './objects.js'

/**
 * Runs work that can call hooks. Releases, aborts and a detach wait for the outermost call to end, so that none of them
 * pulls anything from under a hook. With `frameGoesOn`, shared assets outlast the call.
 */
export function withHooks<State>(
  context: Context,
  work: (state: State) => void,
  state: State,
  frameGoesOn = false,
): void {
  context.depth++
  try {
    work(state)
  } finally {
    if (context.depth === 1) {
      runAfterHooks(context, frameGoesOn)
      context.detach?.()
    }
    context.depth--
  }
}

export function runAfterHooks({ afterHooks }: Context, frameGoesOn: boolean): void {
  for (let i = afterHooks.length - 1; i >= 0; i--) afterHooks[i](frameGoesOn)
}

/** The context for a streaming system, which cannot run inside another one's hook. */
export function systemContextOf(world: World): Context {
  const context = contextOf(world)
  if (context.depth > 0) misuse('a hook ran a streaming system. Run the systems from your loop')
  return context
}

/** Nothing waits for a hook but `load`. Still, the error of an async one belongs to `onError`. */
export function reportRejection(context: Context, result: unknown, object: StreamObject | undefined): void {
  if (result instanceof Promise) result.catch((error) => report(context, error, object))
}

/** Calls a hook whose failure stops nothing else. */
export function callHook<A, B>(
  context: Context,
  object: StreamObject | undefined,
  hook: ((first: A, second: B) => unknown) | undefined,
  owner: unknown,
  first: A,
  second: B,
): void {
  try {
    reportRejection(context, hook?.call(owner, first, second), object)
  } catch (error) {
    report(context, error, object)
  }
}

/**
 * Runs hooks that cannot wait for an update, since an id is about to be reused. This may be inside bitECS's
 * `removeEntity`, so all that can wait does: releases, a detach, and any second removal of that entity.
 */
export function whileRemoving<State, Target>(
  context: Context,
  eid: number,
  component: object,
  work: (state: State, target: Target) => void,
  state: State,
  target: Target,
): void {
  const outer = context.removing
  // bitECS clears an entity's components after its observers have run, and a single component before.
  if (hasComponent(context.world, eid, component)) context.removing = eid
  context.depth++
  work(state, target)
  context.depth--
  context.removing = outer
}
