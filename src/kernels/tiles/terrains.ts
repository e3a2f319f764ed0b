// Tiled's terrain sets. A tile's Wang id has a terrain for each of its edges and corners, and neighbours agree on those that they share.

import { FLIP_ACROSS, FLIP_DIAGONAL, FLIP_DOWN, GID_BITS } from './pictures.js'
import type { TerrainSet, TiledTileset } from './types.js'

/** One Wang id, and the tiles that may be chosen for it. Without any, it is the empty cell. */
export interface Pattern {
  readonly wangId: readonly number[]
  readonly tiles: { gid: number; probability: number }[]
}

/** A set, with its tiles as the gids of one map. */
export interface Brush {
  readonly set: TerrainSet
  readonly wangIds: Map<number, number[]>
  /** The indices of a Wang id that the set uses. The others are 0 here. */
  readonly used: readonly number[]
  /** By `keyOfWangId`. */
  readonly patterns: Map<string, Pattern>
  /** Some tile borders on nothing, so an empty cell is one of its patterns. */
  readonly bordersNothing: boolean
  /** Between each two terrains: how many transitions lead from one to the other. */
  readonly distances: number[][]
  readonly nearest: Map<string, Pattern>
}

export interface Terrain {
  readonly brush: Brush
  /** From 1. */
  readonly colour: number
}

/** By the index in a Wang id: the side of a cell on which that edge or corner lies. */
export const ACROSS = [0, 1, 1, 1, 0, -1, -1, -1]
export const DOWN = [-1, -1, 0, 1, 1, 1, 0, -1]
export const FAR = 300
export const NOTHING = [0, 0, 0, 0, 0, 0, 0, 0]
const USED = { edge: [0, 2, 4, 6], corner: [1, 3, 5, 7], mixed: [0, 1, 2, 3, 4, 5, 6, 7] }
const terrainsByTilesets = new WeakMap<readonly TiledTileset[], Map<string, Terrain[]>>()

export const keyOfWangId = (wangId: readonly number[]): string => String.fromCharCode(...wangId)

export function flipWangId(wangId: number[], flips: number): number[] {
  const mirror = (ids: number[], flag: number, axis: number): number[] =>
    flips & flag ? ids.map((_, i) => ids[(axis - i) & 7]) : ids
  return mirror(mirror(mirror(wangId, FLIP_DIAGONAL, 6), FLIP_ACROSS, 0), FLIP_DOWN, 4)
}

/** A map's author may flip a tile that the set would not. Undefined for a tile of no or another set. */
export function wangIdOf({ wangIds }: Brush, gid: number | undefined): number[] | undefined {
  const plain = gid ? wangIds.get(gid & GID_BITS) : undefined
  return plain && flipWangId(plain, gid as number)
}

function distancesOf(count: number, patterns: Iterable<Pattern>, used: readonly number[]): number[][] {
  const colours = Array.from({ length: count + 1 }, (_, colour) => colour)
  const distances = colours.map((from) => colours.map((to): number => (from === to ? 0 : FAR)))
  for (const { wangId } of patterns)
    for (const i of used) for (const j of used) distances[wangId[i]][wangId[j]] = +(wangId[i] !== wangId[j])
  for (const by of colours)
    for (const row of distances) for (const to of colours) row[to] = Math.min(row[to], row[by] + distances[by][to])
  return distances
}

function createBrush(set: TerrainSet, firstGid: number): Brush {
  const used = USED[set.type]
  const wangIds = new Map<number, number[]>()
  const patterns = new Map<string, Pattern>()
  for (const { id, flips, probability, wangId: given } of set.tiles) {
    const wangId = given.map((colour, i) => (used.includes(i) ? colour : 0))
    const pattern = patterns.get(keyOfWangId(wangId)) ?? { wangId, tiles: [] }
    if (flips === 0) wangIds.set(firstGid + id, wangId)
    // Tiled never chooses such a tile by itself.
    if (probability === 0) continue
    pattern.tiles.push({ gid: ((firstGid + id) | flips) >>> 0, probability })
    patterns.set(keyOfWangId(wangId), pattern)
  }
  const bordersNothing = [...patterns.values()].some(({ wangId }) => used.some((i) => wangId[i] === 0))
  if (bordersNothing || patterns.size === 0) patterns.set(keyOfWangId(NOTHING), { wangId: NOTHING, tiles: [] })
  const distances = distancesOf(set.terrains.length, patterns.values(), used)
  return { set, wangIds, used, patterns, bordersNothing, distances, nearest: new Map() }
}

/** By name. Several sets may have a terrain of one name, so each is also there as "set/name" and "tileset/set/name". */
export function terrainsOf(tilesets: readonly TiledTileset[]): Map<string, Terrain[]> {
  const known = terrainsByTilesets.get(tilesets)
  if (known) return known
  const terrains = new Map<string, Terrain[]>()
  for (const tileset of tilesets) {
    for (const set of tileset.terrainSets ?? []) {
      const brush = createBrush(set, tileset.firstGid)
      for (const [i, own] of set.terrains.entries())
        for (const name of [own, `${set.name}/${own}`, `${tileset.name}/${set.name}/${own}`])
          terrains.set(name, [...(terrains.get(name) ?? []), { brush, colour: i + 1 }])
    }
  }
  terrainsByTilesets.set(tilesets, terrains)
  return terrains
}

/** No terrain, in the set that a tile belongs to. A tile of no set is simply cleared. */
export function eraserOf(tilesets: readonly TiledTileset[], gid: number | undefined): Terrain[] | 0 {
  const own = [...terrainsOf(tilesets).values()].flat().find(({ brush }) => wangIdOf(brush, gid))
  return own ? [{ brush: own.brush, colour: 0 }] : 0
}

/** How many transitions lie between two Wang ids. */
export function differenceOf({ used, distances }: Brush, a: readonly number[], b: readonly number[]): number {
  let sum = 0
  for (const i of used) sum += distances[a[i]][b[i]]
  return sum
}

export function nearestPattern(brush: Brush, wanted: readonly number[]): Pattern {
  const key = keyOfWangId(wanted)
  const known = brush.patterns.get(key) ?? brush.nearest.get(key)
  if (known) return known
  const nearest = [...brush.patterns.values()].reduce((best, other) =>
    differenceOf(brush, wanted, other.wangId) < differenceOf(brush, wanted, best.wangId) ? other : best,
  )
  brush.nearest.set(key, nearest)
  return nearest
}

/** One of a pattern's tiles by their probabilities, and always the same for a cell. */
export function pickTile({ tiles }: Pattern, column: number, row: number): number {
  let hash = Math.imul(column, 0x9e3779b1) ^ Math.imul(row, 0x85ebca6b)
  hash = Math.imul(hash ^ (hash >>> 16), 0x7feb352d)
  hash = Math.imul(hash ^ (hash >>> 15), 0x846ca68b)
  let total = 0
  for (const { probability } of tiles) total += probability
  let left = (((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32) * total
  for (const { gid, probability } of tiles) {
    left -= probability
    if (left < 0) return gid
  }
  return tiles[0]?.gid ?? 0
}
