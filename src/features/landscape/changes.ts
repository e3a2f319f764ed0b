// Taking up a change of a landscape's heights.

import { noteChanged } from '../../core/changes.js'
import type { Context } from '../../core/context.js'
import type { Holder, Parts } from '../../core/saved-parts.js'
import { EDIT_SLACK, remeasure, STAMP_SLACK } from '../../kernels/terrain/pyramid/tiles.js'
import type { Land } from './land.js'
import { areaOfRange, piecesOfSheet, replaceBlock, takeSheet } from './saved-edits.js'

/** After a change of the edits in a range of level 0: least column and row, then greatest. */
export function announceEdit(context: Context, land: Land, range: readonly number[], isChange = true): void {
  const area = areaOfRange(land.pyramid, range)
  remeasure(land.pyramid, [range], EDIT_SLACK)
  land.dirty = true
  if (isChange) noteChanged(context, 'heights', land.eid, area)
  for (const listener of land.onGround) listener(area, true)
}

/** Only `loadState` makes saved edits a change to tell of. */
export const takeEdits = (context: Context, parts: Parts, land: Land, isChange: boolean): void =>
  takeSheet(context, parts.landscapes, land.sheet, (range) => announceEdit(context, land, range, isChange))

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

export const holderOfLand = (context: Context, land: Land): Holder => ({
  type: 'heights',
  name: land.kind,
  eid: land.eid,
  state: land,
  pieces: () => piecesOfSheet(land.sheet, 'landscapes'),
  replace: (at, parts) => announceEdit(context, land, replaceBlock(context, land.sheet, at, parts.landscapes)),
})
