// All that blocks the way is a list of edges. An edge stops only what comes from its outer side, so whatever is inside a
// wall can leave it.
import { withRoom } from '../../util/arrays.js'
import { blockAt } from './blocks.js'
import { outlineOfCell, type Place, placeCell } from './grid.js'
import { lookOf } from './placed-tiles.js'
import { BLOCK_BITS, type Cells, cellInBlock, cellsNear, isOn, type Plane } from './planes.js'
import { transformed } from './shapes.js'
import type { TileShape } from './types.js'

/** An edge is x and y of its start, of its end, and of its outward normal. */
export const EDGE = 6

export interface Edges {
  numbers: Float64Array
  /** Of the numbers in use. */
  length: number
  /** Only edges that touch this box are taken: least x and y, then greatest. */
  readonly box: Float64Array
  /** Where the edges that are taken next count from. */
  readonly at: Float64Array
}

export const createEdges = (): Edges => ({
  numbers: new Float64Array(EDGE * 64),
  length: 0,
  box: new Float64Array(4),
  at: new Float64Array(2),
})

/** A line has an edge on each side, and a point has none. */
export function edgesOfShapes(shapes: readonly Pick<TileShape, 'shape' | 'points'>[]): Float64Array {
  const numbers: number[] = []
  for (const { shape, points } of shapes) {
    const ring = shape === 'polyline' ? [...points, ...points.toReversed()] : points
    const next = (i: number): Place => ring[(i + 1) % ring.length]
    const area = ring.reduce((sum, { x, y }, i) => sum + x * next(i).y - next(i).x * y, 0)
    ring.forEach(({ x, y }, i) => {
      const to = next(i)
      const length = Math.hypot(to.x - x, to.y - y) * (area < 0 ? -1 : 1)
      if (Math.abs(length) > 1e-9) numbers.push(x, y, to.x, to.y, (to.y - y) / length, (x - to.x) / length)
    })
  }
  return Float64Array.from(numbers)
}

export function takeEdges(edges: Edges, from: Float64Array): void {
  const { box, at } = edges
  edges.numbers = withRoom(edges.numbers, edges.length + from.length)
  const { numbers } = edges
  for (let i = 0; i < from.length; i += EDGE) {
    const to = edges.length
    for (let k = 0; k < 4; k++) numbers[to + k] = from[i + k] + at[k & 1]
    if (Math.max(numbers[to], numbers[to + 2]) < box[0] || Math.min(numbers[to], numbers[to + 2]) > box[2]) continue
    if (Math.max(numbers[to + 1], numbers[to + 3]) < box[1] || Math.min(numbers[to + 1], numbers[to + 3]) > box[3])
      continue
    numbers[to + 4] = from[i + 4]
    numbers[to + 5] = from[i + 5]
    edges.length += EDGE
  }
}

const rectangle = Float64Array.of(0, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1, 0)

/** The four edges of a box of least x and y, then greatest. */
export function takeBox(edges: Edges, box: Float64Array): void {
  for (let side = 0; side < 4; side++) {
    rectangle[side * EDGE] = rectangle[((side + 3) & 3) * EDGE + 2] = box[side === 1 || side === 2 ? 2 : 0]
    rectangle[side * EDGE + 1] = rectangle[((side + 3) & 3) * EDGE + 3] = box[side > 1 ? 3 : 1]
  }
  edges.at[0] = edges.at[1] = 0
  takeEdges(edges, rectangle)
}

/** From the top left corner of the cell's box. Gid 0 stands for the cell's own outline. */
function edgesOfTile(plane: Plane, gid: number): Float64Array {
  const look = lookOf(plane, gid)
  const shapes = look ? transformed(look.tileset.tiles?.[look.id]?.shapes ?? [], look.matrix) : []
  const edges = edgesOfShapes(
    gid === 0
      ? [{ shape: 'polygon', points: outlineOfCell(plane, 0, 0) }]
      : transformed(shapes, [1, 0, 0, 1, 0, plane.tileHeight]),
  )
  plane.edges.set(gid, edges)
  return edges
}

const range = new Float64Array(4)
const region = new Float64Array(4)
const place: Place = { x: 0, y: 0 }

export function takePlane(edges: Edges, plane: Plane, withWalls: boolean): void {
  const isWall = plane.isWall && withWalls
  if (!(isWall || plane.hasShapes) || !isOn(plane)) return
  cellsNear(plane, edges.box, plane.hasShapes ? plane.reach : 0, range)
  if (range[0] > range[2] || range[1] > range[3]) return
  const left = range[0] | 0
  const right = range[2] | 0
  for (let row = range[1] | 0, bottom = range[3] | 0; row <= bottom; row++) {
    let tiles = blockAt(plane, left >> BLOCK_BITS, row >> BLOCK_BITS).tiles
    for (let column = left; column <= right; column++) {
      if (cellInBlock(column, 0) === 0) tiles = blockAt(plane, column >> BLOCK_BITS, row >> BLOCK_BITS).tiles
      // Signed, since a gid with flips is too large for a small integer.
      const gid = tiles[cellInBlock(column, row)] | 0
      if (gid === 0) continue
      placeCell(plane, column, row, place)
      edges.at[0] = plane.x + place.x
      edges.at[1] = plane.y + place.y
      if (isWall) takeEdges(edges, plane.edges.get(0) ?? edgesOfTile(plane, 0))
      if (plane.hasShapes) takeEdges(edges, plane.edges.get(gid) ?? edgesOfTile(plane, gid))
    }
  }
}

export function takeUnread(edges: Edges, { unread }: Cells): void {
  for (let i = 0; i < unread.length; i++) {
    const { x, y, width, height } = unread[i]
    if (x > edges.box[2] || y > edges.box[3] || x + width < edges.box[0] || y + height < edges.box[1]) continue
    region[0] = x
    region[1] = y
    region[2] = x + width
    region[3] = y + height
    takeBox(edges, region)
  }
}
