// The objects that block the way, spawned or not: by their shapes, or else by their boxes.

import type { TiledObjectData, TileShape } from '../../kernels/tiles/types.js'
import { type Edges, edgesOfShapes, takeBox, takeEdges } from '../../kernels/walking/edges.js'
import { IdList } from '../../util/id-list.js'
import { inSet } from '../../util/id-set.js'
import { findObjectsInBox } from '../objects/find.js'
import { boxOfObject, isLayerOff, isPresent, kindOf, requestOf, type Table, valueIn } from '../objects/table.js'
import type { LiveMap } from './state.js'

const found = new IdList()
const box = new Float64Array(6)
const edgesByShapes = new WeakMap<TileShape[], Float64Array>()

/** The objects that block in a box of least x and y, then greatest. The list is reused. */
export function findBlockers({ streaming, z, mover, blockers }: LiveMap, area: Float64Array): IdList {
  const { table, requests } = streaming
  for (let axis = 0; axis < 2; axis++) {
    box[axis] = area[axis]
    box[axis + 3] = area[axis + 2]
  }
  box[2] = box[5] = z
  const { ids, count } = findObjectsInBox(streaming, box, found, true)
  found.count = 0
  for (let i = 0; i < count; i++) {
    const index = ids[i] | 0
    const eid = requests.eids[requestOf(table, index)]
    if (!blockers.has(kindOf(table, index).name) || !isPresent(table, index) || isLayerOff(table, index)) continue
    if (eid === 0 || (typeof mover === 'number' ? eid !== mover : !inSet(mover, eid))) ids[found.count++] = index
  }
  return found
}

export function takeBlocker(edges: Edges, table: Table, index: number): void {
  const shapes = (valueIn(table.data, index) as TiledObjectData | undefined)?.shapes
  boxOfObject(table, index, box)
  if (Array.isArray(shapes) && shapes.length > 0) {
    if (!edgesByShapes.has(shapes)) edgesByShapes.set(shapes, edgesOfShapes(shapes))
    for (let axis = 0; axis < 2; axis++) edges.at[axis] = (box[axis] + box[axis + 3]) / 2
    takeEdges(edges, edgesByShapes.get(shapes) as Float64Array)
  } else if (box[0] < box[3] || box[1] < box[4]) {
    box[2] = box[3]
    box[3] = box[4]
    takeBox(edges, box)
  }
}

export function takeBlockers(edges: Edges, live: LiveMap): void {
  const { ids, count } = findBlockers(live, edges.box)
  for (let i = 0; i < count; i++) takeBlocker(edges, live.streaming.table, ids[i] | 0)
}
