// The parts of a save that are not the objects'. What no feature has taken lies here as JSON, so that a save passes whole
// through a game that has not added, or no longer adds, what it belongs to.

import type { Rectangle } from '../kernels/spatial/rectangle.js'
import type { Change } from './changes.js'
import { type Context, reportOnce } from './context.js'
import { defineFeature, use } from './features.js'

/** Edits of one landscape, on one grid. From version 3 on a kind may have several, and later ones lie over earlier ones. */
export interface SavedLandscape {
  kind: string
  spacing: number
  /** Where the sample 0, 0 lies on the ground. */
  origin: [number, number]
  /** Each is a column, a row, and what was added to the heights from there on along that row. Null is a hole. */
  runs: (number | null)[][]
}

/** What the game removed from one scatter. From version 3 on a name may have one for each density and seed. */
export interface SavedScatter {
  name: string
  /** Each is a cell's column and row, and the numbers of its removed instances. */
  removed: number[][]
  /** From version 3 on: what those numbers depend on. `origin` is the corner of cell 0, 0, and `side` a cell's width. */
  numbering?: { density: number; seed: number; side: number; origin: [number, number] }
}

/** The tiles that the game set in one map. */
export interface SavedTileMap {
  name: string
  layers: {
    name: string
    /** Each is a tileset's name, an id in it and the four bits of its flips; or null, an IntGrid value or 0, and 0. */
    tiles: (string | number | null)[][]
    /** Which cells have which of those, packed. */
    cells: string
  }[]
}

/** A persistent stamp, with the options of `addStamp`. */
export interface SavedStamp {
  /** The landscape's kind. */
  landscape: string
  key?: string | number
  /** Both ground coordinates and the height of each point. */
  points: number[]
  width: number
  falloff: number
  closed: boolean
  heights: 'level' | 'lower' | 'raise' | 'keep'
  clear: string[] | true
  paint: Record<string, number[]>
}

/** What `addPlant` added to one scatter. */
export interface SavedPlants {
  name: string
  /** Each is both ground coordinates, a height, a scale and a turn. */
  added: number[][]
}

export interface Parts {
  landscapes: SavedLandscape[]
  scatters: SavedScatter[]
  tileMaps: SavedTileMap[]
  stamps: SavedStamp[]
  /** Each channel of a ground texture is edited as heights are. Its kind is the texture's name, a slash and r, g, b or a. */
  paint: SavedLandscape[]
  plants: SavedPlants[]
}

/** Names a piece among its holder's: a tile layer or a channel, a column and a row. */
export type PieceKey = readonly [string, number, number]

/** The differences of one small area. One without an area concerns every place, and never changes. */
export interface Piece {
  readonly at: PieceKey
  readonly area?: Rectangle
  write(parts: Parts): void
}

/** The differences of one landscape, ground texture, scatter or tile map, or one landscape's stamps, piece by piece. */
export interface Holder {
  /** With `name`, it finds the same holder in another world. With `eid`, it is what `observeChanges` tells of. */
  readonly type: Change['type'] | 'stamps'
  readonly name: string
  readonly eid: number
  /** It is another value after a change that `observeChanges` does not tell of. */
  readonly state: unknown
  pieces(): Piece[]
  /** Leaves in one piece what the parts hold, and nothing else. */
  replace(at: PieceKey, parts: Parts): void
}

/** A feature that holds differences. */
export interface Keeper {
  /** Adds its own to the parts, as new JSON. */
  write(parts: Parts): void
  /** Takes out of the parts what is its own, and lays that over what it holds. */
  take(parts: Parts): void
  holders(): Holder[]
}

export const noParts = (): Parts => ({ landscapes: [], scatters: [], tileMaps: [], stamps: [], paint: [], plants: [] })

/** A save has these from version 3 on, and only where they hold something. */
const LATER_PARTS = ['tileMaps', 'stamps', 'paint', 'plants'] as const

export const isLaterPart = (name: string): boolean => LATER_PARTS.some((later) => later === name)

/** The parts as a save has them. */
export const packParts = (parts: Parts): Partial<Parts> =>
  Object.fromEntries(Object.entries(parts).filter(([name, list]) => list.length > 0 || !isLaterPart(name)))

function addParts(to: Parts, from: Parts): void {
  for (const name of Object.keys(to) as (keyof Parts)[]) for (const entry of from[name]) to[name].push(entry as never)
}

export const keeping = /* @__PURE__ */ defineFeature(() => ({
  parts: noParts(),
  keepers: [] as Keeper[],
}))

/** Hands parts to the features that they belong to. The rest waits. */
export function takeParts(context: Context, parts: Parts): void {
  const kept = use(context, keeping)
  addParts(kept.parts, parts)
  for (const keeper of kept.keepers) keeper.take(kept.parts)
}

/** Reports what of a save does not fit, once for each world. */
export function reportUnfit(context: Context, problem: string): void {
  reportOnce(context, 'save', problem)
}

/** Of equal entries the last stays, so that loading a save twice does not double it. */
export function withoutRepeats<Entry>(entries: Entry[]): Entry[] {
  const texts = entries.map((entry) => JSON.stringify(entry))
  return entries.filter((_, i) => texts.lastIndexOf(texts[i]) === i)
}

/** Removes from a list, and returns, the entries that fit. */
export function takeFrom<Entry>(list: Entry[], fits: (entry: Entry) => boolean): Entry[] {
  const taken = list.filter(fits)
  const left = list.filter((entry) => !fits(entry))
  list.length = 0
  for (const entry of left) list.push(entry)
  return taken
}

const repeats = (names: unknown[]): boolean => new Set(names).size < names.length

/** The oldest version that can hold them. */
export function versionFor(parts: Parts): number {
  const { landscapes, scatters } = parts
  if (LATER_PARTS.some((name) => parts[name].length > 0) || scatters.some(({ numbering }) => numbering)) return 3
  if (repeats(landscapes.map(({ kind }) => kind)) || repeats(scatters.map(({ name }) => name))) return 3
  return landscapes.length + scatters.length > 0 ? 2 : 1
}
