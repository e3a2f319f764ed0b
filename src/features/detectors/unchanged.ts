// Tells from flat arrays alone that a detector is as the last pass left it, so thousands of still ones cost no cache misses.

import { VIEW } from '../../kernels/interest/shape.js'
import { withRoom } from '../../util/arrays.js'
import type { Detectors } from './state.js'

/** The numeric fields, and then `tagOf`. */
const ROW = 14

/** What it follows, its shape and whether it listens, in one number. */
const tagOf = ({ Detector }: Detectors, eid: number): number =>
  Detector.follow[eid] * 512 + Detector.shape[eid] * 2 + +!(Detector.onEnter[eid] || Detector.onLeave[eid])

/** Notes the fields of the detector at a place in `members`. One with a view, a look-ahead or a fault is always read. */
export function remember(detectors: Detectors, eid: number, place: number, faulty: boolean): void {
  const { Detector, columns, lastPass } = detectors
  if (lastPass.rows.length < (place + 1) * ROW) lastPass.rows = withRoom(lastPass.rows, (place + 1) * ROW)
  while (lastPass.kinds.length <= place) lastPass.kinds.push(undefined)
  const { rows } = lastPass
  const rests = !faulty && Detector.shape[eid] !== VIEW && Detector.lookAheadMs[eid] === 0
  for (let i = 0; i < ROW - 1; i++) rows[place * ROW + i] = columns[i][eid]
  rows[place * ROW + ROW - 1] = rests ? tagOf(detectors, eid) : NaN
  lastPass.kinds[place] = Detector.kinds[eid]
}

// What differs in a detector since it was last read.
export const NOTHING = 0
export const PLACE = 1
export const MORE = 2

/** Where only the entity that it follows has moved, it writes the new place into the component. */
export function compareWithLastPass(detectors: Detectors, eid: number, place: number): number {
  const { Detector, columns, lastPass } = detectors
  const { rows } = lastPass
  const at = place * ROW
  if (columns[0] !== Detector.x || rows[at + ROW - 1] !== tagOf(detectors, eid)) return MORE
  for (let i = 0; i < ROW - 1; i++) if (columns[i][eid] !== rows[at + i]) return MORE
  if (lastPass.kinds[place] !== Detector.kinds[eid]) return MORE
  const follow = Detector.follow[eid]
  if (!follow) return NOTHING
  const { x, y, z } = detectors.context.settings.position
  const height = z ? z[follow] : 0
  if (x[follow] === rows[at] && y[follow] === rows[at + 1] && height === rows[at + 2]) return NOTHING
  Detector.x[eid] = rows[at] = x[follow]
  Detector.y[eid] = rows[at + 1] = y[follow]
  Detector.z[eid] = rows[at + 2] = height
  return PLACE
}
