// Orders centres so that every run that the tree will use is split at the median of its longest axis. They are sorted
// along each axis once. A split then halves one of the three lists, and parts the other two without reordering them.
import { copyIds } from '../util/id-list.js'

interface Split {
  /** By axis: each centre's coordinate, and the centres in that order within each run. */
  readonly coordinates: readonly Float32Array[]
  readonly lists: readonly Uint32Array[]
  /** By centre: 1 if it goes to the second half. */
  readonly sides: Uint8Array
  readonly spare: Uint32Array
  readonly leafSize: number
}

const DIGIT_BITS = 11
const DIGITS = 1 << DIGIT_BITS
const starts = new Int32Array(DIGITS * 3)

export const middleOf = (start: number, end: number): number => start + ((end - start) >> 1)

/** One pass of a radix sort, over pairs of a key and its centre. */
function sortByDigit(from: Int32Array, to: Int32Array, pass: number): void {
  const [shift, first] = [pass * DIGIT_BITS, pass * DIGITS]
  for (let i = 0; i < from.length; i = (i + 2) | 0) {
    const key = from[i]
    const at = starts[first + ((key >>> shift) & (DIGITS - 1))]++ << 1
    to[at] = key
    to[at + 1] = from[i + 1]
  }
}

function sortedBy(coordinates: Float32Array, pairs: Int32Array, others: Int32Array): Uint32Array {
  const bits = new Int32Array(coordinates.buffer, 0, coordinates.length)
  const list = new Uint32Array(bits.length)
  starts.fill(0)
  for (let i = 0; i < bits.length; i++) {
    // Floats order as their bits do, once the negative ones are flipped.
    const key = bits[i] ^ ((bits[i] >> 31) | (1 << 31))
    pairs[i * 2] = key
    pairs[i * 2 + 1] = i
    starts[key & (DIGITS - 1)]++
    starts[DIGITS + ((key >>> DIGIT_BITS) & (DIGITS - 1))]++
    starts[DIGITS * 2 + (key >>> (DIGIT_BITS * 2))]++
  }
  for (let digit = 0, sum = 0; digit < starts.length; digit++) {
    const count = starts[digit]
    starts[digit] = sum
    sum = (digit + 1) % DIGITS ? sum + count : 0
  }
  sortByDigit(pairs, others, 0)
  sortByDigit(others, pairs, 1)
  for (let i = 0; i < pairs.length; i += 2) list[starts[DIGITS * 2 + (pairs[i] >>> (DIGIT_BITS * 2))]++] = pairs[i + 1]
  return list
}

/** It stores each centre twice rather than branch on a side that the CPU cannot predict. */
function part({ sides, spare }: Split, list: Uint32Array, start: number, end: number): void {
  let first = start
  let second = 0
  for (let i = start; i < end; i = (i + 1) | 0) {
    const centre = list[i] | 0
    const side = sides[centre]
    list[first] = centre
    spare[second] = centre
    first = (first + 1 - side) | 0
    second = (second + side) | 0
  }
  copyIds(spare, 0, second, list, first)
}

function splitRun(split: Split, start: number, end: number): void {
  const { coordinates, lists, sides, leafSize } = split
  if (end - start <= leafSize) return
  const middle = middleOf(start, end)
  let longest = 0
  for (let axis = 0, most = -1; axis < 3; axis++) {
    const span = coordinates[axis][lists[axis][end - 1]] - coordinates[axis][lists[axis][start]]
    if (span > most) longest = axis
    most = Math.max(most, span)
  }
  const halved = lists[longest]
  // The first list is the result, and leaves need no other.
  if (end - middle <= leafSize) {
    if (longest > 0) copyIds(halved, start, end, lists[0], start)
    return
  }
  for (let i = start; i < middle; i++) sides[halved[i]] = 0
  for (let i = middle; i < end; i++) sides[halved[i]] = 1
  for (let axis = 0; axis < 3; axis++) if (axis !== longest) part(split, lists[axis], start, end)
  splitRun(split, start, middle)
  splitRun(split, middle, end)
}

/** The centres' indices in slot order. `coordinates` has their x, y and z, each from the start of its buffer. */
export function splitAtMedians(coordinates: readonly Float32Array[], leafSize: number): Uint32Array {
  const count = coordinates[0].length
  const [pairs, others] = [new Int32Array(count * 2), new Int32Array(count * 2)]
  const lists = coordinates.map((along) => sortedBy(along, pairs, others))
  splitRun(
    { coordinates, lists, sides: new Uint8Array(count), spare: new Uint32Array(others.buffer), leafSize },
    0,
    count,
  )
  return lists[0]
}
