import { entities, floats } from './store.js'

/** The camera of a flat game, on a viewer's entity. `addCamera` fills it in, and the game may write it. */
export interface Camera {
  /** The entity that it keeps in the middle of the screen. While that is gone, it stays where it was. */
  follow: Uint32Array
  /** The screen's pixels for one of the world's. */
  zoom: Float64Array
}

export const createCamera = (): Camera => ({ follow: entities(), zoom: floats() })
