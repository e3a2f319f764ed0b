// One cell of a scatter: loading its heights, showing its plants, and dropping it.

import { clusterComponent } from '../../core/components.js'
import { discard } from '../../core/entities.js'
import { use } from '../../core/features.js'
import { addOwnEntity } from '../../core/tracking.js'
import { type ScatterJob, scatterJobOf } from '../../kernels/clusters/scatter.js'
import { fromGround } from '../../kernels/spatial/axes.js'
import { EVERYWHERE, grow, NOWHERE, type Rectangle } from '../../kernels/spatial/rectangle.js'
import {
  firstSampleOf,
  isOutside,
  NODE_CELLS,
  sampleAt,
  TILE_CELLS,
  TILE_SAMPLES,
} from '../../kernels/terrain/pyramid/pyramid.js'
import { readCluster } from '../clusters/clusters.js'
import type { ClusterState } from '../clusters/state.js'
import { keyOfCell } from '../detectors/cell-holds.js'
import { baseOf } from '../landscape/finest.js'
import type { Land } from '../landscape/land.js'
import { whenReady } from '../loading/loads.js'
import { cancel } from '../loading/task-queues.js'
import { handOver } from './added.js'
import { felledIn } from './felled.js'
import { noteEdit } from './game-edits.js'
import { areaOfCell, growCell, maskCell } from './growing.js'
import { forgetHandle, handlesOf, takeOut } from './handles.js'
import { plantInSlot } from './plant.js'
import { seat, standsOnItsSource, TOLERANCE } from './seating.js'
import type { Cell, Planting, Plantings, Plants, Work } from './state.js'
import { tellOfPlants } from './state.js'

const SIDE = TILE_CELLS + 1

export const createCell = (column: number, row: number): Cell => ({
  status: 'idle',
  load: undefined,
  priority: -Infinity,
  distance: NaN,
  column,
  row,
  job: undefined,
  plants: undefined,
  work: undefined,
  edited: NOWHERE,
  restamped: NOWHERE,
  tiles: new Set(),
})

/** Where a cell's plants may stand. One on the very edge must not be lost to rounding, and the game may move one anywhere. */
export const groundOfCell = (planting: Planting, cell: Cell): Rectangle =>
  planting.rearranged.has(cell)
    ? EVERYWHERE
    : grow(areaOfCell(planting, cell), planting.reach.limit.grid.size * TOLERANCE)

function jobFor({ land, species, reach }: Planting, { column, row }: Cell, base: Float32Array): ScatterJob {
  const { size } = reach.limit.grid
  const { up, originU, originV, width, depth, spacing } = land.pyramid
  const heights = new Float32Array(SIDE * SIDE)
  for (let j = 0; j < SIDE; j++) heights.set(base.subarray(sampleAt(0, j), sampleAt(SIDE, j)), j * SIDE)
  const origin = fromGround(up, originU + column * size, originV + row * size, 0)
  const grid = { heights, origin, spacing: size / TILE_CELLS, samples: SIDE, up }
  return scatterJobOf(grid, species.rule, [originU + width * spacing, originV + depth * spacing])
}

/** A source need not have levels above the landscape's own. Such a tile is then taken from the four below it. */
export function heightsOf(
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
      const finer = await heightsOf(land, level - 1, column * 2 + right, row * 2 + far, signal)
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

/** Takes out of a cell what is saved as removed. */
export function removeFelled(planting: Planting, cell: Cell, plants: Plants): void {
  const felled = felledIn(planting, cell)
  for (const handle of felled ? handlesOf(plants, felled).values() : []) takeOut(planting, plants, handle)
}

function showPlants(plantings: Plantings, planting: Planting, cell: Cell, plants: Plants): void {
  const { context, clusters } = plantings
  const { batch, builder, occluded } = planting.species
  const { instances } = plants
  instances.listeners.push((handle, removed) => {
    if (handle >= 0 && !planting.editing) noteEdit(context, planting, cell, plants, handle, removed)
    if (removed) forgetHandle(plants, handle)
    if (handle >= 0) tellOfPlants(plantings, planting, groundOfCell(planting, cell))
  })
  tellOfPlants(plantings, planting, groundOfCell(planting, cell))
  cell.plants = plants
  plants.cluster = addOwnEntity(use(context, clusterComponent), {
    instances,
    owner: planting.eid,
    occluded,
    builder,
    batch,
  })
  readCluster(clusters, plants.cluster)
  const cluster = clusters.states[plants.cluster] as ClusterState
  cluster.describe = (handle) => ({ plant: plantInSlot(planting, cell, plants, instances.slots[handle]) })
  // An observer of the new entity may have removed the scatter.
  if (cell.status !== 'loaded') removeCluster(plantings, plants)
}

/** Grows a cell's plants, sets them down and shows them. A cell in which nothing stands gets no cluster. */
export function* plantCell(plantings: Plantings, planting: Planting, cell: Cell): Work {
  const addedHere = (): number[] => [...(planting.added.byCell.get(keyOfCell(cell.column, cell.row))?.values() ?? [])]
  const area = groundOfCell(planting, cell)
  cell.restamped = NOWHERE
  const plants = yield* growCell(planting, cell)
  if (plants.numbers.length + addedHere().length === 0) return
  yield
  cell.edited = NOWHERE
  cell.tiles.clear()
  if (!standsOnItsSource(planting, cell)) yield* seat(planting, cell, plants, area)
  // What the game has felled and added may have changed between two steps.
  removeFelled(planting, cell, plants)
  if (cell.status !== 'loaded') return
  showPlants(plantings, planting, cell, plants)
  const added = addedHere()
  for (const number of added) handOver(planting, plants, number)
  if (added.length > 0) yield* seat(planting, cell, plants, area)
}

/** The work for a cell whose heights have come. */
export function* beginCell(plantings: Plantings, planting: Planting, cell: Cell, base: Float32Array): Work {
  const job = jobFor(planting, cell, base)
  yield* maskCell(planting, job)
  cell.job = job
  yield* plantCell(plantings, planting, cell)
}

function removeCluster({ context, clusters }: Plantings, { cluster, instances }: Plants): void {
  // The game may have removed the entity, whose id may be another's by now.
  if (clusters.states[cluster]?.instances === instances) discard(context, cluster)
}

export function dropCell(plantings: Plantings, planting: Planting, cell: Cell): void {
  const { plants } = cell
  const { cells, waiting, growing, seating, marked, rearranged } = planting
  if (plants) tellOfPlants(plantings, planting, groundOfCell(planting, cell))
  cells.delete(keyOfCell(cell.column, cell.row))
  cancel(planting.queue, cell)
  cell.plants = cell.work = undefined
  for (const set of [waiting, growing, seating, marked, rearranged]) set.delete(cell)
  if (plants) removeCluster(plantings, plants)
}
