// Taking up a change of a landscape's heights.

import { noteChanged } from '../../core/changes.js'
import type { Context } from '../../core/context.js'
import { grow } from '../../kernels/spatial/rectangle.js'
import { remeasure } from '../../kernels/terrain/pyramid/tiles.js'
import type { Land } from './land.js'
import { areaOfRange } from './sheet.js'

/** After a change of the edits in some ranges of level 0: least column and row, then greatest. */
export function announceEdits(context: Context, land: Land, ranges: (readonly number[])[], isChange: boolean): void {
  const areas = ranges.map((range) => areaOfRange(land.pyramid, range))
  remeasure(land.pyramid, areas, 'edit')
  land.dirty = true
  for (const area of areas) {
    if (isChange) noteChanged(context, 'heights', land.eid, area)
    for (const listener of land.onGround) listener(area, 'edit')
  }
}

/** Stamps are taken up when the ground is next read, so that adding a thousand measures each tile once. */
export function takeUpStamps(land: Land): void {
  const areas = land.restamped.splice(0)
  remeasure(land.pyramid, areas, 'stamp')
  land.dirty = true
  // The cells beside a sample that has moved tilt too.
  for (const area of areas) for (const listener of land.onGround) listener(grow(area, land.pyramid.spacing), 'stamp')
}
