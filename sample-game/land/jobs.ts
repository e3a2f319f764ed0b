import type { GridCell, InstanceSet, Point } from 'nearlands'
import type { Builder } from 'nearlands/worker'
import { drawChart } from './chart.js'
import type { Land } from './land.js'
import { plantMeadow } from './plants.js'
import { buildRegion, type Region } from './region.js'
import { type Survey, surveyLand } from './survey.js'

export type LandJobs = {
  survey(nothing: undefined): Survey
  region(cell: GridCell): Region
  meadow(cell: GridCell & { density: number }): InstanceSet
  chart(centre: Point): Uint8ClampedArray<ArrayBuffer>
}

export type LandBuilder = Builder<LandJobs>

/** All the slow work, which the worker does. */
export const jobsFor = (land: () => Land): LandJobs => ({
  survey: () => surveyLand(land()),
  region: (cell) => buildRegion(land(), cell),
  meadow: ({ column, row, density }) => plantMeadow(land(), column, row, density),
  chart: (centre) => drawChart(land(), centre),
})
