// From the Props component to its state, and what the objects tell it.

import { resetFields } from '../../../components/store.js'
import { propsComponent } from '../../core/components.js'
import { report } from '../../core/context.js'
import { defineFeature, use } from '../../core/features.js'
import { hiding } from '../../core/hiding.js'
import { setOwner } from '../../core/owners.js'
import { watch } from '../../core/tracking.js'
import { readLevels } from '../../kernels/clusters/levels.js'
import { readBox } from '../../kernels/spatial/box.js'
import { boxOver, EVERYWHERE, grow, type Rectangle, unite } from '../../kernels/spatial/rectangle.js'
import { withRoom } from '../../util/arrays.js'
import { checkFunction, refuse, show } from '../../util/checks.js'
import { misuse } from '../../util/error.js'
import { IdList } from '../../util/id-list.js'
import { addToSet, createIdSet, inSet, removeFromSet } from '../../util/id-set.js'
import { clustering } from '../clusters/clusters.js'
import type { GroundCause } from '../landscape/land.js'
import { landOf, landscaping, readLand } from '../landscape/lands.js'
import { tellAppeared } from '../objects/add.js'
import { streamingFeature } from '../objects/feature.js'
import { findObjectsInBox } from '../objects/find.js'
import { findKind, type KindRecord, kindIndex, setAfter } from '../objects/kinds.js'
import { waitingForGround } from '../objects/parts/after.js'
import { markDirty, placeInTree } from '../objects/reach.js'
import { requestOfEntity } from '../objects/state.js'
import { kindOf, requestOf } from '../objects/table.js'
import { dropCluster, forEachLeafIn, noteChanged, takeOut } from './cells.js'
import { followEntity, liftEntity } from './ground.js'
import { type Placing, type PropKind, type PropsOptions, propKindOf } from './state.js'

/** An edit that touches no more cells than this shows in its own frame. */
const FEW_CELLS = 8

/** Throws for bad options. */
export function readOptions({ context, byEntity }: Placing, options: PropsOptions) {
  const { kind, on, pose } = options
  if (typeof kind !== 'string' || kind === '*') refuse('kind', kind, "the name of a kind, other than '*'")
  if ([...byEntity.values()].some(({ record }) => record.name === kind))
    misuse(`kind ${show(kind)} has props already. Remove their entity first`)
  if (pose !== undefined) checkFunction('pose', pose)
  if (on !== undefined && context.settings.flat)
    misuse('props on a landscape need a height, but the position store has no z. Give it one')
  const land = on === undefined ? undefined : landOf(context, on)
  if (land?.kind === kind) refuse('kind', kind, "other than the landscape's")
  return { land, pose, box: readBox('box', options.box, new Float64Array(6)), levels: readLevels(options) }
}

function objectsOf({ streaming }: Placing, record: KindRecord): number[] {
  const all = Float64Array.from(boxOver(EVERYWHERE, 1, Infinity))
  const { ids, count } = findObjectsInBox(streaming, all, new IdList(), true)
  return Array.from(ids.subarray(0, count)).filter((index) => kindOf(streaming.table, index) === record)
}

/** Has the detectors look afresh at a kind's objects, whose boxes or hooks have changed. */
function lookAgain({ streaming }: Placing, objects: readonly number[]): void {
  for (const index of objects) {
    if (!inSet(streaming.movers.grid.members, requestOf(streaming.table, index))) placeInTree(streaming, index)
    markDirty(streaming, index, true)
    tellAppeared(streaming, index)
  }
}

function noteGround(kind: PropKind, changed: Rectangle, cause: GroundCause): void {
  // A prop on the very edge of an edit must not be lost to rounding.
  const area = grow(changed, (kind.land?.pyramid.spacing ?? 0) * 1e-3)
  let cells = 0
  forEachLeafIn(kind.roots.values(), area, (cell) => {
    cell.moved = unite(cell.moved, area)
    if (typeof cause === 'string' && ++cells <= FEW_CELLS) kind.urgent.add(cell)
    else kind.due.add(cell)
  })
}

function beginKind(placing: Placing, eid: number): void {
  const { context, streaming, Props } = placing
  const { table, requests } = streaming
  const entries = Object.entries(Props).map(([name, field]) => [name, field[eid]])
  const options = readOptions(placing, { ...Object.fromEntries(entries), on: Props.on[eid] || undefined })
  const mayHaveObjects = findKind(table.kinds, Props.kind[eid]) !== undefined
  const place = kindIndex(table.kinds, Props.kind[eid])
  const kind: PropKind = {
    ...options,
    eid,
    fields: entries.map(([, value]) => value),
    record: table.kinds.list[place],
    layout: 'point',
    roots: new Map(),
    arrivals: new IdList(),
    returning: new IdList(),
    urgent: new Set(),
    due: new Set(),
    hasBeenWhole: false,
    reportedIn: -1,
    touched: [],
    onGround: (area, cause) => noteGround(kind, area, cause),
  }
  const objects = mayHaveObjects ? objectsOf(placing, kind.record) : []
  placing.byEntity.set(eid, kind)
  placing.byKind[place] = kind
  table.kinds.hasProps = kind.record.isProp = true
  kind.record.ground = kind.land?.kind
  setAfter(kind.record)
  if (kind.land) use(context, waitingForGround)
  kind.land?.onGround.add(kind.onGround)
  setOwner(context, eid, Props.on[eid])
  for (const index of objects) {
    const entity = requests.eids[requestOf(table, index)]
    placing.lifts = withRoom(placing.lifts, entity + 1)
    if (inSet(placing.hiding.hidden, entity)) placing.hidden.set(entity, index)
  }
  lookAgain(placing, objects)
}

export function tellOfProps({ onProps }: Placing, kind: string, area: Rectangle): void {
  for (const listener of onProps) listener(kind, area)
}

function endKind(placing: Placing, kind: PropKind): void {
  const { record } = kind
  const objects = placing.context.detach ? [] : objectsOf(placing, record)
  placing.byEntity.delete(kind.eid)
  placing.byKind[placing.byKind.indexOf(kind)] = undefined
  kind.land?.onGround.delete(kind.onGround)
  record.isProp = false
  record.ground = undefined
  setAfter(record)
  for (const index of objects) if (index < placing.cellIds.length) placing.cellIds[index] = 0
  lookAgain(placing, objects)
  tellOfProps(placing, record.name, EVERYWHERE)
  for (const set of [kind.urgent, kind.due]) set.clear()
  kind.arrivals.count = kind.returning.count = 0
  const cells = placing.cells.filter((cell) => cell?.kind === kind)
  for (const cell of cells) {
    if (!cell) continue
    placing.cells[cell.id] = undefined
    placing.freeIds.push(cell.id)
  }
  for (const cell of cells) if (cell) dropCluster(placing, cell)
}

function isAsMade({ Props }: Placing, { eid, fields }: PropKind): boolean {
  let i = 0
  for (const name in Props) if (Props[name as 'box'][eid] !== fields[i++]) return false
  return true
}

/** An entity's props, placed afresh if its fields or its land's have changed. Undefined while they are incomplete or bad. */
export function readProps(placing: Placing, eid: number): PropKind | undefined {
  const { context, Props, lands, byEntity, faulty } = placing
  const isLandscape = inSet(lands.members, Props.on[eid])
  const land = isLandscape ? readLand(lands, Props.on[eid]) : undefined
  const known = byEntity.get(eid)
  if (known && known.land === land && isAsMade(placing, known)) return known
  if (known) endKind(placing, known)
  if (Props.kind[eid] === undefined || !inSet(placing.members, eid) || (isLandscape && !land)) return undefined
  try {
    beginKind(placing, eid)
    removeFromSet(faulty, eid)
  } catch (error) {
    const reported = inSet(faulty, eid)
    addToSet(faulty, eid)
    if (!reported) report(context, error)
  }
  return byEntity.get(eid)
}

export const hasWork = ({ arrivals, returning, urgent, due }: PropKind): boolean =>
  arrivals.count + returning.count + urgent.size + due.size > 0

function listenToObjects(placing: Placing): void {
  const { streaming, hidden } = placing
  const changed = (index: number): void => {
    const kind = propKindOf(placing, index)
    if (kind) noteChanged(placing, kind, index)
  }
  streaming.parts.onChanged.push(changed)
  streaming.parts.onDropped.push((index) => {
    const kind = propKindOf(placing, index)
    if (kind) takeOut(placing, kind, index)
  })
  streaming.parts.props = {
    noteDefined(record) {
      if (record.isProp) lookAgain(placing, objectsOf(placing, record))
    },
    liftEntity(index, eid) {
      const kind = propKindOf(placing, index)
      if (kind) liftEntity(placing, kind, index, eid)
    },
    followEntity(index, eid) {
      const kind = propKindOf(placing, index)
      if (kind) followEntity(placing, kind, eid)
    },
  }
  placing.hiding.listeners.push((eid, isHidden) => {
    const index = hidden.get(eid) ?? streaming.requests.indices[requestOfEntity(streaming.entities, eid)]
    hidden.delete(eid)
    if (!index || !propKindOf(placing, index)) return
    if (isHidden) hidden.set(eid, index)
    // One that is in no cell has gone, or will be looked at anyway.
    if (placing.cellIds[index] > 0) changed(index)
  })
}

export const placingProps = /* @__PURE__ */ defineFeature((context): Placing => {
  const tracked = use(context, propsComponent)
  const placing: Placing = {
    context,
    streaming: use(context, streamingFeature),
    clusters: use(context, clustering),
    lands: use(context, landscaping),
    hiding: use(context, hiding),
    Props: tracked.component,
    members: tracked.members,
    byEntity: new Map(),
    byKind: [],
    faulty: createIdSet(),
    cells: [undefined],
    freeIds: [],
    cellIds: new Int32Array(0),
    handles: new Int32Array(0),
    lifts: new Float64Array(0),
    hidden: new Map(),
    onProps: new Set(),
  }
  const { byEntity, members } = placing
  listenToObjects(placing)
  watch(
    tracked,
    () => {},
    (eid) => {
      const kind = byEntity.get(eid)
      if (kind) endKind(placing, kind)
      setOwner(context, eid, 0)
      removeFromSet(placing.faulty, eid)
      resetFields(placing.Props, eid)
    },
  )
  context.reporters.push({
    members,
    pending: () => [...byEntity.values()].filter(hasWork).length,
    progress(eid, progress) {
      if (!inSet(members, eid)) return false
      const kind = readProps(placing, eid)
      const done = !kind || !hasWork(kind)
      Object.assign(progress, { wanted: 1, spawned: +(done && !!kind), failed: +!kind, done })
      return true
    },
  })
  return placing
})
