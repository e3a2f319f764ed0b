// Checking objects, and putting them in the table and the tree.

import {
  isCoordinate,
  isKey,
  isSize,
  KEY_RULE,
  type Key,
  type ObjectInput,
  SIZE_RULE,
  spreadSize,
} from '../../core/objects.js'
import { invalidateAround } from '../../kernels/interest/interest.js'
import { insertBoxes } from '../../kernels/spatial/tree-bulk.js'
import { compactPool } from '../../kernels/spatial/tree-store.js'
import { refuse, show } from '../../util/checks.js'
import { misuse } from '../../util/error.js'
import { toJson } from '../../util/json.js'
import { emit } from '../../util/listeners.js'
import { requestRefresh } from '../detectors/state.js'
import { indexOfKey } from './drop.js'
import { takeFreshData } from './fresh-data.js'
import { codeOf, findKey, hashOfCode, indexKey, reserveKeys } from './keys.js'
import { checkKindRoom, findKind, type Kinds, kindIndex } from './kinds.js'
import { placeInTree, recountReach } from './reach.js'
import { shelve } from './shelf.js'
import type { Streaming } from './state.js'
import {
  boxOfObject,
  fillRow,
  hasBit,
  MOVED,
  PERSISTENT,
  RESTORED,
  setBit,
  setValue,
  stretchUp,
  type Table,
  takeRow,
} from './table.js'

const box = new Float64Array(6)
/** From this many on, filling the tree in bulk is the quicker way. */
const BULK = 1024

function refuseField(object: ObjectInput, position: number, field: keyof ObjectInput, rule: string): never {
  refuse(`${field} of object ${position}${isKey(object.key) ? ` (key ${show(object.key)})` : ''}`, object[field], rule)
}

export function checkObject(object: ObjectInput, position: number): void {
  if (typeof object !== 'object' || object === null)
    refuse(`object ${position}`, object, 'an object with kind, x and y')
  const { key, z, size, layer, standsFor } = object
  if (key !== undefined && !isKey(key)) refuseField(object, position, 'key', KEY_RULE)
  if (typeof object.kind !== 'string') refuseField(object, position, 'kind', 'a string')
  if (!isCoordinate(object.x)) refuseField(object, position, 'x', 'a finite number')
  if (!isCoordinate(object.y)) refuseField(object, position, 'y', 'a finite number')
  if (z !== undefined && !isCoordinate(z)) refuseField(object, position, 'z', 'a finite number')
  if (size !== undefined && !isSize(size)) refuseField(object, position, 'size', SIZE_RULE)
  if (typeof (object.persistent ?? false) !== 'boolean') refuseField(object, position, 'persistent', 'true or false')
  if (layer !== undefined && typeof layer !== 'string') refuseField(object, position, 'layer', 'a string')
  if (standsFor !== undefined && !isKey(standsFor))
    refuseField(object, position, 'standsFor', `a region's key: ${KEY_RULE}`)
  if (object.persistent && key === undefined) refuseField(object, position, 'key', 'given for a persistent object')
}

/** The data of a keyed object that will be saved whole must be JSON. */
export function checkData(kinds: Kinds, { key, kind, data, persistent }: ObjectInput): void {
  if (data !== undefined && (persistent || (findKind(kinds, kind)?.definition ?? kinds.wildcard)?.moves))
    toJson(`the data of object ${show(key)}`, data)
}

/** Throws unless the kinds of all these objects fit. It registers none of them. */
export function checkKinds(kinds: Kinds, inputs: readonly ObjectInput[]): void {
  const fresh = new Set<string>()
  for (let i = 0; i < inputs.length; i++) {
    const { kind } = inputs[i]
    if ((i > 0 && kind === inputs[i - 1].kind) || kinds.indices.has(kind)) continue
    fresh.add(kind)
    checkKindRoom(kinds, kind, fresh.size)
  }
}

export function refuseTakenKey(position: number, key: Key, fix: string): never {
  misuse(`object ${position} has the key ${show(key)}, which is taken. ${fix}`)
}

/** Notes a key in `seen`, a hash table of positions and hashes that is far quicker to fill than a Set. Returns whether it was there. */
function isRepeated(seen: Int32Array, inputs: readonly ObjectInput[], position: number, key: Key): boolean {
  const hash = hashOfCode(codeOf(key))
  let at = (hash << 1) & (seen.length - 1)
  for (; seen[at]; at = (at + 2) & (seen.length - 1))
    if (seen[at + 1] === hash && inputs[seen[at] - 1].key === key) return true
  seen[at] = position + 1
  seen[at + 1] = hash
  return false
}

/** Adds all of a batch or, with an error, none. */
export function addBatch(streaming: Streaming, inputs: readonly ObjectInput[]): void {
  const { table, differences } = streaming
  if (!Array.isArray(inputs)) refuse('objects', inputs, 'an array of objects')
  const seen = new Int32Array(8 << (31 - Math.clz32(inputs.length | 1)))
  let meetsSave = differences.destroyed.size > 0
  for (let i = 0; i < inputs.length; i++) {
    checkObject(inputs[i], i)
    const { key } = inputs[i]
    if (key === undefined) continue
    const known = streaming.keys.count > 0 ? indexOfKey(streaming, key) : 0
    if (isRepeated(seen, inputs, i, key) || (known && !hasBit(table, known, RESTORED)))
      refuseTakenKey(i, key, 'Give each its own key, or call removeObject first')
    meetsSave ||= known !== 0
    checkData(table.kinds, inputs[i])
  }
  checkKinds(table.kinds, inputs)
  const fresh = meetsSave ? inputs.filter((input) => !isCovered(streaming, input, 0)) : inputs
  placeObjects(streaming, fresh, (i) => (fresh[i].persistent ? PERSISTENT : 0))
}

/**
 * Whether a change stands over an object that the game or a region adds: its key is destroyed, or its object has moved
 * or was restored by a save. It then goes on the shelf. The caller has refused a key that is simply taken.
 */
export function isCovered(streaming: Streaming, input: ObjectInput, parent: number): boolean {
  const { table, keys, differences } = streaming
  if (input.key === undefined) return false
  const known = findKey(keys, input.key)
  const isKept = known !== 0 && hasBit(table, known, MOVED | PERSISTENT)
  if (!isKept && !differences.destroyed.has(input.key)) return false
  if (isKept) takeFreshData(streaming, known, input)
  if (isKept && !parent) setBit(table, known, RESTORED, false)
  if (!isKept || !input.persistent) shelve(streaming, input, parent)
  return true
}

function enterObject(
  streaming: Streaming,
  index: number,
  input: ObjectInput,
  kind: number,
  bits: number,
  parent: number,
): void {
  fillRow(streaming.table, index, input, kind, bits, parent)
  if (typeof input.key === 'string') setValue(streaming.table.strings, index, input.key)
  indexKey(streaming.keys, index, input.key)
  if (bits & (MOVED | PERSISTENT)) {
    streaming.differences.kept.add(index)
    streaming.parts.records?.noteKept(index, true)
  }
  tellAppeared(streaming, index)
}

/** Tells the parts that an object was added, or that its layer is on again. */
export function tellAppeared({ parts }: Pick<Streaming, 'parts'>, index: number): void {
  parts.standIns?.list(index)
  parts.holds?.noteAppeared(index)
  parts.after?.noteAppeared(index)
  parts.pins?.noteAppeared(index)
  emit(parts.onChanged, index)
}

/** Adds one checked object. */
export function placeObject(streaming: Streaming, input: ObjectInput, bits: number, parent: number): number {
  const kind = kindIndex(streaming.table.kinds, input.kind)
  const index = takeRow(streaming.table)
  enterObject(streaming, index, input, kind, bits, parent)
  requestRefresh(streaming.detectors, placeInTree(streaming, index))
  return index
}

function boxesOf({ settings, kinds }: Table, inputs: readonly ObjectInput[]): Float64Array {
  const { up, flat } = settings
  const boxes = new Float64Array(inputs.length * 6)
  for (let i = 0; i < inputs.length; i++) {
    const { x, y, z = 0, size = 0 } = inputs[i]
    const sides = typeof size === 'number' ? undefined : spreadSize(up, size, 0)
    for (let axis = 0; axis < (flat ? 2 : 3); axis++) {
      const centre = axis === 0 ? x : axis === 1 ? y : z
      const half = (sides ? sides[axis] : (size as number)) / 2
      boxes[i * 6 + axis] = centre - half
      boxes[i * 6 + axis + 3] = centre + half
    }
    if (kinds.hasProps && findKind(kinds, inputs[i].kind)?.ground !== undefined) stretchUp(settings, boxes, i * 6)
  }
  return boxes
}

/** Adds checked objects. */
export function placeObjects(
  streaming: Streaming,
  inputs: readonly ObjectInput[],
  bitsOf: (i: number) => number,
): void {
  const { table, detectors } = streaming
  const { interest } = detectors
  if (inputs.length < BULK) for (let i = 0; i < inputs.length; i++) placeObject(streaming, inputs[i], bitsOf(i), 0)
  else {
    const boxes = boxesOf(table, inputs)
    const indices = new Int32Array(inputs.length)
    const hasDetectors = interest.areas.bySlot.length > 0
    if (inputs[0].key !== undefined) reserveKeys(streaming.keys, inputs.length)
    // Rows are taken along a Z curve, so neighbours lie side by side in the table.
    insertBoxes(interest.tree, boxes, table.end + inputs.length, (i) => {
      indices[i] = takeRow(table)
      return indices[i]
    })
    // They are filled in the caller's order, in which its objects lie in memory.
    for (let i = 0, kind = 0; i < inputs.length; i++) {
      if (i === 0 || inputs[i].kind !== inputs[i - 1].kind) kind = kindIndex(table.kinds, inputs[i].kind)
      enterObject(streaming, indices[i], inputs[i], kind, bitsOf(i), 0)
    }
    for (const index of hasDetectors ? indices.sort() : [])
      recountReach(streaming, index, invalidateAround(interest, boxOfObject(table, index, box), 0), box)
    requestRefresh(detectors, true)
  }
  if (streaming.context.depth === 0) compactPool(interest.tree)
}
