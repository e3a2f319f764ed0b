// A binary heap of whole numbers, the one with the least key first.
import { resized } from './arrays.js'

export interface Heap {
  keys: Float64Array
  items: Int32Array
  count: number
}

export const createHeap = (): Heap => ({ keys: new Float64Array(256), items: new Int32Array(256), count: 0 })

/** Write the item's key to `keys[count]` first: passing it would box it. */
export function addToHeap(heap: Heap, item: number): void {
  const { keys, items } = heap
  const key = keys[heap.count]
  let at = heap.count++
  for (let parent = (at - 1) >> 1; at > 0 && keys[parent] > key; parent = (at - 1) >> 1) {
    keys[at] = keys[parent]
    items[at] = items[parent]
    at = parent
  }
  keys[at] = key
  items[at] = item
  if (heap.count < keys.length) return
  heap.keys = resized(keys, heap.count * 2)
  heap.items = resized(items, heap.count * 2)
}

export function takeFromHeap(heap: Heap): number {
  const { keys, items } = heap
  const first = items[0]
  const count = --heap.count
  const key = keys[count]
  let at = 0
  for (let child = 1; child < count; child = at * 2 + 1) {
    if (child + 1 < count && keys[child + 1] < keys[child]) child++
    if (keys[child] >= key) break
    keys[at] = keys[child]
    items[at] = items[child]
    at = child
  }
  keys[at] = key
  items[at] = items[count]
  return first
}
