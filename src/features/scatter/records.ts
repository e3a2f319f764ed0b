// A scatter as the owner of its records: what the game has felled, cell by cell, and what it has added, page by page.

import { noteChanged } from '../../core/changes.js'
import { replacePages } from '../../core/pages.js'
import { type Batch, claimSource, readBatch, reportUnfit } from '../../core/records.js'
import type { AddedPlant, FelledCell } from '../../kernels/clusters/records.js'
import {
  cellOfFelled,
  readFelledRecord,
  readPlantRecord,
  writeFelledRecord,
  writePlantRecord,
} from '../../kernels/clusters/records.js'
import { cellAndNumberOf, placeOfNumber } from '../../kernels/clusters/scatter.js'
import { rectangleOfCell } from '../../kernels/interest/cells.js'
import type { Rectangle } from '../../kernels/spatial/rectangle.js'
import { isEmpty, NOWHERE, rectangleAt, unite } from '../../kernels/spatial/rectangle.js'
import { show } from '../../util/checks.js'
import { keyOfCell } from '../detectors/cell-holds.js'
import { addedAt } from './added.js'
import { removeFelled } from './cells.js'
import { addFelled, around, numberingOf } from './felled.js'
import { markCell } from './following.js'
import { areaOfCell } from './growing.js'
import { followSeed } from './seeds.js'
import { putAdded, removeAdded } from './single-plants.js'
import type { Cell, Planting, Plantings } from './state.js'

const isOwnCell = (planting: Planting, { cell, column, row }: FelledCell): boolean =>
  cell === cellOfFelled(numberingOf(planting), column, row)

/** Has the loaded plants of a cell follow a new set of felled numbers. */
function replaceFelled(planting: Planting, { column, row, numbers }: FelledCell): void {
  const key = keyOfCell(column, row)
  const before = planting.felled.numbers.get(key) ?? []
  const after = new Set(numbers)
  const cell = planting.cells.get(key)
  if (after.size > 0) planting.felled.numbers.set(key, after)
  else planting.felled.numbers.delete(key)
  // Those that are no longer felled grow again, as they would after a stamp has gone.
  if (cell && [...before].some((number) => !after.has(number)))
    markCell(planting, cell, areaOfCell(planting, cell), 'stamp')
  if (cell?.plants) removeFelled(planting, cell, cell.plants)
}

/** Moves the plants of a record for other cells into the scatter's own records. Version 2 is read with today's options. */
function renumber(planting: Planting, { cell, numbering, column, row, numbers }: FelledCell): void {
  const own = numberingOf(planting)
  const touched = new Set<Cell | undefined>()
  for (const number of numbers) {
    const [left, near, ownNumber] = numbering
      ? cellAndNumberOf(own, placeOfNumber(numbering, column, row, number))
      : [column, row, number]
    addFelled(planting, left, near, ownNumber)
    touched.add(planting.cells.get(keyOfCell(left, near)))
  }
  for (const loaded of touched) if (loaded?.plants) removeFelled(planting, loaded, loaded.plants)
  planting.felled.source.dirty.add(cell)
}

function areaOfFelled(planting: Planting, { numbering = numberingOf(planting), column, row }: FelledCell): Rectangle {
  const grid = { originU: numbering.origin[0], originV: numbering.origin[1], size: numbering.side }
  return around(planting, rectangleOfCell(grid, column, row))
}

/** The ground around the plants that a record fells or brings back. */
function areaOfDifference(planting: Planting, felled: FelledCell): Rectangle {
  const { numbering = numberingOf(planting), column, row, numbers } = felled
  const before = new Set(isOwnCell(planting, felled) ? planting.felled.numbers.get(keyOfCell(column, row)) : [])
  const added = numbers.filter((number) => !before.delete(number))
  const places = [...added, ...before].map((number) => placeOfNumber(numbering, column, row, number))
  return around(planting, places.map(({ u, v }) => rectangleAt(u, v)).reduce(unite, NOWHERE))
}

function takeFelled(plantings: Plantings, planting: Planting, batch: Batch, isChange: boolean): void {
  const { context } = plantings
  const own = numberingOf(planting)
  const cells = readBatch(planting.felled.source, batch, readFelledRecord)
  const others: FelledCell[] = []
  const hasOtherSeed = cells.some(({ numbering }) => numbering?.seed !== own.seed)
  if (isChange && hasOtherSeed && followSeed(plantings, planting)) return
  for (const felled of cells) {
    const { density, seed } = felled.numbering ?? own
    if (density !== own.density || seed !== own.seed) {
      const problem = `plants of ${show(planting.species.batch)} were removed at a density of ${density} and the seed ${seed}, where others grow now`
      if (felled.numbers.length > 0)
        reportUnfit(context, `${problem}. The save keeps them removed, for that density and seed`)
      continue
    }
    const area = isChange ? areaOfDifference(planting, felled) : NOWHERE
    if (!isEmpty(area)) noteChanged(context, 'plants', planting.eid, area)
    if (isOwnCell(planting, felled)) replaceFelled(planting, felled)
    else others.push(felled)
  }
  for (const felled of others) renumber(planting, felled)
}

function giveFelled(planting: Planting, cell: string): Uint8Array | undefined {
  const felled = readFelledRecord(cell)
  const numbers = planting.felled.numbers.get(keyOfCell(felled.column, felled.row))
  return numbers && isOwnCell(planting, felled) ? writeFelledRecord(numbers) : undefined
}

const placeOfKey = (key: string): number[] => key.split(',').map(Number)

const plantAt = (planting: Planting, place: AddedPlant): AddedPlant | undefined =>
  planting.added.plants.get(addedAt(planting, place) ?? 0)

const plantsOfPage = (planting: Planting, cell: string): AddedPlant[] =>
  (planting.added.pages.byCell.get(cell)?.ids ?? []).map((key) => plantAt(planting, placeOfKey(key)) as AddedPlant)

function takeAdded(plantings: Plantings, planting: Planting, batch: Batch, isChange: boolean): void {
  const { source, pages } = planting.added
  const contents = readBatch(source, batch, readPlantRecord)
  const isThere = (plant: AddedPlant): boolean =>
    plantAt(planting, plant)?.every((value, i) => value === plant[i]) === true
  const fresh = contents.flatMap(({ plants }) => plants).filter((plant) => !isThere(plant))
  putAdded(plantings, planting, fresh, isChange)
  for (const key of replacePages(pages, contents)) removeAdded(plantings, planting, placeOfKey(key))
}

export function claimPlants(plantings: Plantings, planting: Planting): void {
  claimSource(planting.felled.source, {
    give: (cell) => giveFelled(planting, cell),
    take: (batch, isChange) => takeFelled(plantings, planting, batch, isChange),
    areaOf: (cell) => areaOfFelled(planting, readFelledRecord(cell)),
  })
  claimSource(planting.added.source, {
    give: (cell) => writePlantRecord(plantsOfPage(planting, cell)),
    take: (batch, isChange) => takeAdded(plantings, planting, batch, isChange),
    areaOf: (cell) =>
      plantsOfPage(planting, cell)
        .map(([u, v, , scale]) => around(planting, rectangleAt(u, v), scale))
        .reduce(unite, NOWHERE),
  })
}
