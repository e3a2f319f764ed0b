// Boxes that move, in a flat grid along the ground. A counting sort fills it afresh at the first search after a change,
// which is quicker than keeping any tree in order. Its cells wrap round, so the world has no bounds, and a row of cells
// is one run of an array. Boxes that are wider than a cell go on to a coarser level, so that one does not widen every search.

import { withRoom } from '../../util/arrays.js'
import { IdList, reserve } from '../../util/id-list.js'
import type { IdSet } from '../../util/id-set.js'
import { addToSet, createIdSet, inSet, removeFromSet } from '../../util/id-set.js'
import type { Shape } from './shape.js'
import { EXTENT, FORM, roundingOf, SPHERE, SWEPT } from './shape.js'

export interface MoverGrid {
  /** The ground's second axis. */
  readonly across: number
  readonly members: IdSet
  /** By id. Its owner writes the boxes and the members, and then raises `version`. */
  boxes: Float64Array
  version: number
  sortedVersion: number
  /** The finest first. The first `levelCount` are in use. */
  readonly levels: Level[]
  levelCount: number
  /** The searches since the last sort, and the sum of their radii. The next sort suits its cells to them. */
  searches: number
  radii: number
}

interface Level {
  /** It has 2^bits cells along a side, and `scale` of them to a unit of the world. */
  bits: number
  scale: number
  /** By cell: where its members begin in `ids`. `centres` has three numbers for each of those: two along the ground, and the height. */
  starts: Int32Array
  ids: Uint32Array
  centres: Float64Array
  count: number
  /** No box reaches further from its centre along the ground. */
  reach: number
}

/** So few boxes are one cell. */
const FEW = 16
/** The boxes that a level looks at to choose its cells. */
const SAMPLES = 16
const LARGE = -1

// Scratch.
const samples = [new Float64Array(SAMPLES), new Float64Array(SAMPLES), new Float64Array(SAMPLES)]
/** By place among a level's members: its cell, or LARGE. */
let cells = new Int32Array(0)
const larger = new IdList()
/** What `scan` tests: a centre as in `Level.centres`, the squared radius of a circle, and that of a sphere or -1. */
const probe = new Float64Array(5)
const CIRCLE = 3
const BALL = 4

export const createMoverGrid = (across: number): MoverGrid => ({
  across,
  members: createIdSet(),
  boxes: new Float64Array(0),
  version: 0,
  sortedVersion: 0,
  levels: [],
  levelCount: 0,
  searches: 0,
  radii: 0,
})

export function setMember(grid: MoverGrid, id: number, isMember: boolean): void {
  if (!isMember && !inSet(grid.members, id)) return
  if (isMember) addToSet(grid.members, id)
  else removeFromSet(grid.members, id)
  grid.version++
}

const createLevel = (): Level => ({
  bits: 0,
  scale: 0.5,
  starts: new Int32Array(0),
  ids: new Uint32Array(0),
  centres: new Float64Array(0),
  count: 0,
  reach: 0.5,
})

/** Cells hold about four boxes, or are half as wide as the searches reach. It goes by quartiles, which no outlier moves. */
function chooseCellSize({ across, boxes, searches, radii }: MoverGrid, { ids, count }: IdList): number {
  const [us, vs, sides] = samples
  for (let i = 0; i < SAMPLES; i++) {
    const at = ids[Math.floor(((i + 0.5) * count) / SAMPLES)] * 6
    us[i] = boxes[at]
    vs[i] = boxes[at + across]
    sides[i] = Math.max(boxes[at + 3] - boxes[at], boxes[at + across + 3] - boxes[at + across])
  }
  for (let i = 0; i < samples.length; i++) samples[i].sort()
  const low = SAMPLES / 4
  const high = SAMPLES - 1 - low
  const extent = Math.max(us[high] - us[low], vs[high] - vs[low]) * 2.5
  let size = (extent * 2) / Math.sqrt(count)
  if (radii > 0 && (size === 0 || radii / searches / 2 < size)) size = radii / searches / 2
  return Math.max(size, sides[high], 1e-6)
}

/** Sorts some members into a level, and leaves in `larger` those that are too large for it. `members` may be that list. */
function fillLevel(grid: MoverGrid, level: Level, members: IdList): void {
  const { across, boxes } = grid
  const { ids, count } = members
  const size = count > FEW ? chooseCellSize(grid, members) : Infinity
  const bits = count > FEW ? Math.round(Math.log2(count) / 2 - 0.5) : 0
  const mask = (1 << bits) - 1
  const cellCount = 1 << (bits * 2)
  const scale = 1 / size
  cells = withRoom(cells, count)
  level.bits = bits
  level.scale = scale
  level.starts = withRoom(level.starts, cellCount + 1).fill(0, 0, cellCount + 1)
  level.ids = withRoom(level.ids, count)
  level.centres = withRoom(level.centres, count * 3)
  const { starts, ids: sorted, centres } = level
  const cellOf = cells

  let widest = 0
  for (let i = 0; i < count; i++) {
    const at = Math.imul(ids[i], 6)
    const width = boxes[at + 3] - boxes[at]
    const depth = boxes[at + across + 3] - boxes[at + across]
    const side = Math.max(width, depth)
    if (side > size * 2) {
      cellOf[i] = LARGE
      continue
    }
    if (side > widest) widest = side
    const column = Math.floor(((boxes[at] + boxes[at + 3]) / 2) * scale) & mask
    const row = Math.floor(((boxes[at + across] + boxes[at + across + 3]) / 2) * scale) & mask
    cellOf[i] = (row << bits) | column
    starts[cellOf[i]]++
  }
  for (let cell = 1; cell <= cellCount; cell++) starts[cell] += starts[cell - 1]
  level.count = starts[cellCount]
  level.reach = widest * Math.SQRT1_2

  const rest = reserve(larger, count - level.count)
  larger.count = 0
  for (let i = 0; i < count; i++) {
    if (cellOf[i] === LARGE) {
      rest[larger.count++] = ids[i]
      continue
    }
    const at = Math.imul(ids[i], 6)
    const place = --starts[cellOf[i]]
    sorted[place] = ids[i]
    centres[place * 3] = (boxes[at] + boxes[at + 3]) / 2
    centres[place * 3 + 1] = (boxes[at + across] + boxes[at + across + 3]) / 2
    centres[place * 3 + 2] = (boxes[at + 3 - across] + boxes[at + 6 - across]) / 2
  }
}

function sort(grid: MoverGrid): void {
  grid.levelCount = 0
  // A level keeps at least the box whose side it chose its cells by, so this ends.
  for (let members: IdList = grid.members; members.count > 0; members = larger) {
    if (grid.levelCount === grid.levels.length) grid.levels.push(createLevel())
    fillLevel(grid, grid.levels[grid.levelCount++], members)
  }
  grid.sortedVersion = grid.version
  grid.searches = 0
  grid.radii = 0
}

/** Appends those of a run whose centres lie in the circle. It has no branch: one that is taken half the time costs more than the sums. */
function scan({ ids, centres }: Level, from: number, to: number, out: Uint32Array, found: number): number {
  const u = probe[0]
  const v = probe[1]
  const w = probe[2]
  const circle = probe[CIRCLE]
  const ball = probe[BALL]
  let count = found | 0
  for (let i = from | 0, at = Math.imul(from, 3); i < to; i = (i + 1) | 0, at = (at + 3) | 0) {
    const du = centres[at] - u
    const dv = centres[(at + 1) | 0] - v
    const dw = centres[(at + 2) | 0] - w
    const squared = du * du + dv * dv
    out[count] = (ids[i] << 2) | (+(squared + dw * dw <= ball) << 1)
    count = (count + +(squared <= circle)) | 0
  }
  return count
}

function searchLevel(level: Level, area: Float64Array, across: number, isRound: boolean, found: IdList): void {
  const { bits, scale, starts } = level
  const out = reserve(found, found.count + level.count + 1)
  const halfU = (area[3] - area[0]) / 2
  const halfV = (area[across + 3] - area[across]) / 2
  const u = area[0] + halfU
  const v = area[across] + halfV
  // A little more, for rounding.
  const padding = level.reach + (Math.abs(u) + Math.abs(v) + halfU + halfV + level.reach) * 1e-12
  const radius = (isRound ? halfU : Math.sqrt(halfU * halfU + halfV * halfV)) + padding
  const isBounded = radius < 1e150
  probe[0] = isBounded ? u : 0
  probe[1] = isBounded ? v : 0
  probe[CIRCLE] = isBounded ? radius * radius : Infinity
  if (!isBounded) probe[BALL] = -1

  const side = 1 << bits
  const mask = side - 1
  const firstColumn = Math.floor((u - halfU - padding) * scale)
  const firstRow = Math.floor((v - halfV - padding) * scale)
  const columns = Math.floor((u + halfU + padding) * scale) - firstColumn + 1
  const rows = Math.floor((v + halfV + padding) * scale) - firstRow + 1
  const left = columns < side ? firstColumn & mask : 0
  const end = left + (columns < side ? columns | 0 : side)
  const top = rows < side ? firstRow & mask : 0
  let count = found.count
  for (let row = top, last = top + (rows < side ? rows | 0 : side); row < last; row++) {
    const first = (row & mask) << bits
    count = scan(level, starts[first + left], starts[first + Math.min(end, side)], out, count)
    if (end > side) count = scan(level, starts[first], starts[first + end - side], out, count)
  }
  found.count = count
}

function search(grid: MoverGrid, area: Float64Array, isRound: boolean, found: IdList): IdList {
  const { across } = grid
  const radius = Math.max(area[3] - area[0], area[across + 3] - area[across]) / 2
  found.count = 0
  if (grid.members.count === 0) return found
  if (radius < Infinity) {
    grid.searches++
    grid.radii += radius
  }
  if (grid.sortedVersion !== grid.version) sort(grid)
  for (let i = 0; i < grid.levelCount; i++) searchLevel(grid.levels[i], area, across, isRound, found)
  return found
}

/**
 * Leaves in `found` every member that touches a box along the ground, and some that are only near. With `isRound` the
 * box stands for the sphere in it.
 */
export function findNearBox(grid: MoverGrid, area: Float64Array, isRound: boolean, found: IdList): IdList {
  probe[BALL] = -1
  const { ids, count } = search(grid, area, isRound, found)
  for (let i = 0; i < count; i++) ids[i] >>= 2
  return found
}

/** The same for the box around a shape. Each entry is an id times four, plus IN_SHAPE if that is certain already. */
export function findNearShape(grid: MoverGrid, shape: Shape, area: Float64Array, found: IdList): IdList {
  const isSphere = shape[FORM] === SPHERE && shape[SWEPT] === 0
  // A box whose centre is well inside a sphere is in it, which spares most of them the exact test.
  const inside = isSphere ? shape[EXTENT] - roundingOf(shape) * 4 : 0
  probe[2] = shape[3 - grid.across]
  probe[BALL] = inside > 0 ? inside * inside : -1
  return search(grid, area, isSphere, found)
}

/** The width of the finest cells. */
export function cellSizeOf(grid: MoverGrid): number {
  if (grid.sortedVersion !== grid.version) sort(grid)
  return grid.levelCount > 0 ? 1 / grid.levels[0].scale : Infinity
}
