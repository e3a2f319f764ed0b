// The world, and what a player's input does to it. The server and the page both run this.
import { createWorld, query } from 'bitecs'
import { str } from 'bitecs/serialization'
import * as lands from 'nearlands'
import { readTiled, type TiledOptions } from 'nearlands/formats'

export const Position = { x: [] as number[], y: [] as number[] }
export const Farmer = { name: str([]), hue: [] as number[], tilled: [] as number[] }
export const Facing = { x: [] as number[], y: [] as number[] }
export const Goose = {}
export const components = { Position, Farmer, Facing, Goose }
export const world = lands.attachNearlands(createWorld(), { position: Position })

export const TILE = 48
export const SIZE = 28
/** In pixels a tick. */
const STEP = 10

export interface Input {
  x: number
  y: number
  till: boolean
  build: boolean
  pull: boolean
}

function wave(x: number, y: number): number {
  return Math.sin(x / 3 + Math.sin(y / 5) * 2) * Math.sin(y / 4 + Math.sin(x / 7))
}

let meadow = 0

export async function addMeadow(folder: string, read?: TiledOptions['read']): Promise<number> {
  const file = await readTiled(`${folder}/village/map/meadow.tmj`, { read })
  meadow = lands.addTileMap(world, file, {
    generate: {
      grass: () => 123,
      meadow: (x, y) => (wave(y, x) > 0.3 ? 'meadow' : 0),
      water: (x, y) => (wave(x, y) > 0.7 ? 'water' : 0),
    },
    walls: ['water'],
    blockers: ['wall'],
  })
  return meadow
}

function till(player: number, column: number, row: number): void {
  const before = lands.getTile(world, meadow, 'soil', column, row)
  lands.setTile(world, meadow, 'soil', column, row, 'soil')
  if (lands.getTile(world, meadow, 'soil', column, row) !== before) Farmer.tilled[player]++
}

const keyOfWall = (column: number, row: number): string => `wall ${column},${row}`

/** Builds a wall where nobody stands. */
function build(column: number, row: number): void {
  const middle = { x: (column + 0.5) * TILE, y: (row + 0.5) * TILE }
  for (const eid of [...query(world, [Farmer]), ...query(world, [Goose])]) {
    const gap = Math.max(Math.abs(Position.x[eid] - middle.x), Math.abs(Position.y[eid] - middle.y))
    if (gap < (TILE + SIZE) / 2) return
  }
  if (lands.isBlocked(world, meadow, middle)) return
  lands.addObjects(world, [{ key: keyOfWall(column, row), kind: 'wall', ...middle, size: TILE, persistent: true }])
}

/** An input comes from a page, so it may be anything. */
function wayOf(value: unknown): number {
  return value === 1 || value === -1 ? value : 0
}

// #region step
export function step(player: number, given: unknown, { replay }: { replay: boolean }): void {
  const input = (given ?? {}) as Partial<Input>
  const x = wayOf(input.x)
  const y = wayOf(input.y)
  if (x !== 0 || y !== 0) {
    const length = STEP / Math.sqrt(x * x + y * y)
    lands.moveAndSlide(world, meadow, player, { x: x * length, y: y * length }, { size: SIZE })
    Facing.x[player] = x
    Facing.y[player] = x === 0 ? y : 0
  }

  // What an input has changed in the world is still there when a page runs it again.
  if (replay) return
  if (input.till) till(player, Math.floor(Position.x[player] / TILE), Math.floor(Position.y[player] / TILE))
  const reach = TILE + SIZE / 2
  const column = Math.floor((Position.x[player] + Facing.x[player] * reach) / TILE)
  const row = Math.floor((Position.y[player] + Facing.y[player] * reach) / TILE)
  if (input.build) build(column, row)
  if (input.pull) lands.removeObject(world, keyOfWall(column, row))
}
// #endregion
