import type { Viewpoint } from '../src/spatial/viewpoint.js'
import { floats } from './store.js'

/** A camera to cull for; the oldest is the primary one. `addViewer` fills it in, and the game may write it. */
export interface Viewer {
  viewpoint: Viewpoint[]
  /** The terrain error to aim for, in pixels. Only the primary viewer's counts. */
  pixelError: Float64Array
}

export const createViewer = (): Viewer => ({ viewpoint: [], pixelError: floats() })

export const DEFAULT_PIXEL_ERROR = 2
