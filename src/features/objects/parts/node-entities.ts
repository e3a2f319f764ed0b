// The SpatialNode entities: one for each occupied tree node that a detector reaches. Nothing of the library's reads
// them, so they are kept only from the moment that a game takes the component.

import { addComponent, addEntity, removeEntity } from 'bitecs'
import type { SpatialNode } from '../../../../components/spatial-node.js'
import { growStore } from '../../../../components/store.js'
import { nodeComponent } from '../../../core/components.js'
import type { Context } from '../../../core/context.js'
import { defineFeature, use } from '../../../core/features.js'
import type { Tracked } from '../../../core/tracking.js'
import { slotsNear } from '../../../kernels/interest/areas.js'
import {
  copyShape,
  createShape,
  FORM,
  isOnBorder,
  NO_FORM,
  reachOf,
  type Shape,
} from '../../../kernels/interest/shape.js'
import { tighten } from '../../../kernels/spatial/tree-edit.js'
import { COUNT, levelOf, NODE_STRIDE, PARENT, ROOT } from '../../../kernels/spatial/tree-store.js'
import { withRoom } from '../../../util/arrays.js'
import { addToSet, createIdSet, type IdSet, membersOf, popFromSet } from '../../../util/id-set.js'
import { requestRefresh, type Volume } from '../../detectors/state.js'
import { streamingFeature } from '../feature.js'
import { isLate } from '../refresh.js'
import type { Streaming } from '../state.js'

interface NodeEntities {
  readonly streaming: Streaming
  readonly tracked: Tracked<SpatialNode>
  /** By node, and by entity. */
  eids: Int32Array
  nodes: Int32Array
  /** The shapes that the entities follow, and the detectors that have changed since. */
  readonly shapes: Map<Volume, Shape>
  readonly changed: Set<Volume>
  readonly dirty: IdSet
}

/** An update writes this many entities however long they take, so that a small world never depends on the real clock. */
const LEAST_WRITTEN = 64
const BOX_FIELDS = ['minX', 'minY', 'minZ', 'maxX', 'maxY', 'maxZ'] as const

const entityOf = ({ eids }: NodeEntities, node: number): number => (node < eids.length ? eids[node] : 0)

function markBorder(entities: NodeEntities, node: number, from: Shape, to: Shape): void {
  const { nodes, nodeBoxes, children, fanout } = entities.streaming.detectors.interest.tree
  if (!isOnBorder(from, to, nodeBoxes, node * 6)) return
  if (nodes[node * NODE_STRIDE + COUNT] && reachOf(to, nodeBoxes, node * 6) > 0 !== entityOf(entities, node) > 0)
    addToSet(entities.dirty, node)
  for (let c = node * fanout; c < (node + 1) * fanout; c++) if (children[c]) markBorder(entities, children[c], from, to)
}

function isReached({ streaming }: NodeEntities, node: number): boolean {
  const { interest } = streaming.detectors
  const { nodes, nodeBoxes } = interest.tree
  if (!nodes[node * NODE_STRIDE + COUNT]) return false
  const near = slotsNear(interest.areas, nodeBoxes, node * 6)
  for (let i = 0; i < near.length; i++)
    if (reachOf(interest.areas.bySlot[near[i]].applied, nodeBoxes, node * 6)) return true
  return false
}

function writeEntity(entities: NodeEntities, node: number): void {
  const { context, detectors } = entities.streaming
  const { tree } = detectors.interest
  const { component, members, own } = entities.tracked
  const known = entityOf(entities, node)
  const eid = known || addEntity(context.world)
  if (eid >= component.count.length) growStore(component, eid)
  for (let i = 0; i < 6; i++) component[BOX_FIELDS[i]][eid] = tree.nodeBoxes[node * 6 + i]
  component.level[eid] = levelOf(tree, node)
  component.count[eid] = tree.nodes[node * NODE_STRIDE + COUNT]
  if (known) return
  entities.nodes = withRoom(entities.nodes, eid + 1)
  entities.eids = withRoom(entities.eids, node + 1)
  entities.nodes[eid] = node
  entities.eids[node] = eid
  addToSet(members, eid)
  addToSet(own, eid)
  addComponent(context.world, eid, component)
}

function follow(entities: NodeEntities, least: number): void {
  const { streaming, shapes, changed, dirty } = entities
  const { tree } = streaming.detectors.interest
  tighten(tree, ROOT)
  for (const volume of changed) {
    const shape = shapes.get(volume) ?? createShape()
    if (tree.size > 0) markBorder(entities, ROOT, shape, volume.applied)
    copyShape(shape, volume.applied)
    if (shape[FORM] === NO_FORM) shapes.delete(volume)
    else shapes.set(volume, shape)
    if (!volume.changed) changed.delete(volume)
  }
  for (let written = 0; dirty.count > 0; ) {
    const node = popFromSet(dirty)
    if (isReached(entities, node)) writeEntity(entities, node)
    else if (entityOf(entities, node)) removeEntity(streaming.context.world, entityOf(entities, node))
    else continue
    if (++written >= least && isLate(streaming)) break
  }
  if (dirty.count > 0) requestRefresh(streaming.detectors, true)
}

const showingNodes = /* @__PURE__ */ defineFeature((context): NodeEntities => {
  const streaming = use(context, streamingFeature)
  const { detectors } = streaming
  const { tree } = detectors.interest
  const dirty = createIdSet()
  const entities: NodeEntities = {
    streaming,
    tracked: use(context, nodeComponent),
    eids: new Int32Array(0),
    nodes: new Int32Array(0),
    shapes: new Map(),
    changed: new Set(membersOf(detectors.members).map((eid) => detectors.volumes[eid] as Volume)),
    dirty,
  }
  entities.tracked.removed = (eid) => {
    if (entities.eids[entities.nodes[eid]] === eid) entities.eids[entities.nodes[eid]] = 0
  }
  // The boxes of the nodes above one that has changed may change too.
  tree.onChange = (changed) => {
    for (let node = changed; node; node = tree.nodes[node * NODE_STRIDE + PARENT]) addToSet(dirty, node)
  }
  detectors.onChange.push((volume) => entities.changed.add(volume))
  streaming.parts.nodes = { followTree: () => follow(entities, LEAST_WRITTEN) }
  return entities
})

/** Begins with the entities that the last refresh would have made. */
export function beginNodeEntities(context: Context): void {
  follow(use(context, showingNodes), Infinity)
}
