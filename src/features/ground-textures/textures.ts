// From the GroundTexture component to its clipmap.

import { resetFields } from '../../../components/store.js'
import { dropChanges } from '../../core/changes.js'
import { groundTextureComponent } from '../../core/components.js'
import type { Context } from '../../core/context.js'
import { discard, refuseEntity } from '../../core/entities.js'
import { defineFeature, peek, use } from '../../core/features.js'
import type { Progress } from '../../core/progress.js'
import { releaseSource, sourceOf } from '../../core/records.js'
import { watch } from '../../core/tracking.js'
import { NO_CELLS } from '../../kernels/interest/cells.js'
import { IN_SHAPE } from '../../kernels/interest/shape.js'
import { createEdits } from '../../kernels/terrain/pyramid/edits.js'
import type { Frame } from '../../kernels/terrain/pyramid/pyramid.js'
import { TILE_TEXELS } from '../../kernels/terrain/texels.js'
import { show } from '../../util/checks.js'
import { NearlandsError } from '../../util/error.js'
import { createCellHolds } from '../detectors/cell-holds.js'
import { forEachCellOf } from '../detectors/coverage.js'
import { detecting } from '../detectors/feature.js'
import { keyOfTile, type Land } from '../landscape/land.js'
import { landscaping, readLand } from '../landscape/lands.js'
import { areaOfRange, claimSheet, createSheet } from '../landscape/sheet.js'
import { viewsHaveChanged } from '../landscape/views.js'
import { addTaskQueue, cancel, isBusy, removeTaskQueue } from '../loading/task-queues.js'
import { type Clipmap, type Texture, type Textures, type TextureTile, WINDOW_SLACK } from './state.js'
import { baseOf, rankTile, repaint, texelsOf } from './tiles.js'
import { limitOf } from './windows.js'

export const MOST_LEVELS = 24

/** It lies on the land's corner. Its coarsest window reaches as far as the land does. */
export function frameFor({ pyramid, reach }: Land, { spacing, size }: Pick<Texture, 'spacing' | 'size'>): Frame {
  const { up, originU, originV } = pyramid
  const [width, depth] = [pyramid.width, pyramid.depth].map((cells) => (cells * pyramid.spacing) / spacing)
  const radius = size / 2 - WINDOW_SLACK * TILE_TEXELS - 1
  const top = Math.max(Math.ceil(Math.log2(Math.min(reach / spacing, Math.max(width, depth)) / radius)), 0)
  return { up, spacing, originU, originV, width, depth, top }
}

function endClipmap(texture: Texture): void {
  const { clipmap, name } = texture
  if (!clipmap) return
  texture.clipmap = undefined
  clipmap.ending.abort(
    new NearlandsError('misuse', `the ground texture ${show(name)} was removed before this was done`),
  )
  clipmap.coverage?.stop()
  for (const { source } of clipmap.channels) releaseSource(source)
  for (const tile of clipmap.tiles.values()) cancel(clipmap.queue, tile)
  removeTaskQueue(clipmap.queue)
}

/** A texture's clipmap, made afresh if its land was. Undefined while the landscape's fields are bad. */
export function readClipmap(textures: Textures, texture: Texture): Clipmap | undefined {
  const land = readLand(textures.lands, texture.landscape)
  if (texture.clipmap?.land === land) return texture.clipmap
  endClipmap(texture)
  if (land) beginClipmap(textures, texture, land)
  return texture.clipmap
}

function beginClipmap(textures: Textures, texture: Texture, land: Land): void {
  const wanted = frameFor(land, texture)
  const frame = { ...wanted, top: Math.min(wanted.top, MOST_LEVELS - 1) }
  const clipmap: Clipmap = {
    texture,
    land,
    frame,
    channels: Array.from('rgba', (channel) =>
      createSheet(sourceOf(textures.context, 'paint', `${texture.name}/${channel}`), frame, createEdits(frame.top)),
    ),
    queue: addTaskQueue<TextureTile>(textures.lands.loads, 'texels', {
      rank: (tile) => rankTile(clipmap, tile),
      start: (tile, signal) => baseOf(clipmap, tile, signal),
      loaded(tile, base) {
        tile.base = base as Uint8ClampedArray
        texelsOf(clipmap, tile)
        clipmap.version++
      },
    }),
    tiles: new Map(),
    windows: Array.from({ length: frame.top + 1 }, () => ({
      column: NaN,
      row: NaN,
      held: NO_CELLS,
      holds: createCellHolds(),
    })),
    centre: new Float64Array(2),
    viewsVersion: -1,
    coverage: undefined,
    version: 0,
    ending: new AbortController(),
  }
  texture.clipmap = clipmap
  for (const sheet of clipmap.channels) {
    claimSheet(sheet, (ranges, isChange) => {
      for (const range of ranges) repaint(clipmap, areaOfRange(frame, range), isChange)
    })
  }
}

function addProgress(textures: Textures, clipmap: Clipmap, eid: number, progress: Progress): void {
  const { lands, context } = textures
  const volume = peek(context, detecting)?.volumes[eid]
  const count = (status: TextureTile['status'] | undefined): void => {
    progress.wanted++
    progress.spawned += +(status === 'loaded')
    progress.failed += +(status === 'failed')
  }
  const countHeld = (column: number, row: number, level: number): unknown =>
    level === IN_SHAPE && count(clipmap.tiles.get(keyOfTile(0, column, row))?.status)
  if (volume && !forEachCellOf(limitOf(clipmap), volume, countHeld)) count('failed')
  if (eid !== clipmap.texture.eid) return
  for (const { status } of clipmap.tiles.values()) count(status)
  const placed = clipmap.viewsVersion === lands.views.version && !viewsHaveChanged(lands.viewers, lands.views)
  progress.done = placed && !isBusy(clipmap.queue) && !clipmap.coverage?.changed.size
}

export const texturing = /* @__PURE__ */ defineFeature((context): Textures => {
  const [lands, tracked] = [use(context, landscaping), use(context, groundTextureComponent)]
  const list: Texture[] = []
  const textures: Textures = { context, lands, list }
  const clipmaps = (): Clipmap[] => list.flatMap(({ clipmap }) => clipmap ?? [])
  watch(
    tracked,
    () => {},
    (eid) => {
      const at = list.findIndex((texture) => texture.eid === eid)
      if (at >= 0) endClipmap(list.splice(at, 1)[0])
      dropChanges(context, eid)
      resetFields(tracked.component, eid)
    },
  )
  lands.listeners.removed.push((eid) => {
    for (const texture of list.filter(({ landscape }) => landscape === eid)) discard(context, texture.eid)
  })
  lands.listeners.stamped.push((eid, { rule, area }) => {
    for (const { landscape, name, clipmap } of list)
      if (clipmap && landscape === eid && Object.hasOwn(rule.paint, name)) repaint(clipmap, area, true)
  })
  context.reporters.push({
    members: tracked.members,
    pending: () => clipmaps().filter(({ queue }) => isBusy(queue)).length,
    progress(eid, progress) {
      for (const clipmap of clipmaps()) addProgress(textures, clipmap, eid, progress)
      return list.some((texture) => texture.eid === eid)
    },
  })
  return textures
})

export function textureOf(context: Context, eid: number): Texture {
  const texture = use(context, texturing).list.find((other) => other.eid === eid)
  return texture ?? refuseEntity('ground texture', eid, 'addGroundTexture')
}
