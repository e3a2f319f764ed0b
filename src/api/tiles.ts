import type { World } from 'bitecs'
import { internalsOf } from '../core/context.js'
import { peek } from '../core/features.js'
import { findObjectsInBox } from '../features/objects/find.js'
import { describeObject, isLayerOff, isPresent, kindOf } from '../features/objects/table.js'
import { tileMapping } from '../features/tile-maps/tile-maps.js'
import { UNBOUNDED } from '../kernels/spatial/axes.js'
import { SpatialTree } from '../kernels/spatial/spatial-tree.js'
import { chunksNear } from '../kernels/tiles/chunks.js'
import { type Candidate, hitsAmong, type TileHit } from '../kernels/tiles/hits.js'
import type { TiledMap } from '../kernels/tiles/types.js'
import { checkFinite, refuse } from '../util/checks.js'
import { IdList } from '../util/id-list.js'
import { streamingOf } from './streaming.js'

/** A point, or with a size the box that begins there. */
export interface TileArea {
  x: number
  y: number
  width?: number
  height?: number
  /** In a world with `z`: only what lies at this one. Default: every floor. */
  floor?: number
}

/** A cell holds its left and top edges, and a box that only ends at an edge does not cross it. In pixels. */
const HAIR = 1e-6
const trees = new WeakMap<TiledMap, { tree: SpatialTree; entries: Candidate[] }>()
const found = new IdList()

function nearInMap(map: TiledMap, box: number[]): Candidate[] {
  let index = trees.get(map)
  if (!index) {
    const entries = [...map.chunks, ...map.objects]
    const boxes = entries.flatMap(({ x, y, size: [across, down] }) => [
      x - across / 2,
      y - down / 2,
      0,
      x + across / 2,
      y + down / 2,
      0,
    ])
    index = { entries, tree: SpatialTree.from(boxes) }
    trees.set(map, index)
  }
  const { entries, tree } = index
  const { ids, count } = tree.queryBox(box, found)
  const near: Candidate[] = []
  for (let i = 0; i < count; i++) near.push(entries[ids[i]])
  return near
}

function nearInWorld(world: World, box: number[], floor: number | undefined): Candidate[] {
  const streaming = streamingOf(world)
  if (floor !== undefined && !streaming.context.settings.flat) box[2] = box[5] = floor
  const { ids, count } = findObjectsInBox(streaming, Float64Array.from(box), found, true)
  const near: Candidate[] = Array.from(ids.subarray(0, count))
    .filter((index) => isPresent(streaming.table, index) && !isLayerOff(streaming.table, index))
    // A region only holds other things.
    .filter((index) => !kindOf(streaming.table, index).definition?.contents)
    .map((index) => describeObject(streaming.table, index))
    // Those of `addTileMap` are asked below, since generated tiles have no chunk where no detector is.
    .filter(({ data }) => !(data && typeof data === 'object' && 'gids' in data && 'revision' in data))
  for (const { cells, z } of peek(streaming.context, tileMapping)?.list ?? [])
    if ((floor ?? z) === z || streaming.context.settings.flat)
      for (const data of chunksNear(cells, [box[0], box[1], box[3], box[4]]))
        near.push({ key: undefined, kind: 'tiled-chunk', x: 0, y: 0, size: 0, data })
  return near
}

/**
 * The cells and the objects that lie at a point or in a box, from the bottom layer up. Ask a map for what the file
 * says, or a world for what it holds now, spawned or not.
 */
export function tilesAt(source: TiledMap | World, at: TileArea): TileHit[] {
  if (typeof source !== 'object' || !source)
    refuse('the source', source, 'a world, or a map from readTiled or readLdtk')
  const [x, y] = [checkFinite('x', at?.x) + HAIR, checkFinite('y', at.y) + HAIR]
  const [width, height] = [checkFinite('width', at.width ?? 0, 0), checkFinite('height', at.height ?? 0, 0)]
  const area = [x, y, x + Math.max(width - 2 * HAIR, 0), y + Math.max(height - 2 * HAIR, 0)]
  const box = [x, y, -UNBOUNDED, area[2], area[3], UNBOUNDED]
  const floor = at.floor === undefined ? undefined : checkFinite('floor', at.floor)
  return hitsAmong(internalsOf(source) ? nearInWorld(source, box, floor) : nearInMap(source as TiledMap, box), area)
}
