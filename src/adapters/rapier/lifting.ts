// Ground that rises lifts what rests on it. Rapier's ground is a sheet, and a body that it passed over would fall for ever.

import type { Heightfield, Vector } from '../../api/index.js'
import { type Body, bodiesOn, collidersOf } from './engine.js'
import { heightOnField } from './shapes.js'
import type { Space } from './space.js'

/** In the samples' spacing: how far a body may have sunk in, and how far below it a point must be to find its lowest. */
const MOST_SUNK = 0.25
const FAR_BELOW = 50

function lowestPointOf({ up }: Space, body: Body, spacing: number): Vector {
  let lowest = body.translation()
  for (const collider of collidersOf(body)) {
    const below = collider.translation()
    below[up] -= FAR_BELOW * spacing
    const point = collider.isSensor() ? undefined : collider.projectPoint(below, true)?.point
    if (point && point[up] < lowest[up]) lowest = point
  }
  return lowest
}

/** How far a body must rise to be no deeper in the new ground than in the old. It is 0 for one below the old, as in a cave. */
function riseOf(space: Space, body: Body, before: Heightfield, after: Heightfield): number {
  const { origin, up } = space
  const spacing = after.scale.x / after.columns
  const heightAt = (field: Heightfield, { x, y, z }: Vector): number =>
    heightOnField(field, { x: origin.x + x, y: origin.y + y, z: origin.z + z }) - origin[up]
  const middle = body.translation()
  if (Number.isNaN(heightAt(after, middle))) return 0
  const lowest = lowestPointOf(space, body, spacing)
  const under = Number.isNaN(heightAt(after, lowest)) ? middle : lowest
  const gap = lowest[up] - heightAt(before, under)
  const rises = [middle, under].map((point) => heightAt(after, point) - heightAt(before, point))
  return gap > -MOST_SUNK * spacing ? Math.max(...rises) - Math.max(gap, 0) : 0
}

export function noteRises(space: Space, before: Heightfield, after: Heightfield): void {
  for (const body of space.engine.bodies.getAll()) {
    const rise = body.isFixed() ? 0 : riseOf(space, body, before, after)
    if (rise > (space.rises.get(body) ?? 0)) space.rises.set(body, rise)
  }
}

/** Once all cells have changed, since a stack may stand on several. What lies on a body rises with it. */
export function liftBodies({ engine, up, rises }: Space): void {
  if (rises.size === 0) return
  for (const body of rises.keys()) if (!body.isValid()) rises.delete(body)
  const lifted = [...rises.keys()]
  for (const body of lifted) {
    const rise = rises.get(body) as number
    for (const other of collidersOf(body).flatMap((collider) => bodiesOn(engine, collider))) {
      const isAbove = other.isDynamic() && other.translation()[up] > body.translation()[up]
      if (!isAbove || (rises.get(other) ?? 0) >= rise) continue
      rises.set(other, rise)
      lifted.push(other)
    }
  }
  for (const [body, rise] of rises) {
    const place = body.translation()
    place[up] += rise
    body.setTranslation(place, true)
  }
  rises.clear()
  engine.propagateModifiedBodyPositionsToColliders()
}
