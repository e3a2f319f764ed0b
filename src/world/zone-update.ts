// Works out a detector's zone from its component, from what it follows, and from its motion.
import { type Detector, DetectorShape } from '../../components/detector.js'
import { type Frustum, normalLength } from '../spatial/frustum.js'
import type { Viewpoint } from '../spatial/viewpoint.js'
import { report, type WorldState } from './state.js'
import type { Zone } from './zone.js'

/** In the order of `Zone.inputs`. */
const FIELDS = 'x y z offsetX offsetY offsetZ priority radius margin lookAheadMs sizeX sizeY sizeZ'.split(' ')
const OFFSET = 3
const PRIORITY = 6
const RADIUS = 7
const MARGIN = 8
const LOOK_AHEAD = 9
const SIZE = 10
export const INPUT_COUNT = FIELDS.length

const current = new Float64Array(INPUT_COUNT)

function readFields(Detector: Detector, eid: number): void {
  current[0] = Detector.x[eid]
  current[1] = Detector.y[eid]
  current[2] = Detector.z[eid]
  current[OFFSET] = Detector.offsetX[eid]
  current[OFFSET + 1] = Detector.offsetY[eid]
  current[OFFSET + 2] = Detector.offsetZ[eid]
  current[PRIORITY] = Detector.priority[eid]
  current[RADIUS] = Detector.radius[eid]
  current[MARGIN] = Detector.margin[eid]
  current[LOOK_AHEAD] = Detector.lookAheadMs[eid]
  current[SIZE] = Detector.sizeX[eid]
  current[SIZE + 1] = Detector.sizeY[eid]
  current[SIZE + 2] = Detector.sizeZ[eid]
}

function checkFields(state: WorldState, zone: Zone): boolean {
  for (let i = 0; i < INPUT_COUNT; i++) {
    if ((i >= SIZE || Number.isFinite(current[i])) && (i < RADIUS || current[i] >= 0)) continue
    if (zone.faulty) return false
    zone.faulty = true
    const fix =
      i < OFFSET && zone.follow
        ? `Give entity ${zone.follow} a position`
        : 'Write a finite number, and no negative size'
    report(
      state,
      new Error(`nearlands: ${FIELDS[i]} of detector ${zone.eid} is ${current[i]}, so it stays as it was. ${fix}.`),
    )
    return false
  }
  zone.faulty = false
  return true
}

export function distance(a: Float64Array, b: Float64Array): number {
  return Math.sqrt((a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2)
}

/** Takes up the detector's fields and what it follows. If they changed, a refresh becomes due. */
export function readZone(state: WorldState, zone: Zone): void {
  const { Detector, Viewer } = state.components
  const { position, flat } = state.settings
  const { eid, follow, inputs } = zone
  const viewpoint = zone.viewer ? Viewer.viewpoint[zone.viewer] : undefined
  if (follow) {
    Detector.x[eid] = position.x[follow]
    Detector.y[eid] = position.y[follow]
    Detector.z[eid] = position.z ? position.z[follow] : 0
  } else if (viewpoint) {
    Detector.x[eid] = viewpoint.eye[0]
    Detector.y[eid] = viewpoint.eye[1]
    Detector.z[eid] = viewpoint.eye[2]
  }
  readFields(Detector, eid)
  if (flat) current[2] = current[OFFSET + 2] = current[SIZE + 2] = 0
  let same = !viewpoint || (viewpoint === zone.viewpoint && viewpoint.version === zone.viewVersion)
  for (let i = 0; i < INPUT_COUNT; i++) same &&= current[i] === inputs[i]
  if (same) zone.faulty = false
  if (same || !checkFields(state, zone)) return

  // A jump is not a velocity; and a view that is set for the first time jumps from nowhere.
  if (!(distance(current, inputs) <= zone.extent) || (viewpoint && zone.viewVersion === 0)) {
    zone.sample[3] = NaN
    zone.velocity.fill(0)
    state.refresh.urgent = true
  }
  inputs.set(current)
  zone.shape = Detector.shape[eid]
  zone.viewpoint = viewpoint
  zone.viewVersion = viewpoint?.version ?? 0
  zone.extent = extentOf(zone)
  if (inputs[MARGIN] !== zone.defaultMargin) zone.defaultMargin = NaN
  else inputs[MARGIN] = Detector.margin[eid] = zone.defaultMargin = zone.extent < Infinity ? zone.extent / 10 : 0
  shapeZone(state, zone)
}

function extentOf({ shape, inputs, viewpoint }: Zone): number {
  if (shape === DetectorShape.Sphere) return inputs[RADIUS]
  let longest = 0
  if (!viewpoint) {
    for (let i = SIZE; i < SIZE + 3; i++) if (inputs[i] < Infinity) longest = Math.max(longest, inputs[i])
  } else if (viewpoint.orthographic) {
    const { planes } = viewpoint.frustum
    for (let at = 0; at < 16; at += 8)
      longest = Math.max(longest, (planes[at + 3] + planes[at + 7]) / normalLength(planes, at))
  } else {
    for (let i = 0; i < 3; i++) longest = Math.max(longest, viewpoint.bounds[i + 3] - viewpoint.bounds[i])
  }
  return longest / 2
}

/** Measures the velocity over at least `refreshMs`, so that frames in which a fixed-step game stood still do not shake it. */
export function measureVelocity(state: WorldState, zone: Zone): void {
  const { sample, velocity, inputs } = zone
  if (!(inputs[LOOK_AHEAD] > 0)) {
    sample[3] = NaN
    velocity[0] = velocity[1] = velocity[2] = 0
    return
  }
  const now = state.settings.now()
  const elapsed = now - sample[3]
  if (elapsed === 0 || (elapsed > 0 && elapsed < state.limits.refreshMs)) return
  let changed = false
  for (let axis = 0; axis < 3; axis++) {
    const speed = elapsed > 0 ? (inputs[axis] - sample[axis]) / elapsed : 0
    changed ||= speed !== velocity[axis]
    velocity[axis] = speed
    sample[axis] = inputs[axis]
  }
  sample[3] = now
  if (changed) shapeZone(state, zone)
}

function shapeZone({ refresh }: WorldState, zone: Zone): void {
  const { inputs, sweep, viewpoint } = zone
  zone.margin = inputs[MARGIN]
  zone.priority = inputs[PRIORITY]
  zone.swept = false
  for (let axis = 0; axis < 3; axis++) {
    zone.centre[axis] = inputs[axis] + inputs[OFFSET + axis]
    zone.half[axis] = inputs[SIZE + axis] / 2
    sweep[axis] = zone.velocity[axis] * inputs[LOOK_AHEAD]
    zone.swept ||= sweep[axis] !== 0
  }
  if (viewpoint) {
    shiftPlanes(zone, viewpoint, 0, zone.inner)
    shiftPlanes(zone, viewpoint, zone.margin, zone.outer)
  }
  refresh.dirty = refresh.ranksStale = true
}

function shiftPlanes({ inputs, sweep }: Zone, { frustum }: Viewpoint, margin: number, out: Frustum): void {
  const { planes } = out
  planes.set(frustum.planes)
  out.corners.set(frustum.corners)
  out.mask = frustum.mask
  for (let at = 0; at < 24; at += 4) {
    let ahead = 0
    for (let axis = 0; axis < 3; axis++) {
      planes[at + 3] -= planes[at + axis] * inputs[OFFSET + axis]
      ahead -= planes[at + axis] * sweep[axis]
    }
    planes[at + 3] += Math.max(ahead, 0) + margin * normalLength(planes, at)
  }
}

/** Writes the box around all that a zone reaches, without its look-ahead. */
export function boundsOfZone(zone: Zone, out: Float64Array): void {
  const { centre, viewpoint, inputs, margin } = zone
  for (let axis = 0; axis < 3; axis++) {
    const reach = zone.shape === DetectorShape.Sphere ? zone.extent : zone.half[axis]
    out[axis] = (viewpoint ? viewpoint.bounds[axis] + inputs[OFFSET + axis] : centre[axis] - reach) - margin
    out[axis + 3] = (viewpoint ? viewpoint.bounds[axis + 3] + inputs[OFFSET + axis] : centre[axis] + reach) + margin
  }
}
