// The plants that the game has removed. A plant is a point of a lattice that follows from the density and the
// seed alone. Its number within its cell also depends on the cells, so it is worked out again when those change.

import type { Numbering } from '../../kernels/clusters/records.js'
import { cellOfFelled } from '../../kernels/clusters/records.js'
import type { Rectangle } from '../../kernels/spatial/rectangle.js'
import { grow } from '../../kernels/spatial/rectangle.js'
import { keyOfCell } from '../detectors/cell-holds.js'
import type { Cell, Planting } from './state.js'

export function numberingOf({ species: { rule }, reach }: Planting): Numbering {
  const { size, originU, originV } = reach.limit.grid
  return { density: rule.density, seed: rule.seed, side: size, origin: [originU, originV] }
}

export const felledIn = ({ felled }: Planting, { column, row }: Cell): Set<number> | undefined =>
  felled.numbers.get(keyOfCell(column, row))

export function addFelled(planting: Planting, column: number, row: number, number: number): void {
  const { numbers, source } = planting.felled
  const key = keyOfCell(column, row)
  numbers.set(key, (numbers.get(key) ?? new Set<number>()).add(number))
  source.dirty.add(cellOfFelled(numberingOf(planting), column, row))
}

/** The ground that plants cover whose feet are in an area. */
export function around({ species: { set, rule } }: Planting, area: Rectangle, scale = 0): Rectangle {
  const radius =
    Math.hypot(...[0, 1, 2].map((axis) => Math.max(-set.box[axis], set.box[axis + 3]))) * (scale || rule.scale[1])
  return grow(area, radius)
}
