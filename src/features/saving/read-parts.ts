// Checking the parts of a save that are not the objects'.
import {
  type Parts,
  type SavedLandscape,
  type SavedScatter,
  type SavedTileMap,
  versionFor,
} from '../../core/saved-parts.js'
import { UNBOUNDED } from '../../kernels/spatial/axes.js'
import { readChanges, type SavedTileLayer } from '../../kernels/tiles/saved-changes.js'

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
    const { name, tiles, cells } = (layer ?? {}) as SavedTileLayer
    return typeof name === 'string' && isList(tiles, isTile) && typeof cells === 'string'
  }
  if (typeof name !== 'string' || !isList(layers, isLayer)) return false
  for (const layer of layers) readChanges(layer, () => {})
  return true
}

/** Checks the parts of a save that is JSON. It throws the bare cause. */
export function readParts({ landscapes, scatters, tileMaps = [] }: Partial<Parts>, version: number): Parts {
  if (!isList(landscapes, isLandscape)) throw new Error('landscapes is not a list of the edits of each')
  if (!isList(scatters, isScatter)) throw new Error('scatters is not a list of what was removed from each')
  if (!isList(tileMaps, isTileMap)) throw new Error('tileMaps is not a list of the changed tiles of each')
  const parts = { landscapes, scatters, tileMaps } as Parts
  if (versionFor(parts) > version) throw new Error(`it holds what version ${version} cannot`)
  return parts
}
