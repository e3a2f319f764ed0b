import type { GridCell, GridRequest, Point } from 'nearlands'
import type { Builder } from 'nearlands/worker'
import { drawChart } from './chart.js'
import { buildTile } from './ground.js'
import type { Land } from './land.js'
import { paintLand } from './paint.js'
import { buildRegion, type Region } from './region.js'
import { type Survey, surveyLand } from './survey.js'

export type LandJobs = {
  survey(nothing: undefined): Survey
  region(cell: GridCell): Region
  tile(grid: GridRequest): Float32Array
  paint(centre: Point): Uint8Array
  chart(centre: Point): Uint8ClampedArray<ArrayBuffer>
}

export type LandBuilder = Builder<LandJobs>

/** All the slow work, which the worker does. */
export const jobsFor = (land: () => Land): LandJobs => ({
  survey: () => surveyLand(land()),
  region: (cell) => buildRegion(land(), cell),
  tile: (grid) => buildTile(land(), grid),
  paint: (centre) => paintLand(land(), centre),
  chart: (centre) => drawChart(land(), centre),
})
