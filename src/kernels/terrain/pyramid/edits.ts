// What the game has dug and raised: sparse differences at level 0, and filtered copies of them for the coarser levels.

/** Samples along a block's side. A block lies under the node with its level, column and row. */
export const BLOCK = 16

interface Block {
  /** Row by row. NaN is a hole. */
  readonly differences: Float32Array
  /** How far the finer levels' differences stray from these, and whether any of those is a hole. */
  detail: number
  holed: boolean
}

/** By level, then by "column,row". */
export type Edits = Map<string, Block>[]

export const createEdits = (top: number): Edits => Array.from({ length: top + 1 }, () => new Map())

export const blockAt = (edits: Edits, level: number, column: number, row: number): Block | undefined =>
  edits[level].size > 0 ? edits[level].get(`${column},${row}`) : undefined

/** A square of one level's differences, from the sample u, v on. Undefined if nothing there was edited. */
export function readDifferences(
  edits: Edits,
  level: number,
  u: number,
  v: number,
  side: number,
): Float32Array | undefined {
  let out: Float32Array | undefined
  for (let row = Math.floor(v / BLOCK); row * BLOCK < v + side; row++) {
    for (let column = Math.floor(u / BLOCK); column * BLOCK < u + side; column++) {
      const block = blockAt(edits, level, column, row)
      if (!block) continue
      out ??= new Float32Array(side * side)
      for (let j = Math.max(row * BLOCK - v, 0); j < Math.min((row + 1) * BLOCK - v, side); j++) {
        for (let i = Math.max(column * BLOCK - u, 0); i < Math.min((column + 1) * BLOCK - u, side); i++)
          out[j * side + i] = block.differences[(v + j - row * BLOCK) * BLOCK + u + i - column * BLOCK]
      }
    }
  }
  return out
}

/** Works a block out from the level below, with the filter 1 2 1. A sample is a hole where the one under it is. */
function filterBlock(edits: Edits, level: number, column: number, row: number): void {
  const side = BLOCK * 2 + 1
  const fine = readDifferences(edits, level - 1, column * BLOCK * 2 - 1, row * BLOCK * 2 - 1, side)
  if (!fine) {
    edits[level].delete(`${column},${row}`)
    return
  }
  const block: Block = { differences: new Float32Array(BLOCK * BLOCK), detail: 0, holed: false }
  for (let at = 0; at < BLOCK * BLOCK; at++) {
    const centre = (Math.floor(at / BLOCK) * 2 + 1) * side + (at % BLOCK) * 2 + 1
    let sum = 0
    let least = Infinity
    let most = -Infinity
    for (let j = -1; j <= 1; j++) {
      for (let i = -1; i <= 1; i++) {
        const value = fine[centre + j * side + i] || 0
        sum += value * (2 - i * i) * (2 - j * j)
        if (value < least) least = value
        if (value > most) most = value
      }
    }
    block.differences[at] = Number.isNaN(fine[centre]) ? NaN : sum / 16
    block.detail = Math.max(block.detail, most - sum / 16, sum / 16 - least)
  }
  for (let k = 0; k < 4; k++) {
    const below = blockAt(edits, level - 1, column * 2 + (k & 1), row * 2 + (k >> 1))
    block.detail = Math.max(block.detail, below?.detail ?? 0)
    block.holed ||= below?.holed ?? false
  }
  edits[level].set(`${column},${row}`, block)
}

/** Runs of level 0 along rows: each is a column, a row, and the differences from there on. */
export type Runs = ArrayLike<number | null>[]

/** Writes runs of differences, shifted by whole samples, and brings the coarser levels up to date. Null is a hole too. */
export function writeRuns(edits: Edits, runs: Runs, shiftU = 0, shiftV = 0): void {
  let changed = new Map<string, [number, number]>()
  for (const run of runs) {
    const v = (run[1] as number) + shiftV
    let block: Block | undefined
    for (let i = 2, u = (run[0] as number) + shiftU; i < run.length; i++, u++) {
      const [column, row] = [Math.floor(u / BLOCK), Math.floor(v / BLOCK)]
      if (!block || u === column * BLOCK) {
        block = blockAt(edits, 0, column, row) ?? {
          differences: new Float32Array(BLOCK * BLOCK),
          detail: 0,
          holed: false,
        }
        edits[0].set(`${column},${row}`, block)
        changed.set(`${column},${row}`, [column, row])
      }
      block.differences[(v - row * BLOCK) * BLOCK + u - column * BLOCK] = run[i] ?? NaN
    }
  }
  for (const key of changed.keys()) {
    const block = edits[0].get(key) as Block
    block.holed = block.differences.includes(NaN)
    if (block.differences.every((difference) => difference === 0)) edits[0].delete(key)
  }
  for (let level = 1; level < edits.length; level++) {
    const above = new Map<string, [number, number]>()
    for (const [column, row] of changed.values()) {
      // The filter reaches one sample into the block before.
      for (let k = 0; k < 4; k++) {
        const place: [number, number] = [Math.floor((column + (k & 1)) / 2), Math.floor((row + (k >> 1)) / 2)]
        above.set(`${place}`, place)
      }
    }
    for (const [column, row] of above.values()) filterBlock(edits, level, column, row)
    changed = above
  }
}

/** What was added to one sample of level 0. NaN is a hole. */
export function differenceAt(edits: Edits, u: number, v: number): number {
  const [column, row] = [Math.floor(u / BLOCK), Math.floor(v / BLOCK)]
  return blockAt(edits, 0, column, row)?.differences[(v - row * BLOCK) * BLOCK + u - column * BLOCK] ?? 0
}

/** Whether the triangle of level 0 under a place, given in samples, is a hole. */
export function isHoleAt(edits: Edits, u: number, v: number): boolean {
  if (edits[0].size === 0) return false
  const [i, j] = [Math.floor(u), Math.floor(v)]
  const second = +(u - i + (v - j) > 1)
  return Number.isNaN(
    differenceAt(edits, i + 1, j) + differenceAt(edits, i, j + 1) + differenceAt(edits, i + second, j + second),
  )
}

/** False if no sample of level 0 in a range is a hole: least column and row, then greatest. It looks at a few coarse blocks. */
export function mayHaveHoles(edits: Edits, [left, near, right, far]: readonly number[]): boolean {
  const level = Math.max(Math.ceil(Math.log2(Math.max(right - left, far - near) / BLOCK)), 0)
  if (level >= edits.length) return [...edits[edits.length - 1].values()].some(({ holed }) => holed)
  const side = BLOCK * 2 ** level
  for (let row = Math.floor(near / side); row * side <= far; row++)
    for (let column = Math.floor(left / side); column * side <= right; column++)
      if (blockAt(edits, level, column, row)?.holed) return true
  return false
}
