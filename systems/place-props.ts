import type { World } from 'bitecs'
import { use } from '../src/core/features.js'
import { systemContextOf } from '../src/core/hooks.js'
import { deadlineOf, isPast, runSystem } from '../src/core/systems.js'
import { isLayerOff, isPresent } from '../src/features/objects/table.js'
import { fileProp } from '../src/features/props/cells.js'
import { updateCell } from '../src/features/props/instances.js'
import { hasWork, placingProps, readProps, tellOfProps } from '../src/features/props/props.js'
import { type Placing, type PropKind, propKindOf, UNFILED } from '../src/features/props/state.js'
import { IdList } from '../src/util/id-list.js'

/** The rest of the budget is for the systems that follow: the culls and the land. */
const SHARE_OF_BUDGET = 0.7
/** Up to this many new props of a kind show in the next frame, whatever the budget. More are filed in such slices. */
const SLICE = 256

/** Keeps an instance for every object whose kind has `Props`, on its ground, in `Cluster` entities of that kind's batch. */
export function placeProps<W extends World>(world: W): W {
  const context = systemContextOf(world)
  runSystem(context, 'placeProps', placeAll, use(context, placingProps))
  return world
}

function placeAll(placing: Placing): void {
  const { context, members } = placing
  for (let i = 0; i < members.count && !context.detach; i++) {
    const kind = readProps(placing, members.ids[i] | 0)
    if (kind && hasWork(kind)) placeKind(placing, kind)
    if (kind && kind.touched.length > 0) tellTouched(placing, kind)
  }
}

function tellTouched(placing: Placing, kind: PropKind): void {
  for (const area of kind.touched.splice(0)) tellOfProps(placing, kind.record.name, area)
}

/** Files some from the end of a list. An object may have gone since, and its index be another's. */
function fileFrom(placing: Placing, kind: PropKind, list: IdList, most: number, isOverdue: boolean): void {
  const { table } = placing.streaming
  for (let left = most; left > 0 && list.count > 0; left--) {
    const index = list.ids[--list.count] | 0
    if (placing.cellIds[index] !== UNFILED || propKindOf(placing, index) !== kind) continue
    placing.cellIds[index] = 0
    if (!isLayerOff(table, index) && isPresent(table, index)) fileProp(placing, kind, index, isOverdue)
  }
}

function placeKind(placing: Placing, kind: PropKind): void {
  const { arrivals, returning, urgent, due } = kind
  const deadline = deadlineOf(placing.context, SHARE_OF_BUDGET, !kind.hasBeenWhole)
  const isFew = arrivals.count <= SLICE
  fileFrom(placing, kind, returning, Infinity, true)
  do fileFrom(placing, kind, arrivals, SLICE, isFew)
  while (arrivals.count > 0 && !isPast(deadline))
  if (!isFew && arrivals.count === 0) kind.arrivals = new IdList()
  for (const cell of urgent) updateCell(placing, cell)
  // A cell that is built while props are still being filed would soon split.
  if (arrivals.count > 0) return
  for (const cell of due) {
    updateCell(placing, cell)
    if (isPast(deadline)) break
  }
  // A pose that needs another layout has taken all instances away.
  for (const cell of urgent) updateCell(placing, cell)
  kind.hasBeenWhole ||= !hasWork(kind)
}
