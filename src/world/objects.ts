import type { World } from 'bitecs'
import { refuse } from '../spatial/checks.js'
import { withHooks } from './calls.js'
import { findRow, isKey } from './key-index.js'
import { endLive } from './lives.js'
import { addBatch, dropRow } from './object-table.js'
import { stateOf, type WorldState } from './state.js'
import type { Key, ObjectInput, StreamObject } from './types.js'

/** Adds dormant objects. A bad batch throws and adds nothing. */
export function addObjects(world: World, objects: readonly ObjectInput[]): void {
  addBatch(stateOf(world), objects, 0)
}

export function rowOfKey(state: WorldState, key: Key): number {
  if (!isKey(key)) refuse('key', key, 'a string or a safe integer')
  return findRow(state.rows.keys, key)
}

/** Despawns a row's object at once, without saving it, and drops the row. */
export function expel(state: WorldState, row: number): void {
  const live = state.tickets.lives[state.rows.tickets[row]]
  dropRow(state, row)
  state.refresh.dirty = true
  if (!live) return
  live.forgotten = true
  endLive(state, live)
}

function forget(state: WorldState, key: Key, forGood: boolean): boolean {
  const row = rowOfKey(state, key)
  state.saved.delete(key)
  if (forGood) state.destroyed.add(key)
  else if (state.destroyed.delete(key)) state.refresh.dirty = true
  if (row) withHooks(state, () => expel(state, row))
  return row !== 0
}

/** Despawns an object now and for good: adding its key again is skipped. Returns whether the world held it. */
export function destroyObject(world: World, key: Key): boolean {
  return forget(stateOf(world), key, true)
}

/** Despawns an object now and forgets all about its key, even that it was destroyed. Returns whether the world held it. */
export function removeObject(world: World, key: Key): boolean {
  return forget(stateOf(world), key, false)
}

/** The object behind a streamed entity. */
export function objectOf<Data = unknown>(world: World, eid: number): StreamObject<Data> | undefined {
  return stateOf(world).lives[eid]?.object as StreamObject<Data> | undefined
}

/** An object's entity, which exists from the start of its load. */
export function entityOf(world: World, key: Key): number | undefined {
  const state = stateOf(world)
  return state.tickets.eids[state.rows.tickets[rowOfKey(state, key)]] || undefined
}
