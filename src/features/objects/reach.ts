// How many detectors reach each object, kept by the kernel's differences. A change of that marks the object dirty.

import { use } from '../../core/features.js'
import { takeChanged } from '../../kernels/interest/areas.js'
import { idOfCrossing, levelAfter, levelBefore } from '../../kernels/interest/crossings.js'
import { moveArea, placeStill } from '../../kernels/interest/interest.js'
import { findReachedMovers, idOfReached, levelOfReached } from '../../kernels/interest/mover-search.js'
import { IN_MARGIN, IN_SHAPE, NO_SHAPE, reachOf, type Shape, UNREACHED } from '../../kernels/interest/shape.js'
import { withRoom } from '../../util/arrays.js'
import { IdList, push } from '../../util/id-list.js'
import { offerPair, sendingEvents } from '../detectors/events.js'
import { requestRefresh, takesKind, type Volume } from '../detectors/state.js'
import { FAILED, REMOVED } from './requests.js'
import type { Streaming } from './state.js'
import { isBudgeted } from './state.js'
import {
  boxOfObject,
  DIRTY,
  hasBit,
  IN_MARGINS,
  IN_SHAPES,
  IN_WHOLE,
  intOf,
  isOff,
  kindOf,
  NEEDED,
  PINNED,
  requestOf,
  setBit,
  setInt,
  type Table,
} from './table.js'

export type Reach = Pick<Streaming, 'table' | 'refresh' | 'detectors'>

/** With a limit in time, a detector that reaches or leaves more than this at once has them follow over several updates. */
const FLOOD = 16_384
const found = new IdList()
const ownBox = new Float64Array(6)
/** By place among the movers: the level at which the detectors reached it before this refresh. */
let levelsBefore = new Uint8Array(0)

function detectedLevelOf(table: Table, index: number): number {
  if (intOf(table, index, IN_SHAPES) > 0) return IN_SHAPE
  return intOf(table, index, IN_MARGINS) > 0 ? IN_MARGIN : UNREACHED
}

/** IN_SHAPE wants an object, IN_MARGIN keeps it as it is, and UNREACHED lets it go. */
export function levelOf(table: Table, index: number): number {
  if (isOff(table, index)) return UNREACHED
  return hasBit(table, index, PINNED | NEEDED | IN_WHOLE) ? IN_SHAPE : detectedLevelOf(table, index)
}

function listDirty({ table, refresh }: Reach, index: number): void {
  if (hasBit(table, index, DIRTY)) return
  setBit(table, index, DIRTY, true)
  push(refresh.dirty, index)
}

/** Has the next refresh look at an object. With `urgent`, that is in the next update. */
export function markDirty(streaming: Reach, index: number, urgent = false): void {
  if (!streaming.refresh.updating) requestRefresh(streaming.detectors, urgent)
  listDirty(streaming, index)
}

/** Keeps an object in reach for a reason other than a detector, PINNED, NEEDED or IN_WHOLE, or ends that. */
export function setHeld(streaming: Reach, index: number, reason: number, held: boolean): void {
  if (hasBit(streaming.table, index, reason) === held) return
  setBit(streaming.table, index, reason, held)
  markDirty(streaming, index, held || reason !== NEEDED)
}

/** One detector's level for an object has changed. */
export function countReach(table: Table, index: number, before: number, after: number): void {
  setInt(table, index, IN_SHAPES, intOf(table, index, IN_SHAPES) + (after >> 1) - (before >> 1))
  setInt(table, index, IN_MARGINS, intOf(table, index, IN_MARGINS) + +(after > 0) - +(before > 0))
}

export function clearReach(table: Table, index: number): void {
  setInt(table, index, IN_SHAPES, 0)
  setInt(table, index, IN_MARGINS, 0)
}

/** Counts afresh who reaches a box that has come to a new place. Returns whether a detector is about to reach it. */
export function recountReach(streaming: Reach, index: number, near: readonly number[], box: Float64Array): boolean {
  const { table } = streaming
  const { name } = kindOf(table, index)
  let reached = false
  clearReach(table, index)
  for (let i = 0; i < near.length; i++) {
    const volume = streaming.detectors.interest.areas.bySlot[near[i]]
    if (takesKind(volume.appliedKinds, name)) countReach(table, index, UNREACHED, reachOf(volume.applied, box, 0))
    reached ||= takesKind(volume.kinds, name) && reachOf(volume.shape, box, 0) !== UNREACHED
  }
  if (intOf(table, index, IN_SHAPES) > 0) listDirty(streaming, index)
  return reached
}

/** Puts an object's box in the tree, from wherever it was. Returns whether a detector reaches it there. */
export function placeInTree(
  streaming: Reach,
  index: number,
  box = boxOfObject(streaming.table, index, ownBox),
): boolean {
  return recountReach(streaming, index, placeStill(streaming.detectors.interest, index, box), box)
}

function applyShape(streaming: Streaming, volume: Volume, shape: Shape): void {
  const { table, requests, detectors, context } = streaming
  const { ids, count } = moveArea(detectors.interest, volume, shape, found)
  const events = volume.listens ? use(context, sendingEvents) : undefined
  const kinds = volume.appliedKinds
  const isFlood = count > FLOOD && isBudgeted(streaming)
  for (let i = 0; i < count; i++) {
    const index = idOfCrossing(ids[i])
    if (kinds && !kinds.has(kindOf(table, index).name)) continue
    const request = requestOf(table, index)
    countReach(table, index, levelBefore(ids[i]), levelAfter(ids[i]))
    // These two are reset by having left, which a slice might not see if the detector is back by then.
    const mustSeeIt = requests.phases[request] === FAILED || requests.phases[request] === REMOVED
    if (isFlood && !mustSeeIt) push(streaming.refresh.flood, index)
    else if (request || levelAfter(ids[i]) === IN_SHAPE) listDirty(streaming, index)
    if (events && requests.eids[request]) offerPair(events, volume.eid, requests.eids[request])
  }
}

/** Brings the counts up to date with one detector. It runs no code of the game's. */
export function applyDetector(streaming: Streaming, volume: Volume): void {
  if (volume.retuned) applyShape(streaming, volume, NO_SHAPE)
  volume.retuned = false
  volume.appliedKinds = volume.kinds
  applyShape(streaming, volume, volume.shape)
}

/** Each detector searches the grid of the objects that move. */
function recountMovers(streaming: Streaming): void {
  const { table, requests, detectors } = streaming
  const { grid } = streaming.movers
  const { ids, count } = grid.members
  levelsBefore = withRoom(levelsBefore, count)
  for (let i = 0; i < count; i++) {
    levelsBefore[i] = detectedLevelOf(table, requests.indices[ids[i]])
    clearReach(table, requests.indices[ids[i]])
  }
  for (let i = 0; i < detectors.members.count; i++) {
    const { applied, kinds } = detectors.volumes[detectors.members.ids[i]] as Volume
    findReachedMovers(grid, applied, found)
    for (let k = 0; k < found.count; k++) {
      const index = requests.indices[idOfReached(found.ids[k])]
      if (takesKind(kinds, kindOf(table, index).name)) countReach(table, index, UNREACHED, levelOfReached(found.ids[k]))
    }
  }
  for (let i = 0; i < count; i++) {
    const index = requests.indices[ids[i]]
    if (detectedLevelOf(table, index) !== levelsBefore[i]) listDirty(streaming, index)
  }
}

/** Brings the counts up to date with each detector that has changed or gone, and with the objects that move. */
export function applyDetectors(streaming: Streaming): void {
  const { areas } = streaming.detectors.interest
  for (let volume = takeChanged(areas); volume; volume = takeChanged(areas)) {
    applyDetector(streaming, volume)
    for (let axis = 0; axis < 3; axis++) volume.refreshedAt[axis] = volume.shape[axis]
  }
  if (streaming.movers.grid.members.count > 0) recountMovers(streaming)
}
