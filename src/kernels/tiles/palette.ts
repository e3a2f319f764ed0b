// Changed tiles are kept by tileset and id, since gids differ between maps, and shift when a tileset grows.
import { GID_BITS, tilesetIndexOf } from './pictures.js'
import { type Cells, hasTile, isTile, type Plane, type TileName } from './planes.js'
import type { TiledTileset } from './types.js'

/** A name, made unique among those before it in a list. */
export function uniqueName(list: readonly { name: string }[], index: number): string {
  const { name } = list[index]
  const repeats = list.filter((other, i) => i < index && other.name === name).length
  return repeats ? `${name}~${repeats}` : name
}

export function paletteIndexOf(
  { palette, paletteIndices }: Pick<Cells, 'palette' | 'paletteIndices'>,
  name: TileName,
): number {
  const key = JSON.stringify(name)
  if (!paletteIndices.has(key)) paletteIndices.set(key, palette.push(name) - 1)
  return paletteIndices.get(key) as number
}

function nameOf({ tilesets, valueNames }: Plane, tile: number): TileName {
  if (tile === 0 || valueNames) return [null, tile, 0]
  const index = tilesetIndexOf(tilesets, tile & GID_BITS)
  return [uniqueName(tilesets, index), (tile & GID_BITS) - tilesets[index].firstGid, tile >>> 28]
}

/** The place in the palette of a tile that the plane can hold. */
export function nameTile(plane: Plane, tile: number): number {
  const index = plane.names.get(tile) ?? paletteIndexOf(plane.cells, nameOf(plane, tile))
  plane.names.set(tile, index)
  return index
}

function resolve(plane: Plane, [name, id, flips]: TileName): number {
  if (name === null) return isTile(plane, id) ? id : -1
  const tilesets: readonly TiledTileset[] = plane.valueNames ? [] : plane.tilesets
  const index = tilesets.findIndex((_, i) => uniqueName(tilesets, i) === name)
  const gid = tilesets[index]?.firstGid + id
  const fits = index >= 0 && hasTile(tilesets[index], id) && tilesetIndexOf(tilesets, gid) === index
  return fits ? (gid | (flips << 28)) >>> 0 : -1
}

/** A plane's gid or IntGrid value for a place in the palette, or -1 if it has no such tile. */
export function tileOfName(plane: Plane, index: number): number {
  plane.gids[index] ??= resolve(plane, plane.cells.palette[index])
  return plane.gids[index]
}
