// An object that has moved is saved whole. When the map names it again, it takes its data and its layer from there, so
// that a corrected map reaches it.

import type { Key, ObjectInput } from '../../core/objects.js'
import { emit } from '../../util/listeners.js'
import { markDirty } from './reach.js'
import { isMarked, OWES_DESPAWN } from './requests.js'
import type { Streaming } from './state.js'
import { describeObject, hasBit, PERSISTENT, requestOf, setValue, valueIn } from './table.js'

/** Data that is no JSON cannot be compared, and was never in a save. */
export function isSameData(a: unknown, b: unknown): boolean {
  try {
    return a === b || JSON.stringify(a) === JSON.stringify(b)
  } catch {
    return true
  }
}

export function takeFreshData(streaming: Streaming, index: number, input: ObjectInput): void {
  const { table, requests, queue } = streaming
  if (hasBit(table, index, PERSISTENT)) return
  const request = requestOf(table, index)
  const isSame = isSameData(valueIn(table.data, index), input.data)
  setValue(table.data, index, input.data)
  setValue(table.layers, index, input.layer)
  const object = requests.objects[request]
  if (object?.layer !== undefined) Object.assign(object, { layer: input.layer })
  if (object) Object.assign(object, describeObject(table, index))
  if (!isSame && isMarked(requests, request, OWES_DESPAWN)) queue.outdated.push(input.key as Key)
  if (!isSame) streaming.parts.records?.noteKept(index, false)
  emit(streaming.parts.onChanged, index)
  markDirty(streaming, index)
}
