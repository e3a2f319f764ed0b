// Edits of heights, or of one channel of paint, as the owner of their records. Those go by a name, and outlive the
// landscape or the texture itself.
//
// Edits that were made on another grid are resampled, and their records stay as they were. The sheet's own records lie
// over them, and hold only what differs from them. So no change of spacing or extent loses anything, however often.

import { type Batch, claimSource, readBatch, reportUnfit, type Source } from '../../core/records.js'
import type { Rectangle } from '../../kernels/spatial/rectangle.js'
import { rectangle } from '../../kernels/spatial/rectangle.js'
import { BLOCK, blockAt, createEdits, type Edits, type Runs, writeRuns } from '../../kernels/terrain/pyramid/edits.js'
import { type Frame, MOST_SAMPLES_OUT } from '../../kernels/terrain/pyramid/pyramid.js'
import { resampleRuns } from '../../kernels/terrain/pyramid/resample.js'
import type { EditedBlock, EditGrid } from '../../kernels/terrain/records.js'
import {
  cellOfEdits,
  groupByGrid,
  isSameGrid,
  noSamples,
  readEditRecord,
  runsOfBlock,
  writeEditRecord,
} from '../../kernels/terrain/records.js'
import { show } from '../../util/checks.js'

export interface Sheet {
  readonly source: Source
  readonly frame: Frame
  readonly edits: Edits
  /** The grid of its own records, and what those of the other grids come to on it. */
  grid: EditGrid
  under: Edits
}

const gridOf = ({ spacing, originU, originV }: Frame, order: number): EditGrid => ({
  order,
  spacing,
  origin: [originU, originV],
})

export const createSheet = (source: Source, frame: Frame, edits: Edits): Sheet => ({
  source,
  frame,
  edits,
  grid: gridOf(frame, 0),
  under: createEdits(0),
})

/** By how many samples edits are shifted against a land, or undefined if they lie on another grid. */
function shiftOf({ spacing, origin }: EditGrid, frame: Frame): number[] | undefined {
  const shift = [origin[0] - frame.originU, origin[1] - frame.originV].map((offset) => offset / spacing)
  const whole = shift.every(
    (samples) => Math.abs(samples - Math.round(samples)) < 1e-4 && Math.abs(samples) < MOST_SAMPLES_OUT,
  )
  return whole && Math.abs(spacing / frame.spacing - 1) < 1e-9 ? shift.map(Math.round) : undefined
}

/** The ground between the samples on either side of a range. */
export function areaOfRange(
  { originU, originV, spacing }: Pick<Frame, 'originU' | 'originV' | 'spacing'>,
  range: readonly number[],
): Rectangle {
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

/** After an edit of a range of samples: least column and row, then greatest. */
export function markEdited({ source, grid }: Sheet, range: readonly number[]): void {
  const [left, near, right, far] = range.map((sample) => Math.floor(sample / BLOCK))
  for (let row = near; row <= far; row++)
    for (let column = left; column <= right; column++) source.dirty.add(cellOfEdits(grid, column, row))
}

function giveBlock({ edits, under }: Sheet, cell: string): Uint8Array | undefined {
  const { column, row, samples } = readEditRecord(cell)
  const own = blockAt(edits, 0, column, row)?.differences
  const others = blockAt(under, 0, column, row)?.differences
  for (let at = 0; at < samples.length; at++) {
    const difference = own?.[at] ?? 0
    const other = others?.[at] ?? 0
    if (difference !== other && !Object.is(difference, other)) samples[at] = difference
  }
  return writeEditRecord(samples)
}

/** Has blocks hold their own records, over what lies under those. Returns their ranges of samples. */
function writeBlocks({ edits, under }: Sheet, blocks: Iterable<Omit<EditedBlock, 'grid'>>): number[][] {
  const runs: Runs = []
  const ranges: number[][] = []
  for (const { column, row, samples } of blocks) {
    const others = blockAt(under, 0, column, row)?.differences
    const differences = samples.map((sample, at) => sample ?? others?.[at] ?? 0)
    for (let j = 0; j < BLOCK; j++)
      runs.push([column * BLOCK, row * BLOCK + j, ...differences.slice(j * BLOCK, (j + 1) * BLOCK)])
    ranges.push(rangeOfBlock(column, row))
  }
  writeRuns(edits, runs)
  return ranges
}

/** Lays the edits of another grid under the sheet's own. With `isNews`, it reports a loss of detail. */
function layUnder({ source, frame, under }: Sheet, grid: EditGrid, blocks: EditedBlock[], isNews: boolean): void {
  const saved = { ...grid, runs: blocks.flatMap(runsOfBlock) }
  const shift = shiftOf(grid, frame)
  const runs = shift ? saved.runs : resampleRuns(saved, frame, under)
  if (runs) writeRuns(under, runs, ...(shift ?? []))
  if (shift || (runs && !isNews)) return
  const problem = `saved edits of ${show(source.name)} lie ${grid.spacing} apart from (${grid.origin.join(', ')}), which is not on its grid`
  const result = runs ? 'were resampled, and may have lost detail' : 'are too large for it, and do not show'
  reportUnfit(
    source.ledger.context,
    `${problem}. They ${result}. The save keeps them as they were, for that spacing and corner`,
  )
}

/** Works all of a sheet out afresh from its records. */
function layOut(sheet: Sheet): number[][] {
  const { source, frame, edits } = sheet
  const groups = groupByGrid(readBatch(source, source.records, readEditRecord))
  const top = groups.at(-1)
  const own = top && shiftOf(top.grid, frame)?.every((samples) => samples === 0) ? groups.pop() : undefined
  sheet.grid = own?.grid ?? gridOf(frame, top ? top.grid.order + 1 : 0)
  sheet.under = createEdits(0)
  // Once it has edits of its own over them, they have been reported before.
  for (const group of groups) layUnder(sheet, group.grid, group.blocks, group === top)
  const blocks = new Map<string, Omit<EditedBlock, 'grid'>>()
  for (const key of [...edits[0].keys(), ...sheet.under[0].keys()]) {
    const [column, row] = key.split(',').map(Number)
    blocks.set(key, { column, row, samples: noSamples() })
  }
  for (const block of own?.blocks ?? []) blocks.set(`${block.column},${block.row}`, block)
  return writeBlocks(sheet, blocks.values())
}

function takeBlocks(sheet: Sheet, batch: Batch): number[][] {
  const blocks = readBatch(sheet.source, batch, readEditRecord)
  const areOwn = blocks.every(({ grid }) => grid.order === sheet.grid.order && isSameGrid(grid, sheet.grid))
  return areOwn ? writeBlocks(sheet, blocks) : layOut(sheet)
}

function areaOfCell(cell: string): Rectangle {
  const { grid, column, row } = readEditRecord(cell)
  return areaOfRange(
    { originU: grid.origin[0], originV: grid.origin[1], spacing: grid.spacing },
    rangeOfBlock(column, row),
  )
}

/** `changed` hears of the ranges of samples that records have changed. */
export function claimSheet(sheet: Sheet, changed: (ranges: number[][], isChange: boolean) => void): void {
  claimSource(sheet.source, {
    give: (cell) => giveBlock(sheet, cell),
    take: (batch, isChange) => changed(takeBlocks(sheet, batch), isChange),
    areaOf: areaOfCell,
  })
}
