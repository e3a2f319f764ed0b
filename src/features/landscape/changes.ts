// Taking up a change of a landscape's heights.

import { noteChanged } from '../../core/changes.js'
import type { Context } from '../../core/context.js'
import { EDIT_SLACK, remeasure, STAMP_SLACK } from '../../kernels/terrain/pyramid/tiles.js'
import type { Land } from './land.js'
import { areaOfRange } from './sheet.js'

/** After a change of the edits in some ranges of level 0: least column and row, then greatest. */
export function announceEdits(context: Context, land: Land, ranges: (readonly number[])[], isChange: boolean): void {
  remeasure(land.pyramid, ranges, EDIT_SLACK)
  land.dirty = true
  for (const range of ranges) {
    const area = areaOfRange(land.pyramid, range)
    if (isChange) noteChanged(context, 'heights', land.eid, area)
    for (const listener of land.onGround) listener(area, true)
  }
}

/** Stamps are taken up when the ground is next read, so that adding a thousand measures each tile once. */
export function takeUpStamps(land: Land): void {
  const { originU, originV, spacing } = land.pyramid
  const areas = land.restamped.splice(0)
  const ranges = areas.map(({ left, near, right, far }) => [
    (left - originU) / spacing,
    (near - originV) / spacing,
    (right - originU) / spacing,
    (far - originV) / spacing,
  ])
  remeasure(land.pyramid, ranges, STAMP_SLACK)
  land.dirty = true
  for (const range of ranges) for (const listener of land.onGround) listener(areaOfRange(land.pyramid, range), true)
}
