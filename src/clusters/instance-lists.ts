// From a walk's stops to a list for each detail level, leaving out dead slots and adding the tail.
import { nearestSquared } from '../spatial/box.js'
import { refuse } from '../spatial/checks.js'
import { appendPassing, classifyBox, OUTSIDE } from '../spatial/frustum.js'
import { IdList, push, reserve } from '../spatial/id-list.js'
import { type InstanceStore, isAlive, sortedDead } from './instance-store.js'
import { appendRun, levelOfBox, STOP_STRIDE, type Walk } from './tree-walk.js'

const passing = new IdList()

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
    const level = levelOfBox(walk, store.tailBoxes, at, walk.finest, walk.coarsest)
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

export function listSlots(store: InstanceStore, walk: Walk, lists: IdList[]): IdList[] {
  const { boxes } = store.tree
  const { slotStart, slotEnd } = store.tree.nodes
  const { ids: stops, count } = walk.stops
  const anyDead = store.dead.count > 0
  emptyLists(walk, lists)
  for (let i = 0; i < count; i += STOP_STRIDE) {
    const start = slotStart[stops[i]]
    const end = slotEnd[stops[i]]
    const mask = stops[i + 1] | 0
    const finest = stops[i + 2] | 0
    const coarsest = stops[i + 3] | 0
    if (finest === coarsest && !anyDead) {
      const list = lists[finest]
      list.count = appendPassing(
        walk.frustum,
        boxes,
        start,
        end,
        mask,
        reserve(list, list.count + end - start),
        list.count,
      )
      continue
    }
    const slots = reserve(passing, end - start)
    const found = appendPassing(walk.frustum, boxes, start, end, mask, slots, 0)
    for (let k = 0; k < found; k++) {
      const slot = slots[k] | 0
      const level = levelOfBox(walk, boxes, slot * 6, finest, coarsest)
      if (level < walk.limits.length && (!anyDead || isAlive(store, slot))) push(lists[level], slot)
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
