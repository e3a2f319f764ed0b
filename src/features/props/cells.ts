// Which cell holds which prop. A full cell splits, so a change never costs more than one cell's worth of work.

import { discard } from '../../core/entities.js'
import { acrossAxis } from '../../kernels/spatial/axes.js'
import {
  EVERYWHERE,
  NOWHERE,
  type Rectangle,
  rectangle,
  rectangleAt,
  touches,
} from '../../kernels/spatial/rectangle.js'
import { withRoom } from '../../util/arrays.js'
import { push } from '../../util/id-list.js'
import { readCluster } from '../clusters/clusters.js'
import { keyOfCell } from '../detectors/cell-holds.js'
import { floatOf } from '../objects/table.js'
import { OVERDUE, type Placing, type PropCell, type PropKind, UNFILED, UNSHOWN, WAITING } from './state.js'

/** A float32 keeps half a millimetre across such a square. */
const ROOT_SIDE = 2 ** 14
const MOST_IN_A_CELL = 1024
/** Props that stand on one spot cannot be parted. */
const LEAST_SIDE = 2 ** -6
const MOST_TOUCHED = 64

export const groundU = ({ streaming }: Placing, index: number): number => floatOf(streaming.table, index, 0)
export const groundV = ({ streaming, context }: Placing, index: number): number =>
  floatOf(streaming.table, index, acrossAxis(context.settings.up))

function createCell({ cells, freeIds }: Placing, kind: PropKind, left: number, near: number, side: number): PropCell {
  const cell: PropCell = {
    id: freeIds.pop() ?? cells.length,
    kind,
    area: rectangle(left, near, left + side, near + side),
    children: undefined,
    count: 0,
    instances: undefined,
    cluster: 0,
    indices: new Int32Array(0),
    waiting: [],
    unshown: new Set(),
    moved: NOWHERE,
  }
  cells[cell.id] = cell
  return cell
}

function rootAt(placing: Placing, kind: PropKind, u: number, v: number): PropCell {
  const column = Math.floor(u / ROOT_SIDE)
  const row = Math.floor(v / ROOT_SIDE)
  const key = keyOfCell(column, row)
  const root = kind.roots.get(key) ?? createCell(placing, kind, column * ROOT_SIDE, row * ROOT_SIDE, ROOT_SIDE)
  kind.roots.set(key, root)
  return root
}

function quadrantOf({ left, near, right, far }: Rectangle, u: number, v: number): number {
  return (u >= (left + right) / 2 ? 1 : 0) + (v >= (near + far) / 2 ? 2 : 0)
}

function leafUnder(placing: Placing, from: PropCell, u: number, v: number): PropCell {
  let cell = from
  while (cell.children) {
    const { left, near, right } = cell.area
    const half = (right - left) / 2
    const k = quadrantOf(cell.area, u, v)
    cell.children[k] ??= createCell(placing, cell.kind, left + (k & 1) * half, near + (k >> 1) * half, half)
    cell = cell.children[k]
  }
  return cell
}

export function forEachLeafIn(
  cells: Iterable<PropCell | undefined>,
  area: Rectangle,
  visit: (cell: PropCell) => void,
): void {
  for (const cell of cells) {
    if (!cell || !touches(cell.area, area)) continue
    if (cell.children) forEachLeafIn(cell.children, area, visit)
    else visit(cell)
  }
}

/** Has a prop of a cell wait for an instance. */
export function setWaiting(placing: Placing, cell: PropCell, index: number, isOverdue: boolean): void {
  placing.handles[index] = isOverdue ? OVERDUE : WAITING
  cell.waiting.push(index)
  if (isOverdue) cell.kind.urgent.add(cell)
  else if (cell.waiting.length === 1) cell.kind.due.add(cell)
}

/** Empties a cell's list of those that wait, and returns those that still do, once each. */
export function takeWaiting({ cellIds, handles }: Placing, cell: PropCell): number[] {
  const isWaiting = (index: number): boolean => handles[index] === WAITING || handles[index] === OVERDUE
  const waiting = new Set(cell.waiting.filter((index) => cellIds[index] === cell.id && isWaiting(index)))
  cell.waiting = []
  return [...waiting]
}

/** Has the props that show in a cell wait for new instances. Its cluster stays, until `dropCluster` or a new set. */
export function dropInstances(placing: Placing, cell: PropCell): void {
  const { instances, indices } = cell
  cell.instances = undefined
  for (let handle = 0; instances && handle < indices.length; handle++)
    if (instances.has(handle)) setWaiting(placing, cell, indices[handle], true)
}

export function dropCluster({ context, clusters }: Placing, cell: PropCell): void {
  const { cluster } = cell
  cell.cluster = 0
  // The game may have removed the entity, whose id may be another's by now.
  if (!cluster || clusters.states[cluster]?.source !== cell) return
  clusters.Cluster.instances[cluster] = undefined as never
  readCluster(clusters, cluster)
  discard(context, cluster)
}

function split(placing: Placing, cell: PropCell): void {
  dropInstances(placing, cell)
  for (const index of cell.unshown) setWaiting(placing, cell, index, false)
  cell.unshown.clear()
  cell.children = [undefined, undefined, undefined, undefined]
  cell.count = 0
  cell.indices = new Int32Array(0)
  cell.kind.due.delete(cell)
  // Its cluster goes when its children show.
  if (cell.cluster) cell.kind.urgent.add(cell)
  for (const index of takeWaiting(placing, cell)) fileUnder(placing, cell, index, placing.handles[index] === OVERDUE)
}

function fileUnder(placing: Placing, from: PropCell, index: number, isOverdue: boolean): void {
  const cell = leafUnder(placing, from, groundU(placing, index), groundV(placing, index))
  placing.cellIds[index] = cell.id
  setWaiting(placing, cell, index, isOverdue)
  cell.count++
  if (cell.count > MOST_IN_A_CELL && cell.area.right - cell.area.left > LEAST_SIDE) split(placing, cell)
}

/** Puts a prop in the cell of its place. It runs no code of the game's. */
export function fileProp(placing: Placing, kind: PropKind, index: number, isOverdue: boolean): void {
  touch(placing, kind, index)
  fileUnder(placing, rootAt(placing, kind, groundU(placing, index), groundV(placing, index)), index, isOverdue)
}

function touch(placing: Placing, kind: PropKind, index: number): void {
  if (placing.onProps.size === 0 || kind.touched[0] === EVERYWHERE) return
  if (kind.touched.length === MOST_TOUCHED) kind.touched = [EVERYWHERE]
  else kind.touched.push(rectangleAt(groundU(placing, index), groundV(placing, index)))
}

/** Takes a prop out of its cell, if it is in one. Returns whether it was. */
export function takeOut(placing: Placing, kind: PropKind, index: number): boolean {
  placing.cellIds = withRoom(placing.cellIds, index + 1)
  placing.handles = withRoom(placing.handles, index + 1)
  const cell = placing.cellIds[index] > 0 ? placing.cells[placing.cellIds[index]] : undefined
  const handle = placing.handles[index]
  touch(placing, kind, index)
  placing.cellIds[index] = 0
  if (!cell) return false
  if (handle >= 0) cell.instances?.remove(handle)
  if (handle === UNSHOWN) cell.unshown.delete(index)
  cell.count--
  if (cell.count === 0) kind.urgent.add(cell)
  return true
}

/** Has the next `placeProps` look at a prop afresh. Call it before the prop leaves its place. */
export function noteChanged(placing: Placing, kind: PropKind, index: number): void {
  const wasUnfiled = index < placing.cellIds.length && placing.cellIds[index] === UNFILED
  const wasFiled = takeOut(placing, kind, index)
  placing.cellIds[index] = UNFILED
  if (!wasUnfiled) push(wasFiled ? kind.returning : kind.arrivals, index)
}

/** Forgets a cell that holds nothing, and those above it that are left without a child. */
export function freeCell(placing: Placing, cell: PropCell): void {
  const { left, near, right, far } = cell.area
  const [u, v] = [(left + right) / 2, (near + far) / 2]
  const key = keyOfCell(Math.floor(u / ROOT_SIDE), Math.floor(v / ROOT_SIDE))
  const { roots, due, urgent } = cell.kind
  let parent: PropCell | undefined
  for (let above = roots.get(key); above && above !== cell; above = above.children?.[quadrantOf(above.area, u, v)])
    parent = above
  placing.cells[cell.id] = undefined
  placing.freeIds.push(cell.id)
  due.delete(cell)
  urgent.delete(cell)
  if (parent?.children) parent.children[quadrantOf(parent.area, u, v)] = undefined
  else roots.delete(key)
  if (parent?.children?.every((child) => !child)) freeCell(placing, parent)
  dropCluster(placing, cell)
}
