// Many boxes at once. They are dealt down the tree by counting, a level at a time, so each is stored only once.
import { withRoom } from '../util/arrays.js'
import { copyBox, widenBox } from './box.js'
import { createChild, growRoot, splitNode } from './tree-edit.js'
import { COUNT, NODE_STRIDE, ROOT, reserveSlots, SPLIT, START, type TreeStore } from './tree-store.js'

interface Batch {
  readonly store: TreeStore
  readonly ids: Uint32Array
  readonly boxes: Float64Array
  /** Scratch, by position: the child that a box goes to, or the fanout if it stays. */
  readonly buckets: Uint8Array
}

const box = new Float64Array(6)

function append({ store, ids, boxes }: Batch, node: number, order: Uint32Array, start: number, end: number): void {
  const at = node * NODE_STRIDE
  const count = store.nodes[at + COUNT]
  reserveSlots(store, node, count + end - start)
  const first = store.nodes[at + START] + count
  for (let i = start, slot = first; i < end; i++, slot++) {
    const id = ids[order[i]]
    copyBox(store.boxes, slot * 6, boxes, order[i] * 6)
    store.ids[slot] = id
    store.places[id * 2] = node
    store.places[id * 2 + 1] = count + i - start
  }
  store.nodes[at + COUNT] += end - start
  widenBox(store.nodeBoxes, node * 6, store.boxes, first * 6, end - start)
  store.onChange?.(node, true)
}

/** Fills `buckets`, and returns how many go to each. */
function sortOut({ store, boxes, buckets }: Batch, node: number, order: Uint32Array, start: number, end: number) {
  const { cells, fanout } = store
  const counts = new Int32Array(fanout + 1)
  const v = store.axes[1]
  const half = cells[node * 4 + 3]
  // Doubled, to compare with the sum of a box's ends.
  const middleU = cells[node * 4] * 2
  const middleV = cells[node * 4 + v] * 2
  const middleZ = cells[node * 4 + 2] * 2
  for (let i = start; i < end; i++) {
    const at = Math.imul(order[i], 6)
    let bucket = +(boxes[at] + boxes[at + 3] >= middleU) | (+(boxes[at + v] + boxes[at + v + 3] >= middleV) << 1)
    if (fanout === 8)
      bucket = boxes[at + 5] - boxes[at + 2] > half ? 8 : bucket | (+(boxes[at + 2] + boxes[at + 5] >= middleZ) << 2)
    if (boxes[at + 3] - boxes[at] > half || boxes[at + v + 3] - boxes[at + v] > half) bucket = fanout
    buckets[i] = bucket
    counts[bucket]++
  }
  return counts
}

/** `order` lists the boxes from `start` to `end`; `spare` takes them sorted, and the two swap roles at each level. */
function deal(batch: Batch, node: number, order: Uint32Array, spare: Uint32Array, start: number, end: number): void {
  const { store, buckets } = batch
  const { fanout } = store
  splitNode(store, node, end - start)
  if (!store.nodes[node * NODE_STRIDE + SPLIT]) {
    append(batch, node, order, start, end)
    return
  }
  const cursors = sortOut(batch, node, order, start, end)
  for (let bucket = 0, next = start; bucket <= fanout; bucket++) {
    const count = cursors[bucket]
    cursors[bucket] = next
    next += count
  }
  for (let i = start; i < end; i++) spare[cursors[buckets[i]]++] = order[i]
  if (cursors[fanout - 1] < end) append(batch, node, spare, cursors[fanout - 1], end)
  for (let bucket = 0, from = start; bucket < fanout; from = cursors[bucket++]) {
    if (from === cursors[bucket]) continue
    const child = store.children[node * fanout + bucket] || createChild(store, node, bucket)
    deal(batch, child, spare, order, from, cursors[bucket])
    widenBox(store.nodeBoxes, node * 6, store.nodeBoxes, child * 6, 1)
  }
}

/** Inserts one checked box for each id. None of the ids is in the tree yet. */
export function insertBoxes(store: TreeStore, ids: Uint32Array, boxes: Float64Array): void {
  const count = ids.length
  const order = new Uint32Array(count)
  let [highest, furthest] = [0, 0]
  for (let i = 0; i < count; i++) {
    order[i] = i
    if (ids[i] > highest) highest = ids[i]
    for (let k = 0; k < store.axes.length; k++) {
      const at = i * 6 + store.axes[k]
      const centre = Math.abs(boxes[at] * 0.5 + boxes[at + 3] * 0.5)
      if (centre > furthest) furthest = centre
    }
  }
  if (count === 0) return
  store.places = withRoom(store.places, highest * 2 + 2)
  growRoot(store, box.fill(furthest))
  deal({ store, ids, boxes, buckets: new Uint8Array(count) }, ROOT, order, new Uint32Array(count), 0, count)
  store.size += count
}
