// Which cells of a scatter are wanted: those within its last level of a viewer, and those that a detector reaches whose
// kinds list it.

import { complain } from '../../core/context.js'
import { peek } from '../../core/features.js'
import { boxOfCells, cellsAround, crossCells } from '../../kernels/interest/cells.js'
import {
  BOX,
  copyShape,
  createShape,
  distance,
  EXTENT,
  FORM,
  HALF,
  isShifted,
  MARGIN,
  NO_FORM,
  NO_SHAPE,
  SPHERE,
  UNREACHED,
} from '../../kernels/interest/shape.js'
import { nearestSquared } from '../../kernels/spatial/box.js'
import type { Viewpoint } from '../../kernels/spatial/viewpoint.js'
import { show } from '../../util/checks.js'
import { countDetectors, countingIn, keyOfCell, settleHolds } from '../detectors/cell-holds.js'
import { createCoverage, refusalOf } from '../detectors/coverage.js'
import { detecting } from '../detectors/feature.js'
import { rankBox } from '../detectors/rank.js'
import { detailViewerOf, viewpointOf } from '../visibility/viewers.js'
import { createCell, dropCell } from './cells.js'
import type { Cell, Planting, Plantings } from './state.js'

/** One viewer or detector may span this many plants, before masks and slopes thin them: about 2 GB. */
export const MOST_PLANTS = 2 ** 26
export const MOST_CELLS = 2 ** 16
/** A view's shape is rounded to this share of a cell, so that a small step lays nothing out again. */
const GRAIN = 1 / 4
/** Scratch: the shape that `shapeView` wrote. */
const shape = createShape()

/** Writes into `shape` what a view wants. It keeps cells one further, so that pacing at its edge loads nothing. */
function shapeView({ species, land, reach }: Planting, viewpoint: Viewpoint | undefined): void {
  const { size, across } = reach.limit.grid
  const grain = size * GRAIN
  copyShape(shape, NO_SHAPE)
  if (!viewpoint) return
  const { eye, orthographic, bounds, viewportHeight, pixelScale } = viewpoint
  // An orthographic view takes its levels from its height, and then draws all that it sees.
  if (orthographic && viewportHeight / pixelScale > species.reach * 1.001) return
  const half = Math.min(land.reach, (size * Math.sqrt(reach.limit.most)) / 2 - size * 3)
  shape[FORM] = orthographic ? BOX : SPHERE
  shape[EXTENT] = Math.min(species.reach, land.reach) + grain
  shape[MARGIN] = size
  for (let axis = 0; axis <= across; axis += across) {
    const low = Math.floor((orthographic ? Math.max(eye[axis] - half, bounds[axis]) : eye[axis]) / grain)
    const high = Math.floor((orthographic ? Math.min(eye[axis] + half, bounds[axis + 3]) : eye[axis]) / grain) + 1
    shape[axis] = ((low + high) / 2) * grain
    shape[HALF + axis] = ((high - low) / 2) * grain
  }
}

/** The viewpoint of the viewer in a place of the list, if it has levels of its own. */
function viewAt({ clusters: { viewers } }: Plantings, place: number): Viewpoint | undefined {
  const viewer = place < viewers.list.length ? viewers.list[place] : undefined
  const viewpoint = viewer && detailViewerOf(viewers, viewer) === viewer ? viewpointOf(viewers, viewer) : undefined
  return viewpoint?.version ? viewpoint : undefined
}

/** Whether a view wants other cells than when it was last followed. It leaves the view's shape in `shape`. */
function hasChanged(plantings: Plantings, planting: Planting, place: number): boolean {
  const { views } = planting.reach
  const old = place < views.length ? views[place].shape : NO_SHAPE
  shapeView(planting, viewAt(plantings, place))
  return shape[FORM] === NO_FORM ? old[FORM] !== NO_FORM : !isShifted(old, shape) || distance(old, shape) > 0
}

const countViews = ({ clusters }: Plantings, { reach }: Planting): number =>
  Math.max(clusters.viewers.list.length, reach.views.length)

export function hasReachChanged(plantings: Plantings, planting: Planting): boolean {
  for (let place = 0; place < countViews(plantings, planting); place++)
    if (hasChanged(plantings, planting, place)) return true
  const { coverage, holds } = planting.reach
  if (holds.crossed.size > 0) return true
  return coverage ? coverage.changed.size > 0 : peek(plantings.context, detecting) !== undefined
}

/** Takes up the cells that have come into reach, and drops those that have left it. */
export function followReach(plantings: Plantings, planting: Planting): void {
  if (hasReachChanged(plantings, planting)) layOut(plantings, planting)
}

function layOut(plantings: Plantings, planting: Planting): void {
  const { context } = plantings
  const { reach, cells, queue, species } = planting
  const { grid, most, takes } = reach.limit
  const tooMany = `more than ${MOST_PLANTS} plants, or ${MOST_CELLS * 2} cells, of ${show(species.batch)}`
  const problems: string[] = []
  for (let place = 0; place < countViews(plantings, planting); place++) {
    reach.views[place] ??= { shape: createShape(), refused: false }
    if (!hasChanged(plantings, planting, place)) continue
    const view = reach.views[place]
    const refused = !cellsAround(grid, shape, most)
    crossCells(grid, view.refused ? NO_SHAPE : view.shape, refused ? NO_SHAPE : shape, countingIn(reach.holds))
    copyShape(view.shape, shape)
    if (refused && !view.refused)
      problems.push(
        `a viewer spans ${tooMany}, or is too far out, so it gets none. Lower the density, or the last of lodDistances`,
      )
    view.refused = refused
    queue.ranked = false
  }
  const detectors = peek(context, detecting)
  reach.coverage ??= detectors && createCoverage(detectors, grid, most, takes)
  for (const volume of reach.coverage ? countDetectors(reach.holds, reach.coverage) : [])
    problems.push(refusalOf(volume, tooMany, 'Make it smaller'))
  const { held, released } = settleHolds(reach.holds)
  for (const { column, row } of held) {
    const cell = createCell(column, row)
    cells.set(keyOfCell(column, row), cell)
    planting.waiting.add(cell)
  }
  // The game's code can run from here on.
  for (const { column, row } of released) {
    const cell = cells.get(keyOfCell(column, row))
    if (cell) dropCell(plantings, planting, cell)
  }
  for (const problem of problems) complain(context, 'limit', problem)
}

/** Returns whether any detector wants the cell. */
export function rankByDetectors({ context, heldWith }: Plantings, { reach, species }: Planting, cell: Cell): boolean {
  const column = boxOfCells(reach.limit.grid, cell.column, cell.row)
  const detectors = reach.coverage?.shapes.size ? peek(context, detecting) : undefined
  cell.priority = -Infinity
  cell.distance = Infinity
  if (!detectors) return false
  return [species.batch, ...heldWith.keys()].some((kind) => rankBox(detectors, kind, column, cell) !== UNREACHED)
}

/** A viewer ranks as a detector of priority 0 does. */
export function rankCell(plantings: Plantings, planting: Planting, cell: Cell): void {
  const { reach } = planting
  rankByDetectors(plantings, planting, cell)
  const column = boxOfCells(reach.limit.grid, cell.column, cell.row)
  for (const view of reach.views) {
    const away = view.shape[FORM] === NO_FORM ? Infinity : Math.sqrt(nearestSquared(column, 0, view.shape))
    if (away < Infinity && (cell.priority < 0 || (cell.priority === 0 && away < cell.distance)))
      Object.assign(cell, { priority: 0, distance: away })
  }
}
