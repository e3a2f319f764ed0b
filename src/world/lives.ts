// The time that an object spends as an entity, and how that ends.
import { addComponent, addEntity, removeEntity } from 'bitecs'
import { growStore } from '../../components/store.js'
import { StreamState } from '../../components/stream-flag.js'
import { withRoom } from '../spatial/arrays.js'
import { show } from '../spatial/checks.js'
import { watch } from './entities.js'
import { addToSet, removeFromSet } from './entity-set.js'
import { toJson } from './json.js'
import { type Load, leaveLoad } from './loads.js'
import { followMover } from './movers.js'
import { dropRow, makeDormant } from './object-table.js'
import { report, reportRejection, type WorldState } from './state.js'
import { CACHED, clearLive, FAILED, moveTo, REMOVED } from './tickets.js'
import type { Kind, StreamObject } from './types.js'

export interface Region {
  readonly id: number
  /** Its contents. A row still belongs here only if its home is `id`. */
  readonly rows: number[]
  /** The region that holds this one, or 0. */
  home: number
  /** Its contents are being despawned, and no more may spawn. */
  closing: boolean
  /** Where the search for spawned contents goes on. */
  cursor: number
}

/** A hook can take away the ticket or the entity at any time, so code that runs one checks both again afterwards. */
export interface Live {
  ticket: number
  eid: number
  readonly object: StreamObject
  readonly kind: Kind
  load: Load | undefined
  region: Region | undefined
  /** A mover's position when last looked at, as the game's store rounds it. */
  seenAt: number[] | undefined
  /** `spawn` has returned, so one `despawn` is owed. */
  spawned: boolean
  spawning: boolean
  saving: boolean
  /** Removed or destroyed: nothing is saved for it. */
  forgotten: boolean
  ended: boolean
}

export function beginLive(state: WorldState, ticket: number, object: StreamObject, kind: Kind, phase: number): Live {
  const { world, tickets, lives } = state
  const eid = addEntity(world)
  const live: Live = {
    ticket,
    eid,
    object,
    kind,
    load: undefined,
    region: undefined,
    seenAt: undefined,
    spawned: false,
    spawning: false,
    saving: false,
    forgotten: false,
    ended: false,
  }
  // Filling the gap keeps the array dense, and so fast.
  while (lives.length < eid) lives.push(undefined)
  lives[eid] = tickets.lives[ticket] = live
  tickets.eids[ticket] = eid
  if (eid >= tickets.rowsByEntity.length) tickets.rowsByEntity = withRoom(tickets.rowsByEntity, eid + 1)
  tickets.rowsByEntity[eid] = tickets.rows[ticket]
  moveTo(tickets, ticket, phase)
  addComponent(world, eid, state.components.StreamFlag)
  return live
}

export function runSave(state: WorldState, live: Live): void {
  const { key } = live.object
  if (!live.kind.save || key === undefined || !live.spawned || !live.eid || live.saving || live.forgotten) return
  live.saving = true
  try {
    const value = live.kind.save(live.eid, live.object)
    if (value === undefined) state.saved.delete(key)
    else if (!live.forgotten) state.saved.set(key, toJson(`what save returned for ${show(key)}`, value))
  } catch (error) {
    report(state, error, live.object)
  }
  live.saving = false
}

/** Whether a row still goes with its region; a mover that has just left home does not. */
export function staysHome(state: WorldState, row: number, region: Region): boolean {
  if (state.rows.homes[row] !== region.id) return false
  const live = state.tickets.lives[state.rows.tickets[row]]
  if (live) followMover(state, live)
  return state.rows.homes[row] === region.id
}

/** An inner region whose entity the game removed. No row leads to it any more, but it still has contents. */
export function abandonedIn({ abandoned }: WorldState, region: Region): Live | undefined {
  for (let i = 0; i < abandoned.length; i++) {
    const live = abandoned[i]
    if (live.region?.home === region.id && !live.ended && !live.spawning) return live
  }
  return undefined
}

function takeOutContents(state: WorldState, region: Region): void {
  for (const row of region.rows) {
    if (!staysHome(state, row, region)) continue
    const live = state.tickets.lives[state.rows.tickets[row]]
    if (live) endLive(state, live)
    if (state.rows.homes[row] === region.id) dropRow(state, row)
  }
  for (let inner = abandonedIn(state, region); inner; inner = abandonedIn(state, region)) endLive(state, inner)
  state.regions.delete(region.id)
}

/**
 * Takes out the contents, saves, despawns, removes the entity and lets go of the asset. The object is then dormant, or
 * failed if a `failure` is given. While its `spawn` hook runs this does nothing: the spawner calls it again.
 */
export function endLive(state: WorldState, live: Live, failure?: { error: unknown }): void {
  if (live.ended || live.spawning) return
  live.ended = true
  if (live.region) takeOutContents(state, live.region)
  runSave(state, live)
  followMover(state, live)
  live.seenAt = undefined
  // Cleared first, so that a saveState inside the hook does not save what is half torn down.
  const owed = live.spawned
  live.spawned = false
  try {
    if (owed && live.eid) reportRejection(state, live.kind.despawn?.(live.eid, live.object), live.object)
  } catch (error) {
    report(state, error, live.object)
  }
  if (live.ticket && failure) failTicket(state, live.ticket, failure.error)
  else if (live.ticket) makeDormant(state, live.ticket)
  leaveLoad(state, live)
  if (live.eid) removeEntity(state.world, live.eid)
}

export function failTicket({ tickets }: WorldState, ticket: number, error: unknown): void {
  clearLive(tickets, ticket)
  tickets.errors[ticket] = error
  moveTo(tickets, ticket, FAILED)
}

function entityGone(state: WorldState, eid: number): void {
  const { tickets } = state
  removeFromSet(state.flagged, eid)
  removeFromSet(state.movers, eid)
  const live = eid < state.lives.length ? state.lives[eid] : undefined
  if (!live) return
  followMover(state, live)
  const { ticket } = live
  state.lives[eid] = undefined
  live.eid = tickets.eids[ticket] = tickets.rowsByEntity[eid] = 0
  if (live.ended) return
  // The game removed it. That stands for its despawn; the rest waits for spawnDespawn, where hooks may run.
  state.abandoned.push(live)
  if (live.region) live.region.closing = true
  if (!ticket) return
  if (tickets.phases[ticket] >= CACHED) makeDormant(state, ticket)
  else {
    clearLive(tickets, ticket)
    tickets.stamps[ticket] = state.components.StreamFlag.state[eid] === StreamState.New ? state.refresh.stamp : 0
    moveTo(tickets, ticket, REMOVED)
  }
}

export function observeStreamFlags(state: WorldState): void {
  const { StreamFlag } = state.components
  const added = (eid: number): void => {
    if (eid >= StreamFlag.state.length) growStore(StreamFlag, eid)
    StreamFlag.state[eid] = StreamState.Old
    StreamFlag.weight[eid] = 0
    addToSet(state.flagged, eid)
  }
  watch(state, StreamFlag, added, (eid) => entityGone(state, eid))
}
