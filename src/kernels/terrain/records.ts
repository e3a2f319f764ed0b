// The records of a landscape: the edits of one block of samples, and one stamp.

import {
  bytesOf,
  bytesToJson,
  cursorOver,
  expectThat,
  hasMore,
  newCursor,
  readCount,
  reserve,
  take,
  writeCount,
} from '../../util/bytes.js'
import { UNBOUNDED } from '../spatial/axes.js'
import { BLOCK } from './pyramid/edits.js'
import { checkStamp } from './stamp-checks.js'
import type { StampRule } from './stamps.js'

/** The grid on which some edits were made. Where a sheet has edits on several, those of a higher `order` lie on top. */
export interface EditGrid {
  readonly order: number
  readonly spacing: number
  readonly origin: readonly [number, number]
}

/** Row by row, what was added to each sample of a block. NaN is a hole, and undefined leaves what lies under it. */
export type Samples = (number | undefined)[]

export interface EditedBlock {
  readonly grid: EditGrid
  readonly column: number
  readonly row: number
  readonly samples: Samples
}

export const noSamples = (): Samples => new Array(BLOCK * BLOCK).fill(undefined)

export const cellOfEdits = ({ order, spacing, origin }: EditGrid, column: number, row: number): string =>
  JSON.stringify([order, spacing, origin[0], origin[1], column, row])

/** Visits each stretch of a row in which all samples are set. */
function forEachRun(samples: Samples, visit: (first: number, end: number) => void): void {
  for (let first = 0; first < samples.length; first++) {
    if (samples[first] === undefined) continue
    let end = first + 1
    while (end % BLOCK !== 0 && samples[end] !== undefined) end++
    visit(first, end)
    first = end - 1
  }
}

/** Each run is its first sample, its length, and that many float32. Undefined if no sample is set. */
export function writeEditRecord(samples: Samples): Uint8Array | undefined {
  const out = newCursor()
  forEachRun(samples, (first, end) => {
    writeCount(out, first)
    writeCount(out, end - first)
    reserve(out, (end - first) * 4)
    for (let i = first; i < end; i++, out.at += 4) out.view.setFloat32(out.at, samples[i] as number, true)
  })
  return out.at > 0 ? bytesOf(out) : undefined
}

export function readEditRecord(cell: string, record: Uint8Array = new Uint8Array(0)): EditedBlock {
  const [order, spacing, originU, originV, column, row] = JSON.parse(cell)
  expectThat([order, column, row].every(Number.isInteger), 'block')
  expectThat([spacing, originU, originV].every(Number.isFinite) && spacing > 0, 'grid')
  const from = cursorOver(record)
  const samples = noSamples()
  while (hasMore(from)) {
    const first = readCount(from)
    const end = first + readCount(from)
    expectThat(end <= samples.length, 'run')
    for (let i = first; i < end; i++) {
      const difference = from.view.getFloat32(take(from, 4), true)
      expectThat(!(Math.abs(difference) > UNBOUNDED * 2.1), 'height')
      samples[i] = difference
    }
  }
  return { grid: { order, spacing, origin: [originU, originV] }, column, row, samples }
}

/** The powers of ten that a float64 holds exactly. */
const TENS = /* @__PURE__ */ Float64Array.from({ length: 23 }, (_, i) => Number(`1e${i}`))

/** The fewest digits that give the same float32. Six always round to any fewer that would do. */
function shortest(value: number): number {
  const sixth = 5 - Math.floor(Math.log10(Math.abs(value)))
  for (let places = sixth; places >= 0 && places < Math.min(sixth + 4, TENS.length); places++) {
    const rounded = Math.round(value * TENS[places]) / TENS[places]
    if (Math.fround(rounded) === value) return rounded
  }
  return +value.toPrecision(9)
}

/** A block as a save has it: each run is a sample's column and row, and the differences from there on. Null is a hole. */
export function runsOfBlock({ column, row, samples }: EditedBlock): (number | null)[][] {
  const runs: (number | null)[][] = []
  forEachRun(samples, (first, end) => {
    const run: (number | null)[] = [column * BLOCK + (first % BLOCK), row * BLOCK + Math.floor(first / BLOCK)]
    for (const difference of samples.slice(first, end) as number[])
      run.push(Number.isNaN(difference) ? null : difference && shortest(difference))
    runs.push(run)
  })
  return runs
}

export const isSameGrid = (a: Omit<EditGrid, 'order'>, b: Omit<EditGrid, 'order'>): boolean =>
  a.spacing === b.spacing && a.origin[0] === b.origin[0] && a.origin[1] === b.origin[1]

/** Blocks by their grids, from the lowest up. */
export function groupByGrid(blocks: readonly EditedBlock[]): { grid: EditGrid; blocks: EditedBlock[] }[] {
  const groups = new Map<string, { grid: EditGrid; blocks: EditedBlock[] }>()
  for (const block of blocks) {
    const name = cellOfEdits(block.grid, 0, 0)
    const group = groups.get(name) ?? { grid: block.grid, blocks: [] }
    group.blocks.push(block)
    groups.set(name, group)
  }
  return [...groups.values()].sort((a, b) => a.grid.order - b.grid.order)
}

/** The options of `addStamp`. `points` has both ground coordinates and the height of each point. */
export interface StampFields extends Omit<StampRule, 'points' | 'order'> {
  readonly key?: string | number
  readonly points: readonly number[]
}

/** A stamp's cell is its place among the persistent ones, and its record is JSON. */
export function readStampRecord(cell: string, record: Uint8Array | undefined): { order: number; fields?: StampFields } {
  const order = Number(cell)
  expectThat(Number.isSafeInteger(order) && order > 0 && order < 2 ** 50 && `${order}` === cell, 'place')
  if (!record) return { order }
  const fields = bytesToJson(record) as StampFields
  checkStamp(fields)
  expectThat(fields.key === undefined || typeof fields.key === 'string' || Number.isSafeInteger(fields.key), 'key')
  return { order, fields }
}
