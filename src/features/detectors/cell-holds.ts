// Who holds the cells of a grid. A cell is held from when some shape reaches it until no shape or margin does.

import type { CellVisitor } from '../../kernels/interest/cells.js'
import { IN_SHAPE, UNREACHED } from '../../kernels/interest/shape.js'
import type { Coverage } from './coverage.js'
import { followCoverage } from './coverage.js'
import type { Volume } from './state.js'

export interface CellPlace {
  readonly column: number
  readonly row: number
}

interface CellCount extends CellPlace {
  /** How many reach it by their shapes, and how many by their shapes or margins. */
  shapes: number
  margins: number
  isHeld: boolean
}

export interface CellHolds {
  readonly counts: Map<string, CellCount>
  /** Those whose counts have changed since `settleHolds`. */
  readonly crossed: Set<CellCount>
}

export const createCellHolds = (): CellHolds => ({ counts: new Map(), crossed: new Set() })

export const keyOfCell = (column: number, row: number): string => `${column},${row}`

/** One detector or view reaches a cell at another level than before. */
export function countCrossing(holds: CellHolds, column: number, row: number, before: number, after: number): void {
  const key = keyOfCell(column, row)
  const count = holds.counts.get(key) ?? { column, row, shapes: 0, margins: 0, isHeld: false }
  count.shapes += +(after === IN_SHAPE) - +(before === IN_SHAPE)
  count.margins += +(after !== UNREACHED) - +(before !== UNREACHED)
  holds.counts.set(key, count)
  holds.crossed.add(count)
}

export const countingIn = (holds: CellHolds): CellVisitor => ({
  cross: (column, row, before, after) => countCrossing(holds, column, row, before, after),
})

/** Counts the detectors that have changed. Returns those that are newly past the limit. */
export const countDetectors = (holds: CellHolds, coverage: Coverage): Volume[] =>
  followCoverage(coverage, () => countingIn(holds))

/** The cells that are newly held, and those that no longer are. Call it once all have been counted, so that one may take over from another. */
export function settleHolds({ counts, crossed }: CellHolds): { held: CellPlace[]; released: CellPlace[] } {
  const held: CellPlace[] = []
  const released: CellPlace[] = []
  for (const count of crossed) {
    if (count.shapes > 0 && !count.isHeld) {
      count.isHeld = true
      held.push(count)
    } else if (count.margins === 0) {
      counts.delete(keyOfCell(count.column, count.row))
      if (count.isHeld) released.push(count)
    }
  }
  crossed.clear()
  return { held, released }
}

export function heldCellsOf({ counts }: CellHolds): CellPlace[] {
  return [...counts.values()].filter(({ isHeld }) => isHeld)
}
