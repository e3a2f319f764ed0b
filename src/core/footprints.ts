// Where objects with `after` stand. Objects write it and landscapes read it, so neither imports the other.

import { defineFeature } from './features.js'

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

export interface Footprints {
  readonly byObject: Map<number, Footprint>
  /** Set once the world has a landscape. */
  lands: LandCalls | undefined
}

interface LandCalls {
  /** Holds the ground under a footprint with 1, and lets it go with -1. */
  hold(footprint: Footprint, more: number): void
  missingUnder(footprint: Footprint): Obstacle | undefined
  /** Whether a landscape has or had this kind. */
  hasHad(kind: string): boolean
}

export const footprinting = /* @__PURE__ */ defineFeature((): Footprints => ({ byObject: new Map(), lands: undefined }))

export function setFootprint({ byObject, lands }: Footprints, index: number, footprint: Footprint | undefined): void {
  const old = byObject.get(index)
  // The new one first, so that ground under both is never let go.
  if (footprint) lands?.hold(footprint, 1)
  if (old) lands?.hold(old, -1)
  if (footprint) byObject.set(index, footprint)
  else byObject.delete(index)
}
