import { type Box, type Point, readBox, readSphere, UP_AXES, type UpAxis } from './box.js'
import { checkChoice, checkFunction, checkInteger, checkOptions, checkPositive, refuse } from './checks.js'
import type { IdList } from './id-list.js'
import { insertBox, moveBox, removeBox, tighten } from './tree-edit.js'
import { beginQuery, collectInBox, collectInSphere, collectInView } from './tree-query.js'
import { COUNT, createStore, holds, levelOf, NODE_STRIDE, ROOT, resetStore, type TreeStore } from './tree-store.js'
import { checkViewpoint, type Viewpoint } from './viewpoint.js'

export interface SpatialTreeOptions {
  /** A quadtree ignores the up axis when it splits, never when it tests. Default 'quadtree'. */
  type?: 'quadtree' | 'octree'
  /** Default 'z'. */
  up?: UpAxis
  /** A leaf splits when it holds more objects than this. Default 64. */
  leafSize?: number
  /** No cell is narrower than this. Default 1/256. */
  minCell?: number
}

export interface TreeNode {
  /** log₂ of the cell's width. */
  level: number
  /** Steps from the root. */
  depth: number
  /** The objects in this node itself, not those below it. */
  count: number
  /** The node's cell. In a quadtree it is as high as `box`. */
  cell: number[]
  /** The box around everything in and below the node; it may stick out of the cell. */
  box: number[]
}

/** Ids index an array, so they must be small. */
const ID_LIMIT = 2 ** 26
const scratch = new Float64Array(6)

/** A loose quadtree or octree of boxes, without bounds: it grows to wherever they lie. */
export class SpatialTree {
  /** @internal */
  readonly store: TreeStore

  constructor(options: SpatialTreeOptions = {}) {
    checkOptions('SpatialTree', options, ['type', 'up', 'leafSize', 'minCell'])
    const { type = 'quadtree', up = 'z', leafSize = 64, minCell = 1 / 256 } = options
    checkChoice('type', type, ['quadtree', 'octree'])
    checkChoice('up', up, UP_AXES)
    const axes = type === 'octree' ? [0, 1, 2] : up === 'z' ? [0, 1] : [0, 2]
    this.store = createStore(axes, checkInteger('leafSize', leafSize, 1), checkPositive('minCell', minCell))
  }

  get size(): number {
    return this.store.size
  }

  has(id: number): boolean {
    return id >>> 0 === id && holds(this.store, id)
  }

  insert(id: number, box: Box): void {
    if (id >>> 0 !== id || id >= ID_LIMIT) refuse('id', id, `a whole number from 0 to ${ID_LIMIT - 1}`)
    if (this.has(id)) throw new Error(`nearlands: id ${id} is in the tree already. Use move to change its box.`)
    insertBox(this.store, id, readBox('box', box, scratch))
  }

  move(id: number, box: Box): void {
    if (!this.has(id)) throw new Error(`nearlands: id ${id} is not in the tree. Use insert to add it.`)
    moveBox(this.store, id, readBox('box', box, scratch))
  }

  /** Returns whether the id was there. */
  remove(id: number): boolean {
    if (!this.has(id)) return false
    removeBox(this.store, id)
    return true
  }

  clear(): void {
    this.store.places.fill(0)
    resetStore(this.store)
  }

  /** Visits parents before their children. It is for pictures and tests: it allocates. An empty tree has no nodes. */
  forEachNode(visit: (node: TreeNode) => void): void {
    checkFunction('visit', visit)
    const { store } = this
    const found: TreeNode[] = []
    tighten(store, ROOT)
    if (store.size > 0) describe(store, ROOT, 0, found)
    for (const node of found) visit(node)
  }

  queryBox(box: Box, hits: IdList): IdList {
    readBox('box', box, scratch)
    if (beginQuery(this.store, hits)) collectInBox(this.store, ROOT, scratch, hits)
    return hits
  }

  querySphere(point: Point, radius: number, hits: IdList): IdList {
    readSphere(point, radius, scratch)
    if (beginQuery(this.store, hits)) collectInSphere(this.store, ROOT, scratch, hits)
    return hits
  }

  /** The boxes that pass all of the view's planes. */
  queryView(viewpoint: Viewpoint, hits: IdList): IdList {
    const { frustum } = checkViewpoint(viewpoint)
    if (beginQuery(this.store, hits)) collectInView(this.store, ROOT, frustum, frustum.mask, hits)
    return hits
  }
}

function describe(store: TreeStore, node: number, depth: number, found: TreeNode[]): void {
  const { cells, children, fanout } = store
  const box = Array.from(store.nodeBoxes.subarray(node * 6, node * 6 + 6))
  const cell = [...box]
  for (const axis of store.axes) {
    cell[axis] = cells[node * 4 + axis] - cells[node * 4 + 3]
    cell[axis + 3] = cells[node * 4 + axis] + cells[node * 4 + 3]
  }
  found.push({ level: levelOf(store, node), depth, count: store.nodes[node * NODE_STRIDE + COUNT], cell, box })
  for (let c = node * fanout; c < (node + 1) * fanout; c++)
    if (children[c]) describe(store, children[c], depth + 1, found)
}
