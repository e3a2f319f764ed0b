// The hoe, the seeds and the fence. All that they do is tiles, so the library saves it.
import type { World } from 'bitecs'
import { getTile, type Point, setTile, tilesAt } from 'nearlands'
import { Position, TILE, Walker } from './components.js'

/** The first gids of farm.tsj: a fence for each set of neighbours, and then a pumpkin as it grows. */
const FENCE = 201
const SPROUT = FENCE + 16
const RIPE = SPROUT + 2
/** North, east, south and west, which are a fence's four bits. */
const SIDES = [
  [0, -1],
  [1, 0],
  [0, 1],
  [-1, 0],
]
/** The soil's tiles that are soil all over. */
const isTilled = (gid = 0): boolean => gid >= 75 && gid <= 80
/** Crops grow within this many cells of the player. */
const GROWING = 20

export type Tool = 'till' | 'plant' | 'fence'

/** The column and row in front of a walker. */
export const cellBefore = (eid: number): number[] => [
  Math.floor(Position.x[eid] / TILE) + Math.round(Math.cos(Walker.heading[eid])),
  Math.floor(Position.y[eid] / TILE) + Math.round(Math.sin(Walker.heading[eid])),
]

function isTaken(world: World, map: number, column: number, row: number): boolean {
  const middle = { x: column * TILE + 8, y: row * TILE + 8, width: TILE - 16, height: TILE - 16 }
  const paved = ['water', 'cobbles'].some((layer) => getTile(world, map, layer, column, row))
  return paved || tilesAt(world, middle).some(({ shapes, layer }) => shapes.length > 0 && layer !== 'fences')
}

function setFence(world: World, map: number, column: number, row: number, built: boolean): void {
  const has = (x: number, y: number): boolean =>
    x === column && y === row ? built : !!getTile(world, map, 'fences', x, y)
  for (const [x, y] of [[0, 0], ...SIDES].map(([dx, dy]) => [column + dx, row + dy])) {
    const bits = SIDES.reduce((sum, [dx, dy], bit) => sum + (+has(x + dx, y + dy) << bit), 0)
    setTile(world, map, 'fences', x, y, has(x, y) ? FENCE + bits : 0)
  }
}

/** Returns what to tell the player, if anything. */
export function useTool(world: World, map: number, tool: Tool, [column, row]: number[]): string | undefined {
  const [crop, fence, soil] = ['crops', 'fences', 'soil'].map((layer) => getTile(world, map, layer, column, row))
  if (crop === RIPE) {
    setTile(world, map, 'crops', column, row, 0)
    return 'A fine pumpkin!'
  }
  if (crop) return 'It is still growing.'
  if (tool === 'fence' && fence) return void setFence(world, map, column, row, false)
  if (fence || isTaken(world, map, column, row)) return 'Something is in the way.'
  if (tool === 'plant' && !isTilled(soil)) return 'Till the ground first.'
  setTile(world, map, 'plants', column, row, 0)
  if (tool === 'fence') setFence(world, map, column, row, true)
  else if (tool === 'till') setTile(world, map, 'soil', column, row, 'soil')
  else setTile(world, map, 'crops', column, row, SPROUT)
}

export function growCrops(world: World, map: number, { x, y }: Point): void {
  for (let row = Math.floor(y / TILE) - GROWING; row < y / TILE + GROWING; row++) {
    for (let column = Math.floor(x / TILE) - GROWING; column < x / TILE + GROWING; column++) {
      const crop = getTile(world, map, 'crops', column, row)
      if (crop && crop < RIPE) setTile(world, map, 'crops', column, row, crop + 1)
    }
  }
}
