// Works out a detector's volume from its component, from what it follows, and from its motion.

import type { Detector } from '../../../components/detector.js'
import { viewerComponent } from '../../core/components.js'
import { complain, timeOf } from '../../core/context.js'
import { use } from '../../core/features.js'
import { setOwner } from '../../core/owners.js'
import { createArea, markChanged } from '../../kernels/interest/areas.js'
import {
  distance,
  EXTENT,
  FORM,
  HALF,
  MARGIN,
  NO_FORM,
  PLANE_STRIDE,
  PLANES,
  SPHERE,
  SWEEP,
  SWEPT,
  VIEW,
  VIEW_BOUNDS,
} from '../../kernels/interest/shape.js'
import { normalLength } from '../../kernels/spatial/frustum.js'
import type { Viewpoint } from '../../kernels/spatial/viewpoint.js'
import { emit } from '../../util/listeners.js'
import { type Detectors, type Reading, requestRefresh, type Volume } from './state.js'
import { MORE, NOTHING, PLACE } from './unchanged.js'

/** In the order of `Reading.fields`. The shape follows them. */
const FIELDS = 'x y z offsetX offsetY offsetZ priority radius margin lookAheadMs sizeX sizeY sizeZ'.split(' ')
const OFFSET = 3
const PRIORITY = 6
const RADIUS = 7
const GIVEN_MARGIN = 8
const LOOK_AHEAD = 9
const SIZE = 10
const GIVEN_FORM = 13
// The fields of `Reading.motion`, after the place.
const TIME = 3
const VELOCITY = 4

/** Scratch: the fields as the component has them now. */
const current = new Float64Array(GIVEN_FORM + 1)

export const createVolume = (eid: number): Volume =>
  createArea({
    eid,
    reading: {
      fields: new Float64Array(GIVEN_FORM + 1).fill(NaN),
      kinds: undefined,
      owner: 0,
      viewpoint: undefined,
      viewVersion: 0,
      defaultMargin: NaN,
      motion: new Float64Array(VELOCITY + 3).fill(NaN, TIME, TIME + 1),
      travelled: 0,
      faulty: false,
    },
    kindNames: undefined,
    kinds: undefined,
    priority: 0,
    listens: false,
    retuned: false,
    appliedKinds: undefined,
    refreshedAt: new Float64Array(3).fill(NaN),
  })

export function noteChange(detectors: Detectors, volume: Volume): void {
  markChanged(detectors.interest.areas, volume)
  detectors.travel.version++
  requestRefresh(detectors, distance(volume.shape, volume.refreshedAt) > volume.shape[EXTENT])
  emit(detectors.onChange, volume)
}

/** Takes up a detector's fields and what it follows. If they changed, a refresh becomes due. */
export function readVolume(detectors: Detectors, volume: Volume): void {
  const { reading } = volume
  const viewpoint = followOwner(detectors, volume)
  readFilter(detectors, volume)
  const sameView = viewpoint === reading.viewpoint && (!viewpoint || viewpoint.version === reading.viewVersion)
  const differing = readFields(detectors, volume)
  if (differing === NOTHING && sameView) reading.faulty = false
  else if (differing === PLACE && !viewpoint && sameView && isStep(volume)) shift(detectors, volume)
  else if (checkFields(detectors, volume)) takeFields(detectors, volume, viewpoint)
}

/** For a detector of which only the place has changed. Returns false for a jump, which `readVolume` must take up. */
export function takeStep(detectors: Detectors, volume: Volume): boolean {
  const { Detector } = detectors
  current[0] = Detector.x[volume.eid]
  current[1] = Detector.y[volume.eid]
  current[2] = Detector.z[volume.eid]
  if (!isStep(volume)) return false
  shift(detectors, volume)
  return true
}

/** Writes the place of what it follows into the component. Returns the viewpoint, if that is a viewer. */
function followOwner({ context, Detector, lastPass }: Detectors, { eid, reading }: Volume): Viewpoint | undefined {
  const isView = Detector.shape[eid] === VIEW
  const follow = Detector.follow[eid]
  const viewer = isView ? Detector.viewer[eid] : 0
  const viewpoint = viewer ? use(context, viewerComponent).component.viewpoint[viewer] : undefined
  if (viewpoint) {
    Detector.x[eid] = viewpoint.eye[0]
    Detector.y[eid] = viewpoint.eye[1]
    Detector.z[eid] = viewpoint.eye[2]
  } else if (follow && !isView) {
    const { x, y, z } = context.settings.position
    Detector.x[eid] = x[follow]
    Detector.y[eid] = y[follow]
    Detector.z[eid] = z ? z[follow] : 0
  }
  if (reading.owner !== (viewer || follow)) {
    reading.owner = viewer || follow
    lastPass.version = -1
    setOwner(context, eid, reading.owner)
  }
  return viewpoint
}

function readFilter(detectors: Detectors, volume: Volume): void {
  const { Detector } = detectors
  const kinds = Detector.kinds[volume.eid]
  const listens =
    volume.listens || Detector.onEnter[volume.eid] !== undefined || Detector.onLeave[volume.eid] !== undefined
  if (kinds === volume.reading.kinds && listens === volume.listens) return
  volume.reading.kinds = kinds
  volume.kindNames = kinds?.slice()
  volume.kinds = !kinds || kinds.includes('*') ? undefined : new Set(kinds)
  volume.listens = listens
  detectors.listens ||= listens
  volume.retuned = true
  noteChange(detectors, volume)
}

/** Has a detector keep its members, as if it had `onEnter`. */
export function keepMembers(detectors: Detectors, volume: Volume): void {
  if (volume.listens) return
  volume.listens = detectors.listens = volume.retuned = true
  noteChange(detectors, volume)
}

const columnsOf = (component: Detector): Float64Array[] => FIELDS.map((name) => component[name as 'x'])

/** Fills `current`. Returns what of it differs from before. */
function readFields(detectors: Detectors, { eid, reading: { fields } }: Volume): number {
  const { Detector } = detectors
  if (detectors.columns[0] !== Detector.x) detectors.columns = columnsOf(Detector)
  const { columns } = detectors
  for (let i = 0; i < GIVEN_FORM; i++) current[i] = columns[i][eid]
  current[GIVEN_FORM] = Detector.shape[eid]
  if (detectors.context.settings.flat) {
    current[2] = current[OFFSET + 2] = 0
    // A box without a height would have all that it reaches on its border.
    current[SIZE + 2] = Infinity
  }
  for (let i = OFFSET; i <= GIVEN_FORM; i++) if (current[i] !== fields[i]) return MORE
  return current[0] === fields[0] && current[1] === fields[1] && current[2] === fields[2] ? NOTHING : PLACE
}

/** False for a jump, which is no velocity, and for a place that is not finite. */
const isStep = ({ shape, reading }: Volume): boolean => distance(current, reading.fields) <= shape[EXTENT]

/** The common change: only its place. */
function shift(detectors: Detectors, volume: Volume): void {
  volume.reading.faulty = false
  for (let axis = 0; axis < 3; axis++) volume.reading.fields[axis] = current[axis]
  moveCentre(detectors, volume)
  noteChange(detectors, volume)
}

function moveCentre({ travel }: Detectors, { shape, reading }: Volume): void {
  for (let axis = 0; axis < 3; axis++) current[axis] = reading.fields[axis] + reading.fields[OFFSET + axis]
  // After a longer jump, nothing that it reached before is still in its reach.
  const step = Math.min(distance(current, shape), 2 * (shape[EXTENT] + shape[MARGIN]))
  reading.travelled = Math.max(reading.travelled, travel.frameStart) + step
  travel.distance = Math.max(travel.distance, reading.travelled)
  for (let axis = 0; axis < 3; axis++) shape[axis] = current[axis]
}

function checkFields({ context }: Detectors, { eid, reading }: Volume): boolean {
  for (let i = 0; i < GIVEN_FORM; i++) {
    if ((i >= SIZE || Number.isFinite(current[i])) && (i < RADIUS || current[i] >= 0)) continue
    if (reading.faulty) return false
    reading.faulty = true
    const fix =
      i < OFFSET && reading.owner
        ? `Give entity ${reading.owner} a position`
        : 'Write a finite number, and no negative size'
    complain(context, 'misuse', `${FIELDS[i]} of detector ${eid} is ${current[i]}, so it stays as it was. ${fix}`)
    return false
  }
  reading.faulty = false
  return true
}

function takeFields(detectors: Detectors, volume: Volume, viewpoint: Viewpoint | undefined): void {
  const { shape, reading } = volume
  const { fields } = reading
  // A view that is set for the first time jumps from nowhere.
  if (!isStep(volume) || (viewpoint && reading.viewVersion === 0)) {
    reading.motion.fill(0)[TIME] = NaN
    requestRefresh(detectors, true)
  }
  for (let i = 0; i <= GIVEN_FORM; i++) fields[i] = current[i]
  reading.viewpoint = viewpoint
  reading.viewVersion = viewpoint?.version ?? 0
  volume.retuned ||= volume.priority !== fields[PRIORITY]
  volume.priority = fields[PRIORITY]
  shape[EXTENT] = extentOf(reading)
  if (fields[GIVEN_MARGIN] !== reading.defaultMargin) reading.defaultMargin = NaN
  else {
    reading.defaultMargin = shape[EXTENT] < Infinity ? shape[EXTENT] / 10 : 0
    fields[GIVEN_MARGIN] = detectors.Detector.margin[volume.eid] = reading.defaultMargin
  }
  shapeVolume(detectors, volume)
}

function extentOf({ fields, viewpoint }: Reading): number {
  if (fields[GIVEN_FORM] === SPHERE) return fields[RADIUS]
  if (viewpoint) return viewpoint.extent
  let longest = 0
  for (let i = SIZE; i < SIZE + 3; i++) if (fields[i] < Infinity) longest = Math.max(longest, fields[i])
  return longest / 2
}

/** Measures the velocity over at least `refreshMs`, so that frames in which a fixed-step game stood still do not shake it. */
export function measureVelocity(detectors: Detectors, volume: Volume): void {
  const { fields, motion } = volume.reading
  if (!(fields[LOOK_AHEAD] > 0)) return
  const now = timeOf(detectors.context)
  const elapsed = now - motion[TIME]
  if (elapsed === 0 || elapsed < detectors.context.limits.refreshMs) return
  let changed = false
  for (let axis = 0; axis < 3; axis++) {
    const speed = elapsed > 0 ? (fields[axis] - motion[axis]) / elapsed : 0
    changed ||= speed !== motion[VELOCITY + axis]
    motion[VELOCITY + axis] = speed
    motion[axis] = fields[axis]
  }
  motion[TIME] = now
  if (changed) shapeVolume(detectors, volume)
}

function shapeVolume(detectors: Detectors, volume: Volume): void {
  const { shape } = volume
  const { fields, motion, viewpoint } = volume.reading
  if (fields[LOOK_AHEAD] === 0) motion[TIME] = NaN
  shape[FORM] = viewpoint || fields[GIVEN_FORM] < VIEW ? fields[GIVEN_FORM] : NO_FORM
  shape[MARGIN] = fields[GIVEN_MARGIN]
  shape[SWEPT] = 0
  moveCentre(detectors, volume)
  for (let axis = 0; axis < 3; axis++) {
    shape[HALF + axis] = fields[SIZE + axis] / 2
    shape[SWEEP + axis] = motion[VELOCITY + axis] * fields[LOOK_AHEAD]
    if (shape[SWEEP + axis] !== 0) shape[SWEPT] = 1
  }
  for (let i = 0; viewpoint && i < 6; i++) {
    const { planes, mask } = viewpoint.frustum
    const at = PLANES + i * PLANE_STRIDE
    for (let k = 0; k < 4; k++) shape[at + k] = planes[i * 4 + k] * ((mask >> i) & 1)
    for (let axis = 0; axis < 3; axis++) shape[at + 3] -= shape[at + axis] * fields[OFFSET + axis]
    shape[at + 4] = normalLength(shape, at)
    shape[VIEW_BOUNDS + i] = viewpoint.bounds[i] + fields[OFFSET + (i % 3)]
  }
  noteChange(detectors, volume)
}
