import { addComponent, hasComponent, removeComponent, type World } from 'bitecs'
import { Visible } from '../components/tags.js'
import { withRoom } from '../src/spatial/arrays.js'
import { copyList, IdList } from '../src/spatial/id-list.js'
import { addToSet, inSet, removeFromSet } from '../src/world/entity-set.js'
import { stateOf } from '../src/world/state.js'
import { seenBy } from '../src/world/viewers.js'

const NOTHING = new IdList()

/** Gives `Visible` to the entities with `SpatialBounds` that the primary viewer sees, and takes it from the rest. */
export function frustumCull<W extends World>(world: W): W {
  const state = stateOf(world)
  const { bounds, viewers } = state
  const { shown, tagged } = bounds
  const seen = viewers.length > 0 ? seenBy(state, viewers[0]) : NOTHING
  const serial = viewers.length > 0 ? viewers[0].seenSerial : 0
  if (serial === bounds.shownSerial) return world
  bounds.shownSerial = serial

  // Observers of the tag may query or remove entities, so the loops that change it work from copies.
  const before = copyList(shown, bounds.shownBefore)
  copyList(seen, shown)
  bounds.seenIn = withRoom(bounds.seenIn, bounds.all.places.length)
  for (let i = 0; i < shown.count; i++) bounds.seenIn[shown.ids[i]] = serial
  for (let i = 0; i < before.count; i++) {
    const eid = before.ids[i]
    if (bounds.seenIn[eid] === serial) continue
    removeFromSet(tagged, eid)
    if (hasComponent(world, eid, Visible)) removeComponent(world, eid, Visible)
  }
  for (let i = 0; i < shown.count; i++) {
    const eid = shown.ids[i]
    if (inSet(tagged, eid) || !inSet(bounds.all, eid)) continue
    addToSet(tagged, eid)
    addComponent(world, eid, Visible)
  }
  return world
}
