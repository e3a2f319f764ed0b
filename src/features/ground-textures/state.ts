// The state of a world's ground textures. Each is a clipmap: a window of tiles for each level, around the primary eye.

import type { Context } from '../../core/context.js'
import type { CellRange } from '../../kernels/interest/cells.js'
import type { Frame } from '../../kernels/terrain/pyramid/pyramid.js'
import type { TexelPlace, TexelSource } from '../../kernels/terrain/texels.js'
import type { CellHolds } from '../detectors/cell-holds.js'
import type { Coverage } from '../detectors/coverage.js'
import type { Land, Lands } from '../landscape/land.js'
import type { Sheet } from '../landscape/sheet.js'
import type { Task, TaskQueue } from '../loading/task-queues.js'

export interface TextureTile extends Task, TexelPlace {
  /** What the source gave, once it has loaded. */
  base: Uint8ClampedArray | undefined
  /** The same with stamps and paint. Undefined when those have changed. */
  texels: Uint8ClampedArray | undefined
}

export interface TextureWindow {
  /** Its first tile. NaN until a viewer has placed it. */
  column: number
  row: number
  /** The tiles that it holds: none while its level is too fine to be seen. */
  held: CellRange
  /** Who holds the tiles of its level: itself and, at level 0, the detectors. */
  readonly holds: CellHolds
}

/** A texture on one land. It is made afresh with that. */
export interface Clipmap {
  readonly texture: Texture
  readonly land: Land
  readonly frame: Frame
  /** The paint of r, g, b and a. */
  readonly channels: readonly Sheet[]
  readonly queue: TaskQueue<TextureTile>
  /** By "level,column,row". */
  readonly tiles: Map<string, TextureTile>
  readonly windows: readonly TextureWindow[]
  /** The place on the ground that the windows follow, and the version of the views that they were placed for. */
  readonly centre: Float64Array
  viewsVersion: number
  coverage: Coverage | undefined
  /** Rises whenever a window moves, or a tile comes or changes. */
  version: number
  readonly ending: AbortController
}

export interface Texture {
  readonly eid: number
  readonly landscape: number
  readonly name: string
  readonly source: TexelSource | undefined
  readonly spacing: number
  /** A window's side, in texels. */
  readonly size: number
  clipmap: Clipmap | undefined
}

export interface Textures {
  readonly context: Context
  readonly lands: Lands
  readonly list: Texture[]
}

/** A window moves once the centre is this many tiles from its middle, so pacing loads nothing. */
export const WINDOW_SLACK = 0.75
