// Checking the parts of a save that are not the objects'.
import { isKey } from '../../core/objects.js'
import { isAddedPlant } from '../../kernels/clusters/records.js'
import { UNBOUNDED } from '../../kernels/spatial/axes.js'
import { checkStamp } from '../../kernels/terrain/stamp-checks.js'
import { readChanges, type SavedTileLayer } from '../../kernels/tiles/saved-changes.js'
import type { Parts, SavedLandscape, SavedPlants, SavedScatter, SavedStamp, SavedTileMap } from './parts.js'
import { isLaterPart, noParts, versionFor } from './parts.js'

const isList = (value: unknown, fits: (item: unknown, index: number) => boolean): boolean =>
  Array.isArray(value) && value.every(fits)
const isRun = (run: unknown, fits: (item: unknown) => boolean): boolean =>
  isList(run, (item, i) => (i < 2 ? Number.isInteger(item) : fits(item))) && (run as unknown[]).length > 2
const isPositive = (value: number): boolean => Number.isFinite(value) && value > 0
const isPlace = (value: unknown): boolean => isList(value, Number.isFinite) && (value as unknown[]).length === 2
const isDifference = (value: unknown): boolean =>
  value === null || (typeof value === 'number' && Math.abs(value) <= UNBOUNDED * 2.1)

function isLandscape(entry: unknown): boolean {
  const { kind, spacing, origin, runs } = (entry ?? {}) as SavedLandscape
  return (
    typeof kind === 'string' &&
    isPositive(spacing) &&
    isPlace(origin) &&
    isList(runs, (run) => isRun(run, isDifference))
  )
}

function isScatter(entry: unknown): boolean {
  const { name, removed, numbering } = (entry ?? {}) as SavedScatter
  const { density = 0, seed, side = 0, origin } = numbering ?? {}
  if (
    numbering !== undefined &&
    !(isPositive(density) && Number.isSafeInteger(seed) && isPositive(side) && isPlace(origin))
  )
    return false
  return (
    typeof name === 'string' && isList(removed, (cell) => isRun(cell, (number) => (number as number) >>> 0 === number))
  )
}

function isTileMap(entry: unknown): boolean {
  const { name, layers } = (entry ?? {}) as SavedTileMap
  const isTile = (tile: unknown): boolean =>
    isList(tile, (item, i) => (i ? (item as number) >>> 0 === item : item === null || typeof item === 'string')) &&
    (tile as unknown[]).length === 3
  const isLayer = (layer: unknown): boolean => {
    const { name, depth = '', tiles, cells } = (layer ?? {}) as SavedTileLayer
    return typeof name === 'string' && typeof depth === 'string' && isList(tiles, isTile) && typeof cells === 'string'
  }
  if (typeof name !== 'string' || !isList(layers, isLayer)) return false
  for (const layer of layers) readChanges(layer, () => {})
  return true
}

function isStamp(entry: unknown): boolean {
  const { landscape, key, ...rule } = (entry ?? {}) as SavedStamp
  checkStamp(rule)
  return typeof landscape === 'string' && (key === undefined || isKey(key))
}

function isPlants(entry: unknown): boolean {
  const { name, added } = (entry ?? {}) as SavedPlants
  const isPlant = (plant: unknown): boolean => Array.isArray(plant) && isAddedPlant(plant)
  return typeof name === 'string' && isList(added, isPlant)
}

const CHECKS: [keyof Parts, (entry: unknown) => boolean, string][] = [
  ['landscapes', isLandscape, 'the edits of each'],
  ['scatters', isScatter, 'what was removed from each'],
  ['tileMaps', isTileMap, 'the changed tiles of each'],
  ['stamps', isStamp, 'stamps'],
  ['paint', isLandscape, 'the paint of each channel'],
  ['plants', isPlants, 'what was added to each scatter'],
]

/** Checks the parts of a save that is JSON. It throws the bare cause. */
export function readParts(given: Partial<Parts>, version: number): Parts {
  const parts = noParts()
  for (const [name, fits, what] of CHECKS) {
    const list = given[name] === undefined && isLaterPart(name) ? [] : given[name]
    if (!isList(list, fits)) throw new Error(`${name} is not a list of ${what}`)
    parts[name] = list as never
  }
  if (versionFor(parts) > version) throw new Error(`it holds what version ${version} cannot`)
  return parts
}
