import type { PropPose } from '../src/kernels/clusters/pose.js'
import type { Box } from '../src/kernels/spatial/box.js'
import { entities, floats } from './store.js'

/**
 * The objects of one kind, drawn as the batch of that name. `addProps` or the game writes it, with the options of
 * `addProps`; undefined or 0 stands for a default. A change of any field places them afresh. To change a list, write a new one.
 */
export interface Props {
  kind: string[]
  box: Box[]
  on: Uint32Array
  /** It is given the object, as a kind's hooks are. */
  pose: (((object: never) => PropPose) | undefined)[]
  lodDistances: (readonly number[] | undefined)[]
  lodKeep: (readonly number[] | undefined)[]
  lodFade: Float64Array
  lodBy: ('distance' | 'size' | undefined)[]
}

export const createProps = (): Props => ({
  kind: [],
  box: [],
  on: entities(),
  pose: [],
  lodDistances: [],
  lodKeep: [],
  lodFade: floats(),
  lodBy: [],
})
