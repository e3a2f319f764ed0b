import { FIRST_CAPACITY, floats } from './store.js'

/** An occupied tree node that a detector reaches. `treeTrigger` writes it; it is valid as of the last refresh. */
export interface SpatialNode {
  /** The box around the node's contents. */
  minX: Float64Array
  minY: Float64Array
  minZ: Float64Array
  maxX: Float64Array
  maxY: Float64Array
  maxZ: Float64Array
  /** log₂ of its cell's width. */
  level: Int16Array
  /** The objects in the node itself. */
  count: Uint32Array
}

export const createSpatialNode = (): SpatialNode => ({
  minX: floats(),
  minY: floats(),
  minZ: floats(),
  maxX: floats(),
  maxY: floats(),
  maxZ: floats(),
  level: new Int16Array(FIRST_CAPACITY),
  count: new Uint32Array(FIRST_CAPACITY),
})
