// A plant as the game sees it.

import { placeIn, poseOf } from '../../kernels/clusters/leaning.js'
import { keyOfPlace } from '../../kernels/clusters/records.js'
import { placeOfNumber } from '../../kernels/clusters/scatter.js'
import { numberingOf } from './felled.js'
import { numberOf } from './handles.js'
import type { Cell, Planting, Plants } from './state.js'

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

/** The plant in a slot of a cell's set. Undefined for an instance that the game added to the set itself. */
export function plantInSlot(planting: Planting, cell: Cell, plants: Plants, slot: number): Plant | undefined {
  const { stride, transforms, order, origin } = plants.instances
  const number = numberOf(plants, order[slot])
  if (number === undefined) return undefined
  const added = planting.added.plants.get(number)
  const { column, row } = placeOfNumber(numberingOf(planting), cell.column, cell.row, number)
  const at = slot * stride + placeIn(stride)
  return {
    scatter: planting.eid,
    id: added ? idOfAdded(planting, added) : `${planting.species.batch}:${column},${row}`,
    x: origin.x + transforms[at],
    y: origin.y + transforms[at + 1],
    z: origin.z + transforms[at + 2],
    ...poseOf(transforms, slot * stride, stride, 3 - planting.reach.limit.grid.across),
  }
}
