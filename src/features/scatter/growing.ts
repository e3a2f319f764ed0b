// Which plants grow in a cell. That follows from the source's heights at the cell's own level, the stamps and the scatter's
// rules, so neither an edit nor the camera changes it. Finer ground can only refuse more of them: see seating.ts.

import { report } from '../../core/context.js'
import { readLayout } from '../../kernels/clusters/instance-layout.js'
import { InstanceSet } from '../../kernels/clusters/instance-set.js'
import { leanAll, placeIn } from '../../kernels/clusters/leaning.js'
import { buildInOrder, curveOver } from '../../kernels/clusters/planting.js'
import type { Grown, ScatterJob } from '../../kernels/clusters/scatter.js'
import { askMask, createGrown, growCandidates, latticeOf, numbersIn } from '../../kernels/clusters/scatter.js'
import { rectangleOfCell } from '../../kernels/interest/cells.js'
import { upAxis } from '../../kernels/spatial/axes.js'
import type { Vector } from '../../kernels/spatial/box.js'
import { grow, intersect, type Rectangle } from '../../kernels/spatial/rectangle.js'
import { stampsUnderFeet } from '../../kernels/terrain/stamped-feet.js'
import type { StampRule } from '../../kernels/terrain/stamps.js'
import { felledIn } from './felled.js'
import { handlesOf, takeOut } from './handles.js'
import type { Cell, Planting, Plants, Work } from './state.js'

/** The game's `accept` is asked about this many plants between two readings of the clock. */
export const ASKED_IN_A_STEP = 16
/** A cell has at most 93 candidates along a side. */
const MOST_IN_A_CELL = 96 * 96
/** It is copied from before the game is called. */
let scratch: Grown | undefined

export const clears = ({ clear }: StampRule, batch: string): boolean => clear === true || clear.includes(batch)

/** One that throws refuses. */
export function isAccepted(planting: Planting, point: Vector): boolean {
  try {
    return Boolean(planting.species.accept?.(point))
  } catch (error) {
    const isNews = !planting.hasThrown
    planting.hasThrown = true
    if (isNews) report(planting.queue.loads.context, error)
    return false
  }
}

/** Plants in their set's layout. */
interface Crop {
  readonly transforms: Float32Array
  readonly numbers: Uint16Array
}

function growOnStamps(planting: Planting, job: ScatterJob, candidates: ArrayLike<number>, area: Rectangle): Crop {
  const { pyramid } = planting.land
  const { batch, lean } = planting.species
  const reshape = pyramid.stamps && stampsUnderFeet(pyramid.stamps, pyramid, area, (rule) => clears(rule, batch))
  scratch ??= createGrown(MOST_IN_A_CELL)
  const { count, points, slopes, numbers } = growCandidates(job, candidates, scratch, reshape)
  return {
    transforms:
      lean > 0 ? leanAll(points.subarray(0, count * 5), slopes, upAxis(pyramid.up), lean) : points.slice(0, count * 5),
    numbers: new Uint16Array(numbers.subarray(0, count)),
  }
}

/** Those of some candidates that grow and are not felled. All of them lie in `area`. */
function* growCrop(
  planting: Planting,
  cell: Cell,
  candidates: ArrayLike<number>,
  area: Rectangle,
): Generator<void, Crop> {
  const job = cell.job as ScatterJob
  const crop = growOnStamps(planting, job, candidates, area)
  const { accept } = planting.species
  const felled = felledIn(planting, cell)
  if (!accept && !felled) return crop
  const { transforms, numbers } = crop
  const stride = transforms.length / numbers.length
  const { x, y, z = 0 } = job.grid.origin
  let count = 0
  for (let i = 0; i < numbers.length; i++) {
    if (accept && i > 0 && i % ASKED_IN_A_STEP === 0) yield
    if (felled?.has(numbers[i])) continue
    const at = i * stride + placeIn(stride)
    if (
      accept &&
      !isAccepted(planting, { x: x + transforms[at], y: y + transforms[at + 1], z: z + transforms[at + 2] })
    )
      continue
    transforms.copyWithin(count * stride, i * stride, (i + 1) * stride)
    numbers[count++] = numbers[i]
  }
  return { transforms: transforms.slice(0, count * stride), numbers: numbers.slice(0, count) }
}

export const areaOfCell = ({ reach }: Planting, { column, row }: Cell): Rectangle =>
  rectangleOfCell(reach.limit.grid, column, row)

/** Asks the mask about a cell that has loaded. */
export function* maskCell({ species: { rule } }: Planting, job: ScatterJob): Work {
  for (let row = 0; rule.mask && row < job.grid.samples; row++) {
    askMask(job, rule.mask, row)
    yield
  }
}

/** All plants of a cell, on the cell's own heights. */
export function* growCell(planting: Planting, cell: Cell): Generator<void, Plants> {
  const job = cell.job as ScatterJob
  const { origin, up } = job.grid
  const { transforms, numbers } = yield* growCrop(
    planting,
    cell,
    curveOver(latticeOf(job).across),
    areaOfCell(planting, cell),
  )
  const layout = readLayout({ ...planting.species.set, transforms, origin, up })
  return {
    instances: new InstanceSet(undefined, buildInOrder(layout, transforms)),
    cluster: 0,
    numbers,
    gone: new Uint8Array(numbers.length),
    regrown: new Map(),
    uprooted: new Map(),
  }
}

/** The ground on which `growAgain` may change something. */
export const aroundCandidates = ({ species }: Planting, area: Rectangle): Rectangle =>
  grow(area, species.rule.density ** -0.5)

/** Takes out the plants of an area that no longer grow. Those that grow now are left uprooted, for seating to set down. */
export function* growAgain(planting: Planting, cell: Cell, plants: Plants, area: Rectangle): Work {
  const candidates = numbersIn(cell.job as ScatterJob, area)
  const within = intersect(aroundCandidates(planting, area), areaOfCell(planting, cell))
  const { transforms, numbers } = yield* growCrop(planting, cell, candidates, within)
  const { stride } = plants.instances
  const gone = new Set(candidates)
  const handles = handlesOf(plants, gone)
  for (const [i, number] of numbers.entries()) {
    gone.delete(number)
    if (!handles.has(number)) plants.uprooted.set(number, transforms.slice(i * stride, (i + 1) * stride))
  }
  for (const number of gone) {
    const handle = handles.get(number)
    plants.uprooted.delete(number)
    if (handle !== undefined) takeOut(planting, plants, handle)
  }
}
