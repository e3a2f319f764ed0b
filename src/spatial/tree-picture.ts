import { checkFunction } from './checks.js'
import { tighten } from './tree-edit.js'
import { COUNT, levelOf, NODE_STRIDE, ROOT, type TreeStore } from './tree-store.js'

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

/** Describes all nodes first, so that a visitor may edit the tree. */
export function visitNodes(store: TreeStore, visit: (node: TreeNode) => void): void {
  checkFunction('visit', visit)
  const found: TreeNode[] = []
  tighten(store, ROOT, true)
  if (store.size > 0) describe(store, ROOT, 0, found)
  for (const node of found) visit(node)
}
