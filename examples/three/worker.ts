// The heights, off the main thread.
import type { GridRequest } from 'nearlands'
import { serveJobs } from 'nearlands/worker'
import { heightOf } from './relief.js'

const heights = ({ origin, spacing, samples }: GridRequest): Float32Array =>
  new Float32Array(samples * samples).map((_, i) =>
    heightOf(origin.x + (i % samples) * spacing, origin.z + Math.floor(i / samples) * spacing, spacing),
  )

export type Jobs = { heights: typeof heights }
serveJobs({ heights })
