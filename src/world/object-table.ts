// Adding and dropping objects: the rows, the tree and the tickets, kept in step.
import { refuse, show } from '../spatial/checks.js'
import { insertBox, removeBox } from '../spatial/tree-edit.js'
import { repack } from '../spatial/tree-store.js'
import { forgetCell } from './grids.js'
import { toJson } from './json.js'
import { findRow, isKey } from './key-index.js'
import { kindIndex } from './kinds.js'
import {
  boxOfRow,
  CELL,
  createRow,
  freeRow,
  isCoordinate,
  isSize,
  MOVED,
  PERSISTENT,
  RESTORED,
  reserveRows,
  SIZE_RULE,
} from './rows.js'
import type { WorldState } from './state.js'
import { freeTicket } from './tickets.js'
import type { Key, ObjectInput } from './types.js'

const box = new Float64Array(6)
/** A batch this large is a world being filled, after which the tree's spare room is worth giving back. */
const BULK = 10_000

export function checkObject(object: ObjectInput, index: number): void {
  if (typeof object !== 'object' || object === null) refuse(`object ${index}`, object, 'an object with kind, x and y')
  const { key } = object
  const bad = (field: keyof ObjectInput, rule: string): never =>
    refuse(`${field} of object ${index}${isKey(key) ? ` (key ${show(key)})` : ''}`, object[field], rule)
  if (key !== undefined && !isKey(key)) bad('key', 'a string or a safe integer')
  if (typeof object.kind !== 'string') bad('kind', 'a string')
  if (!isCoordinate(object.x)) bad('x', 'a finite number')
  if (!isCoordinate(object.y)) bad('y', 'a finite number')
  if (object.z !== undefined && !isCoordinate(object.z)) bad('z', 'a finite number')
  if (object.size !== undefined && !isSize(object.size)) bad('size', SIZE_RULE)
  if (typeof (object.persistent ?? false) !== 'boolean') bad('persistent', 'true or false')
  if (object.persistent && key === undefined) bad('key', 'given for a persistent object')
}

function checkBatch(state: WorldState, objects: readonly ObjectInput[], home: number): void {
  const { rows, kinds } = state
  // A region that loads again meets those of its objects that outlived it; a game that starts again meets its save.
  const expected = home ? MOVED | PERSISTENT : RESTORED
  const seen = new Set<Key>()
  if (!Array.isArray(objects)) refuse(home ? 'the result of contents' : 'objects', objects, 'an array of objects')
  for (let i = 0; i < objects.length; i++) {
    const object = objects[i]
    checkObject(object, i)
    const kind = kinds.list[kindIndex(state, object.kind)]
    if (object.key === undefined) continue
    const row = findRow(rows.keys, object.key)
    if (seen.has(object.key) || (row && !(rows.flags[row] & expected))) {
      const fix = home ? "Keys are unique across regions: put the region's own in them" : 'Give each its own key'
      throw new Error(`nearlands: object ${i} has the key ${show(object.key)}, which is taken. ${fix}.`)
    }
    seen.add(object.key)
    if (object.persistent || kind.definition?.moves) toJson(`the data of object ${show(object.key)}`, object.data)
  }
}

export function addRow(state: WorldState, object: ObjectInput, flags: number, home: number): number {
  const row = createRow(state.rows, object, kindIndex(state, object.kind), flags, home)
  insertBox(state.tree, row, boxOfRow(state, row, box))
  if (flags & (MOVED | PERSISTENT)) state.keptRows.add(row)
  state.refresh.dirty = true
  return row
}

/** Adds all of a batch or, with an error, none. Returns the rows that now belong to the region `home`, if any. */
export function addBatch(state: WorldState, objects: readonly ObjectInput[], home: number): number[] {
  const { rows } = state
  checkBatch(state, objects, home)
  reserveRows(rows, objects.length)
  const held: number[] = []
  for (const object of objects) {
    if (object.key !== undefined) {
      const known = findRow(rows.keys, object.key)
      if (known && !home) rows.flags[known] &= ~RESTORED
      if (known || state.destroyed.has(object.key)) continue
    }
    if (object.persistent) addRow(state, object, PERSISTENT, 0)
    else if (home) held.push(addRow(state, object, 0, home))
    else addRow(state, object, 0, 0)
  }
  if (objects.length >= BULK && objects.length * 2 > rows.count) repack(state.tree, 1.05, 0)
  return held
}

/** Takes a row out of the world. If it has an entity, the caller ends that. */
export function dropRow(state: WorldState, row: number): void {
  const { rows } = state
  if (rows.tickets[row]) freeTicket(state.tickets, rows.tickets[row])
  rows.tickets[row] = 0
  if (rows.flags[row] & CELL) forgetCell(state, row)
  else removeBox(state.tree, row)
  if (rows.flags[row] & (MOVED | PERSISTENT)) state.keptRows.delete(row)
  freeRow(rows, row)
}

export function makeDormant(state: WorldState, ticket: number): void {
  const row = state.tickets.rows[ticket]
  freeTicket(state.tickets, ticket)
  state.rows.tickets[row] = 0
  if (state.rows.flags[row] & CELL) dropRow(state, row)
}
