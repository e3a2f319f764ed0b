// Plants one at a time: listing, adding and removing them.

import { noteChanged } from '../../core/changes.js'
import { placeIn } from '../../kernels/clusters/leaning.js'
import type { AddedPlant } from '../../kernels/clusters/records.js'
import { candidateAt, cellAndNumberOf } from '../../kernels/clusters/scatter.js'
import type { Rectangle } from '../../kernels/spatial/rectangle.js'
import { contains, grow, rectangleAt } from '../../kernels/spatial/rectangle.js'
import { keyOfCell } from '../detectors/cell-holds.js'
import { addedAt, forgetAdded, handOver, keyOfCellAt, notePlant, recordAdded } from './added.js'
import { removeFelled } from './cells.js'
import { addFelled, around, numberingOf } from './felled.js'
import { cellsTouching, markCell } from './following.js'
import { forEachSlotIn } from './handles.js'
import { type Plant, plantInSlot } from './plant.js'
import type { Cell, Planting, Plantings } from './state.js'
import { widenArea } from './state.js'
import { settleArea } from './work.js'

/** The loaded plants whose feet are in an area, as they stand on the finest ground that is loaded. */
export function plantsIn(plantings: Plantings, planting: Planting, area: Rectangle): Plant[] {
  const { across } = planting.reach.limit.grid
  const found: Plant[] = []
  settleArea(plantings, planting, area)
  for (const cell of cellsTouching(planting, area)) {
    const { plants } = cell
    if (!plants) continue
    const { transforms, layout } = plants.instances.store
    const { stride } = layout
    forEachSlotIn(planting, plants, area, (slot) => {
      const at = slot * stride + placeIn(stride)
      const isInArea = contains(
        area,
        layout.origin[0] + transforms[at],
        layout.origin[across] + transforms[at + across],
      )
      const plant = isInArea && plantInSlot(planting, cell, plants, slot)
      if (plant) found.push(plant)
      return false
    })
  }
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
    const near = grow(area, planting.land.pyramid.spacing)
    // An empty cell is planted afresh, as it is when a stamp has something grow there.
    markCell(planting, cell, near, cell.plants ? 'edit' : 'stamp')
    settleArea(plantings, planting, near)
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

export const batchesOf = ({ byEntity }: Plantings): string[] =>
  Array.from(byEntity.values(), ({ species }) => species.batch)
