// The order in which wanted objects are served, and the step that begins their loads.
import { addComponent } from 'bitecs'
import { Loading } from '../../components/tags.js'
import { nearestSquared } from '../spatial/box.js'
import { refuse } from '../spatial/checks.js'
import { recordOf } from './entities.js'
import { isKey, keyOfRow } from './key-index.js'
import { kindOfRow } from './kinds.js'
import { beginLive, failTicket } from './lives.js'
import { canLoadNow, createLoad, joinLoad, tryLoad } from './loads.js'
import { makeDormant } from './object-table.js'
import { boxOfRow, objectOfRow } from './rows.js'
import { report, type WorldState } from './state.js'
import { BLOCKED, firstIn, firstOfBoth, LOADING, loosened, moveTo, READY, TO_LOAD, TO_SPAWN } from './tickets.js'
import type { Key, Kind, StreamObject } from './types.js'
import type { Zone } from './zone.js'

const WAITING_PHASES = [TO_LOAD, BLOCKED, TO_SPAWN, READY]
const box = new Float64Array(6)

function rankBy(state: WorldState, ticket: number, zone: Zone): void {
  const { tickets } = state
  tickets.ranks[ticket] = nearestSquared(boxOfRow(state, tickets.rows[ticket], box), 0, zone.centre)
  tickets.priorities[ticket] = zone.priority
}

export function rankTicket(state: WorldState, ticket: number): void {
  const zone = recordOf(state.zones, state.tickets.detectors[ticket])
  if (zone) rankBy(state, ticket, zone)
}

/** Ranks all that wait by where their detectors are now, which may be some frames on from the last refresh. */
export function rankQueue(state: WorldState): void {
  const { tickets } = state
  state.refresh.ranksStale = false
  let zone: Zone | undefined
  for (let p = 0; p < WAITING_PHASES.length; p++) {
    const { items, count } = loosened(tickets, WAITING_PHASES[p])
    for (let i = 0; i < count; i++) {
      if (zone?.eid !== tickets.detectors[items[i]]) zone = recordOf(state.zones, tickets.detectors[items[i]])
      if (zone) rankBy(state, items[i], zone)
    }
  }
}

/** Frees the tickets that waited for a slot and need none any more. */
export function unblock(state: WorldState): void {
  const { tickets, loads } = state
  loads.mayUnblock = false
  const lane = loosened(tickets, BLOCKED)
  for (let i = lane.count - 1; i >= 0; i--) {
    const ticket = lane.items[i]
    const key = tickets.assetKeys[ticket]
    const joins = key !== undefined && loads.shared.has(key)
    if (joins || kindOfRow(state, tickets.rows[ticket]).returns === 'values') moveTo(tickets, ticket, TO_LOAD)
  }
}

/** Whether a queued object must go back to sleep: its region is closing, or its own earlier life still is. */
export function isHeldBack({ rows, regions, abandoned, refresh }: WorldState, row: number): boolean {
  for (let i = 0; i < abandoned.length; i++) {
    const { region, ended, object } = abandoned[i]
    if (!region || ended || object.key !== keyOfRow(rows.keys, row)) continue
    // Without a key, only its place tells it from the others.
    if (object.key === undefined && (object.x !== rows.places[row * 4] || object.y !== rows.places[row * 4 + 1]))
      continue
    // Its old contents still hold their keys. A later refresh queues it again.
    refresh.dirty = true
    return true
  }
  if (!rows.homes[row]) return false
  for (let region = regions.get(rows.homes[row]); region; region = regions.get(region.home)) {
    if (region.closing) return true
  }
  return false
}

/** Deals with the first queued object that has a `load`. Returns whether there was one. */
export function loadNext(state: WorldState): boolean {
  const { tickets, loads, limits } = state
  // Setting an object aside is too small a step to count as one, but too many of them must not overrun the budget.
  for (let setAside = 0; setAside < 64; setAside++) {
    const hasSlot = loads.inFlight < limits.budget.loads
    const ticket = hasSlot ? firstOfBoth(tickets, TO_LOAD, BLOCKED) : firstIn(tickets, TO_LOAD)
    if (!ticket) return setAside > 0
    if (beginLoad(state, ticket)) break
  }
  return true
}

function assetKeyOf(kind: Kind, object: StreamObject): Key | undefined {
  const key = kind.assetKey?.(object)
  return key === undefined || isKey(key) ? key : refuse('the result of assetKey', key, 'a string or a safe integer')
}

function beginLoad(state: WorldState, ticket: number): boolean {
  const { tickets, loads } = state
  const row = tickets.rows[ticket]
  const record = kindOfRow(state, row)
  const kind = record.definition
  if (isHeldBack(state, row)) makeDormant(state, ticket)
  else if (!kind?.load) moveTo(tickets, ticket, TO_SPAWN)
  else if (!kind.assetKey && !canLoadNow(state, record)) moveTo(tickets, ticket, BLOCKED)
  else {
    const object = objectOfRow(state, row)
    let key: Key | undefined
    try {
      key = assetKeyOf(kind, object)
    } catch (error) {
      if (state.rows.tickets[row] === ticket) failTicket(state, ticket, error)
      report(state, error, object)
      return true
    }
    if (state.rows.tickets[row] !== ticket) return true
    const known = key === undefined ? undefined : loads.shared.get(key)
    if (!known && !canLoadNow(state, record)) {
      tickets.assetKeys[ticket] = key
      moveTo(tickets, ticket, BLOCKED)
      return false
    }
    const live = beginLive(state, ticket, object, kind, LOADING)
    if (live.eid) addComponent(state.world, live.eid, Loading)
    if (!live.ticket) return true
    const load = known ?? createLoad(state, key, record, live)
    joinLoad(state, live, load)
    if (!known) tryLoad(state, load)
    return true
  }
  return false
}
