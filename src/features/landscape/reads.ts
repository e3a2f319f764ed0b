// The reads of level 0 under an edit, a stroke of paint or a height field. They are tasks in the queue, but go on without an update, since
// a game may await one before its loop has begun.

import type { Context } from '../../core/context.js'
import { defineFeature, use } from '../../core/features.js'
import { withHooks } from '../../core/hooks.js'
import { type Frame, sampleAt, TILE_CELLS } from '../../kernels/terrain/pyramid/pyramid.js'
import { stampTile } from '../../kernels/terrain/pyramid/stamping.js'
import { loading, setWaiting } from '../loading/loads.js'
import {
  addTaskQueue,
  cancel,
  canLoadEagerly,
  enqueue,
  startNext,
  type Task,
  type TaskQueue,
} from '../loading/task-queues.js'
import { baseOf, countSamples, type SampleRange } from './finest.js'
import type { Land } from './land.js'

/** Tiles of level 0. Each has the row and the column that it shares with the next. */
export interface TileReader<Data> {
  readonly frame: Frame
  readonly tileCells: number
  /** Aborts when the tiles' owner goes. It also tells whose calls must take turns. */
  readonly ending: AbortSignal
  read(column: number, row: number, signal: AbortSignal): Data | undefined | Promise<Data | undefined>
}

export interface ReadTile<Data> {
  readonly column: number
  readonly row: number
  readonly data: Data
}

interface Read extends Task {
  start(signal: AbortSignal): unknown
  done(data: unknown): void
  fail(error: unknown): void
}

interface Reads {
  readonly queue: TaskQueue<Read>
  /** The calls that have not ended, oldest first. */
  readonly turns: Set<{ ending: AbortSignal; range: SampleRange; done: Promise<unknown> }>
  calls: number
}

const reading = /* @__PURE__ */ defineFeature((context): Reads => {
  const queue = addTaskQueue<Read>(use(context, loading), 'reads', {
    // Each has its call's number as its distance.
    rank() {},
    start: (read, signal) => read.start(signal),
    loaded: (read, data) => read.done(data),
    failed: (read, error) => read.fail(error),
  })
  return { queue, turns: new Set(), calls: 0 }
})

function startReads(queue: TaskQueue<Read>): void {
  const { loads, counts } = queue
  const next = (): void => startReads(queue)
  // Those that wait for a retry count, which spares a host that is down.
  const hasMore = (): boolean => counts.queued > 0 && counts.loading < loads.context.limits.budget.loads
  const mayStart = (): boolean => hasMore() && canLoadEagerly(loads, queue)
  if (loads.context.detached) return
  withHooks(
    loads.context,
    () => {
      while (mayStart()) startNext(queue, next)
    },
    undefined,
  )
  setWaiting(loads, queue.quota, hasMore())
}

function readTiles<Data>(reads: Reads, reader: TileReader<Data>, range: SampleRange): Promise<ReadTile<Data>[]> {
  const { queue } = reads
  const { frame, tileCells, ending } = reader
  const call = reads.calls++
  const tiles: ReadTile<Data>[] = []
  // A tile has its last row too, so a range that ends on one needs no tile beyond.
  const first = (sample: number, cells: number): number =>
    Math.floor(Math.min(sample, Math.ceil(cells) - 1) / tileCells)
  const [firstColumn, firstRow] = [first(range[0], frame.width), first(range[1], frame.depth)]
  return new Promise((resolve, reject) => {
    const left = new Set<Read>()
    const abort = (): void => fail(ending.reason)
    const fail = (error: unknown): void => {
      ending.removeEventListener('abort', abort)
      for (const read of left) cancel(queue, read)
      setWaiting(queue.loads, queue.quota, false)
      queueMicrotask(() => startReads(queue))
      reject(error)
    }
    const ask = (column: number, row: number): void => {
      const done = (data: unknown): void => {
        if (data) tiles.push({ column, row, data: data as Data })
        cancel(queue, read)
        left.delete(read)
        if (left.size > 0) return
        ending.removeEventListener('abort', abort)
        resolve(tiles)
      }
      const start = (signal: AbortSignal): unknown => reader.read(column, row, signal)
      const read: Read = { status: 'idle', load: undefined, priority: 0, distance: call, start, done, fail }
      left.add(read)
      enqueue(queue, read)
    }
    const any = range[0] <= range[2] && range[1] <= range[3]
    for (let row = firstRow; any && (row === firstRow || row * tileCells < range[3]); row++)
      for (let column = firstColumn; column === firstColumn || column * tileCells < range[2]; column++) ask(column, row)
    if (left.size === 0) resolve(tiles)
    else ending.addEventListener('abort', abort)
    queueMicrotask(() => startReads(queue))
  })
}

/** Reads the tiles of a range, and runs work on them once the earlier calls that share a sample with it have ended. */
export function withTiles<Data, Result>(
  context: Context,
  reader: TileReader<Data>,
  range: SampleRange,
  work: (tiles: ReadTile<Data>[]) => Result,
): Promise<Result> {
  const reads = use(context, reading)
  const { ending } = reader
  const shares = (other: SampleRange): boolean =>
    [0, 1].every((i) => other[i] <= range[i + 2] && range[i] <= other[i + 2])
  const earlier = [...reads.turns].filter((turn) => turn.ending === ending && shares(turn.range))
  // It reads only then, so that a long line of large edits does not hold all their heights at once.
  const result = Promise.all(earlier.map(({ done }) => done)).then(async () => {
    ending.throwIfAborted()
    const tiles = await readTiles(reads, reader, range)
    ending.throwIfAborted()
    return work(tiles)
  })
  const end = (): unknown => reads.turns.delete(turn)
  const turn = { ending, range, done: result.then(end, end) }
  // One that this covers need not be waited for again: this waits for it.
  for (const other of reads.turns)
    if (other.ending === ending && other.range.every((edge, i) => (i < 2 ? edge >= range[i] : edge <= range[i])))
      reads.turns.delete(other)
  reads.turns.add(turn)
  return result
}

/** Visits the samples of a tile that lie in a range, with their place among the range's, row by row. */
export function forEachSample(
  range: SampleRange,
  tileCells: number,
  { column, row }: ReadTile<unknown>,
  visit: (at: number, i: number, j: number) => void,
): void {
  const [u, v, columns] = [column * tileCells, row * tileCells, range[2] - range[0] + 1]
  for (let j = Math.max(range[1] - v, 0); j <= Math.min(range[3] - v, tileCells); j++) {
    for (let i = Math.max(range[0] - u, 0); i <= Math.min(range[2] - u, tileCells); i++)
      visit((v + j - range[1]) * columns + u + i - range[0], i, j)
  }
}

/** Runs work on the heights of level 0 in a range, with the stamps and without the edits. NaN where there is no land. */
export function withBase<Result>(
  context: Context,
  land: Land,
  range: SampleRange,
  work: (base: Float32Array) => Result,
): Promise<Result> {
  const { pyramid, ending } = land
  const read = (column: number, row: number, signal: AbortSignal) => baseOf(land, 0, column, row, signal)
  return withTiles(context, { frame: pyramid, tileCells: TILE_CELLS, ending: ending.signal, read }, range, (tiles) => {
    const out = new Float32Array(countSamples(range)).fill(NaN)
    for (const tile of tiles) {
      const stamped = pyramid.stamps && stampTile(pyramid.stamps, pyramid, { ...tile, level: 0, base: tile.data })
      const heights = stamped?.heights ?? tile.data
      forEachSample(range, TILE_CELLS, tile, (at, i, j) => {
        out[at] = heights[sampleAt(i, j)]
      })
    }
    return work(out)
  })
}
