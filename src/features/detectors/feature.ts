import { resetFields } from '../../../components/store.js'
import { detectorComponent } from '../../core/components.js'
import { refuseEntity } from '../../core/entities.js'
import { defineFeature, use } from '../../core/features.js'
import { setOwner } from '../../core/owners.js'
import { watch } from '../../core/tracking.js'
import { createInterest } from '../../kernels/interest/interest.js'
import { FORM, NO_FORM } from '../../kernels/interest/shape.js'
import type { Detectors, Volume } from './state.js'
import { compareWithLastPass, MORE, NOTHING, PLACE, remember } from './unchanged.js'
import { createVolume, measureVelocity, noteChange, readVolume, takeStep } from './volumes.js'

export const detecting = defineFeature((context): Detectors => {
  const tracked = use(context, detectorComponent)
  const detectors: Detectors = {
    context,
    Detector: tracked.component,
    members: tracked.members,
    volumes: [],
    interest: createInterest(context.settings.tree, context.settings.up),
    schedule: { dirty: false, urgent: false, refreshing: false, lastAt: -Infinity },
    travel: { version: 0, distance: 0, frameStart: 0 },
    onChange: [],
    listens: false,
    columns: [],
    lastPass: { version: -1, rows: new Float64Array(0), kinds: [] },
  }
  const { volumes } = detectors
  watch(
    tracked,
    (eid) => {
      while (volumes.length < eid) volumes.push(undefined)
      volumes[eid] = createVolume(eid)
      detectors.lastPass.version = -1
    },
    (eid) => {
      const volume = volumes[eid] as Volume
      volumes[eid] = undefined
      volume.shape[FORM] = NO_FORM
      setOwner(context, eid, 0)
      detectors.lastPass.version = -1
      noteChange(detectors, volume)
      resetFields(tracked.component, eid)
    },
  )
  return detectors
})

export const volumeOf = (detectors: Detectors, eid: number): Volume =>
  detectors.volumes[eid] ?? refuseEntity('detector', eid, 'addDetector')

/** Brings every volume up to date with its component. Returns whether a detector is marked for a refresh. */
export function readVolumes(detectors: Detectors): boolean {
  const { members, volumes, Detector, lastPass, travel } = detectors
  const trusted = lastPass.version === travel.version
  let marked = 0
  lastPass.version = 0
  // Backwards, and with a check, since `onError` may remove any of them.
  for (let i = members.count - 1; i >= 0; i--) {
    if (i >= members.count) continue
    const eid = members.ids[i] | 0
    marked |= Detector.needsRefresh[eid]
    const differing = trusted && lastPass.version === 0 ? compareWithLastPass(detectors, eid, i) : MORE
    if (differing === NOTHING) continue
    const volume = volumes[eid] as Volume
    if (differing === PLACE && takeStep(detectors, volume)) continue
    readVolume(detectors, volume)
    if (Detector.lookAheadMs[eid] > 0 && volumes[eid] === volume) measureVelocity(detectors, volume)
    remember(detectors, eid, i, volume.reading.faulty)
  }
  // It is -1 if a detector has come or gone meanwhile.
  lastPass.version ||= travel.version
  return marked !== 0
}

export function inRefresh({ schedule: { refreshing }, members, Detector }: Detectors): boolean {
  for (let i = 0; !refreshing && i < members.count; i++) if (Detector.needsRefresh[members.ids[i]]) return true
  return refreshing
}

/** Writes every detector's `needsRefresh`. */
export function markDetectors({ members: { ids, count }, Detector: { needsRefresh } }: Detectors, value: number): void {
  for (let i = 0; i < count; i++) needsRefresh[ids[i]] = value
}
