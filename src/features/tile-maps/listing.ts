// Which blocks stand in the world as objects of the kind 'tiled-chunk'. From there on they stream as any object does.
import { complain } from '../../core/context.js'
import type { Key, ObjectInput } from '../../core/objects.js'
import { ALL_CELLS, type CellRange } from '../../kernels/interest/cells.js'
import { UNBOUNDED } from '../../kernels/spatial/axes.js'
import { stacksOf } from '../../kernels/tiles/blocks.js'
import { changedBlocksOf, hasChanges } from '../../kernels/tiles/changes.js'
import { chunkOf, entryOfChunk, forEachBlockIn, forEachBlockNear } from '../../kernels/tiles/chunks.js'
import { type Plane, scrolls } from '../../kernels/tiles/planes.js'
import type { TiledChunkData, TiledEntry } from '../../kernels/tiles/types.js'
import { BLOCK_BITS, blockOfKey, keyOfBlock } from '../../kernels/walking/blocks.js'
import { show } from '../../util/checks.js'
import type { CellPlace } from '../detectors/cell-holds.js'
import { countDetectors, heldCellsOf, settleHolds } from '../detectors/cell-holds.js'
import { createCoverage, refusalOf } from '../detectors/coverage.js'
import { requestRefresh, takesKind } from '../detectors/state.js'
import { isCovered, placeObjects } from '../objects/add.js'
import { dropObject, indexOfKey } from '../objects/drop.js'
import { takeOffShelf } from '../objects/shelf.js'
import type { Streaming } from '../objects/state.js'
import type { Listed, LiveMap } from './state.js'

/** Detectors hold generated blocks by squares of this many pixels, and one may span this many squares. */
const SQUARE = 256
const MOST_SQUARES = 128 ** 2

export const onFloor = <Entry>({ z }: Pick<LiveMap, 'z'>, entry: Entry): Entry => (z ? { ...entry, z } : entry)

export function dropKeys(streaming: Streaming, keys: Iterable<Key>): void {
  for (const key of keys) {
    const index = indexOfKey(streaming, key)
    if (index) dropObject(streaming, index)
    takeOffShelf(streaming, key)
  }
  requestRefresh(streaming.detectors)
}

export function placeChunks({ streaming }: LiveMap, chunks: readonly ObjectInput[]): void {
  const fresh = chunks.filter((chunk) => !isCovered(streaming, chunk, 0))
  placeObjects(streaming, fresh, () => 0)
}

/** Adds the chunks of a block that was not listed to `chunks`. */
export function listBlock(
  live: LiveMap,
  plane: Plane,
  column: number,
  row: number,
  chunks: TiledEntry<TiledChunkData>[],
): Listed {
  const blocks = live.listed.get(plane) as Map<number, Listed>
  const known = blocks.get(keyOfBlock(column, row))
  if (known) return known
  const listed: Listed = { keys: [], revision: 0, lasting: false, holds: 0 }
  blocks.set(keyOfBlock(column, row), listed)
  const owner = plane === plane.layer.rest ? live.name : `${live.name}/${plane.map.name}`
  for (let stack = 0; stack < stacksOf(plane, column, row); stack++) {
    listed.keys.push(`${owner}#${plane.layer.name}@${column},${row}${stack ? `:${stack}` : ''}`)
    chunks.push(onFloor(live, entryOfChunk(plane, listed.keys[stack], chunkOf(plane, column, row, stack, listed))))
  }
  return listed
}

const isGenerated = ({ cells, layer }: Plane): boolean => cells.generate.has(layer.name)

/** The blocks of an endless generated plane are listed while detectors hold them, whether or not they were changed. */
const isListedForChanges = (plane: Plane): boolean =>
  plane !== plane.layer.rest || !isGenerated(plane) || plane.cells.extent !== undefined

function isNeeded(plane: Plane, key: number, listed: Listed | undefined): boolean {
  if (listed && (listed.lasting || listed.holds > 0)) return true
  return isListedForChanges(plane) && hasChanges(plane, key)
}

function unlistBlock(live: LiveMap, plane: Plane, key: number, { keys }: Listed): void {
  dropKeys(live.streaming, keys)
  live.listed.get(plane)?.delete(key)
}

/** Has a block's chunks follow a change of its tiles. It adds those that are new to `chunks`. */
export function relistBlock(
  live: LiveMap,
  plane: Plane,
  column: number,
  row: number,
  chunks: TiledEntry<TiledChunkData>[],
): void {
  const key = keyOfBlock(column, row)
  const listed = live.listed.get(plane)?.get(key)
  if (isNeeded(plane, key, listed)) listBlock(live, plane, column, row, chunks).revision++
  else if (listed) unlistBlock(live, plane, key, listed)
}

/** Lists a new plane's blocks: those with tiles of the file or of the game, and those that detectors hold. */
export function listPlane(live: LiveMap, plane: Plane, chunks: TiledEntry<TiledChunkData>[]): void {
  const { range, layer, declared } = plane
  const keep = (column: number, row: number): void => {
    const [left, top, right, bottom] = range.map((end) => end >> BLOCK_BITS)
    if (column >= left && row >= top && column <= right && row <= bottom)
      listBlock(live, plane, column, row, chunks).lasting = true
  }
  live.listed.set(plane, new Map())
  for (const [column, row] of [...plane.files.keys()].map(blockOfKey)) keep(column, row)
  if (isListedForChanges(plane))
    for (const [column, row] of changedBlocksOf(plane).map(blockOfKey)) listBlock(live, plane, column, row, chunks)
  if (plane !== layer.rest && isGenerated(plane)) forEachBlockIn(range, keep)
  // A renderer draws a layer with parallax by copies of the chunks that it was given.
  if (declared && scrolls(plane.info)) forEachBlockIn(declared, keep)
  if (plane === layer.rest) for (const square of heldCellsOf(live.squares)) holdSquare(live, plane, square, 1, chunks)
}

export function unlistPlane(live: LiveMap, plane: Plane): void {
  for (const { keys } of live.listed.get(plane)?.values() ?? []) dropKeys(live.streaming, keys)
  live.listed.delete(plane)
}

function holdSquare(
  live: LiveMap,
  plane: Plane,
  square: CellPlace,
  change: number,
  chunks: TiledEntry<TiledChunkData>[],
): void {
  if (!isGenerated(plane)) return
  const x = square.column * SQUARE
  const y = square.row * SQUARE
  forEachBlockNear(plane, [x, y, x + SQUARE - 1e-3, y + SQUARE - 1e-3], (column, row) => {
    const listed = listBlock(live, plane, column, row, chunks)
    listed.holds += change
    if (!isNeeded(plane, keyOfBlock(column, row), listed)) unlistBlock(live, plane, keyOfBlock(column, row), listed)
  })
}

export function coverGenerated(live: LiveMap): void {
  const { extent, generate } = live.cells
  if (generate.size === 0) return
  const limits = (extent?.map((edge) => Math.floor(edge / SQUARE)) as unknown as CellRange) ?? ALL_CELLS
  const height = live.streaming.context.settings.flat ? 0 : UNBOUNDED / 2
  const grid = { across: 1, originU: 0, originV: 0, size: SQUARE, height, limits, mostOut: 2 ** 24 }
  live.coverage = createCoverage(live.streaming.detectors, grid, MOST_SQUARES, ({ kinds }) =>
    takesKind(kinds, 'tiled-chunk'),
  )
}

export function followDetectors(live: LiveMap): void {
  const { coverage, squares } = live
  if (!coverage?.changed.size) return
  const refused = countDetectors(squares, coverage)
  const { held, released } = settleHolds(squares)
  const chunks: TiledEntry<TiledChunkData>[] = []
  for (const { rest } of live.cells.layers.values()) {
    if (!rest) continue
    // Those that come go first, so that a block under two squares is not dropped in between.
    for (const square of held) holdSquare(live, rest, square, 1, chunks)
    for (const square of released) holdSquare(live, rest, square, -1, chunks)
  }
  if (chunks.length > 0) placeChunks(live, chunks)
  for (const volume of refused) {
    const what = `more than ${SQUARE * Math.sqrt(MOST_SQUARES)}² pixels of the generated map ${show(live.name)}`
    complain(live.streaming.context, 'limit', refusalOf(volume, what, 'Use a smaller shape, or give the map an extent'))
  }
}
