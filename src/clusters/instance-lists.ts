// From a walk's stops to a list for each detail level, leaving out dead slots and adding the tail.
import { nearestSquared } from '../spatial/box.js'
import { classifyBox, OUTSIDE, passingBits } from '../spatial/frustum.js'
import { refuse } from '../util/checks.js'
import { appendBits, BATCH, IdList, push, reserve } from '../util/id-list.js'
import { type InstanceStore, isAlive, sortedDead } from './instance-store.js'
import { appendRun, STOP_STRIDE, type Walk, withinLevel } from './tree-walk.js'

function emptyLists({ limits }: Walk, lists: IdList[]): void {
  if (!Array.isArray(lists)) refuse('lists', lists, 'an array, such as [], for the IdList of each detail level')
  // The array may have served a set with more levels.
  for (let level = 0; level < limits.length || level < lists.length; level++) {
    lists[level] ??= new IdList()
    lists[level].count = 0
  }
}

const appendSlotRun = (list: IdList, slot: number): void => appendRun(list, slot, slot + 1)

function listTail(
  store: InstanceStore,
  walk: Walk,
  lists: IdList[],
  append: (list: IdList, slot: number) => void,
): void {
  const tailStart = store.tree.order.length
  for (let slot = tailStart; slot < store.slotCount; slot++) {
    const at = (slot - tailStart) * 6
    if (classifyBox(walk.frustum, store.tailBoxes, at, walk.frustum.mask) === OUTSIDE) continue
    let level = walk.finest
    while (level < walk.coarsest && !withinLevel(walk, store.tailBoxes, slot - tailStart, 1, level)) level++
    if (level < walk.limits.length) append(lists[level], slot)
  }
}

export function listRanges(store: InstanceStore, walk: Walk, lists: IdList[]): IdList[] {
  const { slotStart, slotEnd } = store.tree.nodes
  const { ids: stops, count } = walk.stops
  const dead = sortedDead(store)
  emptyLists(walk, lists)
  let next = 0
  for (let i = 0; i < count; i += STOP_STRIDE) {
    const list = lists[stops[i + 2]]
    const end = slotEnd[stops[i]]
    let start = slotStart[stops[i]]
    for (; next < dead.count && dead.ids[next] < end; next++) {
      if (dead.ids[next] > start) appendRun(list, start, dead.ids[next])
      start = Math.max(start, dead.ids[next] + 1)
    }
    if (start < end) appendRun(list, start, end)
  }
  listTail(store, walk, lists, appendSlotRun)
  return lists
}

function appendSlots(list: IdList, start: number, end: number): void {
  const out = reserve(list, list.count + end - start)
  let at = list.count
  let slot = start
  // Four at a time, since the loop costs more than the stores.
  for (; ((slot + 4) | 0) <= end; slot = (slot + 4) | 0, at = (at + 4) | 0) {
    out[at] = slot
    out[(at + 1) | 0] = (slot + 1) | 0
    out[(at + 2) | 0] = (slot + 2) | 0
    out[(at + 3) | 0] = (slot + 3) | 0
  }
  while (slot < end) out[at++] = slot++
  list.count = at
}

/** Hands the boxes of `bits` out to their levels: those within one level's limit, then the next's. */
function listByLevel(
  walk: Walk,
  boxes: Float64Array,
  first: number,
  bits: number,
  finest: number,
  coarsest: number,
  lists: IdList[],
): void {
  const length = 32 - Math.clz32(bits)
  for (let level = finest, left = bits; left !== 0 && level < walk.limits.length; level++) {
    const taken = level < coarsest ? left & withinLevel(walk, boxes, first, length, level) : left
    const list = lists[level]
    list.count = appendBits(taken, first, reserve(list, list.count + length), list.count)
    left ^= taken
  }
}

export function listSlots(store: InstanceStore, walk: Walk, lists: IdList[]): IdList[] {
  const { boxes } = store.tree
  const { slotStart, slotEnd } = store.tree.nodes
  const { ids: stops, count } = walk.stops
  const anyDead = store.dead.count > 0
  emptyLists(walk, lists)
  for (let i = 0; i < count; i += STOP_STRIDE) {
    const start = slotStart[stops[i] | 0]
    const end = slotEnd[stops[i] | 0]
    const mask = stops[i + 1] | 0
    const finest = stops[i + 2] | 0
    const coarsest = stops[i + 3] | 0
    if (mask === 0 && finest === coarsest && !anyDead) appendSlots(lists[finest], start, end)
    else {
      for (let first = start; first < end; first += BATCH) {
        const length = Math.min(end - first, BATCH)
        let bits = passingBits(walk.frustum, boxes, first, length, mask, 0)
        for (let k = 0; anyDead && k < length; k++) bits &= ~(+!isAlive(store, first + k) << k)
        listByLevel(walk, boxes, first, bits, finest, coarsest, lists)
      }
    }
  }
  listTail(store, walk, lists, push)
  return lists
}

function collectNear(store: InstanceStore, node: number, sphere: Float64Array, hits: IdList): void {
  const { nodes, boxes } = store.tree
  if (nearestSquared(nodes.boxes, node * 6, sphere) > sphere[3]) return
  for (let child = nodes.childStart[node]; child < nodes.childEnd[node]; child++)
    collectNear(store, child, sphere, hits)
  for (let slot = nodes.slotStart[node]; nodes.childEnd[node] === 0 && slot < nodes.slotEnd[node]; slot++) {
    if (nearestSquared(boxes, slot * 6, sphere) <= sphere[3] && isAlive(store, slot)) push(hits, store.order[slot])
  }
}

/** `sphere` is x, y, z and the radius squared. */
export function listNear(store: InstanceStore, sphere: Float64Array, hits: IdList): IdList {
  const tailStart = store.tree.order.length
  hits.count = 0
  if (tailStart > 0) collectNear(store, 0, sphere, hits)
  for (let slot = tailStart; slot < store.slotCount; slot++) {
    if (nearestSquared(store.tailBoxes, (slot - tailStart) * 6, sphere) <= sphere[3]) push(hits, store.order[slot])
  }
  return hits
}
