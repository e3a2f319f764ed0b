// A tileset's terrains: the sets of Tiled 1.5 and later, and the terrain types of the versions before.
import { checkChoice, refuse, show } from '../../../util/checks.js'
import { FLIP_ACROSS, FLIP_DIAGONAL, FLIP_DOWN } from '../../tiles/pictures.js'
import { flipWangId } from '../../tiles/terrains.js'
import type { TerrainSet } from '../../tiles/types.js'
import { type Fields, isOn, listOf, numberOf, partOf, textOf, toNumber } from './fields.js'

/** As in Tiled. */
const MOST_TERRAINS = 254

function indicesOf(name: string, value: unknown, count: number, least: number, most: number): number[] {
  const items = Array.isArray(value) ? value : String(value).split(',')
  const indices = items.map((item) => (item === '' ? least : toNumber(name, item)))
  const fits = indices.every((index) => Number.isInteger(index) && index >= least && index <= most)
  return fits && indices.length === count ? indices : refuse(name, value, `${count} numbers from ${least} to ${most}`)
}

/** The flips that the tileset allows. A quarter turn is a diagonal flip with one of the others. */
function flipsOf(fields: Fields): number[] {
  const [across, down, turns] = ['hflip', 'vflip', 'rotate'].map((name) =>
    isOn(partOf(fields, 'transformations')[name]),
  )
  const all = [0, FLIP_DIAGONAL].flatMap((turn) =>
    [0, FLIP_ACROSS, FLIP_DOWN, FLIP_ACROSS | FLIP_DOWN].map((flips) => flips | turn),
  )
  if (turns) return across || down ? all : [0, 3, 5, 6].map((i) => all[i])
  return all.slice(0, 4).filter((flips) => (across || !(flips & FLIP_ACROSS)) && (down || !(flips & FLIP_DOWN)))
}

/** An old tile lists its corners from the top left, row by row, and counts the terrains from 0. */
function fromTerrainTypes(fields: Fields, tiles: Fields[]): Fields {
  const colors = listOf(fields, 'terrains')
  const wangtiles = tiles.flatMap((tile) => {
    if (tile.terrain === undefined) return []
    const [a, b, c, d] = indicesOf('terrain', tile.terrain, 4, -1, colors.length - 1).map((index) => index + 1)
    return [{ tileid: tile.id, wangid: [0, b, 0, d, 0, c, 0, a] }]
  })
  return { name: 'Terrains', type: 'corner', colors, wangtiles }
}

export function terrainSetsOf(fields: Fields, tiles: Fields[], warn: (warning: string) => void): TerrainSet[] {
  const sets = [...listOf(fields, 'wangsets')]
  if (listOf(fields, 'terrains').length > 0) sets.push(fromTerrainTypes(fields, tiles))
  const chances = new Map(tiles.map((tile) => [numberOf(tile, 'id'), numberOf(tile, 'probability', 1)]))
  const allowed = flipsOf(fields)
  const prefersPlain = isOn(partOf(fields, 'transformations').preferuntransformed)
  return sets.flatMap((set) => {
    const [name, colours, listed] = [textOf(set, 'name'), listOf(set, 'colors'), listOf(set, 'wangtiles')]
    if (colours.length > MOST_TERRAINS) refuse(`the terrains of ${show(name)}`, colours, `${MOST_TERRAINS} at most`)
    if (colours.length === 0 && listed.length > 0)
      warn(`its Wang set ${show(name)} is left out. Save the tileset in Tiled 1.5 or later`)
    if (colours.length === 0 || listed.length === 0) return []
    const plain = listed.map((tile) => {
      const [id, wangId] = [numberOf(tile, 'tileid'), indicesOf('wangid', tile.wangid, 8, 0, colours.length)]
      const weigh = (chance: number, index: number): number =>
        chance * numberOf(colours[index - 1] ?? {}, 'probability', 1)
      return { id, flips: 0, wangId, probability: Math.max(wangId.reduce(weigh, chances.get(id) ?? 1), 0) }
    })
    const taken = new Set(prefersPlain ? plain.map(({ wangId }) => wangId.join()) : [])
    const turned = allowed
      .slice(1)
      .flatMap((flips) => plain.map((tile) => ({ ...tile, flips, wangId: flipWangId(tile.wangId, flips) })))
      .filter(({ wangId }) => !taken.has(wangId.join()))
    const uses = (parity: number): boolean => plain.some(({ wangId }) => wangId.some((id, i) => id && i % 2 === parity))
    // Tiled 1.5's JSON left the type out.
    const type = textOf(set, 'type').toLowerCase() || (uses(0) ? (uses(1) ? 'mixed' : 'edge') : 'corner')
    return {
      name,
      type: checkChoice("a terrain set's type", type as TerrainSet['type'], ['corner', 'edge', 'mixed']),
      terrains: colours.map((colour) => textOf(colour, 'name')),
      tiles: [...plain, ...turned],
    }
  })
}
