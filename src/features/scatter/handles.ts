// Which plant an instance of a cell's set is, and edits of that set that are the library's own.

import { forEachPlantIn } from '../../kernels/clusters/planting.js'
import { boxOver, type Rectangle } from '../../kernels/spatial/rectangle.js'
import { around } from './felled.js'
import type { Planting, Plants } from './state.js'

/** Undefined for an instance that the game added to the set itself. */
export const numberOf = ({ numbers, gone, regrown }: Plants, handle: number): number | undefined =>
  handle < numbers.length && !gone[handle] ? numbers[handle] : regrown.get(handle)

/** The handles of the standing plants that have one of some numbers, by those. */
export function handlesOf({ numbers, gone, regrown }: Plants, wanted: ReadonlySet<number>): Map<number, number> {
  const handles = new Map<number, number>()
  // Most of a cell's thousands are ruled out without a look into the set.
  let least = Infinity
  let most = -Infinity
  for (const number of wanted) {
    least = Math.min(least, number)
    most = Math.max(most, number)
  }
  for (let handle = 0; handle < numbers.length; handle++) {
    const number = numbers[handle]
    if (number >= least && number <= most && !gone[handle] && wanted.has(number)) handles.set(number, handle)
  }
  for (const [handle, number] of regrown) if (wanted.has(number)) handles.set(number, handle)
  return handles
}

export function forgetHandle({ gone, regrown }: Plants, handle: number): void {
  if (handle < gone.length) gone[handle] = 1
  regrown.delete(handle)
}

/** A removal that is not the game's. */
export function takeOut(planting: Planting, plants: Plants, handle: number): void {
  planting.editing = true
  plants.instances.remove(handle)
  planting.editing = false
  forgetHandle(plants, handle)
}

/** Takes a plant out for now, and keeps it for when it may stand again. */
export function uproot(planting: Planting, plants: Plants, handle: number): void {
  const { transforms, slots, stride } = plants.instances
  const at = slots[handle] * stride
  plants.uprooted.set(numberOf(plants, handle) as number, transforms.slice(at, at + stride))
  takeOut(planting, plants, handle)
}

export function standUp(planting: Planting, plants: Plants, number: number, transform: Float32Array): void {
  plants.uprooted.delete(number)
  planting.editing = true
  plants.regrown.set(plants.instances.add(transform), number)
  planting.editing = false
}

/** Visits the slots of the plants that may stand in an area. Returns whether `visit` has said of any that it has moved. */
export function forEachSlotIn(
  planting: Planting,
  plants: Plants,
  area: Rectangle,
  visit: (slot: number) => boolean,
): boolean {
  // After a rebuild the tree knows the models' boxes, which need not hold their feet.
  const box = boxOver(around(planting, area), planting.reach.limit.grid.across, Infinity)
  return forEachPlantIn(plants.instances.store, Float64Array.from(box), visit)
}
