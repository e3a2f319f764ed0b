// A reader's result becomes planes, and goes again with its region.

import { EVERYWHERE } from '../../kernels/spatial/rectangle.js'
import { rectangleOfEntry } from '../../kernels/tiles/assemble.js'
import { forgetBlocks } from '../../kernels/tiles/blocks.js'
import { uniqueName } from '../../kernels/tiles/palette.js'
import { createPlane, layerOf, type Plane, planesOf } from '../../kernels/tiles/planes.js'
import type { TiledChunkData, TiledEntry, TiledRegionData, TileMap } from '../../kernels/tiles/types.js'
import { indexOfKey } from '../objects/drop.js'
import { requestOf } from '../objects/table.js'
import { defineMapKinds } from './default-kinds.js'
import { listPlane, onFloor, placeChunks, unlistPlane } from './listing.js'
import { checkChanges, checkLayers } from './records.js'
import type { LiveMap, Reading } from './state.js'
import { forgetWays } from './ways.js'

/** What lies outside of all maps, and what blocks, both depend on which are read. */
function afterReading(live: LiveMap): void {
  const { cells, readings, component } = live
  cells.unread = live.regions.filter(({ key }) => !readings.has(key)).map(rectangleOfEntry)
  cells.blocking = [...cells.layers.values()].flatMap(planesOf).filter(({ isWall, hasShapes }) => isWall || hasShapes)
  for (const { rest } of cells.layers.values()) if (rest) forgetBlocks(rest)
  forgetWays(live, EVERYWHERE)
  component.read[live.eid] = Array.from(readings.values(), ({ map }) => map)
}

/** Returns the map as the world is to hold it. Its chunks are the caller's to add. */
export function addReading(live: LiveMap, key: string, file: TileMap, regionDepth?: string): TileMap {
  const { cells } = live
  const chunksByLayer = new Map<string, TiledChunkData[]>()
  const depths = new Map<string | undefined, string | undefined>()
  for (const { data, layer } of file.chunks) {
    const name = `${data.layerIndex}:${data.map}`
    if (!chunksByLayer.has(name)) chunksByLayer.set(name, [])
    chunksByLayer.get(name)?.push(data)
    depths.set(data.map, layer)
  }
  const [planes, rests]: Plane[][] = [[], []]
  for (const map of file.maps) {
    const infos = map.layers.filter(({ grid }) => grid)
    for (const [i, info] of infos.entries()) {
      const layer = layerOf(cells, uniqueName(infos, i))
      const source = { map, info, depth: regionDepth ?? depths.get(map.name) }
      const plane = createPlane(
        cells,
        layer,
        source,
        chunksByLayer.get(`${info.index}:${map.name}`) ?? [],
        !cells.origin,
      )
      planes.push(plane)
      if (!cells.origin) layer.rest = plane
      else layer.planes.push(plane)
      if (layer.rest) continue
      layer.rest = createPlane(cells, layer, { ...source, depth: undefined }, [], true)
      rests.push(layer.rest)
    }
  }
  const [objects, images] = [
    file.objects.map((one) => onFloor(live, one)),
    file.images.map((one) => onFloor(live, one)),
  ]
  const map: TileMap = { ...file, objects, images, chunks: [] }
  live.readings.set(key, { map, planes })
  afterReading(live)
  const outside: TiledEntry<TiledChunkData>[] = []
  for (const plane of planes) listPlane(live, plane, map.chunks)
  for (const plane of rests) listPlane(live, plane, outside)
  for (const plane of [...planes, ...rests]) checkChanges(live, plane)
  checkLayers(live)
  defineMapKinds(live.streaming, ['tiled-chunk', 'tiled-image', ...new Set(objects.map(({ kind }) => kind))])
  placeChunks(live, outside)
  return map
}

function dropReading(live: LiveMap, key: string, { planes }: Reading): void {
  for (const plane of planes) {
    plane.layer.planes.splice(plane.layer.planes.indexOf(plane), 1)
    unlistPlane(live, plane)
  }
  live.readings.delete(key)
  afterReading(live)
}

/** A region whose load tells the tile map, whoever has defined its kind. */
export function regionFor(live: LiveMap, region: TiledEntry<TiledRegionData>): TiledEntry<TiledRegionData> {
  const load = async (signal?: AbortSignal): Promise<TileMap> => {
    const file = await region.data.load(signal)
    signal?.throwIfAborted()
    const earlier = live.readings.get(region.key)
    if (earlier) dropReading(live, region.key, earlier)
    return live.eid ? addReading(live, region.key, file, region.layer) : file
  }
  return onFloor(live, { ...region, data: { ...region.data, load } })
}

/** Forgets the maps of the regions that are dormant again. */
export function dropDormant(live: LiveMap): void {
  const { streaming } = live
  for (const [key, reading] of live.regions.length > 0 ? live.readings : [])
    if (!requestOf(streaming.table, indexOfKey(streaming, key))) dropReading(live, key, reading)
}
