// The SpatialNode entities: one for each occupied tree node that the last refresh reached.
import { addComponent, addEntity, removeEntity } from 'bitecs'
import { growStore } from '../../components/store.js'
import { withRoom } from '../spatial/arrays.js'
import { IdList, push } from '../spatial/id-list.js'
import { COUNT, levelOf, NODE_STRIDE } from '../spatial/tree-store.js'
import { watch } from './entities.js'
import { addToSet, createEntitySet, type EntitySet, removeFromSet } from './entity-set.js'
import type { WorldState } from './state.js'

export interface NodeEntities {
  readonly set: EntitySet
  /** By node. */
  eids: Int32Array
  stamps: Int32Array
  /** By entity. */
  nodes: Int32Array
  /** The nodes reached in the refresh under way, each once. */
  readonly reached: IdList
}

export const createNodeEntities = (): NodeEntities => ({
  set: createEntitySet(),
  eids: new Int32Array(0),
  stamps: new Int32Array(0),
  nodes: new Int32Array(0),
  reached: new IdList(),
})

export function noteNode({ nodeEntities, refresh }: WorldState, node: number): void {
  if (node >= nodeEntities.stamps.length) {
    nodeEntities.stamps = withRoom(nodeEntities.stamps, node + 1)
    nodeEntities.eids = withRoom(nodeEntities.eids, node + 1)
  }
  if (nodeEntities.stamps[node] === refresh.stamp) return
  nodeEntities.stamps[node] = refresh.stamp
  push(nodeEntities.reached, node)
}

function createNodeEntity({ world, nodeEntities, components }: WorldState, node: number): number {
  const eid = addEntity(world)
  if (eid >= components.SpatialNode.count.length) growStore(components.SpatialNode, eid)
  nodeEntities.nodes = withRoom(nodeEntities.nodes, eid + 1)
  nodeEntities.nodes[eid] = node
  nodeEntities.eids[node] = eid
  addToSet(nodeEntities.set, eid)
  addComponent(world, eid, components.SpatialNode)
  return eid
}

export function syncNodeEntities(state: WorldState): void {
  const { nodeEntities, refresh } = state
  const { set, reached } = nodeEntities
  const { SpatialNode } = state.components
  const store = state.tree
  for (let i = set.count - 1; i >= 0; i--) {
    const eid = set.eids[i]
    if (i < set.count && nodeEntities.stamps[nodeEntities.nodes[eid]] !== refresh.stamp) removeEntity(state.world, eid)
  }
  for (let i = 0; i < reached.count; i++) {
    const node = reached.ids[i]
    const eid = nodeEntities.eids[node] || createNodeEntity(state, node)
    SpatialNode.minX[eid] = store.nodeBoxes[node * 6]
    SpatialNode.minY[eid] = store.nodeBoxes[node * 6 + 1]
    SpatialNode.minZ[eid] = store.nodeBoxes[node * 6 + 2]
    SpatialNode.maxX[eid] = store.nodeBoxes[node * 6 + 3]
    SpatialNode.maxY[eid] = store.nodeBoxes[node * 6 + 4]
    SpatialNode.maxZ[eid] = store.nodeBoxes[node * 6 + 5]
    SpatialNode.level[eid] = levelOf(store, node)
    SpatialNode.count[eid] = store.nodes[node * NODE_STRIDE + COUNT]
  }
  reached.count = 0
}

export function observeNodeEntities(state: WorldState): void {
  const { nodeEntities } = state
  watch(state, state.components.SpatialNode, undefined, (eid) => {
    removeFromSet(nodeEntities.set, eid)
    if (nodeEntities.eids[nodeEntities.nodes[eid]] === eid) nodeEntities.eids[nodeEntities.nodes[eid]] = 0
  })
}
