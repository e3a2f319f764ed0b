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
  /** The landscapes fill these in. `more` is 1 for a new footprint, and -1 for one that has gone. */
  count: ((footprint: Footprint, more: number) => void) | undefined
  missingUnder: ((footprint: Footprint) => Obstacle | undefined) | undefined
}

export const footing = defineFeature(
  (): Footing => ({ footprints: new Map(), count: undefined, missingUnder: undefined }),
)

export function setFootprint({ footprints, count }: Footing, index: number, footprint: Footprint | undefined): void {
  if (!count) return
  const old = footprints.get(index)
  // The new one first, so that ground under both is never let go.
  if (footprint) count(footprint, 1)
  if (old) count(old, -1)
  if (footprint) footprints.set(index, footprint)
  else footprints.delete(index)
}
