// One cell of a scatter: loading it, hearing what the game does to it, and dropping it.

import { noteChanged } from '../../core/changes.js'
import { clusterComponent } from '../../core/components.js'
import { type Context, report } from '../../core/context.js'
import { discard } from '../../core/entities.js'
import { use } from '../../core/features.js'
import { isPast } from '../../core/systems.js'
import { addOwnEntity } from '../../core/tracking.js'
import { InstanceSet } from '../../kernels/clusters/instance-set.js'
import { boundsOfStore } from '../../kernels/clusters/instance-store.js'
import { placeIn } from '../../kernels/clusters/leaning.js'
import { type Planted, type PlantingJob, placeOfNumber, plant, scatterJobOf } from '../../kernels/clusters/scatter.js'
import { fromGround } from '../../kernels/spatial/axes.js'
import type { Rectangle } from '../../kernels/spatial/rectangle.js'
import { EVERYWHERE, groundUnder, rectangleAt, shift } from '../../kernels/spatial/rectangle.js'
import {
  firstSampleOf,
  isOutside,
  NODE_CELLS,
  sampleAt,
  TILE_CELLS,
  TILE_SAMPLES,
} from '../../kernels/terrain/pyramid/pyramid.js'
import { readCluster } from '../clusters/clusters.js'
import { keyOfCell } from '../detectors/cell-holds.js'
import { baseOf } from '../landscape/finest.js'
import type { Land } from '../landscape/land.js'
import { whenReady } from '../loading/loads.js'
import { cancel, enqueue } from '../loading/task-queues.js'
import { forgetAdded, handOver } from './added.js'
import { addFelled, around, numberingOf } from './felled.js'
import { editQuietly, forgetHandle, numberOf, seat, seatInSlices, takeOut } from './seating.js'
import { type Cell, type Planting, type Plantings, type Plants, widenArea } from './state.js'

const SIDE = TILE_CELLS + 1

/** The source's own heights decide what grows, so neither an edit nor the camera changes that. */
function jobFor({ land, species, reach }: Planting, { column, row }: Cell, base: Float32Array): PlantingJob {
  const { size } = reach.limit.grid
  const { up, originU, originV, width, depth, spacing } = land.pyramid
  const heights = new Float32Array(SIDE * SIDE)
  for (let j = 0; j < SIDE; j++) heights.set(base.subarray(sampleAt(0, j), sampleAt(SIDE, j)), j * SIDE)
  const origin = fromGround(up, originU + column * size, originV + row * size, 0)
  const grid = { heights, origin, spacing: size / TILE_CELLS, samples: SIDE, up }
  return {
    scatter: scatterJobOf(grid, species.rule, [originU + width * spacing, originV + depth * spacing]),
    set: species.set,
    lean: species.lean,
  }
}

/** A source need not have levels above the landscape's own. Such a tile is then taken from the four below it. */
function groundOf(
  land: Land,
  level: number,
  column: number,
  row: number,
  signal: AbortSignal,
): ReturnType<typeof baseOf> {
  const fromBelow = async (): Promise<Float32Array | undefined> => {
    let heights: Float32Array | undefined
    for (let quadrant = 0; quadrant < 4; quadrant++) {
      const [right, far, cells] = [quadrant & 1, quadrant >> 1, TILE_CELLS * 2 ** (level - 1)]
      if (isOutside(land.pyramid, cells, column * 2 + right, row * 2 + far)) continue
      const finer = await groundOf(land, level - 1, column * 2 + right, row * 2 + far, signal)
      if (!finer) continue
      heights ??= new Float32Array(finer.length).fill(NaN)
      for (let j = 0; j <= NODE_CELLS; j++)
        for (let i = 0; i <= NODE_CELLS; i++)
          heights[firstSampleOf(quadrant) + j * TILE_SAMPLES + i] = finer[sampleAt(i * 2, j * 2)]
    }
    return heights
  }
  return whenReady(
    baseOf(land, level, column, row, signal),
    (base) => base ?? (level > land.pyramid.top ? fromBelow() : undefined),
  )
}

export function loadCell(planting: Planting, cell: Cell, signal: AbortSignal): unknown {
  const { builder } = planting.species
  return whenReady(groundOf(planting.land, planting.level, cell.column, cell.row, signal), (base) => {
    const job = base && jobFor(planting, cell, base)
    return job && (builder ? builder.plant(job, signal) : plant(job))
  })
}

/** Takes out of a cell what is saved as removed. */
export function removeFelled(planting: Planting, cell: Cell, plants: Plants): void {
  const felled = planting.felled.numbers.get(keyOfCell(cell.column, cell.row))
  if (!felled) return
  editQuietly(planting, () => {
    for (const handle of [...plants.numbers.keys(), ...plants.regrown.keys()])
      if (felled.has(numberOf(plants, handle) as number)) takeOut(plants, handle)
  })
}

function groundOfSet({ reach }: Planting, { instances }: Plants): Rectangle {
  const box = new Float64Array(6)
  const { across } = reach.limit.grid
  const { origin } = instances.store.layout
  boundsOfStore(instances.store, box, 0)
  return shift(groundUnder(box, across), origin[0], origin[across])
}

/** The game is removing, adding or moving one instance. */
function noteEdit(
  context: Context,
  planting: Planting,
  cell: Cell,
  plants: Plants,
  handle: number,
  removed: boolean,
): void {
  const number = removed ? numberOf(plants, handle) : undefined
  if (!removed) planting.rearranged.add(cell)
  if (number !== undefined && number < 0) forgetAdded(context, planting, number)
  else if (number !== undefined) addFelled(planting, cell.column, cell.row, number)
  if (number === undefined || planting.rearranged.has(cell))
    widenArea(planting.changed, cell, groundOfSet(planting, plants))
  else if (number >= 0) {
    const { u, v } = placeOfNumber(numberingOf(planting), cell.column, cell.row, number)
    widenArea(planting.changed, cell, around(planting, rectangleAt(u, v)))
  }
}

/** Makes changes of what the game has done to the cells since the last update. */
export function noteEdits({ context }: Plantings, planting: Planting): void {
  for (const [cell, area] of planting.changed) {
    // Where an instance was added or went to is known only now.
    if (cell.plants && planting.rearranged.has(cell))
      widenArea(planting.changed, cell, groundOfSet(planting, cell.plants))
    noteChanged(context, 'plants', planting.eid, planting.changed.get(cell) ?? area)
  }
  planting.changed.clear()
}

function createPlants({ species, land, reach }: Planting, { column, row }: Cell, planted?: Planted): Plants {
  const { originU, originV, size } = reach.limit.grid
  const { up } = land.pyramid
  const origin = fromGround(up, originU + column * size, originV + row * size, 0)
  return {
    instances: planted
      ? new InstanceSet(undefined, planted.data)
      : new InstanceSet({ ...species.set, transforms: [], origin, up }),
    cluster: 0,
    numbers: planted?.numbers ?? new Uint16Array(0),
    gone: new Uint8Array(planted?.numbers.length ?? 0),
    regrown: new Map(),
    uprooted: new Map(),
    reseated: false,
  }
}

/** Has a cell that has loaded wait for `prepareCells`, if anything grows there. */
export function addPlants(planting: Planting, cell: Cell, planted?: Planted): void {
  if (planted?.numbers.length || planting.added.byCell.has(keyOfCell(cell.column, cell.row)))
    planting.arrived.set(cell, { plants: createPlants(planting, cell, planted), next: 0, begun: false })
}

/** The clock is read once for this many plants. */
const SIFT_SLICE = 16

/** Returns whether `accept` has been asked about all. If it throws, nothing more grows in the cell. */
function sift(
  context: Context,
  { species: { accept } }: Planting,
  work: { plants: Plants; next: number },
  deadline: number,
): boolean {
  const { instances, numbers } = work.plants
  const { transforms, slots, stride, origin } = instances
  try {
    while (accept && work.next < numbers.length) {
      const at = slots[work.next] * stride + placeIn(stride)
      const point = { x: origin.x + transforms[at], y: origin.y + transforms[at + 1], z: origin.z + transforms[at + 2] }
      if (!accept(point)) takeOut(work.plants, work.next)
      if (++work.next % SIFT_SLICE === 0 && isPast(deadline)) return false
    }
  } catch (error) {
    while (work.next < numbers.length) takeOut(work.plants, work.next++)
    report(context, error)
  }
  return true
}

/** Asks `accept` about the cells that have arrived, sets them on the ground and shows them, until the time is up. */
export function prepareCells(plantings: Plantings, planting: Planting, deadline: number): void {
  for (const [cell, work] of planting.arrived) {
    if (!sift(plantings.context, planting, work, deadline)) return
    // `accept` may have removed the scatter.
    if (!planting.arrived.has(cell)) continue
    if (!work.begun) widenArea(planting.unseated, cell, EVERYWHERE)
    work.begun = true
    if (!seatInSlices(planting, cell, work.plants, deadline)) return
    planting.arrived.delete(cell)
    showPlants(plantings, planting, cell, work.plants)
    if (isPast(deadline)) return
  }
}

function showPlants(plantings: Plantings, planting: Planting, cell: Cell, plants: Plants): void {
  const { context, clusters } = plantings
  const { batch, builder, occluded } = planting.species
  const { instances } = plants
  const added = planting.added.byCell.get(keyOfCell(cell.column, cell.row))
  removeFelled(planting, cell, plants)
  for (const number of added?.values() ?? []) handOver(planting, plants, number)
  if (added) seat(planting, cell, plants, EVERYWHERE)
  instances.listeners.push((handle, removed) => {
    if (handle >= 0 && !planting.editing) noteEdit(context, planting, cell, plants, handle, removed)
    if (removed) forgetHandle(plants, handle)
    plantings.markColliders?.(planting, cell)
  })
  plantings.markColliders?.(planting, cell)
  cell.plants = plants
  plants.cluster = addOwnEntity(use(context, clusterComponent), {
    instances,
    owner: planting.eid,
    occluded,
    builder,
    batch,
  })
  readCluster(clusters, plants.cluster)
  // An observer of the new entity may have removed the scatter.
  if (cell.status !== 'loaded') removeCluster({ context, clusters }, plants)
}

function removeCluster(
  { context, clusters }: Pick<Plantings, 'context' | 'clusters'>,
  { cluster, instances }: Plants,
): void {
  // The game may have removed the entity, whose id may be another's by now.
  if (clusters.states[cluster]?.instances === instances) discard(context, cluster)
}

function clearCell(plantings: Plantings, planting: Planting, cell: Cell): void {
  const { plants } = cell
  cancel(planting.queue, cell)
  cell.plants = undefined
  for (const cells of [planting.unseated, planting.arrived, planting.rearranged]) cells.delete(cell)
  if (!plants) return
  plantings.markColliders?.(planting, cell)
  removeCluster(plantings, plants)
}

export function dropCell(plantings: Plantings, planting: Planting, cell: Cell): void {
  planting.cells.delete(keyOfCell(cell.column, cell.row))
  clearCell(plantings, planting, cell)
}

/** Loads a cell again, for the sake of plants that are no longer felled. */
export function replant(plantings: Plantings, planting: Planting, key: string): void {
  const cell = planting.cells.get(key)
  if (cell?.status !== 'loaded') return
  clearCell(plantings, planting, cell)
  enqueue(planting.queue, cell)
}
