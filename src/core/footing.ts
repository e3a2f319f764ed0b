import { defineFeature } from './features.js'

// Where objects with `after` stand. Streaming writes it and the landscapes read it, so neither imports the other.

export interface Footprint {
  readonly kinds: readonly string[]
  readonly box: Float64Array
}

/** Something that an object must wait for. */
export interface Obstacle {
  /** The same for all that wait for the same thing. */
  readonly id: number | string
  /** For `explainObject`. */
  readonly name: string
  isCleared(): boolean
}

export interface Footing {
  /** By object. */
  readonly footprints: Map<number, Footprint>
  version: number
  /** The landscapes fill this in. */
  missingUnder: ((footprint: Footprint) => Obstacle | undefined) | undefined
}

export const footing = defineFeature((): Footing => ({ footprints: new Map(), version: 0, missingUnder: undefined }))
