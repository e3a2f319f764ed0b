import { bytes, entities, floats } from './store.js'

export const DetectorShape = { Sphere: 0, Box: 1, View: 2 } as const

/** A volume of interest. `addDetector` fills it in, and the game may write any field at any time. */
export interface Detector {
  /** A `DetectorShape`. */
  shape: Uint8Array
  /** The entity whose position it takes, or 0. It goes when that does. */
  follow: Uint32Array
  /** For `DetectorShape.View`: the viewer whose view is its shape. It goes when that does. */
  viewer: Uint32Array
  /** The kinds that it takes; undefined for all. To change them, write a new array. */
  kinds: (readonly string[] | undefined)[]
  onEnter: (((eid: number) => void) | undefined)[]
  onLeave: (((eid: number) => void) | undefined)[]
  /** Where it stands, before its offset. `detectorRefresh` writes this if it follows an entity or a viewer. */
  x: Float64Array
  y: Float64Array
  z: Float64Array
  offsetX: Float64Array
  offsetY: Float64Array
  offsetZ: Float64Array
  radius: Float64Array
  /** A box's full extent; Infinity for no bound. */
  sizeX: Float64Array
  sizeY: Float64Array
  sizeZ: Float64Array
  margin: Float64Array
  lookAheadMs: Float64Array
  priority: Float64Array
  /** 1 from `addDetector` or `detectorRefresh` until `markOutOfBounds`. Write 1 to force a refresh. */
  needsRefresh: Uint8Array
}

export const createDetector = (): Detector => ({
  shape: bytes(),
  follow: entities(),
  viewer: entities(),
  kinds: [],
  onEnter: [],
  onLeave: [],
  x: floats(),
  y: floats(),
  z: floats(),
  offsetX: floats(),
  offsetY: floats(),
  offsetZ: floats(),
  radius: floats(),
  sizeX: floats(),
  sizeY: floats(),
  sizeZ: floats(),
  margin: floats(),
  lookAheadMs: floats(),
  priority: floats(),
  needsRefresh: bytes(),
})
