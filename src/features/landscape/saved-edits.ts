// Edits of heights, or of paint, in a save. They go by a name, and outlive the landscape or the texture itself.
//
// Edits that were made on another grid are resampled, and stay in the save as they were. The land's own entry lies over
// them, and holds only what differs from them. So no change of spacing or extent loses anything, however often.

import type { Context } from '../../core/context.js'
import {
  type Piece,
  type PieceKey,
  reportUnfit,
  type SavedLandscape,
  takeFrom,
  withoutRepeats,
} from '../../core/saved-parts.js'
import type { Rectangle } from '../../kernels/spatial/rectangle.js'
import { rectangle } from '../../kernels/spatial/rectangle.js'
import { BLOCK, createEdits, type Edits, listRuns, type Runs, writeRuns } from '../../kernels/terrain/pyramid/edits.js'
import { type Frame, MOST_SAMPLES_OUT } from '../../kernels/terrain/pyramid/pyramid.js'
import { resampleRuns } from '../../kernels/terrain/pyramid/resample.js'
import { show } from '../../util/checks.js'

/** By how many samples saved edits are shifted against a land, or undefined if they lie on another grid. */
function shiftOf({ spacing, origin }: SavedLandscape, frame: Frame): number[] | undefined {
  const shift = [origin[0] - frame.originU, origin[1] - frame.originV].map((offset) => offset / spacing)
  const whole = shift.every(
    (samples) => Math.abs(samples - Math.round(samples)) < 1e-4 && Math.abs(samples) < MOST_SAMPLES_OUT,
  )
  return whole && Math.abs(spacing / frame.spacing - 1) < 1e-9 ? shift.map(Math.round) : undefined
}

function rangeOfRuns(runs: Runs, [shiftU, shiftV]: number[]): number[] {
  const range = [Infinity, Infinity, -Infinity, -Infinity]
  for (const run of runs) {
    const [u, v] = [(run[0] as number) + shiftU, (run[1] as number) + shiftV]
    range.splice(
      0,
      4,
      Math.min(range[0], u),
      Math.min(range[1], v),
      Math.max(range[2], u + run.length - 3),
      Math.max(range[3], v),
    )
  }
  return range
}

/** Lays an entry over some edits. Returns the samples that it spans, or undefined if it cannot be carried over. */
function layOver(edits: Edits, saved: SavedLandscape, frame: Frame): number[] | undefined {
  const shift = shiftOf(saved, frame)
  const runs = shift ? saved.runs : resampleRuns(saved, frame, edits)
  if (runs) writeRuns(edits, runs, ...(shift ?? []))
  return runs && rangeOfRuns(runs, shift ?? [0, 0])
}

/** The edits of a landscape, or of one channel of a ground texture. */
export interface Sheet {
  readonly kind: string
  readonly frame: Frame
  readonly edits: Edits
  /** The saved edits that lie on other grids, under its own. */
  inherited: SavedLandscape[]
}

export function writeSheet(list: SavedLandscape[], { kind, frame, edits, inherited }: Sheet): void {
  const under = createEdits(0)
  for (const saved of inherited) layOver(under, saved, frame)
  const runs = listRuns(edits, under)
  list.push(...structuredClone(inherited))
  if (runs.length > 0) list.push({ kind, spacing: frame.spacing, origin: [frame.originU, frame.originV], runs })
}

/** Lays what a list holds for a sheet over its own edits, and tells `changed` of each range of samples. */
export function takeSheet(
  context: Context,
  list: SavedLandscape[],
  sheet: Sheet,
  changed: (range: number[]) => void,
): void {
  const { frame, kind, edits } = sheet
  const entries = takeFrom(list, (saved) => saved.kind === kind)
  const foreign = entries.findLastIndex((saved) => !shiftOf(saved, frame))
  if (foreign >= 0) {
    const own: SavedLandscape[] = []
    writeSheet(own, sheet)
    sheet.inherited = withoutRepeats([...own, ...entries.slice(0, foreign + 1)])
  }
  const ranges = entries.map((saved) => layOver(edits, saved, frame))
  for (const range of ranges) if (range && range[0] <= range[2]) changed(range)
  const unfit = entries[ranges.indexOf(undefined)]
  // Once it has edits of its own over them, this has been reported before.
  const saved = unfit ?? (foreign === entries.length - 1 ? entries[foreign] : undefined)
  if (!saved) return
  const problem = `saved edits of ${show(kind)} lie ${saved.spacing} apart from (${saved.origin.join(', ')}), which is not on its grid`
  const result = unfit ? 'are too large for it, and do not show' : 'were resampled, and may have lost detail'
  reportUnfit(context, `${problem}. They ${result}. The save keeps them as they were, for that spacing and corner`)
}

/** The ground between the samples on either side of a range. */
export function areaOfRange({ originU, originV, spacing }: Frame, range: readonly number[]): Rectangle {
  const [left, near, right, far] = range
  return rectangle(
    originU + (left - 1) * spacing,
    originV + (near - 1) * spacing,
    originU + (right + 1) * spacing,
    originV + (far + 1) * spacing,
  )
}

const rangeOfBlock = (column: number, row: number): number[] => [
  column * BLOCK,
  row * BLOCK,
  (column + 1) * BLOCK - 1,
  (row + 1) * BLOCK - 1,
]

/** A sheet's blocks of level 0, which are written to one list of the parts. */
export function piecesOfSheet(sheet: Sheet, list: 'landscapes' | 'paint'): Piece[] {
  return Array.from(sheet.edits[0], ([key, block]): Piece => {
    const [column, row] = key.split(',').map(Number)
    return {
      at: [sheet.kind, column, row],
      area: areaOfRange(sheet.frame, rangeOfBlock(column, row)),
      write: (parts) => writeSheet(parts[list], { ...sheet, edits: [new Map([[key, block]])], inherited: [] }),
    }
  })
}

/** Returns the block's range of samples. */
export function replaceBlock(
  context: Context,
  sheet: Sheet,
  [, column, row]: PieceKey,
  list: SavedLandscape[],
): number[] {
  const range = rangeOfBlock(column, row)
  const runs = Array.from({ length: BLOCK }, (_, j) => [
    range[0],
    range[1] + j,
    ...new Array<number | null>(BLOCK).fill(0),
  ])
  for (const saved of list) {
    const fits = shiftOf(saved, sheet.frame)?.every((samples) => samples === 0)
    if (!fits)
      reportUnfit(context, `the server's ${show(sheet.kind)} has another spacing or extent. Add the same on both sides`)
    for (const [u, v, ...differences] of fits ? saved.runs : [])
      for (const [i, difference] of differences.entries()) {
        const [x, y] = [(u as number) + i - range[0], (v as number) - range[1]]
        if (Math.min(x, y) >= 0 && Math.max(x, y) < BLOCK) runs[y][x + 2] = difference
      }
  }
  writeRuns(sheet.edits, runs)
  return range
}
