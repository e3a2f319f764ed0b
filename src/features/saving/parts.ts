// The parts of a save that are not the objects', as JSON. They are a view of the records, and need no feature, so a save
// passes whole through a game that has not added, or no longer adds, what it belongs to.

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
    /** From version 4 on: the streaming layer of the levels that they belong to, where levels lie over each other. */
    depth?: string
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

export const noParts = (): Parts => ({ landscapes: [], scatters: [], tileMaps: [], stamps: [], paint: [], plants: [] })

/** A save has these from version 3 on, and only where they hold something. */
const LATER_PARTS = ['tileMaps', 'stamps', 'paint', 'plants'] as const

export const isLaterPart = (name: string): boolean => LATER_PARTS.some((later) => later === name)

/** The parts as a save has them. */
export const packParts = (parts: Parts): Partial<Parts> =>
  Object.fromEntries(Object.entries(parts).filter(([name, list]) => list.length > 0 || !isLaterPart(name)))

const repeats = (names: unknown[]): boolean => new Set(names).size < names.length

/** The oldest version that can hold them. */
export function versionFor(parts: Parts): number {
  const { landscapes, scatters } = parts
  if (LATER_PARTS.some((name) => parts[name].length > 0) || scatters.some(({ numbering }) => numbering)) return 3
  if (repeats(landscapes.map(({ kind }) => kind)) || repeats(scatters.map(({ name }) => name))) return 3
  return landscapes.length + scatters.length > 0 ? 2 : 1
}
