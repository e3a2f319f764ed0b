// Entities that hold an object for as long as they exist.

import { addComponent, addEntity, observe, onRemove } from 'bitecs'
import { discard } from '../../../core/entities.js'
import { defineFeature, use } from '../../../core/features.js'
import type { Key } from '../../../core/objects.js'
import { requestRefresh } from '../../detectors/state.js'
import { findKey } from '../keys.js'
import { setHeld } from '../reach.js'
import { hasBit, isOff, keyOf, PINNED } from '../table.js'
import { holdingObjects } from './holds.js'
import { regionAround } from './regions.js'

/** Its state is the function that makes them. */
export const pinning = /* @__PURE__ */ defineFeature((context): ((key: Key) => number) => {
  const { world } = context
  const { regions } = use(context, holdingObjects)
  const { streaming } = regions
  const { table, parts } = streaming
  const Pin = {}
  const keys = new Map<number, Key>()
  const counts = new Map<Key | undefined, number>()
  /** Regions that were closed over a pinned object. They count as pinned until they are open again. */
  const reopening = new Set<Key | undefined>()

  const isPinned = (key: Key | undefined): boolean => counts.has(key) || reopening.has(key)
  const follow = (key: Key | undefined): void => {
    const index = key === undefined ? 0 : findKey(streaming.keys, key)
    if (index) setHeld(streaming, index, PINNED, isPinned(key))
    requestRefresh(streaming.detectors, true)
  }
  const count = (key: Key, more: number): void => {
    counts.set(key, (counts.get(key) ?? 0) + more)
    if (counts.get(key) === 0) counts.delete(key)
    if (counts.size === 0) {
      for (const region of reopening) {
        reopening.delete(region)
        follow(region)
      }
    }
    follow(key)
  }

  parts.pins = {
    // A pinned cell of a grid is no object until it is opened.
    openCells() {
      if (counts.size > 0) for (const key of [...counts.keys(), ...reopening]) parts.grids?.openCell(key as Key)
    },
    noteAppeared(index) {
      if (counts.size > 0) setHeld(streaming, index, PINNED, isPinned(keyOf(table, index)))
    },
    noteDropped(index) {
      const region = hasBit(table, index, PINNED) && !isOff(table, index) ? regionAround(regions, index) : undefined
      if (!region || region.request || region.object.key === undefined) return
      reopening.add(region.object.key)
      follow(region.object.key)
    },
    noteRegion({ request, contents, object }) {
      if (!request || contents.length > 0 || !reopening.has(object.key)) return
      reopening.delete(object.key)
      follow(object.key)
    },
  }

  const stop = observe(world, onRemove(Pin), (eid: number) => {
    count(keys.get(eid) as Key, -1)
    keys.delete(eid)
  })
  context.teardown.push(() => {
    stop()
    for (const eid of keys.keys()) discard(context, eid)
  })
  return (key) => {
    const eid = addEntity(world)
    keys.set(eid, key)
    addComponent(world, eid, Pin)
    count(key, 1)
    return eid
  }
})
