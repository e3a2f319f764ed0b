// The tag Hidden, by which either an object or a whole region's contents show, or their stand-ins do.

import { complain } from '../../../core/context.js'
import { defineFeature, use } from '../../../core/features.js'
import { setHidden } from '../../../core/hiding.js'
import type { Key, StreamObject } from '../../../core/objects.js'
import { findKey } from '../keys.js'
import { DESPAWN_BEGUN, FAILED, isMarked, OWES_DESPAWN, REMOVED } from '../requests.js'
import type { Streaming } from '../state.js'
import { intOf, isOff, kindOf, PARENT, requestOf } from '../table.js'
import type { Region } from './region.js'
import { contentsOf, opening, type Regions, regionWithKey } from './regions.js'

export interface StandIns {
  readonly regions: Regions
  /** By the key of what they stand for. */
  readonly byKey: Map<Key, Set<number>>
  /** Of the whole regions that have a stand-in: whether all of the contents have spawned, and where the last look ended. */
  readonly states: WeakMap<Region, { complete: boolean; cursor: number }>
  /** The requests to which this has given `Hidden`. */
  readonly hidden: Set<number>
  /** The regions that may have become complete or ceased to be, and the requests whose tag may be wrong. */
  readonly dirtyRegions: Set<Region>
  readonly dirtyRequests: Set<number>
}

/** One whose layer is off, or whose entity the game removed, is not waited for. */
function isMissing(regions: Regions, region: Region, index: number): boolean {
  const { table, requests } = regions.streaming
  const request = requestOf(table, index)
  if (intOf(table, index, PARENT) !== region.id || isOff(table, index)) return false
  if (request && requests.phases[request] === REMOVED) return false
  if (!isMarked(requests, request, OWES_DESPAWN) || isMarked(requests, request, DESPAWN_BEGUN)) return true
  const inner = regions.opened[request]
  return inner?.whole === true && !isComplete(regions, inner, { cursor: 0 })
}

function isComplete(regions: Regions, region: Region, look: { cursor: number }): boolean {
  const { ids, count } = region.objects
  if (!regions.streaming.requests.eids[region.request] || region.contents.length > 0) return false
  // It begins where the last look ended, so a region that fills slowly is not read from its start in every frame.
  for (let i = 0; i < count; i++, look.cursor++) if (isMissing(regions, region, ids[look.cursor % count])) return false
  return true
}

/** Whether some content of a region has neither spawned nor failed. */
export function isFilling(regions: Regions, region: Region): boolean {
  const { table, requests } = regions.streaming
  return contentsOf(regions, region).some((index) => {
    const request = requestOf(table, index)
    const inner = regions.opened[request]
    if (!isMissing(regions, region, index) || (request && requests.phases[request] === FAILED)) return false
    return !inner || inner.contents.length > 0 || isFilling(regions, inner)
  })
}

/** Whether what an object stands for shows in its place: all of a whole region, or any other object that has spawned. */
export function isReplaced({ regions, states }: StandIns, { standsFor }: StreamObject): boolean {
  if (standsFor === undefined) return false
  const { table, keys, requests } = regions.streaming
  const index = findKey(keys, standsFor)
  const request = requestOf(table, index)
  if (index && kindOf(table, index).definition?.contents)
    return states.get(regions.opened[request] as Region)?.complete === true
  return (
    requests.eids[request] !== 0 &&
    isMarked(requests, request, OWES_DESPAWN) &&
    !isMarked(requests, request, DESPAWN_BEGUN)
  )
}

/** Has the stand-ins of an object that is no region look again. */
function touchObject({ regions, byKey, dirtyRequests }: StandIns, request: number): void {
  const { table, requests } = regions.streaming
  for (const index of byKey.get(requests.objects[request]?.key as Key) ?? []) dirtyRequests.add(requestOf(table, index))
}

function retag(standIns: StandIns, request: number): void {
  const { regions, states, hidden } = standIns
  const { requests, context } = regions.streaming
  if (!requests.eids[request] || !isMarked(requests, request, OWES_DESPAWN)) return
  const parent = regions.around[request]
  const inHidden = parent !== undefined && (states.get(parent)?.complete === false || hidden.has(parent.request))
  const hides = inHidden || isReplaced(standIns, requests.objects[request] as StreamObject)
  if (hides === hidden.has(request)) return
  if (hides) hidden.add(request)
  else hidden.delete(request)
  for (const inner of regions.opened[request]?.members ?? []) standIns.dirtyRequests.add(inner)
  setHidden(context.world, requests.eids[request], hides)
}

/** Ends each call that runs hooks, so that both sides of a swap change in one frame. */
function swap(standIns: StandIns): void {
  const { regions, byKey, states, dirtyRegions, dirtyRequests } = standIns
  if (dirtyRegions.size + dirtyRequests.size === 0) return
  for (const region of dirtyRegions) {
    const others = byKey.get(region.object.key as Key)
    const wasHidden = states.get(region)?.complete === false
    const state = states.get(region) ?? { complete: false, cursor: 0 }
    if (others && region.whole) {
      state.complete = isComplete(regions, region, state)
      states.set(region, state)
    } else states.delete(region)
    for (const index of others ?? []) dirtyRequests.add(requestOf(regions.streaming.table, index))
    if (wasHidden !== (states.get(region)?.complete === false))
      for (const inner of region.members) dirtyRequests.add(inner)
  }
  dirtyRegions.clear()
  for (const request of dirtyRequests) {
    dirtyRequests.delete(request)
    retag(standIns, request)
  }
}

/** Notes that the contents of a region, and so of those around it, have changed. */
function touchRegion({ regions, byKey, dirtyRegions }: StandIns, region: Region | undefined): void {
  for (let outer = region; outer && byKey.size > 0; outer = regions.around[outer.request]) dirtyRegions.add(outer)
}

/** Lists a stand-in under its region's key, or takes it off that list. Any other object is left alone. */
function setListed(standIns: StandIns, index: number, listed: boolean): void {
  const { regions, byKey } = standIns
  const { standsFor } = regions.streaming.table
  const key = standsFor.size > 0 ? standsFor.get(index) : undefined
  if (key === undefined) return
  const all = byKey.get(key) ?? new Set<number>()
  byKey.set(key, all)
  touchRegion(standIns, regionWithKey(regions, key))
  if (listed) all.add(index)
  else all.delete(index)
  if (all.size === 0) byKey.delete(key)
}

function noteSpawned(standIns: StandIns, request: number): void {
  const { regions, byKey } = standIns
  if (byKey.size === 0) return
  const region = regions.opened[request]
  touchRegion(standIns, regions.around[request])
  touchObject(standIns, request)
  retag(standIns, request)
  if (!region || region.whole || !byKey.has(region.object.key as Key)) return
  const problem = 'this region has a stand-in, which would always show. Give its kind whole: true'
  complain(regions.streaming.context, 'misuse', problem, region.object)
}

export const standingIn = /* @__PURE__ */ defineFeature((context): StandIns => {
  const regions = use(context, opening)
  const { parts, table } = regions.streaming
  const standIns: StandIns = {
    regions,
    byKey: new Map(),
    states: new WeakMap(),
    hidden: new Set(),
    dirtyRegions: new Set(),
    dirtyRequests: new Set(),
  }
  const { byKey, hidden } = standIns
  for (const index of table.standsFor.keys()) setListed(standIns, index, true)
  parts.standIns = {
    list: (index) => setListed(standIns, index, true),
    unlist: (index) => setListed(standIns, index, false),
    noteRegion: (region) => touchRegion(standIns, region),
    noteSpawned: (request) => noteSpawned(standIns, request),
    noteDespawned(request) {
      hidden.delete(request)
      touchObject(standIns, request)
    },
    noteTakenOut(index) {
      if (hidden.size > 0) standIns.dirtyRequests.add(requestOf(table, index))
    },
    noteLayers() {
      for (const key of byKey.keys()) touchRegion(standIns, regionWithKey(regions, key))
    },
    swap: () => swap(standIns),
  }
  context.afterHooks.push(() => {
    if (!context.detach) swap(standIns)
  })
  return standIns
})

/** After objects were added. */
export function useStandIns({ table, context }: Streaming): void {
  if (table.standsFor.size > 0) use(context, standingIn)
}
