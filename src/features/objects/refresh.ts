// A refresh brings each dirty object's request in line with its reach. So neither the order of this work, nor putting
// some of it off, can change the outcome.

import { isPast } from '../../core/systems.js'
import { IN_SHAPE, UNREACHED } from '../../kernels/interest/shape.js'
import { IdList, push } from '../../util/id-list.js'
import { createRank, type Rank } from '../detectors/rank.js'
import { dropObject, makeDormant } from './drop.js'
import { hasNoBudget, leaveUnranked, queueFor, rankObject, rankRequest, rerank } from './ranking.js'
import { levelOf } from './reach.js'
import {
  createRequest,
  EVICTED,
  isOutOfReach,
  joinQueue,
  moveTo,
  PAUSED,
  reserveRequests,
  SPAWNED,
  TO_LOAD,
  TO_SPAWN,
} from './requests.js'
import { isBudgeted, type Streaming } from './state.js'
import { CELL, DIRTY, hasBit, isOff, kindOf, REQUEST, requestOf, setBit, setInt } from './table.js'

/** With a limit in time, more arrivals than this are queued over several updates, nearest first. */
export const MOST_AT_ONCE = 4096
/** The objects in one slice of such work. */
export const SLICE = 64
/** An update takes this many slices however long they last, so that a small world never depends on the real clock. */
const LEAST_SLICES = 16
const arrivals = new IdList()

export const isLate = ({ refresh }: Pick<Streaming, 'refresh'>): boolean => isPast(refresh.deadline)

function queueObject(streaming: Streaming, index: number): void {
  const { table, requests } = streaming
  const request = createRequest(requests, index)
  const phase = queueFor(kindOf(table, index))
  setInt(table, index, REQUEST, request)
  if (phase === TO_SPAWN && hasNoBudget(streaming)) leaveUnranked(requests, request)
  else rankRequest(streaming, request)
  joinQueue(requests, request, phase)
}

/** Queues an object that has come into reach, or notes whether its entity is in reach. It runs no code of the game's. */
export function updateRequest(streaming: Streaming, index: number): void {
  const { table, requests, refresh, entities } = streaming
  const level = levelOf(table, index)
  const request = requestOf(table, index)
  const eid = requests.eids[request]
  if (!request) {
    if (level === IN_SHAPE) queueObject(streaming, index)
    else if (hasBit(table, index, CELL)) dropObject(streaming, index)
  } else if (isOutOfReach(requests, request)) {
    // The margin keeps what is there, but brings nothing back.
    entities.reached[eid] = +(level === IN_SHAPE)
    if (isOff(table, index)) moveTo(requests, request, EVICTED)
  } else {
    if (eid) entities.reached[eid] = +(level !== UNREACHED)
    else if (level === UNREACHED) push(refresh.unreached, request)
    if (level !== UNREACHED && requests.phases[request] < SPAWNED) rerank(streaming, request)
  }
  streaming.parts.holds?.noteChanged(index)
}

/** Leaves a slice of work to this update or a later one, by its rank. */
export function putOff(
  { refresh, detectors }: Pick<Streaming, 'refresh' | 'detectors'>,
  { priority, distance }: Rank,
  open: () => void,
): void {
  refresh.backlog.push({ priority, distance: distance + detectors.travel.distance, open })
  refresh.sorted = false
  refresh.hasRoom = false
}

/** The objects are in the order of the tree, so each slice of them lies in one place. It empties the list. */
function putOffObjects(streaming: Streaming, objects: IdList): void {
  const indices = objects.ids.slice(0, objects.count)
  objects.count = 0
  const rank = createRank()
  for (let first = 0; first < indices.length; first += SLICE) {
    const end = Math.min(first + SLICE, indices.length)
    rankObject(streaming, indices[(first + end) >> 1], rank)
    putOff(streaming, rank, () => {
      for (let i = first; i < end; i++) updateRequest(streaming, indices[i] | 0)
    })
  }
}

function updateDirty(streaming: Streaming): void {
  const { table, refresh } = streaming
  const { dirty } = refresh
  const sliced = dirty.count > MOST_AT_ONCE && isBudgeted(streaming)
  arrivals.count = 0
  for (let i = 0; i < dirty.count; i++) {
    const index = dirty.ids[i] | 0
    if (!hasBit(table, index, DIRTY)) continue
    setBit(table, index, DIRTY, false)
    if (sliced && !requestOf(table, index)) push(arrivals, index)
    else updateRequest(streaming, index)
  }
  dirty.count = 0
  if (refresh.flood.count > 0) putOffObjects(streaming, refresh.flood)
  if (arrivals.count > MOST_AT_ONCE) putOffObjects(streaming, arrivals)
  else for (let i = 0; i < arrivals.count; i++) updateRequest(streaming, arrivals.ids[i] | 0)
}

/** Opens the nearest slice or, in every other turn, one that is out of reach, so that what has left does not wait for all that has come. */
function openSlice({ refresh }: Pick<Streaming, 'refresh'>, turn: number): boolean {
  const { backlog } = refresh
  if (!refresh.sorted) {
    backlog.sort((a, b) => a.priority - b.priority || b.distance - a.distance)
    refresh.sorted = true
  }
  const takesFurthest = turn % 2 === 1 && backlog[0]?.distance === Infinity
  const slice = takesFurthest ? backlog.shift() : backlog.pop()
  slice?.open()
  return slice !== undefined
}

/** Updates all that is dirty, and takes slices of what was put off as far as the time allows. Returns whether any are left. */
export function updateRequests(streaming: Streaming): boolean {
  const { requests, refresh } = streaming
  // Room for the slices is made in the update after the one that found them, which has had enough to do.
  if (refresh.backlog.length > 0 && !refresh.hasRoom) {
    reserveRequests(requests, Math.min(requests.end + refresh.backlog.length * SLICE, 2 ** 18))
    refresh.hasRoom = true
  }
  for (let slices = 0; ; slices++) {
    updateDirty(streaming)
    if (slices >= LEAST_SLICES && isLate(streaming)) return true
    const opened = openSlice(streaming, slices)
    const renewed = streaming.parts.holds?.renewSlice()
    const told = streaming.parts.after?.tellSlice()
    if (!opened && !renewed && !told) return false
  }
}

/** Ends the requests that left reach before they had an entity. It waits for the refresh's end, since a hold may yet keep one. */
export function dropUnreached(streaming: Streaming): void {
  const { requests, table } = streaming
  const { unreached } = streaming.refresh
  // Sorting a queue again is quicker than taking a large part out of it in order.
  for (let phase = TO_LOAD; phase < PAUSED; phase++)
    if (unreached.count * 16 > requests.queues[phase].count) requests.queues[phase].sorted = false
  for (let i = 0; i < unreached.count; i++) {
    const request = unreached.ids[i] | 0
    const index = requests.indices[request]
    if (index && !requests.eids[request] && levelOf(table, index) === UNREACHED) makeDormant(streaming, index)
  }
  unreached.count = 0
}
