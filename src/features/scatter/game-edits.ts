// What the game does to a cell's instance set itself.

import { noteChanged } from '../../core/changes.js'
import type { Context } from '../../core/context.js'
import { boundsOfStore } from '../../kernels/clusters/instance-store.js'
import { placeOfNumber } from '../../kernels/clusters/scatter.js'
import { groundUnder, type Rectangle, rectangleAt } from '../../kernels/spatial/rectangle.js'
import { forgetAdded } from './added.js'
import { addFelled, around, numberingOf } from './felled.js'
import { numberOf } from './handles.js'
import { type Cell, type Planting, type Plantings, type Plants, widenArea } from './state.js'

function groundOfSet({ reach }: Planting, { instances }: Plants): Rectangle {
  const box = new Float64Array(6)
  const { across } = reach.limit.grid
  boundsOfStore(instances.store, box, 0)
  return groundUnder(box, across)
}

/** The game is removing, adding or moving one instance. */
export function noteEdit(
  context: Context,
  planting: Planting,
  cell: Cell,
  plants: Plants,
  handle: number,
  removed: boolean,
): void {
  const number = removed ? numberOf(plants, handle) : undefined
  if (!removed) planting.rearranged.add(cell)
  if (number !== undefined && number < 0) forgetAdded(context, planting, number)
  else if (number !== undefined) addFelled(planting, cell.column, cell.row, number)
  if (number === undefined || planting.rearranged.has(cell))
    widenArea(planting.changed, cell, groundOfSet(planting, plants))
  else if (number >= 0) {
    const { u, v } = placeOfNumber(numberingOf(planting), cell.column, cell.row, number)
    widenArea(planting.changed, cell, around(planting, rectangleAt(u, v)))
  }
}

/** Makes changes of what the game has done to the cells since the last update. */
export function noteEdits({ context }: Plantings, planting: Planting): void {
  for (const [cell, area] of planting.changed) {
    // Where an instance was added or went to is known only now.
    if (cell.plants && planting.rearranged.has(cell))
      widenArea(planting.changed, cell, groundOfSet(planting, cell.plants))
    noteChanged(context, 'plants', planting.eid, planting.changed.get(cell) ?? area)
  }
  planting.changed.clear()
}
