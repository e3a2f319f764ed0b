// Objects that keep others in reach. One holds what it comes after, and its region while something holds it; a whole region
// holds all of its contents.

import { defineFeature, use } from '../../../core/features.js'
import { UNREACHED } from '../../../kernels/interest/shape.js'
import { addToSet, createIdSet, type IdSet, popFromSet } from '../../../util/id-set.js'
import type { Rank } from '../../detectors/rank.js'
import { levelOf, markDirty, setHeld } from '../reach.js'
import { SLICE, updateRequest } from '../refresh.js'
import { isOutOfReach } from '../requests.js'
import { hasBit, IN_MARGINS, IN_WHOLE, intOf, kindOf, NEEDED, PARENT, PINNED, requestOf } from '../table.js'
import type { Region } from './region.js'
import { contentsOf, opening, type Regions, regionAround } from './regions.js'

export interface Holds {
  readonly regions: Regions
  /** By object: those that hold it, and those that it holds. */
  readonly heldBy: Map<number, Set<number>>
  readonly held: Map<number, number[]>
  /** The objects whose holds may have changed. */
  readonly dirty: IdSet
  /** The whole regions that hold their contents. */
  readonly holding: WeakSet<Region>
}

/** Makes `held` all that an object holds. */
function setHolds({ regions: { streaming }, heldBy, held: all }: Holds, index: number, held: number[]): void {
  for (const other of all.get(index) ?? []) {
    const others = heldBy.get(other)
    if (held.includes(other) || !others?.delete(index) || others.size > 0) continue
    heldBy.delete(other)
    setHeld(streaming, other, NEEDED, false)
  }
  if (held.length > 0) all.set(index, held)
  else all.delete(index)
  for (const other of held) {
    heldBy.set(other, (heldBy.get(other) ?? new Set<number>()).add(index))
    setHeld(streaming, other, NEEDED, true)
    if (!requestOf(streaming.table, other)) updateRequest(streaming, other)
  }
}

/** Works out again what an object holds. */
export function renewHolds(holds: Holds, index: number): void {
  const { regions, holding } = holds
  const { streaming } = regions
  const { table, requests } = streaming
  const request = requestOf(table, index)
  if (!request) return
  const region = regions.opened[request]
  const wanted = !isOutOfReach(requests, request) && levelOf(table, index) !== UNREACHED
  // An open region that is merely held passes nothing on, or two could hold each other for ever.
  const active = wanted && (!region || hasBit(table, index, PINNED | IN_WHOLE) || intOf(table, index, IN_MARGINS) > 0)
  const held: number[] = []
  streaming.parts.after?.holdGround(index, active, held)
  const parent = requests.indices[regionAround(regions, index)?.request ?? 0]
  if (wanted && parent && hasBit(table, index, PINNED | NEEDED)) held.push(parent)
  setHolds(holds, index, held)
  if (!region?.whole || active === holding.has(region)) return
  if (active) holding.add(region)
  else holding.delete(region)
  for (const inner of contentsOf(regions, region)) setHeld(streaming, inner, IN_WHOLE, active)
}

function mayHold({ regions, held }: Holds, index: number): boolean {
  const { table } = regions.streaming
  const { after, definition } = kindOf(table, index)
  if (after || definition?.whole || held.has(index)) return true
  return intOf(table, index, PARENT) !== 0 && hasBit(table, index, PINNED | NEEDED)
}

/** What is wanted for another's sake is as urgent as that one. */
function raiseRank({ regions, heldBy }: Holds, index: number, rank: Rank): void {
  const { table, requests, detectors } = regions.streaming
  if (!hasBit(table, index, NEEDED | IN_WHOLE)) return
  const holder = heldBy.get(index)?.values().next().value
  const request = holder ? requestOf(table, holder) : (regionAround(regions, index)?.request ?? 0)
  if (requests.priorities[request] <= rank.priority) return
  rank.priority = requests.priorities[request]
  rank.distance = Math.max(requests.ranks[request] - detectors.travel.distance, 0)
}

export const holdingObjects = /* @__PURE__ */ defineFeature((context): Holds => {
  const regions = use(context, opening)
  const { streaming } = regions
  const { parts, table, requests } = streaming
  const dirty = createIdSet()
  const holds: Holds = { regions, heldBy: new Map(), held: new Map(), dirty, holding: new WeakSet() }
  parts.holds = {
    noteChanged(index) {
      if (requestOf(table, index) && mayHold(holds, index)) addToSet(dirty, index)
    },
    renewSlice() {
      if (dirty.count === 0) return false
      for (let left = SLICE; left > 0 && dirty.count > 0; left--) renewHolds(holds, popFromSet(dirty))
      return true
    },
    raiseRank: (index, rank) => raiseRank(holds, index, rank),
    noteAppeared(index) {
      if (holds.holding.has(regionAround(regions, index) as Region)) setHeld(streaming, index, IN_WHOLE, true)
    },
    noteSpawned(request) {
      if (regions.opened[request]?.whole) markDirty(streaming, requests.indices[request], true)
    },
    letGo(index) {
      if (holds.held.has(index)) setHolds(holds, index, [])
    },
    noteDropped(index) {
      holds.heldBy.delete(index)
    },
  }
  return holds
})
