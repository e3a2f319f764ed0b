// The plants that the game has removed, in a save. A plant is a point of a lattice that follows from the density and the
// seed alone. Its number within its cell also depends on the cells, so it is worked out again when those change.

import { noteChanged } from '../../core/changes.js'
import type { Context } from '../../core/context.js'
import { type Parts, reportUnfit, type SavedScatter, takeFrom, withoutRepeats } from '../../core/saved-parts.js'
import { cellAndNumberOf, placeOfNumber } from '../../kernels/clusters/scatter.js'
import type { Rectangle } from '../../kernels/spatial/rectangle.js'
import { grow, isEmpty, NOWHERE, rectangleAt, unite } from '../../kernels/spatial/rectangle.js'
import { show } from '../../util/checks.js'
import { keyOfCell } from '../detectors/cell-holds.js'
import type { Planting } from './state.js'

type Numbering = NonNullable<SavedScatter['numbering']>

export function numberingOf({ species: { rule }, reach }: Planting): Numbering {
  const { size, originU, originV } = reach.limit.grid
  return { density: rule.density, seed: rule.seed, side: size, origin: [originU, originV] }
}

export function addFelled({ felled }: Planting, column: number, row: number, number: number): void {
  const key = keyOfCell(column, row)
  felled.numbers.set(key, (felled.numbers.get(key) ?? new Set<number>()).add(number))
}

export function writeFelled({ scatters }: Parts, planting: Planting): void {
  const { felled, species } = planting
  const removed = Array.from(felled.numbers, ([key, numbers]) => [...key.split(',').map(Number), ...numbers])
  scatters.push(...structuredClone(withoutRepeats(felled.unfit)))
  if (removed.length > 0) scatters.push({ name: species.batch, removed, numbering: numberingOf(planting) })
}

/** Adds what the parts hold for a scatter to its own. Returns the keys of the cells that they are in. */
export function takeFelled(context: Context, parts: Parts, planting: Planting, isChange: boolean): Set<string> {
  const keys = new Set<string>()
  const { batch } = planting.species
  const own = numberingOf(planting)
  let area = NOWHERE
  let unfit: Numbering | undefined
  // Version 2 does not say what its numbers depend on, so it is read with today's options.
  for (const { numbering = own, ...saved } of takeFrom(parts.scatters, ({ name }) => name === batch)) {
    if (numbering.density !== own.density || numbering.seed !== own.seed) {
      planting.felled.unfit.push({ ...saved, numbering })
      unfit = numbering
      continue
    }
    const sameCells = numbering.side === own.side && `${numbering.origin}` === `${own.origin}`
    for (const [column, row, ...numbers] of saved.removed) {
      for (const number of numbers) {
        const place = placeOfNumber(numbering, column, row, number)
        const cell = sameCells ? ([column, row, number] as const) : cellAndNumberOf(own, place)
        addFelled(planting, cell[0], cell[1], cell[2])
        keys.add(keyOfCell(cell[0], cell[1]))
        area = unite(area, rectangleAt(place.u, place.v))
      }
    }
  }
  if (isChange && !isEmpty(area)) noteChanged(context, 'plants', planting.eid, around(planting, area))
  if (!unfit) return keys
  const problem = `plants of ${show(batch)} were removed at a density of ${unfit.density} and the seed ${unfit.seed}, where others grow now`
  reportUnfit(context, `${problem}. The save keeps them removed, for that density and seed`)
  return keys
}

/** The ground that plants cover whose feet are in an area. */
export function around({ species: { set, rule } }: Planting, area: Rectangle, scale = 0): Rectangle {
  const radius =
    Math.hypot(...[0, 1, 2].map((axis) => Math.max(-set.box[axis], set.box[axis + 3]))) * (scale || rule.scale[1])
  return grow(area, radius)
}
