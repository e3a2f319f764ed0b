// From the Landscape component to its state.

import { resetFields } from '../../../components/store.js'
import { dropChanges, noteChanged } from '../../core/changes.js'
import { landscapeComponent, tileComponent } from '../../core/components.js'
import { type Context, report, timeOf } from '../../core/context.js'
import { refuseEntity } from '../../core/entities.js'
import { defineFeature, peek, use } from '../../core/features.js'
import { footprinting } from '../../core/footprints.js'
import { releaseSource, sourceOf } from '../../core/records.js'
import { watch } from '../../core/tracking.js'
import { acrossAxis, type UpAxis } from '../../kernels/spatial/axes.js'
import { type Box, readBox } from '../../kernels/spatial/box.js'
import { EVERYWHERE } from '../../kernels/spatial/rectangle.js'
import { createPyramid, type Frame, TILE_CELLS } from '../../kernels/terrain/pyramid/pyramid.js'
import { refine } from '../../kernels/terrain/pyramid/refine.js'
import type { HeightSource } from '../../kernels/terrain/pyramid/source.js'
import { EDGE_TOLERANCE } from '../../kernels/terrain/surface.js'
import { checkFunction, checkPositive, refuse, show } from '../../util/checks.js'
import { misuse, NearlandsError } from '../../util/error.js'
import { IdList } from '../../util/id-list.js'
import { addToSet, createIdSet, inSet, membersOf, removeFromSet } from '../../util/id-set.js'
import { emit } from '../../util/listeners.js'
import { createCellHolds } from '../detectors/cell-holds.js'
import { detecting } from '../detectors/feature.js'
import { loading } from '../loading/loads.js'
import { isBusy } from '../loading/task-queues.js'
import { viewing } from '../visibility/viewers.js'
import { announceEdits, takeUpStamps } from './changes.js'
import { followCuts, isInFirstView } from './first-view.js'
import { addHeldProgress, holdForFootprint, missingUnder } from './holds.js'
import type { Land, Lands } from './land.js'
import { claimSheet, createSheet } from './sheet.js'
import { createTiles, dropAllTiles } from './tile-loads.js'
import { viewsHaveChanged } from './views.js'

/** With more levels, a sample's index would not be exact in a float32 on the GPU. */
const MOST_LEVELS = 24

/** Checks a landscape's fields, and lays its grid out. A root is as wide as the reach, or as the land. */
export function frameOf(
  up: UpAxis,
  heights: HeightSource,
  spacing: number,
  reach: number,
  extent: Box | undefined,
): Frame {
  checkFunction('heights', heights)
  checkPositive('spacing', spacing)
  checkPositive('reach', reach)
  const across = acrossAxis(up)
  const box = extent && readBox('extent', extent, new Float64Array(6))
  const cellsAlong = (axis: number): number => {
    const cells = box ? (box[axis + 3] - box[axis]) / spacing : Infinity
    if (cells < EDGE_TOLERANCE) refuse('extent', extent, 'wider than 0 along both ground axes')
    return Math.abs(cells - Math.round(cells)) < EDGE_TOLERANCE ? Math.round(cells) : cells
  }
  const [width, depth] = [cellsAlong(0), cellsAlong(across)]
  const top = Math.max(Math.ceil(Math.log2(Math.min(reach / spacing, Math.max(width, depth)) / TILE_CELLS)), 0)
  if (top >= MOST_LEVELS) refuse('reach', reach, `at most ${TILE_CELLS * 2 ** (MOST_LEVELS - 1)} times the spacing`)
  return { up, spacing, originU: box?.[0] ?? 0, originV: box?.[across] ?? 0, width, depth, top }
}

function endLand(lands: Lands, land: Land): void {
  land.ending.abort(new NearlandsError('misuse', `the landscape ${show(land.kind)} was removed before this was done`))
  land.holds.coverage?.stop()
  lands.byEntity[land.eid] = undefined
  lands.list.splice(lands.list.indexOf(land), 1)
  releaseSource(land.sheet.source)
  dropAllTiles(lands, land)
}

export function checkKind({ list }: Lands, kind: string): void {
  if (typeof kind !== 'string') refuse('kind', kind, 'a string')
  if (list.some((land) => land.kind === kind))
    misuse(`a landscape has the kind ${show(kind)} already. Give each its own`)
}

/** An entity's land, with its heights up to date. Undefined while its fields are incomplete or bad. */
export function readLand(lands: Lands, eid: number): Land | undefined {
  const land = landFor(lands, eid)
  if (land && land.restamped.length > 0) takeUpStamps(land)
  return land
}

/** It is made afresh if the fields have changed. */
function landFor(lands: Lands, eid: number): Land | undefined {
  const { Landscape, context, faulty } = lands
  const known = lands.byEntity[eid]
  const source = Landscape.heights[eid]
  const extent = Landscape.extent[eid]
  const kind = Landscape.kind[eid]
  const sameGround =
    known !== undefined &&
    known.source === source &&
    known.extent === extent &&
    known.kind === kind &&
    known.pyramid.spacing === Landscape.spacing[eid]
  if (sameGround && known.reach === Landscape.reach[eid]) return known
  if (known) endLand(lands, known)
  if (known && !sameGround) noteChanged(context, 'heights', eid, EVERYWHERE)
  if (!source) return undefined
  try {
    checkKind(lands, kind)
    const pyramid = createPyramid(
      frameOf(context.settings.up, source, Landscape.spacing[eid], Landscape.reach[eid], extent),
    )
    const land: Land = {
      eid,
      pyramid,
      source,
      reach: Landscape.reach[eid],
      extent,
      kind,
      holds: {
        counts: new Map(),
        coverage: undefined,
        reached: createCellHolds(),
        viewRoots: [],
        changedRoots: new Map(),
      },
      tiles: createTiles(lands, () => land),
      found: { missing: new IdList(), spare: new IdList(), easing: 0, served: 0, share: 0.5, flightScale: 0.5 },
      viewsVersion: -1,
      dirty: true,
      cuts: 1,
      sinceCut: Number.MIN_VALUE,
      wholeAtCut: 0,
      batches: new Set(),
      ending: new AbortController(),
      successor: undefined,
      sheet: createSheet(sourceOf(context, 'heights', kind), pyramid, pyramid.edits),
      restamped: [],
      onGround: new Set(),
    }
    for (const footprint of lands.footprints.byObject.values()) holdForFootprint(land, footprint, 1)
    removeFromSet(faulty, eid)
    lands.list.push(land)
    lands.byEntity[eid] = land
    if (known) known.successor = land
    lands.applyStamps?.(land)
    claimSheet(land.sheet, (ranges, isChange) => announceEdits(context, land, ranges, isChange))
    return lands.byEntity[eid]
  } catch (error) {
    const reported = inSet(faulty, eid)
    addToSet(faulty, eid)
    if (!reported) report(context, error)
    return undefined
  }
}

const isChanging = (land: Land): boolean => land.dirty || land.found.easing + land.restamped.length > 0
export const isAtRest = (land: Land): boolean =>
  !isChanging(land) && !isBusy(land.tiles.queue) && !land.holds.coverage?.changed.size

/** In cells a frame. A camera that follows a standing body drifts by less. */
const LEAST_STRIDE = 1e-3

/** One pass of the rule, if anything that it depends on has changed. Returns whether it made one. */
export function refineLand(lands: Lands, land: Land): boolean {
  const { views, viewers, Landscape, elapsed } = lands
  const { pyramid, found } = land
  followCuts(views, land, isAtRest(land))
  if (!isChanging(land) && land.viewsVersion === views.version) return false
  land.tiles.queue.ranked &&= land.viewsVersion === views.version
  land.viewsVersion = views.version
  land.dirty = false
  land.tiles.unrefined.length = 0
  const easeMs = Landscape.easeMs[land.eid]
  const snaps = isInFirstView(lands, land)
  found.share = snaps || !(easeMs > 0) ? 1 : elapsed / easeMs
  // `measured` is 1.5 times the step.
  const isInFlight = views.stride > pyramid.spacing * LEAST_STRIDE
  found.flightScale = found.share < 1 && isInFlight ? viewers.list[0].lod.pixelScale / 1.5 : 0
  refine(pyramid, views.list, found)
  for (let round = 0; snaps && found.easing > 0 && round < pyramid.top * 2; round++) refine(pyramid, views.list, found)
  return true
}

export const landscaping = defineFeature((context): Lands => {
  const tracked = use(context, landscapeComponent)
  const lands: Lands = {
    context,
    viewers: use(context, viewing),
    loads: use(context, loading),
    footprints: use(context, footprinting),
    Landscape: tracked.component,
    members: tracked.members,
    tileEntities: use(context, tileComponent),
    byEntity: [],
    list: [],
    faulty: createIdSet(),
    views: { list: [], keys: [], version: 0, stride: 0.5, leap: 0.5 },
    applyStamps: undefined,
    listeners: { removed: [], stamped: [] },
    time: timeOf(context),
    elapsed: 0.5,
  }
  const { list } = lands
  const formerKinds = new Set<string>()
  lands.footprints.lands = {
    hold(footprint, more) {
      for (const land of list) holdForFootprint(land, footprint, more)
    },
    missingUnder(footprint) {
      for (const land of list) {
        const obstacle = missingUnder(land, footprint)
        if (obstacle) return obstacle
      }
      return undefined
    },
    hasHad: (kind) =>
      formerKinds.has(kind) || membersOf(lands.members).some((eid) => lands.Landscape.kind[eid] === kind),
  }
  watch(
    tracked,
    () => {},
    (eid) => {
      const land = lands.byEntity[eid]
      emit(lands.listeners.removed, eid)
      if (land) {
        formerKinds.add(land.kind)
        endLand(lands, land)
      }
      dropChanges(context, eid)
      removeFromSet(lands.faulty, eid)
      resetFields(tracked.component, eid)
    },
  )
  context.teardown.push(() => {
    for (const land of [...list]) endLand(lands, land)
  })
  context.reporters.push({
    members: lands.members,
    pending: () => list.filter((land) => !isAtRest(land)).length,
    progress(eid, progress) {
      const volume = peek(context, detecting)?.volumes[eid]
      if (volume) for (const land of list) addHeldProgress(land, volume, progress)
      if (!inSet(lands.members, eid)) return false
      const land = readLand(lands, eid)
      if (!land) {
        Object.assign(progress, { wanted: 1, failed: 1, done: true })
        return true
      }
      const { holds, tiles, found } = land
      const { queued, loading, failed } = tiles.queue.counts
      const roots = [...tiles.roots].filter(([key, { status }]) => status === 'loaded' && holds.counts.has(key))
      progress.spawned = found.served + roots.length
      progress.failed = failed + (holds.coverage?.refused.size ?? 0) + holds.viewRoots.filter((range) => !range).length
      progress.wanted = progress.spawned + progress.failed + queued + loading
      progress.done = isAtRest(land) && !viewsHaveChanged(lands.viewers, lands.views)
      return true
    },
  })
  return lands
})

/** With `read` false, its heights may lack the latest stamps. */
export function landOf(context: Context, eid: number, read = true): Land {
  const lands = use(context, landscaping)
  return (
    (inSet(lands.members, eid) && (read ? readLand : landFor)(lands, eid)) ||
    refuseEntity('landscape', eid, 'addLandscape')
  )
}
