// The single steps that spawnDespawn repeats within its budget.
import { addComponent, removeComponent } from 'bitecs'
import { Loading, Spawned } from '../../components/tags.js'
import { show } from '../spatial/checks.js'
import { boundSpawned } from './bounds.js'
import { addToSet } from './entity-set.js'
import { type KindRecord, kindOfRow } from './kinds.js'
import { abandonedIn, beginLive, endLive, failTicket, type Live, type Region, staysHome } from './lives.js'
import { followMover } from './movers.js'
import { addBatch, makeDormant } from './object-table.js'
import { isHeldBack } from './queue.js'
import { objectOfRow } from './rows.js'
import { report, reportRejection, type WorldState } from './state.js'
import { EVICTED, firstIn, firstOfBoth, moveTo, READY, SPAWNED, TO_LOAD, TO_SPAWN } from './tickets.js'

/** Spawns the first object that can spawn. Returns whether there was one. */
export function spawnNext(state: WorldState): boolean {
  const { tickets } = state
  for (;;) {
    const ticket = firstOfBoth(tickets, READY, TO_SPAWN)
    if (!ticket) return false
    const row = tickets.rows[ticket]
    const record = kindOfRow(state, row)
    const live = tickets.lives[ticket]
    if (isHeldBack(state, row)) {
      if (live) endLive(state, live)
      else makeDormant(state, ticket)
    } else if (live) {
      moveTo(tickets, ticket, SPAWNED)
      spawn(state, live)
      return true
    } else if (!record.definition) failUndefined(state, ticket, record)
    else if (record.definition.load) moveTo(tickets, ticket, TO_LOAD)
    else {
      spawn(state, beginLive(state, ticket, objectOfRow(state, row), record.definition, SPAWNED))
      return true
    }
  }
}

function failUndefined(state: WorldState, ticket: number, record: KindRecord): void {
  const reported = record.missing
  record.missing ??= new Error(
    `nearlands: kind ${show(record.name)} has no definition. Call defineKind for it, or for '*'.`,
  )
  failTicket(state, ticket, record.missing)
  if (!reported) report(state, record.missing, objectOfRow(state, state.tickets.rows[ticket]))
}

function place({ world, settings }: WorldState, live: Live): void {
  const { position } = settings
  const { eid, object } = live
  // The component comes first: the game may grow its store when it sees it added.
  addComponent(world, eid, position)
  if (ArrayBuffer.isView(position.x) && eid >= position.x.length) {
    throw new Error(
      `nearlands: entity ${eid} is past the end of the position store, whose length is ${position.x.length}. ` +
        'Make the store longer, or the detectors or the cache smaller.',
    )
  }
  position.x[eid] = object.x
  position.y[eid] = object.y
  if (position.z) position.z[eid] = object.z
  if (live.kind.moves) live.seenAt = [position.x[eid], position.y[eid], position.z ? position.z[eid] : object.z]
}

const isWhole = (live: Live): boolean => live.eid !== 0 && live.ticket !== 0

function spawn(state: WorldState, live: Live): void {
  const { world } = state
  const { object, kind } = live
  let failure: { error: unknown } | undefined
  live.spawning = state.hasSpawned = true
  try {
    if (isWhole(live) && live.load) removeComponent(world, live.eid, Loading)
    if (isWhole(live)) place(state, live)
    if (isWhole(live)) {
      const saved = object.key !== undefined && state.saved.size > 0 ? state.saved.get(object.key) : undefined
      const result = kind.spawn(live.eid, object, live.load?.asset, saved === undefined ? undefined : JSON.parse(saved))
      reportRejection(state, result, object)
      live.spawned = true
    }
    if (isWhole(live) && kind.contents) openRegion(state, live)
    if (isWhole(live) && kind.moves) {
      addToSet(state.movers, live.eid)
      followMover(state, live)
    }
    if (isWhole(live)) boundSpawned(state, live)
    if (isWhole(live)) addComponent(world, live.eid, Spawned)
  } catch (error) {
    failure = { error }
  }
  live.spawning = false
  if (failure || !isWhole(live)) endLive(state, live, failure)
  if (failure) report(state, failure.error, object)
}

function openRegion(state: WorldState, live: Live): void {
  const objects = live.kind.contents?.(live.load?.asset, live.object)
  if (!isWhole(live)) return
  const id = state.nextRegion++
  const rows = addBatch(state, objects ?? [], id)
  live.region = { id, rows, home: state.rows.homes[state.tickets.rows[live.ticket]], closing: false, cursor: 0 }
  state.regions.set(id, live.region)
  if (objects?.length) state.refresh.urgent = true
}

/** The object that must go before its region can, if there is one. */
function innermost(state: WorldState, region: Region | undefined): Live | undefined {
  if (!region) return undefined
  for (let left = region.rows.length; left > 0; left--) {
    const row = region.rows[region.cursor]
    const live = staysHome(state, row, region) ? state.tickets.lives[state.rows.tickets[row]] : undefined
    if (live?.spawned) return innermost(state, live.region) ?? live
    region.cursor = (region.cursor + 1) % region.rows.length
  }
  const inner = abandonedIn(state, region)
  return inner && (innermost(state, inner.region) ?? inner)
}

/** Lets go of what entities that the game removed still hold, except regions with contents left to despawn. */
export function endAbandoned(state: WorldState): void {
  const { abandoned } = state
  let kept = 0
  for (let i = 0; i < abandoned.length; i++) {
    const live = abandoned[i]
    if (!live.ended && innermost(state, live.region)) abandoned[kept++] = live
    else endLive(state, live)
  }
  abandoned.length = kept
}

/** Despawns one object. A region's contents go one by one before it, so that they count against the budget. */
export function despawnNext(state: WorldState): boolean {
  if (state.abandoned.length > 0) endAbandoned(state)
  const live = state.abandoned.at(0) ?? state.tickets.lives[firstIn(state.tickets, EVICTED)]
  if (!live) return false
  if (live.region) live.region.closing = true
  endLive(state, innermost(state, live.region) ?? live)
  return true
}
