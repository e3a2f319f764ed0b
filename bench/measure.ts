/** One line of the table. */
export interface Row {
  work: string
  peer?: string
  ours: string
  theirs?: string
  /** The figure that the target is about, with its unit. */
  value: number
  unit: string
  atLeast?: number
  atMost?: number
}

export interface Contest {
  work: string
  peer: string
  atLeast?: number
  /** Each side gets the number of the round, so that both do the same work in it. */
  ours(round: number): unknown
  theirs(round: number): unknown
  /** Throws unless both gave the same answer. */
  check(): void
  /** Runs, untimed, before each side of each round. */
  prepare?(): void
  rounds?: number
  /** How many of the named work one call does. */
  per?: number
}

export const median = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1]

export function time(work: () => unknown): number {
  const start = performance.now()
  work()
  return performance.now() - start
}

export const duration = (ms: number): string =>
  ms < 1 ? `${+(ms * 1000).toPrecision(3)} µs` : `${+ms.toPrecision(3)} ms`

/** Each side's median time. The sides take turns, and turns at going first; the first quarter only warms up. */
export function interleave(sides: ((round: number) => unknown)[], rounds: number, prepare?: () => void): number[] {
  const times: number[][] = sides.map(() => [])
  for (let round = 0; round < rounds; round++) {
    for (let turn = 0; turn < sides.length; turn++) {
      const side = (turn + round) % sides.length
      prepare?.()
      times[side].push(time(() => sides[side](round)))
    }
  }
  return times.map((all) => median(all.slice(rounds >> 2)))
}

export function ratioRow(work: string, peer: string, ours: number, theirs: number, atLeast?: number): Row {
  return { work, peer, ours: duration(ours), theirs: duration(theirs), value: theirs / ours, unit: '×', atLeast }
}

export function race({ work, peer, atLeast, ours, theirs, check, prepare, rounds = 40, per = 1 }: Contest): Row {
  const times = interleave([ours, theirs], rounds, prepare)
  check()
  return ratioRow(work, peer, times[0] / per, times[1] / per, atLeast)
}

export function checkSame(what: string, ours: ArrayLike<number>, theirs: ArrayLike<number>): void {
  const [a, b] = [ours, theirs].map((ids) => Float64Array.from(ids).sort())
  if (a.length === 0 || a.length !== b.length || a.some((id, i) => id !== b[i])) {
    throw new Error(`${what}: the answers differ (${a.length} against ${b.length} ids)`)
  }
}

export function collectGarbage(): void {
  if (!globalThis.gc) throw new Error('Run the benchmarks with npm run bench, which exposes gc.')
  globalThis.gc()
}

/** Bytes of heap that one call leaves behind, from the calmest of several stretches in which no collection ran. */
export function garbageOf(work: () => unknown, calls: number): number {
  const stretches = Array.from({ length: 7 }, () => {
    collectGarbage()
    const before = process.memoryUsage().heapUsed
    for (let i = 0; i < calls; i++) work()
    return (process.memoryUsage().heapUsed - before) / calls
  })
  return Math.round(Math.max(median(stretches), 0))
}

/** Finds by bisection the setting at which a rising measure reaches its goal. */
export function settingFor(goal: number, low: number, high: number, measure: (setting: number) => number): number {
  let [from, to] = [low, high]
  for (let step = 0; step < 18; step++) {
    if (measure((from + to) / 2) <= goal) from = (from + to) / 2
    else to = (from + to) / 2
  }
  return from
}

export async function bytesInUse(): Promise<number> {
  // Array buffers are freed a little after the collection that finds them dead.
  for (let i = 0; i < 3; i++) await new Promise((resolve) => setTimeout(() => resolve(collectGarbage()), 50))
  const { heapUsed, arrayBuffers } = process.memoryUsage()
  return heapUsed + arrayBuffers
}

/** The row of a job under a budget of 2 ms. `job` gives its updates' times. After a warm-up, five runs count. */
export function worstUpdateRow(work: string, job: () => number[], atMost = 3): Row {
  job()
  const runs = Array.from({ length: 5 }, job)
  const worst = median(runs.map((times) => times.reduce((a, b) => Math.max(a, b))))
  const ours = `${duration(median(runs.map(median)))}, at worst ${duration(worst)}`
  return { work, ours, value: worst / 2, unit: '× budget.ms', atMost }
}
