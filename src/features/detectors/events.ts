// onEnter and onLeave. Whatever may have crossed a border is offered as a pair, and each pair is tested when events are sent.
//
// An entity that stands exactly on its object's box needs no place of its own: the objects' crossings offer its pairs.
// For the rest, each listener searches a grid, and compares what it finds with what it found the last time.

import { type Context, report } from '../../core/context.js'
import { defineFeature, use } from '../../core/features.js'
import { reportRejection, whileRemoving } from '../../core/hooks.js'
import { slotsNear } from '../../kernels/interest/areas.js'
import type { MoverGrid } from '../../kernels/interest/mover-grid.js'
import { createMoverGrid, setMember } from '../../kernels/interest/mover-grid.js'
import { crossMovers } from '../../kernels/interest/mover-search.js'
import type { Shape } from '../../kernels/interest/shape.js'
import { copyShape, createShape, IN_MARGIN, IN_SHAPE, reachOf, SWEPT, UNREACHED } from '../../kernels/interest/shape.js'
import { IdList, push } from '../../util/id-list.js'
import type { IdSet } from '../../util/id-set.js'
import { addToSet, createIdSet, membersOf, removeFromSet } from '../../util/id-set.js'
import { AS_OBJECT, type Bounds, bounding, hasBox, STILL } from '../visibility/bounds.js'
import { detecting } from './feature.js'
import {
  addMember,
  createMembers,
  detectorOf,
  firstLinkOf,
  isMember,
  listMembersOf,
  type Members,
  nextLink,
  removeMember,
} from './members.js'
import { type Detectors, type KindFilter, takesKind, type Volume } from './state.js'

/** A detector with events. */
interface Listener {
  readonly volume: Volume
  /** Its shape without the look-ahead, and its kinds, as of the last events. */
  readonly shape: Shape
  kinds: KindFilter
  hasChanged: boolean
  /** What it reached then among the movers, and in `Events.still`. */
  readonly movers: IdList
  readonly still: IdList
}

export interface Events {
  readonly context: Context
  readonly detectors: Detectors
  readonly bounds: Bounds
  /** The detectors that listen; by detector, its listener; and those that have changed since the last events. */
  readonly listening: IdSet
  readonly listeners: (Listener | undefined)[]
  readonly changed: Listener[]
  readonly members: Members
  /** The entities that stand still, but not on an object's box. Its own grid is sorted only when one of them changes. */
  readonly still: MoverGrid
  /** The versions of the two grids at the last events. */
  readonly searched: { movers: number; still: number }
  /** The entities that have a new box, other than by going on moving. */
  readonly placed: IdList
  /** A detector and an entity, in turns. Either id may be another's by now, which only costs a look. */
  readonly pairs: IdList
  /** False once a listener has looked ahead, since the objects' crossings are then not its own. */
  sharesBoxes: boolean
}

const crossed = new IdList()

export function offerPair({ pairs }: Events, detector: number, eid: number): void {
  push(pairs, detector)
  push(pairs, eid)
}

function tell({ context }: Events, hook: ((eid: number) => unknown) | undefined, eid: number): void {
  try {
    const result = hook?.(eid)
    if (result !== undefined) reportRejection(context, result, undefined)
  } catch (error) {
    report(context, error, context.objectOf?.(eid))
  }
}

function leave(events: Events, detector: number, eid: number): void {
  removeMember(events.members, detector, eid)
  tell(events, events.detectors.Detector.onLeave[detector], eid)
}

function leaveAll(events: Events, eid: number): void {
  const { members } = events
  while (firstLinkOf(members, eid)) leave(events, detectorOf(members, firstLinkOf(members, eid)), eid)
}

function stopListening(events: Events, detector: number): void {
  events.listeners[detector] = undefined
  removeFromSet(events.listening, detector)
  for (const eid of listMembersOf(events.members, detector))
    if (isMember(events.members, detector, eid)) leave(events, detector, eid)
}

function addListener({ listeners, listening }: Events, volume: Volume): Listener {
  const { eid, kinds } = volume
  const listener = { volume, shape: createShape(), kinds, hasChanged: false, movers: new IdList(), still: new IdList() }
  while (listeners.length <= eid) listeners.push(undefined)
  listeners[eid] = listener
  addToSet(listening, eid)
  return listener
}

function followVolume(events: Events, volume: Volume): void {
  const { context, detectors, listeners, bounds } = events
  const { eid } = volume
  if (!volume.listens) return
  if (detectors.volumes[eid] !== volume) {
    whileRemoving(context, eid, detectors.Detector, stopListening, events, eid)
    return
  }
  const listener = listeners[eid] ?? addListener(events, volume)
  if (!listener.hasChanged) events.changed.push(listener)
  listener.hasChanged = true
  if (volume.shape[SWEPT] && events.sharesBoxes) {
    events.sharesBoxes = false
    for (const member of membersOf(bounds.members)) followBounds(events, member)
  }
}

function followBounds({ bounds, still, placed, sharesBoxes }: Events, eid: number): void {
  const placement = bounds.placements[eid]
  setMember(still, eid, placement === STILL || (placement === AS_OBJECT && !sharesBoxes))
  if (hasBox(bounds, eid)) push(placed, eid)
}

function readListener(events: Events, listener: Listener): void {
  const { volume, shape } = listener
  copyShape(shape, volume.shape)
  shape[SWEPT] = 0
  if (listener.kinds === volume.kinds) return
  listener.kinds = volume.kinds
  listener.movers.count = listener.still.count = 0
  for (const eid of listMembersOf(events.members, volume.eid)) offerPair(events, volume.eid, eid)
}

function offerCrossed(events: Events, { volume, shape }: Listener, grid: MoverGrid, reached: IdList): void {
  if (grid.members.count + reached.count === 0) return
  const { ids, count } = crossMovers(grid, shape, reached, crossed)
  for (let i = 0; i < count; i++) offerPair(events, volume.eid, ids[i])
}

function searchGrids(events: Events): void {
  const { bounds, still, searched, listening, listeners, changed } = events
  const moversChanged = searched.movers !== bounds.movers.version
  const stillChanged = searched.still !== still.version
  const all = moversChanged || stillChanged
  searched.movers = bounds.movers.version
  searched.still = still.version
  still.boxes = bounds.boxes
  for (let i = 0, count = all ? listening.count : changed.length; i < count; i++) {
    const listener = all ? (listeners[listening.ids[i]] as Listener) : changed[i]
    if (listener.hasChanged) readListener(events, listener)
    if (listener.hasChanged || moversChanged) offerCrossed(events, listener, bounds.movers, listener.movers)
    if (listener.hasChanged || stillChanged) offerCrossed(events, listener, still, listener.still)
    listener.hasChanged = false
  }
  while (changed.length > 0) changed.pop()
}

/** The id may have been another entity's at the last search, so no comparison with that would tell. */
function offerPlaced(events: Events, eid: number): void {
  const { members, bounds } = events
  const { areas } = events.detectors.interest
  const near = slotsNear(areas, bounds.boxes, eid * 6)
  for (let link = firstLinkOf(members, eid); link; link = nextLink(members, link))
    offerPair(events, detectorOf(members, link), eid)
  for (let i = 0; i < near.length; i++) {
    const volume = areas.bySlot[near[i]]
    if (volume.listens) offerPair(events, volume.eid, eid)
  }
}

/** An entity enters by the shape, and leaves by the margin. */
function enterOrLeave(events: Events, { kinds, shape }: Listener, detector: number, eid: number): void {
  const kind = kinds && events.context.objectOf?.(eid)?.kind
  const level = kind === undefined || takesKind(kinds, kind) ? reachOf(shape, events.bounds.boxes, eid * 6) : UNREACHED
  if (level === IN_MARGIN || (level === IN_SHAPE) === isMember(events.members, detector, eid)) return
  if (level === UNREACHED) leave(events, detector, eid)
  else {
    addMember(events.members, detector, eid)
    tell(events, events.detectors.Detector.onEnter[detector], eid)
  }
}

/** Tells of all that has entered or left since the last call. The pairs are found first, since a hook may change the grids. */
export function sendEvents(events: Events): void {
  const { bounds, placed, pairs, listeners } = events
  searchGrids(events)
  for (let i = 0; i < placed.count; i++) if (hasBox(bounds, placed.ids[i])) offerPlaced(events, placed.ids[i] | 0)
  placed.count = 0
  for (let i = 0; i < pairs.count; i += 2) {
    const listener = pairs.ids[i] < listeners.length ? listeners[pairs.ids[i]] : undefined
    if (listener && hasBox(bounds, pairs.ids[i + 1]))
      enterOrLeave(events, listener, pairs.ids[i] | 0, pairs.ids[i + 1] | 0)
  }
  pairs.count = 0
}

/** Made for the first detector that listens. */
export const sendingEvents = defineFeature((context): Events => {
  const detectors = use(context, detecting)
  const bounds = use(context, bounding)
  const events: Events = {
    context,
    detectors,
    bounds,
    listening: createIdSet(),
    listeners: [],
    changed: [],
    members: createMembers(),
    still: createMoverGrid(bounds.movers.across),
    searched: { movers: 0, still: 0 },
    placed: new IdList(),
    pairs: new IdList(),
    sharesBoxes: true,
  }
  detectors.onChange.push((volume) => followVolume(events, volume))
  bounds.updateEvents = (eid) => followBounds(events, eid)
  bounds.sendLeaves = (eid) => {
    if (firstLinkOf(events.members, eid)) whileRemoving(context, eid, bounds.SpatialBounds, leaveAll, events, eid)
  }
  for (const eid of membersOf(bounds.members)) followBounds(events, eid)
  for (const eid of membersOf(detectors.members)) followVolume(events, detectors.volumes[eid] as Volume)
  return events
})
