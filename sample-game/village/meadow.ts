// What lies beyond the map, without end.
import type { AddTileMapOptions } from 'nearlands'
import { createNoise2D } from 'simplex-noise'
import { randomFrom } from '../maths.js'

/** The map's size in cells, and the first gids of its grass, its flowers and its trees. */
const [COLUMNS, ROWS] = [80, 56]
const [GRASS, FLOWERS, TREES] = [121, 126, 161]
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
  wilds(column, row) {
    const random = randomFrom(column, row, 2)
    const apart = column % 3 === 0 && row % 2 === 0 && beyond(column, row) > 3 && fromSpring(column, row) > 3
    return apart && random() < noise(column / 22 + 40, row / 22) * 0.6 + 0.06 ? TREES + Math.floor(random() * 9) : 0
  },
}
