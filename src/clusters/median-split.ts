// Orders centres so that every run that the tree will use is split at the median of its longest axis.

/** Records of 16 bytes, so that a centre and its id move together: x, y, z as float32, then the id. */
export interface Centres {
  readonly floats: Float32Array
  readonly ids: Uint32Array
  /** The same bytes. Two moves carry a record; finite floats and small ids never look like NaN, which a move may alter. */
  readonly pairs: Float64Array
  /** Picks pivots. It is seeded, so builds repeat, and no regular pattern in the input defeats it. */
  random: number
}

export function createCentres(count: number): Centres {
  const pairs = new Float64Array(count * 2)
  return { floats: new Float32Array(pairs.buffer), ids: new Uint32Array(pairs.buffer), pairs, random: 1 }
}

export const middleOf = (start: number, end: number): number => start + ((end - start) >> 1)

function longestAxis({ floats }: Centres, start: number, end: number): number {
  let minX = floats[start * 4]
  let minY = floats[start * 4 + 1]
  let minZ = floats[start * 4 + 2]
  let maxX = minX
  let maxY = minY
  let maxZ = minZ
  for (let at = start * 4 + 4; at < end * 4; at += 4) {
    const x = floats[at]
    const y = floats[at + 1]
    const z = floats[at + 2]
    if (x < minX) minX = x
    if (x > maxX) maxX = x
    if (y < minY) minY = y
    if (y > maxY) maxY = y
    if (z < minZ) minZ = z
    if (z > maxZ) maxZ = z
  }
  const x = maxX - minX
  const y = maxY - minY
  const z = maxZ - minZ
  return x >= y && x >= z ? 0 : y >= z ? 1 : 2
}

function swap(pairs: Float64Array, a: number, b: number): void {
  const first = pairs[a * 2]
  const second = pairs[a * 2 + 1]
  pairs[a * 2] = pairs[b * 2]
  pairs[a * 2 + 1] = pairs[b * 2 + 1]
  pairs[b * 2] = first
  pairs[b * 2 + 1] = second
}

/**
 * Moves the records below the one at `start` before it, and returns where it lands. It swaps every record rather than
 * branch on a comparison that the CPU cannot predict (Lomuto's scheme, branch-free).
 */
function partition({ floats, pairs }: Centres, start: number, end: number, axis: number): number {
  const pivot = floats[start * 4 + axis]
  let boundary = start + 1
  for (let i = start + 1; i < end; i++) {
    const below = +(floats[i * 4 + axis] < pivot)
    swap(pairs, i, boundary)
    boundary += below
  }
  swap(pairs, start, boundary - 1)
  return boundary - 1
}

/** Gathers the records equal to the one at `start` behind it, and returns their end. */
function skipEqual({ floats, pairs }: Centres, start: number, end: number, axis: number): number {
  let boundary = start + 1
  for (let i = start + 1; i < end; i++)
    if (floats[i * 4 + axis] === floats[start * 4 + axis]) swap(pairs, i, boundary++)
  return boundary
}

function pick(centres: Centres, start: number, end: number): number {
  centres.random = (Math.imul(centres.random, 1664525) + 1013904223) & 0x3fffffff
  return start + (((centres.random / 0x40000000) * (end - start)) | 0)
}

/** Puts at `start` a record that is likely to land near `target`. */
function choosePivot(centres: Centres, start: number, end: number, target: number, axis: number): void {
  const { floats, pairs } = centres
  const length = end - start
  if (length > 96) {
    // Floyd and Rivest: the right rank of a sample, nudged so that the target falls in the smaller part.
    const samples = Math.sqrt(length) | 0
    for (let i = start; i < start + samples; i++) swap(pairs, i, pick(centres, i, end))
    const share = (target - start) / length
    const rank = start + ((share * samples + (0.5 - share) * Math.sqrt(samples)) | 0)
    select(centres, start, start + samples, rank, axis)
    swap(pairs, start, rank)
    return
  }
  const b = pick(centres, start, end)
  const first = floats[start * 4 + axis]
  const second = floats[b * 4 + axis]
  const third = floats[(end - 1) * 4 + axis]
  const order = +(first < second)
  // The median of three, by arithmetic.
  const takeSecond = 1 ^ order ^ +(second < third)
  const takeThird = (takeSecond ^ 1) & (1 ^ order ^ +(first < third))
  swap(pairs, start, start + takeSecond * (b - start) + takeThird * (length - 1))
}

/** Leaves no record before `target` above the one there, and none after it below. */
function select(centres: Centres, from: number, to: number, target: number, axis: number): void {
  let start = from
  let end = to
  while (end - start > 1) {
    choosePivot(centres, start, end, target, axis)
    const landed = partition(centres, start, end, axis)
    if (landed === target) return
    if (landed > target) end = landed
    else {
      // A pivot with nothing below it may be one of many equal values, which would otherwise go one at a time.
      start = landed === start ? skipEqual(centres, start, end, axis) : landed + 1
      if (start > target) return
    }
  }
}

export function splitAtMedians(centres: Centres, start: number, end: number, leafSize: number): void {
  if (end - start <= leafSize) return
  const middle = middleOf(start, end)
  select(centres, start, end, middle, longestAxis(centres, start, end))
  splitAtMedians(centres, start, middle, leafSize)
  splitAtMedians(centres, middle, end, leafSize)
}
