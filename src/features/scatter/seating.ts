// Setting plants on the ground. Whether one may stand follows from the edits and the stamps, which are always at hand.
// Only its height follows the finest ground that is loaded, which is what is drawn.

import { noteChanged } from '../../core/changes.js'
import type { Context } from '../../core/context.js'
import { isPast } from '../../core/systems.js'
import { measureInstance } from '../../kernels/clusters/instance-layout.js'
import { type InstanceStore, isAlive, shiftInstances } from '../../kernels/clusters/instance-store.js'
import { placeIn, readPose, writeLeaning } from '../../kernels/clusters/leaning.js'
import type { CellRange } from '../../kernels/interest/cells.js'
import { countCells, forEachCell, rectangleOfCell } from '../../kernels/interest/cells.js'
import { upAxis } from '../../kernels/spatial/axes.js'
import type { Rectangle } from '../../kernels/spatial/rectangle.js'
import { boxOver, contains, EVERYWHERE, grow, intersect, isEmpty, rectangle } from '../../kernels/spatial/rectangle.js'
import { isHoleAt } from '../../kernels/terrain/pyramid/edits.js'
import { isLeafTile, tileAt } from '../../kernels/terrain/pyramid/pyramid.js'
import { probePyramid } from '../../kernels/terrain/pyramid/surface.js'
import { isUnder, piecesIn, type StampRule } from '../../kernels/terrain/stamps.js'
import { probe } from '../../kernels/terrain/surface.js'
import { keyOfCell } from '../detectors/cell-holds.js'
import { around } from './felled.js'
import { type Cell, type Planting, type Plants, widenArea } from './state.js'

/** A plant that is off by less than this share of the finest spacing stays. */
const TOLERANCE = 1e-3
const point = new Float64Array(3)
const pose = { scale: 0.5, turn: 0.5, slopeU: 0.5, slopeV: 0.5 }
const leaning = new Float32Array(12)

/** Undefined for an instance that the game added to the set itself. */
export const numberOf = ({ numbers, gone, regrown }: Plants, handle: number): number | undefined =>
  handle < numbers.length && !gone[handle] ? numbers[handle] : regrown.get(handle)

export function forgetHandle({ gone, regrown }: Plants, handle: number): void {
  if (handle < gone.length) gone[handle] = 1
  regrown.delete(handle)
}

/** A removal that is not the game's. */
export function takeOut(plants: Plants, handle: number): void {
  plants.instances.remove(handle)
  forgetHandle(plants, handle)
}

/** Runs edits of an instance set that are not the game's. */
export function editQuietly(planting: Planting, edit: () => void): void {
  planting.editing = true
  edit()
  planting.editing = false
}

/** Visits the live slots of a set that may stand in an area. Those for which `shift` returns true have moved. */
export function forEachSlotIn(
  planting: Planting,
  store: InstanceStore,
  area: Rectangle,
  shift: (slot: number) => boolean,
): boolean {
  const { across } = planting.reach.limit.grid
  const { layout, transforms, order } = store
  // The tree knows boxes, and a model's need not hold its foot.
  const box = Float64Array.from(boxOver(around(planting, area), across, Infinity))
  let moved = shiftInstances(store, box, (slot) => isAlive(store, slot) && shift(slot))
  for (let tail = store.tree.order.length, slot = tail; slot < store.slotCount; slot++) {
    if (!shift(slot)) continue
    moved = true
    measureInstance(layout, transforms, slot * layout.stride, order[slot], store.tailBoxes, (slot - tail) * 6)
  }
  return moved
}

export const clears = ({ clear }: StampRule, batch: string): boolean => clear === true || clear.includes(batch)

/** Gives a plant the height in `probe`, and its share of the slope. Returns whether that moved it. */
function setDown({ land: { pyramid }, species: { lean } }: Planting, transforms: Float32Array, at: number): boolean {
  const up = upAxis(pyramid.up)
  const height = at + (lean > 0 ? 12 : 0) + up
  const moved = Math.abs(Math.fround(probe.height) - transforms[height]) > pyramid.spacing * TOLERANCE
  if (moved) transforms[height] = probe.height
  if (lean === 0) return moved
  pose.slopeU = probe.slopeU / pyramid.spacing
  pose.slopeV = probe.slopeV / pyramid.spacing
  writeLeaning(leaning, 0, up, lean, readPose(transforms, at, 16, up, pose))
  let tilted = false
  for (let i = 0; i < leaning.length; i++) tilted ||= Math.abs(leaning[i] - transforms[at + i]) > pose.scale * TOLERANCE
  if (tilted) transforms.set(leaning, at)
  return moved || tilted
}

/** Whether the finest ground that is loaded under a cell is the very tile that it was planted on, with nothing done to it. */
function standsOnItsSource({ land: { pyramid }, level }: Planting, { column, row }: Cell): boolean {
  const finer = 2 ** Math.max(-level, 0)
  const tile = tileAt(pyramid, Math.max(level, 0), Math.floor(column / finer), Math.floor(row / finer))
  if (!tile || tile.heights !== tile.base || !isLeafTile(pyramid, tile.slot)) return false
  // A hole may be too small to show at this level.
  return level <= 0 || pyramid.edits[0].size === 0
}

/** Sets down the plants of a cell in an area. One over a hole or on a stamp goes, and comes back when that does. */
export function seat(planting: Planting, cell: Cell, plants: Plants, wanted: Rectangle): void {
  const { pyramid, stamps } = planting.land
  const { edits, originU, originV, spacing } = pyramid
  const { instances, uprooted, regrown } = plants
  const { origin, stride } = instances.store.layout
  const { grid } = planting.reach.limit
  const { size, across } = grid
  // Plants that the game has moved may stand anywhere.
  const own = planting.rearranged.has(cell) ? EVERYWHERE : grow(rectangleOfCell(grid, cell.column, cell.row), size)
  const area = intersect(wanted, own)
  if (isEmpty(area)) return
  const clearing = stamps ? piecesIn(stamps, area, (rule) => clears(rule, planting.species.batch)) : []
  const isPlain = clearing.length + uprooted.size + regrown.size === 0
  if (isPlain && !plants.reseated && standsOnItsSource(planting, cell)) return
  plants.reseated = true
  /** Leaves the plant's place in `point`. */
  const isInArea = (transforms: Float32Array, at: number): boolean => {
    for (let axis = 0; axis < 3; axis++) point[axis] = origin[axis] + transforms[at + placeIn(stride) + axis]
    return contains(area, point[0], point[across])
  }
  // A stamp clears what grows. What the game has planted, which has a number below 0, is its own choice.
  const mayStand = (number: number): boolean =>
    !isHoleAt(edits, (point[0] - originU) / spacing, (point[across] - originV) / spacing) &&
    !(clearing.length > 0 && number >= 0 && isUnder(clearing, point[0], point[across]))

  const felled = planting.felled.numbers.get(keyOfCell(cell.column, cell.row))
  for (const [number, transform] of uprooted) {
    if (!isInArea(transform, 0) || !mayStand(number)) continue
    uprooted.delete(number)
    if (number < 0 ? planting.added.plants.has(number) : !felled?.has(number))
      editQuietly(planting, () => regrown.set(instances.add(transform), number))
  }
  const { transforms, order } = instances.store
  const fallen: number[] = []
  const moved = forEachSlotIn(planting, instances.store, area, (slot) => {
    const number = numberOf(plants, order[slot])
    if (number === undefined || !isInArea(transforms, slot * stride)) return false
    if (mayStand(number))
      return probePyramid(pyramid, point, false, true) && setDown(planting, transforms, slot * stride)
    fallen.push(order[slot])
    uprooted.set(number, transforms.slice(slot * stride, (slot + 1) * stride))
    return false
  })
  if (moved) instances.changed()
  editQuietly(planting, () => {
    for (const handle of fallen) takeOut(plants, handle)
  })
}

/** About this many plants are set down between two readings of the clock. */
const SEAT_SLICE = 400

/** Seats a cell's marked area strip by strip, and at least one. Returns whether none is left. */
export function seatInSlices(planting: Planting, cell: Cell, plants: Plants, deadline: number): boolean {
  const { originV, size } = planting.reach.limit.grid
  const near = originV + cell.row * size
  const strip = (size * SEAT_SLICE) / plants.instances.slotCount
  for (let area = planting.unseated.get(cell); area; area = planting.unseated.get(cell)) {
    const end = deadline < Infinity ? Math.max(area.near, near) + strip : Infinity
    const isLast = end >= Math.min(area.far, near + size)
    seat(planting, cell, plants, isLast ? area : { ...area, far: end })
    if (isLast) planting.unseated.delete(cell)
    else planting.unseated.set(cell, { ...area, near: end })
    if (!isLast && isPast(deadline)) return false
  }
  return true
}

/** Seats the plants on ground that has changed: all after an edit, and else what the time allows. */
export function seatChanged(planting: Planting, deadline: number): void {
  const until = planting.urgent ? Infinity : deadline
  planting.urgent = false
  for (const cell of planting.unseated.keys()) {
    // A rebuild under way has the old heights, and `prepareCells` seats a cell that does not show yet.
    if (!cell.plants || cell.plants.instances.rebuilding) continue
    if (!seatInSlices(planting, cell, cell.plants, until) || isPast(until)) return
  }
}

/** Visits the cells with plants whose squares touch an area. With `withMoved`, also those whose plants the game has moved. */
export function forEachCellIn(
  { cells, reach, rearranged }: Planting,
  area: Rectangle,
  withMoved: boolean,
  visit: (cell: Cell, plants: Plants) => void,
): void {
  const { originU, originV, size } = reach.limit.grid
  const range: CellRange = [
    Math.floor((area.left - originU) / size),
    Math.floor((area.near - originV) / size),
    Math.floor((area.right - originU) / size),
    Math.floor((area.far - originV) / size),
  ]
  const isInRange = ({ column, row }: Cell): boolean => contains(rectangle(...range), column, row)
  const visitPlants = (cell: Cell | undefined): void => {
    if (cell?.plants) visit(cell, cell.plants)
  }
  if (countCells(range) < cells.size)
    forEachCell(range, (column, row) => visitPlants(cells.get(keyOfCell(column, row))))
  else for (const cell of cells.values()) if (isInRange(cell)) visitPlants(cell)
  if (withMoved) for (const cell of rearranged) if (!isInRange(cell)) visitPlants(cell)
}

/** Marks the plants on ground that has changed. */
export function noteGround(context: Context, planting: Planting, changed: Rectangle, edited: boolean): void {
  // A plant on the very edge must not be lost to rounding.
  const area = grow(changed, TOLERANCE * planting.reach.limit.grid.size)
  forEachCellIn(planting, area, edited, (cell) => widenArea(planting.unseated, cell, area))
  for (const [cell, { begun }] of planting.arrived) if (begun) widenArea(planting.unseated, cell, area)
  planting.urgent ||= edited
  if (edited) noteChanged(context, 'plants', planting.eid, around(planting, changed))
}
