// Which cells of one grid the detectors reach. Grids of regions, landscapes and scatters each keep one of these.

import {
  boxOfCells,
  type CellGrid,
  type CellVisitor,
  cellsAround,
  crossCells,
  forEachCell,
  NO_CELLS,
  reachOfColumn,
} from '../../kernels/interest/cells.js'
import { copyShape, createShape, FORM, NO_FORM, NO_SHAPE, type Shape, SWEPT } from '../../kernels/interest/shape.js'
import { membersOf } from '../../util/id-set.js'
import type { Detectors, Volume } from './state.js'

export interface CellLimit {
  readonly grid: CellGrid
  /** The most cells that one detector may span. Past it, that one reaches none. */
  readonly most: number
  readonly takes: (volume: Volume) => boolean
}

export interface Coverage extends CellLimit {
  /** The shapes that the differences have told of so far. */
  readonly shapes: Map<Volume, Shape>
  readonly changed: Set<Volume>
  /** The detectors that are past the limit. */
  readonly refused: Set<Volume>
  /** Ends its listening to the detectors. */
  stop(): void
}

const next = createShape()

export function createCoverage(detectors: Detectors, grid: CellGrid, most: number, takes: Coverage['takes']): Coverage {
  const { onChange, volumes } = detectors
  const stop = (): void => void onChange.splice(onChange.indexOf(hear), 1)
  const coverage: Coverage = { grid, most, takes, shapes: new Map(), changed: new Set(), refused: new Set(), stop }
  const hear = (volume: Volume): void => {
    if (takes(volume) || coverage.shapes.has(volume) || coverage.refused.has(volume)) coverage.changed.add(volume)
  }
  onChange.push(hear)
  for (const eid of membersOf(detectors.members)) hear(volumes[eid] as Volume)
  return coverage
}

/** The shape by which a detector reaches cells now, or undefined if it is past the limit. The next call overwrites it. */
function coveringShape({ grid, most, takes }: CellLimit, volume: Volume): Shape | undefined {
  copyShape(next, takes(volume) ? volume.shape : NO_SHAPE)
  if (cellsAround(grid, next, most)) return next
  // A look-ahead that spans too many cells is given up before the shape itself is.
  next[SWEPT] = 0
  return cellsAround(grid, next, most) && next
}

/** Tells of the cells whose level has changed for some detector. Returns the detectors that are newly past the limit. */
export function followCoverage(coverage: Coverage, visitorFor: (volume: Volume) => CellVisitor): Volume[] {
  const { grid, shapes, changed, refused } = coverage
  const newlyRefused: Volume[] = []
  for (const volume of changed) {
    const shape = coveringShape(coverage, volume)
    if (shape) refused.delete(volume)
    else if (!refused.has(volume)) {
      refused.add(volume)
      newlyRefused.push(volume)
    }
    const applied = shapes.get(volume) ?? createShape()
    crossCells(grid, applied, shape ?? NO_SHAPE, visitorFor(volume))
    copyShape(applied, shape ?? NO_SHAPE)
    if (applied[FORM] === NO_FORM) shapes.delete(volume)
    else shapes.set(volume, applied)
  }
  changed.clear()
  return newlyRefused
}

/** Visits the cells that a detector reaches where it is now, with their levels. Returns false if it is past the limit. */
export function forEachCellOf(
  limit: CellLimit,
  volume: Volume,
  visit: (column: number, row: number, level: number) => void,
): boolean {
  const shape = coveringShape(limit, volume)
  forEachCell((shape && cellsAround(limit.grid, shape, Infinity)) ?? NO_CELLS, (column, row) => {
    const level = reachOfColumn(shape as Shape, boxOfCells(limit.grid, column, row))
    if (level) visit(column, row, level)
  })
  return shape !== undefined
}

/** Why a detector was refused: `what` says what it spans, unless it is merely too far out to count cells. */
export function refusalOf({ eid, shape }: Volume, what: string, fix: string): string {
  const far = Math.max(Math.abs(shape[0]), Math.abs(shape[1]), Math.abs(shape[2])) > 1e9
  return far
    ? `detector ${eid} is at (${shape.subarray(0, 3).join(', ')}), too far out to be served. Check its position`
    : `detector ${eid} spans ${what}, so it gets none. ${fix}`
}

/** Has it look at every detector again, since what it takes has changed. */
export function recountDetectors({ members, volumes }: Detectors, coverage: Coverage | undefined): void {
  for (const eid of membersOf(members)) coverage?.changed.add(volumes[eid] as Volume)
}
