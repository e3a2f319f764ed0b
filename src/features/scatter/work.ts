// When the cells' work is done: within the budget, setting down before growing; or at once, for a query.

import { report } from '../../core/context.js'
import { isPast } from '../../core/systems.js'
import { type Rectangle, touches, unite } from '../../kernels/spatial/rectangle.js'
import type { Tile } from '../../kernels/terrain/pyramid/pyramid.js'
import { groundToCome } from '../landscape/first-view.js'
import { enqueue, fail } from '../loading/task-queues.js'
import { areaOfTile, cellsTouching, followGround, isDue, isEdited } from './following.js'
import { areaOfCell } from './growing.js'
import { rankByDetectors } from './reach.js'
import type { Cell, Planting, Plantings, Work } from './state.js'

/** An edit over no more candidates than this is followed in its own frame, whatever is left of the budget. */
const FEW_CANDIDATES = 500
/** As a share of a cell's side. */
const LEAST_AWAITED = 1 / 4

export function beginWork(cells: Set<Cell>, cell: Cell, work: Work): void {
  cell.work = work
  cells.add(cell)
}

/** Works on a cell until that is done or the time is up, and for at least one step. A mask that throws fails the cell. */
function workOn(plantings: Plantings, planting: Planting, cell: Cell, deadline: number): void {
  const { work } = cell
  let isDone = false
  plantings.isWorking = true
  try {
    do isDone = work?.next().done ?? true
    while (!isDone && cell.work === work && !isPast(deadline))
  } catch (error) {
    isDone = true
    if (cell.status === 'loaded' && !cell.plants) fail(planting.queue, cell)
    report(plantings.context, error)
  }
  plantings.isWorking = false
  if (!isDone) return
  cell.work = undefined
  planting.growing.delete(cell)
  planting.seating.delete(cell)
  if (planting.marked.has(cell)) planting.markedAsOf = -1
}

/**
 * Asks for the heights of the cells whose ground has the level that the view wants, so that each is set down once. What a
 * detector wants does not wait for a view, and nor does a cell for the small tiles at the eye, which move few of its plants.
 */
export function loadWaiting(plantings: Plantings, planting: Planting): void {
  const leastSide = planting.reach.limit.grid.size * LEAST_AWAITED
  const toCome = groundToCome(plantings.lands, planting.land).filter(({ left, right }) => right - left >= leastSide)
  for (const cell of planting.waiting) {
    const { left, near, right, far } = areaOfCell(planting, cell)
    const isLate = toCome.some((area) => area.left < right && area.right > left && area.near < far && area.far > near)
    if (isLate && !rankByDetectors(plantings, planting, cell)) continue
    planting.waiting.delete(cell)
    enqueue(planting.queue, cell)
  }
}

function isSmallEdit({ species }: Planting, cell: Cell): boolean {
  const { left, near, right, far } = unite(cell.edited, cell.restamped)
  return isEdited(cell) && (right - left) * (far - near) * species.rule.density <= FEW_CANDIDATES
}

/** Has the plants of a cell that shows follow its edits and some of its tiles now. */
function followNow(plantings: Plantings, planting: Planting, cell: Cell, area: Rectangle | undefined): void {
  const { pyramid } = planting.land
  if (plantings.isWorking || (planting.growing.has(cell) && !cell.plants)) return
  if (cell.work) workOn(plantings, planting, cell, Infinity)
  const tiles = [...cell.tiles].filter((tile) => area && touches(areaOfTile(pyramid, tile), area))
  if (cell.status !== 'loaded' || (tiles.length === 0 && !isEdited(cell))) return
  cell.work = followGround(plantings, planting, cell, tiles)
  workOn(plantings, planting, cell, Infinity)
}

/** For a query: brings the plants of an area up to date with the ground that is loaded. */
export function settleArea(plantings: Plantings, planting: Planting, area: Rectangle): void {
  if (planting.marked.size + planting.seating.size + planting.growing.size === 0) return
  for (const cell of cellsTouching(planting, area)) followNow(plantings, planting, cell, area)
}

/** Gives work to the cells that have something to follow by now. It looks only when the ground or a view has changed. */
export function beginFollowing(plantings: Plantings, planting: Planting): void {
  const { marked, seating } = planting
  if (planting.markedAsOf === planting.land.pyramid.pass) return
  planting.markedAsOf = planting.land.pyramid.pass
  for (const cell of marked) {
    if (cell.plants && isSmallEdit(planting, cell)) followNow(plantings, planting, cell, undefined)
    if (cell.work) continue
    const due: Tile[] = []
    for (const tile of cell.tiles) if (isDue(plantings, planting, cell, tile)) due.push(tile)
    if (due.length > 0 || isEdited(cell)) beginWork(seating, cell, followGround(plantings, planting, cell, due))
    else if (cell.tiles.size === 0) marked.delete(cell)
  }
}

/** Lets the plantings take turns, a cell each, until the time is up. If there is such work, some is done. */
export function workInTurns(plantings: Plantings, sort: 'seating' | 'growing', deadline: number): void {
  const { members, byEntity, context } = plantings
  for (let idle = 0; idle < members.count && !context.detach; idle++) {
    plantings.turn = (plantings.turn + 1) % members.count
    const planting = byEntity.get(members.ids[plantings.turn])
    const [cell] = planting?.[sort] ?? []
    if (!planting || !cell) continue
    workOn(plantings, planting, cell, deadline)
    if (isPast(deadline)) return
    idle = -1
  }
}
