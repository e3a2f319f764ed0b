// Setting plants on the finest ground that is loaded, which is what is drawn. One goes while there is a hole under it, or
// while `height` or `accept` refuses that ground as it is without the edits.

import { leanAgain, placeIn } from '../../kernels/clusters/leaning.js'
import { fromGround, upAxis } from '../../kernels/spatial/axes.js'
import type { Vector } from '../../kernels/spatial/box.js'
import { contains, type Rectangle } from '../../kernels/spatial/rectangle.js'
import { isHoleAt, mayHaveHoles } from '../../kernels/terrain/pyramid/edits.js'
import { isLeafTile, type Pyramid, tileAt, tileOf } from '../../kernels/terrain/pyramid/pyramid.js'
import { probePyramid, uneditedHeightOfProbe } from '../../kernels/terrain/pyramid/surface.js'
import { probe } from '../../kernels/terrain/surface.js'
import { felledIn } from './felled.js'
import { ASKED_IN_A_STEP, areaOfCell, isAccepted } from './growing.js'
import { forEachSlotIn, numberOf, standUp, uproot } from './handles.js'
import type { Cell, Planting, Plants, Work } from './state.js'

/** A plant that has moved by less than this share of the finest spacing is not drawn afresh. */
export const TOLERANCE = 1e-3
const point = new Float64Array(3)

/** What `setDown` finds, as bits. */
const MOVED = 1
const FALLS = 2
/** It may stand if `accept` says so. */
const DOUBTFUL = 4
const ELSEWHERE = 8

/** One pass over the plants of an area. */
interface Seating {
  readonly planting: Planting
  readonly pyramid: Pyramid
  readonly area: Rectangle
  readonly origin: Float64Array
  readonly stride: number
  readonly up: number
  readonly hasHoles: boolean
  readonly hasRules: boolean
  /** Ground that is coarser than a cell's own tells nothing new about what may stand. */
  readonly coarsestJudged: number
  /** Where the last doubtful plant stands. */
  foot: Vector | undefined
}

function hasHolesIn({ edits, originU, originV, spacing }: Pyramid, { left, near, right, far }: Rectangle): boolean {
  if (edits[0].size === 0) return false
  const range = [left - originU - spacing, near - originV - spacing, right - originU + spacing, far - originV + spacing]
  return mayHaveHoles(
    edits,
    range.map((offset) => offset / spacing),
  )
}

function createSeating(planting: Planting, { instances }: Plants, area: Rectangle): Seating {
  const { pyramid } = planting.land
  const { accept, rule } = planting.species
  return {
    planting,
    pyramid,
    area,
    origin: instances.store.layout.origin,
    stride: instances.stride,
    up: upAxis(pyramid.up),
    hasHoles: hasHolesIn(pyramid, area),
    hasRules: accept !== undefined || rule.height.some(Number.isFinite),
    coarsestJudged: Math.max(planting.level, 0),
    foot: undefined,
  }
}

/** After a probe. `accept` has seen a foot before whose height is not new. */
function judge(seating: Seating, isNew: boolean): number {
  const { pyramid, planting, up } = seating
  const { accept, rule } = planting.species
  if (tileOf(pyramid, pyramid.lastProbed).level > seating.coarsestJudged) return 0
  const height = Math.fround(uneditedHeightOfProbe(pyramid))
  if (height < Math.fround(rule.height[0]) || height > Math.fround(rule.height[1])) return FALLS
  if (!accept || !isNew) return 0
  seating.foot = fromGround(pyramid.up, point[0], point[3 - up], height)
  return DOUBTFUL
}

/** Gives a plant the ground's height and its share of the slope. What the game has planted, below number 0, knows no rules. */
function setDown(seating: Seating, transforms: Float32Array, at: number, number: number, asksAll: boolean): number {
  const { pyramid, origin, up } = seating
  const { spacing } = pyramid
  const { lean } = seating.planting.species
  const place = at + placeIn(seating.stride)
  const u = origin[0] + transforms[place]
  const v = origin[3 - up] + transforms[place + 3 - up]
  if (!contains(seating.area, u, v)) return ELSEWHERE
  if (seating.hasHoles && isHoleAt(pyramid.edits, (u - pyramid.originU) / spacing, (v - pyramid.originV) / spacing))
    return FALLS
  point[0] = u
  point[3 - up] = v
  if (!probePyramid(pyramid, point, false, true)) return 0
  const rise = Math.fround(probe.height) - transforms[place + up]
  transforms[place + up] = probe.height
  const hasTilted = lean > 0 && leanAgain(transforms, at, up, lean, probe.slopeU / spacing, probe.slopeV / spacing)
  const found = hasTilted || Math.abs(rise) > spacing * TOLERANCE ? MOVED : 0
  return seating.hasRules && number >= 0 ? found | judge(seating, asksAll || rise !== 0) : found
}

/** A plant that waits for the word of `accept`. Without a handle, it is uprooted. */
interface Doubt {
  readonly number: number
  readonly handle: number | undefined
  readonly foot: Vector
}

function standUpIfWanted(planting: Planting, cell: Cell, plants: Plants, number: number): void {
  const transform = plants.uprooted.get(number)
  const isWanted = number < 0 ? planting.added.plants.has(number) : !felledIn(planting, cell)?.has(number)
  if (transform && isWanted) standUp(planting, plants, number, transform)
  else plants.uprooted.delete(number)
}

/** It calls no code of the game's. */
function setAllDown(planting: Planting, cell: Cell, plants: Plants, area: Rectangle, asksAll: boolean): Doubt[] {
  const seating = createSeating(planting, plants, area)
  const { transforms, order, stride } = plants.instances
  const doubts: Doubt[] = []
  const fallen: number[] = []
  const hasMoved = forEachSlotIn(planting, plants, area, (slot) => {
    const handle = order[slot]
    const number = numberOf(plants, handle)
    if (number === undefined) return false
    const found = setDown(seating, transforms, slot * stride, number, asksAll)
    if (found & FALLS) fallen.push(handle)
    if (found & DOUBTFUL) doubts.push({ number, handle, foot: seating.foot as Vector })
    return (found & MOVED) !== 0
  })
  if (hasMoved) plants.instances.changed()
  for (const [number, transform] of plants.uprooted) {
    const found = setDown(seating, transform, 0, number, true)
    if (found & DOUBTFUL) doubts.push({ number, handle: undefined, foot: seating.foot as Vector })
    else if (!(found & (FALLS | ELSEWHERE))) standUpIfWanted(planting, cell, plants, number)
  }
  for (const handle of fallen) uproot(planting, plants, handle)
  return doubts
}

/** Sets down the plants of a cell in an area. With `asksAll`, `accept` is asked also about those that have not moved. */
export function* seat(planting: Planting, cell: Cell, plants: Plants, area: Rectangle, asksAll = false): Work {
  // A worker's rebuild would bring the old heights back.
  if (plants.instances.rebuilding) plants.instances.rebuild()
  for (const [i, { number, handle, foot }] of setAllDown(planting, cell, plants, area, asksAll).entries()) {
    if (i % ASKED_IN_A_STEP === 0) yield
    const mayStand = isAccepted(planting, foot)
    if (handle === undefined && mayStand) standUpIfWanted(planting, cell, plants, number)
    // The game may have removed it meanwhile.
    if (handle !== undefined && !mayStand && numberOf(plants, handle) === number) uproot(planting, plants, handle)
  }
}

/** Whether the finest ground that is loaded under a cell is the very tile that it was grown on, with nothing done to it. */
export function standsOnItsSource(planting: Planting, cell: Cell): boolean {
  const { pyramid } = planting.land
  const finer = 2 ** Math.max(-planting.level, 0)
  const tile = tileAt(
    pyramid,
    Math.max(planting.level, 0),
    Math.floor(cell.column / finer),
    Math.floor(cell.row / finer),
  )
  if (!tile || tile.heights !== tile.base || !isLeafTile(pyramid, tile.slot)) return false
  // A hole may be too small to show at this level.
  return !hasHolesIn(pyramid, areaOfCell(planting, cell))
}
