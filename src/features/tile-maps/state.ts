import type { TileMapStore } from '../../../components/tile-map.js'
import type { Context } from '../../core/context.js'
import type { Key } from '../../core/objects.js'
import type { Source } from '../../core/records.js'
import type { Rectangle } from '../../kernels/spatial/rectangle.js'
import type { Revision } from '../../kernels/tiles/chunks.js'
import type { Cells, Plane } from '../../kernels/tiles/planes.js'
import type { TiledEntry, TiledRegionData, TileMap } from '../../kernels/tiles/types.js'
import type { MoveCache } from '../../kernels/walking/move-cache.js'
import type { Obstacles } from '../../kernels/walking/sweep.js'
import type { IdSet } from '../../util/id-set.js'
import type { CellHolds } from '../detectors/cell-holds.js'
import type { Coverage } from '../detectors/coverage.js'
import type { Streaming } from '../objects/state.js'

/** A block that stands in the world as chunks, one for each level of its stack. */
export interface Listed extends Revision {
  readonly keys: string[]
  /** It has tiles of the file. Any other is listed only while it has changes, or detectors hold it. */
  lasting: boolean
  holds: number
}

/** One result of a reader. */
export interface Reading {
  /** With chunks that follow every change. */
  readonly map: TileMap
  readonly planes: Plane[]
}

/** One call of `addTileMap`. */
export interface LiveMap {
  readonly streaming: Streaming
  readonly component: TileMapStore
  /** 0 once it is removed. */
  eid: number
  readonly name: string
  readonly source: Source
  readonly z: number
  readonly cells: Cells
  /** The kinds of objects that block. */
  readonly blockers: ReadonlySet<string>
  /** The edges of its extent. */
  readonly fence: Float64Array | undefined
  readonly obstacles: Obstacles
  /** Of the objects that were added with it. */
  readonly keys: Key[]
  readonly regions: readonly TiledEntry<TiledRegionData>[]
  /** By region's key; a map without regions has one, by ''. */
  readonly readings: Map<string, Reading>
  readonly listed: Map<Plane, Map<number, Listed>>
  /** For generated layers: the squares that detectors hold. */
  coverage: Coverage | undefined
  readonly squares: CellHolds
  moveCaches: MoveCache[]
  /** The table's count of them when those were filled. */
  layerSwitches: number
  /** Hear where tiles that block have changed. */
  readonly onBlocking: Set<(area: Rectangle) => void>
  /** The entity that is being moved, or all agents while one is. Their own objects do not block. */
  mover: number | IdSet
}

export const contextOfMap = ({ streaming }: LiveMap): Context => streaming.context
