// The state of a world's landscapes.

import type { Landscape } from '../../../components/landscape.js'
import type { LandscapeTile } from '../../../components/landscape-tile.js'
import type { Context } from '../../core/context.js'
import type { Footprints } from '../../core/footprints.js'
import type { Tracked } from '../../core/tracking.js'
import type { CellRange } from '../../kernels/interest/cells.js'
import type { Box } from '../../kernels/spatial/box.js'
import type { Rectangle } from '../../kernels/spatial/rectangle.js'
import type { Pyramid, Tile } from '../../kernels/terrain/pyramid/pyramid.js'
import type { DetailView, Refinement } from '../../kernels/terrain/pyramid/refine.js'
import type { HeightSource } from '../../kernels/terrain/pyramid/source.js'
import type { Piece } from '../../kernels/terrain/stamps.js'
import type { IdSet } from '../../util/id-set.js'
import type { CellHolds } from '../detectors/cell-holds.js'
import type { Coverage } from '../detectors/coverage.js'
import type { Loads } from '../loading/loads.js'
import type { Task, TaskQueue } from '../loading/task-queues.js'
import type { Viewers } from '../visibility/viewers.js'
import type { Sheet } from './sheet.js'

export interface TilePlace {
  readonly level: number
  readonly column: number
  readonly row: number
}

export const keyOfTile = (level: number, column: number, row: number): string => `${level},${column},${row}`

/** A tile's load. `node` is the one whose children it holds, or 0 for a root. */
export interface TileTask extends Task, TilePlace {
  readonly node: number
}

/** holds.ts: the tiles that are wanted whatever the error on screen is. */
export interface Holds {
  /** By tile: how many tiles below it, footprints, viewers and detectors hold it. */
  readonly counts: Map<string, number>
  /** Over the tiles of level 0, once the world has detectors; and which of those tiles they hold. */
  coverage: Coverage | undefined
  readonly reached: CellHolds
  /** By view: the roots within `reach` of it, or undefined if it is too far out. */
  readonly viewRoots: (CellRange | undefined)[]
  /** The roots whose count has risen from 0 or fallen to it. */
  readonly changedRoots: Map<string, TilePlace>
}

/** tile-loads.ts */
export interface Tiles {
  readonly queue: TaskQueue<TileTask>
  /** By the node whose children they bring, and the nodes whose children have not come yet. */
  readonly tasks: (TileTask | undefined)[]
  readonly awaited: IdSet
  readonly roots: Map<string, TileTask>
  /** Those that have arrived since the last pass of `refine`, whose children may be wanted too. */
  readonly unrefined: TilePlace[]
  /** By slot. */
  readonly entities: number[]
  /** Problems that have been reported. */
  disagreed: boolean
  overrun: boolean
}

/** Why some ground has other heights. A tile is one that has arrived. */
export type GroundCause = 'edit' | 'stamp' | Tile

/** All that is worked out from one `Landscape`. */
export interface Land {
  readonly eid: number
  readonly pyramid: Pyramid
  /** The fields that it was made from. */
  readonly source: HeightSource
  readonly reach: number
  readonly extent: Box | undefined
  readonly kind: string

  readonly holds: Holds
  tiles: Tiles
  readonly found: Refinement
  /** The version of the views that it was last refined for, and whether anything else has changed since. */
  viewsVersion: number
  dirty: boolean
  /** Its first view and each jump of the camera is a cut: how many there were, and how far the eye has gone since the last. */
  cuts: number
  sinceCut: number
  /** The last cut after which all had loaded. */
  wholeAtCut: number
  /** The batches of its scatters. A detector that names one needs the finest ground too. */
  readonly batches: Set<string>
  readonly ending: AbortController
  /** The land that was made in its place, when the landscape's options changed. */
  successor: Land | undefined
  readonly sheet: Sheet
  /** Where its stamps have changed its heights since those were last read. */
  readonly restamped: Rectangle[]
  /** Hear of each edit and stamp, and of each tile that arrives. */
  readonly onGround: Set<(area: Rectangle, cause: GroundCause) => void>
}

/** For work that failed only because its land was made afresh: the land to try it on. */
export const successorOf = ({ ending, successor }: Land, error: unknown): Land | undefined =>
  error === ending.signal.reason ? successor : undefined

/** views.ts: the primary viewer and those with `detail`. */
export interface Views {
  readonly list: DetailView[]
  /** What each was read from, and a number that rises when they change. */
  readonly keys: number[]
  version: number
  /** How far the primary eye moved in the last frame; and the same if that was sudden, or else 0. */
  stride: number
  leap: number
}

export interface Lands {
  readonly context: Context
  readonly viewers: Viewers
  readonly loads: Loads
  readonly footprints: Footprints
  readonly Landscape: Landscape
  readonly members: IdSet
  readonly tileEntities: Tracked<LandscapeTile>
  /** By entity, and the same flat. */
  readonly byEntity: (Land | undefined)[]
  readonly list: Land[]
  /** Those whose fields are bad, which has been reported. */
  readonly faulty: IdSet
  readonly views: Views
  /** Lays a landscape's stamps over a land that was made, for the first time or afresh. */
  applyStamps: ((land: Land) => void) | undefined
  /** What is built on landscapes adds itself to these. */
  readonly listeners: {
    /** An entity is no landscape any more. */
    readonly removed: ((eid: number) => void)[]
    /** A piece of a stamp came to a landscape, or went. */
    readonly stamped: ((eid: number, piece: Piece) => void)[]
  }
  /** The game time of the last frame, and how long that took. */
  time: number
  elapsed: number
}
