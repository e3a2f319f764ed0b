// A field leads from everywhere to one goal. It spreads from the goal towards the nodes that are wanted, a slice at a time.
// When it begins again, the old steps serve until new ones replace them: they lead to newer ones, so never in a circle.

import { addToHeap, createHeap, type Heap, takeFromHeap } from '../../util/heap.js'
import { IdList, push } from '../../util/id-list.js'
import { BLOCK_CELLS } from './blocks.js'
import { type Place, Spot } from './edges.js'
import { leastLength, placeOf, type Ways } from './lattice.js'
import { clearNodes, columnOf, createNodes, NO_NODE, type Nodes, neighbourOf, nodeAt, rowOf } from './nodes.js'
import { gapToOutline, type Outline } from './outline.js'

export interface Field {
  readonly nodes: Nodes
  heap: Heap
  spare: Heap
  /** Where the goal was when this generation began, and the column and row of its node. */
  readonly goal: Place
  readonly root: Place
  /** No body can walk from that node to the goal. */
  fallsShort: boolean
  /** For a goal that lies in a wall of its own, such as a house: a way that ends inside this has arrived. */
  solid: Outline | undefined
  /** 0 before the first. */
  generation: number
  /** The nodes that this generation has spread from. */
  spread: number
  /** Nodes that wait for a step; and the first and last column and row that the heap is ordered towards. */
  readonly wanted: IdList
  readonly target: Int32Array
  /** Pages whose moves may have changed, and whether any has. */
  readonly doubted: Set<number>
  isStale: boolean
}

// A node's state is its generation, its best step so far, and these flags.
const SEEN = 1
const CLOSED = 2
const WANTED = 4
const FLOODED = 8
const STEP_SHIFT = 4
const GENERATION_SHIFT = 8
const LAST_GENERATION = 2 ** 20

// A node's mark is 0 while it has no step, or else its step + 1, or END; with NO_WAY if that does not lead to the goal.
export const END = 9
export const STEP_BITS = 15
export const NO_WAY = 16

/** Beyond a wall, ways end wherever they are near the goal. They are longer than any that reaches it. */
const SHUT_LENGTH = 2 ** 32
/** Ways that end beside a solid goal are about so long, which keeps them above 0. */
const SOLID_LENGTH = 2 ** 24
/** It is worth a walk of this length to end one unit nearer. */
const NEARNESS = 16
/** Of equal ways, that which is further along goes first. */
const EAGERNESS = 1.001
/** A generation gives up after so many nodes. */
export const MOST_SPREAD = 2 ** 18
/** So often, it looks whether a wanted node lies in a room of this many nodes at most. The spreading would never end there. */
const LARGEST_ROOM = 4096
/** Working out a page's moves costs about as much as spreading from so many nodes. */
export const PAGE_COST = 256

export const createField = (ways: Ways): Field => ({
  nodes: createNodes(ways),
  heap: createHeap(),
  spare: createHeap(),
  goal: new Spot(),
  root: { x: 0, y: 0 },
  fallsShort: false,
  solid: undefined,
  generation: 0,
  spread: 0,
  wanted: new IdList(),
  target: new Int32Array(4),
  doubted: new Set(),
  isStale: false,
})

function flagsOf({ nodes, generation }: Field, node: number): number {
  const state = nodes.states[node]
  return state >> GENERATION_SHIFT === generation ? state & 255 : 0
}

function setFlags({ nodes, generation }: Field, node: number, flags: number): void {
  nodes.states[node] = (generation << GENERATION_SHIFT) | flags
}

export const isSettled = (field: Field, node: number): boolean => (flagsOf(field, node) & CLOSED) !== 0

export const hasGivenUp = ({ spread }: Field): boolean => spread >= MOST_SPREAD

/** All from which the goal can be reached has its step. */
export const isExhausted = ({ heap }: Field): boolean => heap.count === 0 || heap.keys[0] >= SHUT_LENGTH

export const isBusy = (field: Field): boolean => field.wanted.count > 0 && !hasGivenUp(field)

export function want(field: Field, node: number): void {
  const flags = flagsOf(field, node)
  if (flags & (CLOSED | WANTED) || hasGivenUp(field)) return
  setFlags(field, node, flags | WANTED)
  push(field.wanted, node)
}

function queueNode({ nodes, heap, target }: Field, node: number): void {
  const column = columnOf(nodes, node)
  const row = rowOf(nodes, node)
  const columns = Math.min(Math.max(column, target[0]), target[2]) - column
  const rows = Math.min(Math.max(row, target[1]), target[3]) - row
  heap.keys[heap.count] = nodes.lengths[node] + leastLength(nodes.ways.lattice, columns, rows) * EAGERNESS
  addToHeap(heap, node)
}

/** Begins a generation at a node. Returns false if the ground there has not loaded. */
export function restart(field: Field, goal: Place, root: Place): boolean {
  const { nodes } = field
  // A goal that wanders leaves pages behind.
  if (nodes.pagesByKey.size > 64 + (field.spread * 8) / BLOCK_CELLS || field.generation === LAST_GENERATION) {
    clearNodes(nodes, nodes.ways)
    field.doubted.clear()
    field.generation = field.wanted.count = field.spread = 0
  }
  const node = nodeAt(nodes, root.x, root.y)
  if (node === NO_NODE) return false
  field.goal.x = goal.x
  field.goal.y = goal.y
  field.root.x = root.x
  field.root.y = root.y
  field.generation++
  field.spread = field.heap.count = field.wanted.count = 0
  field.isStale = false
  nodes.lengths[node] = 0
  setFlags(field, node, SEEN | (END << STEP_SHIFT))
  queueNode(field, node)
  return true
}

const box = new Int32Array(4)

/** Forgets the wanted nodes that have their steps. */
function dropSettled(field: Field): void {
  const { wanted } = field
  let kept = 0
  for (let i = 0; i < wanted.count; i++) if (!isSettled(field, wanted.ids[i] | 0)) wanted.ids[kept++] = wanted.ids[i]
  wanted.count = kept
}

/** Orders the heap towards the nodes that are wanted now. Returns what that has cost, in nodes. */
export function aimAtWanted(field: Field): number {
  const { nodes, wanted, target, heap } = field
  for (let i = 0; i < wanted.count; i++) {
    for (let axis = 0; axis < 2; axis++) {
      const at = axis === 0 ? columnOf(nodes, wanted.ids[i] | 0) : rowOf(nodes, wanted.ids[i] | 0)
      box[axis] = i === 0 ? at : Math.min(box[axis], at)
      box[axis + 2] = i === 0 ? at : Math.max(box[axis + 2], at)
    }
  }
  if (box[0] === target[0] && box[1] === target[1] && box[2] === target[2] && box[3] === target[3]) return 0
  target.set(box)
  field.heap = field.spare
  field.spare = heap
  field.heap.count = 0
  for (let i = 0; i < heap.count; i++) if (!isSettled(field, heap.items[i])) queueNode(field, heap.items[i])
  return heap.count >> 3
}

const place = new Spot()
const around = new Int32Array(8)
/** The length of a way that is on offer. */
const offer = new Float64Array(1)

/** Offers a way that ends at a node. */
function offerEnd({ nodes, goal, solid }: Field, node: number): void {
  const { x, y } = placeOf(nodes.ways.lattice, columnOf(nodes, node), rowOf(nodes, node), place)
  offer[0] = SHUT_LENGTH + NEARNESS * Math.sqrt((x - goal.x) * (x - goal.x) + (y - goal.y) * (y - goal.y))
  if (!solid) return
  const gap = gapToOutline(solid, place)
  if (gap < 0) offer[0] = SOLID_LENGTH + NEARNESS * gap
}

function close(field: Field, node: number, step: number): void {
  setFlags(field, node, SEEN | CLOSED)
  field.nodes.marks[node] = step | (field.nodes.lengths[node] >= SHUT_LENGTH ? NO_WAY : 0)
}

/** Spreads from the first node of the heap. Returns false if the ground beside it has not loaded. */
function spreadOnce(field: Field): boolean {
  const { nodes, heap } = field
  const node = heap.items[0]
  const own = flagsOf(field, node)
  for (let step = 0; step < 8 && !(own & CLOSED); step++) {
    around[step] = neighbourOf(nodes, node, step)
    if (around[step] === NO_NODE) return false
  }
  takeFromHeap(heap)
  if (own & CLOSED) return true
  close(field, node, own >> STEP_SHIFT)
  field.spread++
  const { lengths, moves } = nodes
  const { spans } = nodes.ways.lattice
  for (let step = 0; step < 8; step++) {
    const other = around[step]
    const flags = flagsOf(field, other)
    const back = (step + 4) & 7
    const isFree = (moves[other] >> back) & 1
    if (flags & CLOSED || (!isFree && step & 1)) continue
    if (isFree) offer[0] = lengths[node] + spans[back]
    else offerEnd(field, other)
    if (flags & SEEN && lengths[other] <= offer[0] + 1e-5) continue
    lengths[other] = offer[0]
    setFlags(field, other, (flags & WANTED) | SEEN | ((isFree ? back + 1 : END) << STEP_SHIFT))
    queueNode(field, other)
  }
  return true
}

const room = new IdList()
const front = new IdList()

/** Lists in `room` all that can be reached from a node. Returns whether that is little, and has no step yet. */
function floodRoom(field: Field, start: number): boolean {
  const { nodes } = field
  room.count = 0
  push(room, start)
  setFlags(field, start, flagsOf(field, start) | FLOODED)
  for (let i = 0; i < room.count; i++) {
    const node = room.ids[i] | 0
    if (isSettled(field, node) || room.count > LARGEST_ROOM) return false
    for (let step = 0; step < 8; step += 2) {
      if (!((nodes.moves[node] >> step) & 1)) continue
      const other = neighbourOf(nodes, node, step)
      if (other === NO_NODE) return false
      if (flagsOf(field, other) & FLOODED) continue
      setFlags(field, other, flagsOf(field, other) | FLOODED)
      push(room, other)
    }
  }
  return true
}

/** Leads all of `room` to its node that is nearest to the goal. */
function settleRoom(field: Field): void {
  const { nodes } = field
  let nearest = room.ids[0] | 0
  for (let i = 0; i < room.count; i++) {
    offerEnd(field, room.ids[i] | 0)
    nodes.lengths[room.ids[i]] = offer[0]
    if (offer[0] < nodes.lengths[nearest]) nearest = room.ids[i] | 0
  }
  front.count = 0
  push(front, nearest)
  close(field, nearest, END)
  for (let i = 0; i < front.count; i++) {
    const node = front.ids[i] | 0
    for (let step = 0; step < 8; step += 2) {
      const other = neighbourOf(nodes, node, step)
      const back = (step + 4) & 7
      if (other === NO_NODE || !(flagsOf(field, other) & FLOODED) || !((nodes.moves[other] >> back) & 1)) continue
      nodes.lengths[other] = nodes.lengths[node] + nodes.ways.lattice.spans[back]
      close(field, other, back + 1)
      push(front, other)
    }
  }
  for (let i = 0; i < room.count; i++) if (!isSettled(field, room.ids[i] | 0)) close(field, room.ids[i] | 0, END)
}

/** Settles wanted nodes that are shut in, up to the first that is not. Returns what that has cost, in nodes. */
function settleRooms(field: Field): number {
  const { wanted } = field
  let flooded = 0
  for (let i = 0, isShut = true; i < wanted.count && isShut; i++) {
    const node = wanted.ids[(i + (field.spread >> 12)) % wanted.count] | 0
    if (isSettled(field, node)) continue
    isShut = floodRoom(field, node)
    flooded += room.count
    if (isShut) settleRoom(field)
    else for (let k = 0; k < room.count; k++) field.nodes.states[room.ids[k]] &= ~FLOODED
  }
  return flooded >> 2
}

/** Spreads from so many nodes at most. Returns what that has cost, in nodes: 0 if it waits for ground. */
export function spreadField(field: Field, most: number): number {
  const { nodes, wanted } = field
  const pages = nodes.pagesByKey.size
  const before = field.spread
  let cost = 0
  while (cost < most && wanted.count > 0 && field.heap.count > 0 && spreadOnce(field)) {
    cost++
    while (wanted.count > 0 && isSettled(field, wanted.ids[wanted.count - 1] | 0)) wanted.count--
  }
  const isDue = Math.floor(before / LARGEST_ROOM + 0.5) < Math.floor(field.spread / LARGEST_ROOM + 0.5)
  if (isDue && !isExhausted(field)) cost += settleRooms(field)
  dropSettled(field)
  return cost + (nodes.pagesByKey.size - pages) * PAGE_COST
}
