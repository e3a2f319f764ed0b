import { createBuilder } from 'nearlands/worker'
import type { LandBuilder, LandJobs } from './jobs.js'
import type { LandSource } from './land.js'

/** Should the worker die, the builder starts another in the same way. */
export const createLandBuilder = (source: LandSource): LandBuilder =>
  createBuilder<LandJobs>(() => {
    const worker = new Worker(new URL('./worker.ts', import.meta.url), { type: 'module' })
    worker.postMessage(source)
    return worker
  })
