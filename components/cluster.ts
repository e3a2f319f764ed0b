import type { InstanceSet } from '../src/clusters/instance-set.js'
import { FIRST_CAPACITY } from './store.js'

/** A set of instances. `addCluster` writes `instances`; the rest is valid after `clusterCull`, which writes it. */
export interface Cluster {
  instances: InstanceSet[]
  /** Rises when the transforms and custom floats must be uploaded again. */
  version: Uint32Array
  /** Rises when `version` does, and when any viewer's `drawRanges` have changed. */
  drawVersion: Uint32Array
}

export const createCluster = (): Cluster => ({
  instances: [],
  version: new Uint32Array(FIRST_CAPACITY),
  drawVersion: new Uint32Array(FIRST_CAPACITY),
})
