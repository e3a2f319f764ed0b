// Kinds with `after`: such an object holds what lies under it, and waits until that has spawned or failed.

import { defineFeature, use } from '../../../core/features.js'
import { type Footprints, footprinting, type Obstacle, setFootprint } from '../../../core/footprints.js'
import { acrossAxis, type UpAxis, upAxis } from '../../../kernels/spatial/axes.js'
import { show } from '../../../util/checks.js'
import { IdList } from '../../../util/id-list.js'
import { addToSet, createIdSet, type IdSet, popFromSet } from '../../../util/id-set.js'
import { isFull } from '../../loading/loads.js'
import { findObjectsInBox } from '../find.js'
import type { KindRecord } from '../kinds.js'
import { kindIndex } from '../kinds.js'
import { requeue, requeueMissing } from '../ranking.js'
import { SLICE } from '../refresh.js'
import { countIn, FAILED, moveTo, NO_ROOM, REMOVED, SPAWNED, TO_LOAD, WAITING } from '../requests.js'
import { boxOfObject, describeObject, isOff, isPresent, kindOf, requestOf } from '../table.js'
import { type Holds, holdingObjects, renewHolds } from './holds.js'
import { type Regions, regionAround } from './regions.js'

export interface Waits {
  readonly holds: Holds
  readonly footprints: Footprints
  /** New ground, which the objects over it have yet to hear of. */
  readonly newGround: IdSet
  /** The names in `after` that objects have failed for, and that a landscape may yet bring. */
  readonly unknown: Set<KindRecord>
  /** The objects in WAITING, by what they wait for. Some have moved on since. */
  readonly byObstacle: Map<number | string, { obstacle: Obstacle; objects: Set<number> }>
}

const box = new Float64Array(6)
const found = new IdList()

/** Two boxes that only share an edge do not lie over each other, but a point on an edge does. */
function overlapsOnGround(up: UpAxis, a: Float64Array, b: Float64Array): boolean {
  return [0, acrossAxis(up)].every((axis) => {
    const wide = a[axis] < a[axis + 3] && b[axis] < b[axis + 3]
    return !wide || (a[axis] < b[axis + 3] && a[axis + 3] > b[axis])
  })
}

function isInside(regions: Regions, index: number, outer: number): boolean {
  const request = requestOf(regions.streaming.table, outer)
  let region = regionAround(regions, index)
  while (region && region.request !== request) region = regions.around[region.request]
  return region !== undefined
}

/** Adds to `held` the objects and cells under one, and tells the landscapes where it stands. */
function holdGround({ holds: { regions }, footprints }: Waits, index: number, active: boolean, held: number[]): void {
  const { streaming } = regions
  const { table, requests } = streaming
  const { up } = table.settings
  const { definition: own, after } = kindOf(table, index)
  const footprint = active && after ? { kinds: after, box: boxOfObject(table, index, new Float64Array(6)) } : undefined
  setFootprint(footprints, index, footprint)
  if (requests.phases[requestOf(table, index)] === WAITING) requeue(streaming, requestOf(table, index))
  if (!footprint) return
  const column = footprint.box.slice()
  column[upAxis(up)] = -Infinity
  findObjectsInBox(streaming, column, found, false)
  streaming.parts.grids?.openCellsUnder(footprint, found)
  for (const other of found.ids.subarray(0, found.count)) {
    const { name, definition } = kindOf(table, other)
    // Under '*', the ground may have the very definition that lists it.
    if (!footprint.kinds.includes(name) || definition === own || isOff(table, other)) continue
    if (!isPresent(table, other) || isInside(regions, other, index)) continue
    if (overlapsOnGround(up, boxOfObject(table, other, box), footprint.box)) held.push(other)
  }
}

/** Has the objects that stand over new ground work out their holds again. */
function tellThoseOver({ regions: { streaming }, dirty }: Holds, ground: number): void {
  const { table } = streaming
  const { name, isGround } = kindOf(table, ground)
  if (!isGround) return
  boxOfObject(table, ground, box)[upAxis(table.settings.up) + 3] = Infinity
  for (const other of findObjectsInBox(streaming, box, found, true).ids.subarray(0, found.count))
    if (requestOf(table, other) && kindOf(table, other).after?.includes(name)) addToSet(dirty, other)
}

function hasSettled({ streaming: { table, requests }, opened }: Regions, index: number): boolean {
  const request = requestOf(table, index)
  const phase = requests.phases[request]
  return !request || phase === FAILED || phase === REMOVED || (phase === SPAWNED && !opened[request]?.contents.length)
}

/** The first thing under an object that has neither spawned nor failed. */
export function obstacleOf({ holds, footprints }: Waits, index: number): Obstacle | undefined {
  const { regions, heldBy } = holds
  const { table } = regions.streaming
  const kinds = kindOf(table, index).after ?? []
  const isAwaited = (other: number): boolean =>
    !!heldBy.get(other)?.has(index) && kinds.includes(kindOf(table, other).name) && !hasSettled(regions, other)
  const ground = holds.held.get(index)?.find(isAwaited)
  if (!ground) return footprints.lands?.missingUnder({ kinds, box: boxOfObject(table, index, box) })
  const { key, kind } = describeObject(table, ground)
  const others = heldBy.get(ground)
  // Once it has been dropped, its index may be another's.
  const isCleared = (): boolean => heldBy.get(ground) !== others || hasSettled(regions, ground)
  return { id: ground, name: key === undefined ? `an object of kind ${show(kind)}` : show(key), isCleared }
}

function mustWait(waits: Waits, index: number): boolean {
  const { holds, byObstacle } = waits
  if (!kindOf(holds.regions.streaming.table, index).after) return false
  renewHolds(holds, index)
  const obstacle = obstacleOf(waits, index)
  if (!obstacle) return false
  const objects = byObstacle.get(obstacle.id)?.objects ?? new Set<number>()
  objects.add(index)
  byObstacle.set(obstacle.id, { obstacle, objects })
  return true
}

function unknownGroundOf({ holds, footprints, unknown }: Waits, { after: names }: KindRecord): KindRecord | undefined {
  const { kinds } = holds.regions.streaming.table
  for (let i = 0; names && i < names.length; i++) {
    const ground = kinds.list[kindIndex(kinds, names[i])]
    if (ground.definition || footprints.lands?.hasHad(ground.name)) continue
    unknown.add(ground)
    return ground
  }
  return undefined
}

function requeueKnown({ holds, footprints, unknown }: Waits): void {
  for (const ground of unknown) {
    if (!ground.definition && !footprints.lands?.hasHad(ground.name)) continue
    unknown.delete(ground)
    requeueMissing(holds.regions.streaming, ground)
  }
}

/** Queues again those whose wait may be over. */
function endWaits({ holds, byObstacle }: Waits): void {
  const { streaming } = holds.regions
  const { table, requests, loads } = streaming
  if (byObstacle.size === 0) return
  if (countIn(requests, WAITING) === 0) byObstacle.clear()
  for (const [id, { obstacle, objects }] of byObstacle) {
    // What is waited for must not queue behind what keeps room for the one that waits.
    const awaited = typeof id === 'number' ? requestOf(table, id) : 0
    if (requests.phases[awaited] === NO_ROOM && !isFull(loads)) moveTo(requests, awaited, TO_LOAD)
    if (!obstacle.isCleared()) continue
    byObstacle.delete(id)
    for (const index of objects)
      if (requests.phases[requestOf(table, index)] === WAITING) requeue(streaming, requestOf(table, index))
  }
}

export const waitingForGround = /* @__PURE__ */ defineFeature((context): Waits => {
  const holds = use(context, holdingObjects)
  const { parts, table, entities } = holds.regions.streaming
  const newGround = createIdSet()
  const footprints = use(context, footprinting)
  const waits: Waits = { holds, footprints, newGround, unknown: new Set(), byObstacle: new Map() }
  parts.after = {
    unknownGroundOf: (kind) => unknownGroundOf(waits, kind),
    holdGround: (index, active, held) => holdGround(waits, index, active, held),
    mustWait: (index) => mustWait(waits, index),
    endWaits() {
      if (waits.unknown.size > 0) requeueKnown(waits)
      endWaits(waits)
    },
    noteAppeared(index) {
      if (entities.hasSpawned && kindOf(table, index).isGround) addToSet(newGround, index)
    },
    noteMoved(index) {
      if (!kindOf(table, index).isGround) return
      for (const above of holds.heldBy.get(index) ?? []) addToSet(holds.dirty, above)
      addToSet(newGround, index)
    },
    noteDormant: (index) => setFootprint(footprints, index, undefined),
    tellSlice() {
      if (newGround.count === 0) return false
      for (let left = SLICE; left > 0 && newGround.count > 0; left--) tellThoseOver(holds, popFromSet(newGround))
      return true
    },
  }
  return waits
})
