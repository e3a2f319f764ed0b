// From the Scatter component to its state.

import { resetFields } from '../../../components/store.js'
import { dropChanges, noteChanged } from '../../core/changes.js'
import { scatterComponent } from '../../core/components.js'
import { type Context, complain, report } from '../../core/context.js'
import { defineFeature, peek, use } from '../../core/features.js'
import { setOwner } from '../../core/owners.js'
import { createPages } from '../../core/pages.js'
import { releaseSource, sourceOf } from '../../core/records.js'
import { watch } from '../../core/tracking.js'
import { readLayout } from '../../kernels/clusters/instance-layout.js'
import { readLevels } from '../../kernels/clusters/levels.js'
import { PLANTS_IN_A_PAGE } from '../../kernels/clusters/records.js'
import { readScatterOptions } from '../../kernels/clusters/scatter.js'
import { EVERYWHERE } from '../../kernels/spatial/rectangle.js'
import { TILE_CELLS } from '../../kernels/terrain/pyramid/pyramid.js'
import { checkFunction, refuse, show } from '../../util/checks.js'
import { misuse, NearlandsError } from '../../util/error.js'
import { addToSet, createIdSet, inSet, membersOf, removeFromSet } from '../../util/id-set.js'
import { checkBatch, checkClusterHooks, clustering } from '../clusters/clusters.js'
import { createCellHolds } from '../detectors/cell-holds.js'
import { recountDetectors } from '../detectors/coverage.js'
import { detecting } from '../detectors/feature.js'
import type { Volume } from '../detectors/state.js'
import { gridOfTiles } from '../landscape/holds.js'
import type { Land } from '../landscape/land.js'
import { landOf, landscaping, readLand } from '../landscape/lands.js'
import { addTaskQueue, removeTaskQueue } from '../loading/task-queues.js'
import { beginCell, dropCell, heightsOf } from './cells.js'
import { noteGround } from './following.js'
import { clears } from './growing.js'
import { addReachedCells, fillProgress, hasWork } from './progress.js'
import { MOST_CELLS, MOST_PLANTS, rankCell } from './reach.js'
import { claimPlants } from './records.js'
import { claimSeed, defaultSeedOf } from './seeds.js'
import type { Cell, LandscapeScatterOptions, Planting, Plantings, Species } from './state.js'
import { beginWork } from './work.js'

/** A cell has about this many candidates along a side, but is no wider than a tile of the level after. */
const CANDIDATES = 64
const COARSEST_LEVEL = 5

const cellLevelFor = (density: number, spacing: number): number =>
  Math.min(Math.round(Math.log2((CANDIDATES * density ** -0.5) / (TILE_CELLS * spacing))), COARSEST_LEVEL)

/** Checks a scatter's options, for a land. */
export function speciesOf(plantings: Plantings, land: Land, options: LandscapeScatterOptions): Species {
  const { batch, box, builder, occluded, mask, accept, lean = 0 } = options
  if (accept !== undefined) checkFunction('accept', accept)
  if (!(typeof lean === 'number' && lean >= 0 && lean <= 1)) refuse('lean', lean, 'a number from 0 to 1')
  if (typeof batch !== 'string') refuse('batch', batch, 'a string')
  const given = readScatterOptions(options)
  const rule = { ...given, mask, seed: options.seed ?? defaultSeedOf(plantings.context, batch, given.density) }
  const layout = readLayout({ ...readLevels(options), box, layout: lean > 0 ? 'matrix' : 'point', transforms: [] })
  const reach = (layout.lodDistances.at(-1) as number) * (layout.lodBy === 'size' ? rule.scale[1] : 1)
  if ([...plantings.byEntity.values()].some(({ species }) => species.batch === batch))
    misuse(`a scatter has the batch ${show(batch)} already. Give each its own`)
  checkBatch(plantings.clusters, batch, layout)
  checkClusterHooks(occluded, builder)
  const { spacing, width, depth } = land.pyramid
  const span = (2 * Math.min(reach, land.reach)) / spacing
  if (
    (Math.min(span, width) * Math.min(span, depth)) / (TILE_CELLS * 2 ** cellLevelFor(rule.density, spacing)) ** 2 >
    MOST_CELLS
  ) {
    const problem = `a density of ${rule.density} out to ${Math.min(reach, land.reach)} needs more than ${MOST_CELLS} cells`
    throw new NearlandsError('limit', `${problem}. Lower the density, or the last of lodDistances`)
  }
  return {
    batch,
    rule,
    set: { ...readLevels(options), box: layout.box, layout: layout.layout },
    builder,
    occluded,
    accept,
    lean,
    reach,
  }
}

/** A detector that names a scatter holds its land too. */
function recountHolders(context: Context, { holds }: Land): void {
  const detectors = peek(context, detecting)
  if (detectors) recountDetectors(detectors, holds.coverage)
}

function createPlanting(plantings: Plantings, eid: number, land: Land): Planting {
  const { context, Scatter } = plantings
  const entries = Object.entries(Scatter).map(([name, field]) => [name, field[eid]])
  const species = speciesOf(plantings, land, Object.fromEntries(entries))
  const level = cellLevelFor(species.rule.density, land.pyramid.spacing)
  const grid = gridOfTiles(land.pyramid, level)
  const most = Math.min(MOST_CELLS * 2, MOST_PLANTS / (grid.size ** 2 * species.rule.density))
  const takes = ({ kindNames }: Volume): boolean =>
    kindNames?.some((name) => name === species.batch || plantings.heldWith.get(name)?.includes(species.batch)) === true
  const added = sourceOf(context, 'plants', species.batch)
  const planting: Planting = {
    eid,
    fields: entries.map(([, value]) => value),
    species,
    land,
    level,
    reach: { limit: { grid, most, takes }, coverage: undefined, holds: createCellHolds(), views: [] },
    queue: addTaskQueue<Cell>(plantings.lands.loads, 'plantCells', {
      rank: (cell) => rankCell(plantings, planting, cell),
      start: ({ column, row }, signal) => heightsOf(land, level, column, row, signal),
      loaded(cell, base) {
        if (base) beginWork(planting.growing, cell, beginCell(plantings, planting, cell, base as Float32Array))
      },
    }),
    cells: new Map(),
    felled: { numbers: new Map(), source: sourceOf(context, 'felled', species.batch) },
    seeds: sourceOf(context, 'seed', species.batch),
    isOutdated: false,
    added: {
      plants: new Map(),
      byCell: new Map(),
      serial: 0,
      source: added,
      pages: createPages(PLANTS_IN_A_PAGE, added.dirty),
    },
    rearranged: new Set(),
    waiting: new Set(),
    growing: new Set(),
    seating: new Set(),
    marked: new Set(),
    markedAsOf: -1,
    wholeAtCut: land.wholeAtCut,
    hasThrown: false,
    editing: false,
    changed: new Map(),
    onGround: (area, cause) => noteGround(context, planting, area, cause),
  }
  land.onGround.add(planting.onGround)
  land.batches.add(species.batch)
  recountHolders(context, land)
  return planting
}

function endPlanting(plantings: Plantings, planting: Planting): void {
  plantings.byEntity.delete(planting.eid)
  planting.land.onGround.delete(planting.onGround)
  planting.land.batches.delete(planting.species.batch)
  recountHolders(plantings.context, planting.land)
  planting.reach.coverage?.stop()
  releaseSource(planting.seeds)
  releaseSource(planting.felled.source)
  releaseSource(planting.added.source)
  for (const cell of planting.cells.values()) dropCell(plantings, planting, cell)
  removeTaskQueue(planting.queue)
}

function isAsMade({ Scatter }: Plantings, { eid, fields }: Planting): boolean {
  let i = 0
  for (const name in Scatter) if (Scatter[name as 'box'][eid] !== fields[i++]) return false
  return true
}

/** An entity's planting, made afresh if its fields or its land's have changed. Undefined while they are incomplete or bad. */
export function readPlanting(plantings: Plantings, eid: number): Planting | undefined {
  const { context, Scatter, lands, byEntity, faulty } = plantings
  const landscape = Scatter.landscape[eid]
  const land = inSet(lands.members, landscape) ? readLand(lands, landscape) : undefined
  const known = byEntity.get(eid)
  if (known && known.land === land && !known.isOutdated && isAsMade(plantings, known)) return known
  if (known) {
    const rearranged = known.rearranged.size > 0
    const problem = `the options of ${show(known.species.batch)} or of its landscape have changed, so it is planted afresh`
    endPlanting(plantings, known)
    noteChanged(context, 'plants', eid, EVERYWHERE)
    if (rearranged) complain(context, 'misuse', `${problem}, without what the game added or moved. Do that again`)
  }
  if (!landscape || !inSet(plantings.members, eid) || (!land && inSet(lands.members, landscape))) return undefined
  try {
    const planting = createPlanting(plantings, eid, land ?? landOf(context, landscape))
    removeFromSet(faulty, eid)
    byEntity.set(eid, planting)
    setOwner(context, eid, landscape)
    claimSeed(plantings, planting)
    claimPlants(plantings, planting)
  } catch (error) {
    const reported = inSet(faulty, eid)
    addToSet(faulty, eid)
    if (!reported) report(context, error)
  }
  return byEntity.get(eid)
}

export const scattering = /* @__PURE__ */ defineFeature((context): Plantings => {
  const tracked = use(context, scatterComponent)
  const { component: Scatter, members } = tracked
  const byEntity = new Map<number, Planting>()
  const [clusters, lands] = [use(context, clustering), use(context, landscaping)]
  const plantings: Plantings = {
    context,
    clusters,
    lands,
    Scatter,
    members,
    byEntity,
    faulty: createIdSet(),
    turn: 0,
    isWorking: false,
    onPlants: new Set(),
    heldWith: new Map(),
  }
  const all = (): Planting[] => membersOf(members).flatMap((eid) => readPlanting(plantings, eid) ?? [])
  watch(
    tracked,
    () => {},
    (eid) => {
      if (byEntity.has(eid)) endPlanting(plantings, byEntity.get(eid) as Planting)
      dropChanges(context, eid)
      setOwner(context, eid, 0)
      removeFromSet(plantings.faulty, eid)
      resetFields(Scatter, eid)
    },
  )
  lands.listeners.stamped.push((eid, { rule, area }) => {
    // One that changes the heights is heard of through the land.
    for (const planting of rule.heights === 'keep' ? byEntity.values() : [])
      if (planting.land.eid === eid && clears(rule, planting.species.batch)) planting.onGround(area, 'stamp')
  })
  context.teardown.push(() => {
    for (const planting of byEntity.values()) endPlanting(plantings, planting)
  })
  context.reporters.push({
    members,
    pending: () => [...byEntity.values()].filter((planting) => hasWork(plantings, planting)).length,
    progress(eid, progress) {
      const volume = peek(context, detecting)?.volumes[eid]
      if (volume) for (const planting of all()) addReachedCells(planting, volume, progress)
      if (!inSet(members, eid)) return false
      const planting = readPlanting(plantings, eid)
      if (planting) fillProgress(plantings, planting, progress)
      else Object.assign(progress, { wanted: 1, failed: 1, done: true })
      return true
    },
  })
  return plantings
})
