// The hoe, the seeds and the fence. All that they do is tiles, so the library saves it.
import type { World } from 'bitecs'
import { getTile, type Point, setTile, tilesAt } from 'nearlands'
import { Position, TILE, Walker } from './components.js'
import type { Basket } from './hens.js'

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
/** The first of ground.tsj's eight flowers. Its other plants are the gardens'. */
const FLOWERS = 126
/** Crops grow within this many cells of the player. */
const GROWING = 20

export type Tool = 'till' | 'plant' | 'fence'

/** The column and row in front of a walker. */
const cellBefore = (eid: number): number[] => [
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

const isFlower = (gid = 0): boolean => gid >= FLOWERS && gid < FLOWERS + 8

/** Soil reaches half-way into the cells around, so their flowers go too. */
function till(world: World, map: number, column: number, row: number): void {
  setTile(world, map, 'soil', column, row, 'soil')
  for (let y = row - 1; y <= row + 1; y++) {
    for (let x = column - 1; x <= column + 1; x++) {
      if (isFlower(getTile(world, map, 'plants', x, y))) setTile(world, map, 'plants', x, y, 0)
    }
  }
}

/** A fence is thin, so one that the player stands against lies in the player's own cell. */
export function cellFor(world: World, map: number, eid: number): number[] {
  const column = Math.floor(Position.x[eid] / TILE)
  const row = Math.floor(Position.y[eid] / TILE)
  return getTile(world, map, 'fences', column, row) ? [column, row] : cellBefore(eid)
}

/** Returns what to tell the player, if anything. */
export function useTool(world: World, map: number, tool: Tool, cell: number[], basket: Basket): string | undefined {
  const [column, row] = cell
  const tileOf = (layer: string): number => getTile(world, map, layer, column, row) ?? 0
  const isGarden = tileOf('plants') !== 0 && !isFlower(tileOf('plants'))
  if (tileOf('crops') === RIPE) {
    setTile(world, map, 'crops', column, row, 0)
    basket.pumpkins++
    return basket.hens > 0 ? 'A fine pumpkin!' : 'A fine pumpkin! The stray hens beyond the village would love it.'
  }
  if (tileOf('crops')) return 'It is still growing.'
  if (tool === 'fence' && tileOf('fences')) {
    setFence(world, map, column, row, false)
    return undefined
  }
  if (tileOf('fences') || isTaken(world, map, column, row)) return 'Something is in the way.'
  if (isGarden) return 'That is somebody’s garden.'
  if (tool === 'fence') {
    setFence(world, map, column, row, true)
    return undefined
  }
  if (tileOf('paths')) return 'Not on the road.'
  if (tool === 'plant' && !tileOf('soil')) return 'Till the ground first.'
  till(world, map, column, row)
  if (tool === 'plant') setTile(world, map, 'crops', column, row, SPROUT)
  return undefined
}

export function growCrops(world: World, map: number, { x, y }: Point): void {
  for (let row = Math.floor(y / TILE) - GROWING; row < y / TILE + GROWING; row++) {
    for (let column = Math.floor(x / TILE) - GROWING; column < x / TILE + GROWING; column++) {
      const crop = getTile(world, map, 'crops', column, row)
      if (crop && crop < RIPE) setTile(world, map, 'crops', column, row, crop + 1)
    }
  }
}
