import { withRoom } from './arrays.js'

/** A reusable result. A query overwrites it and may replace `ids`; only the first `count` entries mean anything. */
export class IdList {
  ids: Uint32Array = new Uint32Array(16)
  count = 0
}

/** Makes room for `length` ids in all, keeping those already there. */
export function reserve(list: IdList, length: number): Uint32Array {
  if (length > list.ids.length) list.ids = withRoom(list.ids, length)
  return list.ids
}

export function push(list: IdList, id: number): void {
  reserve(list, list.count + 1)[list.count++] = id
}

export function copyList(from: IdList, to: IdList): IdList {
  const ids = reserve(to, from.count)
  for (let i = 0; i < from.count; i++) ids[i] = from.ids[i]
  to.count = from.count
  return to
}
