import { boxContains, boxesTouch, furthestSquared, nearestSquared } from './box.js'
import { appendPassing, classifyBox, type Frustum, OUTSIDE } from './frustum.js'
import { type IdList, reserve } from './id-list.js'
import { tighten } from './tree-edit.js'
import { CHILD_COUNT, COUNT, NODE_STRIDE, ROOT, START, type TreeStore } from './tree-store.js'

/** Readies the tree and the list for a query, and says whether there is anything to find. */
export function beginQuery(store: TreeStore, hits: IdList): boolean {
  hits.count = 0
  tighten(store, ROOT)
  return store.size > 0
}

function collectAll(store: TreeStore, node: number, hits: IdList): void {
  const { nodes, ids, children, fanout } = store
  const start = nodes[node * NODE_STRIDE + START]
  const length = nodes[node * NODE_STRIDE + COUNT]
  const count = hits.count
  const out = reserve(hits, count + length)
  for (let i = 0; i < length; i++) out[count + i] = ids[start + i]
  hits.count = count + length
  if (!nodes[node * NODE_STRIDE + CHILD_COUNT]) return
  for (let c = node * fanout; c < (node + 1) * fanout; c++) if (children[c]) collectAll(store, children[c], hits)
}

/** Appends the node's own objects that touch the box. Only those faces of the box that cut the node need testing. */
function appendTouching(store: TreeStore, node: number, box: Float64Array, hits: IdList): void {
  const { nodes, nodeBoxes, boxes, ids } = store
  const start = nodes[node * NODE_STRIDE + START]
  const end = start + nodes[node * NODE_STRIDE + COUNT]
  let count = hits.count
  const out = reserve(hits, count + end - start)
  let cuts = 0
  for (let axis = 0; axis < 3; axis++) {
    cuts |=
      (+(nodeBoxes[node * 6 + axis + 3] > box[axis + 3]) << axis) |
      (+(nodeBoxes[node * 6 + axis] < box[axis]) << (axis + 3))
  }
  if (cuts !== 0 && (cuts & (cuts - 1)) === 0) {
    // One face, as nearly always. Whether a box is kept is a coin toss, so the loop adds the outcome instead of branching.
    const field = 31 - Math.clz32(cuts)
    const sign = field < 3 ? 1 : -1
    const limit = box[(field + 3) % 6] * sign
    for (let slot = start, at = start * 6 + field; slot < end; slot++, at += 6) {
      out[count] = ids[slot]
      count += +(boxes[at] * sign <= limit)
    }
  } else for (let slot = start; slot < end; slot++) if (boxesTouch(boxes, slot * 6, box)) out[count++] = ids[slot]
  hits.count = count
}

function collectInBox(store: TreeStore, node: number, box: Float64Array, hits: IdList): void {
  const { nodes, nodeBoxes, children, fanout } = store
  if (nodes[node * NODE_STRIDE + COUNT]) appendTouching(store, node, box, hits)
  if (!nodes[node * NODE_STRIDE + CHILD_COUNT]) return
  for (let c = node * fanout; c < (node + 1) * fanout; c++) {
    const child = children[c]
    if (!child || !boxesTouch(nodeBoxes, child * 6, box)) continue
    if (boxContains(box, 0, nodeBoxes, child * 6)) collectAll(store, child, hits)
    else collectInBox(store, child, box, hits)
  }
}

/** `sphere` is x, y, z and the radius squared. */
function collectInSphere(store: TreeStore, node: number, sphere: Float64Array, hits: IdList): void {
  const { nodes, nodeBoxes, boxes, ids, children, fanout } = store
  if (nearestSquared(nodeBoxes, node * 6, sphere) > sphere[3]) return
  if (furthestSquared(nodeBoxes, node * 6, sphere) < sphere[3]) {
    collectAll(store, node, hits)
    return
  }
  const start = nodes[node * NODE_STRIDE + START]
  const end = start + nodes[node * NODE_STRIDE + COUNT]
  const out = reserve(hits, hits.count + end - start)
  for (let slot = start; slot < end; slot++) {
    out[hits.count] = ids[slot]
    hits.count += +(nearestSquared(boxes, slot * 6, sphere) <= sphere[3])
  }
  for (let c = node * fanout; c < (node + 1) * fanout; c++) {
    if (children[c]) collectInSphere(store, children[c], sphere, hits)
  }
}

function collectInView(store: TreeStore, node: number, frustum: Frustum, planes: number, hits: IdList): void {
  const { nodes, ids, children, fanout } = store
  const mask = classifyBox(frustum, store.nodeBoxes, node * 6, planes)
  if (mask === OUTSIDE) return
  if (mask === 0) {
    collectAll(store, node, hits)
    return
  }
  const start = nodes[node * NODE_STRIDE + START]
  const end = start + nodes[node * NODE_STRIDE + COUNT]
  const out = reserve(hits, hits.count + end - start)
  const count = appendPassing(frustum, store.boxes, start, end, mask, out, hits.count)
  for (let i = hits.count; i < count; i++) out[i] = ids[out[i]]
  hits.count = count
  for (let c = node * fanout; c < (node + 1) * fanout; c++) {
    if (children[c]) collectInView(store, children[c], frustum, mask, hits)
  }
}

export function findInBox(store: TreeStore, box: Float64Array, hits: IdList): IdList {
  if (beginQuery(store, hits)) collectInBox(store, ROOT, box, hits)
  return hits
}

export function findInSphere(store: TreeStore, sphere: Float64Array, hits: IdList): IdList {
  if (beginQuery(store, hits)) collectInSphere(store, ROOT, sphere, hits)
  return hits
}

export function findInView(store: TreeStore, frustum: Frustum, hits: IdList): IdList {
  if (beginQuery(store, hits)) collectInView(store, ROOT, frustum, frustum.mask, hits)
  return hits
}
