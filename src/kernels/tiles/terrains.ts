// Choosing the tiles of Tiled's terrains, so that neighbours agree on the corners and edges that they share.
import { type Grid, stepFrom } from './grid.js'
import type { TerrainSet, TiledTileset } from './types.js'

/** A set, with its tiles as the gids of one map. */
export interface Brush {
  readonly set: TerrainSet
  readonly gids: number[]
  readonly wangIds: Map<number, number[]>
  /** A bit for each index of a Wang id that the set uses. */
  readonly mask: number
  /** Between each two terrains: how many transitions lead from one to the other. */
  readonly distances: number[][]
  readonly choices: Map<string, Choice>
}

export interface Terrain {
  readonly brush: Brush
  /** From 1. */
  readonly colour: number
}

/** The tiles that fit a wish best, by their places in the set. */
interface Choice {
  readonly tiles: number[]
  readonly exact: boolean
}

/** By the index in a Wang id: the side of a cell on which that edge or corner lies. */
const ACROSS = [0, 1, 1, 1, 0, -1, -1, -1]
const DOWN = [-1, -1, 0, 1, 1, 1, 0, -1]
const MASKS = { edge: 0x55, corner: 0xaa, mixed: 0xff }
const FAR = 300
/** A stroke mends transitions this many cells out. */
const MOST_MENDED = 4
const NOTHING = [0, 0, 0, 0, 0, 0, 0, 0]
const terrainsByTilesets = new WeakMap<readonly TiledTileset[], Map<string, Terrain[]>>()

function createBrush(set: TerrainSet, firstGid: number): Brush {
  const mask = MASKS[set.type]
  const colours = [0, ...set.terrains.map((_, i) => i + 1)]
  const distances = colours.map((from) => colours.map((to): number => (from === to ? 0 : FAR)))
  for (const { wangId } of set.tiles) {
    const used = wangId.filter((_, i) => (mask >> i) & 1)
    for (const from of used) for (const to of used) distances[from][to] = +(from !== to)
  }
  for (const by of colours)
    for (const row of distances) for (const to of colours) row[to] = Math.min(row[to], row[by] + distances[by][to])
  const gids = set.tiles.map(({ id, flips }) => ((firstGid + id) | flips) >>> 0)
  const wangIds = new Map(gids.map((gid, i) => [gid, set.tiles[i].wangId]))
  return { set, gids, wangIds, mask, distances, choices: new Map() }
}

/** By name. Several sets may have a terrain of one name. */
export function terrainsOf(tilesets: readonly TiledTileset[]): Map<string, Terrain[]> {
  const known = terrainsByTilesets.get(tilesets)
  if (known) return known
  const terrains = new Map<string, Terrain[]>()
  for (const { terrainSets = [], firstGid } of tilesets)
    for (const brush of terrainSets.map((set) => createBrush(set, firstGid)))
      brush.set.terrains.forEach((name, i) => {
        terrains.set(name, [...(terrains.get(name) ?? []), { brush, colour: i + 1 }])
      })
  terrainsByTilesets.set(tilesets, terrains)
  return terrains
}

/** No terrain, in the set that a tile belongs to. A tile of no set is simply cleared. */
export function eraserOf(tilesets: readonly TiledTileset[], gid: number | undefined): Terrain[] | 0 {
  const own = [...terrainsOf(tilesets).values()].flat().find(({ brush }) => brush.wangIds.has(gid as number))
  return own ? [{ brush: own.brush, colour: 0 }] : 0
}

/** `fixed` has a bit for each index that a neighbour has settled. Any other may give way. */
function choiceFor(brush: Brush, wanted: readonly number[], fixed: number): Choice {
  const key = String.fromCharCode(fixed, ...wanted)
  const known = brush.choices.get(key)
  if (known) return known
  const { set, mask, distances } = brush
  const penalties = set.tiles.map(({ wangId }) =>
    wanted.reduce(
      (sum, colour, i) => sum + ((mask >> i) & 1) * distances[colour][wangId[i]] * ((fixed >> i) & 1 ? FAR * 8 : 1),
      0,
    ),
  )
  const least = penalties.reduce((a, b) => Math.min(a, b))
  const choice = { tiles: [...penalties.keys()].filter((i) => penalties[i] === least), exact: least === 0 }
  brush.choices.set(key, choice)
  return choice
}

function pick({ set, gids }: Brush, { tiles }: Choice, column: number, row: number): number {
  let hash = Math.imul(column, 0x9e3779b1) ^ Math.imul(row, 0x85ebca6b)
  hash = Math.imul(hash ^ (hash >>> 16), 0x7feb352d)
  hash = Math.imul(hash ^ (hash >>> 15), 0x846ca68b)
  let total = 0
  for (const tile of tiles) total += set.tiles[tile].probability
  let left = (((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32) * total
  for (const tile of tiles) {
    left -= set.tiles[tile].probability
    if (left < 0) return gids[tile]
  }
  return gids[tiles[0]]
}

/** What `generate` gave for a cell: a gid, or the terrains of a name. */
export type Generated = number | Terrain[]

/** `at` gives what was generated some steps from the cell. */
export function generatedTile(at: (across: number, down: number) => Generated, column: number, row: number): number {
  const own = at(0, 0)
  if (typeof own === 'number' && own !== 0) return own
  const named = [own, at(1, 0), at(1, 1), at(0, 1)].filter((one) => typeof one !== 'number')
  if (named.length === 0) return 0
  const isShared = ({ brush }: Terrain): boolean => named.every((one) => one.some((other) => other.brush === brush))
  const { brush, colour } = named[0].find(isShared) ?? named[0][0]
  const colourAt = (across: number, down: number): number => {
    const one = at(across, down)
    if (typeof one !== 'number') return one.find((other) => other.brush === brush)?.colour ?? 0
    return one && (brush.wangIds.get(one)?.[7] ?? (brush.set.type === 'edge' ? 0 : colour))
  }
  const wanted = [...NOTHING]
  if (brush.set.type === 'edge') {
    if (own === 0) return 0
    for (let i = 0; i < 8; i += 2) wanted[i] = Math.min(colour, colourAt(ACROSS[i], DOWN[i]))
  } else {
    for (let i = 1; i < 8; i += 2) wanted[i] = colourAt(+(ACROSS[i] > 0), +(DOWN[i] > 0))
    if (brush.set.type === 'mixed')
      for (let i = 0; i < 8; i += 2) wanted[i] = Math.min(wanted[(i + 7) & 7], wanted[i + 1])
  }
  const choice = choiceFor(brush, wanted, brush.mask)
  return own === 0 && !choice.exact ? 0 : pick(brush, choice, column, row)
}

/**
 * Gives a whole cell one terrain, and returns each column, row and gid to set. Where no tile joins it to a neighbour's
 * terrain, the neighbour gives way and is mended in its turn. `gidAt` gives undefined for a cell to leave alone.
 */
export function paintTerrain(
  grid: Grid,
  { brush, colour }: Terrain,
  column: number,
  row: number,
  gidAt: (column: number, row: number) => number | undefined,
): number[][] {
  const used = [...NOTHING.keys()].filter((i) => (brush.mask >> i) & 1)
  const pointOf = (across: number, down: number, i: number): number =>
    (across * 2 + ACROSS[i]) * 64 + down * 2 + DOWN[i]
  const settled = new Map(used.map((i) => [pointOf(0, 0, i), colour]))
  const [queue, queued] = [[[0, 0]], new Set([0])]
  const strokes: number[][] = []
  for (const [across, down] of queue) {
    const { x, y } = stepFrom(grid, column, row, across, down, { x: 0, y: 0 })
    const isCentre = across === 0 && down === 0
    const gid = gidAt(x, y)
    const before = gid === 0 ? NOTHING : brush.wangIds.get(gid as number)
    if (!before && !isCentre) continue
    const wanted = [...(before ?? NOTHING)]
    let fixed = 0
    for (const i of used) {
      wanted[i] = settled.get(pointOf(across, down, i)) ?? wanted[i]
      fixed |= +settled.has(pointOf(across, down, i)) << i
    }
    let after = wanted
    if (!before || used.some((i) => wanted[i] !== before[i])) {
      const choice = choiceFor(brush, wanted, fixed)
      // A set without tiles that border on nothing does not spread over empty cells.
      if (gid === 0 && !choice.exact && !isCentre) continue
      const chosen = used.some((i) => wanted[i] > 0) ? pick(brush, choice, x, y) : 0
      strokes.push([x, y, chosen])
      after = brush.wangIds.get(chosen) ?? wanted
    }
    // The cells beside it are mended before those at its corners.
    for (const i of used.toSorted((a, b) => (a & 1) - (b & 1))) {
      if (!((fixed >> i) & 1)) settled.set(pointOf(across, down, i), after[i])
      if (!isCentre && after[i] === before?.[i]) continue
      for (const [stepX, stepY] of [
        [ACROSS[i], 0],
        [0, DOWN[i]],
        [ACROSS[i], DOWN[i]],
      ]) {
        const next = [across + stepX, down + stepY]
        if (Math.max(...next.map(Math.abs)) <= MOST_MENDED && queued.size < queued.add(next[0] * 64 + next[1]).size)
          queue.push(next)
      }
    }
  }
  return strokes
}
