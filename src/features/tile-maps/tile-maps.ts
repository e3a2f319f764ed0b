// A world's tile maps, from `addTileMap` to `removeEntity`.

import { removeEntity } from 'bitecs'
import { dropChanges, tellChanges } from '../../core/changes.js'
import { tileMapComponent } from '../../core/components.js'
import { type Context, report } from '../../core/context.js'
import { defineFeature, use } from '../../core/features.js'
import { releaseSource, sourceOf } from '../../core/records.js'
import { addOwnEntity, watch } from '../../core/tracking.js'
import { rectangle, touches, unite } from '../../kernels/spatial/rectangle.js'
import { rectangleOfEntry } from '../../kernels/tiles/assemble.js'
import type { Cells } from '../../kernels/tiles/planes.js'
import type { TileMap, TileRegions } from '../../kernels/tiles/types.js'
import { edgesOfFence } from '../../kernels/walking/edges.js'
import { createCellHolds } from '../detectors/cell-holds.js'
import { addBatch } from '../objects/add.js'
import { indexOfKey } from '../objects/drop.js'
import { streamingFeature } from '../objects/feature.js'
import { takeOffShelf } from '../objects/shelf.js'
import { hasBit, MOVED, RESTORED, setBit } from '../objects/table.js'
import { defineMapKinds } from './default-kinds.js'
import { reportFormerNames } from './former-names.js'
import { coverGenerated, dropKeys, followDetectors, unlistPlane } from './listing.js'
import { addReading, dropDormant, regionFor } from './readings.js'
import { claimTiles } from './records.js'
import type { LiveMap } from './state.js'
import { takeObstacles } from './ways.js'

export interface TileMaps {
  readonly list: LiveMap[]
  readonly byEntity: Map<number, LiveMap>
}

/** This runs inside `removeEntity`, so the objects' entities go in the next update. */
function removeMap({ list, byEntity }: TileMaps, live: LiveMap): void {
  const { streaming } = live
  releaseSource(live.source)
  dropChanges(streaming.context, live.eid)
  live.coverage?.stop()
  for (const plane of [...live.listed.keys()]) unlistPlane(live, plane)
  for (const key of live.keys) {
    const index = indexOfKey(streaming, key)
    // One that has moved is in the save, and stays as if from there.
    if (index && hasBit(streaming.table, index, MOVED)) {
      setBit(streaming.table, index, RESTORED, true)
      takeOffShelf(streaming, key)
    } else dropKeys(streaming, [key])
  }
  list.splice(list.indexOf(live), 1)
  byEntity.delete(live.eid)
  live.eid = 0
}

export const tileMapping = /* @__PURE__ */ defineFeature((context): TileMaps => {
  const maps: TileMaps = { list: [], byEntity: new Map() }
  const { list, byEntity } = maps
  const streaming = use(context, streamingFeature)
  const remove = (eid: number): void => {
    const live = byEntity.get(eid)
    if (live) removeMap(maps, live)
  }
  watch(use(context, tileMapComponent), () => {}, remove)
  streaming.parts.tileMaps = {
    followDetectors: () => list.forEach(followDetectors),
    dropDormant() {
      list.forEach(dropDormant)
      tellChanges(context, 'tiles')
    },
    noteLoaded() {
      for (const live of list) reportFormerNames(live, list)
    },
  }
  context.teardown.push(() => {
    for (const { eid } of [...list]) remove(eid)
  })
  return maps
})

export interface MapSettings extends Pick<Cells, 'walls' | 'generate' | 'extent'>, Pick<LiveMap, 'name' | 'z'> {
  readonly blockers: ReadonlySet<string>
}

/** The file's own cells may reach past the extent. */
function fenceOf({ x, y, width, height }: TileMap | TileRegions, extent: readonly number[]): Float64Array {
  const [own, given] = [rectangle(x, y, x + width, y + height), rectangle(extent[0], extent[1], extent[2], extent[3])]
  const { left, near, right, far } = touches(own, given) ? unite(own, given) : given
  return edgesOfFence([
    { x: left, y: near },
    { x: right, y: near },
    { x: right, y: far },
    { x: left, y: far },
  ])
}

export function createMap(context: Context, file: TileMap | TileRegions, settings: MapSettings): number {
  const { name, z, blockers, walls, generate, extent } = settings
  const maps = use(context, tileMapping)
  const streaming = use(context, streamingFeature)
  const tracked = use(context, tileMapComponent)
  const regions = 'maps' in file ? [] : file.objects
  const failed = new Set<string>()
  const cells: Cells = {
    layers: new Map(),
    blocking: [],
    unread: regions.map(rectangleOfEntry),
    palette: [],
    paletteIndices: new Map(),
    origin: file.origin,
    walls,
    generate,
    extent,
    depthsOff: streaming.table.layersOff,
    onFault(subject, error) {
      if (failed.has(subject)) return
      failed.add(subject)
      report(context, error)
    },
  }
  const live: LiveMap = {
    streaming,
    component: tracked.component,
    eid: addOwnEntity(tracked, { name, z, map: file, read: [] }),
    name,
    source: sourceOf(context, 'tiles', name),
    z,
    cells,
    blockers,
    fence: extent && fenceOf(file, extent),
    obstacles: (edges) => takeObstacles(edges, live),
    keys: [],
    regions,
    readings: new Map(),
    listed: new Map(),
    coverage: undefined,
    squares: createCellHolds(),
    moveCaches: [],
    layerSwitches: 0,
    onBlocking: new Set(),
    mover: 0,
  }
  maps.list.push(live)
  maps.byEntity.set(live.eid, live)
  try {
    const map =
      'maps' in file ? addReading(live, '', file) : { ...file, objects: regions.map((one) => regionFor(live, one)) }
    const entries = [...('images' in map ? map.images : []), ...map.objects]
    addBatch(streaming, [...map.chunks, ...entries])
    for (const { key } of entries) live.keys.push(key)
    tracked.component.map[live.eid] = map
  } catch (error) {
    removeEntity(context.world, live.eid)
    throw error
  }
  if (regions.length > 0) defineMapKinds(streaming, ['tiled-map'])
  claimTiles(live)
  reportFormerNames(live, maps.list)
  coverGenerated(live)
  return live.eid
}
