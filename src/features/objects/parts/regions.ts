// Objects whose kinds have `contents`. Those are added and dropped a slice at a time, and despawn before their region.

import { complain, report } from '../../../core/context.js'
import { defineFeature, use } from '../../../core/features.js'
import type { Key, ObjectInput, StreamObject } from '../../../core/objects.js'
import { withRoom } from '../../../util/arrays.js'
import { refuse } from '../../../util/checks.js'
import { NearlandsError } from '../../../util/error.js'
import { IdList, push } from '../../../util/id-list.js'
import { requestRefresh } from '../../detectors/state.js'
import { checkData, checkObject, isCovered, placeObject, refuseTakenKey } from '../add.js'
import { despawn } from '../despawn.js'
import { dropObject, indexOfKey } from '../drop.js'
import { streamingFeature } from '../feature.js'
import { findKey } from '../keys.js'
import { followMover } from '../movers.js'
import { isIntact } from '../requests.js'
import { takeOffShelf } from '../shelf.js'
import type { Streaming } from '../state.js'
import { hasBit, intOf, MOVED, PARENT, PERSISTENT, requestOf, setInt } from '../table.js'
import type { Region } from './region.js'

export interface Regions {
  readonly streaming: Streaming
  readonly byId: Map<number, Region>
  /** By request: the region that it is; the one that it is a member of; and its place among those members. */
  readonly opened: (Region | undefined)[]
  readonly around: (Region | undefined)[]
  places: Int32Array
  /** Those that have contents left to add or, once closed, to drop. */
  readonly unfinished: Region[]
  lastId: number
}

const DEPTH_LIMIT = 64
/** About a third of a millisecond's work. A region of up to this many opens and closes at once. */
const CONTENTS_AT_ONCE = 256

export const regionAround = ({ byId, streaming }: Regions, index: number): Region | undefined =>
  byId.get(intOf(streaming.table, index, PARENT))

export const regionWithKey = ({ opened, streaming }: Regions, key: Key): Region | undefined =>
  opened[requestOf(streaming.table, findKey(streaming.keys, key))]

export const contentsOf = ({ streaming }: Regions, { id, objects }: Region): Uint32Array =>
  objects.ids.subarray(0, objects.count).filter((index) => intOf(streaming.table, index, PARENT) === id)

/** Tells that a region has opened, grown or closed, or that one of its contents has come or gone. */
function touch({ streaming: { parts } }: Regions, region: Region | undefined): void {
  if (!region) return
  parts.standIns?.noteRegion(region)
  parts.pins?.noteRegion(region)
}

function join(regions: Regions, request: number): void {
  const { requests } = regions.streaming
  const region = regionAround(regions, requests.indices[request])
  if (regions.around.length <= request) regions.around.length = regions.opened.length = requests.indices.length
  if (!region) return
  regions.around[request] = region
  regions.places = withRoom(regions.places, request + 1)
  regions.places[request] = region.members.push(request) - 1
}

function leave({ around, places }: Regions, request: number): void {
  const members = around[request]?.members
  if (!members) return
  const last = members.pop() as number
  around[request] = undefined
  if (last === request) return
  members[places[request]] = last
  places[last] = places[request]
}

function open(regions: Regions, request: number): void {
  const { requests } = regions.streaming
  const kind = requests.kinds[request]
  const object = requests.objects[request] as StreamObject
  if (!kind?.contents) return
  const contents = kind.contents(requests.loads[request]?.asset, object) ?? []
  if (!isIntact(requests, request)) return
  if (!Array.isArray(contents)) refuse('the result of contents', contents, 'an array of objects')
  const depth = (regions.around[request]?.depth ?? -1) + 1
  if (depth === DEPTH_LIMIT)
    throw new NearlandsError('limit', `regions lie more than ${depth} deep in each other. Does one hold itself?`)
  const region: Region = {
    id: ++regions.lastId,
    object,
    request,
    whole: kind.whole === true,
    depth,
    // The game may use its array again before the last slice has been read.
    contents: contents.length > CONTENTS_AT_ONCE ? contents.slice() : contents,
    added: 0,
    skipped: 0,
    objects: new IdList(),
    shelved: [],
    members: [],
    closing: false,
  }
  regions.opened[request] = region
  regions.byId.set(region.id, region)
  if (!addSlice(regions, region)) regions.unfinished.push(region)
}

function addContent(streaming: Streaming, region: Region, input: ObjectInput, position: number): void {
  checkObject(input, position)
  if (input.key !== undefined) {
    const known = indexOfKey(streaming, input.key)
    // A region that loads again meets those of its objects that outlived it.
    if (known && !hasBit(streaming.table, known, MOVED | PERSISTENT))
      refuseTakenKey(position, input.key, "Keys are unique across regions: put the region's own in them")
    if (isCovered(streaming, input, region.id)) return
    checkData(streaming.table.kinds, input)
  }
  if (input.persistent) placeObject(streaming, input, PERSISTENT, 0)
  else push(region.objects, placeObject(streaming, input, 0, region.id))
  requestRefresh(streaming.detectors, true)
}

/** Returns whether that was the last of it. A bad object is left out, and takes no other with it. */
function addSlice(regions: Regions, region: Region): boolean {
  const { context } = regions.streaming
  const { contents, object, skipped } = region
  let firstError: unknown
  for (const end = Math.min(region.added + CONTENTS_AT_ONCE, contents.length); region.added < end; region.added++) {
    try {
      addContent(regions.streaming, region, contents[region.added], region.added)
    } catch (error) {
      if (region.skipped++ === 0) firstError = error
    }
  }
  const done = region.added === contents.length
  if (done) region.contents = []
  touch(regions, region)
  if (skipped === 0 && region.skipped > 0) report(context, firstError, object)
  if (done && region.skipped > 1)
    complain(context, 'misuse', `${region.skipped} objects of this region were bad, and are left out`, object)
  return done
}

/** Returns whether that was the last of it. */
function dropSlice({ streaming, byId }: Regions, { id, objects }: Region): boolean {
  for (const end = Math.max(objects.count - CONTENTS_AT_ONCE, 0); objects.count > end; ) {
    const index = objects.ids[--objects.count] | 0
    if (intOf(streaming.table, index, PARENT) === id) dropObject(streaming, index)
  }
  requestRefresh(streaming.detectors)
  if (objects.count > 0) return false
  byId.delete(id)
  streaming.table.closedRegions.delete(id)
  return true
}

/** Adds or drops one slice. Returns whether there was one. */
function advance(regions: Regions): boolean {
  const region = regions.unfinished.shift()
  if (!region) return false
  if (!regions.byId.has(region.id)) return true
  const isDone = region.request ? addSlice(regions, region) : dropSlice(regions, region)
  if (!isDone) regions.unfinished.push(region)
  return true
}

/** The last of a region's members that still goes with it, or 0; a mover that has just left does not. */
function lastMemberOf(regions: Regions, region: Region | undefined): number {
  while (region?.members.length) {
    const request = region.members[region.members.length - 1]
    followMover(regions.streaming, request)
    if (regions.around[request] === region) return request
  }
  return 0
}

function close(regions: Regions, region: Region): void {
  const { streaming } = regions
  const { requests } = streaming
  for (let inner = lastMemberOf(regions, region); inner; inner = lastMemberOf(regions, region)) {
    const index = requests.indices[inner]
    despawn(streaming, inner)
    leave(regions, inner)
    // One whose own hook is running could not be ended. Without its object it will be, as that returns.
    if (requests.indices[inner]) dropObject(streaming, index)
  }
  regions.opened[region.request] = undefined
  region.request = 0
  region.contents = []
  for (const key of region.shelved) takeOffShelf(streaming, key)
  streaming.table.closedRegions.add(region.id)
  touch(regions, region)
  if (!dropSlice(regions, region)) regions.unfinished.push(region)
}

/** Whether a queued object must wait: a region around it is closing. */
function isPaused(regions: Regions, index: number): boolean {
  let region = regionAround(regions, index)
  while (region?.request && !region.closing) region = regions.around[region.request]
  return region !== undefined
}

/** A region's contents go one by one before it, so that they count against the budget. */
function innermostOf(regions: Regions, request: number): number {
  const region = regions.opened[request]
  if (region) region.closing = true
  let innermost = request
  for (let inner = request; inner; inner = lastMemberOf(regions, regions.opened[inner])) innermost = inner
  return innermost
}

export const opening = /* @__PURE__ */ defineFeature((context): Regions => {
  const streaming = use(context, streamingFeature)
  const { parts, table, queue } = streaming
  const regions: Regions = {
    streaming,
    byId: new Map(),
    opened: [],
    around: [],
    places: new Int32Array(0),
    unfinished: [],
    lastId: 0,
  }
  const { opened, around } = regions
  parts.regions = {
    isPaused: (index) => isPaused(regions, index),
    join: (request) => join(regions, request),
    leave: (request) => leave(regions, request),
    open: (request) => open(regions, request),
    close(request) {
      touch(regions, around[request])
      if (opened[request]) close(regions, opened[request])
    },
    innermostOf: (request) => innermostOf(regions, request),
    stopClosing(request) {
      if (!opened[request]?.closing) return
      opened[request].closing = false
      queue.mayResume = true
    },
    takeOut(index) {
      touch(regions, regionAround(regions, index))
      setInt(table, index, PARENT, 0)
      leave(regions, requestOf(table, index))
      // If it is a region, its contents may have been paused for its old parent's sake.
      queue.mayResume = true
    },
    noteDropped: (index) => touch(regions, regionAround(regions, index)),
    noteShelved(id, key) {
      const region = regions.byId.get(id)
      if (region?.request) region.shelved.push(key)
      else takeOffShelf(streaming, key)
    },
    putBack(id, input) {
      const region = regions.byId.get(id)
      if (!region?.request) return
      addContent(streaming, region, input, 0)
      touch(regions, region)
    },
    advance: () => advance(regions),
    countUnfinished: () => regions.unfinished.length,
  }
  return regions
})
