// Plants one at a time: listing, adding and removing them.

import { noteChanged } from '../../core/changes.js'
import { placeIn, readPose } from '../../kernels/clusters/leaning.js'
import type { AddedPlant } from '../../kernels/clusters/records.js'
import { keyOfPlace } from '../../kernels/clusters/records.js'
import { candidateAt, cellAndNumberOf, placeOfNumber } from '../../kernels/clusters/scatter.js'
import type { Rectangle } from '../../kernels/spatial/rectangle.js'
import { contains, grow, rectangleAt } from '../../kernels/spatial/rectangle.js'
import { keyOfCell } from '../detectors/cell-holds.js'
import { addedAt, forgetAdded, handOver, keyOfCellAt, notePlant, recordAdded } from './added.js'
import { addPlants, prepareCells, removeFelled } from './cells.js'
import { addFelled, around, numberingOf } from './felled.js'
import { forEachCellIn, forEachSlotIn, numberOf, seat } from './seating.js'
import type { Cell, Planting, Plantings } from './state.js'
import { widenArea } from './state.js'

/** A plant of a scatter. `x`, `y` and `z` are its foot. */
export interface Plant {
  scatter: number
  /** A key that is the same on every visit. */
  id: string
  x: number
  y: number
  z: number
  scale: number
  /** About the up axis, in radians. */
  turn: number
}

/** An added plant is known by its place, and one that grew by its column and row in the scatter's lattice. */
export const idOfAdded = ({ species }: Planting, plant: readonly number[]): string =>
  `${species.batch}@${keyOfPlace(plant)}`

/** The loaded plants whose feet are in an area. */
export function plantsIn(planting: Planting, area: Rectangle): Plant[] {
  const { across } = planting.reach.limit.grid
  const numbering = numberingOf(planting)
  const found: Plant[] = []
  forEachCellIn(planting, area, true, ({ column, row }, plants) => {
    const { store, stride, transforms, order } = plants.instances
    forEachSlotIn(planting, store, area, (slot) => {
      const number = numberOf(plants, order[slot])
      const at = slot * stride + placeIn(stride)
      const foot = [0, 1, 2].map((axis) => store.layout.origin[axis] + transforms[at + axis])
      if (number === undefined || !contains(area, foot[0], foot[across])) return false
      const added = planting.added.plants.get(number)
      const grown = placeOfNumber(numbering, column, row, number)
      const id = added ? idOfAdded(planting, added) : `${planting.species.batch}:${grown.column},${grown.row}`
      const plant = { scatter: planting.eid, id, x: foot[0], y: foot[1], z: foot[2], scale: 1, turn: 0 }
      found.push(readPose(transforms, slot * stride, stride, 3 - across, plant))
      return false
    })
  })
  return found
}

/** Returns whether one had been added at that place. */
export function removeAdded({ context }: Plantings, planting: Planting, place: readonly number[]): boolean {
  const number = addedAt(planting, place)
  if (number === undefined) return false
  const plants = planting.cells.get(keyOfCellAt(planting, place))?.plants
  const [handle] = [...(plants?.regrown ?? [])].findLast(([, other]) => other === number) ?? []
  plants?.uprooted.delete(number)
  // The set's listener forgets one that is standing.
  if (handle === undefined || !plants?.instances.remove(handle)) forgetAdded(context, planting, number)
  return true
}

/** Each takes the place of one that was added there. Those of one cell are set on the ground together. */
export function putAdded(
  plantings: Plantings,
  planting: Planting,
  plants: readonly AddedPlant[],
  isChange = true,
): void {
  const areas = new Map<Cell, Rectangle>()
  for (const plant of plants) {
    removeAdded(plantings, planting, plant)
    const number = recordAdded(planting, plant)
    const cell = planting.cells.get(keyOfCellAt(planting, plant))
    if (isChange) notePlant(plantings.context, planting, plant)
    if (cell?.plants) handOver(planting, cell.plants, number)
    if (cell) widenArea(areas, cell, rectangleAt(plant[0], plant[1]))
  }
  for (const [cell, area] of areas) {
    if (cell.plants) seat(planting, cell, cell.plants, grow(area, planting.land.pyramid.spacing))
    else if (cell.status === 'loaded' && !planting.arrived.has(cell)) {
      addPlants(planting, cell)
      // It shows at once, unless that would finish other cells outside the budget.
      if (planting.arrived.size === 1) prepareCells(plantings, planting, Infinity)
    }
  }
}

/** Returns whether it had not been removed before. Its cell need not be loaded. */
export function fell({ context }: Plantings, planting: Planting, latticeColumn: number, latticeRow: number): boolean {
  const numbering = numberingOf(planting)
  const place = candidateAt(numbering, latticeColumn, latticeRow)
  const [column, row, number] = cellAndNumberOf(numbering, place)
  const cell = planting.cells.get(keyOfCell(column, row))
  if (planting.felled.numbers.get(keyOfCell(column, row))?.has(number)) return false
  addFelled(planting, column, row, number)
  if (cell?.plants) removeFelled(planting, cell, cell.plants)
  noteChanged(context, 'plants', planting.eid, around(planting, rectangleAt(place.u, place.v)))
  return true
}
