// Generating a terrain. Each cell must follow from its surroundings alone, so where the set lacks a tile, the corners and
// edges there give way towards the terrain that borders on most, for a fixed number of rounds.

import type { Brush, Terrain } from './terrains.js'
import { ACROSS, DOWN, FAR, keyOfWangId, NOTHING, nearestPattern, type Pattern, wangIdOf } from './terrains.js'

/** What `generate` gave for a cell: a gid, or the terrains of a name. */
export type Generated = number | Terrain[]

/** A gap in the set can pass on by one cell in each round. */
const ROUNDS = 6

interface Rules {
  readonly rounds: number
  /** By terrain: the next on the way to the hub, and how far that is. */
  readonly parents: number[]
  readonly depths: number[]
  /** By a Wang id that has no tile: the one that it gives way to, if any. */
  readonly repairs: Map<string, readonly number[] | undefined>
}

const rulesByBrush = new WeakMap<Brush, Rules>()

function rulesOf(brush: Brush): Rules {
  const known = rulesByBrush.get(brush)
  if (known) return known
  const { distances, patterns, used } = brush
  const colours = [...distances.keys()]
  const tilesWith = (colour: number): number =>
    [...patterns.values()].filter(({ wangId }) => used.some((i) => wangId[i] === colour)).length
  const present = colours.filter((colour) => tilesWith(colour) > 0)
  const isWhole = (colour: number): boolean =>
    patterns.has(keyOfWangId(NOTHING.map((_, i) => (used.includes(i) ? colour : 0))))
  const spread = (colour: number): number =>
    distances[colour].reduce((sum, distance) => sum + distance) + (isWhole(colour) ? 0 : FAR)
  const [hub] = present.toSorted((a, b) => spread(a) - spread(b) || a - b)
  const depths = distances[hub]
  const parentOf = (colour: number): number => {
    const nearer = colours.filter((other) => distances[colour][other] === 1 && depths[other] < depths[colour])
    return nearer.sort((a, b) => tilesWith(b) - tilesWith(a))[0] ?? colour
  }
  const rounds = patterns.size === present.length ** used.length ? 0 : ROUNDS
  const rules = { rounds, parents: colours.map(parentOf), depths, repairs: new Map() }
  rulesByBrush.set(brush, rules)
  return rules
}

/** The tile that is reached by the fewest steps towards the hub. */
function repairOf(
  brush: Brush,
  { parents, repairs }: Rules,
  key: string,
  wanted: readonly number[],
): readonly number[] | undefined {
  if (repairs.has(key)) return repairs.get(key)
  const stepsTo = (from: number, to: number): number =>
    from === to ? 0 : parents[from] === from ? Infinity : 1 + stepsTo(parents[from], to)
  let [best, least]: [readonly number[] | undefined, number] = [undefined, Infinity]
  for (const { wangId } of brush.patterns.values()) {
    const steps = brush.used.reduce((sum, i) => sum + stepsTo(wanted[i], wangId[i]), 0)
    if (steps < least) [best, least] = [wangId, steps]
  }
  repairs.set(key, best)
  return best
}

/** In a mixed set, the edge between two corners. A blob set has no corner without the edges beside it. */
function edgeBetween({ patterns }: Brush, a: number, b: number): number {
  if (a === b) return a
  const [low, high] = [Math.min(a, b), Math.max(a, b)]
  return patterns.has(keyOfWangId([low, high, low, low, low, low, low, low])) ? low : high
}

/** The terrains of the corners and edges of some cells, on a grid of half cells. */
export interface Field {
  readonly brush: Brush
  readonly left: number
  readonly top: number
  readonly width: number
  points: Uint8Array
}

/** A cell's place in a field, from which its edges and corners lie one step away. */
const middleOf = ({ left, top, width }: Field, across: number, down: number): number =>
  ((down - top) * 2 + 1) * width + (across - left) * 2 + 1

function readWangId({ brush, points, width }: Field, middle: number): number[] {
  const wangId = [...NOTHING]
  for (const i of brush.used) wangId[i] = points[middle + DOWN[i] * width + ACROSS[i]]
  return wangId
}

/** Returns the cells whose Wang ids have changed. */
function giveWay(field: Field, rules: Rules, middles: Iterable<number>): Set<number> {
  const { brush, width } = field
  const next = field.points.slice()
  const changed = new Set<number>()
  for (const middle of middles) {
    const wanted = readWangId(field, middle)
    const key = keyOfWangId(wanted)
    const repair = brush.patterns.has(key) ? undefined : repairOf(brush, rules, key, wanted)
    for (const i of repair ? brush.used : []) {
      const [point, colour] = [middle + DOWN[i] * width + ACROSS[i], (repair as number[])[i]]
      if (rules.depths[colour] >= rules.depths[next[point]]) continue
      next[point] = colour
      for (const step of [0, ACROSS[i] * 2])
        for (const rise of [0, DOWN[i] * 2 * width]) changed.add(middle + step + rise)
    }
  }
  field.points = next
  return changed
}

/** `range` is the first and last steps of the cells that are needed, and `at` gives what was generated so many steps away. */
export function createField(
  brush: Brush,
  range: readonly number[],
  at: (across: number, down: number) => Generated,
): Field {
  const rules = rulesOf(brush)
  const { type } = brush.set
  const [left, top, right, bottom] = range.map((end, i) => end + (i < 2 ? -rules.rounds : rules.rounds))
  const width = (right - left) * 2 + 3
  const points = new Uint8Array(width * ((bottom - top) * 2 + 3))
  const field: Field = { brush, left, top, width, points }
  function colourAt(across: number, down: number): number {
    const one = at(across, down)
    if (typeof one !== 'number') return one.find((other) => other.brush === brush)?.colour ?? 0
    if (one === 0 || type === 'edge') return wangIdOf(brush, one)?.[7] ?? 0
    // A tile of no set, such as a rock, stands in whatever lies before it.
    const beside = [at(across - 1, down), at(across, down - 1), at(across - 1, down - 1)].find(
      (other) => typeof other !== 'number',
    )
    return wangIdOf(brush, one)?.[7] ?? beside?.find((other) => other.brush === brush)?.colour ?? 0
  }
  const middles = new Set<number>()
  for (let down = top; down <= bottom + 1; down++) {
    for (let across = left; across <= right + 1; across++) {
      const corner = middleOf(field, across, down) - width - 1
      const own = colourAt(across, down)
      if (type === 'edge' && across <= right) points[corner + 1] = Math.min(own, colourAt(across, down - 1))
      if (type === 'edge' && down <= bottom) points[corner + width] = Math.min(own, colourAt(across - 1, down))
      if (type !== 'edge') points[corner] = own
      if (type === 'mixed' && across > left) points[corner - 1] = edgeBetween(brush, own, points[corner - 2])
      if (type === 'mixed' && down > top) points[corner - width] = edgeBetween(brush, own, points[corner - 2 * width])
      if (rules.rounds > 0 && across <= right && down <= bottom) middles.add(corner + width + 1)
    }
  }
  for (let round = 0, due = [...middles]; round < rules.rounds && due.length > 0; round++)
    due = [...giveWay(field, rules, due)].filter((middle) => middles.has(middle))
  return field
}

/** The set that a cell's tile comes from, if it or a neighbour has a terrain's name. */
export function brushAt(
  at: (across: number, down: number) => Generated,
  across: number,
  down: number,
): Brush | undefined {
  const named = [at(across, down), at(across + 1, down), at(across + 1, down + 1), at(across, down + 1)].filter(
    (one) => typeof one !== 'number',
  )
  const isShared = ({ brush }: Terrain): boolean => named.every((one) => one.some((other) => other.brush === brush))
  return (named[0]?.find(isShared) ?? named[0]?.[0])?.brush
}

/** Undefined for a cell that stays empty. `onSeam` hears of one that the set has no tile for. */
export function patternAt(
  field: Field,
  across: number,
  down: number,
  isEmpty: boolean,
  onSeam: () => void,
): Pattern | undefined {
  const { brush } = field
  const wanted = readWangId(field, middleOf(field, across, down))
  const exact = brush.patterns.get(keyOfWangId(wanted))
  // Such a set simply ends where nothing is generated.
  const isAtEnd = !brush.bordersNothing && brush.used.some((i) => wanted[i] === 0)
  if (!exact && !isAtEnd) onSeam()
  return exact ?? (isEmpty ? undefined : nearestPattern(brush, wanted))
}
