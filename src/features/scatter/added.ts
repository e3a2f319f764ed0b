// The plants that the game has added.

import { noteChanged } from '../../core/changes.js'
import type { Context } from '../../core/context.js'
import { putInPage, squareAt, takeFromPage } from '../../core/pages.js'
import { leanAll } from '../../kernels/clusters/leaning.js'
import { keyOfPlace } from '../../kernels/clusters/records.js'
import { fromGround, upAxis } from '../../kernels/spatial/axes.js'
import { rectangleAt } from '../../kernels/spatial/rectangle.js'
import { keyOfCell } from '../detectors/cell-holds.js'
import { around } from './felled.js'
import type { Planting, Plants } from './state.js'

export function keyOfCellAt({ reach }: Planting, plant: readonly number[]): string {
  const { originU, originV, size } = reach.limit.grid
  return keyOfCell(Math.floor((plant[0] - originU) / size), Math.floor((plant[1] - originV) / size))
}

export const addedAt = (planting: Planting, plant: readonly number[]): number | undefined =>
  planting.added.byCell.get(keyOfCellAt(planting, plant))?.get(keyOfPlace(plant))

/** Returns its number. */
export function recordAdded(planting: Planting, plant: readonly number[]): number {
  const { added } = planting
  const [key, number] = [keyOfCellAt(planting, plant), --added.serial]
  added.plants.set(number, plant)
  added.byCell.set(key, (added.byCell.get(key) ?? new Map()).set(keyOfPlace(plant), number))
  putInPage(added.pages, keyOfPlace(plant), squareAt(plant[0], plant[1]))
  return number
}

export function forgetAdded(context: Context, planting: Planting, number: number): void {
  const { plants, byCell, pages } = planting.added
  const plant = plants.get(number) as readonly number[]
  const key = keyOfCellAt(planting, plant)
  plants.delete(number)
  takeFromPage(pages, keyOfPlace(plant))
  byCell.get(key)?.delete(keyOfPlace(plant))
  if (!byCell.get(key)?.size) byCell.delete(key)
  notePlant(context, planting, plant)
}

export const notePlant = (context: Context, planting: Planting, [u, v, , scale]: readonly number[]): void =>
  noteChanged(context, 'plants', planting.eid, around(planting, rectangleAt(u, v), scale))

/** Hands an added plant to a cell as one that is uprooted, so that the next seating sets it down if it may stand. */
export function handOver({ added, species, land }: Planting, { instances, uprooted }: Plants, number: number): void {
  const [u, v, height, scale, turn] = added.plants.get(number) as readonly number[]
  const { x, y, z } = fromGround(land.pyramid.up, u, v, height)
  const point = Float32Array.of(x - instances.origin.x, y - instances.origin.y, z - instances.origin.z, scale, turn)
  uprooted.set(number, species.lean > 0 ? leanAll(point, [0, 0], upAxis(land.pyramid.up), 0) : point)
}
