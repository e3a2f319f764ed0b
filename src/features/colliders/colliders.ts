// Colliders are the cells of a grid, which come after the landscape. This file keeps those that are spawned up to date.

import { addComponent, addEntity, observe, onRemove } from 'bitecs'
import { discard } from '../../core/entities.js'
import { defineFeature, use } from '../../core/features.js'
import { reportMisspelt } from '../../core/names.js'
import type { Kind } from '../../core/objects.js'
import { expectSystem } from '../../core/systems.js'
import { rectangleOfCell } from '../../kernels/interest/cells.js'
import type { Rectangle } from '../../kernels/spatial/rectangle.js'
import { contains, EVERYWHERE, rectangle, touches } from '../../kernels/spatial/rectangle.js'
import { membersOf } from '../../util/id-set.js'
import { keyOfCell } from '../detectors/cell-holds.js'
import { type Coverage, recountDetectors } from '../detectors/coverage.js'
import { detecting } from '../detectors/feature.js'
import { requestRefresh } from '../detectors/state.js'
import type { Land } from '../landscape/land.js'
import { landscaping } from '../landscape/lands.js'
import type { GridCell } from '../objects/parts/grids.js'
import { propKindsOf } from '../props/list.js'
import { placingProps } from '../props/props.js'
import type { Placing } from '../props/state.js'
import { scattering } from '../scatter/plantings.js'
import { batchesOf } from '../scatter/single-plants.js'
import type { Plantings } from '../scatter/state.js'
import { type ColliderCell, followGround, followPlants, followProps, type Physics } from './cells.js'

/** The colliders of one call of an adapter. */
export interface Attachment {
  readonly eid: number
  readonly kind: string
  readonly landscape: number
  readonly batches: readonly string[]
  readonly propKinds: readonly string[]
  readonly physics: Physics<unknown>
  /** By the entity of the grid's cell. */
  readonly cells: Map<number, ColliderCell<unknown>>
  readonly dirtyGround: Set<ColliderCell<unknown>>
  readonly dirtyPlants: Set<ColliderCell<unknown>>
  readonly dirtyProps: Set<ColliderCell<unknown>>
  /** The same cells, by their column and row; and whether one has gone since the bodies were last looked at. */
  readonly places: Set<string>
  hasLost: boolean
  /** The land that it listens to. */
  land: Land | undefined
  readonly onGround: (area: Rectangle) => void
}

export interface Colliders {
  readonly plantings: Plantings
  readonly placing: Placing
  readonly tag: object
  readonly list: Attachment[]
  /** By kind. A grid cannot be removed, so it waits for the next attachment of its kind. */
  readonly grids: Map<string, Coverage>
}

function mark({ cells }: Attachment, dirty: Set<ColliderCell<unknown>>, area: Rectangle): void {
  for (const cell of cells.values()) if (touches(cell.area, area)) dirty.add(cell)
}

/** Makes afresh the colliders of the cells that are marked. */
export function updateColliders({ plantings, placing }: Colliders, attachment: Attachment): void {
  const { physics, batches, propKinds, dirtyGround, dirtyPlants, dirtyProps, onGround } = attachment
  const land = plantings.lands.byEntity[attachment.landscape]
  if (land !== attachment.land) {
    attachment.land?.onGround.delete(onGround)
    attachment.land = land
    land?.onGround.add(onGround)
    onGround(EVERYWHERE)
  }
  if (dirtyGround.size + dirtyPlants.size + dirtyProps.size === 0) return
  const own = [...plantings.byEntity.values()].filter((one) => one.land === land && batches.includes(one.species.batch))
  for (const cell of dirtyGround) if (dirtyGround.delete(cell)) followGround(physics, cell, land?.pyramid)
  for (const cell of dirtyPlants) if (dirtyPlants.delete(cell)) followPlants(physics, cell, plantings, own)
  for (const cell of dirtyProps) if (dirtyProps.delete(cell)) followProps(physics, cell, placing, propKinds)
}

export function reportNames({ plantings, placing }: Colliders, { kind, batches, propKinds }: Attachment): void {
  const { context } = plantings
  reportMisspelt(context, "attachRapier's plants", batches, batchesOf(plantings))
  reportMisspelt(context, "attachRapier's props", propKinds, propKindsOf(placing))
  const { Detector, members } = use(context, detecting)
  const { kinds } = placing.streaming.table
  for (const eid of membersOf(members)) {
    const unknown = (Detector.kinds[eid] ?? []).filter((name) => name === kind || !kinds.indices.has(name))
    reportMisspelt(context, "a detector's kinds", unknown, [kind])
  }
}

function keyAt({ grids }: Colliders, { kind }: Attachment, u: number, v: number): string {
  const { originU, originV, size } = (grids.get(kind) as Coverage).grid
  return keyOfCell(Math.floor((u - originU) / size), Math.floor((v - originV) / size))
}

const placeOf = (colliders: Colliders, attachment: Attachment, { left, near, right, far }: Rectangle): string =>
  keyAt(colliders, attachment, (left + right) / 2, (near + far) / 2)

/** Whether a place lies on an attachment's land, and has no colliders. */
export function lacksGround(colliders: Colliders, attachment: Attachment, u: number, v: number): boolean {
  const pyramid = colliders.plantings.lands.byEntity[attachment.landscape]?.pyramid
  if (!pyramid || attachment.places.has(keyAt(colliders, attachment, u, v))) return false
  const { originU, originV, width, depth, spacing } = pyramid
  const extent = rectangle(originU, originV, originU + width * spacing, originV + depth * spacing)
  return width === Infinity || contains(extent, u, v)
}

function dropCell(colliders: Colliders, attachment: Attachment, eid: number): void {
  const { cells, physics, dirtyGround, dirtyPlants, dirtyProps } = attachment
  const cell = cells.get(eid)
  if (!cell) return
  cells.delete(eid)
  attachment.places.delete(placeOf(colliders, attachment, cell.area))
  attachment.hasLost = true
  for (const dirty of [dirtyGround, dirtyPlants, dirtyProps]) dirty.delete(cell)
  followGround(physics, cell, undefined)
  followPlants(physics, cell, colliders.plantings, [])
  followProps(physics, cell, colliders.placing, [])
}

/** Has the grid and the scatters look at every detector again, since what those take has changed. */
export function lookAgain({ plantings, grids }: Colliders, kind: string): void {
  const detectors = use(plantings.context, detecting)
  const coverages = [grids.get(kind), ...Array.from(plantings.byEntity.values(), ({ reach }) => reach.coverage)]
  for (const coverage of coverages) recountDetectors(detectors, coverage)
  requestRefresh(detectors)
}

export function attach(
  colliders: Colliders,
  fields: Pick<Attachment, 'kind' | 'landscape' | 'batches' | 'propKinds' | 'physics'>,
) {
  const { context, heldWith } = colliders.plantings
  const attachment: Attachment = {
    ...fields,
    eid: addEntity(context.world),
    cells: new Map(),
    dirtyGround: new Set(),
    dirtyPlants: new Set(),
    dirtyProps: new Set(),
    places: new Set(),
    hasLost: true,
    land: undefined,
    onGround(area) {
      mark(attachment, attachment.dirtyGround, area)
      if (fields.propKinds.length > 0) mark(attachment, attachment.dirtyProps, area)
    },
  }
  addComponent(context.world, attachment.eid, colliders.tag)
  colliders.list.push(attachment)
  heldWith.set(fields.kind, fields.batches)
  return attachment
}

/** A cell has its colliders as soon as it has spawned, so what comes after it never falls. */
export const kindOfCells = (colliders: Colliders, attachment: Attachment, land: Land): Kind<unknown, GridCell> => ({
  after: [land.kind],
  spawn(eid, { data: { column, row } }) {
    const area = rectangleOfCell((colliders.grids.get(attachment.kind) as Coverage).grid, column, row)
    const cell = { area, ground: undefined, heights: undefined, plants: new Map(), props: new Map() }
    if (!colliders.list.includes(attachment)) return
    attachment.cells.set(eid, cell)
    attachment.dirtyGround.add(cell)
    attachment.dirtyPlants.add(cell)
    attachment.dirtyProps.add(cell)
    attachment.places.add(placeOf(colliders, attachment, area))
    updateColliders(colliders, attachment)
  },
  despawn: (eid) => dropCell(colliders, attachment, eid),
})

export const colliding = /* @__PURE__ */ defineFeature((context): Colliders => {
  const lands = use(context, landscaping)
  const plantings = use(context, scattering)
  const placing = use(context, placingProps)
  const colliders: Colliders = { plantings, placing, tag: {}, list: [], grids: new Map() }
  const { list } = colliders
  const end = (attachment: Attachment): void => {
    list.splice(list.indexOf(attachment), 1)
    for (const eid of [...attachment.cells.keys()]) dropCell(colliders, attachment, eid)
    attachment.land?.onGround.delete(attachment.onGround)
    plantings.heldWith.delete(attachment.kind)
    attachment.physics.end()
  }
  const stop = observe(context.world, onRemove(colliders.tag), (eid: number) => {
    for (const attachment of list.filter((other) => other.eid === eid)) {
      end(attachment)
      lookAgain(colliders, attachment.kind)
    }
  })
  expectSystem(context, {
    name: 'streamColliders',
    neededBy: 'colliders',
    installedBy: 'attachRapier',
    isNeeded: () => list.length > 0,
  })
  lands.listeners.removed.push((eid) => {
    for (const attachment of list.filter(({ landscape }) => landscape === eid)) discard(context, attachment.eid)
  })
  plantings.onPlants.add(({ species }, area) => {
    for (const attachment of list.filter(({ batches }) => batches.includes(species.batch)))
      mark(attachment, attachment.dirtyPlants, area)
  })
  placing.onProps.add((kind, area) => {
    for (const attachment of list)
      if (attachment.propKinds.includes(kind)) mark(attachment, attachment.dirtyProps, area)
  })
  context.teardown.push(() => {
    stop()
    for (const attachment of [...list]) {
      end(attachment)
      discard(context, attachment.eid)
    }
  })
  return colliders
})
