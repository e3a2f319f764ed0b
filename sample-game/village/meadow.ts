// What lies beyond the map, without end.
import type { World } from 'bitecs'
import { type AddTileMapOptions, addGrid, defineKind, type GridCell, type ObjectInput, type Point } from 'nearlands'
import type { TileMap } from 'nearlands/formats'
import { createNoise2D } from 'simplex-noise'
import { randomFrom } from '../maths.js'
import { TILE } from './components.js'

type Model = TileMap['objects'][number]

/** The map's size in cells, and the first gids of its grass and its flowers. */
const [COLUMNS, ROWS] = [80, 56]
const [GRASS, FLOWERS] = [121, 126]
const TREES = ['oak', 'maple', 'cherry', 'apple-tree', 'birch', 'pine', 'bush', 'rose-bush', 'rock']
/** The wilds come in squares of this many cells. */
const SQUARE = 6
const noise = createNoise2D(randomFrom(5))

/** How many cells outside the map. */
const beyond = (column: number, row: number): number => Math.max(-column, -row, column - COLUMNS + 1, row - ROWS + 1)

/** The river comes into the map at column 44.5, from a pond to the north. In cells from their water. */
const fromSpring = (column: number, row: number): number =>
  Math.min(Math.hypot(column - 44.5, Math.min(row + 5, 0)), Math.hypot(column - 45, (row + 6) * 1.3) - 2.6)

export const generate: AddTileMapOptions['generate'] = {
  grass: (column, row) => GRASS + Math.floor(randomFrom(column, row)() * 5),
  // The map's rim is all of this darker grass, which frays out beyond it.
  meadow(column, row) {
    const out = Math.max(-column, -row, column - COLUMNS, row - ROWS)
    return out >= 0 && noise(column / 8, row / 8) > Math.min(out * 0.3 - 1.1, 0.2) ? 'meadow' : 0
  },
  water: (column, row) => (row <= 0 && fromSpring(column, row) < 1 ? 'water' : 0),
  plants(column, row) {
    const random = randomFrom(column, row, 1)
    return beyond(column, row) > 0 &&
      fromSpring(column, row) > 3 &&
      random() < 0.1 + noise(column / 6, row / 6 + 9) * 0.25
      ? FLOWERS + Math.floor(random() * 8)
      : 0
  },
}

/** The map's own water has walls drawn round it. These are the spring's. */
export function wallsOfSpring(): ObjectInput[] {
  const walls: ObjectInput[] = []
  for (let row = -12; row <= 0; row++) {
    for (let column = 38; column <= 52; column++) {
      if (fromSpring(column, row) < 1) walls.push({ kind: 'wall', x: column * TILE, y: row * TILE, size: TILE })
    }
  }
  return walls
}

/** The map's first object with a picture, by the name of its file. */
export function modelOf({ objects }: TileMap, name: string): Model {
  const model = objects.find(({ data }) => data.tile?.image?.endsWith(`/${name}.svg`))
  if (!model) throw new Error(`the map has no ${name}`)
  return model
}

/** An object like one of the map's, with its feet at a place. */
export function copyOf({ kind, size, x, y, data }: Model, anchor: Point): ObjectInput {
  const place = { x: anchor.x + x - data.anchor.x, y: anchor.y + y - data.anchor.y }
  return { kind, size, ...place, data: { ...data, name: '', anchor } }
}

function hasTree(column: number, row: number, chance: number): boolean {
  const isApart = column % 3 === 0 && row % 2 === 0 && beyond(column, row) > 3 && fromSpring(column, row) > 3
  return isApart && chance < noise(column / 22 + 40, row / 22) * 0.6 + 0.06
}

/** Trees are objects like the village's, so they have shadows and fade before the player. Some squares have a stray hen. */
export function addWilds(world: World, map: TileMap): void {
  const trees = TREES.map((name) => modelOf(map, name))
  const hen = modelOf(map, 'hen')
  defineKind<undefined, GridCell>(world, 'meadow', {
    spawn() {},
    contents(_, { data: square }) {
      const objects: ObjectInput[] = []
      for (let row = square.row * SQUARE; row < (square.row + 1) * SQUARE; row++) {
        for (let column = square.column * SQUARE; column < (square.column + 1) * SQUARE; column++) {
          const random = randomFrom(column, row, 2)
          const foot = { x: (column + 0.5) * TILE, y: (row + 0.9) * TILE }
          const isOpen = column % 3 === 1 && beyond(column, row) > 4 && fromSpring(column, row) > 4
          if (hasTree(column, row, random())) {
            const tree = trees[Math.floor(random() * trees.length)]
            // Anywhere in its cell, so that the trees stand in no rows.
            objects.push(copyOf(tree, { x: (column + random()) * TILE, y: (row + random()) * TILE }))
          } else if (isOpen && random() < 0.008) objects.push({ ...copyOf(hen, foot), key: `stray ${column},${row}` })
        }
      }
      return objects
    },
  })
  addGrid(world, { kind: 'meadow', cellSize: SQUARE * TILE })
}

export const isInMeadow = ({ x, y }: Point): boolean => beyond(Math.floor(x / TILE), Math.floor(y / TILE)) > 0
