// What the game has changed, kept until the system that owns it can tell `observeChanges`.

import { acrossAxis, UNBOUNDED } from '../kernels/spatial/axes.js'
import type { Rectangle } from '../kernels/spatial/rectangle.js'
import { boxOver } from '../kernels/spatial/rectangle.js'
import type { Context } from './context.js'
import { defineFeature, peek } from './features.js'
import { callHook } from './hooks.js'
import type { Key } from './objects.js'

export interface Change {
  type: 'heights' | 'texture' | 'plants' | 'tiles' | 'objects'
  /** The landscape, ground texture, scatter or tile map; 0 for objects. */
  entity: number
  /** For objects: the key of the one that was destroyed, restored, moved by `moveObject`, or added or removed as a persistent one. */
  key?: Key
  /** It covers what differs, and is unbounded in height. */
  box: number[]
}

const DROPPED = -1

export const observingChanges = /* @__PURE__ */ defineFeature(() => ({
  observers: new Set<{ hear: (change: Change) => unknown }>(),
  pending: [] as Change[],
}))

export function noteChanged(context: Context, type: Change['type'], entity: number, area: Rectangle, key?: Key): void {
  const changes = peek(context, observingChanges)
  if (!changes?.observers.size) return
  const box = boxOver(area, acrossAxis(context.settings.up), UNBOUNDED)
  changes.pending.push(key === undefined ? { type, entity, box } : { type, entity, key, box })
}

/** For an entity that goes, whose id may be another's by the next update. */
export function dropChanges(context: Context, entity: number): void {
  for (const change of peek(context, observingChanges)?.pending ?? [])
    if (change.entity === entity) change.entity = DROPPED
}

/** Tells of the changes of one type. What an observer changes waits for the next update. */
export function tellChanges(context: Context, type: Change['type']): void {
  const changes = peek(context, observingChanges)
  if (!changes?.pending.length) return
  const due = changes.pending.filter((change) => change.type === type)
  for (const change of due) {
    for (const observer of [...changes.observers]) {
      if (change.entity === DROPPED || !changes.observers.has(observer) || context.detach) continue
      callHook(context, undefined, observer.hear, undefined, { ...change, box: [...change.box] }, undefined)
    }
  }
  const told = new Set(due)
  changes.pending = changes.pending.filter((change) => !told.has(change))
}
