// What blocks the way in a map's cells, as edges.

import { BLOCK, BLOCK_BITS, cellInBlock } from '../walking/blocks.js'
import { EDGE, type Edges, edgesOfShapes, Spot, takeBox, takeEdges } from '../walking/edges.js'
import { blockAt, tileIn } from './blocks.js'
import { outlineOfCell, type Place, placeCell } from './grid.js'
import { lookOf } from './placed-tiles.js'
import { type Block, type Cells, cellsNear, inRange, isOn, type Plane } from './planes.js'
import { transformed } from './shapes.js'

/** From the top left corner of the cell's box. Gid 0 stands for the cell's own outline. */
function edgesOfTile(plane: Plane, gid: number): Float64Array {
  const known = plane.edges.get(gid)
  if (known) return known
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

/** Gids are signed here, since one with flips is too large for a small integer. */
function measureShapes(plane: Plane, { tiles }: Block): number {
  let reach = -1
  for (const gid of new Set(tiles)) {
    const edges = gid === 0 ? [] : edgesOfTile(plane, gid | 0)
    for (let at = 0; at < edges.length; at += EDGE)
      reach = Math.max(
        reach,
        0,
        -edges[at],
        -edges[at + 1],
        edges[at] - plane.tileWidth,
        edges[at + 1] - plane.tileHeight,
      )
  }
  return Math.ceil(reach)
}

const range = new Float64Array(4)
const near = new Float64Array(4)
const place = new Spot()

function moveToCell(edges: Edges, plane: Plane, column: number, row: number): void {
  placeCell(plane, column, row, place)
  edges.at[0] = plane.x + place.x
  edges.at[1] = plane.y + place.y
}

function takeShapesOfBlock(edges: Edges, plane: Plane, block: Block): void {
  block.shapesReach ??= measureShapes(plane, block)
  if (block.shapesReach < 0) return
  cellsNear(plane, edges.box, block.shapesReach, near)
  const right = Math.min(near[2], block.column * BLOCK + BLOCK - 1) | 0
  const bottom = Math.min(near[3], block.row * BLOCK + BLOCK - 1) | 0
  for (let row = Math.max(near[1], block.row * BLOCK) | 0; row <= bottom; row++) {
    for (let column = Math.max(near[0], block.column * BLOCK) | 0; column <= right; column++) {
      const gid = block.tiles[cellInBlock(column, row)] | 0
      if (gid === 0) continue
      moveToCell(edges, plane, column, row)
      takeEdges(edges, edgesOfTile(plane, gid))
    }
  }
}

/** A tile of its tilesets may stick far out of its cell, but only the blocks that hold such a one pay for that. */
export function takeShapes(edges: Edges, plane: Plane): void {
  if (!plane.hasShapes || !isOn(plane)) return
  cellsNear(plane, edges.box, plane.reach, range)
  if (range[0] > range[2] || range[1] > range[3]) return
  for (let row = range[1] >> BLOCK_BITS; row <= range[3] >> BLOCK_BITS; row++)
    for (let column = range[0] >> BLOCK_BITS; column <= range[2] >> BLOCK_BITS; column++)
      takeShapesOfBlock(edges, plane, blockAt(plane, column, row))
}

export const hasWall = (plane: Plane, column: number, row: number): boolean =>
  inRange(plane, column, row) && tileIn(plane, column, row) !== 0

/** A bit for each side of a square or a diamond that another wall lies against, in the order of its outline. */
function buriedSides(plane: Plane, column: number, row: number): number {
  if (plane.stagger) return 0
  const above = +hasWall(plane, column, row - 1)
  const below = +hasWall(plane, column, row + 1)
  return above | (+hasWall(plane, column + 1, row) << 1) | (below << 2) | (+hasWall(plane, column - 1, row) << 3)
}

export function takeWalls(edges: Edges, plane: Plane): void {
  if (!plane.isWall || !isOn(plane)) return
  cellsNear(plane, edges.box, 0, range)
  if (range[0] > range[2] || range[1] > range[3]) return
  const left = range[0] | 0
  const right = range[2] | 0
  for (let row = range[1] | 0, bottom = range[3] | 0; row <= bottom; row++) {
    let tiles = blockAt(plane, left >> BLOCK_BITS, row >> BLOCK_BITS).tiles
    for (let column = left; column <= right; column++) {
      if (cellInBlock(column, 0) === 0) tiles = blockAt(plane, column >> BLOCK_BITS, row >> BLOCK_BITS).tiles
      if (tiles[cellInBlock(column, row)] === 0) continue
      moveToCell(edges, plane, column, row)
      takeEdges(edges, edgesOfTile(plane, 0), buriedSides(plane, column, row))
    }
  }
}

export function takeUnread(edges: Edges, { unread }: Cells): void {
  for (let i = 0; i < unread.length; i++) {
    const { x, y, width, height } = unread[i]
    if (x > edges.box[2] || y > edges.box[3] || x + width < edges.box[0] || y + height < edges.box[1]) continue
    near[0] = x
    near[1] = y
    near[2] = x + width
    near[3] = y + height
    takeBox(edges, near)
  }
}

export function isInUnread({ unread }: Cells, point: ArrayLike<number>): boolean {
  for (let i = 0; i < unread.length; i++) {
    const { x, y, width, height } = unread[i]
    if (point[0] > x && point[1] > y && point[0] < x + width && point[1] < y + height) return true
  }
  return false
}

/** The first cell near an area, as x and y, for whose edges `test` is true. The edges' own box must hold all of them. */
export function findCell(
  edges: Edges,
  plane: Plane,
  area: Float64Array,
  test: (own: Edges) => boolean,
): Place | undefined {
  const [left, top, right, bottom] = cellsNear(plane, area, plane.hasShapes ? plane.reach : 0, range)
  for (let row = top; isOn(plane) && row <= bottom; row++) {
    for (let column = left; column <= right; column++) {
      const gid = tileIn(plane, column, row) | 0
      if (gid === 0) continue
      edges.length = 0
      moveToCell(edges, plane, column, row)
      if (plane.isWall) takeEdges(edges, edgesOfTile(plane, 0))
      if (plane.hasShapes) takeEdges(edges, edgesOfTile(plane, gid))
      if (test(edges)) return { x: column, y: row }
    }
  }
  return undefined
}
