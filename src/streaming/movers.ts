import { hasComponent } from 'bitecs'
import { isCoordinate } from '../core/objects.js'
import type { Vector } from '../spatial/box.js'
import { moveBox } from '../spatial/tree-edit.js'
import { doubt } from './object-edits.js'
import { leaveRegion } from './regions.js'
import type { Resident, Streaming } from './state.js'
import { boxOfObject, CELL, MOVED } from './tables/objects.js'

const box = new Float64Array(6)

/** Moves a mover's object to where its entity is. Once it has moved, a keyed one no longer goes with its region. */
export function followMover(streaming: Streaming, resident: Resident): void {
  const { seenAt, eid, object } = resident
  if (!seenAt || !eid || !resident.request) return
  const { objects, context } = streaming
  const { position } = context.settings
  const x = position.x[eid]
  const y = position.y[eid]
  const z = position.z ? position.z[eid] : object.z
  if (x === seenAt[0] && y === seenAt[1] && z === seenAt[2]) return
  const index = streaming.requests.objects[resident.request]
  if (!isCoordinate(x) || !isCoordinate(y) || !isCoordinate(z) || objects.flags[index] & CELL) return
  // A game may clear the position that it takes from an entity. That is no move.
  if (!hasComponent(context.world, eid, position)) return
  const place: Vector = object
  place.x = seenAt[0] = objects.places[index * 4] = x
  place.y = seenAt[1] = objects.places[index * 4 + 1] = y
  place.z = seenAt[2] = objects.places[index * 4 + 2] = z
  moveBox(streaming.tree, index, boxOfObject(objects, index, box))
  doubt(streaming, index)
  if (object.key === undefined || objects.flags[index] & MOVED) return
  objects.flags[index] |= MOVED
  objects.parents[index] = 0
  leaveRegion(resident)
  streaming.kept.add(index)
  // If it is a region, its contents may have been held back for its old parent's sake.
  streaming.mayRelease = true
}

export function followMovers(streaming: Streaming): void {
  const { movers, residents } = streaming
  for (let i = 0; i < movers.count; i++) followMover(streaming, residents[movers.ids[i]] as Resident)
}
