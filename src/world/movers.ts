import { moveBox } from '../spatial/tree-edit.js'
import type { Live } from './lives.js'
import { boxOfRow, CELL, isCoordinate, MOVED } from './rows.js'
import type { WorldState } from './state.js'

const box = new Float64Array(6)

/** Moves a mover's row to where its entity is. Once it has moved, a keyed one no longer goes with its region. */
export function followMover(state: WorldState, live: Live): void {
  const { seenAt, eid, object } = live
  if (!seenAt || !eid || !live.ticket) return
  const { rows } = state
  const { position } = state.settings
  const x = position.x[eid]
  const y = position.y[eid]
  const z = position.z ? position.z[eid] : object.z
  if (x === seenAt[0] && y === seenAt[1] && z === seenAt[2]) return
  const row = state.tickets.rows[live.ticket]
  if (!isCoordinate(x) || !isCoordinate(y) || !isCoordinate(z) || rows.flags[row] & CELL) return
  const place: { x: number; y: number; z: number } = object
  place.x = seenAt[0] = rows.places[row * 4] = x
  place.y = seenAt[1] = rows.places[row * 4 + 1] = y
  place.z = seenAt[2] = rows.places[row * 4 + 2] = z
  moveBox(state.tree, row, boxOfRow(state, row, box))
  state.refresh.dirty = true
  if (object.key === undefined || rows.flags[row] & MOVED) return
  rows.flags[row] |= MOVED
  rows.homes[row] = 0
  if (live.region) live.region.home = 0
  state.keptRows.add(row)
}
