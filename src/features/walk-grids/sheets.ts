// The cells of a walk grid, in blocks. A block holds the ground and the plants that it is made from, while it is in use.

import { type CellGrid, type CellRange, cellsIn, forEachCell, NO_CELLS } from '../../kernels/interest/cells.js'
import { IN_SHAPE, UNREACHED } from '../../kernels/interest/shape.js'
import { boxOver, grow, type Rectangle, rectangle, touches } from '../../kernels/spatial/rectangle.js'
import { BLOCK, BLOCK_BITS, cellInBlock, keyOfBlock } from '../../kernels/walking/blocks.js'
import { type Edges, takeBox } from '../../kernels/walking/edges.js'
import { createLattice, ENDLESS, movesAmongWalls, type Ways } from '../../kernels/walking/lattice.js'
import { countCrossing, keyOfCell } from '../detectors/cell-holds.js'
import { gridOfTiles, hold, statusOf } from '../landscape/holds.js'
import type { Land, TilePlace } from '../landscape/land.js'
import type { TaskQueue } from '../loading/task-queues.js'
import type { Planting } from '../scatter/state.js'

interface Block {
  readonly column: number
  readonly row: number
  readonly area: Rectangle
  readonly tiles: TilePlace[]
  readonly plants: { planting: Planting; column: number; row: number }[]
  /** 1 for each cell that blocks. Undefined until all that it holds has loaded. */
  walls: Uint8Array | undefined
  isStale: boolean
  /** Since the last sweep; and the last update in which it was found to wait. */
  isUsed: boolean
  waitedIn: number
}

/** The cells of one size. */
export interface Sheet {
  readonly land: Land
  readonly plantings: readonly Planting[]
  /** A cell's side, the level of the land that it reads, and how far outside a block something may stand that blocks in it. */
  readonly side: number
  readonly level: number
  readonly margin: number
  build(area: Rectangle): Uint8Array
  readonly blocks: Map<number, Block>
  last: Block | undefined
  update: number
  /** The queues in which something that it waits for has failed. */
  readonly failed: Set<TaskQueue>
}

function cellsOver(grid: CellGrid, area: Rectangle): CellRange {
  return cellsIn(grid, Float64Array.from(boxOver(area, grid.across, 0)), Infinity) ?? NO_CELLS
}

function holdBlock({ land }: Sheet, { tiles, plants }: Block, isHeld: boolean): void {
  for (const { level, column, row } of tiles) hold(land, level, column, row, isHeld ? 1 : -1)
  for (const { planting, column, row } of plants)
    countCrossing(planting.reach.holds, column, row, isHeld ? UNREACHED : IN_SHAPE, isHeld ? IN_SHAPE : UNREACHED)
}

function createBlock(sheet: Sheet, column: number, row: number): Block {
  const { land, side, margin, plantings } = sheet
  const { originU, originV, spacing, top } = land.pyramid
  const [left, near] = [originU + column * BLOCK * side, originV + row * BLOCK * side]
  const area = rectangle(left, near, left + BLOCK * side, near + BLOCK * side)
  const block: Block = {
    column,
    row,
    area,
    tiles: [],
    plants: [],
    walls: undefined,
    isStale: true,
    isUsed: true,
    waitedIn: -1,
  }
  // A prop that stands in the margin needs some ground under it, however coarse.
  for (const [level, reach] of [
    [sheet.level, -spacing / 1000],
    [top, margin],
  ]) {
    const range = cellsOver(gridOfTiles(land.pyramid, level), grow(area, reach))
    forEachCell(range, (column, row) => block.tiles.push({ level, column, row }))
  }
  for (const planting of plantings) {
    const range = cellsOver(planting.reach.limit.grid, grow(area, margin))
    forEachCell(range, (column, row) => block.plants.push({ planting, column, row }))
  }
  holdBlock(sheet, block, true)
  sheet.blocks.set(keyOfBlock(column, row), block)
  return block
}

function hasLoaded({ land, failed }: Sheet, { tiles, plants }: Block): boolean {
  const statuses = tiles.map(({ level, column, row }) => statusOf(land, level, column, row))
  if (statuses.includes('failed')) failed.add(land.tiles.queue as TaskQueue)
  const grown = plants.map(({ planting, column, row }) => {
    const cell = planting.cells.get(keyOfCell(column, row))
    if (cell?.status === 'failed') failed.add(planting.queue as TaskQueue)
    return cell?.status === 'loaded' && !planting.growing.has(cell)
  })
  return statuses.every((status) => status === 'loaded') && !grown.includes(false)
}

/** A block's cells, which are asked for if need be. */
export function wallsOf(sheet: Sheet, column: number, row: number): Uint8Array | undefined {
  const { last } = sheet
  const known = last?.column === column && last.row === row ? last : sheet.blocks.get(keyOfBlock(column, row))
  const block = known ?? createBlock(sheet, column, row)
  sheet.last = block
  block.isUsed = true
  if (!block.isStale || block.waitedIn === sheet.update) return block.walls
  block.waitedIn = sheet.update
  if (!hasLoaded(sheet, block)) return block.walls
  block.walls = sheet.build(block.area)
  block.isStale = false
  return block.walls
}

/** What has not loaded blocks. */
function isWall(sheet: Sheet, column: number, row: number): boolean {
  return wallsOf(sheet, column >> BLOCK_BITS, row >> BLOCK_BITS)?.[cellInBlock(column, row)] !== 0
}

/** Returns whether any block there had been built. */
export function markStale({ blocks, margin }: Sheet, area: Rectangle): boolean {
  const near = grow(area, margin)
  const touched = [...blocks.values()].filter((block) => block.walls && touches(block.area, near))
  for (const block of touched) Object.assign(block, { isStale: true, waitedIn: -1 })
  return touched.length > 0
}

/** Lets go of the blocks that have not been used since the last sweep, or of all. */
export function sweepBlocks(sheet: Sheet, isAll: boolean): void {
  for (const [key, block] of sheet.blocks) {
    if (isAll || !block.isUsed) {
      holdBlock(sheet, block, false)
      sheet.blocks.delete(key)
    }
    block.isUsed = false
  }
  sheet.last = undefined
}

const box = new Float64Array(4)

export function takeCells(edges: Edges, sheet: Sheet): void {
  const { side } = sheet
  const { originU, originV } = sheet.land.pyramid
  const right = Math.floor((edges.box[2] - originU) / side) | 0
  const bottom = Math.floor((edges.box[3] - originV) / side) | 0
  for (let row = Math.floor((edges.box[1] - originV) / side) | 0; row <= bottom; row++) {
    for (let column = Math.floor((edges.box[0] - originU) / side) | 0; column <= right; column++) {
      if (!isWall(sheet, column, row)) continue
      box[0] = originU + column * side
      box[1] = originV + row * side
      box[2] = box[0] + side
      box[3] = box[1] + side
      const beside = (+isWall(sheet, column + 1, row) << 1) | (+isWall(sheet, column - 1, row) << 3)
      takeBox(edges, box, +isWall(sheet, column, row - 1) | (+isWall(sheet, column, row + 1) << 2) | beside)
    }
  }
}

/** Asks for all blocks that the moves of one depend on. Returns whether they are up to date. */
export function useAround(sheet: Sheet, { lattice }: Ways, column: number, row: number): boolean {
  const rings = Math.ceil((Math.max(lattice.halfX, lattice.halfY) / sheet.side + 3) / BLOCK)
  let isReady = true
  for (let down = -rings; down <= rings; down++)
    for (let across = -rings; across <= rings; across++)
      if (!wallsOf(sheet, column + across, row + down) || sheet.last?.isStale) isReady = false
  return isReady
}

export function waysOver(sheet: Sheet, halfX: number, halfY: number): Ways {
  const { side, land } = sheet
  const origin = { x: land.pyramid.originU + side / 2, y: land.pyramid.originV + side / 2 }
  const lattice = createLattice({ origin, across: { x: side, y: 0 }, down: { x: 0, y: side } }, halfX, halfY, 1)
  const ways: Ways = {
    lattice,
    bounds: ENDLESS,
    movesOf: (column, row) =>
      useAround(sheet, ways, column, row)
        ? movesAmongWalls(lattice, (x, y) => isWall(sheet, x, y), column, row)
        : undefined,
  }
  return ways
}
