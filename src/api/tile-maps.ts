import type { World } from 'bitecs'
import { contextOf } from '../core/context.js'
import { refuseEntity } from '../core/entities.js'
import { peek, use } from '../core/features.js'
import { changeTile, depthAt } from '../features/tile-maps/changes.js'
import type { LiveMap } from '../features/tile-maps/state.js'
import { createMap, tileMapping } from '../features/tile-maps/tile-maps.js'
import { type Box, readBox } from '../kernels/spatial/box.js'
import { tileIn } from '../kernels/tiles/blocks.js'
import { changeAt } from '../kernels/tiles/changes.js'
import { tileOfName } from '../kernels/tiles/palette.js'
import { type Layer, layerOf, MOST_OUT, planeAt } from '../kernels/tiles/planes.js'
import type { TileMap, TileRegions } from '../kernels/tiles/types.js'
import { checkChoice, checkFinite, checkFunction, checkNames, checkOptions, refuse, show } from '../util/checks.js'
import { misuse } from '../util/error.js'
import { streamingOf } from './streaming.js'

export interface AddTileMapOptions {
  /** Its name in the save. Default: the map's own; a world of regions has none. */
  name?: string
  /** Its floor. Default 0. */
  z?: number
  /** The tile layers in which any tile or IntGrid value blocks its whole cell. */
  walls?: readonly string[]
  /** The kinds of objects that block: by their shapes, or else by their boxes. */
  blockers?: readonly string[]
  /** By layer: a pure function that gives a gid, an IntGrid value or a terrain's name where the file has no tile. */
  generate?: Readonly<Record<string, (column: number, row: number) => number | string | undefined>>
  /** A box, in pixels, that bounds what is generated. Default: endless. */
  extent?: Box
}

/** Adds a map from `readTiled` or `readLdtk`, with its objects, as one that can change. Returns a new entity. */
export function addTileMap(world: World, map: TileMap | TileRegions, options: AddTileMapOptions = {}): number {
  const { context } = streamingOf(world)
  checkOptions('addTileMap', options, ['name', 'z', 'walls', 'blockers', 'generate', 'extent'])
  if (!Array.isArray(map?.objects) || !('maps' in map || map.origin))
    refuse('map', map, 'what readTiled or readLdtk gave, after await')
  if (context.settings.up !== 'z') misuse("a tile map lies along x and y. Attach this world with up: 'z'")
  const { name = (map as TileMap).name, z = 0, walls = [], blockers = [], generate = {}, extent } = options
  if (!name || typeof name !== 'string') refuse('name', name, 'given for a map that has none of its own')
  if (use(context, tileMapping).list.some((other) => other.name === name))
    misuse(`a tile map is named ${show(name)} already. Give each its own name`)
  if (checkFinite('z', z) !== 0 && context.settings.flat)
    misuse(`z is ${z}, but this world has no floors. Give its position a z`)
  if (typeof generate !== 'object' || !generate)
    refuse('generate', generate, 'an object with a function for each layer')
  const generators = new Map(
    Object.entries(generate).map(([layer, one]) => [layer, checkFunction(`generate.${layer}`, one)]),
  )
  checkNames('walls', walls)
  if ('maps' in map) {
    const names = [
      ...new Set(map.maps.flatMap(({ layers }) => layers.filter(({ grid }) => grid).map(({ name }) => name))),
    ]
    for (const layer of walls) checkChoice('a layer in walls', layer, names)
    for (const layer of generators.keys()) checkChoice('a layer in generate', layer, names)
  }
  const box = extent && readBox('extent', extent, new Float64Array(6))
  return createMap(context, map, {
    name,
    z,
    walls: [...walls],
    blockers: new Set(checkNames('blockers', blockers)),
    generate: generators,
    extent: box && [box[0], box[1], box[3], box[4]],
  })
}

export const liveMapOf = (world: World, eid: number): LiveMap =>
  peek(contextOf(world), tileMapping)?.byEntity.get(eid) ?? refuseEntity('tile map', eid, 'addTileMap')

/** Undefined for a name that only a region that has not been read could have. */
function layerAt({ cells }: LiveMap, name: string, column: number, row: number): Layer | undefined {
  if ((column | 0) !== column || Math.abs(column) > MOST_OUT)
    refuse('column', column, `a whole number within ±${MOST_OUT}`)
  if ((row | 0) !== row || Math.abs(row) > MOST_OUT) refuse('row', row, `a whole number within ±${MOST_OUT}`)
  const layer = cells.layers.get(name)
  if (layer?.rest || (cells.unread.length > 0 && typeof name === 'string')) return layer
  const known = [...cells.layers.values()].filter(({ rest }) => rest).map((other) => show(other.name))
  return refuse('layer', name, known.join(' or ') || 'a tile layer, of which this map has none')
}

/** A cell's gid or IntGrid value, and 0 for none. It is undefined only in a region that has not been read. */
export function getTile(world: World, map: number, layerName: string, column: number, row: number): number | undefined {
  const live = liveMapOf(world, map)
  const layer = layerAt(live, layerName, column, row)
  const plane = layer && planeAt(layer, column, row)
  if (plane) return tileIn(plane, column, row)
  const name = layer && changeAt(live.cells, layer, depthAt(live, layer, column, row), column, row)
  if (name === undefined) return undefined
  const [tileset, id] = live.cells.palette[name]
  const tile = tileset === null ? id : layer?.rest ? tileOfName(layer.rest, name) : -1
  return tile < 0 ? undefined : tile
}

/** Sets a gid, an IntGrid value, or by its name a terrain, which also chooses the neighbours again. The name '' erases a terrain. */
export function setTile(
  world: World,
  map: number,
  layerName: string,
  column: number,
  row: number,
  tile: number | string,
): void {
  const live = liveMapOf(world, map)
  changeTile(live, layerAt(live, layerName, column, row) ?? layerOf(live.cells, layerName), column, row, tile)
}
