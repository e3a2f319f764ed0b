import { bytes, entities } from './store.js'

/** A road, a terrace or a clearing. `addStamp` writes it, and the game only reads it. `removeEntity` undoes it. */
export interface Stamp {
  landscape: Uint32Array
  key: (string | number | undefined)[]
  persistent: Uint8Array
}

export const createStamp = (): Stamp => ({ landscape: entities(), key: [], persistent: bytes() })
