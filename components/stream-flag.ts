import { bytes, FIRST_CAPACITY } from './store.js'

/** `New` is seen only between `treeTrigger` and `markOutOfBounds`. */
export const StreamState = { Old: 0, New: 1, OutOfBounds: 2 } as const

/** A streamed object, from the start of its load to its despawn. The streaming systems write it. */
export interface StreamFlag {
  /** A `StreamState`. */
  state: Uint8Array
  /** How many refreshes have found it still in reach. The cache evicts the lightest first. */
  weight: Uint32Array
}

export const createStreamFlag = (): StreamFlag => ({
  state: bytes(),
  weight: new Uint32Array(FIRST_CAPACITY),
})
