// Endless grids of regions. A cell is worked out from its column and row, and is an object only while it is wanted.

import { complain } from '../../../core/context.js'
import { defineFeature, use } from '../../../core/features.js'
import type { Key } from '../../../core/objects.js'
import { slotsNear } from '../../../kernels/interest/areas.js'
import {
  ALL_CELLS,
  boxOfCells,
  type CellRange,
  cellsAround,
  cellsIn,
  countCells,
  forEachCell,
  NO_CELLS,
  reachOfColumn,
} from '../../../kernels/interest/cells.js'
import { IN_SHAPE, NO_SHAPE, UNREACHED } from '../../../kernels/interest/shape.js'
import { acrossAxis, fromGround, UNBOUNDED } from '../../../kernels/spatial/axes.js'
import { show } from '../../../util/checks.js'
import { misuse } from '../../../util/error.js'
import { push } from '../../../util/id-list.js'
import { type Coverage, createCoverage, followCoverage, forEachCellOf } from '../../detectors/coverage.js'
import { createRank, rankBox } from '../../detectors/rank.js'
import { requestRefresh, takesKind, type Volume } from '../../detectors/state.js'
import { tellAppeared } from '../add.js'
import { streamingFeature } from '../feature.js'
import { findKey, indexKey } from '../keys.js'
import { kindIndex } from '../kinds.js'
import { clearReach, countReach, markDirty } from '../reach.js'
import { putOff, SLICE } from '../refresh.js'
import { isBudgeted, type Streaming } from '../state.js'
import { CELL, fillRow, floatOf, hasBit, IN_SHAPES, intOf, keyOf, takeRow } from '../table.js'

/** The `data` of a grid's cell. Columns run along x, and rows along the other ground axis. */
export interface GridCell {
  column: number
  row: number
}

interface Grid {
  readonly streaming: Streaming
  readonly kind: string
  readonly coverage: Coverage
}

/** The most cells that one detector may span in one grid. */
const CELL_LIMIT = 2 ** 18
/** A detector that spans more cells than this opens them over several updates. */
const MANY_CELLS = 1024
const rank = createRank()

const keyOfCell = ({ kind }: Grid, column: number, row: number): string => `${kind}:${column},${row}`

/** A cell's object; 0 if it has none; -1 if it was destroyed, or an ordinary object has its key and so stands in for it. */
function indexOfCell({ streaming }: Grid, key: string): number {
  const index = findKey(streaming.keys, key)
  if (index) return hasBit(streaming.table, index, CELL) ? index : -1
  return streaming.differences.destroyed.has(key) ? -1 : 0
}

/** Counts afresh who reaches a cell. It is made an object if a detector wants it, or with `force`. Returns that, or 0. */
function recount(grid: Grid, column: number, row: number, force = false): number {
  const { streaming, kind, coverage } = grid
  const { table } = streaming
  const { size } = coverage.grid
  const box = boxOfCells(coverage.grid, column, row)
  const { areas } = streaming.detectors.interest
  const near = slotsNear(areas, box, 0)
  const levelFor = (slot: number): number => reachOfColumn(coverage.shapes.get(areas.bySlot[slot]) ?? NO_SHAPE, box)
  const key = keyOfCell(grid, column, row)
  let index = indexOfCell(grid, key)
  if (index === 0 && (force || near.some((slot) => levelFor(slot) === IN_SHAPE))) {
    const { x, y, z } = fromGround(table.settings.up, (column + 0.5) * size, (row + 0.5) * size, 0)
    index = takeRow(table)
    fillRow(table, index, { kind, x, y, z, size: [size, size] }, kindIndex(table.kinds, kind), CELL, 0)
    indexKey(streaming.keys, index, key)
    tellAppeared(streaming, index)
  }
  if (index <= 0) return 0
  clearReach(table, index)
  for (let i = 0; i < near.length; i++) countReach(table, index, UNREACHED, levelFor(near[i]))
  markDirty(streaming, index)
  return index
}

function putOffCells(grid: Grid, range: CellRange): void {
  const { streaming } = grid
  rankBox(streaming.detectors, grid.kind, boxOfCells(grid.coverage.grid, ...range), rank)
  putOff(streaming, rank, () => forEachCell(range, (column, row) => recount(grid, column, row)))
}

function follow(grid: Grid): void {
  const { streaming, coverage, kind } = grid
  if (coverage.changed.size === 0) return
  // They are counted once all detectors have moved.
  const crossed: number[] = []
  const putOffSlice = (range: CellRange): boolean => {
    if (countCells(range) > SLICE) return false
    putOffCells(grid, range)
    return true
  }
  const refused = followCoverage(coverage, ({ shape }) => {
    const many = isBudgeted(streaming) && !cellsAround(coverage.grid, shape, MANY_CELLS)
    return { cross: (column, row) => crossed.push(column, row), putOff: many ? putOffSlice : undefined }
  })
  for (let i = 0; i < crossed.length; i += 2) recount(grid, crossed[i], crossed[i + 1])
  for (const { eid } of refused) {
    const problem = `detector ${eid} spans more than ${CELL_LIMIT} cells of the grid ${show(kind)}, so it opens none`
    complain(streaming.context, 'limit', `${problem}. Use larger cells, a smaller shape or a finite far plane`)
  }
}

/** The grid, column and row that a key names, if it names a cell. */
export function parseCellKey(grids: readonly Grid[], key: Key | undefined): [Grid, number, number] | undefined {
  const [, kind, column, row] = (typeof key === 'string' && /^(.*):(-?\d+),(-?\d+)$/s.exec(key)) || []
  const grid = grids.find((other) => other.kind === kind)
  return grid && keyOfCell(grid, +column, +row) === key ? [grid, +column, +row] : undefined
}

/** Visits each cell that a detector reaches, by its index or 0. Returns how many grids are past their limit. */
export function forEachCellReached(
  grids: Grid[],
  volume: Volume,
  visit: (index: number, level: number) => void,
): number {
  let refusals = 0
  for (const grid of grids) {
    const served = forEachCellOf(grid.coverage, volume, (column, row, level) => {
      const index = indexOfCell(grid, keyOfCell(grid, column, row))
      if (index >= 0) visit(index, level)
    })
    refusals += +!served
  }
  return refusals
}

export const gridding = /* @__PURE__ */ defineFeature((context): Grid[] => {
  const grids: Grid[] = []
  const streaming = use(context, streamingFeature)
  const { parts, table } = streaming
  const lookAgain = (key: Key | undefined): void => {
    const [grid, column = 0, row = 0] = parseCellKey(grids, key) ?? []
    if (!grid) return
    putOffCells(grid, [column, row, column, row])
    requestRefresh(streaming.detectors)
  }
  parts.grids = {
    followDetectors: () => grids.forEach(follow),
    openCell(key) {
      const cell = findKey(streaming.keys, key) ? undefined : parseCellKey(grids, key)
      if (cell) recount(...cell, true)
    },
    openCellsUnder({ kinds, box }, found) {
      for (const grid of grids.filter(({ kind }) => kinds.includes(kind))) {
        forEachCell(cellsIn(grid.coverage.grid, box, CELL_LIMIT) ?? NO_CELLS, (column, row) => {
          const index = indexOfCell(grid, keyOfCell(grid, column, row)) || recount(grid, column, row, true)
          if (index > 0) push(found, index)
        })
      }
    },
    noteDropped(index) {
      if (!hasBit(table, index, CELL) || intOf(table, index, IN_SHAPES) > 0) lookAgain(keyOf(table, index))
    },
    noteFreed: lookAgain,
  }
  return grids
})

export function createGrid(
  streaming: Streaming,
  kind: string,
  size: number,
  takes = ({ kinds }: Volume): boolean => takesKind(kinds, kind),
): Coverage {
  const { detectors, table } = streaming
  const record = table.kinds.list[kindIndex(table.kinds, kind)]
  const grids = use(streaming.context, gridding)
  if (record.describeCell) misuse(`kind ${show(kind)} has a grid already. Give each grid its own kind`)
  const across = acrossAxis(table.settings.up)
  const cells = {
    across,
    originU: 0,
    originV: 0,
    size,
    height: table.settings.flat ? 0 : UNBOUNDED / 2,
    limits: ALL_CELLS,
    mostOut: 2 ** 50,
  }
  const coverage = createCoverage(detectors, cells, CELL_LIMIT, takes)
  const grid = { streaming, kind, coverage }
  record.describeCell = (index) => {
    const [column, row] = [0, across].map((axis) => Math.floor(floatOf(table, index, axis) / size))
    return [keyOfCell(grid, column, row), { column, row }]
  }
  grids.push(grid)
  requestRefresh(detectors)
  return coverage
}
