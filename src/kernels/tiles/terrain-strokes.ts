// Painting a terrain. Real sets lack many tiles, so the cells around a stroke are solved together: as few as possible
// change, and all neighbours that agreed still do.

import { type Grid, stepFrom } from './grid.js'
import type { Brush, Pattern, Terrain } from './terrains.js'
import { ACROSS, DOWN, differenceOf, NOTHING, nearestPattern, pickTile, wangIdOf } from './terrains.js'

/** A stroke changes cells this far out at the most, and tries so many choices at each distance. */
const MOST_MENDED = 5
const MOST_TRIES = 2000

interface Cell {
  readonly across: number
  readonly down: number
  readonly column: number
  readonly row: number
  readonly before: Pattern
  /** By side, clockwise from the top: the neighbour that it must agree with. */
  readonly neighbours: (number | undefined)[]
}

/** The three terrains along a side, in the order of the map's axes, as one number. */
function sideOf({ wangId }: Pattern, side: number): number {
  const [before, after] = [wangId[(side * 2 + 7) & 7], wangId[side * 2 + 1]]
  return side < 2 ? (before << 16) | (wangId[side * 2] << 8) | after : (after << 16) | (wangId[side * 2] << 8) | before
}

/** Drops the choices that no choice of a neighbour fits, from some cells on. Returns whether each cell has one left. */
function narrow(cells: readonly Cell[], choices: Pattern[][], changed: Set<number>): boolean {
  for (const at of changed) {
    changed.delete(at)
    for (const [side, other] of cells[at].neighbours.entries()) {
      if (other === undefined) continue
      const offered = new Set(choices[at].map((pattern) => sideOf(pattern, side)))
      const fitting = choices[other].filter((pattern) => offered.has(sideOf(pattern, side ^ 2)))
      if (fitting.length === 0) return false
      if (fitting.length < choices[other].length) changed.add(other)
      choices[other] = fitting
    }
  }
  return true
}

/** Settles the cells in their order, each with its first choice that leaves a way. */
function settle(cells: readonly Cell[], choices: Pattern[][], tries: { left: number }): Pattern[] | undefined {
  const at = choices.findIndex(({ length }) => length > 1)
  if (at < 0) return choices.map(([pattern]) => pattern)
  for (const pattern of choices[at]) {
    if (tries.left-- <= 0) return undefined
    const rest = choices.with(at, [pattern])
    const settled = narrow(cells, rest, new Set([at])) && settle(cells, rest, tries)
    if (settled) return settled
  }
  return undefined
}

const ringOf = ({ across, down }: Cell): number => Math.max(Math.abs(across), Math.abs(down))

export interface Canvas {
  readonly grid: Grid
  /** Undefined for a cell to leave alone. */
  gidAt(column: number, row: number): number | undefined
}

/** The cells of a brush's set around one, the furthest first and that one last. */
function cellsAround({ grid, gidAt }: Canvas, brush: Brush, column: number, row: number, rings: number): Cell[] {
  const cells: Cell[] = []
  for (let down = -rings; down <= rings; down++) {
    for (let across = -rings; across <= rings; across++) {
      const { x, y } = stepFrom(grid, column, row, across, down, { x: 0, y: 0 })
      const gid = gidAt(x, y)
      // A set without tiles that border on nothing does not spread over empty cells.
      const own = gid === 0 && brush.bordersNothing ? NOTHING : wangIdOf(brush, gid)
      const wangId = own ?? (across === 0 && down === 0 ? NOTHING : undefined)
      if (wangId) cells.push({ across, down, column: x, row: y, before: { wangId, tiles: [] }, neighbours: [] })
    }
  }
  cells.sort((a, b) => ringOf(b) - ringOf(a))
  const places = new Map(cells.map(({ across, down }, at) => [`${across},${down}`, at]))
  for (const cell of cells) {
    for (let side = 0; side < 4; side++) {
      const at = places.get(`${cell.across + ACROSS[side * 2]},${cell.down + DOWN[side * 2]}`)
      if (at === undefined) continue
      const agreed = sideOf(cell.before, side) === sideOf(cells[at].before, side ^ 2)
      if (agreed || ringOf(cell) === 0 || ringOf(cells[at]) === 0) cell.neighbours[side] = at
    }
  }
  return cells
}

/** Where no tiles fit: each cell beside the stroke gets the one that is nearest to what it needs. */
function roughly(brush: Brush, cell: Cell, middle: Pattern): Pattern {
  if (ringOf(cell) !== 1) return ringOf(cell) === 0 ? middle : cell.before
  const wanted = [...cell.before.wangId]
  for (const i of brush.used) {
    const [across, down] = [cell.across * 2 + ACROSS[i], cell.down * 2 + DOWN[i]]
    const shared = ACROSS.findIndex((one, k) => one === across && DOWN[k] === down)
    if (shared >= 0) wanted[i] = middle.wangId[shared]
  }
  return nearestPattern(brush, wanted)
}

/** Gives a whole cell one terrain. Returns each column, row and gid to set, and whether that leaves a seam. */
export function paintTerrain(
  canvas: Canvas,
  { brush, colour }: Terrain,
  column: number,
  row: number,
): { strokes: number[][]; hasSeam: boolean } {
  const whole = NOTHING.map((_, i) => (brush.used.includes(i) ? colour : 0))
  const middle = colour === 0 ? { wangId: NOTHING, tiles: [] } : nearestPattern(brush, whole)
  const strokesOf = (cells: Cell[], patterns: Pattern[]): number[][] =>
    cells.flatMap((cell, at) =>
      differenceOf(brush, cell.before.wangId, patterns[at].wangId) === 0
        ? []
        : [[cell.column, cell.row, pickTile(patterns[at], cell.column, cell.row)]],
    )
  const choicesOf = (cell: Cell, reach: number): Pattern[] => {
    if (ringOf(cell) === 0 || ringOf(cell) > reach) return [ringOf(cell) === 0 ? middle : cell.before]
    const others = [...brush.patterns.values()].map((pattern) => ({
      pattern,
      cost: differenceOf(brush, cell.before.wangId, pattern.wangId),
    }))
    const sorted = others.filter(({ cost }) => cost > 0).sort((a, b) => a.cost - b.cost)
    return [cell.before, ...sorted.map(({ pattern }) => pattern)]
  }
  if (colour === 0 && !brush.bordersNothing) return { strokes: [[column, row, 0]], hasSeam: false }
  for (let reach = 1; reach <= MOST_MENDED; reach++) {
    const cells = cellsAround(canvas, brush, column, row, reach + 1)
    const choices = cells.map((cell) => choicesOf(cell, reach))
    const patterns = narrow(cells, choices, new Set(cells.keys())) && settle(cells, choices, { left: MOST_TRIES })
    if (patterns) return { strokes: strokesOf(cells, patterns), hasSeam: false }
  }
  const cells = cellsAround(canvas, brush, column, row, 1)
  return {
    strokes: strokesOf(
      cells,
      cells.map((cell) => roughly(brush, cell, middle)),
    ),
    hasSeam: true,
  }
}
