// The objects that block the way, spawned or not: by their shapes, or else by their boxes.
import { type Edges, edgesOfShapes, takeBox, takeEdges } from '../../kernels/tiles/edges.js'
import type { TiledObjectData, TileShape } from '../../kernels/tiles/types.js'
import { IdList } from '../../util/id-list.js'
import { findObjectsInBox } from '../objects/find.js'
import { boxOfObject, isLayerOff, isPresent, kindOf, requestOf, valueIn } from '../objects/table.js'
import type { LiveMap } from './state.js'

const found = new IdList()
const box = new Float64Array(6)
const edgesByShapes = new WeakMap<TileShape[], Float64Array>()

export function takeBlockers(edges: Edges, { streaming, z, mover }: LiveMap, kinds: ReadonlySet<string>): void {
  const { table, requests } = streaming
  for (let axis = 0; axis < 2; axis++) {
    box[axis] = edges.box[axis]
    box[axis + 3] = edges.box[axis + 2]
  }
  box[2] = box[5] = z
  findObjectsInBox(streaming, box, found, true)
  for (let i = 0; i < found.count; i++) {
    const index = found.ids[i] | 0
    if (!kinds.has(kindOf(table, index).name) || !isPresent(table, index) || isLayerOff(table, index)) continue
    if (mover !== 0 && requests.eids[requestOf(table, index)] === mover) continue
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
}
