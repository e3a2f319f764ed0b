import { entities, floats } from './store.js'

/** Four bytes for each texel, streamed over a landscape. `addGroundTexture` writes it, and the game only reads it. */
export interface GroundTexture {
  landscape: Uint32Array
  name: string[]
  /** Between the texels of the finest level. */
  spacing: Float64Array
}

export const createGroundTexture = (): GroundTexture => ({ landscape: entities(), name: [], spacing: floats() })
