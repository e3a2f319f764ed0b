import type { Rebuilder } from '../src/kernels/clusters/instance-set.js'
import type { Box, Vector } from '../src/kernels/spatial/box.js'
import type { OcclusionTest } from './cluster.js'
import { entities, floats } from './store.js'

/**
 * Plants that stream over a landscape, as clusters of one batch. `addScatter` or the game writes it, with the options
 * of `addScatter`; undefined stands for a default. A change of any field plants it afresh. To change a list, write a new one.
 */
export interface Scatter {
  landscape: Uint32Array
  batch: string[]
  box: Box[]
  density: Float64Array
  seed: (number | undefined)[]
  slope: (readonly [number, number] | undefined)[]
  height: (readonly [number, number] | undefined)[]
  scale: (readonly [number, number] | undefined)[]
  mask: (((point: Vector) => number) | undefined)[]
  accept: (((point: Vector) => boolean) | undefined)[]
  lean: Float64Array
  lodDistances: (readonly number[] | undefined)[]
  lodKeep: (readonly number[] | undefined)[]
  lodFade: Float64Array
  lodBy: ('distance' | 'size' | undefined)[]
  builder: (Rebuilder | undefined)[]
  occluded: (OcclusionTest | undefined)[]
}

export const createScatter = (): Scatter => ({
  landscape: entities(),
  batch: [],
  box: [],
  density: floats(),
  seed: [],
  slope: [],
  height: [],
  scale: [],
  mask: [],
  accept: [],
  lean: floats(),
  lodDistances: [],
  lodKeep: [],
  lodFade: floats(),
  lodBy: [],
  builder: [],
  occluded: [],
})
