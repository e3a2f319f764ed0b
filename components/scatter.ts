import { entities } from './store.js'

/** Plants that stream over a landscape, as clusters of one batch. `addScatter` writes it. */
export interface Scatter {
  landscape: Uint32Array
  batch: string[]
}

export const createScatter = (): Scatter => ({ landscape: entities(), batch: [] })
