// What the server and the page both add.
import { createWorld } from 'bitecs'
import { addTileMap, attachNearlands } from 'nearlands'
import { readTiled, type TiledOptions } from 'nearlands/formats'

export const Position = { x: [] as number[], y: [] as number[] }
export const Player = { id: [] as number[] }
export const world = attachNearlands(createWorld(), { position: Position })

export const TILE = 48
/** A page sends one byte, which has a bit for each of these keys that is down. */
export const KEYS = ['ArrowLeft', 'ArrowRight', 'ArrowUp', 'ArrowDown', 'Space', 'KeyB']

const wave = (x: number, y: number): number => Math.sin(x / 3 + Math.sin(y / 5) * 2) * Math.sin(y / 4 + Math.sin(x / 7))
const generate = {
  grass: () => 123,
  meadow: (x: number, y: number) => (wave(y, x) > 0.3 ? 'meadow' : 0),
  water: (x: number, y: number) => (wave(x, y) > 0.7 ? 'water' : 0),
}

export async function addMeadow(folder: string, read?: TiledOptions['read']): Promise<number> {
  const file = await readTiled(`${folder}/village/map/meadow.tmj`, { read })
  return addTileMap(world, file, { generate, walls: ['water'], blockers: ['wall'] })
}
