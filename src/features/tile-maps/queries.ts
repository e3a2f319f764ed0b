// Asking what blocks: at a place, and along a ray.

import type { Key } from '../../core/objects.js'
import { findCell, isInUnread } from '../../kernels/tiles/obstacles.js'
import { createEdges, EDGE, type Edges } from '../../kernels/walking/edges.js'
import { overlaps } from '../../kernels/walking/overlap.js'
import { advance, HALF, MOVE, meetsAny, SLACK } from '../../kernels/walking/sweep.js'
import { keyOf } from '../objects/table.js'
import { findBlockers, takeBlocker } from './blockers.js'
import type { LiveMap } from './state.js'

export interface TileRayHit {
  distance: number
  /** Where the ray ends; with a `size`, the middle of the box there. */
  point: { x: number; y: number }
  normal: { x: number; y: number }
  /** Of the cell that it met. */
  column?: number
  row?: number
  /** Of the object that it met. Neither is there for the map's extent, or a region that has not been read. */
  key?: Key
}

type Owner = Pick<TileRayHit, 'column' | 'row' | 'key'>

const edges = /* @__PURE__ */ createEdges()
const area = new Float64Array(4)
/** In pixels. */
const NUDGE = 1e-3

/** Finds the first cell or object near a body for whose own edges, all of them, `test` is true. */
function findOwner(
  live: LiveMap,
  body: Float64Array,
  margin: number,
  test: (own: Edges) => boolean,
): Owner | undefined {
  const { table } = live.streaming
  for (let i = 0; i < 4; i++) area[i] = body[i & 1] + (body[HALF + (i & 1)] + margin) * (i < 2 ? -1 : 1)
  edges.box.fill(-Infinity, 0, 2).fill(Infinity, 2)
  for (const plane of live.cells.blocking) {
    const cell = findCell(edges, plane, area, test)
    if (cell) return { column: cell.x, row: cell.y }
  }
  const { ids, count } = findBlockers(live, area)
  for (const index of ids.slice(0, count)) {
    edges.length = 0
    takeBlocker(edges, table, index)
    if (test(edges)) return { key: keyOf(table, index) }
  }
  return undefined
}

export function isBodyBlocked(live: LiveMap, body: Float64Array): boolean {
  const { cells, fence } = live
  const [x, y, halfX, halfY] = [body[0], body[1], body[HALF] - body[SLACK], body[HALF + 1] - body[SLACK]]
  const isUnread = cells.unread.some(
    (box) =>
      Math.abs(x - box.x - box.width / 2) < halfX + box.width / 2 &&
      Math.abs(y - box.y - box.height / 2) < halfY + box.height / 2,
  )
  // The fence's first and third edges start at its least and its greatest corner.
  const isOutside =
    fence &&
    (x - halfX < fence[0] || y - halfY < fence[1] || x + halfX > fence[EDGE * 2] || y + halfY > fence[EDGE * 2 + 1])
  return isUnread || isOutside === true || findOwner(live, body, 0, (own) => overlaps(own, body)) !== undefined
}

/** The body's move is the whole ray. */
export function castBody(live: LiveMap, body: Float64Array): TileRayHit | undefined {
  const [x, y, moveX, moveY] = [body[0], body[1], body[MOVE], body[MOVE + 1]]
  const length = Math.hypot(moveX, moveY)
  if (isInUnread(live.cells, body))
    return { distance: 0, point: { x, y }, normal: { x: -moveX / length + 0, y: -moveY / length + 0 } }
  const normal = { x: 0, y: 0 }
  if (!advance(live.obstacles, body, normal)) return undefined
  const point = { x: body[0], y: body[1] }
  // What stops one more short step is what it has met.
  body[MOVE] = -normal.x * NUDGE
  body[MOVE + 1] = -normal.y * NUDGE
  const owner = findOwner(live, body, NUDGE, (own) => meetsAny(body, own))
  return { distance: Math.hypot(point.x - x, point.y - y), point, normal, ...owner }
}
