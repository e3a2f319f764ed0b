// The state of a world's scatters.

import type { OcclusionTest } from '../../../components/cluster.js'
import type { Scatter } from '../../../components/scatter.js'
import type { Context } from '../../core/context.js'
import type { Pages } from '../../core/pages.js'
import type { Source } from '../../core/records.js'
import type { InstanceSetOptions } from '../../kernels/clusters/instance-layout.js'
import type { InstanceSet, Rebuilder } from '../../kernels/clusters/instance-set.js'
import type { LevelOptions } from '../../kernels/clusters/levels.js'
import type { ScatterJob, ScatterOptions } from '../../kernels/clusters/scatter.js'
import type { Shape } from '../../kernels/interest/shape.js'
import type { Box, Vector } from '../../kernels/spatial/box.js'
import type { Rectangle } from '../../kernels/spatial/rectangle.js'
import { NOWHERE, unite } from '../../kernels/spatial/rectangle.js'
import type { Tile } from '../../kernels/terrain/pyramid/pyramid.js'
import type { IdSet } from '../../util/id-set.js'
import type { Clusters } from '../clusters/state.js'
import type { CellHolds } from '../detectors/cell-holds.js'
import type { CellLimit, Coverage } from '../detectors/coverage.js'
import type { GroundCause, Land, Lands } from '../landscape/land.js'
import type { Task, TaskQueue } from '../loading/task-queues.js'

export interface LandscapeScatterOptions extends ScatterOptions, LevelOptions {
  /** Names its clusters for `drawBatch`, and itself in a detector's `kinds` and in the save. */
  batch: string
  /** The model's own box. */
  box: Box
  /** From `nearlands/worker`. It rebuilds the cells whose edits have piled up, which is otherwise done on this thread. */
  builder?: Rebuilder
  occluded?: OcclusionTest
  /** Asked for each plant at its foot, and again when that is known better. False leaves it out. */
  accept?: (point: Vector) => boolean
  /** The share of the ground's slope that a plant takes, from 0 to 1. Above 0, its sets have the 'matrix' layout. Default 0. */
  lean?: number
}

/** Those options, checked and with their defaults. */
export interface Species {
  readonly batch: string
  readonly rule: Required<Omit<ScatterOptions, 'mask'>> & Pick<ScatterOptions, 'mask'>
  readonly set: Required<Pick<InstanceSetOptions, 'box' | 'layout'> & LevelOptions>
  readonly builder: Rebuilder | undefined
  readonly occluded: OcclusionTest | undefined
  readonly accept: LandscapeScatterOptions['accept']
  readonly lean: number
  /** How far from an eye any of it is drawn. */
  readonly reach: number
}

/** What a cell holds once something grows in it. */
export interface Plants {
  readonly instances: InstanceSet
  cluster: number
  /** Each plant's number by its handle, and the same for those that came later. Other handles are the game's own. */
  readonly numbers: Uint16Array
  /** By handle: 1 once the plant that grew with it has gone, since the set then gives that handle out again. */
  readonly gone: Uint8Array
  readonly regrown: Map<number, number>
  /** By number: the transforms of those that grow here, but stand over a hole or on finer ground that the rules refuse. */
  readonly uprooted: Map<number, Float32Array>
}

/** Work that gives way after each small step, so that it can stop when the budget is used. */
export type Work = Generator<void, void>

/** A square of one scatter: a tile's worth of heights, and the cluster on them. */
export interface Cell extends Task {
  readonly column: number
  readonly row: number
  /** Once it has loaded: its heights and its mask's shares, from which any part of it can be grown again. */
  job: ScatterJob | undefined
  plants: Plants | undefined
  work: Work | undefined
  /** What its plants have yet to follow: where the ground was edited, where stamps have changed, and finer tiles. */
  edited: Rectangle
  restamped: Rectangle
  readonly tiles: Set<Tile>
}

/** reach.ts: who wants cells. */
export interface Reach {
  readonly limit: CellLimit
  coverage: Coverage | undefined
  readonly holds: CellHolds
  /** By view: the shape that it was last laid out for, and whether it is past the limit. */
  readonly views: { readonly shape: Shape; refused: boolean }[]
}

/** felled.ts: what the game has removed. */
export interface Felled {
  /** By cell: the plants' numbers. */
  readonly numbers: Map<string, Set<number>>
  readonly source: Source
}

/** added.ts: what `addPlant` has added. Such a plant has a number below 0. */
export interface Added {
  /** By number: both ground coordinates, a height, a scale and a turn. */
  readonly plants: Map<number, readonly number[]>
  /** By cell, and then by place: the numbers. */
  readonly byCell: Map<string, Map<string, number>>
  serial: number
  readonly source: Source
  /** By place. */
  readonly pages: Pages<string>
}

/** All that is worked out from one `Scatter` and its land. */
export interface Planting {
  readonly eid: number
  /** The fields that it was made from. */
  readonly fields: readonly unknown[]
  readonly species: Species
  readonly land: Land
  /** The landscape's level whose tiles are the cells. It may be below 0. */
  readonly level: number
  readonly reach: Reach
  readonly queue: TaskQueue<Cell>
  /** By "column,row". */
  readonly cells: Map<string, Cell>
  readonly felled: Felled
  /** seeds.ts: where a server tells its seed; and whether records have come that call for another. */
  readonly seeds: Source
  isOutdated: boolean
  readonly added: Added
  /** The cells in whose sets the game has added or moved an instance. */
  readonly rearranged: Set<Cell>
  /** The cells that are wanted, and wait for the ground under them before they load. */
  readonly waiting: Set<Cell>
  /** The cells with work: those that do not show yet, and those whose plants are being set down again. */
  readonly growing: Set<Cell>
  readonly seating: Set<Cell>
  /** The cells that have something to follow, and the pass of `refine` in which those were last looked at. */
  readonly marked: Set<Cell>
  markedAsOf: number
  /** The last cut of its land after which all of its cells showed. */
  wholeAtCut: number
  /** Its `accept` has thrown, which is reported once. */
  hasThrown: boolean
  /** While set, an edit of an instance set is the library's own. */
  editing: boolean
  /** What the game has changed since the last update, by cell. */
  readonly changed: Map<Cell, Rectangle>
  readonly onGround: (area: Rectangle, cause: GroundCause) => void
}

export interface Plantings {
  readonly context: Context
  readonly clusters: Clusters
  readonly lands: Lands
  readonly Scatter: Scatter
  readonly members: IdSet
  readonly byEntity: Map<number, Planting>
  /** Those whose fields are bad, which has been reported. */
  readonly faulty: IdSet
  /** The planting that takes the next step of work. */
  turn: number
  /** While set, a step of some cell's work is running, and has called the game. */
  isWorking: boolean
  /** Hear where plants have come, changed or gone. */
  readonly onPlants: Set<(planting: Planting, area: Rectangle) => void>
  /** By a name in a detector's `kinds`: the batches that it holds besides its own. */
  readonly heldWith: Map<string, readonly string[]>
}

/** Widens the area that a map holds for a cell. */
export function widenArea(areas: Map<Cell, Rectangle>, cell: Cell, area: Rectangle): void {
  areas.set(cell, unite(areas.get(cell) ?? NOWHERE, area))
}

export function tellOfPlants({ onPlants }: Plantings, planting: Planting, area: Rectangle): void {
  for (const listener of onPlants) listener(planting, area)
}
