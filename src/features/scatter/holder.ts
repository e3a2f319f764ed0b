// What the game has removed from a scatter and added to it, in a save and cell by cell.

import { noteChanged } from '../../core/changes.js'
import type { Holder, Parts, Piece } from '../../core/saved-parts.js'
import { rectangleOfCell } from '../../kernels/interest/cells.js'
import type { Rectangle } from '../../kernels/spatial/rectangle.js'
import { keyOfCell } from '../detectors/cell-holds.js'
import { writeAdded } from './added.js'
import { removeFelled, replant } from './cells.js'
import { around, numberingOf, takeFelled, writeFelled } from './felled.js'
import { removeAdded, takeAdded } from './single-plants.js'
import type { Planting, Plantings } from './state.js'

export function writePlants(parts: Parts, planting: Planting): void {
  writeFelled(parts, planting)
  writeAdded(parts, planting)
}

/** Only `loadState` and the network make that a change to tell of. */
export function takePlants(plantings: Plantings, parts: Parts, planting: Planting, isChange: boolean): void {
  const felledIn = takeFelled(plantings.context, parts, planting, isChange)
  takeAdded(plantings, parts, planting, isChange)
  for (const cell of Array.from(felledIn, (key) => planting.cells.get(key)))
    if (cell?.plants) removeFelled(planting, cell, cell.plants)
}

export function holderOfPlants(plantings: Plantings, planting: Planting): Holder {
  const { felled, added, species, eid } = planting
  const areaOf = (column: number, row: number): Rectangle => rectangleOfCell(planting.reach.limit.grid, column, row)
  const addedIn = (key: string): number[][] =>
    Array.from(added.byCell.get(key)?.values() ?? [], (number) => [...(added.plants.get(number) as number[])])
  const pieceOf = (key: string): Piece => {
    const [column, row] = key.split(',').map(Number)
    const write = ({ scatters, plants }: Parts): void => {
      const [name, numbers] = [species.batch, felled.numbers.get(key)]
      if (numbers) scatters.push({ name, removed: [[column, row, ...numbers]], numbering: numberingOf(planting) })
      if (added.byCell.has(key)) plants.push({ name, added: addedIn(key) })
    }
    return { at: ['', column, row], area: areaOf(column, row), write }
  }
  return {
    type: 'plants',
    name: species.batch,
    eid,
    state: planting,
    pieces: () => Array.from(new Set([...felled.numbers.keys(), ...added.byCell.keys()]), pieceOf),
    replace([, column, row], parts) {
      const key = keyOfCell(column, row)
      const before = [...(felled.numbers.get(key) ?? [])]
      felled.numbers.delete(key)
      for (const plant of addedIn(key)) removeAdded(plantings, planting, plant)
      takePlants(plantings, parts, planting, true)
      if (before.every((number) => felled.numbers.get(key)?.has(number))) return
      replant(plantings, planting, key)
      noteChanged(plantings.context, 'plants', eid, around(planting, areaOf(column, row)))
    },
  }
}
